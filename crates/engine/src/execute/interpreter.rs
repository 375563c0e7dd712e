//! The loop that runs a warp's steps.

use super::barrier::Arrival;
use super::general::Then;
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
}

/// A fault, and the group that met it.
pub(crate) type Faulted = (Group, Box<Trouble>);

impl Core<'_> {
    #[inline]
    pub fn run_warp(&mut self, warp: &mut Warp) -> Result<Stop, Faulted> {
        self.enter_warp(warp.index);
        if self.run.row_sets == 1 { self.run_groups::<1>(warp) } else { self.run_groups::<2>(warp) }
    }

    fn run_groups<const SETS: usize>(&mut self, warp: &mut Warp) -> Result<Stop, Faulted> {
        while let Some(mut group) = warp.ready.pop() {
            self.enter_frame(warp, group.frame);
            if let Some(stop) = self.run_group::<SETS>(warp, &mut group).map_err(|trouble| (group, trouble))? {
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
    fn run_group<const SETS: usize>(&mut self, warp: &mut Warp, group: &mut Group) -> Outcome<Option<Stop>> {
        let steps = &self.run.kernel.code.steps[..];
        let mut meet = warp.meeting_point(group.frame);
        while group.pc < meet {
            // SAFETY: a function's last step leaves it, and every target is a step.
            let step = unsafe { steps.get_unchecked(group.pc as usize) };
            // A test of its own spares the commonest steps the jump table's indirect branch.
            if let Step::Row { run, out, args } = step {
                self.run_row::<SETS>(*run, *out, args, group.lanes);
                group.pc += 1;
                continue;
            }
            let target = match step {
                Step::Row { .. } => unreachable!(),
                Step::Transfer(transfer) => {
                    self.transfer::<SETS>(warp, transfer, group.lanes)?;
                    group.pc + 1
                }
                Step::Jump { target } => *target,
                Step::Branch { predicate, invert, target } => {
                    let taken = (self.registers.predicate(*predicate, group.lanes) ^ invert) & group.lanes;
                    if taken == 0 {
                        group.pc + 1
                    } else if taken == group.lanes {
                        *target
                    } else {
                        let (jumping, staying) = ((*target, taken), (group.pc + 1, group.lanes ^ taken));
                        let (behind, ahead) = if jumping < staying { (jumping, staying) } else { (staying, jumping) };
                        warp.make_ready(Group { pc: ahead.0, lanes: ahead.1, ..*group });
                        meet = meet.min(ahead.0);
                        group.lanes = behind.1;
                        behind.0
                    }
                }
                Step::Sync { barrier } if group.lanes == warp.live => {
                    warp.ready.push(group.next());
                    return Ok(Some(Stop::Barrier(Arrival::whole_block(*barrier))));
                }
                Step::Sync { .. } => {
                    warp.waiting.push((*group, Wait::Barrier));
                    return Ok(None);
                }
                Step::General(general) => match self.general(warp, general, *group)? {
                    Then::GoOn => group.pc + 1,
                    Then::Reschedule => return Ok(None),
                },
                Step::Switch { index, targets } => return self.switch(warp, *index, targets, *group),
                Step::Return(values) => return self.return_from_call(warp, values, *group).map(|()| None),
                Step::Exit => {
                    self.exit(warp, *group);
                    return Ok(None);
                }
                Step::Trap(message) => return trap(message.as_deref(), group.lanes),
            };
            if std::mem::replace(&mut group.pc, target) >= target
                && warp.pace.jump_back()
                && let Some(stop) = give_way(warp, *group)
            {
                return Ok(stop);
            }
        }
        warp.make_ready(*group);
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn run_row<const SETS: usize>(&mut self, run: RowFn, out: Operand, args: &[Operand; 3], lanes: u64) {
        for set in 0..SETS {
            let [a, b, c] = args.map(|arg| self.registers.row(arg, set).cast_const());
            // SAFETY: validation matched the operands' classes to the operation, and the machine's path is available.
            unsafe { run(self.registers.row(out, set), a, b, c, (lanes >> (set * LANES)) as u32) };
        }
    }

    /// Runs steps that neither branch nor wait, for all lanes.
    pub(super) fn run_prologue(&mut self, prologue: Prologue, warp: &mut Warp) -> Outcome {
        let group = Group { lanes: first_lanes(self.run.warp_width), ..Group::default() };
        for step in &self.run.kernel.code.steps[prologue.start as usize..] {
            match step {
                Step::Row { run, out, args } if self.run.row_sets == 1 => {
                    self.run_row::<1>(*run, *out, args, group.lanes)
                }
                Step::Row { run, out, args } => self.run_row::<2>(*run, *out, args, group.lanes),
                Step::Transfer(transfer) => self.transfer::<2>(warp, transfer, group.lanes)?,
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
        }
    }

    /// A jump of its own follows each target, and counts it if it goes back.
    fn switch(&mut self, warp: &mut Warp, index: Operand, targets: &[u32], group: Group) -> Outcome<Option<Stop>> {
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
        Ok(None)
    }
}

/// Says how to leave the group if it should stop at a jump back.
#[inline(never)]
fn give_way(warp: &mut Warp, group: Group) -> Option<Option<Stop>> {
    match warp.pace.advice() {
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
fn trap<T>(untranslated: Option<&str>, lanes: u64) -> Outcome<T> {
    match untranslated {
        Some(message) => trouble(FaultKind::Unsupported, lanes.trailing_zeros(), message.into()),
        None => trouble(FaultKind::Trap, lanes.trailing_zeros(), "the kernel executed a trap".into()),
    }
}
