//! The elementary functions, from what a chip's special-function unit has.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use warploom_ir::Type;
use warploom_ir::op::{Approximation, Comparison, IntOp};

use super::{Real, unsigned};
use warploom_ir::Value;

/// Below this, an odd function's series is better than its formula, which loses digits near zero.
const SMALL: f64 = 0.125;

impl Real<'_> {
    pub fn exp(self) -> Self {
        (self * LOG2_E).approximate(Approximation::Exp2)
    }

    pub fn ln(self) -> Self {
        self.approximate(Approximation::Log2) * LN_2
    }

    pub fn pow(self, exponent: Self) -> Self {
        let power = (exponent * self.approximate(Approximation::Log2)).approximate(Approximation::Exp2);
        power.unless(exponent.is(Comparison::Eq, 0.0), 1.0)
    }

    pub fn tan(self) -> Self {
        self.approximate(Approximation::Sin) / self.approximate(Approximation::Cos)
    }

    /// The coefficients are those of the third power, the fifth and so on.
    fn odd_series(self, coefficients: &[f64]) -> Self {
        let (square, (&last, others)) = (self * self, coefficients.split_last().expect("a series has terms"));
        let sum = others.iter().rev().fold(self.like(last), |sum, &coefficient| sum.fma(square, coefficient));
        (sum * square).fma(self, self)
    }

    /// The angle of the point `(x, self)`.
    pub fn atan2(self, x: Self) -> Self {
        const SERIES: [f64; 7] = [-1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
        let (across, up) = (x.abs(), self.abs());
        let slope = (across.min(up) / across.max(up)).unless(up.is(Comparison::Eq, 0.0), 0.0);
        // Within an eighth of a half turn, the series is short.
        let is_steep = slope.is(Comparison::Gt, SQRT_2 - 1.0);
        let reduced = slope.unless(is_steep, (slope - 1.0) / (slope + 1.0)).odd_series(&SERIES);
        let angle = reduced.unless(is_steep, reduced + FRAC_PI_4);
        let angle = angle.unless(across.below(up), FRAC_PI_2 - angle);
        let angle = angle.unless(x.below(0.0), PI - angle).with_sign_of(self);
        angle.unless(self.is(Comparison::Unordered, x), self + x)
    }

    pub fn asin(self) -> Self {
        self.atan2(self.other_leg())
    }

    pub fn acos(self) -> Self {
        self.other_leg().atan2(self)
    }

    fn other_leg(self) -> Self {
        ((1.0 - self) * (1.0 + self)).sqrt()
    }

    pub fn sinh(self) -> Self {
        ((self.exp() - (-self).exp()) * 0.5).unless(self.abs().below(SMALL), self.odd_series(&[1.0 / 6.0, 1.0 / 120.0]))
    }

    pub fn cosh(self) -> Self {
        (self.exp() + (-self).exp()) * 0.5
    }

    pub fn tanh(self) -> Self {
        let far = (1.0 - 2.0 / ((self.abs() * 2.0).exp() + 1.0)).with_sign_of(self);
        far.unless(self.abs().below(SMALL), self.odd_series(&[-1.0 / 3.0, 2.0 / 15.0, -17.0 / 315.0]))
    }

    pub fn asinh(self) -> Self {
        let far = (self.abs() + self.fma(self, 1.0).sqrt()).ln().with_sign_of(self);
        far.unless(self.abs().below(SMALL), self.odd_series(&[-1.0 / 6.0, 3.0 / 40.0, -5.0 / 112.0]))
    }

    pub fn acosh(self) -> Self {
        (self + self.fma(self, -1.0).sqrt()).ln()
    }

    pub fn atanh(self) -> Self {
        let far = ((1.0 + self) / (1.0 - self)).ln() * 0.5;
        far.unless(self.abs().below(SMALL), self.odd_series(&[1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0]))
    }

    /// Of `F32` or `F64`: the bits of the fraction, and the exponent's bias.
    fn format(self) -> (u64, i64) {
        if self.ty == Type::F64 { (52, 1023) } else { (23, 127) }
    }

    /// Times two to the power of an `S32`.
    pub fn scaled(self, exponent: Value) -> Self {
        let (e, (fraction, bias), bits) = (self.e, self.format(), unsigned(self.ty.bits()));
        let clamped = |value, limit: i64| {
            e.int_by(IntOp::Max, Type::S32, e.int_by(IntOp::Min, Type::S32, value, limit as u64), -limit as u64)
        };
        // Three normal factors reach from one end of the range to the other.
        let step = |(product, left): (Self, Value), _| {
            let part = clamped(left, bias - 1);
            let biased = e.resize(bits, Type::U32, e.int_by(IntOp::Add, Type::S32, part, bias as u64));
            let factor = e.real(self.ty, e.int_by(IntOp::ShiftLeft, bits, biased, fraction));
            (product * factor, e.int(IntOp::Sub, Type::S32, &[left, part]))
        };
        (0..3).fold((self, exponent), step).0
    }

    /// A size from a half up to one, and an `S32` exponent.
    pub fn split(self) -> (Self, Value) {
        let (e, (fraction, bias), bits) = (self.e, self.format(), unsigned(self.ty.bits()));
        let is_subnormal = self.abs().below(2f64.powi(1 - bias as i32));
        let normal = self.unless(is_subnormal, self * 2f64.powi(fraction as i32)).value;
        let field = (2 * bias as u64 + 1) << fraction;
        let biased = e.int_by(IntOp::ShiftRight, bits, e.int_by(IntOp::And, bits, normal, field), fraction);
        let excess = e.select(is_subnormal, e.word((bias - 1) as u32 + fraction as u32), e.word((bias - 1) as u32));
        let exponent = e.int(IntOp::Sub, Type::S32, &[e.resize(Type::U32, bits, biased), excess]);
        let size = e.int_by(IntOp::Or, bits, e.int_by(IntOp::And, bits, normal, !field), (bias as u64 - 1) << fraction);
        let is_ordinary = e.both(self.is(Comparison::Ne, 0.0), self.abs().below(f64::INFINITY));
        (self.unless(is_ordinary, e.real(self.ty, size)), e.select(is_ordinary, exponent, e.word(0)))
    }
}
