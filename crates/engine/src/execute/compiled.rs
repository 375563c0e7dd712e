//! The interpreter's side of compiled code: it executes single steps for it, and takes warps over.

use warploom_ir::op::{MemoryOp, Op};
use warploom_ir::{Space, Value};
use warploom_native::{self as native, Engine, Found, Place, Stage};

use super::warp::{Advice, Pace};
use super::{Core, Faulted, Group, Wait, Warp};
use crate::address;
use crate::code::Step;

/// A core with the warps of its current block, each of which has been started at least once.
pub(crate) struct Assisting<'b, 'a> {
    pub core: &'b mut Core<'a>,
    pub warps: &'b mut [Warp],
    /// With the warp that met it.
    pub fault: Option<(u32, Faulted)>,
}

impl<'b, 'a> Assisting<'b, 'a> {
    #[inline]
    pub fn new(core: &'b mut Core<'a>, warps: &'b mut [Warp]) -> Self {
        Self { core, warps, fault: None }
    }

    fn enter(&mut self, warp: u32) {
        self.core.enter_warp(warp);
        self.core.enter_frame(&mut self.warps[warp as usize], 0);
    }

    fn group(&self, place: Place, lanes: u32) -> Group {
        let pc = self.core.run.kernel.code.routines[0].first_steps[place.block][place.index];
        Group { lanes: lanes.into(), pc, frame: 0, depth: 0 }
    }

    /// Moves a warp from compiled code to the interpreter. `lanes` are those that it was launched with.
    pub fn take_over(&mut self, block: &native::Block, index: u32, lanes: u64) -> Stage {
        let (state, run) = (block.hand_over(index, self), self.core.run);
        let groups: Vec<_> = state.groups.iter().map(|&(place, lanes)| self.group(place, lanes)).collect();
        let warp = &mut self.warps[index as usize];
        let pace = std::mem::take(&mut warp.pace);
        warp.restart(lanes, run);
        if state.stage == Stage::Fresh {
            return state.stage;
        }
        (warp.live, warp.pace) = (state.live.into(), pace);
        warp.pace.spent = state.jumps;
        warp.ready.clear();
        for (place, group) in groups.into_iter().enumerate() {
            if place == 0 && state.stage == Stage::SteppingAside {
                warp.waiting.push((group, Wait::Turn));
            } else {
                warp.make_ready(group);
            }
        }
        state.stage
    }

    #[inline]
    pub fn start(&mut self, block: &mut native::Block, id: [u32; 3]) {
        if self.core.run.kernel.code.loops {
            self.warps.iter_mut().for_each(|warp| warp.pace = Pace::default());
        }
        block.start(id, self);
    }
}

// SAFETY: rows and stacks are the warps' own, and windows hold only memory that stays valid for the launch.
unsafe impl Engine for Assisting<'_, '_> {
    fn follow_to(&mut self, x: u32) {
        self.core.block.id[0] = x;
    }

    fn row(&mut self, warp: u32, value: Value) -> *mut u8 {
        self.enter(warp);
        self.result_row(value)
    }

    fn result_row(&mut self, value: Value) -> *mut u8 {
        let operand = self.core.run.kernel.code.routines[0].operands[value.index()].expect("the value has a row");
        self.core.registers.row(&operand, 0)
    }

    fn perform(&mut self, index: u32, place: Place, lanes: u32) -> Option<bool> {
        self.enter(index);
        let (group, warp) = (self.group(place, lanes), &mut self.warps[index as usize]);
        // The code has seen to it that no member of a collective is elsewhere.
        warp.live = group.lanes;
        let hoisted = self.core.run.kernel.code.routines[0].hoisted_steps.get(&(place.block, place.index));
        let outcome = match &self.core.steps[*hoisted.unwrap_or(&group.pc) as usize] {
            Step::Transfer(transfer) if self.core.try_transfer(transfer, lanes) => Ok(()),
            step => self.core.uncommon_step(warp, step, group).map(drop),
        };
        outcome.map_err(|trouble| self.fault = Some((index, (group, trouble)))).ok()?;
        Some(warp.pace.has_polled())
    }

    fn window(&mut self, warp: u32, place: Place, lane: u32) -> Option<Found> {
        self.enter(warp);
        let (base, access, is_write) = match &self.core.steps[self.group(place, 0).pc as usize] {
            Step::Transfer(transfer) => (transfer.address, transfer.access, transfer.store),
            Step::General(step) => match step.op {
                Op::Memory(MemoryOp::Atomic(_, access)) => (step.args[0], access, true),
                _ => return None,
            },
            _ => return None,
        };
        let address = self.core.address_of(base, access, lane);
        let window = self.core.window_around(access.space, address, is_write)?;
        let is_global =
            address::resolve(access.space, address, &self.core.run.machine.memory) == (Space::Global, address);
        Some(Found { start: window.start, size: window.size, host: window.host, address, is_global })
    }

    fn stack(&mut self, warp: u32) -> *mut u8 {
        self.warps[warp as usize].stack.own_rows(self.core.run)
    }

    fn advise(&mut self, warp: u32, jumps: &mut i32, is_alone: bool) -> native::Advice {
        let pace = &mut self.warps[warp as usize].pace;
        pace.spent = *jumps;
        let advice = match pace.advice(!is_alone) {
            Advice::GoOn => native::Advice::GoOn,
            Advice::EndTurn => native::Advice::EndTurn,
            // With no lanes to let pass, a loop that gets on has merely used up its turn.
            Advice::StepAside if is_alone && pace.changes > 0 && !pace.only_spun(1) => native::Advice::EndTurn,
            Advice::StepAside => native::Advice::StepAside,
        };
        *jumps = pace.spent;
        advice
    }
}
