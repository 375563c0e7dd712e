//! Values that are the same in every block become constants of each warp.

use std::array::from_fn;

use warploom_ir::analysis::Varies;
use warploom_ir::op::Op;
use warploom_ir::{Class, Value};

use super::Translator;
use crate::form::{Form, is_split};
use crate::low::{Bits, Bounds, Kind, Origin, Var};
use crate::{LANES, QUARTER};

impl Translator<'_> {
    pub(super) fn hoist(&mut self) {
        for instruction in self.function.instructions() {
            for &result in &instruction.results {
                let form = match (self.request.varies[result.index()], self.known.of(result), instruction.op) {
                    (Varies::ByBlock | Varies::Freely, ..) => continue,
                    (_, Some(table), _) if self.is_tabled(result, table) => self.tabled(result, table),
                    (Varies::Never, ..) => self.read_uniform(result),
                    // The arithmetic is translated only for the form that it gives.
                    (_, _, Op::Alu(op)) => {
                        let form = self.arithmetic(op, instruction);
                        self.read_like(result, form)
                    }
                    _ => {
                        let form = self.undefined(self.function.class(result));
                        self.read_like(result, form)
                    }
                };
                self.forms[result.index()] = Some(form);
            }
        }
        self.low.code.insts.clear();
        self.low.forget();
        self.sites.clear();
    }

    /// A wide value that varies is better known as a base and an index.
    fn is_tabled(&self, value: Value, table: &[u64]) -> bool {
        self.function.class(value) != Class::Wide || table.iter().all(|&bits| bits == table[0])
    }

    fn tabled(&mut self, value: Value, table: &[u64]) -> Form {
        let (warps, _) = table.as_chunks::<LANES>();
        let is_uniform = self.known.launched(table).chunks(LANES).all(|lanes| lanes.iter().all(|&it| it == lanes[0]));
        let mut per_warp = |kind, entry: &dyn Fn(&[u64; LANES]) -> Bits| {
            self.low.table(kind, &Vec::from_iter(warps.iter().map(entry)))
        };
        let mut vectors = |word: fn(u64) -> u32| {
            from_fn(|quarter| per_warp(Kind::Vector, &|lanes| from_fn(|lane| word(lanes[quarter * QUARTER + lane]))))
        };
        let scalar = |word: u32| [word, 0, 0, 0, 0, 0, 0, 0];
        match self.function.class(value) {
            Class::Wide => self.constant(Class::Wide, table[0]),
            Class::Pred => {
                let signs = Some(vectors(|bit| (bit as u32).wrapping_neg())).filter(|_| !is_uniform);
                let bit = |lanes: &[u64; LANES], lane| (lanes[if is_uniform { 0 } else { lane }] as u32) << lane;
                let bits = per_warp(Kind::Scalar, &|lanes| scalar((0..LANES).map(|lane| bit(lanes, lane)).sum()));
                Form::Pred { bits, is_uniform, signs }
            }
            Class::Word => {
                let (vectors, segment) = (vectors(|bits| bits as u32), self.known.segment as usize);
                let Some(stride) = self.known.stride(table, segment as u32) else { return Form::words(vectors) };
                let first_lane = |quarter: usize| if is_uniform { 0 } else { quarter * QUARTER / segment * segment };
                let bases =
                    from_fn(|quarter| per_warp(Kind::Scalar, &|lanes| scalar(lanes[first_lane(quarter)] as u32)));
                Form::Linear { bases, stride, vectors: Some(vectors).filter(|_| stride != 0) }
            }
        }
    }

    fn read(&mut self, value: Value, kind: Kind, lane: usize, is_uniform: bool) -> Var {
        let (class, is_per_warp) = (self.function.class(value), self.request.varies[value.index()] == Varies::ByThread);
        self.low.var(kind, Origin::Hoisted { value, class, lane: lane as u8, is_per_warp, is_uniform }, Bounds::NONE)
    }

    fn read_uniform(&mut self, value: Value) -> Form {
        let [scalar, vector] = [Kind::Scalar, Kind::Vector].map(|kind| self.read(value, kind, 0, true));
        match self.function.class(value) {
            Class::Pred => Form::pred(scalar, true),
            Class::Word => Form::Linear { bases: [scalar; 4], stride: 0, vectors: Some([vector; 4]) },
            Class::Wide => Form::Based { bases: [scalar; 4], index: None, vectors: Some([vector; 8]) },
        }
    }

    /// A form like that one, whose variables come from the value's row.
    fn read_like(&mut self, value: Value, like: Form) -> Form {
        let bases = |this: &mut Self, like| {
            let starts: [Var; 4] = from_fn(|quarter| this.read(value, Kind::Scalar, quarter * QUARTER, true));
            from_fn(|quarter| starts[if is_split(like) { this.first_quarter(quarter) } else { 0 }])
        };
        let quarters = |this: &mut Self| from_fn(|quarter| this.read(value, Kind::Vector, quarter * QUARTER, false));
        match &like {
            &Form::Pred { is_uniform, .. } => Form::pred(self.read(value, Kind::Scalar, 0, is_uniform), is_uniform),
            &Form::Linear { bases: ref like, stride, .. } => {
                Form::Linear { bases: bases(self, like), stride, vectors: (stride != 0).then(|| quarters(self)) }
            }
            Form::Words { .. } => Form::words(quarters(self)),
            Form::Based { bases: like, index: None, .. } => {
                Form::Based { bases: bases(self, like), index: None, vectors: None }
            }
            Form::Based { .. } => {
                self.is_recomputed[value.index()] = true;
                like
            }
            Form::Wides(_) => {
                Form::Wides(from_fn(|eighth| self.read(value, Kind::Vector, eighth * QUARTER / 2, false)))
            }
        }
    }
}
