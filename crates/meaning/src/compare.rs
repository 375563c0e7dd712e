//! Comparisons and tests of a float's class.

use warploom_ir::Type;
use warploom_ir::op::{Comparison, FloatClass};

use super::narrow::Narrow;
use super::number::{Integer, Real, with_integer};

#[inline(always)]
pub fn compare(test: Comparison, ty: Type, ftz: bool, a: u64, b: u64) -> bool {
    match ty {
        Type::F64 => holds(test, f64::from_bits(a), f64::from_bits(b)),
        Type::F32 => holds(test, f32::read(a).flush(ftz), f32::read(b).flush(ftz)),
        Type::F16 | Type::BF16 => {
            let format = Narrow::of(ty);
            holds(test, format.widen(format.flush(a as u32, ftz)), format.widen(format.flush(b as u32, ftz)))
        }
        _ => with_integer!(ty, T => holds(test, T::read(a), T::read(b))),
    }
}

#[inline(always)]
pub fn holds<T: PartialOrd + Copy>(test: Comparison, a: T, b: T) -> bool {
    use Comparison::*;
    let (less, equal, greater) = (a < b, a == b, a > b);
    let (at_most, at_least) = (a <= b, a >= b);
    match test {
        Eq => equal,
        Ne => less | greater,
        Lt => less,
        Le => at_most,
        Gt => greater,
        Ge => at_least,
        EqUnordered => !(less | greater),
        NeUnordered => !equal,
        LtUnordered => !at_least,
        LeUnordered => !greater,
        GtUnordered => !at_most,
        GeUnordered => !less,
        Ordered => less | at_least,
        Unordered => !(less | at_least),
    }
}

#[inline(always)]
pub fn classify<F: Real>(class: FloatClass, bits: u64) -> bool {
    let a = F::read(bits);
    match class {
        FloatClass::Finite => a.is_finite(),
        FloatClass::Infinite => a.is_infinite(),
        FloatClass::Number => !a.is_nan(),
        FloatClass::NotANumber => a.is_nan(),
        FloatClass::Normal => a.is_normal() | a.is_zero(),
        FloatClass::Subnormal => a.is_subnormal(),
    }
}
