//! Values that pass along edges, or out of loops that lanes leave one by one.
//!
//! An instruction computes all lanes, active or not. Only here are lanes masked, where some of them must keep what they had.

use std::array::from_fn;
use std::sync::Arc;

use warploom_ir::{Edge, Value};

use super::Translator;
use super::lanes::NAN;
use crate::form::{Form, Index, is_split};
use crate::low::Width::Word;
use crate::low::{Bounds, Int, Kind, Origin, Var};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Parameter,
    /// What a value was when each lane last computed it.
    Latest,
}

/// A [`Form`] without its variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Pred {
        is_uniform: bool,
    },
    Linear {
        stride: u32,
        is_split: bool,
        zeros: u32,
    },
    /// `has_exact` says that some source's NaNs have to keep their bits.
    Words {
        has_raw: bool,
        has_exact: bool,
    },
    Based {
        is_split: bool,
        index: Option<(Value, bool, u64)>,
    },
    Wides,
}

impl Shape {
    /// One that holds both. Which NaNs words hold is left to the next time that each of them is seen.
    fn or(self, other: Shape) -> Shape {
        use Shape::*;
        match (self, other) {
            (Pred { is_uniform: a }, Pred { is_uniform: b }) => Pred { is_uniform: a && b },
            (Linear { stride, is_split: a, zeros: z }, Linear { stride: other, is_split: b, zeros })
                if stride == other =>
            {
                Linear { stride, is_split: a || b, zeros: zeros.min(z) }
            }
            (Words { has_raw: a, has_exact: b }, Words { has_raw: c, has_exact: d }) => {
                Words { has_raw: a || c, has_exact: b || d }
            }
            (words @ Words { .. }, _) | (_, words @ Words { .. }) => words,
            (Linear { .. }, _) => Words { has_raw: false, has_exact: false },
            (Based { is_split: a, index }, Based { is_split: b, index: other }) if index == other => {
                Based { is_split: a || b, index }
            }
            _ => Wides,
        }
    }
}

impl Translator<'_> {
    /// `None` if nothing has defined it yet.
    pub(super) fn form_in(&mut self, value: Value, block: usize) -> Option<Form> {
        if let Some(bits) = self.function.constant(value) {
            return Some(self.constant(self.function.class(value), bits));
        }
        // It has no such carrier in the pass that finds its loop to diverge.
        let latest =
            self.loop_left(value).filter(|&tail| block > tail).and_then(|_| self.carrier(value, Role::Latest, block));
        latest.or_else(|| self.forms[value.index()].clone()).or_else(|| self.carrier(value, Role::Parameter, block))
    }

    /// The last block of the innermost loop around a value's definition that lanes leave one by one.
    fn loop_left(&self, value: Value) -> Option<usize> {
        let mut heads = self.outline.loops_around(self.outline.homes[value.index()]);
        let head = heads.find(|&head| self.facts.diverges[head] && !self.is_hoisted(value))?;
        self.outline.tails[head]
    }

    pub(super) fn define(&mut self, value: Value, form: Form) {
        if self.loop_left(value).is_some_and(|tail| self.outline.last_uses[value.index()] > tail) {
            for (variable, new) in self.writes(value, Role::Latest, &form, self.at.block, Some(self.lanes)) {
                self.low.assign(variable, new);
            }
        }
        self.forms[value.index()] = Some(form);
    }

    /// Gives a block's parameters an edge's arguments. With `only`, other lanes are already waiting there.
    pub(super) fn pass_arguments(&mut self, edge: &Edge, only: Option<Var>) {
        let (target, mut writes) = (edge.target.index(), Vec::new());
        for (&param, &arg) in self.function.blocks[target].params.iter().zip(&edge.args) {
            let form = self.form(arg);
            writes.extend(self.writes(param, Role::Parameter, &form, target, only));
        }
        // They all take place at once.
        writes.retain(|(variable, new)| variable != new);
        let variables: rustc_hash::FxHashSet<_> = writes.iter().map(|write| write.0).collect();
        for (_, new) in writes.iter_mut().filter(|(_, new)| variables.contains(new)) {
            *new = self.low.detach(*new);
        }
        writes.into_iter().for_each(|(variable, new)| self.low.assign(variable, new));
    }

    fn writes(&mut self, value: Value, role: Role, form: &Form, block: usize, only: Option<Var>) -> Vec<(Var, Var)> {
        let before = self.facts.shapes.get(&(value, role)).copied();
        let mut shape = self.shape_of(form, block, only.is_some());
        shape = before.map_or(shape, |before| before.or(shape));
        if let Shape::Words { .. } = shape {
            shape = shape.or(self.shape_of(form, block, true));
        }
        if before != Some(shape) {
            // The first sight of it comes before any code that depends on it, unless that is a snapshot in a loop.
            self.facts.has_changed |= before.is_some() || only.is_some();
            self.facts.shapes.insert((value, role), shape);
            self.carriers.remove(&(value, role));
        }
        let Some(carrier) = self.carrier(value, role, block) else { return Vec::new() };
        let (variables, new): (Vec<Var>, Vec<Var>) = match (&carrier, form) {
            (&Form::Pred { bits, .. }, _) => (vec![bits], vec![self.bits(form)]),
            (Form::Linear { bases: to, .. }, Form::Linear { bases: from, .. })
            | (Form::Based { bases: to, .. }, Form::Based { bases: from, .. }) => {
                (0..4).filter(|&quarter| !to[..quarter].contains(&to[quarter])).map(|it| (to[it], from[it])).unzip()
            }
            (Form::Words { vectors, is_raw: true }, _) => (vectors.into(), self.floats(form).into()),
            (Form::Words { vectors, .. }, _) => (vectors.into(), self.words(form).into()),
            _ => (carrier.essentials().into_vec(), self.wides(form).into()),
        };
        let masks: Vec<Var> = match (only, variables.len()) {
            (None, _) => return variables.into_iter().zip(new).collect(),
            (Some(lanes), 1) => {
                let (kept, taken) =
                    (self.low.without(variables[0], lanes), self.low.int(Int::And, Word, new[0], lanes));
                return vec![(variables[0], self.low.int(Int::Or, Word, kept, taken))];
            }
            (Some(lanes), 4) => self.spread::<4>(lanes).into(),
            (Some(lanes), _) => self.spread::<8>(lanes).into(),
        };
        let blends = variables.into_iter().zip(new).zip(masks);
        blends.map(|((variable, new), mask)| (variable, self.low.select(mask, new, variable))).collect()
    }

    /// As it can be carried to that block. What `is_mixed` with other lanes' values takes vectors.
    fn shape_of(&self, form: &Form, block: usize, is_mixed: bool) -> Shape {
        match form {
            &Form::Pred { is_uniform, .. } => Shape::Pred { is_uniform: is_uniform && !is_mixed },
            &Form::Linear { ref bases, stride, .. } if !is_mixed => {
                // Few steps keep the passes few: those of a word's and of a segment's alignment.
                let zeros = bases.iter().map(|&base| self.low.bounds(base).zeros).min().unwrap_or(0);
                let zeros = [5, 2].into_iter().find(|&step| zeros >= step).unwrap_or(0);
                Shape::Linear { stride, is_split: is_split(bases), zeros }
            }
            Form::Linear { .. } => Shape::Words { has_raw: false, has_exact: !self.is_raw_already(form) },
            &Form::Words { is_raw, .. } => Shape::Words { has_raw: is_raw, has_exact: !is_raw },
            Form::Based { bases, index: None, .. } if !is_mixed => {
                Shape::Based { is_split: is_split(bases), index: None }
            }
            &Form::Based { ref bases, index: Some(Index { value: Some(value), is_signed, scale, .. }), .. }
                if !is_mixed && self.is_index_at_hand(value, block) =>
            {
                Shape::Based { is_split: is_split(bases), index: Some((value, is_signed, scale)) }
            }
            _ => Shape::Wides,
        }
    }

    fn is_index_at_hand(&self, value: Value, block: usize) -> bool {
        self.loop_left(value).is_none_or(|tail| block <= tail || self.outline.last_uses[value.index()] > tail)
    }

    /// Whether any NaN in it may be taken for the GPU's one.
    pub(super) fn is_raw_already(&self, form: &Form) -> bool {
        let is_harmless = |bits| bits == u64::from(NAN) || !f32::from_bits(bits as u32).is_nan();
        matches!(form, Form::Words { is_raw: true, .. }) || self.constant_of(form).is_some_and(is_harmless)
    }

    /// The variables that carry a value, as seen from a block.
    pub(super) fn carrier(&mut self, value: Value, role: Role, block: usize) -> Option<Form> {
        let shape = *self.facts.shapes.get(&(value, role))?;
        let mut form = match self.carriers.get(&(value, role)) {
            Some(form) => form.clone(),
            None => self.variables_for(shape),
        };
        self.carriers.insert((value, role), form.clone());
        if let (Form::Based { index, .. }, Shape::Based { index: Some((value, is_signed, scale)), .. }) =
            (&mut form, shape)
        {
            *index = Some(Index { form: Arc::new(self.form_in(value, block)?), value: Some(value), is_signed, scale });
        }
        Some(form)
    }

    fn variables_for(&mut self, shape: Shape) -> Form {
        let bases = |this: &mut Self, is_split: bool, zeros| {
            let all: [Var; 4] =
                from_fn(|_| this.low.var(Kind::Scalar, Origin::Assigned, Bounds { zeros, ..Bounds::NONE }));
            from_fn(|quarter| all[if is_split { this.first_quarter(quarter) } else { 0 }])
        };
        match shape {
            Shape::Pred { is_uniform } => Form::pred(self.low.variable(Kind::Scalar), is_uniform),
            Shape::Linear { stride, is_split, zeros } => {
                Form::Linear { bases: bases(self, is_split, zeros), stride, vectors: None }
            }
            Shape::Words { has_raw, has_exact } => {
                Form::Words { vectors: from_fn(|_| self.low.variable(Kind::Vector)), is_raw: has_raw && !has_exact }
            }
            Shape::Based { is_split, .. } => {
                Form::Based { bases: bases(self, is_split, 0), index: None, vectors: None }
            }
            Shape::Wides => Form::Wides(from_fn(|_| self.low.variable(Kind::Vector))),
        }
    }
}
