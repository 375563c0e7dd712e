//! One streaming multiprocessor.
//!
//! SMs affect each other only through the memory system and the block scheduler, whose answers take many cycles. So
//! each runs on its own for a window of cycles that is shorter than that.

mod fetch;
mod issue;
mod matrix;
mod memory;
mod paths;
mod port;
mod residency;
mod scheduler;
mod units;
mod wait;
mod warp;
mod watch;

use std::collections::VecDeque;

use slab::Slab;
use warploom_chip::Chip;
use warploom_engine::stepping::BlockId;
use warploom_engine::{Fault, prefetch};

use crate::front::{Ideal, Running};
use crate::memory::{Layout, Place, Request};
use crate::profile::BlockStay;
use crate::team::Witness;
use fetch::Fetcher;
use memory::{CopyUnit, DataPath};
pub(crate) use memory::{Scratch, bank_passes};
use port::Port;
use residency::{Block, Presence};
use scheduler::Scheduler;
pub(crate) use scheduler::each;
use units::Units;
use warp::Warp;
pub(crate) use watch::Watch;

pub(crate) const NEVER: u64 = u64::MAX;
/// Of a warp's scoreboard.
const PREFETCHED_BYTES: usize = 512;

/// A fault, and the launch that met it.
pub(crate) type Outcome<T = ()> = Result<T, Box<(u16, Fault)>>;

/// A block on its way to an SM.
pub(crate) struct Arrival {
    /// The part of the L1 whose schedulers are to have its warps, as far as they have room.
    pub part: Option<u32>,
    pub at: u64,
    pub launch: u16,
    pub id: BlockId,
    /// In the order of dealing.
    pub number: u64,
    /// Its place in the grid, if it is left to the SM to start it in the engine.
    pub unstarted: Option<u64>,
}

/// Room that an SM gives back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Departure {
    pub at: u64,
    pub sm: u32,
    pub launch: u16,
    pub warps: u32,
    /// If a block has ended, its cluster.
    pub cluster: Option<u32>,
}

/// Data, and instructions and constants, leave an SM by separate ways.
#[derive(Clone, Copy)]
pub(crate) enum Way {
    Data,
    Fetch,
}

#[derive(Clone, Copy)]
pub(crate) struct Sent {
    pub at: u64,
    pub sm: u32,
    pub way: Way,
    pub request: Request,
    pub place: Place,
}

/// What the SMs leave for the rest of the chip at the end of a window.
pub(crate) struct Outbox {
    pub layout: Layout,
    pub sent: Vec<Sent>,
    pub departures: Vec<Departure>,
    /// Each with its launch.
    pub stays: Vec<(u16, BlockStay)>,
}

pub(crate) struct Sm {
    pub number: u32,
    arrivals: VecDeque<Arrival>,
    /// When it can start another warp.
    next_start: u64,
    blocks: Slab<Block>,
    presences: Vec<Presence>,
    /// That of the last launch to arrive.
    pass: Option<u64>,
    /// By slot. Consecutive slots belong to different schedulers.
    warps: Vec<Warp>,
    schedulers: Vec<Scheduler>,
    /// The scheduler that chooses first. It moves on, so that none has first pick of the pooled units for long.
    first_scheduler: usize,
    /// Counts the warps that have started.
    births: u64,
    units: Units,
    fetcher: Fetcher,
    data: DataPath,
    copies: CopyUnit,
    /// By `Way`.
    ports: [Port; 2],
}

/// An SM with all that it needs in order to run.
pub(crate) struct Turn<'a> {
    pub sm: &'a mut Sm,
    pub chip: &'a Chip,
    pub ideal: Ideal,
    pub launches: &'a mut Slab<Running>,
    pub scratch: &'a mut Scratch,
    pub outbox: &'a mut Outbox,
    /// While other SMs run on other host threads.
    pub witness: Option<Witness<'a>>,
    pub now: u64,
}

impl Sm {
    pub fn new(chip: &Chip, number: u32) -> Self {
        let schedulers = chip.timing.issue.schedulers;
        let slots = chip.sm.max_warps.div_ceil(schedulers);
        Self {
            number,
            arrivals: VecDeque::new(),
            next_start: 0,
            blocks: Slab::new(),
            presences: Vec::new(),
            pass: None,
            warps: (0..slots * schedulers).map(|slot| Warp::new(slot % schedulers, slot / schedulers)).collect(),
            schedulers: (0..schedulers).map(|_| Scheduler::new(slots)).collect(),
            first_scheduler: 0,
            births: 0,
            units: Units::new(chip),
            fetcher: Fetcher::new(chip),
            data: DataPath::new(chip),
            copies: CopyUnit::default(),
            ports: [Port::new(chip), Port::new(chip)],
        }
    }

    /// Makes an idle SM as it was at first, without giving up its storage.
    pub fn reset(&mut self) {
        if std::mem::take(&mut self.births) == 0 {
            return;
        }
        (self.next_start, self.first_scheduler) = (0, 0);
        self.blocks.clear();
        self.schedulers.iter_mut().for_each(Scheduler::reset);
        self.units.reset();
        self.fetcher.reset();
        self.data.reset();
        self.copies = CopyUnit::default();
        self.ports.iter_mut().for_each(Port::reset);
    }

    pub fn expect(&mut self, arrival: Arrival) {
        self.arrivals.push_back(arrival);
    }

    /// Takes the cycle of the answer to the oldest request on that way which has none yet.
    pub fn answer(&mut self, way: Way, request: &Request, done: u64) {
        self.ports[way as usize].answer(request.purpose, done);
    }

    /// An SM's state has left the host's nearer caches by its next window. Each stage asks for what the next one reads.
    #[inline]
    pub fn prefetch(&self, stage: usize, end: u64) {
        let count = self.schedulers.len();
        let due = self.schedulers.iter().enumerate().flat_map(|(number, scheduler)| {
            each(scheduler.expected_before(end)).map(move |seat| &self.warps[seat * count + number])
        });
        match stage {
            0 => {
                prefetch(self.schedulers.as_ptr().addr(), size_of_val(&self.schedulers[..]));
                self.units.prefetch();
            }
            1 => due.for_each(|warp| prefetch(std::ptr::from_ref(warp).addr(), std::mem::offset_of!(Warp, background))),
            _ => due.for_each(|warp| {
                warp.footing.prefetch();
                prefetch(warp.scoreboard.as_ptr().addr(), size_of_val(&warp.scoreboard[..]).min(PREFETCHED_BYTES));
            }),
        }
    }

    #[inline]
    fn next_cycle(&self) -> u64 {
        let arrival = self.arrivals.front().map_or(NEVER, |arrival| arrival.at);
        self.schedulers.iter().fold(arrival.min(self.copies.next_cycle()), |next, scheduler| next.min(scheduler.wake))
    }
}

impl Turn<'_> {
    /// Runs the cycles before `end`, and sends the requests that are due in them.
    pub fn run(&mut self, end: u64) -> Outcome {
        self.now = self.sm.next_cycle();
        while self.now < end {
            while self.sm.arrivals.front().is_some_and(|arrival| arrival.at <= self.now) {
                self.start_block()?;
            }
            if self.sm.copies.next_cycle() <= self.now {
                self.signal_bulk_copies()?;
            }
            let (first, count) = (self.sm.first_scheduler, self.sm.schedulers.len());
            for scheduler in (first..count).chain(0..first) {
                if self.sm.schedulers[scheduler].wake <= self.now {
                    self.take_turn(scheduler)?;
                }
            }
            self.now = self.sm.next_cycle();
        }
        self.now = end - 1;
        for way in [Way::Data, Way::Fetch] {
            let (sm, Outbox { sent, layout, .. }) = (self.sm.number, &mut *self.outbox);
            self.sm.ports[way as usize]
                .send(end, |at, request| sent.push(Sent { at, sm, way, request, place: layout.place(request.line) }));
        }
        Ok(())
    }

    /// Ends a window, once its requests have their answers. `now` is its last cycle. Gives the first in which
    /// the SM has anything to do.
    pub fn settle(&mut self) -> u64 {
        for way in [Way::Data, Way::Fetch] {
            self.deliver(way);
        }
        let due = self.sm.ports.each_mut().map(|port| port.next_due(self.now + 1));
        self.hold_back_accesses();
        due.into_iter().fold(self.sm.next_cycle(), u64::min)
    }
}
