//! Arithmetic on `f32` and `f64` that rounds to nearest.

use std::array::from_fn;

use warploom_ir::op::{Approximation, Comparison, Extremum, FloatMode, FloatOp, Rounding};

use crate::form::Form;
use crate::low::Width::{Wide, Word};
use crate::low::{Builder, Int, Var, Vector};
use crate::translate::Translator;
use crate::translate::lanes::UNORDERED;

const SIGN: u64 = 1 << 31;
const NUMBERS_FIRST: Extremum = Extremum { propagate_nan: false, xor_sign_abs: false };

/// The immediate of `vcmpps`.
pub fn host_comparison(test: Comparison) -> u8 {
    use Comparison::*;
    match test {
        Eq => 0,
        Lt => 1,
        Le => 2,
        Unordered => UNORDERED,
        NeUnordered => 4,
        GeUnordered => 5,
        GtUnordered => 6,
        Ordered => 7,
        EqUnordered => 8,
        LtUnordered => 9,
        LeUnordered => 10,
        Ne => 12,
        Ge => 13,
        Gt => 14,
    }
}

impl Translator<'_> {
    pub(super) fn single(&mut self, op: FloatOp, mode: FloatMode, args: &[Form]) -> Option<Form> {
        if mode.rounding != Rounding::NearestEven || mode.relu {
            return None;
        }
        let is_bitwise = op == FloatOp::CopySign;
        let operands = args.iter().map(|arg| if is_bitwise { self.words(arg) } else { self.floats(arg) });
        let (operands, low, mut vectors) = (operands.collect::<Vec<_>>(), &mut self.low, [Var::COMMON; 4]);
        for (quarter, result) in vectors.iter_mut().enumerate() {
            let args: Vec<_> = operands.iter().map(|arg| flushed(low, arg[quarter], mode.ftz)).collect();
            *result = single(low, op, &args, mode.ftz)?;
            if mode.saturate && !is_bitwise {
                *result = saturated(low, *result);
            }
        }
        Some(Form::Words { vectors, is_raw: !is_bitwise && !mode.saturate })
    }

    /// A NaN among the operands is passed on: the second's first, then the third's. The host passes on its first operand's.
    pub(super) fn double(&mut self, op: FloatOp, mode: FloatMode, args: &[Form]) -> Option<Form> {
        use FloatOp::*;
        if (FloatMode { contract: false, ..mode }) != FloatMode::PLAIN
            || !matches!(op, Add | Sub | Mul | Div | Fma | Sqrt | Reciprocal | Abs | Neg)
        {
            return None;
        }
        let operands: Vec<_> = args.iter().map(|arg| self.wides(arg)).collect();
        let low = &mut self.low;
        let is_nan = |low: &mut Builder, var| low.vector(Vector::Compare(Wide, UNORDERED), &[var, var]);
        let yielding = |low: &mut Builder, var, to| {
            if low.constant(to, Wide).is_some_and(|bits| !f64::from_bits(bits).is_nan()) {
                return var;
            }
            let is_nan = is_nan(low, to);
            low.vector(Vector::AndNot, &[is_nan, var])
        };
        Some(Form::Wides(from_fn(|eighth| {
            let [a, b, c] = from_fn(|index| operands[index % operands.len()][eighth]);
            let (op, args) = match op {
                Add => (Vector::Add(Wide), vec![b, a]),
                Mul => (Vector::Mul(Wide), vec![b, a]),
                Sub => (Vector::Sub(Wide), vec![yielding(low, a, b), b]),
                Div => (Vector::Div(Wide), vec![yielding(low, a, b), b]),
                Fma => (Vector::Fma(Wide), vec![c, b, yielding(low, a, c)]),
                Sqrt => (Vector::Sqrt(Wide), vec![a]),
                Reciprocal => (Vector::Div(Wide), vec![low.wides(|_| 1f64.to_bits()), a]),
                _ => {
                    let (change, bits) = if op == Abs { (Int::And, u64::MAX >> 1) } else { (Int::Xor, 1 << 63) };
                    let (number, nan) = (low.int_by(change, Wide, a, bits), low.int_by(Int::Or, Wide, a, 1 << 51));
                    let is_nan = is_nan(low, a);
                    return low.select(is_nan, nan, number);
                }
            };
            low.vector(op, &args)
        })))
    }
}

/// The operands are already flushed.
fn single(low: &mut Builder, op: FloatOp, args: &[Var], ftz: bool) -> Option<Var> {
    use Approximation as A;
    use FloatOp::*;
    let (a, one) = (args[0], number(low, 1.0));
    let result = match op {
        Add => low.vector(Vector::Add(Word), args),
        Sub => low.vector(Vector::Sub(Word), args),
        Mul | Div | Fma => return Some(product(low, op, args, ftz)),
        Reciprocal | Approximate(A::Reciprocal) => low.vector(Vector::Div(Word), &[one, a]),
        // These give no subnormal that they were not given.
        Sqrt | Approximate(A::Sqrt) => return Some(low.vector(Vector::Sqrt(Word), args)),
        Approximate(A::ReciprocalSqrt) => {
            let root = low.vector(Vector::Sqrt(Word), args);
            return Some(low.vector(Vector::Div(Word), &[one, root]));
        }
        Abs => return Some(size(low, a)),
        Neg => return Some(low.int_by(Int::Xor, Word, a, SIGN)),
        CopySign => {
            let (sign, size) = (low.int_by(Int::And, Word, a, SIGN), size(low, args[1]));
            return Some(low.int(Int::Or, Word, sign, size));
        }
        Min(NUMBERS_FIRST) | Max(NUMBERS_FIRST) => return Some(extremum(low, matches!(op, Max(_)), a, args[1])),
        Approximate(how @ (A::Div | A::DivFull)) => rough_quotient(low, a, args[1], how == A::DivFull),
        _ => return None,
    };
    Some(flushed(low, result, ftz))
}

pub fn number(low: &mut Builder, value: f32) -> Var {
    low.words(|_| value.to_bits())
}

pub fn compared(low: &mut Builder, test: Comparison, a: Var, value: f32) -> Var {
    let b = number(low, value);
    low.vector(Vector::Compare(Word, host_comparison(test)), &[a, b])
}

fn size(low: &mut Builder, a: Var) -> Var {
    low.int_by(Int::And, Word, a, SIGN - 1)
}

pub fn flushed(low: &mut Builder, a: Var, ftz: bool) -> Var {
    let is_normal = low.constant(a, Word).is_some_and(|bits| !f32::from_bits(bits as u32).is_subnormal());
    if ftz && !is_normal { zero_if_below(low, a, a, f32::MIN_POSITIVE) } else { a }
}

/// A zero keeps the sign.
fn zero_if_below(low: &mut Builder, a: Var, measure: Var, least: f32) -> Var {
    let size = size(low, measure);
    let is_tiny = compared(low, Comparison::Lt, size, least);
    let cleared = low.int_by(Int::ShiftRight, Word, is_tiny, 1);
    low.vector(Vector::AndNot, &[cleared, a])
}

/// The host gives its second operand for a NaN, and for two zeros.
pub fn saturated(low: &mut Builder, a: Var) -> Var {
    let [zero, one] = [0.0, 1.0].map(|value| number(low, value));
    let floored = low.vector(Vector::Max, &[a, zero]);
    low.vector(Vector::Min, &[floored, one])
}

/// It is flushed by what it would be at full precision, which twice the result has.
fn product(low: &mut Builder, op: FloatOp, args: &[Var], ftz: bool) -> Var {
    let rounded = |low: &mut Builder, a, c| match op {
        FloatOp::Mul => low.vector(Vector::Mul(Word), &[a, args[1]]),
        FloatOp::Div => low.vector(Vector::Div(Word), &[a, args[1]]),
        _ => low.vector(Vector::Fma(Word), &[c, a, args[1]]),
    };
    let (a, c) = (args[0], args[args.len() - 1]);
    let result = rounded(low, a, c);
    if !ftz {
        return result;
    }
    let [a, c] = [a, c].map(|var| low.vector(Vector::Add(Word), &[var, var]));
    let doubled = rounded(low, a, c);
    zero_if_below(low, result, doubled, 2.0 * f32::MIN_POSITIVE)
}

fn extremum(low: &mut Builder, is_greatest: bool, a: Var, b: Var) -> Var {
    let (op, wrong_zero) = if is_greatest { (Vector::Max, SIGN) } else { (Vector::Min, 0) };
    let wins_ties =
        |var| low.constant(var, Word).is_some_and(|bits| bits != wrong_zero && !f32::from_bits(bits as u32).is_nan());
    match (wins_ties(a), wins_ties(b)) {
        (_, true) => return low.vector(op, &[a, b]),
        (true, _) => return low.vector(op, &[b, a]),
        _ => {}
    }
    let unless_nan = |low: &mut Builder, own, other| {
        let is_nan = low.vector(Vector::Compare(Word, UNORDERED), &[own, own]);
        low.select(is_nan, other, own)
    };
    // Of two NaNs, one is left as both. The two orders differ only in the sign of a zero.
    let a = unless_nan(low, a, b);
    let b = unless_nan(low, b, a);
    let [first, second] = [[a, b], [b, a]].map(|args| low.vector(op, &args));
    low.int(if is_greatest { Int::And } else { Int::Or }, Word, first, second)
}

/// A product with the reciprocal, which has no subnormals: a tiny divisor is scaled up first.
fn rough_quotient(low: &mut Builder, a: Var, b: Var, scales_down: bool) -> Var {
    let [one, quarter, large] = [1.0, 0.25, (1 << 24) as f32].map(|value| number(low, value));
    let size = size(low, b);
    let is_huge = compared(low, Comparison::Gt, size, f32::MIN_POSITIVE.recip());
    let is_tiny = compared(low, Comparison::Lt, size, f32::MIN_POSITIVE);
    let scale = if scales_down { low.select(is_huge, quarter, one) } else { one };
    let scale = low.select(is_tiny, large, scale);
    let [a, b] = [a, b].map(|var| low.vector(Vector::Mul(Word), &[var, scale]));
    let reciprocal = low.vector(Vector::Div(Word), &[one, b]);
    let reciprocal = flushed(low, reciprocal, true);
    low.vector(Vector::Mul(Word), &[a, reciprocal])
}
