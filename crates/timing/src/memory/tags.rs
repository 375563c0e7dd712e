//! The tags, on the chip, that say how many sectors each tile takes.

use std::ops::Range;

use crate::address::{SECTOR_BYTES, Sectors};
use crate::profile::{Count, Tally};
use crate::sm::each;
use crate::tiles::{RAW, tile_of};

#[derive(Clone, Copy)]
pub(crate) struct Tag {
    /// None if it has been cleared.
    pub sectors: u8,
    /// The draw that left it dirty in the L2 has been charged for writing it back.
    pub is_paid: bool,
}

impl Tag {
    pub const fn of(sectors: u8) -> Self {
        Self { sectors, is_paid: false }
    }

    /// What moving so many of its bytes would have taken beyond them, if it were not compressed.
    pub fn saved(self, bytes: u64) -> u64 {
        (bytes * u64::from(RAW - self.sectors)).checked_div(self.sectors.into()).unwrap_or(0)
    }
}

#[derive(Default)]
pub(crate) struct Tags(Vec<Tag>);

impl Tags {
    #[inline]
    pub fn get(&self, tile: u64) -> Tag {
        self.0.get(tile as usize).copied().unwrap_or(Tag::of(RAW))
    }

    pub fn set(&mut self, tile: u64, tag: Tag) {
        self.0.resize(self.0.len().max(tile as usize + 1), Tag::of(RAW));
        self.0[tile as usize] = tag;
    }

    /// For tiles that something has written which does not compress.
    pub fn forget(&mut self, tiles: Range<u64>) {
        self.0.iter_mut().take(tiles.end as usize).skip(tiles.start as usize).for_each(|tag| tag.sectors = RAW);
    }

    /// For sectors that DRAM moves.
    #[inline]
    pub fn count(&self, line: u64, sectors: Sectors, is_written: bool, tally: &mut Tally) {
        for (tile, size) in each(sectors.into()).map_while(|sector| tile_of(line, sector as u32)) {
            if is_written && self.get(tile).is_paid {
                tally.counts[Count::DramPaidBytes] += SECTOR_BYTES;
            } else {
                tally.counts[Count::DramSavedBytes] += Tag::of(size).saved(SECTOR_BYTES);
            }
        }
    }
}
