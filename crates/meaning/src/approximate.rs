//! The special-function unit. Its tables are not published, so these are other approximations, well within the manual's
//! bounds. They are built from IEEE operations alone, and so are the same on every host.

use std::f64::consts::{LN_2, LOG2_E, TAU};

use warploom_ir::op::Approximation;

use super::number::Real;

const TWO_TO_24: f32 = (1 << 24) as f32;

/// The operands are already flushed if `ftz`. Gives any NaN for a NaN.
#[inline(always)]
pub fn single(function: Approximation, a: f32, b: f32, ftz: bool) -> f32 {
    let result = match function {
        Approximation::Sin => sin(a),
        Approximation::Cos => cos(a),
        Approximation::Log2 => return log2(a),
        Approximation::Exp2 => return exp2(a, ftz),
        Approximation::Tanh => tanh(a),
        Approximation::Reciprocal => a.recip(),
        Approximation::Sqrt => return a.sqrt(),
        Approximation::ReciprocalSqrt => return a.sqrt().recip(),
        Approximation::Div => divide(a, b, 1.0),
        Approximation::DivFull => divide(a, b, if b.abs() > f32::MIN_POSITIVE.recip() { 0.25 } else { 1.0 }),
    };
    result.flush(ftz)
}

#[inline(always)]
pub fn double(function: Approximation, a: f64) -> f64 {
    if !matches!(function, Approximation::ReciprocalSqrt) {
        return a.recip();
    }
    // One Newton step removes the error of rounding twice.
    let estimate = a.sqrt().recip();
    let root = a * estimate;
    let error = a.mul_add(estimate, -root).mul_add(-estimate, root.mul_add(-estimate, 1.0));
    if error.is_nan() { estimate } else { (0.5 * error).mul_add(estimate, estimate) }
}

/// The 64-bit forms that flush read and write only the upper word.
#[inline(always)]
pub fn upper_word(function: Approximation, a: f64) -> u64 {
    const UPPER: u64 = 0xffff_ffff << 32;
    let result = double(function, f64::from_bits(a.to_bits() & UPPER).flush(true)).flush(true);
    UPPER & if result.is_nan() { u64::MAX >> 1 } else { result.to_bits() + (1 << 31) }
}

/// The unit has no subnormals: a tiny divisor is scaled up first, and the reciprocal of a huge one is zero.
#[inline(always)]
fn divide(a: f32, b: f32, scale: f32) -> f32 {
    let scale = if b.abs() < f32::MIN_POSITIVE { TWO_TO_24 } else { scale };
    a * scale * (b * scale).recip().flush(true)
}

/// Coefficients `rate^k / k!` for `k = first, first + stride, …`, with every other one negated if `stride` is 2.
const fn taylor<const N: usize>(rate: f64, first: usize, stride: usize) -> [f32; N] {
    let mut coefficients = [0.0; N];
    let (mut term, mut k) = (1.0, 0);
    while k < first + N * stride {
        if k >= first && (k - first).is_multiple_of(stride) {
            let index = (k - first) / stride;
            coefficients[index] = if stride == 2 && index % 2 == 1 { -term } else { term } as f32;
        }
        k += 1;
        term *= rate / k as f64;
    }
    coefficients
}

/// The lowest coefficient is first.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    let mut index = N - 1;
    while index > 0 {
        index -= 1;
        sum = sum.mul_add(x, coefficients[index]);
    }
    sum
}

#[inline(always)]
fn exp2(x: f32, ftz: bool) -> f32 {
    // Adding this leaves a whole number in the low bits.
    const SHIFTER: f32 = (3 << 22) as f32;
    let vanishes = x < if ftz { -126.0 } else { -150.0 };
    // A host is slow to underflow, so it is not asked to.
    let x = if vanishes { 0.0 } else { x };
    let x = if x > 128.0 { 128.0 } else { x };
    let shifted = x + SHIFTER;
    let whole = shifted.to_bits().wrapping_sub(SHIFTER.to_bits()) as i32;
    let fraction = polynomial(x - (shifted - SHIFTER), const { taylor::<8>(LN_2, 0, 1) });
    let power = |exponent: i32| f32::from_bits((exponent.wrapping_add(127) << 23) as u32);
    if vanishes { 0.0 } else { fraction * power(whole >> 1) * power(whole.wrapping_sub(whole >> 1)) }
}

#[inline(always)]
fn log2(x: f32) -> f32 {
    const ATANH: [f32; 5] = {
        let scale = 2.0 * LOG2_E;
        [scale as f32, (scale / 3.0) as f32, (scale / 5.0) as f32, (scale / 7.0) as f32, (scale / 9.0) as f32]
    };
    let subnormal = x < f32::MIN_POSITIVE;
    let bits = (x * if subnormal { TWO_TO_24 } else { 1.0 }).to_bits();
    // x = 2^exponent * near_one, with near_one between the roots of 1/2 and 2.
    let exponent = bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let near_one = f32::from_bits(bits.wrapping_sub((exponent << 23) as u32));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let whole = exponent as f32 - if subnormal { 24.0 } else { 0.0 };
    let ordinary = ratio.mul_add(polynomial(ratio * ratio, ATANH), whole);
    let special = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let finite = if x > 0.0 { ordinary } else { special };
    if x == f32::INFINITY { x } else { finite }
}

/// An angle in turns, folded to within a quarter of zero, and whether the fold changed the sign of its cosine.
#[inline(always)]
fn quarter_turn(radians: f32) -> (f32, bool) {
    const HIGH: f32 = (1.0 / TAU) as f32;
    const LOW: f32 = (1.0 / TAU - HIGH as f64) as f32;
    let turns = radians.mul_add(LOW, radians.mul_add(HIGH, -(radians * HIGH).round_ties_even()));
    let turns = turns - turns.round_ties_even();
    let folded = turns.abs() > 0.25;
    (if folded { 0.5f32.copysign(turns) - turns } else { turns }, folded)
}

#[inline(always)]
fn sin(x: f32) -> f32 {
    let (turns, _) = quarter_turn(x.abs());
    (turns * polynomial(turns * turns, const { taylor::<7>(TAU, 1, 2) })).clamp(-1.0, 1.0) * 1f32.copysign(x)
}

#[inline(always)]
fn cos(x: f32) -> f32 {
    let (turns, folded) = quarter_turn(x);
    let size = polynomial(turns * turns, const { taylor::<7>(TAU, 0, 2) });
    if folded { -size } else { size }
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    let near_zero = x * polynomial(x * x, [1.0, -1.0 / 3.0, 2.0 / 15.0, -17.0 / 315.0]);
    let further = 1.0 - 2.0 / (exp2(x.abs() * (2.0 * LOG2_E) as f32, true) + 1.0);
    if x.abs() < 0.25 { near_zero } else { further.copysign(x) }
}
