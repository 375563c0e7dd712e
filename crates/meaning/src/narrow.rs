//! The float formats that fit within `f32`.

use warploom_ir::Type;
use warploom_ir::op::Rounding;

use super::bits::shift_right;

const FRACTION_BITS: u32 = 23;
const BIAS: u32 = 127;

#[derive(Clone, Copy)]
pub struct Narrow {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Narrow {
    /// The format of a scalar, or of each half of a pair. `TF32` is without its 13 zeros.
    #[inline(always)]
    pub fn of(ty: Type) -> Self {
        let (exponent_bits, fraction_bits) = match ty {
            Type::BF16 | Type::BF16x2 => (8, 7),
            Type::TF32 => (8, 10),
            Type::E4M3 => (4, 3),
            Type::E5M2 => (5, 2),
            _ => (5, 10),
        };
        Self { exponent_bits, fraction_bits }
    }

    #[inline(always)]
    fn sign_position(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }

    /// The only NaN that operations give, and the mask of everything but the sign.
    #[inline(always)]
    fn nan(self) -> u32 {
        (1 << self.sign_position()) - 1
    }

    /// `E4M3` has no infinity. Its one NaN is what follows its largest number.
    #[inline(always)]
    fn past_finite(self) -> u32 {
        if self.exponent_bits == 4 { self.nan() } else { self.nan() >> self.fraction_bits << self.fraction_bits }
    }

    /// What to add to an exponent field to get `f32`'s.
    #[inline(always)]
    fn rebias(self) -> u32 {
        BIAS + 1 - (1 << (self.exponent_bits - 1))
    }

    #[inline(always)]
    pub fn min_normal(self) -> f32 {
        f32::from_bits((self.rebias() + 1) << FRACTION_BITS)
    }

    #[inline(always)]
    pub fn flush(self, bits: u32, ftz: bool) -> u32 {
        if ftz && (bits & self.nan()) >> self.fraction_bits == 0 { bits & !self.nan() } else { bits }
    }

    /// Exact. Ignores the bits above the format.
    #[inline(always)]
    pub fn widen(self, bits: u32) -> f32 {
        if self.rebias() == 0 {
            return f32::from_bits(bits << (FRACTION_BITS - self.fraction_bits));
        }
        let magnitude = bits & self.nan();
        let normal = (magnitude << (FRACTION_BITS - self.fraction_bits)) + (self.rebias() << FRACTION_BITS);
        let subnormal = f32::from_bits(normal + (1 << FRACTION_BITS)) - self.min_normal();
        let special = if magnitude == self.past_finite() && magnitude != self.nan() { f32::INFINITY } else { f32::NAN };
        let finite = if magnitude >> self.fraction_bits == 0 { subnormal } else { f32::from_bits(normal) };
        let size = if magnitude < self.past_finite() { finite } else { special };
        f32::from_bits(size.to_bits() | bits >> self.sign_position() << 31)
    }

    /// With `finite`, infinities and overflow give the largest finite value.
    #[inline(always)]
    pub fn round(self, value: f32, rounding: Rounding, finite: bool) -> u32 {
        let magnitude = value.abs().to_bits();
        let sign = value.to_bits() >> 31;
        // Below the format's normal range, the exponent stays and the significand loses more bits.
        let exponent = (magnitude >> FRACTION_BITS).clamp(1, self.rebias() + 1);
        let aligned = magnitude - ((exponent - 1) << FRACTION_BITS);
        let dropped = (FRACTION_BITS - self.fraction_bits + self.rebias() + 1 - exponent).min(30);
        let almost_one = (1 << dropped) - 1;
        let increment = match rounding {
            Rounding::NearestEven => (almost_one >> 1) + (aligned >> dropped & 1),
            Rounding::NearestAway => (almost_one >> 1) + 1,
            Rounding::TowardZero => 0,
            Rounding::Down => almost_one * sign,
            Rounding::Up => almost_one * (1 - sign),
        };
        let stays_finite = finite | (increment == 0) & value.is_finite();
        let size = shift_right(aligned + increment, dropped).min(self.past_finite() - u32::from(stays_finite));
        if value.is_nan() { self.nan() } else { size | sign << self.sign_position() }
    }
}
