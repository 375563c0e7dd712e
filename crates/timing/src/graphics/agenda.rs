//! What is going to happen in the pipeline, in the order of its cycles.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::sm::{Departure, NEVER};

/// What a shader works on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cargo {
    /// By its key.
    Batch(usize),
    /// A raster engine's packet, by its place among all of that engine's.
    Fragments(usize, u64),
}

/// One that goes on for as long as it can, and is woken when that may have changed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Distributor,
    Raster(usize),
    /// Of a raster engine's packets.
    Dealer(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    Wake(Unit),
    /// A batch's indices are there.
    Indexed(usize),
    /// Its packet is whole.
    Filled(usize),
    Left(Departure),
    Shaded(Cargo),
    /// The ROPs are done with a packet of a raster engine and a draw.
    Written(usize, usize),
}

pub(super) struct Agenda {
    pub now: u64,
    /// Those of one cycle keep their order.
    events: BinaryHeap<Reverse<(u64, u64, Event)>>,
    pub added: u64,
    /// When each unit is to be woken next.
    wakes: Vec<u64>,
}

impl Unit {
    fn index(self) -> usize {
        match self {
            Self::Distributor => 0,
            Self::Raster(engine) => 1 + 2 * engine,
            Self::Dealer(engine) => 2 + 2 * engine,
        }
    }
}

impl Agenda {
    pub fn new(now: u64, raster_engines: usize) -> Self {
        Self { now, events: BinaryHeap::new(), added: 0, wakes: vec![NEVER; 1 + 2 * raster_engines] }
    }

    pub fn add(&mut self, at: u64, event: Event) {
        self.added += 1;
        self.events.push(Reverse((at.max(self.now), self.added, event)));
    }

    /// A unit that is woken too early asks again.
    pub fn wake(&mut self, at: u64, unit: Unit) {
        let at = at.max(self.now);
        if at < self.wakes[unit.index()] {
            self.wakes[unit.index()] = at;
            self.add(at, Event::Wake(unit));
        }
    }

    pub fn next_cycle(&self) -> u64 {
        self.events.peek().map_or(NEVER, |Reverse((at, ..))| *at)
    }

    pub fn take_before(&mut self, end: u64) -> Option<Event> {
        while self.next_cycle() < end {
            let Reverse((at, _, event)) = self.events.pop()?;
            self.now = at;
            match event {
                Event::Wake(unit) if self.wakes[unit.index()] != at => continue,
                Event::Wake(unit) => self.wakes[unit.index()] = NEVER,
                _ => {}
            }
            return Some(event);
        }
        None
    }
}
