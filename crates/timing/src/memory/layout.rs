//! Where in the L2 a line belongs.

use warploom_chip::Chip;

use crate::address::LINE_BYTES;
use crate::cache::{Cache, Spread};

/// Consecutive pieces of this size are at home in different partitions.
const HOME_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub home: u16,
    /// These two are the same in each partition.
    pub slice: u16,
    pub set: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    home_of: Spread,
    slice_of: Spread,
    set_of: Spread,
    /// Of the lines in a piece that goes to one slice.
    interleave_shift: u32,
}

impl Layout {
    pub fn new(chip: &Chip) -> Self {
        let (l2, interconnect) = (&chip.timing.l2, &chip.timing.interconnect);
        Self {
            home_of: Spread::new(l2.partitions, true),
            slice_of: Spread::new(l2.slices / l2.partitions, interconnect.hashed),
            set_of: Cache::shape(chip.memory.l2_bytes / l2.slices, l2.ways).map_or(Spread::new(1u32, true), |it| it.0),
            interleave_shift: (u64::from(interconnect.interleave_bytes) / LINE_BYTES).ilog2(),
        }
    }

    #[inline]
    pub fn place(&self, line: u64) -> Place {
        let (slice, piece) = self.slice_of.place(line >> self.interleave_shift);
        let within_slice = piece << self.interleave_shift | line & ((1 << self.interleave_shift) - 1);
        let home = self.home_of.place(line / (HOME_BYTES / LINE_BYTES)).0;
        Place { home: home as u16, slice: slice as u16, set: self.set_of.place(within_slice).0 as u32 }
    }
}
