//! Logic, shifts and bit fields.

use warploom_ir::Type;
use warploom_ir::op::{Alu, Comparison, IntOp, PermuteMode};

use super::{BITS, INTEGERS, Instruction, LONG_BITS, LONG_INTEGERS, Translator, WORD_INTEGERS};
use crate::source::{Result, invalid};
use crate::syntax::Ty;

/// Whether an amount wraps, rather than being clamped.
pub const WRAPS: &[(&str, bool)] = &[("clamp", false), ("wrap", true)];

/// `and`, `or`, `xor` and `not`.
pub fn logic<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (op, arity) = match i.opcode() {
        "and" => (IntOp::And, 2),
        "or" => (IntOp::Or, 2),
        "xor" => (IntOp::Xor, 2),
        _ => (IntOp::Not, 1),
    };
    let ty = i.ty(&[&[Ty::Pred], BITS])?;
    t.compute(i, Alu::Int(op, ty.ir()), ty, &[ty; 2][..arity])
}

pub fn logical_not<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[BITS])?;
    let (destination, args) = t.sources(i, &[ty])?;
    let is_zero = t.compare_with_zero(Comparison::Eq, ty.ir(), false, args[0]);
    let value = t.bits_if(is_zero, ty.class(), 1);
    t.write(destination, ty, value)
}

pub fn logic3<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[&[Ty::B32]])?;
    let combine = i.pick(&[("and", IntOp::And), ("or", IntOp::Or)]);
    let ([destination, a, b, c, table], other) = i.operands_and_optional()?;
    let (args, table) = (t.read_each([a, b, c], ty)?, t.immediate(table, u64::MAX)?);
    let value = t.int(IntOp::Logic3(table as u8), ty.ir(), &args);
    match (combine, destination.sides(), other) {
        (None, _, None) => t.write(destination, ty, value),
        (Some(combine), (destination, Some(predicate)), Some(other)) => {
            let args = [t.compare_with_zero(Comparison::Ne, ty.ir(), false, value), t.read(other, Ty::Pred)?];
            let combined = t.int(combine, Type::Pred, &args);
            t.write_optional(Some(destination), ty, value)?;
            t.write(predicate, Ty::Pred, combined)
        }
        _ => invalid(destination.at, "`.and` or `.or`, a result `d|p` and a last predicate operand go together"),
    }
}

/// `shl`, `shr` and `shf`.
pub fn shift<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (op, ty) = match i.opcode() {
        "shl" => (IntOp::ShiftLeft, i.ty(&[BITS])?),
        "shr" => (IntOp::ShiftRight, i.ty(&[BITS, INTEGERS])?),
        _ => {
            let op = IntOp::Funnel { left: i.choose(&[("l", true), ("r", false)])?, wrap: i.choose(WRAPS)? };
            let ty = i.ty(&[&[Ty::B32]])?;
            return t.compute(i, Alu::Int(op, ty.ir()), ty, &[ty, ty, Ty::U32]);
        }
    };
    t.compute(i, Alu::Int(op, ty.ir()), ty, &[ty, Ty::U32])
}

/// `popc`, `clz`, `bfind`, `fns` and `brev`.
pub fn scan<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (op, types) = match i.opcode() {
        "popc" => (IntOp::CountOnes, LONG_BITS),
        "clz" => (IntOp::LeadingZeros, LONG_BITS),
        "bfind" => (IntOp::FindHighest { shift_amount: i.flag("shiftamt") }, LONG_INTEGERS),
        "fns" => (IntOp::FindNthSet, &[Ty::B32][..]),
        _ => (IntOp::ReverseBits, LONG_BITS),
    };
    let ty = i.ty(&[types])?;
    let result = if op == IntOp::ReverseBits { ty } else { Ty::U32 };
    t.compute(i, Alu::Int(op, ty.ir()), result, &[ty; 3][..if op == IntOp::FindNthSet { 3 } else { 1 }])
}

/// `bfe`, `bfi`, `bmsk` and `szext`.
pub fn field<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    // Each has some operands of its own type, and then a position or a length or both.
    let (op, types, own, counts) = match i.opcode() {
        "bfe" => (IntOp::ExtractBits, LONG_INTEGERS, 1, 2),
        "bfi" => (IntOp::InsertBits, LONG_BITS, 2, 2),
        "bmsk" => (IntOp::BitMask { wrap: i.choose(WRAPS)? }, &[Ty::B32][..], 0, 2),
        _ => (IntOp::Extend { wrap: i.choose(WRAPS)? }, WORD_INTEGERS, 1, 1),
    };
    let ty = i.ty(&[types])?;
    t.compute(i, Alu::Int(op, ty.ir()), ty, &[ty, ty, Ty::U32, Ty::U32][2 - own..2 + counts])
}

pub fn permute<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[&[Ty::B32]])?;
    let mode = i.pick(&[
        ("f4e", PermuteMode::Forward4),
        ("b4e", PermuteMode::Backward4),
        ("rc8", PermuteMode::Replicate8),
        ("ecl", PermuteMode::EdgeClampLeft),
        ("ecr", PermuteMode::EdgeClampRight),
        ("rc16", PermuteMode::Replicate16),
    ]);
    t.compute(i, Alu::Int(IntOp::Permute(mode.unwrap_or(PermuteMode::Nibbles)), ty.ir()), ty, &[ty; 3])
}
