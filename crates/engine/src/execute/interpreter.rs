//! The loop that runs a warp's steps.

use super::barrier::Arrival;
use super::general::Then;
use super::observed::Shown;
use super::warp::Advice;
use super::{Core, Group, Outcome, Trouble, Wait, Warp, first_lanes, trouble};
use crate::FaultKind;
use crate::code::{Bank, Operand, Prologue, Step};
use crate::vector::{LANES, RowFn};

/// Why a warp gave up the host thread.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    Exited,
    /// All its lanes have come to one of the block's barriers.
    Barrier(Arrival),
    /// Each lane waits for something that the warp cannot bring about.
    Blocked,
    /// Its turn is over.
    Preempted,
    /// Its turn is over, and it has only waited for memory to change.
    Spinning,
    /// It is being stepped, and its next group has come to a place at which to pause.
    Paused,
}

/// Why the hot loop was left.
enum Pause {
    /// The group has reached or passed another.
    Met,
    /// It has gone round a loop, and may have to give way.
    JumpedBack,
    /// It is at a step that the loop does not handle.
    Uncommon,
    /// It is being stepped, and is at a place at which to pause.
    Asked,
}

/// A fault, and the group that met it.
pub(crate) type Faulted = (Group, Box<Trouble>);

impl Core<'_> {
    #[inline(always)]
    pub fn run_warp(&mut self, warp: &mut Warp) -> Result<Stop, Faulted> {
        if self.observation.is_some() {
            return self.run_observed_warp(warp);
        }
        self.enter_warp(warp.index);
        if self.run.row_sets == 1 { self.run_groups::<1, false>(warp) } else { self.run_wide_groups(warp) }
    }

    /// As [`Core::run_warp`], as far as the next place at which to pause.
    #[inline]
    pub fn step_warp(&mut self, warp: &mut Warp) -> Result<Stop, Faulted> {
        self.enter_warp(warp.index);
        if self.run.row_sets == 1 { self.run_groups::<1, true>(warp) } else { self.run_groups::<2, true>(warp) }
    }

    /// Takes a warp that has just paused on to a later step, if no other group lies on the way. All steps before that
    /// one are rows.
    #[inline]
    pub fn run_rows(&mut self, warp: &mut Warp, until: u32) -> bool {
        let [others @ .., group] = &mut warp.ready[..] else { return false };
        if others.last().is_some_and(|next| next.frame == group.frame && next.pc <= until) {
            return false;
        }
        for step in &self.steps[group.pc as usize..until as usize] {
            match step {
                Step::Row { run, out, args } if self.run.row_sets == 1 => {
                    self.run_row::<1>(*run, out, args, group.lanes)
                }
                Step::Row { run, out, args } => self.run_row::<2>(*run, out, args, group.lanes),
                _ => unreachable!("these are rows"),
            }
        }
        group.pc = until;
        true
    }

    #[inline(never)]
    fn run_wide_groups(&mut self, warp: &mut Warp) -> Result<Stop, Faulted> {
        self.run_groups::<2, false>(warp)
    }

    #[inline(always)]
    fn run_groups<const SETS: usize, const STEPPED: bool>(&mut self, warp: &mut Warp) -> Result<Stop, Faulted> {
        while let Some(mut group) = warp.ready.pop() {
            self.enter_frame(warp, group.frame);
            if let Some(stop) = self.run_group::<SETS, STEPPED>(warp, &mut group).map_err(|trouble| (group, trouble))? {
                return Ok(stop);
            }
        }
        if warp.live == 0 {
            return Ok(Stop::Exited);
        }
        Ok(match warp.wake(Wait::Turn) {
            0 => match self.arrival(warp)? {
                Some(arrival) => Stop::Barrier(arrival),
                None => Stop::Blocked,
            },
            groups if warp.pace.only_spun(groups) => Stop::Spinning,
            _ => Stop::Preempted,
        })
    }

    #[inline(always)]
    pub(super) fn enter_frame(&mut self, warp: &mut Warp, frame: u32) {
        let (start, stride) = warp.frames.rows(frame);
        self.registers.set_bank(Bank::Frame, start, stride);
    }

    /// Runs a group until it ends, waits or is no longer the furthest behind. After a fault it is at the guilty step.
    #[inline(always)]
    fn run_group<const SETS: usize, const STEPPED: bool>(
        &mut self,
        warp: &mut Warp,
        group: &mut Group,
    ) -> Outcome<Option<Stop>> {
        loop {
            match self.run_common_steps::<SETS, STEPPED>(warp, group) {
                Pause::Met => {
                    warp.make_ready(*group);
                    return Ok(None);
                }
                Pause::JumpedBack => match give_way(warp, *group) {
                    Some(stop) => return Ok(stop),
                    None => continue,
                },
                Pause::Asked => {
                    match if STEPPED && self.observation.is_some() { self.show(warp, group)? } else { Shown::GiveWay } {
                        Shown::GoOn => continue,
                        Shown::Reschedule => return Ok(None),
                        Shown::GiveWay => {}
                    }
                    warp.ready.push(*group);
                    return Ok(Some(Stop::Paused));
                }
                Pause::Uncommon => {}
            }
            match &self.steps[group.pc as usize] {
                Step::Sync { barrier } if group.lanes == warp.live => {
                    warp.ready.push(group.next());
                    return Ok(Some(Stop::Barrier(Arrival::whole_block(*barrier))));
                }
                Step::Exit if group.lanes == warp.live => {
                    warp.exit(*group);
                    return Ok(Some(Stop::Exited));
                }
                step => match self.uncommon_step(warp, step, *group)? {
                    Then::GoOn => group.pc += 1,
                    Then::Reschedule => return Ok(None),
                },
            }
        }
    }

    /// The hot loop: arithmetic, accesses that hit their window, and branches.
    #[inline(always)]
    fn run_common_steps<const SETS: usize, const STEPPED: bool>(
        &mut self,
        warp: &mut Warp,
        group: &mut Group,
    ) -> Pause {
        let steps = self.steps;
        let (mut pc, mut lanes, mut meet) = (group.pc, group.lanes, warp.meeting_point(group.frame));
        let pause = loop {
            if pc >= meet {
                break Pause::Met;
            }
            if STEPPED && self.stepping.pauses[pc as usize] && self.stepping.pass.take() != Some(pc) {
                break Pause::Asked;
            }
            // SAFETY: a function's last step leaves it, and every target is a step.
            let target = match unsafe { steps.get_unchecked(pc as usize) } {
                Step::Row { run, out, args } => {
                    self.run_row::<SETS>(*run, out, args, lanes);
                    pc += 1;
                    continue;
                }
                Step::Transfer(transfer) if SETS == 1 && self.try_transfer(transfer, lanes as u32) => {
                    warp.pace.note_effect(transfer.writes_global);
                    pc += 1;
                    continue;
                }
                Step::Branch { predicate, invert, target } => {
                    let taken = (self.registers.predicate_bits::<SETS>(predicate) ^ invert) & lanes;
                    if taken == 0 {
                        pc += 1;
                        continue;
                    }
                    if taken == lanes {
                        *target
                    } else {
                        let (jumping, staying) = ((*target, taken), (pc + 1, lanes ^ taken));
                        let (behind, ahead) =
                            if jumping.0 < staying.0 { (jumping, staying) } else { (staying, jumping) };
                        warp.make_ready(Group { pc: ahead.0, lanes: ahead.1, ..*group });
                        (meet, lanes) = (meet.min(ahead.0), behind.1);
                        behind.0
                    }
                }
                _ => break Pause::Uncommon,
            };
            if std::mem::replace(&mut pc, target) >= target && warp.pace.jump_back() {
                break Pause::JumpedBack;
            }
        };
        (group.pc, group.lanes) = (pc, lanes);
        pause
    }

    #[inline(never)]
    pub(super) fn uncommon_step(&mut self, warp: &mut Warp, step: &Step, group: Group) -> Outcome<Then> {
        match step {
            Step::Transfer(transfer) => return self.transfer(warp, transfer, group.lanes).map(|()| Then::GoOn),
            Step::General(general) => return self.general(warp, general, group),
            Step::Sync { .. } => warp.waiting.push((group, Wait::Barrier)),
            Step::Switch { index, targets } => self.switch(warp, *index, targets, group)?,
            Step::Return(values) => self.return_from_call(warp, values, group)?,
            Step::Exit => self.exit(warp, group),
            Step::Trap(message) => trap(message.as_deref(), group.lanes)?,
            Step::Row { .. } | Step::Branch { .. } => unreachable!("these are common"),
        }
        Ok(Then::Reschedule)
    }

    #[inline(always)]
    fn run_row<const SETS: usize>(&mut self, run: RowFn, out: &Operand, [a, b, c]: &[Operand; 3], lanes: u64) {
        for set in 0..SETS {
            let row = |operand| self.registers.row(operand, set);
            // SAFETY: validation matched the operands' classes to the operation, and the machine's path is available.
            unsafe { run(row(out), row(a), row(b), row(c), (lanes >> (set * LANES)) as u32) };
        }
    }

    /// Runs steps that neither branch nor wait, for all lanes.
    pub(super) fn run_prologue(&mut self, prologue: Prologue, warp: &mut Warp) -> Outcome {
        let group = Group { lanes: first_lanes(self.run.warp_width), ..Group::default() };
        for step in &self.steps[prologue.start as usize..] {
            match step {
                Step::Row { run, out, args } if self.run.row_sets == 1 => {
                    self.run_row::<1>(*run, out, args, group.lanes)
                }
                Step::Row { run, out, args } => self.run_row::<2>(*run, out, args, group.lanes),
                Step::Transfer(transfer) => self.transfer(warp, transfer, group.lanes)?,
                Step::General(general) => _ = self.general(warp, general, group)?,
                _ => break,
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn exit(&mut self, warp: &mut Warp, group: Group) {
        warp.exit(group);
        if !warp.waiting.is_empty() {
            self.complete_collectives(warp);
            warp.wake(Wait::Whole);
        }
    }

    /// A jump of its own follows each target, and counts it if it goes back.
    fn switch(&mut self, warp: &mut Warp, index: Operand, targets: &[u32], group: Group) -> Outcome {
        let mut left = group.lanes;
        while left != 0 {
            let (case, lanes) = self.registers.leading_value(index, left);
            let Some(&pc) = targets.get(case as usize) else {
                let cause = format!("an indexed branch to target {case} of {}", targets.len());
                return trouble(FaultKind::InvalidTarget, lanes.trailing_zeros(), cause);
            };
            warp.make_ready(Group { lanes, pc, ..group });
            left ^= lanes;
        }
        Ok(())
    }
}

/// Says how to leave the group if it should stop at a jump back.
#[inline(never)]
fn give_way(warp: &mut Warp, group: Group) -> Option<Option<Stop>> {
    match warp.pace.advice(!warp.ready.is_empty()) {
        Advice::GoOn => None,
        Advice::StepAside => {
            warp.waiting.push((group, Wait::Turn));
            Some(None)
        }
        Advice::EndTurn => {
            warp.make_ready(group);
            warp.wake(Wait::Turn);
            Some(Some(Stop::Preempted))
        }
    }
}

#[cold]
fn trap(untranslated: Option<&str>, lanes: u64) -> Outcome {
    match untranslated {
        Some(message) => trouble(FaultKind::Unsupported, lanes.trailing_zeros(), message.into()),
        None => trouble(FaultKind::Trap, lanes.trailing_zeros(), "the kernel executed a trap".into()),
    }
}
