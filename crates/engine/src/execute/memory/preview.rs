//! Tells which addresses a paused warp is about to access.

use warploom_ir::op::{Access, MatrixOp, MemoryOp, Op, Order};
use warploom_ir::{Class, Space};

use crate::address;
use crate::code::{Operand, Step};
use crate::execute::registers::by_set;
use crate::execute::{Core, Warp, each};
use crate::stepping::Accesses;
use crate::vector::LANES;

impl Core<'_> {
    pub fn preview(&mut self, warp: &mut Warp, step: u32, into: &mut Accesses) {
        (into.global, into.shared, into.local, into.constant) = (0, 0, 0, 0);
        let Some(&group) = warp.ready.last().filter(|group| group.pc == step) else { return };
        let Some((base, access)) = address_operand(&self.steps[step as usize]) else { return };
        self.enter_warp(warp.index);
        self.enter_frame(warp, group.frame);
        for (set, _) in by_set(group.lanes) {
            self.write_addresses(&base, access, set, &mut into.addresses.as_chunks_mut().0[set]);
        }
        into.is_ordered = access.order != Order::Weak;
        match access.space {
            Space::Global => into.global = group.lanes,
            Space::Shared | Space::Cluster => into.shared = group.lanes,
            Space::Local => into.local = group.lanes,
            Space::Constant | Space::Param => into.constant = group.lanes,
            Space::Generic => {
                for lane in each(group.lanes) {
                    let (space, address) =
                        address::resolve(Space::Generic, into.addresses[lane as usize], &self.run.machine.memory);
                    into.addresses[lane as usize] = address;
                    *match space {
                        Space::Cluster => &mut into.shared,
                        Space::Local => &mut into.local,
                        Space::Param => &mut into.constant,
                        _ => &mut into.global,
                    } |= 1 << lane;
                }
            }
        }
    }

    /// As [`Core::addresses_of`], in place.
    #[inline]
    fn write_addresses(&self, base: &Operand, access: Access, set: usize, into: &mut [u64; LANES]) {
        let row = self.registers.row(base, set);
        // SAFETY: it is a row of its class.
        unsafe {
            if base.class == Class::Wide {
                let bases = into.iter_mut().zip(&*row.cast::<[u64; LANES]>());
                bases.for_each(|(into, base)| *into = base.wrapping_add_signed(access.offset.into()));
            } else {
                let bases = into.iter_mut().zip(&*row.cast::<[u32; LANES]>());
                bases.for_each(|(into, base)| *into = base.wrapping_add_signed(access.offset).into());
            }
        }
    }
}

/// For an asynchronous copy, its source; for a sleep, its length.
fn address_operand(step: &Step) -> Option<(Operand, Access)> {
    let plain = |space| Access::plain(space, warploom_ir::Type::U8, 0);
    match step {
        Step::Transfer(transfer) => Some((transfer.address, transfer.access)),
        Step::General(step) => match step.op {
            Op::Memory(MemoryOp::Atomic(_, access) | MemoryOp::Atomic128(_, access)) => {
                Some((step.args[0], Access { order: Order::Relaxed, ..access }))
            }
            Op::Memory(MemoryOp::AsyncCopy { .. }) => Some((step.args[1], plain(Space::Global))),
            Op::Matrix(MatrixOp::Load { space, .. } | MatrixOp::Store { space, .. }) => {
                Some((step.args[0], plain(space)))
            }
            Op::Sleep => Some((step.args[0], plain(Space::Constant))),
            _ => None,
        },
        _ => None,
    }
}
