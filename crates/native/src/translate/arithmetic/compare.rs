//! Comparisons.

use std::array::from_fn;

use warploom_ir::op::{Comparison, IntOp};
use warploom_ir::{Class, Type};

use super::float::{flushed, host_comparison};
use crate::QUARTER;
use crate::form::{Form, Quarters, is_split};
use crate::low::Width::{Wide, Word};
use crate::low::{Int, Var, Vector, Width};
use crate::translate::Translator;
use crate::translate::lanes::all_scalars;

impl Translator<'_> {
    pub(super) fn compare(&mut self, test: Comparison, ty: Type, ftz: bool, a: &Form, b: &Form) -> Option<Form> {
        let width = if ty.class() == Class::Wide { Wide } else { Word };
        let op = Vector::Compare(width, host_comparison(test));
        let results: Vec<_> = match ty {
            Type::F32 => {
                let [a, b] = [a, b].map(|form| self.floats(form).map(|vector| flushed(&mut self.low, vector, ftz)));
                (0..4).map(|quarter| self.low.vector(op, &[a[quarter], b[quarter]])).collect()
            }
            Type::F64 => {
                let [a, b] = [a, b].map(|form| self.wides(form));
                (0..8).map(|eighth| self.low.vector(op, &[a[eighth], b[eighth]])).collect()
            }
            Type::U16 | Type::S16 | Type::U32 | Type::S32 => {
                let [a, b] = [a, b].map(|form| self.narrowed(form, ty));
                return self.compare_integers(test, Word, ty.is_signed_integer(), &a, &b);
            }
            Type::U64 | Type::S64 => return self.compare_integers(test, Wide, ty == Type::S64, a, b),
            _ => return None,
        };
        Some(self.gathered_signs(width, &results))
    }

    /// The lanes in which a word is that number.
    pub(in crate::translate) fn equals(&mut self, word: &Form, number: u64) -> Var {
        let number = self.constant(Class::Word, number);
        let equal = self.holds(Int::Equal, Word, word, &number);
        self.bits(&equal)
    }

    fn compare_integers(
        &mut self,
        test: Comparison,
        width: Width,
        is_signed: bool,
        a: &Form,
        b: &Form,
    ) -> Option<Form> {
        let exceeds = if is_signed { Int::Greater } else { Int::Above };
        let result = match test {
            Comparison::Eq | Comparison::Ne => self.holds(Int::Equal, width, a, b),
            Comparison::Gt | Comparison::Le => self.holds(exceeds, width, a, b),
            Comparison::Lt | Comparison::Ge => self.holds(exceeds, width, b, a),
            _ => return None,
        };
        let is_opposite = matches!(test, Comparison::Ne | Comparison::Le | Comparison::Ge);
        Some(if is_opposite { self.logic(IntOp::Not, &[result]) } else { result })
    }

    fn holds(&mut self, test: Int, width: Width, a: &Form, b: &Form) -> Form {
        if let Some([a, b]) = all_scalars([a, b]) {
            let parts = from_fn(|quarter| self.low.int(test, width, a[quarter], b[quarter]));
            return if is_split(&parts) {
                Form::pred(self.gathered_bits(parts), false)
            } else {
                Form::pred(parts[0], true)
            };
        }
        let is_signed = test == Int::Greater;
        let bits = match (self.counting(a), self.counting(b), a.scalars(), b.scalars(), test) {
            (Some(starts), _, _, Some(limits), Int::Equal) | (_, Some(starts), Some(limits), _, Int::Equal) => {
                let [below, up_to] = [0, 1].map(|extra| self.lanes_below(starts, limits, extra, false));
                self.low.int(Int::Xor, Word, below, up_to)
            }
            (_, Some(starts), Some(limits), ..) => self.lanes_below(starts, limits, 0, is_signed),
            (Some(starts), _, _, Some(limits), _) => {
                let up_to = self.lanes_below(starts, limits, 1, is_signed);
                self.low.not(up_to)
            }
            _ => {
                let [a, b]: [Vec<_>; 2] =
                    [a, b].map(|form| if width == Word { self.words(form).into() } else { self.wides(form).into() });
                let results: Vec<_> = a.into_iter().zip(b).map(|(a, b)| self.low.int(test, width, a, b)).collect();
                return self.gathered_signs(width, &results);
            }
        };
        Form::pred(bits, false)
    }

    /// Where each segment starts, if the word counts up by ones from there.
    fn counting(&self, form: &Form) -> Option<Quarters> {
        let Form::Linear { bases, stride: 1, .. } = *form else { return None };
        bases.iter().all(|&base| self.cannot_wrap(base, 1)).then_some(bases)
    }

    /// The lanes whose count is below the limit plus `extra`.
    fn lanes_below(&mut self, starts: Quarters, limits: Quarters, extra: u64, is_signed: bool) -> Var {
        let (segment, ones) = (self.known.segment, self.low.number(Word.ones()));
        (0..4).step_by(segment as usize / QUARTER).fold(self.low.number(0), |all, quarter| {
            let low = &mut self.low;
            let [start, limit] = [starts[quarter], limits[quarter]].map(|var| low.extend(var, is_signed));
            let limit = low.int_by(Int::Add, Wide, limit, extra);
            let count = low.int(Int::Sub, Wide, limit, start);
            let count = low.int_by(Int::MaxSigned, Wide, count, 0);
            let count = low.int_by(Int::Min, Wide, count, segment.into());
            let own = low.int(Int::LowBits, Word, ones, count);
            let own = low.int_by(Int::ShiftLeft, Word, own, (quarter * QUARTER) as u64);
            low.int(Int::Or, Word, all, own)
        })
    }
}
