//! The value that an atomic operation leaves in memory.

use warploom_ir::Type;
use warploom_ir::op::{Alu, AtomicOp, Extremum, FloatMode, FloatOp, IntOp};

use super::{evaluate, evaluate_inline};

/// For `CompareExchange`, `operand` is the expected value and `new` its replacement; no other operation reads `new`.
/// Bits above the type are ignored, and are zero in the result.
#[inline(always)]
pub fn combine(op: AtomicOp, ty: Type, old: u64, operand: u64, new: u64, in_global_memory: bool) -> u64 {
    const ADD_F32: Alu = Alu::Float(FloatOp::Add, Type::F32, FloatMode::PLAIN);
    const ADD_F64: Alu = Alu::Float(FloatOp::Add, Type::F64, FloatMode::PLAIN);
    const ADD_FLUSHING_F32: Alu = Alu::Float(FloatOp::Add, Type::F32, FloatMode { ftz: true, ..FloatMode::PLAIN });
    let mask = u64::MAX >> (64 - ty.bits());
    let (old, operand) = (old & mask, operand & mask);
    let integer = |op| evaluate(Alu::Int(op, ty), [old, operand, 0, 0]);
    let float = |op| evaluate(Alu::Float(op, ty, FloatMode::PLAIN), [old, operand, 0, 0]);
    mask & match op {
        // The second-level cache has its own adder, which has no subnormals.
        AtomicOp::Add if ty == Type::F32 && in_global_memory => evaluate_inline(&ADD_FLUSHING_F32, old, operand, 0, 0),
        AtomicOp::Add if ty == Type::F32 => evaluate_inline(&ADD_F32, old, operand, 0, 0),
        AtomicOp::Add if ty == Type::F64 => evaluate_inline(&ADD_F64, old, operand, 0, 0),
        AtomicOp::Add if ty.is_float() => float(FloatOp::Add),
        AtomicOp::Min if ty.is_float() => float(FloatOp::Min(Extremum::default())),
        AtomicOp::Max if ty.is_float() => float(FloatOp::Max(Extremum::default())),
        AtomicOp::Add => old.wrapping_add(operand),
        AtomicOp::Min if ty == Type::U32 => old.min(operand),
        AtomicOp::Max if ty == Type::U32 => old.max(operand),
        AtomicOp::Min if ty == Type::S32 => (old as i32).min(operand as i32) as u64,
        AtomicOp::Max if ty == Type::S32 => (old as i32).max(operand as i32) as u64,
        AtomicOp::Min => integer(IntOp::Min),
        AtomicOp::Max => integer(IntOp::Max),
        AtomicOp::And => old & operand,
        AtomicOp::Or => old | operand,
        AtomicOp::Xor => old ^ operand,
        AtomicOp::Increment if old >= operand => 0,
        AtomicOp::Increment => old + 1,
        AtomicOp::Decrement if old == 0 || old > operand => operand,
        AtomicOp::Decrement => old - 1,
        AtomicOp::Exchange => operand,
        AtomicOp::CompareExchange if old == operand => new,
        AtomicOp::CompareExchange => old,
    }
}
