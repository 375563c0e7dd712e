//! Follows undefined values through a warp's registers.

use smallvec::SmallVec;
use warploom_engine::observe::{Moment, each};
use warploom_ir::op::{Alu, Collective, Op, Service};
use warploom_ir::{Flow, Function, Instruction, Terminator, Value};

use super::Watcher;
use crate::Kind;
use crate::undefined::{Origin, Source, Taint, Taints, only_moves, undefined_bits};

impl Watcher<'_> {
    /// To be told of every instruction of a traced warp, and of any that reads an undefined byte.
    #[inline(never)]
    pub(super) fn trace(&mut self, at: &Moment) {
        let site = &self.subject.code.sites()[at.site() as usize];
        let Some(function) = self.bodies[site.routine] else { return };
        let (frame, lanes, taints) = (at.frame(), at.lanes(), &mut self.warp_mut(at).taints);
        if frame != 0 && (site.block, site.index) == (0, 0) {
            let params = &function.blocks[0].params;
            taints.clear_frame(frame, lanes);
            taints.copy(
                Taints::ARGUMENTS,
                &Vec::from_iter((0..params.len()).map(Value::new)),
                frame,
                params.iter().copied(),
                lanes,
            );
        }
        let block = &function.blocks[site.block];
        let Some(instruction @ Instruction { op, args, results, .. }) = block.instructions.get(site.index) else {
            return self.trace_terminator(at, function, &block.terminator);
        };
        match *op {
            Op::Alu(op) => return self.trace_arithmetic(at, op, function, instruction),
            Op::Memory(_) | Op::MemoryBarrier(_) => return self.trace_access(at, instruction),
            Op::Matrix(op) => return self.trace_matrix(at, op, instruction),
            Op::Collective(_) => return self.sink(at, &args[..1], "is a mask of lanes"),
            Op::Call(_) | Op::CallIndirect => {
                let (target, passed) = args.split_at(usize::from(*op == Op::CallIndirect));
                taints.copy(frame, passed, Taints::ARGUMENTS, (0..passed.len()).map(Value::new), lanes);
                return self.sink(at, target, "is called");
            }
            Op::Service(Service::Printf | Service::PrintDescribed) => self.trace_printing(at, args[1]),
            Op::Barrier(_) => self.sink(at, args, "goes into a barrier"),
            Op::Image(_) => self.sink(at, args, "goes into an access to a texture or surface"),
            Op::Address(_) | Op::Stack(_) | Op::Service(_) => self.sink(at, args, "decides an address"),
            Op::Special(_) | Op::AddressOf(_) | Op::Sleep | Op::Name(_) => {}
        }
        self.define(at, results);
    }

    pub(super) fn define(&mut self, at: &Moment, values: &[Value]) {
        let taints = &mut self.warp_mut(at).taints;
        values.iter().for_each(|&value| taints.set(at.frame(), value, at.lanes(), None));
    }

    /// Reports those of some values that are undefined, which count as defined from then on.
    pub(super) fn sink(&mut self, at: &Moment, values: &[Value], effect: &str) {
        for value in values {
            let Some(taint) = self.warp(at).taints.get(at.frame(), *value, at.lanes()) else { continue };
            let origins = each(at.lanes()).filter_map(|lane| Some((lane, taint.get(lane)?.1)));
            for (lane, origin) in SmallVec::<[_; 32]>::from_iter(origins) {
                self.report_effect(at, lane, origin, effect);
            }
            self.define(at, std::slice::from_ref(value));
        }
    }

    pub(super) fn report_effect(&mut self, at: &Moment, lane: u32, origin: Origin, effect: &str) {
        let (spot, thread) = (self.spot(at), self.thread(at, lane));
        self.state.report_undefined(origin, effect, spot, Some(thread));
    }

    fn trace_arithmetic(
        &mut self,
        at: &Moment,
        op: Alu,
        function: &Function,
        Instruction { args, results, .. }: &Instruction,
    ) {
        let taints = &mut self.warp_mut(at).taints;
        let operands: [_; 4] = std::array::from_fn(|index| taints.get(at.frame(), *args.get(index)?, at.lanes()));
        let lanes = operands.iter().flatten().fold(0, |lanes, taint| lanes | taint.lanes) & at.lanes();
        if lanes == 0 {
            return taints.set(at.frame(), results[0], at.lanes(), None);
        }
        let mut result = Taint::default();
        for lane in each(lanes) {
            let values = std::array::from_fn(|index| args.get(index).map_or(0, |&arg| at.value(arg, lane)));
            let mut entries = operands.map(|taint| taint?.get(lane));
            if matches!(op, Alu::Select(_)) && entries[0].is_none() {
                entries[if values[0] & 1 != 0 { 2 } else { 1 }] = None;
            }
            let bits =
                undefined_bits(op, function.class(results[0]), values, entries.map(|entry| entry.map_or(0, |it| it.0)));
            for (_, origin) in entries.into_iter().flatten() {
                result.add(lane, bits, origin.as_padding(origin.may_be_padding() && only_moves(op)));
            }
        }
        taints.set(at.frame(), results[0], at.lanes(), Some(&result));
    }

    fn trace_terminator(&mut self, at: &Moment, function: &Function, end: &Terminator) {
        if matches!(end.flow, Flow::Branch | Flow::Switch) {
            self.sink(at, &end.args, "decides a branch");
        }
        if end.flow == Flow::Return
            && let Some(caller) = at.frames().nth(1)
            && let Some(call) = self.instruction(caller.site)
        {
            self.warp_mut(at).taints.copy(
                at.frame(),
                &end.args,
                caller.number,
                call.results.iter().copied(),
                at.lanes(),
            );
        }
        for (index, edge) in end.edges.iter().enumerate().filter(|(_, edge)| !edge.args.is_empty()) {
            let lanes = match end.flow {
                Flow::Branch => at.holding(end.args[0]) ^ if index == 0 { 0 } else { at.lanes() },
                Flow::Switch => each(at.lanes())
                    .fold(0, |all, lane| all | u64::from(at.value(end.args[0], lane) == index as u64) << lane),
                _ => at.lanes(),
            };
            let params = function.blocks[edge.target.index()].params.iter().copied();
            self.warp_mut(at).taints.copy(at.frame(), &edge.args, at.frame(), params, lanes);
        }
    }

    /// A shuffle from a lane that is not in `team` gives an undefined value.
    pub(super) fn trace_exchange(&mut self, parties: &[Moment], op: Collective, team: u64) {
        let is_traced = self.warp(&parties[0]).taints.is_traced;
        let is_full = team.trailing_ones() >= self.warp_width;
        if !is_traced && (is_full || !matches!(op, Collective::Shuffle(_))) {
            return;
        }
        let steps: SmallVec<[_; 2]> =
            parties.iter().filter_map(|at| Some((at, self.instruction(at.site())?))).collect();
        let mut offered = Taint::default();
        for (at, step) in &steps {
            let Some(taint) =
                step.args.get(1).and_then(|&value| self.warp(at).taints.get(at.frame(), value, at.lanes()))
            else {
                continue;
            };
            each(at.lanes())
                .for_each(|lane| _ = taint.get(lane).inspect(|&(bits, origin)| offered.add(lane, bits, origin)));
        }
        for (at, Instruction { args, results, .. }) in steps {
            let mut result = Taint::default();
            for lane in each(at.lanes()) {
                let entry = match op {
                    Collective::Shuffle(mode) => match at.shuffled_from(mode, args, lane) {
                        source if team >> source & 1 == 0 => {
                            Some((u32::MAX.into(), self.absent_origin(at, lane, source)))
                        }
                        source => offered.get(source),
                    },
                    _ => each(offered.lanes).next().and_then(|first| offered.get(first)).map(|(_, origin)| {
                        let bits = match op {
                            Collective::Ballot => offered.lanes,
                            Collective::Vote(_) => 1,
                            _ => u32::MAX.into(),
                        };
                        (bits, origin.as_padding(false))
                    }),
                };
                entry.inspect(|&(bits, origin)| result.add(lane, bits, origin));
            }
            self.sink(at, args.get(2..).unwrap_or_default(), "chooses a lane");
            self.define(at, results);
            results
                .first()
                .inspect(|&&first| self.warp_mut(at).taints.set(at.frame(), first, at.lanes(), Some(&result)));
        }
    }

    fn absent_origin(&mut self, at: &Moment, lane: u32, source: u32) -> Origin {
        let (spot, thread) = (self.spot(at), Some(self.thread(at, lane)));
        self.state.origins.number(Kind::WarpMask, spot, || Source {
            thread,
            words: format!("lane {lane} shuffles from lane {source}, which takes no part"),
            allocated: None,
        })
    }
}
