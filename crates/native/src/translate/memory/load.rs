//! Loads: broadcasts, whole vectors, or lane by lane.

use std::array::from_fn;

use warploom_ir::op::Access;
use warploom_ir::{Instruction, Space, Type};

use super::{Extent, Places, STACK_ROW};
use crate::QUARTER;
use crate::form::{Eighths, Form, Quarters};
use crate::layout::OFFSETS;
use crate::low::Width::{Wide, Word};
use crate::low::{Element, Int, Kind, Op, Spacing, Var, Vector};
use crate::translate::Translator;

impl Translator<'_> {
    pub(in crate::translate) fn load(&mut self, access: Access, instruction: &Instruction) -> Option<Vec<Form>> {
        let (ty, count) = (access.ty, instruction.results.len() as u32);
        if let Some(form) = self.take_early(instruction) {
            return Some(vec![form]);
        }
        let own = self.extent(access, count as usize, false)?;
        let extent = self.with_neighbours(own, instruction);
        let places = self.locate(extent, instruction, u32::MAX, false);
        self.may_be_consecutive = match self.form(instruction.args[0]) {
            Form::Based { index: Some(index), .. } => index.value.is_none_or(|value| !self.gathered.contains(&value)),
            _ => true,
        };
        if let Places::Listed(_) = places {
            let all = self.neighbours.iter().map(|it| it.instruction).chain([instruction]);
            self.gathered.extend(all.flat_map(|it| &it.results));
        }
        let read = |this: &mut Self, access: Access, byte| this.element_at(places, extent, access.ty, byte);
        let first = access.offset.abs_diff(extent.access.offset);
        let results = (0..count).map(|index| read(self, access, first + index * ty.bytes())).collect();
        self.keep_neighbours(extent, read);
        Some(results)
    }

    /// The elements of one extent share their loads, since the builder computes nothing twice.
    fn element_at(&mut self, places: Places, extent: Extent, ty: Type, byte: u32) -> Form {
        let (access, element) = (extent.access, element_of(ty));
        if let Places::Even { starts, stride: 0, .. } = places {
            return self.broadcast(starts, element, byte as i32);
        }
        if let Places::Even { stride, .. } = places
            && stride == element.bytes
            && access.space != Space::Local
        {
            return if stride == 8 {
                Form::Wides(self.vectors(places, element, byte))
            } else {
                Form::words(self.vectors(places, element, byte))
            };
        }
        let words: Vec<Quarters> = match (extent.bytes, ty.bytes()) {
            _ if access.space == Space::Local => {
                (0..extent.bytes / 4).map(|word| self.vectors(places, Element::WORD, word * STACK_ROW)).collect()
            }
            (8, 8) => return Form::Wides(self.vectors(places, element, 0)),
            (_, 8) => return Form::Wides(self.two_wides(places, byte / 16 * 16)[byte as usize / 8 % 2]),
            (all, own) if all == own => return Form::words(self.vectors(places, element, 0)),
            (bytes @ ..=4, _) => vec![self.vectors(places, Element { bytes, is_signed: false }, 0)],
            (8, _) => {
                let pairs = self.vectors(places, Element::WIDE, 0);
                vec![self.halves(&pairs, false), self.halves(&pairs, true)]
            }
            (all, _) => (0..all / 16).flat_map(|half| self.four_words(places, 16 * half)).collect(),
        };
        self.element_among(&words, ty, byte)
    }

    fn element_among(&mut self, words: &[Quarters], ty: Type, byte: u32) -> Form {
        let word = byte as usize / 4;
        if ty.bytes() == 8 {
            return Form::Wides(self.joined(&words[word], &words[word + 1]));
        }
        let shifted = self.word_by(Int::ShiftRight, &Form::words(words[word]), byte % 4 * 8);
        self.narrowed(&shifted, ty)
    }

    fn broadcast(&mut self, starts: [(Var, i32); 4], element: Element, by: i32) -> Form {
        let bases = starts.map(|(pointer, offset)| self.low.load(Kind::Scalar, element, pointer, offset + by));
        let width = if element.bytes == 8 { Wide } else { Word };
        let splats =
            starts.map(|(pointer, offset)| self.low.pure(Op::LoadSplat(width, offset + by), Kind::Vector, &[pointer]));
        match element.bytes {
            8 => Form::Based { bases, index: None, vectors: Some(from_fn(|eighth| splats[eighth / 2])) },
            bytes => Form::Linear { bases, stride: 0, vectors: Some(splats).filter(|_| bytes == 4) },
        }
    }

    /// One element of each lane, `by` bytes into it.
    fn vectors<const N: usize>(&mut self, places: Places, element: Element, by: u32) -> [Var; N] {
        from_fn(|vector| {
            let first = (vector * 4 * QUARTER / N) as u32;
            match places {
                Places::Even { stride, .. } => {
                    let (pointer, offset) = self.lane_at(places, first, by);
                    if stride == element.bytes {
                        return self.low.load(Kind::Vector, element, pointer, offset);
                    }
                    let gather = Op::Gather { element, spacing: Spacing::Stride(stride), first: 0, offset };
                    self.low.pure(gather, Kind::Vector, &[pointer])
                }
                Places::Listed(pointer) => {
                    let gather = Op::Gather { element, spacing: Spacing::Listed, first, offset: by as i32 };
                    let args = [pointer, self.low.words(|lane| lane * element.bytes)];
                    self.low.pure(gather, Kind::Vector, &args[..if N == 4 && self.may_be_consecutive { 2 } else { 1 }])
                }
            }
        })
    }

    fn lane_at(&mut self, places: Places, lane: u32, by: u32) -> (Var, i32) {
        match places {
            Places::Even { starts, stride, .. } => {
                let (pointer, offset) = starts[lane as usize / QUARTER];
                (pointer, offset + (lane % QUARTER as u32 * stride + by) as i32)
            }
            Places::Listed(pointer) => {
                let offset = self.low.load(Kind::Scalar, Element::WORD, Var::COMMON, OFFSETS + 4 * lane as i32);
                (self.low.int(Int::Add, Wide, pointer, offset), by as i32)
            }
        }
    }

    /// 16 bytes of each of two lanes.
    fn two_lanes(&mut self, places: Places, lanes: [u32; 2], by: u32) -> Var {
        let [low, high] = lanes.map(|lane| self.lane_at(places, lane, by));
        self.low.pure(Op::LoadHalves([low.1, high.1]), Kind::Vector, &[low.0, high.0])
    }

    fn two_wides(&mut self, places: Places, by: u32) -> [Eighths; 2] {
        let eighths: [[Var; 2]; 8] = from_fn(|eighth| {
            let pairs =
                [0, 1].map(|lane| 4 * eighth as u32 + lane).map(|lane| self.two_lanes(places, [lane, lane + 2], by));
            [Vector::UnpackLow(Wide), Vector::UnpackHigh(Wide)].map(|op| self.low.vector(op, &pairs))
        });
        from_fn(|element| eighths.map(|elements| elements[element]))
    }

    fn four_words(&mut self, places: Places, by: u32) -> [Quarters; 4] {
        let quarters: [[Var; 4]; 4] = from_fn(|quarter| {
            let lanes = from_fn(|lane| (quarter * QUARTER + lane) as u32);
            let pairs: [Var; 4] = lanes.map(|lane| self.two_lanes(places, [lane, lane + 4], by));
            let halves = [Vector::UnpackLow(Word), Vector::UnpackHigh(Word)]
                .map(|op| [self.low.vector(op, &pairs[..2]), self.low.vector(op, &pairs[2..])]);
            let ops = [Vector::UnpackLow(Wide), Vector::UnpackHigh(Wide)];
            from_fn(|element| self.low.vector(ops[element % 2], &halves[element / 2]))
        });
        from_fn(|element| quarters.map(|elements| elements[element]))
    }
}

fn element_of(ty: Type) -> Element {
    Element { bytes: ty.bytes(), is_signed: matches!(ty, Type::S8 | Type::S16) }
}
