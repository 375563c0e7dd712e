//! Floating-point arithmetic.

use warploom_ir::op::{Alu, Approximation, Extremum, FloatClass, FloatMode, FloatOp, Rounding};

use super::{FLOATS, HALVES, Instruction, Translator};
use crate::source::Result;
use crate::syntax::Ty;

pub const ROUNDINGS: &[(&str, Rounding)] =
    &[("rn", Rounding::NearestEven), ("rz", Rounding::TowardZero), ("rm", Rounding::Down), ("rp", Rounding::Up)];

fn roundings(ty: Ty) -> &'static [(&'static str, Rounding)] {
    if HALVES.contains(&ty) { &ROUNDINGS[..1] } else { ROUNDINGS }
}

/// Whether the type's instructions take `.ftz` and `.sat`.
pub fn can_flush(ty: Ty) -> bool {
    matches!(ty, Ty::F32 | Ty::F16 | Ty::F16x2)
}

fn flushing(i: &mut Instruction, allowed: bool) -> FloatMode {
    FloatMode { ftz: allowed && i.flag("ftz"), ..FloatMode::default() }
}

fn compute<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, op: FloatOp, ty: Ty, mode: FloatMode) -> Result<()> {
    t.compute(i, Alu::Float(op, ty.ir(), mode), ty, &[ty; 3][..op.arity()])
}

/// `add`, `sub` and `mul`.
pub fn arithmetic<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let op = match i.opcode() {
        "add" => FloatOp::Add,
        "sub" => FloatOp::Sub,
        _ => FloatOp::Mul,
    };
    let ty = i.ty(&[FLOATS, HALVES])?;
    let rounding = i.pick(roundings(ty));
    let mode = FloatMode {
        rounding: rounding.unwrap_or_default(),
        saturate: can_flush(ty) && i.flag("sat"),
        // ptxas does not optimise a debug build.
        contract: rounding.is_none() && !t.file.unit.debug,
        ..flushing(i, can_flush(ty))
    };
    compute(t, i, op, ty, mode)
}

/// `fma` and `mad`.
pub fn fma<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[FLOATS, if i.opcode() == "fma" { HALVES } else { &[] }])?;
    // ptxas takes directed rounding on `.bf16`, although the manual does not describe it.
    if HALVES.contains(&ty) && i.flag("oob") || matches!(ty, Ty::BF16 | Ty::BF16x2) && i.pick(&ROUNDINGS[1..]).is_some()
    {
        return i.unsupported();
    }
    // Code for the first chips names no rounding in `mad`, and later chips round it to the nearest.
    let may_omit = i.opcode() == "mad" && ty == Ty::F32 && t.file.unit.architecture.number < 20;
    let rounding = if may_omit { i.pick(roundings(ty)).unwrap_or_default() } else { i.choose(roundings(ty))? };
    let saturate = can_flush(ty) && i.flag("sat");
    let relu = HALVES.contains(&ty) && !saturate && i.flag("relu");
    let mode = FloatMode { rounding, saturate, relu, ..flushing(i, can_flush(ty)) };
    compute(t, i, FloatOp::Fma, ty, mode)
}

/// `div`, `rcp` and `sqrt`.
pub fn rounded_or_approximate<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (exact, approximation) = match i.opcode() {
        "div" => (FloatOp::Div, Approximation::Div),
        "rcp" => (FloatOp::Reciprocal, Approximation::Reciprocal),
        _ => (FloatOp::Sqrt, Approximation::Sqrt),
    };
    let ty = i.ty(&[FLOATS])?;
    let mut mode = flushing(i, ty == Ty::F32 || exact == FloatOp::Reciprocal);
    let op = if (ty == Ty::F32 || mode.ftz) && i.flag("approx") {
        FloatOp::Approximate(approximation)
    } else if ty == Ty::F32 && exact == FloatOp::Div && i.flag("full") {
        FloatOp::Approximate(Approximation::DivFull)
    } else {
        mode.rounding = i.choose(ROUNDINGS)?;
        exact
    };
    compute(t, i, op, ty, mode)
}

/// Those that exist only as approximations.
pub fn approximate<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (function, others) = match i.opcode() {
        "rsqrt" => (Approximation::ReciprocalSqrt, &[Ty::F64][..]),
        "ex2" => (Approximation::Exp2, HALVES),
        "tanh" => (Approximation::Tanh, HALVES),
        "sin" => (Approximation::Sin, &[][..]),
        "cos" => (Approximation::Cos, &[][..]),
        _ => (Approximation::Log2, &[][..]),
    };
    i.require("approx")?;
    let ty = i.ty(&[&[Ty::F32], others])?;
    let mode = match (function, ty) {
        (Approximation::Tanh, _) | (_, Ty::F16 | Ty::F16x2) => FloatMode::default(),
        (_, Ty::BF16 | Ty::BF16x2) => i.require("ftz").map(|()| FloatMode { ftz: true, ..FloatMode::default() })?,
        _ => flushing(i, true),
    };
    compute(t, i, FloatOp::Approximate(function), ty, mode)
}

/// `abs` and `neg`.
pub fn sign<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[FLOATS, HALVES])?;
    let (op, mode) = (if i.opcode() == "abs" { FloatOp::Abs } else { FloatOp::Neg }, flushing(i, can_flush(ty)));
    compute(t, i, op, ty, mode)
}

/// `min` and `max`.
pub fn extremum<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[FLOATS, HALVES])?;
    let how =
        Extremum { propagate_nan: ty != Ty::F64 && i.flag("NaN"), xor_sign_abs: ty != Ty::F64 && i.flag("xorsign") };
    if how.xor_sign_abs {
        i.require("abs")?;
    }
    let op = if i.opcode() == "min" { FloatOp::Min(how) } else { FloatOp::Max(how) };
    let mode = flushing(i, can_flush(ty));
    compute(t, i, op, ty, mode)
}

pub fn copy_sign<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[FLOATS])?;
    compute(t, i, FloatOp::CopySign, ty, FloatMode::default())
}

pub fn classify<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let class = i.choose(&[
        ("finite", FloatClass::Finite),
        ("infinite", FloatClass::Infinite),
        ("number", FloatClass::Number),
        ("notanumber", FloatClass::NotANumber),
        ("normal", FloatClass::Normal),
        ("subnormal", FloatClass::Subnormal),
    ])?;
    let ty = i.ty(&[FLOATS])?;
    t.compute(i, Alu::Classify(class, ty.ir()), Ty::Pred, &[ty])
}
