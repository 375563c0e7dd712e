//! From one form to another.

use std::array::from_fn;

use warploom_ir::Class;

use super::Translator;
use crate::QUARTER;
use crate::form::{Eighths, Form, Index, Quarters, is_split};
use crate::low::Width::{Wide, Word};
use crate::low::{Builder, Int, Kind, Op, Var, Vector, Width};

/// The only NaN that a GPU's 32-bit arithmetic gives.
pub const NAN: u32 = 0x7fff_ffff;
/// The host's number for the comparison that holds if either operand is a NaN.
pub const UNORDERED: u8 = 3;

impl Translator<'_> {
    /// Of the segment that holds a quarter.
    pub(super) fn first_quarter(&self, quarter: usize) -> usize {
        quarter - quarter % (self.known.segment as usize / QUARTER)
    }

    /// The lanes of that segment.
    pub(super) fn segment_lanes(&self, quarter: usize) -> u32 {
        u32::MAX >> (32 - self.known.segment) << (self.first_quarter(quarter) * QUARTER)
    }

    /// For code that is never reached.
    pub(super) fn undefined(&mut self, class: Class) -> Form {
        let (scalar, vector) = (self.low.number(0), self.low.words(|_| 0));
        match class {
            Class::Pred => Form::pred(scalar, false),
            Class::Word => Form::words([vector; 4]),
            Class::Wide => Form::Wides([vector; 8]),
        }
    }

    pub(super) fn constant_of(&self, form: &Form) -> Option<u64> {
        self.low.constant(form.uniform()?, Wide)
    }

    /// A word's lanes, for an operation to which all NaNs are alike.
    pub(super) fn floats(&mut self, form: &Form) -> Quarters {
        match *form {
            Form::Words { vectors, .. } | Form::Linear { vectors: Some(vectors), .. } => vectors,
            Form::Linear { bases, stride, .. } => from_fn(|quarter| {
                let before = ((quarter - self.first_quarter(quarter)) * QUARTER) as u32;
                let steps = self.low.words(|lane| stride.wrapping_mul(before + lane));
                self.low.int(Int::Add, Word, bases[quarter], steps)
            }),
            _ => unreachable!("validation saw a word"),
        }
    }

    pub(super) fn words(&mut self, form: &Form) -> Quarters {
        let vectors = self.floats(form);
        let Form::Words { is_raw: true, .. } = form else { return vectors };
        vectors.map(|vector| {
            let (is_nan, nan) =
                (self.low.vector(Vector::Compare(Word, UNORDERED), &[vector; 2]), self.low.words(|_| NAN));
            self.low.select(is_nan, nan, vector)
        })
    }

    pub(super) fn wides(&mut self, form: &Form) -> Eighths {
        match form {
            Form::Wides(vectors) | Form::Based { vectors: Some(vectors), .. } => *vectors,
            Form::Based { bases, index: None, .. } => from_fn(|eighth| self.low.splat(Wide, bases[eighth / 2])),
            Form::Based { bases, index: Some(index), .. } => self.indexed(bases, index),
            _ => unreachable!("validation saw a wide value"),
        }
    }

    fn indexed(&mut self, bases: &Quarters, index: &Index) -> Eighths {
        if let Form::Linear { bases: starts, stride, .. } = *index.form
            && starts.iter().all(|&start| self.cannot_wrap(start, stride))
        {
            return from_fn(|eighth| {
                let start = self.element(bases[eighth / 2], starts[eighth / 2], index);
                let before = (4 * eighth - self.first_quarter(eighth / 2) * QUARTER) as u32;
                let steps = self.low.wides(|lane| index.scale.wrapping_mul((stride * (before + lane)).into()));
                self.low.int(Int::Add, Wide, start, steps)
            });
        }
        let words = self.words(&index.form);
        let extended = self.widened(words, if index.is_signed { Vector::SignExtend } else { Vector::ZeroExtend });
        let scale = self.low.wides(|_| index.scale);
        from_fn(|eighth| {
            let scaled = match index.scale >> 31 == 0 && !index.scale.is_power_of_two() {
                true => self.low.vector(Vector::MulWide { is_signed: index.is_signed }, &[extended[eighth], scale]),
                false => self.low.int(Int::Mul, Wide, extended[eighth], scale),
            };
            self.low.int(Int::Add, Wide, scaled, bases[eighth / 2])
        })
    }

    /// What a based value is where its index is that scalar.
    pub(super) fn element(&mut self, base: Var, at: Var, index: &Index) -> Var {
        let at = self.low.extend(at, index.is_signed);
        let scaled = self.low.int_by(Int::Mul, Wide, at, index.scale);
        self.low.int(Int::Add, Wide, base, scaled)
    }

    /// Whether a segment that rises from `base` passes neither the largest signed word nor the largest unsigned one.
    pub(super) fn cannot_wrap(&self, base: Var, stride: u32) -> bool {
        let (bounds, rise) = (self.low.bounds(base), u64::from(stride) * u64::from(self.known.segment - 1));
        rise < 1 << bounds.zeros.min(31) || u64::from(bounds.most) + rise < 1 << 31
    }

    /// Applies an operation that widens the lower half of a vector to all of each.
    pub(super) fn widened(&mut self, words: Quarters, op: Vector) -> Eighths {
        from_fn(|eighth| {
            let whole = words[eighth / 2];
            let half = if eighth % 2 == 0 { whole } else { self.low.vector(Vector::PermuteWides(0b1110), &[whole]) };
            self.low.vector(op, &[half])
        })
    }

    /// The lower or the upper word of each lane.
    pub(super) fn halves(&mut self, wides: &Eighths, is_upper: bool) -> Quarters {
        from_fn(|quarter| {
            let choice = Vector::Shuffle(if is_upper { 0b1101_1101 } else { 0b1000_1000 });
            let mixed = self.low.vector(choice, &wides[2 * quarter..][..2]);
            self.low.vector(Vector::PermuteWides(0b1101_1000), &[mixed])
        })
    }

    /// Takes `unit` bytes from each in turn.
    pub(super) fn interleaved(&mut self, a: &[Var], b: &[Var], unit: u32) -> Vec<Var> {
        let width = if unit == 4 { Word } else { Wide };
        let pairs = a.iter().zip(b).flat_map(|(&a, &b)| {
            let unpacked = |low: &mut Builder| {
                [Vector::UnpackLow(width), Vector::UnpackHigh(width)].map(|op| low.vector(op, &[a, b]))
            };
            let halves = if unit == 16 { [a, b] } else { unpacked(&mut self.low) };
            [0x20, 0x31].map(|choice| self.low.vector(Vector::PermuteHalves(choice), &halves))
        });
        pairs.collect()
    }

    pub(super) fn joined(&mut self, low: &Quarters, high: &Quarters) -> Eighths {
        let vectors = self.interleaved(low, high, 4);
        from_fn(|eighth| vectors[eighth])
    }

    pub(super) fn bits(&self, form: &Form) -> Var {
        let Form::Pred { bits, .. } = *form else { unreachable!("validation saw a predicate") };
        bits
    }

    pub(super) fn signs(&mut self, form: &Form) -> Quarters {
        match *form {
            Form::Pred { signs: Some(signs), .. } => signs,
            Form::Pred { bits, is_uniform: true, .. } => [self.low.splat(Word, bits); 4],
            _ => self.spread(self.bits(form)),
        }
    }

    /// Moves each lane's bit to the top of its words, in the `N` vectors that a value takes.
    pub(super) fn spread<const N: usize>(&mut self, bits: Var) -> [Var; N] {
        from_fn(|vector| {
            let shifts = self.shifts_to_top(vector, N as u32);
            self.low.int(Int::ShiftLeft, Word, bits, shifts)
        })
    }

    /// For one of the vectors that hold lanes of so many bytes each.
    pub(super) fn shifts_to_top(&mut self, vector: usize, lane_bytes: u32) -> Var {
        self.low.words(|word| 31 - (32 * vector as u32 + 4 * word) / lane_bytes)
    }

    /// A predicate from the top bits of a value's lanes.
    pub(super) fn gathered_signs(&mut self, width: Width, vectors: &[Var]) -> Form {
        let mut parts: Vec<_> = vectors.iter().map(|&vector| self.low.signs(width, vector)).collect();
        while parts.len() > 1 {
            let lanes = 32 / parts.len() as u64;
            let join = |pair: &[Var]| {
                let high = self.low.int_by(Int::ShiftLeft, Word, pair[1], lanes);
                self.low.int(Int::Or, Word, pair[0], high)
            };
            parts = parts.chunks(2).map(join).collect();
        }
        Form::Pred { bits: parts[0], is_uniform: false, signs: vectors.try_into().ok() }
    }

    /// A predicate from one scalar for each quarter, of which its segment's bits count.
    pub(super) fn gathered_bits(&mut self, parts: Quarters) -> Var {
        (0..4).step_by(self.known.segment as usize / QUARTER).fold(self.low.number(0), |all, quarter| {
            let own = self.low.int_by(Int::And, Word, parts[quarter], self.segment_lanes(quarter).into());
            self.low.int(Int::Or, Word, all, own)
        })
    }

    /// The result of an operation whose arguments are each the same throughout a segment is so too.
    pub(super) fn levelled(&mut self, result: Form, args: &[Form]) -> Form {
        let Some(scalars) = args.iter().map(Form::scalars).collect::<Option<Vec<_>>>() else { return result };
        let is_split = scalars.iter().any(is_split);
        let source: [usize; 4] = from_fn(|quarter| if is_split { self.first_quarter(quarter) } else { 0 });
        match result {
            Form::Pred { bits, is_uniform: false, .. } if !is_split => {
                let first = self.low.int_by(Int::ShiftLeft, Word, bits, 31);
                Form::pred(self.low.int_by(Int::ShiftRightSigned, Word, first, 31), true)
            }
            Form::Words { .. } => {
                let all = self.words(&result);
                let vectors = source.map(|quarter| all[quarter]);
                let bases = vectors.map(|vector| self.low.pure(Op::First(Word), Kind::Scalar, &[vector]));
                Form::Linear { bases, stride: 0, vectors: Some(vectors) }
            }
            Form::Wides(all) => {
                let vectors = source.map(|quarter| all[2 * quarter]);
                let bases = vectors.map(|vector| self.low.pure(Op::First(Wide), Kind::Scalar, &[vector]));
                Form::Based { bases, index: None, vectors: Some(from_fn(|eighth| vectors[eighth / 2])) }
            }
            _ => result,
        }
    }

    /// Computes words from words: in scalars if the arguments allow that, else in vectors.
    pub(super) fn map_words<const N: usize>(
        &mut self,
        args: [&Form; N],
        op: impl Fn(&mut Builder, [Var; N]) -> Var,
    ) -> Form {
        if let Some(scalars) = all_scalars(args) {
            let bases = from_fn(|quarter| op(&mut self.low, scalars.map(|arg| arg[quarter])));
            return Form::Linear { bases, stride: 0, vectors: None };
        }
        let vectors = args.map(|arg| self.words(arg));
        Form::words(from_fn(|quarter| op(&mut self.low, vectors.map(|arg| arg[quarter]))))
    }

    pub(super) fn map_wides<const N: usize>(
        &mut self,
        args: [&Form; N],
        op: impl Fn(&mut Builder, [Var; N]) -> Var,
    ) -> Form {
        if let Some(scalars) = all_scalars(args) {
            let bases = from_fn(|quarter| op(&mut self.low, scalars.map(|arg| arg[quarter])));
            return Form::Based { bases, index: None, vectors: None };
        }
        let vectors = args.map(|arg| self.wides(arg));
        Form::Wides(from_fn(|eighth| op(&mut self.low, vectors.map(|arg| arg[eighth]))))
    }
}

pub fn all_scalars<const N: usize>(forms: [&Form; N]) -> Option<[Quarters; N]> {
    let scalars = forms.map(Form::scalars);
    scalars.iter().all(Option::is_some).then(|| scalars.map(|scalars| scalars.unwrap_or([Var::COMMON; 4])))
}
