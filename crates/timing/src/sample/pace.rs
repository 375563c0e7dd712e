//! How fast a launch goes between two moments at which the chip is full.

use crate::address::SECTOR_BYTES;
use crate::memory::Turnover;
use crate::profile::{Count, State, Tally};

/// By how much the times of two stretches may differ, and their L2s' shares of misses.
const TIME_TOLERANCE: f64 = 0.015;
const MISS_TOLERANCE: f64 = 0.01;
/// By how much of the time the wait of stores and atomics may grow.
const BACKLOG_TOLERANCE: f64 = 0.05;
/// Fewer sectors in a cycle than this count for nothing.
const TRICKLE: f64 = 0.05;

/// The state of a launch at the end of a window.
#[derive(Clone)]
pub(crate) struct Reading {
    pub now: u64,
    /// For how much longer its stores and atomics will be under way.
    pub backlog: u64,
    pub issued: u64,
    pub total: Tally,
    pub turnover: Turnover,
}

#[derive(Clone, Copy)]
pub(super) struct Stretch<'a>(pub &'a Reading, pub &'a Reading);

impl Stretch<'_> {
    pub fn cycles(self) -> f64 {
        (self.1.now - self.0.now) as f64
    }

    pub fn issued(self) -> f64 {
        (self.1.issued - self.0.issued).max(1) as f64
    }

    pub fn cycles_per_instruction(self) -> f64 {
        self.cycles() / self.issued()
    }

    pub fn count(self, count: Count) -> f64 {
        (self.1.total.counts[count] - self.0.total.counts[count]) as f64
    }

    pub fn state(self, state: State) -> f64 {
        (self.1.total.states[state] - self.0.total.states[state]) as f64
    }

    /// Of all warps' cycles.
    pub fn share_of(self, state: State) -> f64 {
        self.state(state) / (self.1.total.warp_cycles() - self.0.total.warp_cycles()).max(1) as f64
    }

    pub fn new_lines(self) -> f64 {
        (self.1.turnover.new_lines - self.0.turnover.new_lines) as f64
    }

    pub fn dirtied_bytes(self) -> f64 {
        ((self.1.turnover.dirtied_sectors - self.0.turnover.dirtied_sectors) * SECTOR_BYTES) as f64
    }

    fn miss_share(self) -> f64 {
        let sectors = self.count(Count::L2Sectors);
        (sectors - self.count(Count::L2SectorHits)) / sectors.max(TRICKLE * self.cycles()).max(1.0)
    }

    /// Whether a later stretch shows that neither caches nor queues are still filling.
    pub fn goes_on_in(self, later: Self) -> bool {
        let growth = later.1.backlog as f64 - self.0.backlog as f64;
        (self.cycles_per_instruction() / later.cycles_per_instruction() - 1.0).abs() <= TIME_TOLERANCE
            && (self.miss_share() - later.miss_share()).abs() <= MISS_TOLERANCE
            && growth <= BACKLOG_TOLERANCE * Stretch(self.0, later.1).cycles()
    }
}
