//! Arithmetic, logic and comparison, component by component.

use rspirv::spirv::Op;
use warploom_ir::op::{Comparison, IntOp, Rounding};
use warploom_ir::{Type, Value};

use crate::binary::Instruction;
use crate::emit::{Emitter, signed, unsigned};
use crate::error::{Result, require, unsupported};
use crate::translate::Translator;
use crate::translate::values::Kind::{Boolean, Float, Integer};

impl Translator<'_> {
    pub(super) fn arithmetic(&mut self, i: Instruction) -> Result {
        use Op::*;
        let e = self.e;
        if let Some((op, is_signed)) = integer_operation(i.op) {
            return self.map_integers::<2>(i, op, is_signed);
        } else if let Some((test, is_signed)) = integer_test(i.op) {
            return self.test(i, Integer, |ty, [a, b]| {
                e.compare_integers(test, if is_signed { signed(ty) } else { ty }, a, b)
            });
        } else if let Some(test) = float_test(i.op) {
            return self.test(i, Float, |ty, [a, b]| e.compare(test, ty, a, b));
        }
        let size = |ty, a| e.real(ty, a).abs();
        match i.op {
            FAdd => self.map_reals(i, |[a, b]| a + b),
            FSub => self.map_reals(i, |[a, b]| a - b),
            FMul => self.map_reals(i, |[a, b]| a * b),
            FDiv => self.map_reals(i, |[a, b]| a / b),
            FRem => self.map_reals(i, |[a, b]| a - b * (a / b).whole(Rounding::TowardZero)),
            FMod => self.map_reals(i, |[a, b]| a - b * (a / b).whole(Rounding::Down)),
            FNegate => self.map_reals(i, |[a]| -a),
            IsNan => self.test(i, Float, |ty, [a]| e.compare(Comparison::Unordered, ty, a, a)),
            IsInf => self.test(i, Float, |ty, [a]| size(ty, a).is(Comparison::Eq, f64::INFINITY)),
            IsFinite => self.test(i, Float, |ty, [a]| size(ty, a).below(f64::INFINITY)),
            IsNormal => self.test(i, Float, |ty, [a]| {
                let smallest = 2f64.powi([-14, -126, -1022][ty.bits() as usize / 32]);
                e.both(size(ty, a).is(Comparison::Ge, smallest), size(ty, a).below(f64::INFINITY))
            }),
            SignBitSet => self.test(i, Float, |ty, [a]| is_negative(e, unsigned(ty.bits()), a)),

            SNegate => self.map_integers::<1>(i, IntOp::Neg, true),
            Not => self.map_integers::<1>(i, IntOp::Not, false),
            BitReverse => self.map_integers::<1>(i, IntOp::ReverseBits, false),
            SMod => self.map(i, Integer, |ty, [a, b]| modulus(e, ty, a, b)),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => self.shift(i),
            BitCount => {
                let (to, (ty, components)) = (self.result_type(i, Integer)?, self.alike(i.take()?, Integer)?);
                let count = |[a]: [Value; 1]| e.resize(to, Type::U32, e.integer(IntOp::CountOnes, ty, &[a]));
                self.define_numbers(i, to, components.into_iter().map(count))
            }
            BitFieldInsert => {
                let (start, length) =
                    (self.integer_as(i.operand(2)?, Type::U32)?, self.integer_as(i.operand(3)?, Type::U32)?);
                self.map(i, Integer, |ty, [into, field]| {
                    e.int(IntOp::InsertBits, unsigned(ty.bits().max(32)), &[field, into, start, length])
                })
            }
            BitFieldSExtract | BitFieldUExtract => {
                let (start, length) =
                    (self.integer_as(i.operand(1)?, Type::U32)?, self.integer_as(i.operand(2)?, Type::U32)?);
                self.map(i, Integer, |ty, [a]| {
                    let ty = unsigned(ty.bits().max(32));
                    e.int(
                        IntOp::ExtractBits,
                        if i.op == BitFieldSExtract { signed(ty) } else { ty },
                        &[a, start, length],
                    )
                })
            }
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => {
                let (ty, components) = self.alike(i.take()?, Integer)?;
                let (low, high): (Vec<_>, Vec<_>) =
                    components.into_iter().map(|[a, b]| both_halves(e, i.op, ty, a, b)).unzip();
                self.define(i, [low, high].concat())
            }

            LogicalAnd => self.map(i, Boolean, |_, [a, b]| e.both(a, b)),
            LogicalOr => self.map(i, Boolean, |ty, [a, b]| e.int(IntOp::Or, ty, &[a, b])),
            LogicalNotEqual => self.map(i, Boolean, |ty, [a, b]| e.int(IntOp::Xor, ty, &[a, b])),
            LogicalEqual => self.map(i, Boolean, |ty, [a, b]| e.not(e.int(IntOp::Xor, ty, &[a, b]))),
            LogicalNot => self.map(i, Boolean, |_, [a]| e.not(a)),
            Any | All => {
                let op = if i.op == Any { IntOp::Or } else { IntOp::And };
                let components = self.numbers(i.operand(0)?, Boolean)?.values.into_iter();
                self.define_numbers(i, Type::Pred, components.reduce(|a, b| e.int(op, Type::Pred, &[a, b])))
            }
            _ => unsupported("this instruction"),
        }
    }

    pub(super) fn map_integers<const N: usize>(&mut self, i: Instruction, op: IntOp, is_signed: bool) -> Result {
        let e = self.e;
        self.map::<N>(i, Integer, |ty, operands| e.integer(op, if is_signed { signed(ty) } else { ty }, &operands))
    }

    fn shift(&mut self, i: Instruction) -> Result {
        let (e, [bases, amounts]) = (self.e, i.take()?);
        let (bases, amounts) = (self.numbers(bases, Integer)?, self.numbers(amounts, Integer)?);
        require(bases.values.len() == amounts.values.len(), "its operands' lengths differ")?;
        let op = if i.op == Op::ShiftLeftLogical { IntOp::ShiftLeft } else { IntOp::ShiftRight };
        let ty = if i.op == Op::ShiftRightArithmetic { signed(bases.ty) } else { bases.ty };
        // SPIR-V leaves a larger amount open. WGSL says that it wraps, and its compilers count on the driver for that.
        let wrapped =
            |amount| e.int_by(IntOp::And, Type::U32, e.resize(Type::U32, amounts.ty, amount), (ty.bits() - 1).into());
        let shifted = |(&base, &amount)| e.integer(op, ty, &[base, wrapped(amount)]);
        self.define_numbers(i, bases.ty, bases.values.iter().zip(&amounts.values).map(shifted))
    }
}

pub(super) fn is_negative(e: &Emitter, ty: Type, a: Value) -> Value {
    e.compare_integers(Comparison::Lt, signed(ty), a, e.constant(ty.class(), 0))
}

/// A remainder with the divisor's sign.
fn modulus(e: &Emitter, ty: Type, a: Value, b: Value) -> Value {
    let rest = e.integer(IntOp::Rem, signed(ty), &[a, b]);
    let is_left = e.compare_integers(Comparison::Ne, ty, rest, e.constant(ty.class(), 0));
    let signs_differ = is_negative(e, ty, e.integer(IntOp::Xor, ty, &[rest, b]));
    e.select(e.both(is_left, signs_differ), e.integer(IntOp::Add, ty, &[rest, b]), rest)
}

fn both_halves(e: &Emitter, op: Op, ty: Type, a: Value, b: Value) -> (Value, Value) {
    let by = |op, ty| e.integer(op, ty, &[a, b]);
    let one_if_less = |a, b| {
        e.select(e.compare_integers(Comparison::Lt, ty, a, b), e.constant(ty.class(), 1), e.constant(ty.class(), 0))
    };
    match op {
        Op::IAddCarry => (by(IntOp::Add, ty), one_if_less(by(IntOp::Add, ty), a)),
        Op::ISubBorrow => (by(IntOp::Sub, ty), one_if_less(a, b)),
        Op::UMulExtended => (by(IntOp::MulLow, ty), by(IntOp::MulHigh, ty)),
        _ => (by(IntOp::MulLow, ty), by(IntOp::MulHigh, signed(ty))),
    }
}

/// With whether it is signed.
fn integer_operation(op: Op) -> Option<(IntOp, bool)> {
    let operation = match op {
        Op::IAdd => IntOp::Add,
        Op::ISub => IntOp::Sub,
        Op::IMul => IntOp::MulLow,
        Op::UDiv | Op::SDiv => IntOp::Div,
        Op::UMod | Op::SRem => IntOp::Rem,
        Op::BitwiseAnd => IntOp::And,
        Op::BitwiseOr => IntOp::Or,
        Op::BitwiseXor => IntOp::Xor,
        _ => return None,
    };
    Some((operation, matches!(op, Op::SDiv | Op::SRem)))
}

fn integer_test(op: Op) -> Option<(Comparison, bool)> {
    use Op::*;
    let test = match op {
        IEqual => Comparison::Eq,
        INotEqual => Comparison::Ne,
        ULessThan | SLessThan => Comparison::Lt,
        ULessThanEqual | SLessThanEqual => Comparison::Le,
        UGreaterThan | SGreaterThan => Comparison::Gt,
        UGreaterThanEqual | SGreaterThanEqual => Comparison::Ge,
        _ => return None,
    };
    Some((test, matches!(op, SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual)))
}

fn float_test(op: Op) -> Option<Comparison> {
    use Comparison::*;
    Some(match op {
        Op::FOrdEqual => Eq,
        Op::FOrdNotEqual | Op::LessOrGreater => Ne,
        Op::FOrdLessThan => Lt,
        Op::FOrdLessThanEqual => Le,
        Op::FOrdGreaterThan => Gt,
        Op::FOrdGreaterThanEqual => Ge,
        Op::FUnordEqual => EqUnordered,
        Op::FUnordNotEqual => NeUnordered,
        Op::FUnordLessThan => LtUnordered,
        Op::FUnordLessThanEqual => LeUnordered,
        Op::FUnordGreaterThan => GtUnordered,
        Op::FUnordGreaterThanEqual => GeUnordered,
        Op::Ordered => Ordered,
        Op::Unordered => Unordered,
        _ => return None,
    })
}
