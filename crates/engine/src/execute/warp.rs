//! A warp's lanes, in groups that are at the same place.
//!
//! The group that is furthest behind runs, and joins any that it reaches. With blocks in the order of
//! [`warploom_ir::passes::lay_out`], that reconverges lanes at post-dominators or sooner. A group that has to wait
//! steps aside, so that lanes can wait for each other as they can since Volta.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::call::Frames;
use super::memory::Stack;

/// How many times a warp may jump back before the others get a turn.
pub(crate) const TURN: i32 = 4096;
/// What a round of a loop that polls counts for, so that those waiting for something give way sooner.
const POLLING_COST: i32 = 32;
/// A loop that reads the same this many more times is taken to be waiting.
const REPEATS: u32 = 4;

#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Group {
    pub lanes: u64,
    pub pc: u32,
    pub frame: u32,
    /// How many calls deep the frame is.
    pub depth: u32,
}

impl Group {
    /// Lower runs first.
    fn order(&self) -> (Reverse<u32>, u32, u32) {
        (Reverse(self.depth), self.frame, self.pc)
    }

    pub fn next(self) -> Self {
        Self { pc: self.pc + 1, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wait {
    /// For the other members of the collective at its step.
    Members,
    /// For the rest of the warp, and then the block, at its step's barrier.
    Barrier,
    Cluster,
    /// For the rest of the warp, to execute its step together.
    Whole,
    /// For the warp's next turn, because it spins.
    Turn,
}

#[derive(Default)]
pub(crate) struct Warp {
    /// Within its block.
    pub index: u32,
    /// The lanes that have not exited.
    pub live: u64,
    /// The next to run is last.
    pub ready: SmallVec<[Group; 2]>,
    pub waiting: Vec<(Group, Wait)>,
    /// The lanes that have arrived at the cluster's barrier in its present phase.
    pub arrived_in_cluster: u64,
    /// The shared address of its last test of an mbarrier, if that failed.
    pub failed_test: Option<u64>,
    /// An observer is shown its every instruction.
    pub(super) is_traced: bool,
    pub(super) frames: Frames,
    pub(super) stack: Stack,
    pub(super) pace: Pace,
}

impl Warp {
    pub fn new(index: u32) -> Self {
        Self { index, ..Self::default() }
    }

    /// Readies the warp for another block, keeping its storage.
    #[inline]
    pub fn restart(&mut self, lanes: u64, run: &crate::run::Run) {
        let kernel = &run.kernel.code.routines[0];
        self.live = lanes;
        self.ready.clear();
        self.ready.push(Group { lanes, pc: kernel.start, frame: 0, depth: 0 });
        self.waiting.clear();
        (self.arrived_in_cluster, self.is_traced, self.failed_test) = (0, false, None);
        self.frames.restart(kernel.frame_bytes, run.row_sets);
        self.stack.restart();
        self.pace = Pace::default();
    }

    #[inline]
    pub(super) fn make_ready(&mut self, group: Group) {
        let mut place = self.ready.len();
        while place > 0 && self.ready[place - 1].order() < group.order() {
            place -= 1;
        }
        match self.ready[..place].last_mut() {
            Some(other) if other.order() == group.order() => other.lanes |= group.lanes,
            _ => self.ready.insert(place, group),
        }
    }

    /// Where a running group of that frame is no longer the furthest behind.
    #[inline]
    pub(super) fn meeting_point(&self, frame: u32) -> u32 {
        self.ready.last().filter(|next| next.frame == frame).map_or(u32::MAX, |next| next.pc)
    }

    /// Readies the groups that wait for that, and says how many there were.
    pub fn wake(&mut self, reason: Wait) -> u32 {
        let mut woken = 0;
        while let Some(place) = self.waiting.iter().position(|waiter| waiter.1 == reason) {
            let (group, _) = self.waiting.swap_remove(place);
            self.make_ready(if matches!(reason, Wait::Turn | Wait::Whole) { group } else { group.next() });
            woken += 1;
        }
        woken
    }

    pub(super) fn exit(&mut self, group: Group) {
        self.live &= !group.lanes;
        if group.frame != 0 {
            self.frames.abandon(group);
        }
    }

    /// Lets the other lanes pass at the end of the next turn.
    pub fn suspect_waiting(&mut self) {
        self.pace.suspect_waiting();
    }

    /// The addresses of the calls that led to a group, innermost first.
    pub fn callers(&self, group: Group) -> impl Iterator<Item = u32> {
        self.calling_groups(group).map(|caller| caller.pc)
    }

    pub fn calling_groups(&self, group: Group) -> impl Iterator<Item = Group> {
        self.frames.callers(group.frame)
    }

    /// The top of a lane's stack before the call that opened a frame; `None` for the kernel's.
    pub fn stack_before(&self, frame: u32, lane: u32) -> Option<u32> {
        self.frames.stack_before(frame, lane)
    }

    pub fn stack_top(&self, run: &crate::run::Run, lane: u32) -> u32 {
        self.stack.top(run, lane)
    }
}

/// All that decides what the warp does next, given the memory that it reads.
impl Hash for Warp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.ready, &self.waiting, &self.frames, &self.stack, self.pace.last_polled, self.pace.effects).hash(state);
    }
}

/// Tells a loop that works from one that waits: the second reads the same values from the same places each round,
/// with accesses that are meant to see other threads' writes.
#[derive(Default)]
pub(super) struct Pace {
    pub spent: i32,
    /// A digest of what such accesses have read since the last jump back, or 0 if there were none.
    polled: u64,
    last_polled: u64,
    repeats: u32,
    /// An atomic was among those accesses.
    contends: bool,
    /// Whether the running group should let the others pass when its turn is over.
    may_wait: bool,
    /// How often the digest has changed during this turn.
    pub changes: u32,
    /// Counts writes to global memory and the like, so that a warp that makes them never repeats a state.
    effects: u64,
}

pub(super) enum Advice {
    GoOn,
    /// Let the warp's other lanes run first.
    StepAside,
    EndTurn,
}

impl Pace {
    #[inline(always)]
    pub fn note_effect(&mut self, has_one: bool) {
        self.effects += u64::from(has_one);
    }

    pub fn poll(&mut self, address: u64, value: u64) {
        self.polled =
            (self.polled.rotate_left(23) ^ address ^ value.rotate_left(32)).wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    }

    pub fn poll_atomically(&mut self, address: u64, value: u64) {
        self.contends = true;
        self.poll(address, value);
    }

    pub fn suspect_waiting(&mut self) {
        self.may_wait = true;
    }

    pub fn has_polled(&self) -> bool {
        self.polled != 0
    }

    /// Counts a jump back, and says whether to ask for [`Pace::advice`].
    #[inline(always)]
    pub fn jump_back(&mut self) -> bool {
        self.spent += 1;
        self.spent > TURN || self.has_polled()
    }

    /// A lock's holder may be among the lanes that wait, so lanes that fail to take one step aside soon. Others keep
    /// the warp together for a whole turn, since their loop may be short and only look like waiting.
    pub fn advice(&mut self, others_are_ready: bool) -> Advice {
        let polled = std::mem::take(&mut self.polled);
        if polled != 0 {
            self.suspect_waiting();
            self.spent += POLLING_COST;
            self.repeats += 1;
            if std::mem::replace(&mut self.last_polled, polled) != polled {
                (self.changes, self.repeats) = (self.changes + 1, 0);
            }
        }
        let spins = self.repeats >= REPEATS && (std::mem::take(&mut self.contends) || !others_are_ready);
        if !spins && self.spent <= TURN {
            return Advice::GoOn;
        }
        (self.repeats, self.spent) = (0, 0);
        if std::mem::take(&mut self.may_wait) { Advice::StepAside } else { Advice::EndTurn }
    }

    /// Ends a turn in which `groups` stepped aside, and says whether all they did was to spin. Groups that take turns
    /// change the digest once each.
    pub fn only_spun(&mut self, groups: u32) -> bool {
        std::mem::take(&mut self.changes) <= if groups > 1 { groups } else { 0 }
    }
}
