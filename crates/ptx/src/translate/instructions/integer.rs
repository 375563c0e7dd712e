//! Integer arithmetic.

use warploom_ir::op::{Alu, DotShape, IntOp};

use super::{INTEGERS, Instruction, Translator, WORD_INTEGERS, carry};
use crate::source::Result;
use crate::syntax::Ty;

const PAIRS: &[Ty] = &[Ty::U16x2, Ty::S16x2];
const SIGNED: &[Ty] = &[Ty::S16, Ty::S32, Ty::S64];

/// `add` and `sub`.
pub fn add<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.has("cc") {
        return carry::add(t, i);
    }
    let adds = i.opcode() == "add";
    let ty = i.ty(&[INTEGERS, if adds { PAIRS } else { &[] }])?;
    let op = match (adds, ty == Ty::S32 && i.flag("sat")) {
        (true, false) => IntOp::Add,
        (true, true) => IntOp::AddSaturate,
        (false, false) => IntOp::Sub,
        (false, true) => IntOp::SubSaturate,
    };
    t.compute(i, Alu::Int(op, ty.ir()), ty, &[ty; 2])
}

/// `mul` and `mad`.
pub fn multiply<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let adds = i.opcode() == "mad";
    if adds && i.has("cc") {
        return carry::multiply_add(t, i);
    }
    let ty = i.ty(&[INTEGERS])?;
    let product = i.choose(&[("lo", IntOp::MulLow), ("hi", IntOp::MulHigh), ("wide", IntOp::MulWide)])?;
    let result = match (product, ty) {
        (IntOp::MulWide, Ty::U16) => Ty::U32,
        (IntOp::MulWide, Ty::S16) => Ty::S32,
        (IntOp::MulWide, Ty::U32) => Ty::U64,
        (IntOp::MulWide, Ty::S32) => Ty::S64,
        (IntOp::MulWide, _) => return i.invalid("takes only 16 or 32 bits"),
        _ => ty,
    };
    match product {
        _ if !adds => t.compute(i, Alu::Int(product, ty.ir()), result, &[ty; 2]),
        IntOp::MulLow => t.compute(i, Alu::Int(IntOp::MadLow, ty.ir()), ty, &[ty; 3]),
        IntOp::MulWide => t.compute(i, Alu::Int(IntOp::MadWide, ty.ir()), result, &[ty, ty, result]),
        _ => multiply_then_add(t, i, product, ty),
    }
}

/// `mul24` and `mad24`.
pub fn multiply24<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[WORD_INTEGERS])?;
    let product = i.choose(&[("lo", IntOp::Mul24Low), ("hi", IntOp::Mul24High)])?;
    if i.opcode() == "mad24" {
        return multiply_then_add(t, i, product, ty);
    }
    t.compute(i, Alu::Int(product, ty.ir()), ty, &[ty; 2])
}

fn multiply_then_add<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, product: IntOp, ty: Ty) -> Result<()> {
    let saturates = ty == Ty::S32 && product != IntOp::Mul24Low && i.flag("sat");
    let (destination, args) = t.sources(i, &[ty; 3])?;
    let product = t.int(product, ty.ir(), &args[..2]);
    let sum = t.int(if saturates { IntOp::AddSaturate } else { IntOp::Add }, ty.ir(), &[product, args[2]]);
    t.write(destination, ty, sum)
}

/// Those that take a type and nothing else.
pub fn simple<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (op, types, arity) = match i.opcode() {
        "div" => (IntOp::Div, INTEGERS, 2),
        "rem" => (IntOp::Rem, INTEGERS, 2),
        "sad" => (IntOp::AbsDiffAdd, INTEGERS, 3),
        "abs" => (IntOp::Abs, SIGNED, 1),
        _ => (IntOp::Neg, SIGNED, 1),
    };
    let ty = i.ty(&[types])?;
    t.compute(i, Alu::Int(op, ty.ir()), ty, &[ty; 3][..arity])
}

/// `min` and `max`.
pub fn extremum<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[INTEGERS, PAIRS])?;
    let (destination, args) = t.sources(i, &[ty; 2])?;
    let mut value = t.int(if i.opcode() == "min" { IntOp::Min } else { IntOp::Max }, ty.ir(), &args);
    if matches!(ty, Ty::S32 | Ty::S16x2) && i.flag("relu") {
        value = t.int_with(IntOp::Max, ty.ir(), value, 0);
    }
    t.write(destination, ty, value)
}

/// `dp2a` and `dp4a`.
pub fn dot<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let shape = match i.opcode() {
        "dp4a" => DotShape::Four,
        _ => i.choose(&[("lo", DotShape::TwoLow), ("hi", DotShape::TwoHigh)])?,
    };
    let (a, b) = (i.ty(&[WORD_INTEGERS])?, i.ty(&[WORD_INTEGERS])?);
    t.compute(i, Alu::Int(IntOp::Dot { shape, b_signed: b.is_signed() }, a.ir()), a, &[a, b, a])
}
