//! Integers of 64 bits. Most are addresses, which stay a scalar base and a 32-bit index for as long as they can.

use std::array::from_fn;
use std::sync::Arc;

use warploom_ir::op::IntOp;
use warploom_ir::{Class, Value};

use super::word::{divide, magnitude, plain};
use crate::form::{Form, Index};
use crate::low::Width::Wide;
use crate::low::{Int, Vector};
use crate::translate::Translator;
use crate::translate::lanes::all_scalars;

pub fn is_same_index(a: &Option<Index>, b: &Option<Index>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => has_same_word(a, b) && a.scale == b.scale,
        _ => a.is_none() && b.is_none(),
    }
}

fn has_same_word(a: &Index, b: &Index) -> bool {
    a.value.is_some() && (a.value, a.is_signed, a.form.essentials()) == (b.value, b.is_signed, b.form.essentials())
}

impl Translator<'_> {
    pub(super) fn wide_op(&mut self, op: IntOp, is_signed: bool, args: &[Form]) -> Option<Form> {
        let a = &args[0];
        Some(match op {
            IntOp::Add => self.add_wides(a, &args[1]),
            IntOp::Sub if matches!(args[1], Form::Based { .. }) => {
                let negated = self.scaled(&args[1], u64::MAX);
                self.add_wides(a, &negated)
            }
            IntOp::Neg => {
                let zero = self.constant(Class::Wide, 0);
                self.wide_op(IntOp::Sub, false, &[zero, a.clone()])?
            }
            IntOp::MulLow => self.multiply_wides(a, &args[1]),
            IntOp::MadLow => {
                let product = self.multiply_wides(a, &args[1]);
                self.add_wides(&product, &args[2])
            }
            IntOp::Not => self.map_wides([a], |low, [a]| low.int_by(Int::Xor, Wide, a, u64::MAX)),
            IntOp::Abs if is_signed => self.map_wides([a], |low, [a]| magnitude(low, Wide, a)),
            IntOp::Div | IntOp::Rem if all_scalars([a, &args[1]]).is_some() => {
                self.map_wides([a, &args[1]], |low, [a, b]| divide(low, Wide, is_signed, op == IntOp::Rem, a, b))
            }
            IntOp::ShiftLeft | IntOp::ShiftRight => match (op, self.constant_of(&args[1])) {
                (IntOp::ShiftLeft, Some(amount)) => self.scaled(a, 1u64.unbounded_shl(amount as u32)),
                _ => {
                    let (op, amount) = (plain(op, is_signed)?, self.extended(&args[1], None, false));
                    self.map_wides([a, &amount], |low, [a, b]| low.int(op, Wide, a, b))
                }
            },
            _ => {
                let op = plain(op, is_signed)?;
                self.map_wides([a, &args[1]], |low, [a, b]| low.int(op, Wide, a, b))
            }
        })
    }

    /// `value` is the word's, if it is one of the IR's.
    pub(in crate::translate) fn extended(&mut self, word: &Form, value: Option<Value>, is_signed: bool) -> Form {
        let (bases, index) = match word.scalars() {
            Some(scalars) => (scalars.map(|scalar| self.low.extend(scalar, is_signed)), None),
            None => ([self.low.number(0); 4], Some(Index { form: Arc::new(word.clone()), value, is_signed, scale: 1 })),
        };
        Form::Based { bases, index, vectors: None }
    }

    pub(in crate::translate) fn add_wides(&mut self, a: &Form, b: &Form) -> Form {
        if let (Form::Based { bases: left, index: first, .. }, Form::Based { bases: right, index: second, .. }) = (a, b)
        {
            let index = match (first, second) {
                (Some(a), Some(b)) if has_same_word(a, b) => {
                    Ok(Some(Index { scale: a.scale.wrapping_add(b.scale), ..a.clone() }))
                }
                (only, None) | (None, only) => Ok(only.clone()),
                _ => Err(()),
            };
            if let Ok(index) = index {
                let bases = from_fn(|quarter| self.low.int(Int::Add, Wide, left[quarter], right[quarter]));
                return Form::Based { bases, index: index.filter(|index| index.scale != 0), vectors: None };
            }
        }
        self.map_wides([a, b], |low, [a, b]| low.int(Int::Add, Wide, a, b))
    }

    fn scaled(&mut self, form: &Form, by: u64) -> Form {
        let Form::Based { bases, index, .. } = form else {
            return self.map_wides([form], |low, [a]| low.int_by(Int::Mul, Wide, a, by));
        };
        let index = index.clone().map(|index| Index { scale: index.scale.wrapping_mul(by), ..index });
        let bases = bases.map(|base| self.low.int_by(Int::Mul, Wide, base, by));
        Form::Based { bases, index: index.filter(|index| index.scale != 0), vectors: None }
    }

    fn multiply_wides(&mut self, a: &Form, b: &Form) -> Form {
        match (self.constant_of(a), self.constant_of(b)) {
            (_, Some(by)) => self.scaled(a, by),
            (Some(by), _) => self.scaled(b, by),
            _ => self.map_wides([a, b], |low, [a, b]| low.int(Int::Mul, Wide, a, b)),
        }
    }

    pub(super) fn wide_product(&mut self, words: &[Form], values: &[Value], is_signed: bool) -> Form {
        let [a, b] = [0, 1].map(|index| self.extended(&words[index], Some(values[index]), is_signed));
        if all_scalars([&a, &b]).is_some() || self.constant_of(&a).or(self.constant_of(&b)).is_some() {
            return self.multiply_wides(&a, &b);
        }
        self.map_wides([&a, &b], |low, args| low.vector(Vector::MulWide { is_signed }, &args))
    }

    pub(in crate::translate) fn low_word(&mut self, form: &Form) -> Form {
        let Form::Based { bases, index, .. } = form else {
            let wides = self.wides(form);
            return Form::words(self.halves(&wides, false));
        };
        let base = Form::Linear { bases: bases.map(|base| self.low.low(base)), stride: 0, vectors: None };
        let Some(index) = index else { return base };
        let scaled = self.word_by(Int::Mul, &index.form, index.scale as u32);
        self.word(Int::Add, &base, &scaled)
    }

    pub(super) fn high_word(&mut self, form: &Form) -> Form {
        if let Some(scalars) = form.scalars() {
            let bases = scalars.map(|scalar| self.low.int_by(Int::ShiftRight, Wide, scalar, 32));
            return Form::Linear { bases, stride: 0, vectors: None };
        }
        let wides = self.wides(form);
        Form::words(self.halves(&wides, true))
    }

    pub(super) fn join_words(&mut self, low: &Form, high: &Form) -> Form {
        if all_scalars([low, high]).is_some() {
            return self.map_wides([low, high], |builder, [low, high]| {
                let high = builder.int_by(Int::ShiftLeft, Wide, high, 32);
                builder.int(Int::Or, Wide, low, high)
            });
        }
        let [low, high] = [low, high].map(|form| self.words(form));
        Form::Wides(self.joined(&low, &high))
    }
}
