//! Directed rounding on a host that always rounds to nearest: take its result, find on which side the exact one lies,
//! and step to the neighbour where need be.

use num_traits::WrappingAdd;
use warploom_ir::op::Rounding;

use super::number::{Integer, Real};

/// A real number, known by the float nearest to it and by its side of that float.
#[derive(Clone, Copy)]
pub struct Inexact<F> {
    nearest: F,
    below: bool,
    above: bool,
}

impl<F: Real> Inexact<F> {
    /// The number is to `nearest` as `exact` is to `approximate`.
    #[inline(always)]
    pub fn new<T: PartialOrd>(nearest: F, exact: T, approximate: T) -> Self {
        Self { nearest, below: exact < approximate, above: exact > approximate }
    }

    #[inline(always)]
    pub fn of(value: f64) -> Self {
        let nearest = F::nearest(value);
        Self::new(nearest, value, nearest.double())
    }

    /// `a + b`. Terms that cancel give -0 if `rounding` is down, and 0 otherwise.
    #[inline(always)]
    pub fn sum(a: F, b: F, rounding: Rounding) -> Self {
        let nearest = if matches!(rounding, Rounding::Down) { negated_sum(a, b) } else { a + b };
        let (large, small) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
        // The difference is exact. It is infinite after an overflow, and NaN for an infinite term.
        Self::new(nearest, small, nearest - large)
    }

    #[inline(always)]
    pub fn round(self, rounding: Rounding) -> F {
        let (inward, outward) = self.sides();
        let negative = self.nearest.is_sign_negative();
        match rounding {
            Rounding::NearestEven | Rounding::NearestAway => self.nearest,
            Rounding::TowardZero => self.step(inward, false),
            Rounding::Down => self.step(inward & !negative, outward & negative),
            Rounding::Up => self.step(inward & negative, outward & !negative),
        }
    }

    /// Truncates, and sets the last bit if anything was lost. Rounding that again, to at least two bits fewer, gives
    /// what rounding the exact number would.
    #[inline(always)]
    pub fn round_to_odd(self) -> F {
        F::read(self.round(Rounding::TowardZero).write() | u64::from(self.below | self.above))
    }

    /// Whether the number is nearer to zero than `nearest`, and whether it is further.
    #[inline(always)]
    fn sides(self) -> (bool, bool) {
        if self.nearest.is_sign_negative() { (self.above, self.below) } else { (self.below, self.above) }
    }

    #[inline(always)]
    fn step(self, inward: bool, outward: bool) -> F {
        let step = F::Bits::read(u64::from(outward).wrapping_sub(inward.into()));
        F::read(self.nearest.bits().wrapping_add(&step).extended())
    }
}

/// `a + b`, but for the sign of a zero.
#[inline(always)]
fn negated_sum<F: Real>(a: F, b: F) -> F {
    -(-a - b)
}

#[inline(always)]
pub fn whole<F: Real>(value: F, rounding: Rounding) -> F {
    match rounding {
        Rounding::NearestEven | Rounding::NearestAway => value.nearest_whole(),
        Rounding::TowardZero => value.trunc(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
    }
}
