//! Branches, loops and barriers.
//!
//! As in the interpreter, the lanes that are furthest behind run. Each block has a mask of the lanes that wait at it, and
//! after a block the code goes to the first at which any may be waiting. A branch that all lanes take alike is a plain jump.

use warploom_ir::{Edge, Flow, Terminator};

use super::carry::Role;
use super::{MOST_SHOWN, Translator};
use crate::Refusal;
use crate::low::Width::Word;
use crate::low::{Int, Label, Op, Var};
use crate::site::{Place, Reason};

/// Each case costs a comparison.
const MOST_CASES: usize = 64;

/// The blocks at which lanes may be waiting, in order.
type Waiting = Vec<usize>;

impl Translator<'_> {
    pub(super) fn blocks(&mut self) -> Result<(), Refusal> {
        self.low.assign(self.unexited, self.launched);
        for (number, block) in self.function.blocks.iter().enumerate() {
            self.enter(number);
            for &param in &block.params {
                let form = self.carrier(param, Role::Parameter, number);
                let form = form.unwrap_or_else(|| self.undefined(self.function.class(param)));
                self.define(param, form);
            }
            for instruction in &block.instructions {
                let is_done = |&result| self.is_hoisted(result) && !self.is_recomputed[result.index()];
                if !instruction.results.first().is_some_and(is_done) {
                    self.instruction(instruction);
                }
                self.at.index += 1;
            }
            self.terminator(&block.terminator);
            if self.shown > MOST_SHOWN {
                return Err(Refusal::TooLarge);
            }
        }
        self.low.label(self.end);
        self.low.effect(Op::Finish, &[]);
        Ok(())
    }

    fn enter(&mut self, block: usize) {
        self.at = Place { block, index: 0 };
        let waiting = self.waiting();
        self.lanes = if waiting.is_empty() { self.live() } else { self.pending[block] };
        self.low.label(self.labels[block][0]);
        if self.facts.may_be_empty[block] {
            let next = self.next_block(&waiting, None);
            self.low.jump_if(self.lanes, true, next);
        }
        if self.outline.tails[block].is_some() {
            self.low.label(self.labels[block][1]);
        }
    }

    pub(super) fn waiting(&self) -> Waiting {
        self.facts.waiting[self.at.block].clone()
    }

    /// The lanes that have not exited.
    pub(super) fn live(&self) -> Var {
        if self.at.block < self.facts.whole_until { self.launched } else { self.unexited }
    }

    /// The live lanes that are elsewhere.
    pub(super) fn absent(&mut self) -> Var {
        match self.live() {
            live if live == self.lanes => self.low.number(0),
            live => self.low.int(Int::Xor, Word, live, self.lanes),
        }
    }

    pub(super) fn barrier(&mut self) {
        let absent = self.absent();
        self.hand_over_if(absent);
        let after = Place { index: self.at.index + 1, ..self.at };
        let site = self.snapshot(Reason::Barrier, after, self.lanes, &[]);
        self.low.effect(Op::Barrier(site), &[]);
        // To compute a thing again is cheaper than to keep it for each warp.
        self.low.forget();
    }

    fn terminator(&mut self, end: &Terminator) {
        match end.flow {
            Flow::Jump => self.all_take(&end.edges[0]),
            Flow::Branch => {
                let condition = self.form(end.args[0]);
                match condition.uniform() {
                    Some(bits) => self.uniform_branch(bits, end),
                    None => {
                        let taken = self.low.int(Int::And, Word, self.lanes, self.bits(&condition));
                        let others = self.low.int(Int::Xor, Word, self.lanes, taken);
                        self.part(&end.edges, &[taken, others]);
                    }
                }
            }
            Flow::Switch if end.edges.len() <= MOST_CASES => {
                let index = self.form(end.args[0]);
                let cases = (0..end.edges.len() as u64).map(|case| {
                    let is_case = self.equals(&index, case);
                    self.low.int(Int::And, Word, self.lanes, is_case)
                });
                let cases: Vec<_> = cases.collect();
                let stray = cases.iter().fold(self.lanes, |left, &case| self.low.int(Int::Xor, Word, left, case));
                self.hand_over_if(stray);
                self.part(&end.edges, &cases);
            }
            Flow::Return | Flow::Exit => self.all_exit(),
            Flow::Switch | Flow::Trap => {
                self.leave(&[]);
                self.part(&end.edges, &vec![self.lanes; end.edges.len()]);
            }
        }
    }

    fn uniform_branch(&mut self, condition: Var, end: &Terminator) {
        // The edge that goes last can fall into the next block.
        let last = usize::from(end.edges[0].target.index() != self.at.block + 1);
        let otherwise = self.low.new_label();
        self.low.jump_if(condition, last == 1, otherwise);
        self.all_take(&end.edges[1 - last]);
        self.low.label(otherwise);
        self.all_take(&end.edges[last]);
    }

    fn all_take(&mut self, edge: &Edge) {
        let (target, mut waiting) = (edge.target.index(), self.waiting());
        if target <= self.at.block {
            self.jump_back(edge, self.lanes, &waiting);
        } else if self.only_exits(target) {
            self.all_exit();
        } else {
            self.join(edge, self.lanes, &mut waiting);
            self.go_on(&waiting, Some(target));
        }
    }

    /// Sends some lanes along each edge. Those that go back run first.
    fn part(&mut self, edges: &[Edge], lanes: &[Var]) {
        let (mut waiting, mut back) = (self.waiting(), None);
        let lanes: Vec<_> = lanes.iter().map(|&lanes| self.low.detach(lanes)).collect();
        for (edge, &lanes) in edges.iter().zip(&lanes) {
            match edge.target.index() {
                target if target <= self.at.block => back = Some((edge, lanes)),
                target if self.only_exits(target) => self.exit(lanes),
                _ => self.join(edge, lanes, &mut waiting),
            }
        }
        if let Some((edge, lanes)) = back {
            let out = self.low.new_label();
            self.low.jump_if(lanes, true, out);
            self.jump_back(edge, lanes, &waiting);
            self.low.label(out);
        }
        self.go_on(&waiting, None);
    }

    /// Lanes that have nothing left to do exit at once, so that no barrier has to wait for them. Whether a loop that polls
    /// gives way depends on their being there.
    fn only_exits(&self, block: usize) -> bool {
        let block = &self.function.blocks[block];
        block.instructions.is_empty()
            && matches!(block.terminator.flow, Flow::Return | Flow::Exit)
            && !self.request.polls
    }

    fn all_exit(&mut self) {
        let waiting = self.waiting();
        if !waiting.is_empty() {
            self.exit(self.lanes);
        }
        self.go_on(&waiting, None);
    }

    fn exit(&mut self, lanes: Var) {
        let from = self.outline.loops_around(self.at.block).last().unwrap_or(self.at.block + 1);
        self.facts.has_changed |= from < self.facts.whole_until && from <= self.at.block;
        self.facts.whole_until = self.facts.whole_until.min(from);
        let left = self.low.int(Int::Xor, Word, self.unexited, lanes);
        self.low.assign(self.unexited, left);
        self.low.forget();
    }

    /// Makes lanes wait at an edge's target.
    fn join(&mut self, edge: &Edge, lanes: Var, waiting: &mut Waiting) {
        let target = edge.target.index();
        let place = waiting.binary_search(&target);
        self.pass_arguments(edge, place.ok().map(|_| lanes));
        let all = if place.is_ok() { self.low.int(Int::Or, Word, self.pending[target], lanes) } else { lanes };
        self.low.assign(self.pending[target], all);
        if let Err(place) = place {
            waiting.insert(place, target);
        } else {
            self.low.forget();
        }
    }

    fn jump_back(&mut self, edge: &Edge, lanes: Var, waiting: &Waiting) {
        let head = edge.target.index();
        let is_left_for =
            |&block: &usize| self.outline.sources[block].iter().any(|it| (head..=self.at.block).contains(&it.index()));
        if waiting.iter().any(is_left_for) {
            self.facts.has_changed |= !std::mem::replace(&mut self.facts.diverges[head], true);
        }
        self.pass_arguments(edge, None);
        self.low.assign(self.pending[head], lanes);
        self.leave_waiting(head, waiting);
        let site = self.snapshot(Reason::JumpBack, Place { block: head, index: 0 }, lanes, waiting);
        self.low.effect(Op::JumpBack(self.labels[head][1], site), &[]);
    }

    /// `certain` is a block that has lanes for sure.
    fn go_on(&mut self, waiting: &Waiting, certain: Option<usize>) {
        let next = self.next_block(waiting, certain);
        self.low.effect(if next == self.end { Op::Finish } else { Op::Jump(next) }, &[]);
    }

    fn next_block(&mut self, waiting: &Waiting, certain: Option<usize>) -> Label {
        let Some((&next, later)) = waiting.split_first() else { return self.end };
        self.facts.may_be_empty[next] |= certain != Some(next);
        self.leave_waiting(next, later);
        self.labels[next][0]
    }

    /// Readies the masks for a block, which may expect lanes in more places than this path leaves them.
    fn leave_waiting(&mut self, block: usize, waiting: &[usize]) {
        let expected = &mut self.facts.waiting[block];
        for &at in waiting {
            if let Err(place) = expected.binary_search(&at) {
                expected.insert(place, at);
                self.facts.has_changed = true;
            }
        }
        let none = self.low.number(0);
        for &at in expected.iter().filter(|at| waiting.binary_search(at).is_err()) {
            self.low.assign(self.pending[at], none);
        }
    }
}
