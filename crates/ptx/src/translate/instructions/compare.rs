//! Comparison and selection.

use warploom_ir::op::Comparison::{self, *};
use warploom_ir::op::{Alu, IntOp};
use warploom_ir::{Class, Type, Value};

use super::float::can_flush;
use super::{BITS, FLOATS, HALVES, INTEGERS, Instruction, Translator, WORD_INTEGERS};
use crate::source::Result;
use crate::syntax::{Operand, Ty};

/// Each kind of type takes a run of these: signed integers [`ORDERS`], and bits the first two of those.
const TESTS: &[(&str, Comparison)] = &[
    ("lo", Lt),
    ("ls", Le),
    ("hi", Gt),
    ("hs", Ge),
    ("eq", Eq),
    ("ne", Ne),
    ("lt", Lt),
    ("le", Le),
    ("gt", Gt),
    ("ge", Ge),
    ("equ", EqUnordered),
    ("neu", NeUnordered),
    ("ltu", LtUnordered),
    ("leu", LeUnordered),
    ("gtu", GtUnordered),
    ("geu", GeUnordered),
    ("num", Ordered),
    ("nan", Unordered),
];
const UNSIGNED_TESTS: &[(&str, Comparison)] = TESTS.split_at(10).0;
const FLOAT_TESTS: &[(&str, Comparison)] = TESTS.split_at(4).1;
pub const ORDERS: &[(&str, Comparison)] = FLOAT_TESTS.split_at(6).0;

/// The part that `set` and `setp` share.
struct Test<'a> {
    destination: &'a Operand<'a>,
    /// Of the lower halves, where the operands are pairs.
    holds: Value,
    upper_holds: Option<Value>,
    combine: Option<(IntOp, Value)>,
}

impl<'a> Test<'a> {
    fn new(t: &mut Translator<'a>, i: &mut Instruction<'a>, ty: Ty, ftz: bool) -> Result<Self> {
        let test = i.choose(match ty {
            _ if ty.is_float() => FLOAT_TESTS,
            _ if ty.is_bits() => &ORDERS[..2],
            _ if ty.is_signed() => ORDERS,
            _ => UNSIGNED_TESTS,
        })?;
        let logic = i.pick(&[("and", IntOp::And), ("or", IntOp::Or), ("xor", IntOp::Xor)]);
        let (destination, args) = t.sources(i, &[ty, ty, Ty::Pred][..2 + usize::from(logic.is_some())])?;
        let compare = Alu::Compare { test, ty: ty.ir().half().unwrap_or(ty.ir()), ftz };
        let upper_holds = ty.ir().half().map(|_| {
            let upper = [args[0], args[1]].map(|pair| t.unpack(16, pair)[1]);
            t.builder.alu(compare, &upper)
        });
        let holds = t.builder.alu(compare, &args[..2]);
        Ok(Self { destination, holds, upper_holds, combine: logic.map(|logic| (logic, args[2])) })
    }

    fn combined(&self, t: &mut Translator, holds: Value) -> Value {
        self.combine.map_or(holds, |(logic, other)| t.int(logic, Type::Pred, &[holds, other]))
    }
}

pub fn set_predicate<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[BITS, INTEGERS, FLOATS, HALVES])?;
    let ftz = can_flush(ty) && i.flag("ftz");
    let test = Test::new(t, i, ty, ftz)?;
    let (first, second) = test.destination.sides();
    if matches!(ty, Ty::F16 | Ty::BF16) && second.is_some() {
        return i.invalid("gives only one predicate");
    }
    let holds = test.combined(t, test.holds);
    if second.is_some() {
        let other = test.upper_holds.unwrap_or_else(|| t.int(IntOp::Not, Type::Pred, &[test.holds]));
        let other = test.combined(t, other);
        t.write_optional(second, Ty::Pred, other)?;
    }
    t.write_optional(Some(first), Ty::Pred, holds)
}

pub fn set<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let result = i.ty(&[WORD_INTEGERS, &[Ty::U16, Ty::S16, Ty::F32], HALVES])?;
    let ty = match result {
        Ty::U16 | Ty::S16 => i.ty(&[&[Ty::F16, Ty::BF16]]),
        Ty::F16x2 | Ty::BF16x2 => i.ty(&[&[result]]),
        Ty::F16 | Ty::BF16 => i.ty(&[BITS, INTEGERS, FLOATS, &[Ty::F16, result]]),
        Ty::F32 => i.ty(&[BITS, INTEGERS, FLOATS]),
        _ => i.ty(&[BITS, INTEGERS, FLOATS, HALVES]),
    }?;
    let ftz = can_flush(ty) && result != Ty::BF16 && i.flag("ftz");
    let test = Test::new(t, i, ty, ftz)?;
    let truth = match result {
        Ty::F32 => 1_f32.to_bits(),
        Ty::F16 | Ty::F16x2 => 0x3c00,
        Ty::BF16 | Ty::BF16x2 => 0x3f80,
        _ => u32::MAX,
    };
    let mut number = |holds| {
        let holds = test.combined(t, holds);
        t.bits_if(holds, Class::Word, truth.into())
    };
    let value = match (number(test.holds), test.upper_holds.map(number)) {
        (lower, Some(upper)) => t.pack(16, [lower, upper]),
        (whole, None) => whole,
    };
    t.write(test.destination, result, value)
}

pub fn select<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[BITS, INTEGERS, FLOATS])?;
    let (destination, args) = t.sources(i, &[ty, ty, Ty::Pred])?;
    let value = t.select(args[2], args[0], args[1]);
    t.write(destination, ty, value)
}

pub fn select_by_sign<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (ty, tested) = (i.ty(&[BITS, INTEGERS, FLOATS])?, i.ty(&[&[Ty::S32, Ty::F32]])?);
    let (destination, args) = t.sources(i, &[ty, ty, tested])?;
    let holds = t.compare_with_zero(Ge, tested.ir(), tested == Ty::F32 && i.flag("ftz"), args[2]);
    let value = t.select(holds, args[0], args[1]);
    t.write(destination, ty, value)
}
