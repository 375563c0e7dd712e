//! Operations on the fields of a word, which compilers make of code on bytes and halves.

use warploom_ir::Class;
use warploom_ir::op::{DotShape, IntOp, PermuteMode};

use super::word::plain;
use crate::form::Form;
use crate::low::Int;
use crate::translate::Translator;

impl Translator<'_> {
    /// `None` unless what chooses the fields is known.
    pub(super) fn field_op(&mut self, op: IntOp, is_signed: bool, args: &[Form]) -> Option<Form> {
        let bound = |this: &Self, form| this.constant_of(form).map(|bits| (bits as u32 & 0xff).min(32));
        match op {
            IntOp::ExtractBits => {
                let (position, length) = (bound(self, &args[1])?, bound(self, &args[2]).filter(|&length| length > 0)?);
                Some(self.field(&args[0], position, length, is_signed))
            }
            IntOp::InsertBits => {
                let (position, length) = (bound(self, &args[2])?, bound(self, &args[3])?);
                let mask = (!u32::MAX.unbounded_shl(length)).unbounded_shl(position);
                let moved = self.word_by(Int::ShiftLeft, &args[0], position);
                let [new, kept] =
                    [(&moved, mask), (&args[1], !mask)].map(|(form, by)| self.word_by(Int::And, form, by));
                Some(self.word(Int::Or, &new, &kept))
            }
            IntOp::Permute(PermuteMode::Nibbles) => {
                let selector = self.constant_of(&args[2])? as u32;
                Some((0..4).fold(self.constant(Class::Word, 0), |all, byte| {
                    let nibble = selector >> (4 * byte);
                    let (source, position) = (&args[nibble as usize / 4 % 2], nibble % 4 * 8);
                    let picked = if nibble & 8 == 0 {
                        self.field(source, position, 8, false)
                    } else {
                        self.field(source, position + 7, 1, true)
                    };
                    let picked = if nibble & 8 == 0 { picked } else { self.word_by(Int::And, &picked, 0xff) };
                    let placed = self.word_by(Int::ShiftLeft, &picked, 8 * byte);
                    self.word(Int::Or, &all, &placed)
                }))
            }
            IntOp::Dot { shape, b_signed } => {
                let (width, first) = match shape {
                    DotShape::Four => (8, 0),
                    DotShape::TwoLow => (16, 0),
                    DotShape::TwoHigh => (16, 2),
                };
                Some((0..32 / width).fold(args[2].clone(), |sum, term| {
                    let a = self.field(&args[0], term * width, width, is_signed);
                    let b = self.field(&args[1], (first + term) * 8, 8, b_signed);
                    let product = self.word(Int::Mul, &a, &b);
                    self.word(Int::Add, &sum, &product)
                }))
            }
            IntOp::Mul24Low => {
                let [a, b] = [0, 1].map(|index| self.field(&args[index], 0, 24, is_signed));
                Some(self.word(Int::Mul, &a, &b))
            }
            _ => None,
        }
    }

    pub(super) fn field(&mut self, word: &Form, position: u32, length: u32, is_signed: bool) -> Form {
        let (down, spare) = (plain(IntOp::ShiftRight, is_signed).expect("there are shifts"), 32 - length);
        let low = if position == 0 { word.clone() } else { self.word_by(down, word, position) };
        if self.bounds_of(&low).most.leading_zeros() >= spare + u32::from(is_signed) {
            return low;
        }
        if !is_signed {
            return self.word_by(Int::And, &low, u32::MAX >> spare);
        }
        let high = self.word_by(Int::ShiftLeft, &low, spare);
        self.word_by(down, &high, spare)
    }
}
