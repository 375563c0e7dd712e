//! Arithmetic on `f16`, `bf16` and their pairs. It always rounds to nearest.

use warploom_ir::Type;
use warploom_ir::op::{FloatMode, FloatOp, Rounding};

use super::narrow::Narrow;
use super::rounding::Inexact;
use super::{approximate, float};

#[inline(always)]
pub fn evaluate(op: FloatOp, ty: Type, mode: FloatMode, a: u32, b: u32, c: u32) -> u32 {
    let format = Narrow::of(ty);
    let low = scalar(op, format, mode, a, b, c);
    match ty {
        Type::F16x2 | Type::BF16x2 => low | scalar(op, format, mode, a >> 16, b >> 16, c >> 16) << 16,
        _ => low,
    }
}

#[inline(always)]
fn scalar(op: FloatOp, format: Narrow, mode: FloatMode, a: u32, b: u32, c: u32) -> u32 {
    let a = format.widen(format.flush(a, mode.ftz));
    let b = format.widen(format.flush(b, mode.ftz));
    let c = format.widen(format.flush(c, mode.ftz));
    let nearest = Rounding::NearestEven;
    let result = match op {
        FloatOp::Fma => Inexact::of(float::fma_to_odd(a.into(), b.into(), c.into(), nearest)).round_to_odd(),
        FloatOp::Approximate(function) => approximate::single(function, a, b, false),
        // An `f32` has over twice the precision, so rounding twice does no harm.
        _ => float::arithmetic(op, nearest, a, b, c),
    };
    // As for `f32`, a result is flushed if it would be tiny had it been rounded to full precision.
    let tiny = mode.ftz && format.widen(format.round(2.0 * result, nearest, false)).abs() < 2.0 * format.min_normal();
    let flushed = if tiny { 0f32.copysign(result) } else { result };
    format.round(float::clamp(flushed, mode.saturate, mode.relu), nearest, false)
}
