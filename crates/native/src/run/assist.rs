//! Answers compiled code at its sites.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warploom_ir::Class;

use super::{Advice, Block, Ending, Engine, Found};
use crate::LANES;
use crate::layout::{Common, LARGEST_WINDOW, Verdict, Window, window_at};
use crate::site::{Bounce, Group, Member, Reason, Site};

/// What has cut short a call of the code, or will.
#[derive(Clone, Copy, Default)]
pub struct Interruption {
    pub ending: Option<Ending>,
    /// The warp that has made the code leave.
    pub left_by: Option<u32>,
    pub steps_aside: bool,
    /// A bit for each warp that has used up its turn.
    pub had_turn: u64,
}

pub struct Assistant<'a, 'e> {
    pub block: &'a mut Block,
    pub engine: &'a mut (dyn Engine + 'e),
}

/// # Safety
/// Only compiled code may call it, with its own common area.
pub unsafe extern "C" fn assist(common: *mut Common) -> Verdict {
    // SAFETY: the round that called the code has put itself there, and waits.
    let assistant = unsafe { &mut *(*common).assistant.cast::<Assistant>() };
    // Nothing can unwind through compiled code.
    let verdict = catch_unwind(AssertUnwindSafe(|| assistant.answer())).ok().flatten();
    verdict.unwrap_or_else(|| {
        assistant.block.interruption.ending = Some(Ending::Failed);
        Verdict::Leave
    })
}

impl Assistant<'_, '_> {
    /// `None` after a fault.
    fn answer(&mut self) -> Option<Verdict> {
        let (common, program) = (self.block.common(), std::sync::Arc::as_ptr(&self.block.program));
        // SAFETY: the code is waiting for the answer, and the block keeps its program.
        let (program, site, head) = unsafe { (&*program, (*common).site, (*common).warp) };
        let warp = ((head.addr() - self.block.warp(0).addr()) as u32) / program.warp_bytes as u32;
        self.engine.follow_to(self.block.x());
        match &program.sites[site as usize] {
            Site::Perform { group, results } => {
                if self.perform(warp, group, u32::MAX)? == 0 {
                    return Some(Verdict::GoOn);
                }
                for (index, &(value, class)) in results.iter().enumerate() {
                    // SAFETY: the engine vouches for the row, and each result has room for any.
                    unsafe {
                        let (from, to) =
                            (self.engine.result_row(value), (&raw mut (*common).results[index]).cast::<u8>());
                        match class {
                            Class::Pred => to.copy_from_nonoverlapping(from, 4),
                            Class::Word => to.copy_from_nonoverlapping(from, 4 * LANES),
                            Class::Wide => to.copy_from_nonoverlapping(from, 8 * LANES),
                        }
                    }
                }
            }
            Site::Access { members, part, bounce, window } => {
                let group = &members[0].group;
                let lanes = self.perform(warp, group, *part)?;
                self.bounce(warp, lanes, &members[0], bounce);
                if let Some(window) = window.filter(|_| lanes != 0)
                    && let Some(found) = self.engine.window(warp, group.place, lanes.trailing_zeros())
                {
                    self.remember(window, &found);
                }
                for member in &members[1..] {
                    match self.perform(warp, &member.group, *part) {
                        Some(lanes) => self.bounce(warp, lanes, member, bounce),
                        None if member.is_in_turn => return None,
                        // SAFETY: the code is waiting.
                        None => unsafe { (*common).has_fault_ahead = 1 },
                    }
                }
            }
            Site::Snapshot { reason, groups, .. } => {
                // SAFETY: it is the warp's own area.
                unsafe { (*head).site = site };
                return Some(if *reason == Reason::JumpBack { self.jump_back(warp, groups) } else { self.leave(warp) });
            }
        }
        Some(Verdict::GoOn)
    }

    /// Returns the lanes that it was for.
    fn perform(&mut self, warp: u32, group: &Group, part: u32) -> Option<u32> {
        let lanes = self.block.scalar(warp, group.lanes) as u32 & part;
        if lanes == 0 {
            return Some(0);
        }
        for (value, form) in &group.values {
            // SAFETY: the engine vouches for the row. None of its lanes is in use.
            unsafe { self.block.write_row(warp, form, self.engine.row(warp, *value), u32::MAX) };
        }
        let has_polled = self.engine.perform(warp, group.place, lanes)?;
        // SAFETY: it is the warp's own area.
        let head = unsafe { &mut *self.block.warp(warp) };
        if has_polled {
            head.withheld += std::mem::take(&mut head.budget);
        }
        if self.block.has_stack {
            head.stack = self.engine.stack(warp);
        }
        Some(lanes)
    }

    /// Puts what a load has read where the code will look for it.
    fn bounce(&mut self, warp: u32, lanes: u32, member: &Member, bounce: &Bounce) {
        // SAFETY: the code is waiting, and the engine does not know of the area.
        let common = unsafe { &mut *self.block.common() };
        let Bounce { start, period, stride, word_stride, element_bytes, is_listed } = *bounce;
        let (buffer, piece) = (&mut common.bounce[start as usize..], element_bytes.min(4));
        for (element, &(value, class)) in (0..).zip(&member.results) {
            let (row, lane_bytes) = (self.engine.row(warp, value), if class == Class::Wide { 8 } else { 4 });
            for lane in (0..LANES as u32).filter(|lane| lanes >> lane & 1 != 0) {
                for within in (0..element_bytes).step_by(4) {
                    let byte = member.byte + element * element_bytes + within;
                    let at = (lane & (period - 1)) * stride + byte / 4 * word_stride + byte % 4;
                    // SAFETY: the engine vouches for the row.
                    let word: [u8; 4] = unsafe { *row.add((lane * lane_bytes + within) as usize).cast() };
                    match &mut buffer[at as usize..][..piece as usize] {
                        [a, b, c, d] => [*a, *b, *c, *d] = word,
                        part => part.copy_from_slice(&word[..part.len()]),
                    }
                }
            }
        }
        common.located = buffer.as_mut_ptr();
        if is_listed {
            common.offsets = std::array::from_fn(|lane| lane as u32 * stride);
        }
    }

    /// Most kernels' buffers lie in one window, so the accesses that have none yet get it too.
    fn remember(&mut self, own: usize, found: &Found) {
        let skipped = (found.address - found.start).saturating_sub(LARGEST_WINDOW / 2) / 32 * 32;
        let skipped = if found.size > LARGEST_WINDOW { skipped } else { 0 };
        let size = (found.size - skipped).min(LARGEST_WINDOW);
        for (index, usage) in self.block.program.windows.iter().enumerate() {
            // SAFETY: the common area has room for each window.
            let window = unsafe { &mut *self.block.common().byte_add(window_at(index) as usize).cast::<Window>() };
            if index == own || window.room == 0 && usage.is_global && found.is_global {
                let room = (size + 1).saturating_sub(usage.span.into());
                *window =
                    Window { start: found.start + skipped, room, host: found.host.wrapping_add(skipped as usize) };
            }
        }
    }

    fn jump_back(&mut self, warp: u32, groups: &[Group]) -> Verdict {
        let is_alone = groups[1..].iter().all(|group| self.block.scalar(warp, group.lanes) == 0);
        // SAFETY: it is the warp's own area.
        let (head, turn) = (unsafe { &mut *self.block.warp(warp) }, self.block.program.turn);
        let mut jumps = turn - head.budget - head.withheld;
        let advice = self.engine.advise(warp, &mut jumps, is_alone);
        (head.budget, head.withheld) = (turn - jumps, 0);
        match advice {
            Advice::GoOn => Verdict::GoOn,
            Advice::EndTurn => {
                self.block.interruption.had_turn |= 1 << warp;
                // SAFETY: the code is waiting.
                unsafe { (*self.block.common()).is_last_sweep = 1 };
                Verdict::GiveWay
            }
            Advice::StepAside => {
                self.block.interruption.steps_aside = true;
                self.leave(warp)
            }
        }
    }

    fn leave(&mut self, warp: u32) -> Verdict {
        (self.block.interruption.ending, self.block.interruption.left_by) = (Some(Ending::Left), Some(warp));
        Verdict::Leave
    }
}
