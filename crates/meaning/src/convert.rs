//! Conversions between scalars.

use warploom_ir::Type;
use warploom_ir::op::{Conversion, Rounding};

use super::float::clamp;
use super::narrow::Narrow;
use super::number::{Integer, QUIET_F64, Real, finish, with_integer};
use super::rounding::{Inexact, whole};

#[inline(always)]
pub fn convert(how: Conversion, a: u64) -> u64 {
    let changes_value = how.whole | how.ftz | how.saturate | how.relu;
    match (how.from, how.to) {
        // These are plain moves, which keep a NaN's payload.
        (Type::F32, Type::F32) if !changes_value => u32::read(a).write(),
        (Type::BF16, Type::F32) if !changes_value => u32::read(a << 16).write(),
        (Type::F64, Type::F64) if !changes_value => a,
        (Type::F32, Type::TF32) if matches!(how.rounding, Rounding::NearestAway) => tf32_away(a as u32, how.finite),
        (Type::F64, _) => from_float(how, f64::from_bits(a)),
        // The hardware ignores `ftz` here.
        (Type::F32, Type::F16) => from_float(how, f32::read(a)),
        (Type::F32 | Type::TF32, _) => from_float(how, f32::read(a).flush(how.ftz)),
        (from, _) if from.is_float() => from_float(how, Narrow::of(from).widen(a as u32)),
        (from, to) if to.is_float() => with_integer!(from, T => integer_to_float(how, T::read(a))),
        (from, to) => {
            let value = with_integer!(from, T => T::read(a).exact());
            with_integer!(to, T => resize::<T>(value, how.saturate))
        }
    }
}

#[inline(always)]
fn resize<T: Integer>(value: i128, saturate: bool) -> u64 {
    let value = if saturate { value.max(T::min_value().exact()).min(T::max_value().exact()) } else { value };
    T::read(value as u64).write()
}

#[inline(always)]
fn integer_to_float<T: Integer>(how: Conversion, a: T) -> u64 {
    let nearest = matches!(how.rounding, Rounding::NearestEven);
    let double = a.nearest_f64();
    let inexact = if T::BITS == 64 { Inexact::new(double, a.exact(), double as i128) } else { Inexact::of(double) };
    match how.to {
        Type::F32 if nearest => clamp(a.nearest_f32(), how.saturate, false).write(),
        Type::F64 => clamp(inexact.round(how.rounding), how.saturate, false).write(),
        _ => to_float(how, inexact.round_to_odd()),
    }
}

#[inline(always)]
fn from_float<F: Real>(how: Conversion, a: F) -> u64 {
    if how.to.is_float() {
        to_float(how, if how.whole { keeping_nan(a, whole(a, how.rounding)) } else { a })
    } else {
        // The conversion itself truncates.
        let a = if matches!(how.rounding, Rounding::TowardZero) { a } else { whole(a, how.rounding) };
        with_integer!(how.to, T => to_integer::<F, T>(a).write())
    }
}

#[inline(always)]
fn keeping_nan<F: Real>(a: F, result: F) -> F {
    F::read(finish(result, a, a, a))
}

#[inline(always)]
fn to_integer<F: Real, T: Integer>(a: F) -> T {
    let lowest = F::nearest(T::min_value().nearest_f64());
    let past_highest = F::nearest(T::max_value().nearest_f64() + 1.0);
    let floored = if a > lowest { a } else { lowest };
    // SAFETY: the value is at least `lowest` and below `past_highest`, and not NaN.
    let inside = unsafe { T::truncate(if floored < past_highest { floored } else { lowest }) };
    let number = if a >= past_highest { T::max_value() } else { inside };
    let nan = if F::DOUBLE || T::BITS == 64 { T::read(1 << (T::BITS - 1)) } else { T::zero() };
    if a.is_nan() { nan } else { number }
}

#[inline(always)]
fn to_float<F: Real>(how: Conversion, a: F) -> u64 {
    let a = clamp(a, how.saturate, how.relu);
    let bits = a.write();
    match how.to {
        // Between 32 and 64 bits, a NaN keeps its sign and the top of its payload.
        Type::F64 if a.is_nan() && F::DOUBLE => bits | QUIET_F64,
        Type::F64 if a.is_nan() => bits >> 31 << 63 | 0x7ff << 52 | QUIET_F64 | (bits & 0x7f_ffff) << 29,
        Type::F32 if a.is_nan() && F::DOUBLE => bits >> 63 << 31 | 0x7fc0_0000 | bits >> 29 & 0x7f_ffff,
        Type::F64 => a.double().write(),
        Type::F32 if F::DOUBLE => {
            let result = Inexact::<f32>::of(a.double()).round(how.rounding);
            let doubled = Inexact::of(2.0 * a.double()).round(how.rounding);
            if how.ftz { result.flush_result(doubled) } else { result }.write()
        }
        Type::F32 => finish(a.flush(how.ftz), a, a, a),
        to => {
            let single = if F::DOUBLE { Inexact::of(a.double()).round_to_odd() } else { f32::read(bits) };
            let rounded = Narrow::of(to).round(single, how.rounding, how.finite);
            u64::from(if matches!(to, Type::TF32) { rounded << 13 } else { rounded })
        }
    }
}

/// The chip does this one with integer instructions, which show in what becomes of a NaN.
#[inline(always)]
fn tf32_away(a: u32, finite: bool) -> u64 {
    const LAST_PLACE: u32 = 1 << 13;
    let is_finite = |bits: u32| f32::from_bits(bits).is_finite();
    let rounded = if is_finite(a) { a + LAST_PLACE / 2 } else { a } & !(LAST_PLACE - 1);
    u64::from(if finite && !is_finite(rounded) { rounded - LAST_PLACE } else { rounded })
}
