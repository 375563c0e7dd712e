//! Finds the object that an access lies in, and explains one that lies in none.

use std::ops::Range;

use warploom_engine::memory;
use warploom_engine::observe::{self, Frame, Moment, Placed, RANK_SHIFT, Seat};
use warploom_ir::op::Symbol;
use warploom_ir::{Space, Value};

use super::spans::Span;
use super::{Touch, Watcher};
use crate::objects::{ObjectId, distance, locate, plain_name};
use crate::{Finding, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Region {
    Global(ObjectId),
    /// Of that resident block.
    Shared(usize),
    Local,
    Parameters,
}

/// The span's address is one within its region.
#[derive(Clone)]
pub(super) struct Located {
    pub span: Span,
    pub region: Region,
    pub object: Range<u64>,
}

fn holds(object: &Range<u64>, span: &Span) -> bool {
    span.address >= object.start && span.address.saturating_add(span.length()) <= object.end
}

impl Watcher<'_> {
    #[inline(always)]
    pub(super) fn locate(&mut self, at: &Moment, touch: &Touch, span: Span) -> Option<Located> {
        let (space, address) = observe::resolve(touch.space, span.address, self.machine);
        let mut span = Span { address, ..span };
        let (region, object) = match space {
            Space::Cluster => {
                let (block, offset) = self.shared_block(at, address)?;
                span.address = offset;
                (Region::Shared(block), self.shared_object(at, touch, offset).1)
            }
            Space::Local => (Region::Local, self.local_object(at, touch.address, span.lane, address)),
            Space::Param => (Region::Parameters, 0..self.launch.parameters.len() as u64),
            _ => {
                let id = self.global_object(at, touch, address)?;
                (Region::Global(id), self.state.objects[id].range())
            }
        };
        (holds(&object, &span) && (address | span.stride) & (touch.align - 1) == 0).then_some(Located {
            span,
            region,
            object,
        })
    }

    #[inline(always)]
    fn global_object(&mut self, at: &Moment, touch: &Touch, address: u64) -> Option<ObjectId> {
        let site = at.site() as usize;
        if !self.objects[site].is_some_and(|id| self.state.objects[id].holds(address, 1)) {
            let (id, spot) = (self.state.objects.holding(address)?, self.spot(at));
            if self.intended(at, touch).is_some_and(|intended| intended != id) {
                return None;
            }
            self.state.note_use(id, &self.outlook, spot);
            self.objects[site] = Some(id);
        }
        self.objects[site]
    }

    /// The allocation or variable that a global address was derived from, if the code shows that.
    fn intended(&self, at: &Moment, touch: &Touch) -> Option<ObjectId> {
        let pointer = match self.root(at, touch.address) {
            _ if touch.is_described => return None,
            Some(Symbol::Variable(id)) => self.subject.module.address(id)?,
            _ => {
                let offset = (*self.subject.parameter_roots.get(touch.address.index()).filter(|_| at.frame() == 0)?)?;
                u64::from_le_bytes(*self.launch.parameters.get(offset as usize..)?.first_chunk()?)
            }
        };
        // Mappings may lie end to end, and so may the ranges that a program registers.
        let is_apart = |&id: &ObjectId| {
            !matches!(self.state.objects[id].allocation.kind, memory::Kind::Reserved | memory::Kind::Registered { .. })
        };
        self.state.objects.holding(pointer).filter(is_apart)
    }

    #[inline(always)]
    pub(super) fn shared_block(&self, at: &Moment, address: u64) -> Option<(usize, u64)> {
        let rank = observe::rank_named(address, at.seat().rank);
        (rank < self.blocks_per_cluster)
            .then(|| (self.block_of(Seat { rank, ..at.seat() }), address % (1 << RANK_SHIFT)))
    }

    #[inline(always)]
    fn root(&self, at: &Moment, address: Value) -> Option<Symbol> {
        self.subject.code.layout().frames[self.subject.code.sites()[at.site() as usize].routine].root_of(address)
    }

    /// The variable that an address was derived from, else the nearest. `None` stands for the system's own part.
    #[inline(always)]
    fn shared_object(&self, at: &Moment, touch: &Touch, offset: u64) -> (Option<&Placed>, Range<u64>) {
        let (variables, root) =
            (&self.subject.code.layout().shared, self.root(at, touch.address).filter(|_| !touch.is_described));
        match variables.iter().find(|(id, _)| root == Some(Symbol::Variable(*id))) {
            Some((_, placed)) => (Some(placed), self.shared_range(placed)),
            None => self.nearest_shared(offset),
        }
    }

    fn nearest_shared(&self, offset: u64) -> (Option<&Placed>, Range<u64>) {
        let variables =
            self.subject.code.layout().shared.iter().map(|(_, placed)| (Some(placed), self.shared_range(placed)));
        let dynamic_start = u64::from(self.subject.code.dynamic_shared_start());
        let others = [
            dynamic_start..dynamic_start + u64::from(self.launch.dynamic_shared_bytes),
            0..self.machine.config.reserved_shared_bytes.into(),
        ];
        let objects =
            variables.chain(others.into_iter().filter(|range| range.contains(&offset)).map(|range| (None, range)));
        objects.min_by_key(|(_, range)| distance(range, offset)).unwrap_or((None, dynamic_start..dynamic_start))
    }

    #[inline(always)]
    pub(super) fn shared_range(&self, placed: &Placed) -> Range<u64> {
        let is_dynamic = placed.start == self.subject.code.dynamic_shared_start();
        placed.start.into()
            ..u64::from(placed.start + if is_dynamic { self.launch.dynamic_shared_bytes } else { placed.size })
    }

    fn describe_shared(&self, (placed, range): &(Option<&Placed>, Range<u64>)) -> String {
        let (bytes, is_dynamic) =
            (range.end - range.start, range.start == self.subject.code.dynamic_shared_start().into());
        match placed {
            _ if is_dynamic => format!("the launch's {bytes} bytes of dynamic shared memory"),
            Some(placed) => format!("the {bytes}-byte shared `{}`", plain_name(&placed.name)),
            None => "the shared memory that is reserved for libraries".into(),
        }
    }

    /// Like "offset 8 of the 256-byte shared `tile`".
    pub fn locate_shared(&self, offset: u64) -> String {
        let object = self.nearest_shared(offset);
        locate(offset, object.1.clone(), self.describe_shared(&object))
    }

    /// The variable that an address was derived from, else the nearest, else what `alloca` has given.
    pub(super) fn local_object(&self, at: &Moment, pointer: Value, lane: u32, address: u64) -> Range<u64> {
        let layouts = &self.subject.code.layout().frames;
        let range_in = |start: u32, placed: &Placed| {
            u64::from(start + placed.start)..u64::from(start + placed.start + placed.size)
        };
        if let Some(Symbol::Local(local)) = self.root(at, pointer)
            && let Some(frame) = at.frames().next()
        {
            return range_in(at.frame_start(frame, lane), &layouts[frame.routine].locals[local.index()]);
        }
        let start_of = |frame: Frame| (at.frame_start(frame, lane), &layouts[frame.routine]);
        let mut top = at.stack_top(lane);
        for (start, layout) in at.frames().map(start_of) {
            let allocated = u64::from(start + layout.bytes)..top.into();
            if allocated.contains(&address) {
                return allocated;
            }
            let nearest =
                layout.locals.iter().map(|placed| range_in(start, placed)).min_by_key(|range| distance(range, address));
            if let Some(nearest) = nearest.filter(|_| (u64::from(start)..u64::from(top)).contains(&address)) {
                return nearest;
            }
            top = start;
        }
        0..0
    }

    /// For one lane that could not be located.
    #[cold]
    pub(super) fn report_stray(&mut self, at: &Moment, touch: &Touch, span: Span) {
        let (spot, thread) = (self.spot(at), self.thread(at, span.lane));
        let (space, address) = observe::resolve(touch.space, span.address, self.machine);
        let intended = self.intended(at, touch);
        let is_inside = self.locate(at, &Touch { align: 1, ..*touch }, span).is_some();
        let stray = (space == Space::Global)
            .then(|| self.state.objects.diagnose(address, intended, self.machine.memory.device_addresses()).kind);
        let kind = match space {
            _ if is_inside => Kind::Misaligned,
            Space::Cluster => Kind::OobShared,
            _ => stray.unwrap_or(Kind::OobLocal),
        };
        self.state.ledger.has_lost_writes = true;
        if self.state.ledger.count_again((kind, spot, spot), 1) {
            return;
        }

        let access = format!("{} of {} bytes", touch.manner.noun(), span.bytes);
        let scene = self.state.spots.scene(touch.manner.noun(), spot, Some(thread));
        let (mut finding, place) = if space == Space::Global {
            let stray = self.state.objects.diagnose(address, intended, self.machine.memory.device_addresses());
            let finding = stray.finding(&access, scene, &self.state.spots, self.state.ledger.words());
            (finding, self.locate_global(address).unwrap_or_default())
        } else {
            let (place, hint) = self.explain_on_chip(at, touch, span.lane, space, address);
            (Finding::new(kind, format!("{access} at {place}"), scene, hint), place)
        };
        if is_inside {
            finding.message = format!("{access} at {place}, an address that is not a multiple of {}", touch.align);
            finding.hint = "align the pointer to its type, or access the elements one by one".into();
        }
        self.state.ledger.note((kind, spot, spot), 1, || Finding { kind, ..finding });
    }

    /// The kernel has found by itself that an access lies outside its buffer.
    #[cold]
    pub(super) fn report_overrun(&mut self, at: &Moment, writes: bool, args: &[Value]) {
        let (spot, lane) = (self.spot(at), at.lanes().trailing_zeros());
        let [offset, bytes, size, slot] = [0, 1, 2, 3].map(|place| at.value(args[place], lane));
        let buffer = match slot {
            u64::MAX => format!("a {size}-byte buffer"),
            _ => format!("the {size}-byte buffer at set {}, binding {}", slot >> 32, slot as u32),
        };
        let noun = if writes { "write" } else { "read" };
        let shifted = |offset: u64| offset.wrapping_add(1 << 63);
        let place = locate(shifted(offset), shifted(0)..shifted(size), buffer);
        let scene = self.state.spots.scene(noun, spot, Some(self.thread(at, lane)));
        let hint = "check the index against the array's length, which the descriptor's range decides";
        self.state.ledger.note((Kind::OobGlobal, spot, spot), at.lanes().count_ones().into(), || {
            Finding::new(Kind::OobGlobal, format!("{noun} of {bytes} bytes at {place}"), scene, hint)
        });
    }

    fn explain_on_chip(
        &self,
        at: &Moment,
        touch: &Touch,
        lane: u32,
        space: Space,
        address: u64,
    ) -> (String, &'static str) {
        // An offset below zero has wrapped round.
        let near = |object: &Range<u64>, address: u64, what: String| {
            let shifted = |offset: u64| (i64::from(offset as i32) + (1 << 31)) as u64;
            locate(shifted(address), shifted(object.start)..shifted(object.end), what)
        };
        let hint = "check the index against the array's size";
        match space {
            Space::Cluster => {
                let offset = self.shared_block(at, address).map_or(address, |(_, offset)| offset);
                let object = self.shared_object(at, touch, offset);
                let is_dynamic = object.1.start == self.subject.code.dynamic_shared_start().into();
                let hint = if is_dynamic { "the third number of a launch gives that size, in bytes" } else { hint };
                (near(&object.1, offset, self.describe_shared(&object)), hint)
            }
            Space::Local => {
                let object = self.local_object(at, touch.address, lane, address);
                if object.is_empty() {
                    let hint = "the index is far out, or the pointer is to a variable of a function that has returned";
                    return (format!("local address {address:#x}, which is in none of the thread's variables"), hint);
                }
                (
                    near(&object, address, format!("the thread's {}-byte local variable", object.end - object.start)),
                    hint,
                )
            }
            _ => {
                let bytes = self.launch.parameters.len() as u64;
                (near(&(0..bytes), address, format!("the kernel's {bytes} bytes of parameters")), hint)
            }
        }
    }
}
