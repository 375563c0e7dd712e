//! Accesses to tiles, which may be compressed. A mask here has a bit for each of a tile's eight sectors.

use super::{MemorySystem, Purpose, Request, Tag};
use crate::address::{ALL_SECTORS, SECTOR_BYTES, Sectors, sector_count};
use crate::profile::{Count, Tally};
use crate::tiles::{RAW, start_of};

/// The lines of a tile that takes so many sectors: those of a mask if it is not compressed, or else all.
fn lines(tile: u64, size: u8, mask: u8) -> impl Iterator<Item = (u64, Sectors)> {
    let (line, first) = start_of(tile, size.max(1));
    let mask = if size == RAW { mask } else { ((1 << size) - 1) << first };
    [(line, mask & ALL_SECTORS), (line + 1, mask >> 4)].into_iter().filter(|line| line.1 != 0)
}

impl MemorySystem {
    /// The cycle in which the L2 is done with an SM's request. Any part of a compressed tile takes all of it.
    pub(super) fn serve_tile(&mut self, near: usize, at: u64, tile: u64, request: &Request, tally: &mut Tally) -> u64 {
        let (mut request, size) = (*request, self.tag(tile).sectors);
        if request.purpose.carries_data() {
            self.l2.dram.tags.set(tile, Tag::of(RAW));
        } else if size < RAW {
            let Some(stored) = lines(tile, size, 0).next() else { return at };
            (request.line, request.sectors) = stored;
        }
        self.l2.serve(near, at, &request, self.l2.place(request.line), tally)
    }

    /// For the ROPs, which lie beside the L2. Gives the cycle in which they have the sectors.
    pub fn load_tile(&mut self, at: u64, tile: u64, wanted: u8, tally: &mut Tally) -> u64 {
        let latency = if self.tag(tile).sectors == 0 { 0 } else { self.latency };
        self.visit(at, tile, wanted, Purpose::Load, tally) + latency
    }

    /// The tile takes so many sectors from now on. Gives the cycle in which the L2 has what is written.
    pub fn store_tile(&mut self, at: u64, tile: u64, size: u8, written: u8, tally: &mut Tally) -> u64 {
        let old = self.tag(tile).sectors;
        if size != old {
            lines(tile, old, u8::MAX).for_each(|(line, stale)| self.l2.discard(line, stale));
        }
        self.l2.dram.tags.set(tile, Tag::of(size));
        self.visit(at, tile, written, Purpose::Store, tally)
    }

    pub fn tag(&self, tile: u64) -> Tag {
        self.l2.dram.tags.get(tile)
    }

    /// For a tile that is not compressed.
    pub fn has_cached(&self, tile: u64, wanted: u8) -> bool {
        lines(tile, RAW, wanted).all(|(line, wanted)| wanted & !self.l2.peek(line).present() == 0)
    }

    /// Counts what the L2 has yet to write back of a tile.
    pub fn pay_for(&mut self, tile: u64, tally: &mut Tally) {
        let tag = self.tag(tile);
        let dirty = lines(tile, tag.sectors, u8::MAX).map(|(line, own)| sector_count(own & self.l2.peek(line).dirty()));
        let bytes = u64::from(dirty.sum::<u32>()) * SECTOR_BYTES;
        tally.counts[Count::DramOwedBytes] += bytes;
        tally.counts[Count::DramSavedBytes] += tag.saved(bytes);
        self.l2.dram.tags.set(tile, Tag { is_paid: true, ..tag });
    }

    /// Carries fragments from a GPC to the ROPs, and gives the last cycle of that.
    pub fn export(&mut self, gpc: u32, at: u64, bytes: u64, tally: &mut Tally) -> u64 {
        let (links, sectors) = (&mut self.out_of_gpc, bytes.div_ceil(SECTOR_BYTES));
        tally.counts[Count::ExportedSectors] += sectors;
        links.servers[gpc as usize].serve(at, links.sector.times(sectors))
    }

    fn visit(&mut self, at: u64, tile: u64, mask: u8, purpose: Purpose, tally: &mut Tally) -> u64 {
        lines(tile, self.tag(tile).sectors, mask)
            .fold(at, |done, (line, sectors)| done.max(self.serve_at_home(at, line, sectors, purpose, tally)))
    }

    /// For what does not cross the interconnect.
    pub fn serve_at_home(&mut self, at: u64, line: u64, sectors: Sectors, purpose: Purpose, tally: &mut Tally) -> u64 {
        let (request, place) = (Request { line, sectors, purpose, launch: 0, address: 0 }, self.l2.place(line));
        self.l2.serve(place.home.into(), at, &request, place, tally)
    }
}
