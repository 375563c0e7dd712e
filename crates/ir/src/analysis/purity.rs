//! Which instructions may be moved, or made once for several.

use super::Varies;
use crate::op::{Access, MemoryOp, Op, Order};
use crate::{Function, Instruction, Space};

/// Whether it gives the same result wherever it stands, and cannot fault.
pub fn is_pure(op: Op) -> bool {
    match op {
        Op::Alu(_) | Op::AddressOf(_) => true,
        Op::Special(special) => Varies::of_special(special) != Varies::Freely,
        _ => false,
    }
}

/// The address of a load from a fixed place among the parameters or the constants.
pub fn fixed_address(function: &Function, instruction: &Instruction) -> Option<(Space, u64)> {
    match instruction.op {
        Op::Memory(MemoryOp::Load(Access {
            space: space @ (Space::Param | Space::Constant),
            order: Order::Weak,
            offset,
            ..
        })) => Some((space, function.constant(instruction.args[0])?.wrapping_add_signed(offset.into()))),
        _ => None,
    }
}

/// Whether only its operands limit where it stands in its block.
pub fn floats_freely(function: &Function, instruction: &Instruction) -> bool {
    is_pure(instruction.op) || fixed_address(function, instruction).is_some()
}
