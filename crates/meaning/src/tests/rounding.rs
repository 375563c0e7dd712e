//! Every rounding mode against a software implementation of IEEE 754.

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use warploom_ir::op::{Alu, Conversion, FloatMode, FloatOp, Rounding};
use warploom_ir::{Class, Type};

use crate::evaluate;
use crate::samples::Operands;

const MODES: [(Rounding, Round); 4] = [
    (Rounding::NearestEven, Round::NearestTiesToEven),
    (Rounding::TowardZero, Round::TowardZero),
    (Rounding::Down, Round::TowardNegative),
    (Rounding::Up, Round::TowardPositive),
];

fn operand<F: Float>(operands: &mut Operands) -> F {
    F::from_bits(operands.float((F::BITS - F::PRECISION) as u32, F::PRECISION as u32 - 1).into())
}

fn check<F: Float>(op: Alu, args: [u128; 3], expected: F) {
    let got = evaluate(op, [args[0] as u64, args[1] as u64, args[2] as u64, 0]);
    if !(expected.is_nan() && F::from_bits(got.into()).is_nan()) {
        assert_eq!(got, expected.to_bits() as u64, "{op:?} of {args:x?}");
    }
}

fn arithmetic<F: Float>(ty: Type, modes: &[(Rounding, Round)]) {
    let mut operands = Operands::new();
    for case in 0..10_000 {
        let [a, b, c] = [(); 3].map(|()| operand::<F>(&mut operands));
        let c = if case % 8 == 0 { -(a * b).value } else { c };
        for &(rounding, round) in modes {
            for (op, expected) in [
                (FloatOp::Add, a.add_r(b, round)),
                (FloatOp::Sub, a.sub_r(b, round)),
                (FloatOp::Mul, a.mul_r(b, round)),
                (FloatOp::Div, a.div_r(b, round)),
                (FloatOp::Fma, a.mul_add_r(b, c, round)),
            ] {
                let op = Alu::Float(op, ty, FloatMode { rounding, ..FloatMode::PLAIN });
                check(op, [a, b, c].map(F::to_bits), expected.value);
            }
        }
    }
}

#[test]
fn arithmetic_rounds_once() {
    arithmetic::<Single>(Type::F32, &MODES);
    arithmetic::<Double>(Type::F64, &MODES);
    arithmetic::<Half>(Type::F16, &MODES[..1]);
    arithmetic::<BFloat>(Type::BF16, &MODES[..1]);
}

fn roots<F: Float>(ty: Type) {
    let mut operands = Operands::new();
    for _ in 0..10_000 {
        let a = operand::<F>(&mut operands).abs();
        if !a.is_finite_non_zero() {
            continue;
        }
        let [down, up] = [Rounding::Down, Rounding::Up].map(|rounding| {
            let op = Alu::Float(FloatOp::Sqrt, ty, FloatMode { rounding, ..FloatMode::PLAIN });
            F::from_bits(evaluate(op, [a.to_bits() as u64, 0, 0, 0]).into())
        });
        let (low, high) = (down.mul_r(down, Round::TowardPositive).value, up.mul_r(up, Round::TowardNegative).value);
        assert!(low <= a && a <= high && up <= down.next_up().value, "the root of {a}");
        assert_eq!(down == up, down.mul_r(down, Round::TowardNegative).value == a, "the root of {a}");
    }
}

#[test]
fn directed_roots_enclose_the_exact_one() {
    roots::<Single>(Type::F32);
    roots::<Double>(Type::F64);
}

fn between<From: FloatConvert<To>, To: Float>(from: Type, to: Type) {
    let mut operands = Operands::new();
    for _ in 0..10_000 {
        let a = operand::<From>(&mut operands);
        // Formats without an infinity have no agreed overflow but for the nearest.
        for &(rounding, round) in if to == Type::E4M3 { &MODES[..1] } else { &MODES } {
            let op = Alu::Convert(Conversion { rounding, ..Conversion::plain(to, from) });
            check(op, [a.to_bits(), 0, 0], a.convert_r(round, &mut false).value);
        }
    }
}

#[test]
fn conversions_between_floats_round_once() {
    between::<Double, Single>(Type::F64, Type::F32);
    between::<Double, Half>(Type::F64, Type::F16);
    between::<Double, BFloat>(Type::F64, Type::BF16);
    between::<Single, Double>(Type::F32, Type::F64);
    between::<Single, Half>(Type::F32, Type::F16);
    between::<Single, BFloat>(Type::F32, Type::BF16);
    between::<Single, Float8E5M2>(Type::F32, Type::E5M2);
    between::<Half, Float8E4M3FN>(Type::F16, Type::E4M3);
    between::<Half, BFloat>(Type::F16, Type::BF16);
    between::<BFloat, Half>(Type::BF16, Type::F16);
    between::<Float8E4M3FN, Half>(Type::E4M3, Type::F16);
    between::<Float8E5M2, Half>(Type::E5M2, Type::F16);
}

fn with_integers<F: Float>(float: Type) {
    use Type::*;
    let mut operands = Operands::new();
    for integer in [U8, S8, U16, S16, U32, S32, U64, S64] {
        let (width, signed) = (integer.bits() as usize, integer.is_signed_integer());
        for _ in 0..2_000 {
            let (a, bits) = (operand::<F>(&mut operands), operands.of(integer.class()));
            let top = u128::from(bits) << (128 - width);
            let value = if signed { top as i128 >> (128 - width) } else { (top >> (128 - width)) as i128 };
            for (rounding, round) in MODES {
                let op = |to, from| Alu::Convert(Conversion { rounding, ..Conversion::plain(to, from) });
                check(op(float, integer), [bits.into(), 0, 0], F::from_i128_r(value, round).value);
                let whole = a.round_to_integral(round).value;
                let lowest = if signed { -1i128 << (width - 1) } else { 0 };
                let clamped = whole.to_i128(128).value.clamp(lowest, lowest + (1 << width) - 1) as u64;
                let expected = if integer.class() == Class::Word { clamped & 0xffff_ffff } else { clamped };
                let got = evaluate(op(integer, float), [a.to_bits() as u64, 0, 0, 0]);
                assert!(a.is_nan() || got == expected, "{:?} of {a} is {got:#x}", op(integer, float));
            }
        }
    }
}

#[test]
fn conversions_with_integers_round_and_clamp() {
    with_integers::<Half>(Type::F16);
    with_integers::<BFloat>(Type::BF16);
    with_integers::<Single>(Type::F32);
    with_integers::<Double>(Type::F64);
}
