//! Arithmetic that reads or sets the carry flag.

use warploom_ir::Value;
use warploom_ir::op::IntOp;

use super::{INTEGERS, Instruction, LONG_INTEGERS, Translator};
use crate::source::Result;
use crate::syntax::Ty;

/// `add.cc`, `sub.cc`, `addc` and `subc`.
pub fn add<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = sum_type(i)?;
    let (destination, args) = t.sources(i, &[ty; 2])?;
    let sum = sum(t, i, ty, args[0], args[1]);
    t.write(destination, ty, sum)
}

/// `mad.cc` and `madc`.
pub fn multiply_add<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = sum_type(i)?;
    let part = i.choose(&[("lo", IntOp::MulLow), ("hi", IntOp::MulHigh)])?;
    let (destination, args) = t.sources(i, &[ty; 3])?;
    let product = t.int(part, ty.ir(), &args[..2]);
    let sum = sum(t, i, ty, product, args[2]);
    t.write(destination, ty, sum)
}

/// ptxas also takes a few forms that the manual does not describe.
fn sum_type(i: &mut Instruction) -> Result<Ty> {
    let sets_carry = i.has("cc");
    match i.ty(&[if sets_carry { LONG_INTEGERS } else { INTEGERS }])? {
        ty if ty.bits() == 16 || ty == Ty::S32 && !sets_carry && i.has("hi") && i.has("sat") => i.unsupported(),
        ty => Ok(ty),
    }
}

/// The hardware subtracts as `a + !b + carry`, which shows when a program mixes additions and subtractions.
fn sum<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, ty: Ty, a: Value, b: Value) -> Value {
    let (subtracts, carries_in) = (i.opcode().starts_with("sub"), i.opcode().ends_with('c'));
    let addend = if subtracts { t.int(IntOp::Not, ty.ir(), &[b]) } else { b };
    let args = [a, addend, if carries_in { t.builder.read(t.carry) } else { t.truth(subtracts) }];
    if i.flag("cc") {
        let carry = t.int(IntOp::CarryOut, ty.ir(), &args);
        t.assign(t.carry, carry);
    }
    match (carries_in, subtracts) {
        (true, _) => t.int(IntOp::AddWithCarry, ty.ir(), &args),
        (false, true) => t.int(IntOp::Sub, ty.ir(), &[a, b]),
        (false, false) => t.int(IntOp::Add, ty.ir(), &[a, b]),
    }
}
