//! Floating-point formulas.

use std::ops;

use warploom_ir::op::{Alu, Approximation, Comparison, Conversion, Extremum, FloatMode, FloatOp, Rounding};
use warploom_ir::{Type, Value};

use super::Emitter;

#[derive(Clone, Copy)]
pub struct Real<'e> {
    pub e: &'e Emitter,
    pub ty: Type,
    pub value: Value,
}

/// Another number of the same type, or a literal.
pub trait Operand: Copy {
    fn beside(self, other: Real) -> Value;
}

impl Operand for Real<'_> {
    fn beside(self, _: Real) -> Value {
        self.value
    }
}

impl Operand for f64 {
    fn beside(self, other: Real) -> Value {
        other.e.literal(other.ty, self).value
    }
}

impl Emitter {
    pub fn real(&self, ty: Type, value: Value) -> Real<'_> {
        Real { e: self, ty, value }
    }

    pub fn literal(&self, ty: Type, number: f64) -> Real<'_> {
        self.real(Type::F64, self.wide(number.to_bits())).to(ty)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<'e, T: Operand> ops::$name<T> for Real<'e> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.apply(FloatOp::$name, &[other.beside(self)])
            }
        }

        impl<'e> ops::$name<Real<'e>> for f64 {
            type Output = Real<'e>;

            fn $method(self, other: Real<'e>) -> Real<'e> {
                other.like(self).apply(FloatOp::$name, &[other.value])
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl ops::Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(FloatOp::Neg, &[])
    }
}

impl Real<'_> {
    pub fn like(self, operand: impl Operand) -> Self {
        Self { value: operand.beside(self), ..self }
    }

    pub fn to(self, ty: Type) -> Self {
        Self { ty, value: self.e.convert(ty, self.ty, self.value), ..self }
    }

    /// With itself as the first operand.
    pub fn apply(self, op: FloatOp, others: &[Value]) -> Self {
        if self.ty == Type::F16
            && matches!(op, FloatOp::Div | FloatOp::Sqrt | FloatOp::Approximate(_) | FloatOp::CopySign)
        {
            let others = Vec::from_iter(others.iter().map(|&other| self.e.convert(Type::F32, Type::F16, other)));
            return self.to(Type::F32).apply(op, &others).to(Type::F16);
        }
        let may_be_loose = matches!(op, FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Div);
        // Shaders' special functions have no subnormals.
        let ftz = matches!(op, FloatOp::Approximate(_)) && self.ty == Type::F32;
        let mode = FloatMode { contract: may_be_loose && !self.e.is_precise.get(), ftz, ..FloatMode::PLAIN };
        Self { value: self.e.alu(Alu::Float(op, self.ty, mode), &[&[self.value], others].concat()), ..self }
    }

    pub fn approximate(self, function: Approximation) -> Self {
        self.apply(FloatOp::Approximate(function), &[])
    }

    pub fn abs(self) -> Self {
        self.apply(FloatOp::Abs, &[])
    }

    pub fn sqrt(self) -> Self {
        if self.ty == Type::F64 { self.apply(FloatOp::Sqrt, &[]) } else { self.approximate(Approximation::Sqrt) }
    }

    pub fn inverse_sqrt(self) -> Self {
        self.approximate(Approximation::ReciprocalSqrt)
    }

    pub fn fma(self, factor: impl Operand, addend: impl Operand) -> Self {
        self.apply(FloatOp::Fma, &[factor.beside(self), addend.beside(self)])
    }

    pub fn min(self, other: impl Operand) -> Self {
        self.apply(FloatOp::Min(Extremum::default()), &[other.beside(self)])
    }

    pub fn max(self, other: impl Operand) -> Self {
        self.apply(FloatOp::Max(Extremum::default()), &[other.beside(self)])
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        other.apply(FloatOp::CopySign, &[self.value])
    }

    pub fn whole(self, rounding: Rounding) -> Self {
        let how = Conversion { rounding, whole: true, ..Conversion::plain(self.ty, self.ty) };
        Self { value: self.e.alu(Alu::Convert(how), &[self.value]), ..self }
    }

    /// It is clamped to the type's range.
    pub fn to_integer(self, ty: Type, rounding: Rounding) -> Value {
        self.e.alu(Alu::Convert(Conversion { rounding, ..Conversion::plain(ty, self.ty) }), &[self.value])
    }

    pub fn is(self, test: Comparison, other: impl Operand) -> Value {
        self.e.compare(test, self.ty, self.value, other.beside(self))
    }

    pub fn below(self, other: impl Operand) -> Value {
        self.is(Comparison::Lt, other)
    }

    pub fn unless(self, condition: Value, instead: impl Operand) -> Self {
        Self { value: self.e.select(condition, instead.beside(self), self.value), ..self }
    }
}

/// Of two vectors that are not empty.
pub fn dot<'e>(a: &[Real<'e>], b: &[Real<'e>]) -> Real<'e> {
    a.iter().zip(b).skip(1).fold(a[0] * b[0], |sum, (&a, &b)| sum + a * b)
}
