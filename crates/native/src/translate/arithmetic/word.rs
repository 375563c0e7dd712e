//! Integers of 32 bits and fewer. What rises evenly over the lanes stays in scalars for as long as it does.

use std::array::from_fn;

use warploom_ir::op::IntOp;
use warploom_ir::{Class, Type};

use crate::form::{Form, Quarters};
use crate::low::Width::Word;
use crate::low::{Bounds, Builder, Int, Var, Width};
use crate::translate::Translator;
use crate::translate::lanes::all_scalars;

impl Translator<'_> {
    pub(super) fn word_op(&mut self, op: IntOp, is_signed: bool, args: &[Form]) -> Option<Form> {
        let a = &args[0];
        Some(match op {
            IntOp::MadLow => {
                let product = self.word(Int::Mul, a, &args[1]);
                self.word(Int::Add, &product, &args[2])
            }
            IntOp::Neg => self.word_by(Int::Mul, a, u32::MAX),
            IntOp::Not => self.word_by(Int::Xor, a, u32::MAX),
            IntOp::Abs if is_signed => self.map_words([a], |low, [a]| magnitude(low, Word, a)),
            IntOp::MulHigh => self.map_words([a, &args[1]], |low, [a, b]| low.mul_high(a, b, is_signed)),
            IntOp::Div | IntOp::Rem if all_scalars([a, &args[1]]).is_some() => {
                self.map_words([a, &args[1]], |low, [a, b]| divide(low, Word, is_signed, op == IntOp::Rem, a, b))
            }
            IntOp::ExtractBits | IntOp::InsertBits | IntOp::Permute(_) | IntOp::Dot { .. } | IntOp::Mul24Low => {
                self.field_op(op, is_signed, args)?
            }
            IntOp::Funnel { left, wrap } => self.map_words([a, &args[1], &args[2]], |low, [a, b, amount]| {
                let amount =
                    if wrap { low.int_by(Int::And, Word, amount, 31) } else { low.int_by(Int::Min, Word, amount, 32) };
                let all = low.number(32);
                let rest = low.int(Int::Sub, Word, all, amount);
                let (up, down) = if left { (amount, rest) } else { (rest, amount) };
                let (high, lower) = (low.int(Int::ShiftLeft, Word, b, up), low.int(Int::ShiftRight, Word, a, down));
                low.int(Int::Or, Word, high, lower)
            }),
            _ => self.word(plain(op, is_signed)?, a, &args[1]),
        })
    }

    pub(super) fn short_op(&mut self, op: IntOp, ty: Type, args: &[Form]) -> Option<Form> {
        use IntOp::*;
        let narrow = match op {
            // The upper bits of the operands do not reach the lower ones of the result.
            Add | Sub | MulLow | MadLow | Neg | And | Or | Xor | Not | ShiftLeft => 0,
            ShiftRight | Abs => 1,
            Min | Max | MulWide | MadWide => 2,
            _ => return None,
        };
        let mut args = args.to_vec();
        args[..narrow].iter_mut().for_each(|arg| *arg = self.narrowed(arg, ty));
        match op {
            MulWide | MadWide => self.word_op(if op == MulWide { MulLow } else { MadLow }, false, &args),
            _ => self.word_op(op, ty.is_signed_integer(), &args).map(|result| self.narrowed(&result, ty)),
        }
    }

    /// The low bits of a word as an integer of that type, extended again.
    pub(in crate::translate) fn narrowed(&mut self, form: &Form, ty: Type) -> Form {
        if ty.bits() >= 32 { form.clone() } else { self.field(form, 0, ty.bits(), ty.is_signed_integer()) }
    }

    pub(in crate::translate) fn word_by(&mut self, op: Int, a: &Form, bits: u32) -> Form {
        let b = self.constant(Class::Word, bits.into());
        self.word(op, a, &b)
    }

    pub(in crate::translate) fn word(&mut self, op: Int, a: &Form, b: &Form) -> Form {
        let (a, b) = if op.commutes() && self.constant_of(a).is_some() { (b, a) } else { (a, b) };
        let op = if matches!(op, Int::Or | Int::Xor) && self.share_no_bits(a, b) { Int::Add } else { op };
        if let (&Form::Linear { bases: ref left, stride, .. }, &Form::Linear { bases: ref right, stride: other, .. }) =
            (a, b)
            && let Some(stride) = self.stride_of(op, left, stride, other, self.constant_of(b).map(|bits| bits as u32))
        {
            let bases = from_fn(|quarter| self.low.int(op, Word, left[quarter], right[quarter]));
            return Form::Linear { bases, stride, vectors: None };
        }
        self.map_words([a, b], |low, [a, b]| low.int(op, Word, a, b))
    }

    /// That of the result, if the operation can be applied to the bases alone. `by` is a constant second operand.
    fn stride_of(&self, op: Int, bases: &Quarters, stride: u32, other: u32, by: Option<u32>) -> Option<u32> {
        // The bits that count the lanes, if the bases have none of their own there or below.
        let field = stride.checked_mul(self.known.segment - 1).filter(|field| {
            let is_clear = |&base: &Var| self.low.bounds(base).zeros > field.ilog2();
            stride.is_power_of_two() && field >> 31 == 0 && bases.iter().all(is_clear)
        });
        match (op, by, field) {
            (Int::Add, ..) => Some(stride.wrapping_add(other)),
            (Int::Sub, ..) => Some(stride.wrapping_sub(other)),
            (Int::Mul, Some(by), _) => Some(stride.wrapping_mul(by)),
            (Int::ShiftLeft, Some(by), _) => Some(stride.unbounded_shl(by)),
            (Int::Xor, Some(u32::MAX), _) => Some(stride.wrapping_neg()),
            (Int::And, Some(by), Some(field)) if by & field == 0 => Some(0),
            (Int::And, Some(by), Some(field)) if by & field == field => Some(stride),
            (Int::Or | Int::Xor, Some(by), Some(field)) if by & field == 0 => Some(stride),
            (Int::ShiftRight | Int::ShiftRightSigned, Some(by), Some(field))
                if by <= stride.ilog2() || by > field.ilog2() =>
            {
                Some(stride.unbounded_shr(by))
            }
            _ => None,
        }
    }

    /// Compilers turn such sums into `or`.
    fn share_no_bits(&self, a: &Form, b: &Form) -> bool {
        let (a, b) = (self.bounds_of(a), self.bounds_of(b));
        a.most.unbounded_shr(b.zeros) == 0 || b.most.unbounded_shr(a.zeros) == 0
    }

    /// Of a word's active lanes.
    pub(super) fn bounds_of(&self, form: &Form) -> Bounds {
        let all = |vars: &Quarters| vars.iter().fold(Bounds::of([0]), |all, &var| all.either(self.low.bounds(var)));
        match form {
            &Form::Linear { ref bases, stride, .. } => {
                let (Bounds { zeros, most }, rise) = (all(bases), stride.saturating_mul(self.known.segment - 1));
                Bounds { zeros: zeros.min(stride.trailing_zeros()), most: most.saturating_add(rise) }
            }
            Form::Words { vectors, is_raw: false } => all(vectors),
            _ => Bounds::NONE,
        }
    }
}

/// The low operation that is the same on two operands, if there is one.
pub fn plain(op: IntOp, is_signed: bool) -> Option<Int> {
    Some(match (op, is_signed) {
        (IntOp::Add, _) => Int::Add,
        (IntOp::Sub, _) => Int::Sub,
        (IntOp::MulLow, _) => Int::Mul,
        (IntOp::And, _) => Int::And,
        (IntOp::Or, _) => Int::Or,
        (IntOp::Xor, _) => Int::Xor,
        (IntOp::ShiftLeft, _) => Int::ShiftLeft,
        (IntOp::ShiftRight, false) => Int::ShiftRight,
        (IntOp::ShiftRight, true) => Int::ShiftRightSigned,
        (IntOp::Min, false) => Int::Min,
        (IntOp::Min, true) => Int::MinSigned,
        (IntOp::Max, false) => Int::Max,
        (IntOp::Max, true) => Int::MaxSigned,
        _ => return None,
    })
}

pub fn magnitude(low: &mut Builder, width: Width, a: Var) -> Var {
    let zero = low.number(0);
    let negated = low.int(Int::Sub, width, zero, a);
    low.int(Int::MaxSigned, width, a, negated)
}

/// Of scalars. Division by zero gives all ones, as does its remainder.
pub fn divide(low: &mut Builder, width: Width, is_signed: bool, wants_remainder: bool, a: Var, b: Var) -> Var {
    let [dividend, divisor] = [a, b].map(|var| if is_signed { magnitude(low, width, var) } else { var });
    let divisor = low.int_by(Int::Max, width, divisor, 1);
    let mut result = low.int(Int::Divide, width, dividend, divisor);
    if is_signed {
        let differing = low.int(Int::Xor, width, a, b);
        let sign = low.int_by(Int::ShiftRightSigned, width, differing, (width.bits() - 1).into());
        let flipped = low.int(Int::Xor, width, result, sign);
        result = low.int(Int::Sub, width, flipped, sign);
    }
    if wants_remainder {
        let whole = low.int(Int::Mul, width, result, b);
        result = low.int(Int::Sub, width, a, whole);
    }
    let (is_by_zero, ones) = (low.int_by(Int::Equal, width, b, 0), low.number(width.ones()));
    low.select(is_by_zero, ones, result)
}
