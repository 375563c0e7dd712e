//! Arithmetic on `f32` and `f64`.

use num_traits::Bounded;
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float as _, Round};
use warploom_ir::op::{Approximation, Extremum, FloatMode, FloatOp, Rounding};

use super::approximate;
use super::number::{Integer, Real, finish};
use super::rounding::Inexact;

#[inline(always)]
pub fn evaluate<F: Real>(op: FloatOp, mode: FloatMode, a: u64, b: u64, c: u64) -> u64 {
    let ftz = mode.ftz && !F::DOUBLE;
    let operand = |index: usize, bits: u64| if index < op.arity() { F::read(bits).flush(ftz) } else { F::zero() };
    let (a, b, c) = (operand(0, a), operand(1, b), operand(2, c));
    let result = match op {
        FloatOp::CopySign => return b.copysign(a).write(),
        FloatOp::Approximate(function @ (Approximation::Reciprocal | Approximation::ReciprocalSqrt))
            if F::DOUBLE && mode.ftz =>
        {
            return approximate::upper_word(function, a.double());
        }
        FloatOp::Approximate(function) if F::DOUBLE => F::nearest(approximate::double(function, a.double())),
        FloatOp::Approximate(function) => {
            F::read(approximate::single(function, f32::read(a.write()), f32::read(b.write()), ftz).write())
        }
        FloatOp::Mul | FloatOp::Fma | FloatOp::Div if ftz => {
            arithmetic(op, mode.rounding, a, b, c).flush_result(arithmetic(op, mode.rounding, a + a, b, c + c))
        }
        _ => arithmetic(op, mode.rounding, a, b, c).flush(ftz),
    };
    finish(clamp(result, mode.saturate, mode.relu), a, b, c)
}

#[inline(always)]
pub fn clamp<F: Real>(value: F, saturate: bool, relu: bool) -> F {
    match (saturate, relu) {
        (true, _) => value.saturate(),
        (false, true) => value.relu(),
        (false, false) => value,
    }
}

/// The IEEE result, with any NaN for a NaN.
#[inline(always)]
pub fn arithmetic<F: Real>(op: FloatOp, rounding: Rounding, a: F, b: F, c: F) -> F {
    let nearest = matches!(rounding, Rounding::NearestEven);
    match op {
        FloatOp::Abs => a.abs(),
        FloatOp::Neg => -a,
        FloatOp::CopySign => b.copysign(a),
        FloatOp::Min(how) => extremum(how, false, a, b),
        FloatOp::Max(how) => extremum(how, true, a, b),
        FloatOp::Add => Inexact::sum(a, b, rounding).round(rounding),
        FloatOp::Sub => Inexact::sum(a, -b, rounding).round(rounding),
        _ if nearest => rounded_to_nearest(op, a, b, c),
        _ if F::DOUBLE => F::nearest(directed_double(op, rounding, a.double(), b.double(), c.double())),
        FloatOp::Fma => Inexact::of(fma_to_odd(a.double(), b.double(), c.double(), rounding)).round(rounding),
        // With 53 bits, a product is exact, and a quotient or root looks like an `f32` only if it is one.
        _ => Inexact::of(rounded_to_nearest(op, a.double(), b.double(), c.double())).round(rounding),
    }
}

#[inline(always)]
fn rounded_to_nearest<F: Real>(op: FloatOp, a: F, b: F, c: F) -> F {
    match op {
        FloatOp::Mul => a * b,
        FloatOp::Fma => a.mul_add(b, c),
        FloatOp::Div => a / b,
        FloatOp::Reciprocal => a.recip(),
        _ => a.sqrt(),
    }
}

/// For operands that are no wider than `f32`, and a result that is yet to be rounded by `rounding`.
#[inline(always)]
pub fn fma_to_odd(a: f64, b: f64, c: f64, rounding: Rounding) -> f64 {
    Inexact::sum(a * b, c, rounding).round_to_odd()
}

/// Rare enough to be done in software.
fn directed_double(op: FloatOp, rounding: Rounding, a: f64, b: f64, c: f64) -> f64 {
    let soft = |value: f64| Double::from_bits(value.to_bits().into());
    let round = match rounding {
        Rounding::NearestEven | Rounding::NearestAway => Round::NearestTiesToEven,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
    };
    let result = match op {
        FloatOp::Mul => soft(a).mul_r(soft(b), round),
        FloatOp::Fma => soft(a).mul_add_r(soft(b), soft(c), round),
        FloatOp::Div => soft(a).div_r(soft(b), round),
        FloatOp::Reciprocal => soft(1.0).div_r(soft(a), round),
        _ => return square_root(a).round(rounding),
    };
    f64::from_bits(result.value.to_bits() as u64)
}

fn square_root(a: f64) -> Inexact<f64> {
    // Scaling keeps the residual from underflowing.
    let scale = if a < 1.0 { (1u128 << 100) as f64 } else { 1.0 };
    let root = a.sqrt() * scale;
    Inexact::new(a.sqrt(), root.mul_add(-root, a * scale * scale), 0.0)
}

#[inline(always)]
fn extremum<F: Real>(how: Extremum, greatest: bool, a: F, b: F) -> F {
    let sign = F::read(a.write() ^ b.write());
    let (a, b) = if how.xor_sign_abs { (a.abs(), b.abs()) } else { (a, b) };
    let ordered = if (rank(a) > rank(b)) == greatest { a } else { b };
    let chosen = if a.is_nan() | b.is_nan() { if a.is_nan() == how.propagate_nan { a } else { b } } else { ordered };
    if how.xor_sign_abs { chosen.copysign(sign) } else { chosen }
}

/// An integer that orders as the number does, with -0 below 0.
#[inline(always)]
fn rank<F: Real>(value: F) -> F::Bits {
    let bits = value.bits();
    bits ^ (bits >> (F::Bits::BITS - 1) as usize & F::Bits::max_value())
}
