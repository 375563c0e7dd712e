//! `GLSL.std.450`.

use std::f64::consts::PI;

use rspirv::spirv::GlslStd450Op as Glsl;
use warploom_ir::op::{Approximation, Comparison, IntOp, Rounding};
use warploom_ir::{Type, Value};

use crate::binary::Instruction;
use crate::emit::{Real, dot, signed, unsigned};
use crate::error::{OrInvalid, Result, require, unsupported};
use crate::translate::Translator;
use crate::translate::values::Kind::{Float, Integer};

impl<'a> Translator<'a> {
    pub(super) fn glsl(&mut self, number: u32, i: Instruction) -> Result {
        use Glsl::*;
        let (e, op) = (self.e, Glsl::from_u32(number).or_invalid("GLSL.std.450 has no such instruction")?);
        match op {
            Round | RoundEven => self.map_reals(i, |[x]| x.whole(Rounding::NearestEven)),
            Trunc => self.map_reals(i, |[x]| x.whole(Rounding::TowardZero)),
            Floor => self.map_reals(i, |[x]| x.whole(Rounding::Down)),
            Ceil => self.map_reals(i, |[x]| x.whole(Rounding::Up)),
            Fract => self.map_reals(i, |[x]| x - x.whole(Rounding::Down)),
            FAbs => self.map_reals(i, |[x]| x.abs()),
            FSign => self.map_reals(i, |[x]| x.unless(x.is(Comparison::Gt, 0.0), 1.0).unless(x.below(0.0), -1.0)),
            Radians => self.map_reals(i, |[x]| x * (PI / 180.0)),
            Degrees => self.map_reals(i, |[x]| x * (180.0 / PI)),
            Sqrt => self.map_reals(i, |[x]| x.sqrt()),
            InverseSqrt => self.map_reals(i, |[x]| x.inverse_sqrt()),
            FMin | NMin => self.map_reals(i, |[x, y]| x.min(y)),
            FMax | NMax => self.map_reals(i, |[x, y]| x.max(y)),
            FClamp | NClamp => self.map_reals(i, |[x, low, high]| x.max(low).min(high)),
            FMix => self.map_reals(i, |[x, y, share]| x * (1.0 - share) + y * share),
            Step => self.map_reals(i, |[edge, x]| x.like(1.0).unless(x.below(edge), 0.0)),
            SmoothStep => self.map_reals(i, |[low, high, x]| {
                let t = ((x - low) / (high - low)).max(0.0).min(1.0);
                t * t * (3.0 - 2.0 * t)
            }),
            Fma => self.map_reals(i, |[a, b, c]| a.fma(b, c)),

            Sin => self.in_single(i, |[x]| x.approximate(Approximation::Sin)),
            Cos => self.in_single(i, |[x]| x.approximate(Approximation::Cos)),
            Tanh => self.in_single(i, |[x]| x.tanh()),
            Exp2 => self.in_single(i, |[x]| x.approximate(Approximation::Exp2)),
            Log2 => self.in_single(i, |[x]| x.approximate(Approximation::Log2)),
            Tan => self.in_single(i, |[x]| x.tan()),
            Asin => self.in_single(i, |[x]| x.asin()),
            Acos => self.in_single(i, |[x]| x.acos()),
            Atan => self.in_single(i, |[x]| x.atan2(x.like(1.0))),
            Atan2 => self.in_single(i, |[y, x]| y.atan2(x)),
            Sinh => self.in_single(i, |[x]| x.sinh()),
            Cosh => self.in_single(i, |[x]| x.cosh()),
            Asinh => self.in_single(i, |[x]| x.asinh()),
            Acosh => self.in_single(i, |[x]| x.acosh()),
            Atanh => self.in_single(i, |[x]| x.atanh()),
            Pow => self.in_single(i, |[x, y]| x.pow(y)),
            Exp => self.in_single(i, |[x]| x.exp()),
            Log => self.in_single(i, |[x]| x.ln()),

            SAbs => self.map_integers::<1>(i, IntOp::Abs, true),
            UMin | SMin => self.map_integers::<2>(i, IntOp::Min, op == SMin),
            UMax | SMax => self.map_integers::<2>(i, IntOp::Max, op == SMax),
            UClamp | SClamp => self.map(i, Integer, |ty, [x, low, high]| {
                e.clamp(if op == SClamp { signed(ty) } else { ty }, x, low, high)
            }),
            SSign => self.map(i, Integer, |ty, [x]| {
                e.clamp(signed(ty), x, e.constant(ty.class(), u64::MAX), e.constant(ty.class(), 1))
            }),
            FindILsb | FindSMsb | FindUMsb => {
                let (to, (ty, components)) = (self.result_type(i, Integer)?, self.alike(i.take()?, Integer)?);
                let find = |[x]: [Value; 1]| {
                    let x = if op == FindILsb {
                        e.integer(IntOp::And, ty, &[x, e.integer(IntOp::Neg, signed(ty), &[x])])
                    } else {
                        x
                    };
                    let highest = IntOp::FindHighest { shift_amount: false };
                    e.resize(to, Type::S32, e.integer(highest, if op == FindSMsb { signed(ty) } else { ty }, &[x]))
                };
                self.define_numbers(i, to, components.into_iter().map(find))
            }

            Determinant | MatrixInverse => self.invert(i, op == MatrixInverse),
            Modf | ModfStruct | Frexp | FrexpStruct | Ldexp => self.exponent_operation(op, i),
            Length | Distance | Cross | Normalize | FaceForward | Reflect | Refract => self.geometry(op, i),
            PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 | PackDouble2x32 => {
                self.pack(op, i)
            }
            UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 | UnpackDouble2x32 => {
                self.unpack(op, i)
            }
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => self.interpolate(op, i),
            _ => unsupported(format!("GLSL.std.450's {op:?}")),
        }
    }

    /// The set has these for 16 and 32 bits only.
    pub(super) fn in_single<const N: usize>(
        &mut self,
        i: Instruction,
        each: impl Fn([Real<'a>; N]) -> Real<'a>,
    ) -> Result {
        require(self.result_type(i, Float)? != Type::F64, "it does not take 64-bit floats")?;
        self.map_reals(i, |operands: [Real; N]| each(operands.map(|x| x.to(Type::F32))).to(operands[0].ty))
    }

    fn exponent_operation(&mut self, op: Glsl, i: Instruction) -> Result {
        let (e, reals) = (self.e, self.reals(i.operand(0)?)?);
        let widened = |x: Real<'a>| if x.ty == Type::F16 { x.to(Type::F32) } else { x };
        if op == Glsl::Ldexp {
            let exponents = self.numbers(i.operand(1)?, Integer)?;
            let exponents = exponents.values.iter().map(|&it| e.resize(Type::S32, signed(exponents.ty), it));
            return self.define_reals(
                i,
                reals.into_iter().zip(exponents).map(|(x, exponent)| widened(x).scaled(exponent).to(x.ty)),
            );
        }
        let parts = |x: Real<'a>| match op {
            Glsl::Modf | Glsl::ModfStruct => {
                let whole = x.whole(Rounding::TowardZero);
                ((x - whole).unless(x.is(Comparison::Eq, whole), x.like(0.0).with_sign_of(x)).value, whole.value)
            }
            _ => {
                let (size, exponent) = widened(x).split();
                (size.to(x.ty).value, exponent)
            }
        };
        let (first, second): (Vec<_>, Vec<_>) = reals.into_iter().map(parts).unzip();
        if matches!(op, Glsl::ModfStruct | Glsl::FrexpStruct) {
            return self.define(i, [first, second].concat());
        }
        let pointer = self.pointer(i.operand(1)?)?;
        self.store(&pointer, &second)?;
        self.define(i, first)
    }

    /// The first operands, which are alike.
    fn vectors<const N: usize>(&mut self, i: Instruction) -> Result<[Vec<Real<'a>>; N]> {
        let (ty, components) = self.alike::<N>(i.take()?, Float)?;
        Ok(std::array::from_fn(|operand| components.iter().map(|it| self.e.real(ty, it[operand])).collect()))
    }

    pub(super) fn geometry(&mut self, op: Glsl, i: Instruction) -> Result {
        let length = |x: &[Real<'a>]| if let [only] = x { only.abs() } else { dot(x, x).sqrt() };
        let [x] = self.vectors(i)?;
        let result = match op {
            Glsl::Length => vec![length(&x)],
            Glsl::Normalize => {
                let scale = dot(&x, &x).inverse_sqrt();
                x.into_iter().map(|x| x * scale).collect()
            }
            Glsl::FaceForward => {
                let [_, incident, reference] = self.vectors(i)?;
                let faces = dot(&reference, &incident).below(0.0);
                x.into_iter().map(|x| (-x).unless(faces, x)).collect()
            }
            _ => {
                let [_, y] = self.vectors(i)?;
                let (pairs, cosine) = (x.iter().copied().zip(y.iter().copied()), dot(&y, &x));
                match op {
                    Glsl::Distance => vec![length(&Vec::from_iter(pairs.map(|(x, y)| x - y)))],
                    Glsl::Reflect => pairs.map(|(incident, normal)| incident - 2.0 * cosine * normal).collect(),
                    Glsl::Refract => {
                        let ratio = self.reals(i.operand(2)?)?[0].to(cosine.ty);
                        let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
                        let bend = ratio * cosine + k.sqrt();
                        pairs
                            .map(|(incident, normal)| (ratio * incident - bend * normal).unless(k.below(0.0), 0.0))
                            .collect()
                    }
                    _ => {
                        require(x.len() >= 3, "it needs three components")?;
                        let crossed = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| x[a] * y[b] - y[a] * x[b]);
                        crossed.into_iter().chain([cosine.like(0.0)]).take(x.len()).collect()
                    }
                }
            }
        };
        self.define_reals(i, result)
    }

    fn pack(&mut self, op: Glsl, i: Instruction) -> Result {
        let (e, id) = (self.e, i.operand(0)?);
        let (pieces, from, to) = match (op, normalized(op)) {
            (Glsl::PackDouble2x32, _) => (self.numbers(id, Integer)?.values, 32, 64),
            (_, None) => (self.reals(id)?.into_iter().map(|x| x.to(Type::F16).value).collect(), 16, 32),
            (_, Some((ty, lowest, steps))) => {
                let fixed = |x: Real| (x.max(lowest).min(1.0) * steps).to_integer(Type::S32, Rounding::NearestEven);
                (self.reals(id)?.into_iter().map(fixed).collect(), ty.bits(), 32)
            }
        };
        require(pieces.len() as u32 * from == to, "its operand has the wrong length")?;
        self.define(i, e.regroup(&pieces, from, to))
    }

    fn unpack(&mut self, op: Glsl, i: Instruction) -> Result {
        let e = self.e;
        if op == Glsl::UnpackDouble2x32 {
            let (_, double) = self.scalar(i.operand(0)?, Float)?;
            return self.define(i, e.regroup(&[double], 64, 32));
        }
        let (packed, ty) =
            (self.integer_as(i.operand(0)?, Type::U32)?, normalized(op).map_or(Type::F16, |(ty, ..)| ty));
        let pieces = e
            .regroup(&[packed], 32, ty.bits())
            .into_iter()
            .map(|piece| e.real(Type::F32, e.convert(Type::F32, ty, piece)));
        self.define_reals(i, pieces.map(|x| normalized(op).map_or(x, |(_, lowest, steps)| (x / steps).max(lowest))))
    }
}

/// The integer that holds a fraction, the lowest fraction, and the integer that stands for one.
fn normalized(op: Glsl) -> Option<(Type, f64, f64)> {
    use Glsl::*;
    let ty = match op {
        PackSnorm4x8 | UnpackSnorm4x8 => Type::S8,
        PackSnorm2x16 | UnpackSnorm2x16 => Type::S16,
        PackUnorm4x8 | UnpackUnorm4x8 => Type::U8,
        PackUnorm2x16 | UnpackUnorm2x16 => Type::U16,
        _ => return None,
    };
    let sign = u32::from(ty != unsigned(ty.bits()));
    Some((ty, 0.0 - f64::from(sign), f64::from((1u32 << (ty.bits() - sign)) - 1)))
}
