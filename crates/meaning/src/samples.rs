//! For tests: every operation on every type, and operands that are likely to show a fault.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use warploom_ir::op::*;
use warploom_ir::{Class, Type};

pub const TYPES: [Type; 20] = {
    use Type::*;
    [Pred, U8, U16, U32, U64, S8, S16, S32, S64, U16x2, S16x2, F16, BF16, F32, F64, F16x2, BF16x2, TF32, E4M3, E5M2]
};
pub const ROUNDINGS: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::TowardZero, Rounding::Down, Rounding::Up, Rounding::NearestAway];
const COMPARISONS: [Comparison; 14] = {
    use Comparison::*;
    let [a, b, c, d, e, f] = [EqUnordered, NeUnordered, LtUnordered, LeUnordered, GtUnordered, GeUnordered];
    [Eq, Ne, Lt, Le, Gt, Ge, a, b, c, d, e, f, Ordered, Unordered]
};

/// Every setting of `N` flags.
fn flags<const N: usize>() -> impl Iterator<Item = [bool; N]> {
    (0..1 << N).map(|bits: usize| std::array::from_fn(|index| bits >> index & 1 != 0))
}

fn integer_operations() -> Vec<IntOp> {
    use {IntOp::*, PermuteMode::*};
    let mut all = vec![Add, Sub, AddSaturate, SubSaturate, AddWithCarry, CarryOut, MulLow, MulHigh, MulWide, MadLow];
    all.extend([MadWide, Mul24Low, Mul24High, Div, Rem, Abs, Neg, Min, Max, AbsDiffAdd, And, Or, Xor, Not]);
    all.extend([ShiftLeft, ShiftRight, CountOnes, LeadingZeros, FindNthSet, ReverseBits, ExtractBits, InsertBits]);
    all.extend((0..=255).map(Logic3));
    all.extend([Nibbles, Forward4, Backward4, Replicate8, EdgeClampLeft, EdgeClampRight, Replicate16].map(Permute));
    for wrap in [false, true] {
        all.extend([Funnel { left: false, wrap }, Funnel { left: true, wrap }, BitMask { wrap }, Extend { wrap }]);
        all.push(FindHighest { shift_amount: wrap });
        all.extend([DotShape::Four, DotShape::TwoLow, DotShape::TwoHigh].map(|shape| Dot { shape, b_signed: wrap }));
    }
    all
}

fn float_operations() -> Vec<FloatOp> {
    use {Approximation as A, FloatOp::*};
    let mut all = vec![Add, Sub, Mul, Fma, Div, Reciprocal, Sqrt, Abs, Neg, CopySign];
    all.extend([A::Sin, A::Cos, A::Log2, A::Exp2, A::Tanh].map(Approximate));
    all.extend([A::Reciprocal, A::Sqrt, A::ReciprocalSqrt, A::Div, A::DivFull].map(Approximate));
    for [propagate_nan, xor_sign_abs] in flags() {
        all.extend([Min, Max].map(|op| op(Extremum { propagate_nan, xor_sign_abs })));
    }
    all
}

fn video_operations() -> Vec<Alu> {
    use VideoOp::*;
    let mad = Mad { negate_product: true, negate_c: false, plus_one: true, shift: 15 };
    let shifts = [ShiftLeft { wrap: false }, ShiftRight { wrap: true }];
    let shapes = [
        VideoShape::Scalar { a: Part::Whole, b: Part::Whole, result: Part::Whole },
        VideoShape::Scalar { a: Part::Byte(3), b: Part::Half(200), result: Part::Half(255) },
        VideoShape::Packed { lanes: 2, a: [0, 3, 0, 0], b: [2, 1, 0, 0], mask: 3 },
        VideoShape::Packed { lanes: 0, a: [0, 7, 9, 255], b: [4, 5, 6, 7], mask: 255 },
    ];
    let mut all = Vec::new();
    for op in [Add, Sub, Average, AbsDiff, Min, Max, Set(Comparison::Lt), mad].into_iter().chain(shifts) {
        for secondary in [None, Some(VideoSecondary::Add), Some(VideoSecondary::Min), Some(VideoSecondary::Max)] {
            for [result_signed, a_signed, b_signed, saturate] in flags() {
                all.extend(shapes.map(|shape| {
                    Alu::Video(Video { op, shape, result_signed, a_signed, b_signed, saturate, secondary })
                }));
            }
        }
    }
    all
}

/// It includes combinations that the IR does not allow.
pub fn operations() -> Vec<Alu> {
    use FloatClass::*;
    let mut all = video_operations();
    all.extend([Alu::Join, Alu::High]);
    all.extend([Class::Pred, Class::Word, Class::Wide].into_iter().flat_map(|of| [Alu::Copy(of), Alu::Select(of)]));
    for ty in TYPES {
        all.extend(integer_operations().into_iter().map(|op| Alu::Int(op, ty)));
        all.extend([Finite, Infinite, Number, NotANumber, Normal, Subnormal].map(|class| Alu::Classify(class, ty)));
        all.extend(flags().flat_map(|[ftz]| COMPARISONS.map(|test| Alu::Compare { test, ty, ftz })));
        for rounding in ROUNDINGS {
            for [ftz, saturate, relu, contract] in flags() {
                let mode = FloatMode { rounding, ftz, saturate, relu, contract };
                all.extend(float_operations().into_iter().map(|op| Alu::Float(op, ty, mode)));
            }
            for [whole, ftz, saturate, relu, finite] in flags() {
                let how = Conversion { to: ty, from: ty, rounding, whole, ftz, saturate, relu, finite };
                all.extend(TYPES.map(|from| Alu::Convert(Conversion { from, ..how })));
            }
        }
    }
    all
}

/// A seeded source of operands.
pub struct Operands(TestRng);

impl Operands {
    pub fn new() -> Self {
        Self(TestRng::deterministic_rng(RngAlgorithm::XorShift))
    }

    pub fn any(&mut self) -> u64 {
        self.0.next_u64()
    }

    fn pick(&mut self, choices: &[u64]) -> u64 {
        choices[self.any() as usize % choices.len()]
    }

    /// A float of the format, mostly with an exponent and a fraction that are near an edge.
    pub fn float(&mut self, exponent_bits: u32, fraction_bits: u32) -> u64 {
        let (top, full) = ((1 << exponent_bits) - 1, (1 << fraction_bits) - 1);
        let [sign, any, near, shift] = [2, top + 1, 72, fraction_bits.into()].map(|range| self.any() % range);
        let exponent = self.pick(&[0, 1, top / 2 - 1, top / 2, top - 1, top, any, any, (top / 2 + near - 6) & top]);
        let noise = self.any();
        let fraction = self.pick(&[0, 1, full, 1 << shift, full << shift, noise << shift, noise, noise]) & full;
        (sign << exponent_bits | exponent) << fraction_bits | fraction
    }

    /// Bits that are an edge case for some type of the class.
    pub fn of(&mut self, class: Class) -> u64 {
        let wide = class == Class::Wide;
        let bits = match self.any() % 8 {
            0 => self.any(),
            1 => self.any() % 70,
            2 => (self.any() % 3).wrapping_sub(1),
            3 => (1u64 << (self.any() % if wide { 64 } else { 32 })).wrapping_sub(self.any() % 3),
            4 if !wide => self.float(5, 10) << 16 | self.float(5, 10),
            _ if wide => self.float(11, 52),
            _ => self.float(8, 23),
        };
        super::within(class, bits)
    }
}
