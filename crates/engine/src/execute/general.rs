//! Hands each operation that has no step of its own to the code for its family.

use warploom_ir::op::{MbarrierAction, MemoryOp, Op, Order, Special};

use super::{Core, Group, Outcome, Warp, each};
use crate::code::General;
use crate::meaning;

pub(super) enum Then {
    GoOn,
    /// The group has been put where it belongs.
    Reschedule,
}

/// Whether a thread could use the operation to wait for another.
pub(crate) fn may_poll(op: Op, has_results: bool) -> bool {
    match op {
        Op::Memory(MemoryOp::Load(access)) => access.order_in_effect() != Order::Weak,
        Op::Memory(MemoryOp::Fence(..)) => true,
        Op::Memory(MemoryOp::Atomic(..) | MemoryOp::Atomic128(..)) => has_results,
        Op::MemoryBarrier(op) => matches!(op.action, MbarrierAction::TestState | MbarrierAction::TestParity),
        _ => false,
    }
}

/// Whether a step changes, or follows, something that a block's own state does not show.
fn has_hidden_effect(step: &General) -> bool {
    match step.op {
        // What an atomic returns is polled.
        Op::Memory(MemoryOp::Atomic(..) | MemoryOp::BulkCopy(_)) | Op::Image(_) => step.results.is_empty(),
        Op::Service(_) | Op::Special(Special::Clock | Special::Nanoseconds) => true,
        _ => false,
    }
}

impl Core<'_> {
    #[inline(never)]
    pub(super) fn general(&mut self, warp: &mut Warp, step: &General, group: Group) -> Outcome<Then> {
        let lanes = group.lanes;
        warp.pace.note_effect(has_hidden_effect(step));
        match step.op {
            Op::Alu(op) => {
                for lane in each(lanes) {
                    self.registers.set(step.results[0], lane, meaning::evaluate(op, self.args(step, lane)));
                }
            }
            Op::Special(special) => self.special(warp, special, step.results[0], lanes),
            Op::Address(op) => self.address_op(op, step, lanes),
            Op::Memory(op) => self.memory_op(warp, op, step, lanes)?,
            Op::Stack(op) => self.stack_op(warp, op, step, lanes)?,
            Op::Image(op) => self.image_op(op, step, lanes)?,
            Op::MemoryBarrier(op) => self.mbarrier_op(warp, op, step, lanes)?,
            Op::Matrix(op) => return self.matrix_op(warp, op, step, group),
            Op::Collective(op) => return Ok(self.collective(warp, op, step, group)),
            Op::Barrier(op) => return Ok(self.barrier(warp, op, group)),
            Op::Call(_) | Op::CallIndirect => return self.call(warp, step, group).map(|()| Then::Reschedule),
            Op::Service(service) => return self.service(warp, service, step, group),
            // A sleep may be as short as it likes; waiting is left to the scheduler.
            Op::Sleep | Op::Name(_) => {}
            Op::AddressOf(_) => unreachable!("the compiler replaces symbols"),
        }
        Ok(Then::GoOn)
    }

    /// One lane's arguments, padded with zeros.
    #[inline(always)]
    pub(super) fn args<const N: usize>(&self, step: &General, lane: u32) -> [u64; N] {
        std::array::from_fn(|index| step.args.get(index).map_or(0, |&arg| self.registers.get(arg, lane)))
    }

    /// Writes as many of one lane's results as the step has.
    #[inline(always)]
    pub(super) fn give(&mut self, step: &General, lane: u32, values: &[u64]) {
        step.results.iter().zip(values).for_each(|(&result, &value)| self.registers.set(result, lane, value));
    }
}
