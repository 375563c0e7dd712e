//! Loads of neighbouring elements, as of a structure's fields or in an unrolled loop. Lane by lane, they cost little more
//! together than one does alone; as whole vectors, they share a check.

use warploom_ir::op::{Access, MemoryOp, Op as IrOp, Order};
use warploom_ir::{Class, Instruction, Space};

use super::Extent;
use crate::form::Form;
use crate::layout::FAULT_AHEAD;
use crate::low::{Element, Kind, Op, Var};
use crate::site::{Member, Place, Site};
use crate::translate::Translator;

const MOST_BYTES: i64 = 16;
/// How many instructions are searched.
const REACH: usize = 64;

/// A later load that is made with the present one.
#[derive(Clone, Copy)]
pub(in crate::translate) struct Neighbour<'a> {
    pub instruction: &'a Instruction,
    pub access: Access,
    pub place: Place,
    /// Its fault would be the next to be reported.
    pub is_in_turn: bool,
}

impl<'a> Translator<'a> {
    /// Finds the present load's neighbours, and gives what covers them all.
    pub(super) fn with_neighbours(&mut self, own: Extent, instruction: &Instruction) -> Extent {
        let (access, address) = (own.access, instruction.args[0]);
        let (stride, mut is_in_turn) = (self.form(address).even_stride(), true);
        let is_plain =
            |load: &Instruction, access: Access| load.results.len() == 1 && access.order_in_effect() == Order::Weak;
        if !is_plain(instruction, access)
            || !matches!(access.space, Space::Global | Space::Generic)
            || self.function.class(address) != Class::Wide
            || stride == Some(0)
        {
            return own;
        }
        let (mut lowest, mut highest, size) =
            (i64::from(access.offset), i64::from(access.offset), i64::from(own.bytes));
        let later = self.function.blocks[self.at.block].instructions.iter().enumerate().skip(self.at.index + 1);
        for (index, instruction) in later.take(REACH) {
            let other = match instruction.op {
                IrOp::Alu(_) => continue,
                IrOp::Memory(MemoryOp::Load(other)) if is_plain(instruction, other) => other,
                _ => break,
            };
            let (offset, place) = (i64::from(other.offset), Place { index, ..self.at });
            if (instruction.args[0], other.space, other.ty.bytes()) == (address, access.space, own.bytes)
                && (offset - lowest) % size == 0
                && highest.max(offset) + size - lowest.min(offset) <= MOST_BYTES
                && !self.early.contains_key(&instruction.results[0])
                && !self.is_hoisted(instruction.results[0])
            {
                (lowest, highest) = (lowest.min(offset), highest.max(offset));
                self.neighbours.push(Neighbour { instruction, access: other, place, is_in_turn });
            } else if stride == Some(own.bytes.into()) {
                // Vectors that are loaded so far ahead would crowd the registers.
                break;
            } else {
                is_in_turn = false;
            }
        }
        let bytes = ((highest + size - lowest) as u32).next_power_of_two();
        Extent { access: Access { offset: lowest as i32, ..access }, bytes, ..own }
    }

    /// Keeps each neighbour's result, which `read` gives from its type and its place in the extent.
    pub(super) fn keep_neighbours(&mut self, extent: Extent, read: impl Fn(&mut Self, Access, u32) -> Form) {
        for Neighbour { instruction, access, is_in_turn, .. } in std::mem::take(&mut self.neighbours) {
            let form = read(self, access, access.offset.abs_diff(extent.access.offset));
            self.early.insert(instruction.results[0], (form, is_in_turn));
        }
    }

    /// What the engine is to do for the present access and its neighbours, in the lanes of `part`.
    pub(super) fn members(&mut self, extent: Extent, instruction: &Instruction, part: u32) -> Vec<Member> {
        self.neighbours.iter_mut().for_each(|neighbour| neighbour.is_in_turn &= part == u32::MAX);
        let own = match instruction.op {
            IrOp::Memory(MemoryOp::Load(access)) => access,
            _ => extent.access,
        };
        let first = Neighbour { instruction, access: own, place: self.at, is_in_turn: true };
        let all = [first].into_iter().chain(self.neighbours.clone()).map(|it| {
            let (mut group, results) = self.operands(it.instruction);
            group.place = it.place;
            Member { group, results, byte: it.access.offset.abs_diff(extent.access.offset), is_in_turn: it.is_in_turn }
        });
        all.collect()
    }

    /// The result of a load that has been made with an earlier one. If it has faulted, the engine now repeats it.
    pub(super) fn take_early(&mut self, instruction: &Instruction) -> Option<Form> {
        let (form, is_in_turn) = self.early.remove(instruction.results.first()?)?;
        if is_in_turn {
            return Some(form);
        }
        let (group, _) = self.operands(instruction);
        let site = self.site(Site::Perform { group, results: Vec::new() });
        let is_ahead = self.low.load(Kind::Scalar, Element::WORD, Var::COMMON, FAULT_AHEAD);
        self.low.effect(Op::Assist(site), &[is_ahead]);
        Some(form)
    }
}
