//! Shuffles and votes whose members are all there. If some are not, the interpreter sees to the waiting.

use std::array::from_fn;

use warploom_ir::op::{Collective, ShuffleMode, VoteMode};
use warploom_ir::{Class, Instruction};

use super::Translator;
use crate::QUARTER;
use crate::form::{Form, Quarters};
use crate::layout::{OFFSETS, STAGING};
use crate::low::Width::Word;
use crate::low::{Bits, Builder, Element, Int, Kind, Op, Spacing, Var, Vector};

impl Translator<'_> {
    pub(super) fn collective(&mut self, op: Collective, instruction: &Instruction) -> Option<Vec<Form>> {
        let args: Vec<_> = instruction.args.iter().map(|&arg| self.form(arg)).collect();
        let (members, mut missing) = (args[0].uniform(), self.absent());
        if let Some(members) = members {
            let members = self.low.low(members);
            missing = self.low.int(Int::And, Word, missing, members);
        }
        self.hand_over_if(missing);
        let (low, lanes) = (&mut self.low, self.lanes);
        let votes = match (op, args.get(1)) {
            (Collective::Sync, _) => return Some(Vec::new()),
            (Collective::Shuffle(mode), _) => return Some(self.shuffle(mode, &args[1], &args[2], &args[3])),
            (_, Some(&Form::Pred { bits, .. })) if members.is_some() => low.int(Int::And, Word, bits, lanes),
            _ => return None,
        };
        let (all, none) = (low.int(Int::Equal, Word, votes, lanes), low.int_by(Int::Equal, Word, votes, 0));
        Some(vec![match op {
            Collective::Vote(VoteMode::All) => Form::pred(all, true),
            Collective::Vote(VoteMode::Any) => Form::pred(low.not(none), true),
            Collective::Vote(VoteMode::Uniform) => Form::pred(low.int(Int::Or, Word, all, none), true),
            _ if self.function.class(instruction.results[0]) == Class::Wide => Form::wide(low.detach(votes)),
            _ => Form::word(low.detach(votes)),
        }])
    }

    fn shuffle(&mut self, mode: ShuffleMode, value: &Form, wanted: &Form, control: &Form) -> Vec<Form> {
        let (offered, [wanted, control]) = (self.floats(value), [wanted, control].map(|form| self.words(form)));
        let found: [_; 4] = from_fn(|quarter| {
            let own = self.low.words(|lane| (quarter * QUARTER) as u32 + lane);
            source_lanes(&mut self.low, mode, own, wanted[quarter], control[quarter])
        });
        let vectors = match found.map(|(sources, _)| self.low.lanes_of(sources)) {
            [Some(a), Some(b), Some(c), Some(d)] => [a, b, c, d].map(|sources| self.permuted(&offered, sources)),
            _ => {
                let offsets = found.map(|(sources, _)| self.low.int_by(Int::ShiftLeft, Word, sources, 2));
                self.low.stage(STAGING, &offered);
                self.low.stage(OFFSETS, &offsets);
                let (element, spacing) = (Element::WORD, Spacing::Listed);
                let gather =
                    |quarter| Op::Gather { element, spacing, first: (quarter * QUARTER) as u32, offset: STAGING };
                from_fn(|quarter| self.low.pure(gather(quarter), Kind::Vector, &[Var::COMMON]))
            }
        };
        let is_raw = matches!(value, Form::Words { is_raw: true, .. });
        vec![Form::Words { vectors, is_raw }, self.gathered_signs(Word, &found.map(|(_, is_in_range)| is_in_range))]
    }

    fn permuted(&mut self, offered: &Quarters, sources: Bits) -> Var {
        let places = self.low.words(|lane| sources[lane as usize] % QUARTER as u32);
        let is_in_place = (0..).zip(sources).all(|(lane, source)| source % QUARTER as u32 == lane);
        let mut result = None;
        for (quarter, &vector) in offered.iter().enumerate() {
            let from_here = |lane: usize| u8::from(sources[lane] as usize / QUARTER == quarter) << lane;
            if let lanes @ 1.. = (0..QUARTER).map(from_here).sum() {
                let moved = if is_in_place { vector } else { self.low.vector(Vector::PermuteWords, &[places, vector]) };
                result = Some(result.map_or(moved, |so_far| self.low.vector(Vector::Blend(lanes), &[so_far, moved])));
            }
        }
        result.expect("each lane reads one of the warp's")
    }
}

/// The lane that each reads, which is its own if the one that it wants is out of range, and whether that is in range.
fn source_lanes(low: &mut Builder, mode: ShuffleMode, own: Var, wanted: Var, control: Var) -> (Var, Var) {
    let shifted = low.int_by(Int::ShiftRight, Word, control, 8);
    let [wanted, clamp, segment] = [wanted, control, shifted].map(|var| low.int_by(Int::And, Word, var, 31));
    let in_segment = |low: &mut Builder, lane| {
        let (start, within) = (low.int(Int::And, Word, own, segment), low.without(lane, segment));
        low.int(Int::Or, Word, start, within)
    };
    let bound = in_segment(low, clamp);
    let source = match mode {
        ShuffleMode::Up => low.int(Int::Sub, Word, own, wanted),
        ShuffleMode::Down => low.int(Int::Add, Word, own, wanted),
        ShuffleMode::Butterfly => low.int(Int::Xor, Word, own, wanted),
        ShuffleMode::Index => in_segment(low, wanted),
    };
    let (high, lower) = if mode == ShuffleMode::Up { (bound, source) } else { (source, bound) };
    let is_outside = low.int(Int::Greater, Word, high, lower);
    (low.select(is_outside, own, source), low.not(is_outside))
}
