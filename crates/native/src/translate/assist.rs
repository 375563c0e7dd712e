//! Leaving an instruction, or the whole block, to the engine.

use std::array::from_fn;

use warploom_ir::{Class, Instruction, Value};

use super::Translator;
use crate::form::Form;
use crate::layout::{RESULTS, ROW_BYTES};
use crate::low::{Element, Kind, Op, SiteId, Var, Width};
use crate::site::{Group, Place, Reason, Site};

impl Translator<'_> {
    pub(super) fn site(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        self.sites.len() as SiteId - 1
    }

    /// The present lanes with the instruction's arguments, and its results.
    pub(super) fn operands(&mut self, instruction: &Instruction) -> (Group, Vec<(Value, Class)>) {
        let args: Vec<_> = instruction.args.iter().copied().filter(|&arg| !self.is_hoisted(arg)).collect();
        let values = args.into_iter().map(|arg| (arg, self.form(arg))).collect();
        let results = instruction.results.iter().map(|&result| (result, self.function.class(result))).collect();
        (Group { place: self.at, lanes: self.lanes, values }, results)
    }

    /// Has the engine execute an instruction that cannot make lanes wait.
    pub(super) fn perform(&mut self, instruction: &Instruction) -> Vec<Form> {
        let (group, results) = self.operands(instruction);
        let classes: Vec<_> = results.iter().map(|result| result.1).collect();
        let site = self.site(Site::Perform { group, results });
        self.low.effect(Op::Assist(site), &[]);
        (0..).zip(classes).map(|(index, class)| self.row_at(RESULTS + index * ROW_BYTES, class)).collect()
    }

    /// Reads a row of the common area.
    pub(super) fn row_at(&mut self, offset: i32, class: Class) -> Form {
        let mut vector =
            |index: usize| self.low.load(Kind::Vector, Element::WORD, Var::COMMON, offset + 32 * index as i32);
        match class {
            Class::Word => Form::words(from_fn(&mut vector)),
            Class::Wide => Form::Wides(from_fn(&mut vector)),
            Class::Pred => Form::pred(self.low.load(Kind::Scalar, Element::WORD, Var::COMMON, offset), false),
        }
    }

    /// The interpreter goes on from this instruction. Returns stand-ins for its results.
    pub(super) fn hand_over(&mut self, instruction: &Instruction) -> Vec<Form> {
        self.leave(&[]);
        instruction.results.iter().map(|&result| self.undefined(self.function.class(result))).collect()
    }

    /// The same, unless the scalar is zero.
    pub(super) fn hand_over_if(&mut self, condition: Var) {
        if self.low.constant(condition, Width::Word) != Some(0) {
            self.leave(&[condition]);
        }
    }

    pub(super) fn leave(&mut self, condition: &[Var]) {
        let site = self.snapshot(Reason::HandOver, self.at, self.lanes, &self.waiting());
        self.low.effect(Op::Leave(site), condition);
    }

    pub(super) fn snapshot(&mut self, reason: Reason, place: Place, lanes: Var, waiting: &[usize]) -> SiteId {
        let others: Vec<_> = waiting.iter().map(|&block| (Place { block, index: 0 }, self.pending[block])).collect();
        let groups = [(place, lanes)].into_iter().chain(others).map(|(place, lanes)| {
            let live = self.outline.live_at(self.function, place);
            self.shown += live.len() + 1;
            // Where a value has no form yet, no lanes can be waiting either.
            let values = live.into_iter().filter_map(|value| Some((value, self.form_in(value, place.block)?)));
            Group { place, lanes, values: values.collect() }
        });
        let groups = groups.collect();
        self.site(Site::Snapshot { reason, groups, live: self.live() })
    }
}
