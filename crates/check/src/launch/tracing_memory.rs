//! Follows undefined values into and out of memory.

use std::ops::Range;

use warploom_engine::observe::{self, Moment, each};
use warploom_ir::op::{AtomicOp, MemoryOp, Op};
use warploom_ir::{Instruction, Space, Type, Value};

use super::Watcher;
use super::bounds::{Located, Region};
use crate::Kind;
use crate::shadow::{LINE, Shadow};
use crate::undefined::{Origin, Source, Taint, is_shaped_like_padding};

/// No padding is this long.
const PADDING_REACH: u64 = 16;

impl Watcher<'_> {
    /// The instruction's touches have just been located.
    pub(super) fn trace_access(&mut self, at: &Moment, Instruction { op, args, results, .. }: &Instruction) {
        let touches = self.subject.touches(at.site());
        touches.iter().for_each(|touch| self.sink(at, &[touch.address], "decides an address"));
        let located = std::mem::take(&mut self.located);
        let parts = if touches.is_empty() { &[][..] } else { &located[0] };
        match *op {
            Op::Memory(MemoryOp::Load(access)) => self.load(at, parts, access.ty, results),
            Op::Memory(MemoryOp::Store(access)) => self.store(at, parts, access.ty, &args[1..]),
            Op::Memory(MemoryOp::Atomic(op, access)) => {
                let met = self.loaded(at, parts, access.ty, 0);
                match op {
                    AtomicOp::Exchange => self.mark_lanes(at, parts, None),
                    AtomicOp::CompareExchange => {
                        let lanes = each(met.lanes).filter_map(|lane| Some((lane, met.get(lane)?.1)));
                        lanes.for_each(|(lane, origin)| {
                            self.report_effect(at, lane, origin, "decides a compare-and-swap")
                        });
                        self.mark_lanes(at, parts, None);
                    }
                    _ => self.mark_lanes(at, parts, Some(&met)),
                }
                self.store(at, parts, access.ty, &args[args.len() - 1..]);
                results
                    .first()
                    .inspect(|&&result| self.warp_mut(at).taints.set(at.frame(), result, at.lanes(), Some(&met)));
            }
            Op::Memory(MemoryOp::AsyncCopy { .. }) => self.carry(at, parts, &located[1]),
            Op::Memory(MemoryOp::BulkCopy(_)) => self.sink(at, args, "decides what is copied"),
            _ => self.define(at, results),
        }
        self.located = located;
    }

    pub(super) fn shadow(&mut self, region: Region) -> Option<&mut Shadow> {
        match region {
            Region::Global(id) => Some(&mut self.state.objects[id].shadow),
            Region::Shared(block) => Some(&mut self.shared[block]),
            Region::Local | Region::Parameters => None,
        }
    }

    fn load(&mut self, at: &Moment, parts: &[Located], ty: Type, results: &[Value]) {
        for (offset, &result) in (0..).step_by(ty.bytes() as usize).zip(results) {
            let taint = self.loaded(at, parts, ty, offset);
            self.warp_mut(at).taints.set(at.frame(), result, at.lanes(), Some(&taint));
        }
    }

    /// Of the element at that offset in each lane's access.
    fn loaded(&mut self, at: &Moment, parts: &[Located], ty: Type, offset: u64) -> Taint {
        let (mut taint, bytes) = (Taint::default(), u64::from(ty.bytes()));
        for part in parts {
            for (lane, start) in part.span.each().map(|(lane, address)| (lane, address + offset)) {
                if self.shadow(part.region).is_some_and(|shadow| shadow.line(start).undefined == 0) {
                    continue;
                }
                for byte in 0..bytes {
                    let Some(origin) = self.origin_of(at, parts, part, lane, start + byte) else { continue };
                    let is_sign = ty.is_signed_integer() && bytes < 4 && byte == bytes - 1;
                    taint.add(lane, if is_sign { (u32::MAX << (8 * byte)).into() } else { 0xFF << (8 * byte) }, origin);
                }
            }
        }
        taint
    }

    /// `None` for a byte that is defined.
    pub(super) fn origin_of(
        &mut self,
        at: &Moment,
        parts: &[Located],
        part: &Located,
        lane: u32,
        address: u64,
    ) -> Option<Origin> {
        let (kind, object) = match part.region {
            Region::Global(id) => (Kind::UninitGlobal, Some(id)),
            Region::Shared(_) if address >= self.machine.config.reserved_shared_bytes.into() => {
                (Kind::UninitShared, None)
            }
            Region::Local => return self.warp(at).taints.stacks.get(&(lane, address as u32)).copied(),
            _ => return None,
        };
        if let Some(carried) = self.shadow(part.region)?.undefined(address)? {
            return Some(carried);
        }
        let spot = self.spot(at);
        let origin = self.state.origins.find(kind, spot).unwrap_or_else(|| {
            let object = object.map(|id| &self.state.objects[id]);
            let place = object.map_or_else(|| self.locate_shared(address), |object| object.locate(address));
            let (thread, allocated) = (Some(self.thread(at, lane)), object.and_then(|object| object.owner.spot()));
            let words = format!("read at {place}, which nothing has written");
            self.state.origins.number(kind, spot, || Source { thread, words, allocated })
        });
        Some(origin.as_padding(self.may_be_padding(at, parts, part, address)))
    }

    /// An array's last element, left out, has the shape of padding too. But it is read whole and alone.
    fn may_be_padding(&mut self, at: &Moment, parts: &[Located], part: &Located, address: u64) -> bool {
        let Some(run) = self.undefined_run(part, address).filter(is_shaped_like_padding) else { return false };
        let mut others = parts.iter().flat_map(|part| part.span.each().map(move |(_, start)| (part, start)));
        run.end - run.start != part.span.bytes
            || self.subject.facts[at.site() as usize].has_siblings
            || others.any(|(part, start)| {
                start != run.start && self.shadow(part.region).is_some_and(|shadow| shadow.undefined(start).is_some())
            })
    }

    /// The undefined bytes around one, if a defined one comes shortly before them.
    fn undefined_run(&mut self, part: &Located, address: u64) -> Option<Range<u64>> {
        let shadow = self.shadow(part.region)?;
        let mut is_defined = |&address: &u64| shadow.undefined(address).is_none();
        let start =
            (address.saturating_sub(PADDING_REACH).max(part.object.start)..address).rev().find(&mut is_defined)? + 1;
        let limit = part.object.end.min(address + PADDING_REACH);
        Some(start..(address..limit).find(is_defined).unwrap_or(limit))
    }

    /// A byte is undefined in memory only if all its bits are, so that setting one bit field defines it.
    fn store(&mut self, at: &Moment, parts: &[Located], ty: Type, elements: &[Value]) {
        let stacks = &mut self.warp_mut(at).taints.stacks;
        for part in parts.iter().filter(|part| part.region == Region::Local && !stacks.is_empty()).collect::<Vec<_>>() {
            for (lane, start) in part.span.each() {
                (start..start + part.span.bytes).for_each(|address| _ = stacks.remove(&(lane, address as u32)));
            }
        }
        for (offset, &element) in (0..).step_by(ty.bytes() as usize).zip(elements) {
            let Some(taint) = self.warp(at).taints.get(at.frame(), element, at.lanes()).cloned() else { continue };
            for (part, (lane, start)) in parts.iter().flat_map(|part| part.span.each().map(move |lane| (part, lane))) {
                let Some((bits, origin)) = taint.get(lane) else { continue };
                let bytes = (0..u64::from(ty.bytes())).filter(|byte| bits >> (8 * byte) & 0xFF == 0xFF);
                self.undefine(at, part.region, lane, bytes.map(|byte| start + offset + byte), origin);
            }
        }
    }

    pub(super) fn undefine(
        &mut self,
        at: &Moment,
        region: Region,
        lane: u32,
        mut addresses: impl Iterator<Item = u64>,
        origin: Origin,
    ) {
        if let Region::Shared(block) = region {
            self.blocks[block].quiet.forget_what_is_written();
        }
        match region {
            Region::Global(id) if self.state.objects[id].is_shared_with_host => {
                if !origin.may_be_padding() && addresses.next().is_some() {
                    self.report_effect(at, lane, origin, "is stored where the host can read it");
                }
            }
            Region::Local => {
                self.warp_mut(at).taints.stacks.extend(addresses.map(|address| ((lane, address as u32), origin)))
            }
            _ => {
                _ = self
                    .shadow(region)
                    .map(|shadow| addresses.for_each(|address| shadow.undefine(address, Some(origin))))
            }
        }
    }

    /// Makes what some lanes access undefined, or with `None`, all that the lanes access defined.
    fn mark_lanes(&mut self, at: &Moment, parts: &[Located], taint: Option<&Taint>) {
        for (part, (lane, start)) in parts.iter().flat_map(|part| part.span.each().map(move |lane| (part, lane))) {
            match taint.map(|taint| taint.get(lane)) {
                Some(Some((_, origin))) => {
                    self.undefine(at, part.region, lane, start..start + part.span.bytes, origin.as_padding(false))
                }
                Some(None) => {}
                None => {
                    _ = self
                        .shadow(part.region)
                        .map(|it| it.line(start).undefined &= !(((1 << part.span.bytes) - 1) << (start % LINE)))
                }
            }
        }
    }

    /// For a copy, whose target has just been defined.
    pub(super) fn carry(&mut self, at: &Moment, sources: &[Located], targets: &[Located]) {
        for (source, (lane, start)) in sources.iter().flat_map(|part| part.span.each().map(move |lane| (part, lane))) {
            let Some(target) = targets.iter().find(|part| part.span.lanes() >> lane & 1 != 0) else { continue };
            let copy = target.span.address + u64::from(lane - target.span.lane) * target.span.stride;
            for byte in 0..source.span.bytes {
                if let Some(origin) = self.origin_of(at, sources, source, lane, start + byte) {
                    self.undefine(at, target.region, lane, [copy + byte].into_iter(), origin);
                }
            }
        }
    }

    /// `printf` takes its arguments packed in a variable of the stack.
    pub(super) fn trace_printing(&mut self, at: &Moment, arguments: Value) {
        for lane in each(at.lanes()) {
            let (Space::Local, start) = observe::resolve(Space::Generic, at.value(arguments, lane), self.machine)
            else {
                continue;
            };
            let end = self.local_object(at, arguments, lane, start).end;
            let stacks = &mut self.warp_mut(at).taints.stacks;
            let origins = (start..end).filter_map(|address| stacks.remove(&(lane, address as u32)));
            if let Some(origin) = origins.reduce(|first, _| first) {
                self.report_effect(at, lane, origin, "is printed");
            }
        }
    }
}
