//! The approximations against the host's 64-bit library, within the PTX manual's bounds.

use warploom_ir::Type;
use warploom_ir::op::{Alu, Approximation, FloatMode, FloatOp};

use crate::evaluate;

fn approximate(function: Approximation, x: f32) -> f64 {
    let op = Alu::Float(FloatOp::Approximate(function), Type::F32, FloatMode::PLAIN);
    f32::from_bits(evaluate(op, [x.to_bits().into(), 0, 0, 0]) as u32).into()
}

/// `bound` gives the absolute error allowed, from the operand and the size of the exact result.
fn check(function: Approximation, exact: fn(f64) -> f64, bound: impl Fn(f64, f64) -> f64) {
    let spread = (0..=u32::MAX).step_by(16_411).map(f32::from_bits);
    for x in spread.chain([0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY]) {
        let (got, expected) = (approximate(function, x), exact(x.into()));
        let same = got.to_bits() == f64::from(expected as f32).to_bits() || got.is_nan() && expected.is_nan();
        let close = x != 0.0 && x.is_finite() && (got - expected).abs() <= bound(x.into(), expected.abs());
        assert!(same || close, "{function:?} of {x:e} is {got:e}, not {expected:e}");
    }
}

#[test]
fn approximations_are_within_their_bounds() {
    let trigonometric = |x: f64, _| if x.abs() < 315.0 { (-20.5f64).exp2() } else { 2.0 };
    let relative = |exponent: f64| move |_, y: f64| (y * exponent.exp2()).max(f32::from_bits(1).into());
    check(Approximation::Sin, f64::sin, trigonometric);
    check(Approximation::Cos, f64::cos, trigonometric);
    check(Approximation::Log2, f64::log2, relative(-22.0));
    check(Approximation::Exp2, f64::exp2, relative(-23.0));
    check(Approximation::Tanh, f64::tanh, relative(-11.0));
    check(Approximation::ReciprocalSqrt, |x| x.sqrt().recip(), relative(-22.9));
}

#[test]
fn powers_of_two_are_exact() {
    for exponent in -149..128 {
        let power = 2f64.powi(exponent);
        assert_eq!(approximate(Approximation::Exp2, exponent as f32), power);
        assert_eq!(approximate(Approximation::Log2, power as f32), f64::from(exponent));
    }
}
