//! Conversions.

use std::array::from_fn;

use warploom_ir::op::{Comparison, Conversion, Rounding};
use warploom_ir::{Type, Value};

use super::float::{compared, flushed, number, saturated};
use crate::form::Form;
use crate::low::Width::Word;
use crate::low::{Builder, Int, Var, Vector};
use crate::translate::Translator;

const TWO_TO_31: f32 = (1u32 << 31) as f32;

impl Translator<'_> {
    pub(super) fn convert(&mut self, how: Conversion, a: &Form, value: Value) -> Option<Form> {
        use Type::*;
        let is_integer = |ty| matches!(ty, U8 | U16 | U32 | U64 | S8 | S16 | S32 | S64);
        let is_plain = how == Conversion::plain(how.to, how.from);
        match (how.from, how.to) {
            _ if how.relu || how.rounding == Rounding::NearestAway => None,
            (from, to) if is_integer(from) && is_integer(to) && !how.saturate => Some(self.resized(a, value, from, to)),
            (from @ (U8 | U16 | U32 | S8 | S16 | S32), F32) if is_plain => {
                let integer = self.narrowed(a, from);
                let words = self.words(&integer);
                Some(Form::Words { vectors: words.map(|it| to_single(&mut self.low, it, from == U32)), is_raw: false })
            }
            (F32, to @ (S32 | U32)) => Some(Form::words(self.floats(a).map(|vector| {
                let mut whole = flushed(&mut self.low, vector, how.ftz);
                if how.rounding != Rounding::TowardZero {
                    whole = rounded(&mut self.low, whole, how.rounding);
                }
                if to == S32 { to_signed(&mut self.low, whole) } else { to_unsigned(&mut self.low, whole) }
            }))),
            (F32, F32) if how.whole || how.saturate || how.ftz => {
                let vectors = self.floats(a).map(|vector| {
                    let low = &mut self.low;
                    let vector = flushed(low, vector, how.ftz);
                    let vector = if how.whole { rounded(low, vector, how.rounding) } else { vector };
                    if how.saturate { saturated(low, vector) } else { vector }
                });
                Some(Form::Words { vectors, is_raw: !how.saturate })
            }
            // The host too keeps a NaN's sign and the top of its payload.
            (from @ (F32 | S32), F64) if is_plain => {
                let words = self.words(a);
                Some(Form::Wides(
                    self.widened(words, if from == F32 { Vector::SingleToDouble } else { Vector::IntToDouble }),
                ))
            }
            (F64, F32) if is_plain => {
                let halves = self.wides(a).map(|vector| self.low.vector(Vector::DoubleToSingle, &[vector]));
                Some(Form::words(from_fn(|it| self.low.vector(Vector::PermuteHalves(0x20), &halves[2 * it..][..2]))))
            }
            _ => None,
        }
    }

    fn resized(&mut self, a: &Form, value: Value, from: Type, to: Type) -> Form {
        match (from.bits(), to.bits()) {
            (64, 64) => a.clone(),
            (bits, 64) => {
                let word = self.narrowed(a, from);
                self.extended(&word, Some(value).filter(|_| bits == 32), from.is_signed_integer())
            }
            (bits, _) => {
                let word = if bits == 64 { self.low_word(a) } else { self.narrowed(a, from) };
                self.narrowed(&word, to)
            }
        }
    }
}

fn rounded(low: &mut Builder, a: Var, rounding: Rounding) -> Var {
    let how = match rounding {
        Rounding::NearestEven | Rounding::NearestAway => 0,
        Rounding::Down => 1,
        Rounding::Up => 2,
        Rounding::TowardZero => 3,
    };
    low.vector(Vector::Round(how), &[a])
}

/// The host converts signed words only. Each half of an unsigned one is exact, and their sum is rounded once.
fn to_single(low: &mut Builder, a: Var, is_unsigned: bool) -> Var {
    if !is_unsigned || low.bounds(a).most >> 31 == 0 {
        return low.vector(Vector::IntToSingle, &[a]);
    }
    let halves = [low.int_by(Int::And, Word, a, 0xffff), low.int_by(Int::ShiftRight, Word, a, 16)];
    let ([lower, upper], scale) = (halves.map(|half| low.vector(Vector::IntToSingle, &[half])), number(low, 65536.0));
    low.vector(Vector::Fma(Word), &[lower, upper, scale])
}

/// The host gives the lowest integer for all that is out of range. A GPU clamps, and gives 0 for a NaN.
fn to_signed(low: &mut Builder, a: Var) -> Var {
    let (cut, is_huge) = (low.vector(Vector::SingleToInt, &[a]), compared(low, Comparison::Ge, a, TWO_TO_31));
    let (clamped, is_number) = (low.int(Int::Xor, Word, cut, is_huge), compared(low, Comparison::Ordered, a, 0.0));
    low.int(Int::And, Word, clamped, is_number)
}

fn to_unsigned(low: &mut Builder, a: Var) -> Var {
    let [zero, half] = [0.0, TWO_TO_31].map(|value| number(low, value));
    let a = low.vector(Vector::Max, &[a, zero]);
    let (is_large, is_huge) =
        (compared(low, Comparison::Ge, a, TWO_TO_31), compared(low, Comparison::Ge, a, 2.0 * TWO_TO_31));
    let excess = low.int(Int::And, Word, is_large, half);
    let rest = low.vector(Vector::Sub(Word), &[a, excess]);
    let (cut, top) = (low.vector(Vector::SingleToInt, &[rest]), low.int_by(Int::ShiftLeft, Word, is_large, 31));
    let whole = low.int(Int::Or, Word, cut, top);
    low.int(Int::Or, Word, whole, is_huge)
}
