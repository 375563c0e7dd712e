//! The unit that carries out a slice's atomics.

use warploom_chip::Chip;

use super::Updates;
use crate::address::{Sectors, sector_count};
use crate::server::{Busy, Server};

/// How many lines it can be at work on without their holding each other up.
const LINES: usize = 8;

pub(super) struct AtomicUnit {
    adder: Server,
    /// An update of a line must wait for the one before it.
    lines: [Server; LINES],
    sector: Busy,
    /// For integers and for floats.
    repeat: [Busy; 2],
}

impl AtomicUnit {
    pub fn new(chip: &Chip) -> Self {
        let atomics = &chip.timing.atomics;
        let (sector, repeat) =
            (Busy::of(atomics.sector_cycles), [atomics.repeat_cycles, atomics.float_repeat_cycles].map(Busy::of));
        Self { adder: Server::default(), lines: Default::default(), sector, repeat }
    }

    pub fn reset(&mut self) {
        (self.adder, self.lines) = Default::default();
    }

    /// Gives the cycle of the last update.
    pub fn update(&mut self, at: u64, line: u64, sectors: Sectors, Updates { repeats, float }: Updates) -> u64 {
        let own = line.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - LINES.ilog2());
        let added = self.adder.serve(at, self.sector.times(sector_count(sectors).max(repeats.into())));
        added.max(self.lines[own as usize].serve(at, self.repeat[usize::from(float)].times(repeats)))
    }
}
