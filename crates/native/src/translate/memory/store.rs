//! Stores and atomics. Inactive lanes write nothing to global memory, not even what was there: another host thread may own it.

use warploom_ir::op::{Access, AtomicOp};
use warploom_ir::{Instruction, Space, Type};

use super::{Places, STACK_ROW};
use crate::form::Form;
use crate::layout::{OFFSETS, PACKED, STAGING};
use crate::low::Width::{Wide, Word};
use crate::low::{Int, Op, Spacing, Var, Vector};
use crate::translate::Translator;
use crate::{LANES, QUARTER};

impl Translator<'_> {
    pub(in crate::translate) fn store(&mut self, access: Access, instruction: &Instruction) -> Option<Vec<Form>> {
        let elements: Vec<_> = instruction.args[1..].iter().map(|&arg| self.form(arg)).collect();
        let extent = self.extent(access, elements.len(), true)?;
        self.count_effect(access);
        let (mut columns, mut bytes) = (self.columns(access.ty, &elements), access.ty.bytes().max(4));
        if access.space == Space::Local {
            let places = self.locate(extent, instruction, u32::MAX, false);
            if bytes == 8 {
                let wides = columns.iter().filter_map(|column| column[..].try_into().ok());
                columns =
                    wides.flat_map(|it| [false, true].map(|is_upper| self.halves(it, is_upper).to_vec())).collect();
            }
            (0..).zip(columns).for_each(|(word, column)| self.write(places, 4, &column, word * STACK_ROW as i32, true));
            return Some(Vec::new());
        }
        while columns.len() > 1 {
            columns = columns.chunks(2).map(|pair| self.interleaved(&pair[0], &pair[1], bytes)).collect();
            bytes *= 2;
        }
        // Of two lanes with one address the later wins, also if the engine stores for just one of them.
        for quarter in (0..4).step_by(self.known.segment as usize / QUARTER) {
            let places = self.locate(extent, instruction, self.segment_lanes(quarter), false);
            self.write(places, extent.bytes, &columns[0], 0, matches!(access.space, Space::Shared | Space::Cluster));
            if let Places::Listed(_) | Places::Even { part: u32::MAX, .. } = places {
                break;
            }
        }
        Some(Vec::new())
    }

    /// The vectors of each word or wide element. Smaller ones are packed into words.
    fn columns(&mut self, ty: Type, elements: &[Form]) -> Vec<Vec<Var>> {
        if ty.bytes() == 8 {
            return elements.iter().map(|element| self.wides(element).into()).collect();
        }
        let words = elements.chunks(4 / ty.bytes() as usize).map(|parts| {
            let packed = parts.iter().rev().cloned().reduce(|upper, lower| {
                let upper = self.word_by(Int::ShiftLeft, &upper, ty.bits());
                let lower = self.word_by(Int::And, &lower, (1 << ty.bits()) - 1);
                self.word(Int::Or, &upper, &lower)
            });
            self.words(&packed.expect("a chunk is not empty")).into()
        });
        words.collect()
    }

    /// `vectors` holds one lane after another, each with a word or more, of which it stores `bytes`.
    fn write(&mut self, places: Places, bytes: u32, vectors: &[Var], by: i32, is_private: bool) {
        let lanes = self.lanes;
        match places {
            Places::Even { starts, stride, part } if stride == bytes && bytes >= 4 => {
                let (per_quarter, per_vector) = (vectors.len() / 4, LANES / vectors.len());
                for (index, &vector) in
                    vectors.iter().enumerate().filter(|(index, _)| part >> (index * per_vector) & 1 != 0)
                {
                    let (pointer, start) = starts[index / per_quarter];
                    let offset = start + by + 32 * (index % per_quarter) as i32;
                    if self.low.constant(lanes, Word) == Some(Word.ones()) {
                        self.low.effect(Op::Store(offset), &[pointer, vector]);
                    } else {
                        let (part, shifts) =
                            (((1 << per_vector) - 1) << (index * per_vector), self.shifts_to_top(index, bytes));
                        self.low.effect(Op::StoreSome { offset, part, is_private }, &[pointer, vector, lanes, shifts]);
                    }
                }
            }
            Places::Even { starts, stride, part } => {
                if part & 1 != 0 {
                    self.low.stage(STAGING, vectors);
                    if stride == bytes {
                        self.stage_packed(vectors, bytes);
                    }
                }
                let firsts = (0..4).step_by(self.known.segment as usize / QUARTER);
                for quarter in firsts.filter(|quarter| part >> (quarter * QUARTER) & 1 != 0) {
                    let (pointer, start) = starts[quarter];
                    let (part, offset) =
                        (self.segment_lanes(quarter), start + by - (quarter * QUARTER) as i32 * stride as i32);
                    self.low.effect(
                        Op::Scatter { bytes, spacing: Spacing::Stride(stride), part, offset },
                        &[pointer, lanes],
                    );
                }
            }
            Places::Listed(pointer) => {
                self.low.stage(STAGING, vectors);
                let args = [pointer, lanes, self.low.words(|lane| 4 * lane)];
                let scatter = Op::Scatter { bytes, spacing: Spacing::Listed, part: u32::MAX, offset: by };
                self.low.effect(scatter, &args[..if bytes == 4 { 3 } else { 2 }]);
            }
        }
    }

    /// The lowest one or two bytes of each lane.
    fn stage_packed(&mut self, vectors: &[Var], bytes: u32) {
        let low = &mut self.low;
        let cut: Vec<_> = vectors.iter().map(|&it| low.int_by(Int::And, Word, it, (1 << (8 * bytes)) - 1)).collect();
        let halves = [&cut[..2], &cut[2..]].map(|pair| low.vector(Vector::PackWords, pair));
        // Each half of a vector is packed on its own.
        let packed = if bytes == 2 {
            halves.map(|it| low.vector(Vector::PermuteWides(0b1101_1000), &[it])).to_vec()
        } else {
            let (mixed, order) = (low.vector(Vector::PackHalves, &halves), low.words(|word| word / 2 + word % 2 * 4));
            vec![low.vector(Vector::PermuteWords, &[order, mixed])]
        };
        low.stage(PACKED, &packed);
    }

    /// One whose result is used could be polling, which the engine has to see.
    pub(in crate::translate) fn atomic(
        &mut self,
        op: AtomicOp,
        access: Access,
        instruction: &Instruction,
    ) -> Option<Vec<Form>> {
        if !instruction.results.is_empty() || !matches!(access.space, Space::Global | Space::Shared) {
            return None;
        }
        let update = (self.request.updater)(op, access.ty, access.space == Space::Global)?;
        let extent = self.extent(access, 1, true)?;
        if self.outline.has_loop_from(self.at.block) {
            self.low.effect(Op::CountEffect, &[]);
        }
        let Places::Listed(pointer) = self.locate(extent, instruction, u32::MAX, true) else {
            unreachable!("a list was asked for")
        };
        let operand = self.form(instruction.args[1]);
        self.stage_row(STAGING, &operand);
        let [offsets, operands] = [OFFSETS, STAGING].map(|at| self.low.int_by(Int::Add, Wide, Var::COMMON, at as u64));
        self.low.effect(Op::Call(update as usize), &[pointer, offsets, operands, self.lanes]);
        Some(Vec::new())
    }
}
