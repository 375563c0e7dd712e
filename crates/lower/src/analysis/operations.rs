//! What may be done with one IR instruction.

use warploom_ir::analysis::fixed_address;
use warploom_ir::op::{Alu, FloatOp, IntOp, Op, Special};
use warploom_ir::{Class, Function, Instruction, Type, Value};

/// Whether its machine code branches, and so cannot be guarded or interleaved.
pub fn has_slow_path(op: Op) -> bool {
    match op {
        Op::Alu(Alu::Float(FloatOp::Div, Type::F32, mode)) => !mode.contract,
        op => matches!(op, Op::Alu(Alu::Float(FloatOp::Div | FloatOp::Sqrt | FloatOp::Reciprocal, ..))),
    }
}

pub fn is_call(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::CallIndirect | Op::Service(_))
}

pub fn reads_clock(op: Op) -> bool {
    matches!(op, Op::Special(Special::Clock | Special::Nanoseconds))
}

/// Splits off an access's guard. From if-conversion until the code is assembled, that is a last argument of class `Pred`.
pub fn split_guard<'a>(function: &Function, instruction: &'a Instruction) -> (&'a [Value], Option<Value>) {
    match (instruction.op, instruction.args.split_last()) {
        (Op::Memory(_), Some((&last, rest))) if function.class(last) == Class::Pred => (rest, Some(last)),
        _ => (&instruction.args, None),
    }
}

/// Roughly how many machine instructions it takes, for choices that are made before they are selected.
pub fn weight(function: &Function, instruction: &Instruction) -> usize {
    match instruction.op {
        Op::Alu(Alu::Join | Alu::High | Alu::Copy(_) | Alu::Int(IntOp::Not, _)) => 0,

        Op::Alu(Alu::Int(IntOp::Add | IntOp::Sub, ty)) if ty.bits() == 64 => 2,
        Op::Alu(Alu::Int(IntOp::Div | IntOp::Rem, _)) if function.constant(instruction.args[1]).is_some() => 3,
        Op::Alu(Alu::Int(IntOp::Div | IntOp::Rem, _)) => 20,
        op if has_slow_path(op) => 12,
        Op::Alu(Alu::Float(FloatOp::Approximate(_), _, mode)) if !mode.ftz => 4,
        _ => usize::from(fixed_address(function, instruction).is_none()),
    }
}
