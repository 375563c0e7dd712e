//! The host's number types, as the operations see them.

use num_traits::ops::wrapping::{WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};
use num_traits::{Float, PrimInt};

pub trait Integer: PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg {
    const BITS: u32;
    const SIGNED: bool;
    type Unsigned: Integer;

    /// Ignores the bits above the type.
    fn read(bits: u64) -> Self;
    /// Extends to 64 bits by the type's signedness.
    fn extended(self) -> u64;
    fn exact(self) -> i128;
    fn nearest_f32(self) -> f32;
    fn nearest_f64(self) -> f64;
    /// # Safety
    /// The whole part of `value` must be in the type's range.
    unsafe fn truncate<F: Real>(value: F) -> Self;

    /// As a register holds it.
    #[inline(always)]
    fn write(self) -> u64 {
        if Self::BITS == 64 { self.extended() } else { self.extended() & 0xffff_ffff }
    }

    #[inline(always)]
    fn cast<T: Integer>(self) -> T {
        T::read(self.extended())
    }

    #[inline(always)]
    fn unsigned(self) -> Self::Unsigned {
        self.cast()
    }
}

macro_rules! integers {
    ($($ty:ty: $unsigned:ty),*) => {$(
        impl Integer for $ty {
            const BITS: u32 = <$ty>::BITS;
            const SIGNED: bool = <$ty>::MIN != 0;
            type Unsigned = $unsigned;

            #[inline(always)]
            fn read(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn extended(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn exact(self) -> i128 {
                self.into()
            }

            #[inline(always)]
            fn nearest_f32(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn nearest_f64(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            unsafe fn truncate<F: Real>(value: F) -> Self {
                // SAFETY: the caller's promise.
                unsafe { value.double().to_int_unchecked() }
            }
        }
    )*};
}
integers!(u8: u8, i8: u8, u16: u16, i16: u16, u32: u32, i32: u32, u64: u64, i64: u64);

/// Evaluates `$body` with `$T` as the host's type for the integer type `$ty`.
macro_rules! with_integer {
    ($ty:expr, $T:ident => $body:expr) => {
        $crate::number::with_integer!(
            $ty, $T => $body; U8|E4M3|E5M2 u8, S8 i8, U16|F16|BF16 u16, S16 i16, S32 i32, S64 i64, U64|F64 u64
        )
    };
    ($ty:expr, $T:ident => $body:expr; $($($name:ident)|+ $host:ty),*) => {
        match $ty {
            $($(warploom_ir::Type::$name)|+ => {
                type $T = $host;
                $body
            })*
            _ => {
                type $T = u32;
                $body
            }
        }
    };
}
pub(super) use with_integer;

/// `f32` or `f64`.
pub trait Real: Float {
    const DOUBLE: bool;
    /// The signed integer of the same width.
    type Bits: Integer;

    fn read(bits: u64) -> Self;
    fn write(self) -> u64;
    fn nearest(value: f64) -> Self;
    fn double(self) -> f64;
    fn nearest_whole(self) -> Self;

    #[inline(always)]
    fn bits(self) -> Self::Bits {
        Integer::read(self.write())
    }

    /// Zero of the same sign for a subnormal, if `ftz`.
    #[inline(always)]
    fn flush(self, ftz: bool) -> Self {
        if ftz && self.abs() < Self::min_positive_value() { Self::zero().copysign(self) } else { self }
    }

    /// A rounded result is flushed if it would be subnormal had it been rounded to full precision. `doubled` is the
    /// rounding of twice the exact result, which has that precision where it matters.
    #[inline(always)]
    fn flush_result(self, doubled: Self) -> Self {
        let tiny = doubled.abs() < Self::min_positive_value() + Self::min_positive_value();
        if tiny { Self::zero().copysign(self) } else { self }
    }

    /// Clamps to [0, 1]. NaN and -0 become 0.
    #[inline(always)]
    fn saturate(self) -> Self {
        let floored = if self > Self::zero() { self } else { Self::zero() };
        if floored < Self::one() { floored } else { Self::one() }
    }

    /// Negative numbers and -0 become 0. NaN stays.
    #[inline(always)]
    fn relu(self) -> Self {
        if self <= Self::zero() { Self::zero() } else { self }
    }
}

macro_rules! reals {
    ($($ty:ty: $bits:ty),*) => {$(
        impl Real for $ty {
            const DOUBLE: bool = <$bits>::BITS == 64;
            type Bits = $bits;

            #[inline(always)]
            fn read(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            #[inline(always)]
            fn write(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn double(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn nearest_whole(self) -> Self {
                self.round_ties_even()
            }
        }
    )*};
}
reals!(f32: i32, f64: i64);

/// The only NaN that 32-bit arithmetic gives.
pub const NAN_F32: u64 = 0x7fff_ffff;
/// What an invalid 64-bit operation gives.
pub const NAN_F64: u64 = 0xfff8 << 48;
pub const QUIET_F64: u64 = 1 << 51;

/// The bits of a result. The host's choice of NaN varies, so it is replaced: 64-bit arithmetic passes on an operand's.
#[inline(always)]
pub fn finish<F: Real>(result: F, a: F, b: F, c: F) -> u64 {
    let pass = |operand: F, other: u64| if operand.is_nan() { operand.write() | QUIET_F64 } else { other };
    let nan = if F::DOUBLE { pass(b, pass(c, pass(a, NAN_F64))) } else { NAN_F32 };
    if result.is_nan() { nan } else { result.write() }
}
