//! The second-level cache: slices in one or more partitions.
//!
//! Each line is at home in one partition, which alone talks to DRAM about it and takes its stores and atomics. A load
//! asks the SM's own partition, which keeps a copy of what it gets from another.

use warploom_chip::Chip;

use super::atomics::AtomicUnit;
use super::dram::Dram;
use super::{Layout, Links, Place, Purpose, Request, Updates, sector_time};
use crate::address::{ALL_SECTORS, LINE_BYTES, Sectors, sector_count, widen};
use crate::cache::{Cache, Line};
use crate::profile::{Count, Tally};
use crate::server::{Busy, Server};

/// A cycle, a line and its sectors.
type Visit = (u64, u64, Sectors);

struct Slice {
    cache: Option<Cache>,
    port: Server,
    atomics: AtomicUnit,
}

/// The lines that each slice holds.
pub(crate) struct Contents(Vec<Option<Cache>>);

/// How fast lines pass through the cache.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turnover {
    pub new_lines: u64,
    pub dirtied_sectors: u64,
    /// A line is written back after about so many new ones.
    pub dirty_room: u64,
}

/// Its cycles leave out the latency that every request has.
pub(crate) struct L2 {
    /// Those of one partition after another.
    slices: Vec<Slice>,
    slices_per_partition: usize,
    layout: Layout,
    request: Busy,
    sector: Busy,
    fill_bytes: u32,
    /// The chip's, and those that are in effect.
    usual_dirty_ways: usize,
    dirty_ways: usize,
    far: u64,
    into_partition: Links,
    bytes: u64,
    pub turnover: Turnover,
    pub dram: Dram,
}

impl L2 {
    pub fn new(chip: &Chip) -> Self {
        let (l2, lines) = (&chip.timing.l2, u64::from(chip.memory.l2_bytes) / LINE_BYTES);
        let slice = || Slice {
            cache: Cache::new(chip.memory.l2_bytes / l2.slices, l2.ways),
            port: Server::default(),
            atomics: AtomicUnit::new(chip),
        };
        Self {
            slices: (0..l2.slices).map(|_| slice()).collect(),
            slices_per_partition: (l2.slices / l2.partitions) as usize,
            layout: Layout::new(chip),
            request: Busy::of(l2.request_cycles),
            sector: sector_time(l2.slice_per_cycle),
            fill_bytes: l2.fill_bytes,
            usual_dirty_ways: l2.dirty_ways as usize,
            dirty_ways: l2.dirty_ways as usize,
            far: if l2.partitions > 1 { l2.far_cycles.into() } else { 0 },
            into_partition: Links::new(l2.partitions, l2.far_per_cycle),
            bytes: chip.memory.l2_bytes.into(),
            turnover: Turnover {
                dirty_room: lines * u64::from(l2.dirty_ways.min(l2.ways)) / u64::from(l2.ways),
                ..Turnover::default()
            },
            dram: Dram::new(chip),
        }
    }

    pub fn reset(&mut self, now: u64) {
        for slice in &mut self.slices {
            slice.cache.iter_mut().for_each(Cache::clear);
            slice.port = Server::default();
            slice.atomics.reset();
        }
        self.into_partition.reset();
        self.dram.reset(now);
    }

    /// Begins to write back now, when only so many lines have come in. For a sampled launch.
    pub fn hasten_writing_back(&mut self, new_lines: u64) {
        let ways = self.usual_dirty_ways as u64 * new_lines / self.turnover.dirty_room.max(1);
        self.dirty_ways = (ways as usize).max(1).min(self.usual_dirty_ways);
    }

    pub fn end_haste(&mut self) {
        self.dirty_ways = self.usual_dirty_ways;
    }

    pub fn contents(&self) -> Contents {
        Contents(self.slices.iter().map(|slice| slice.cache.clone()).collect())
    }

    pub fn restore(&mut self, Contents(caches): &Contents) {
        self.slices.iter_mut().zip(caches).for_each(|(slice, cache)| slice.cache.clone_from(cache));
    }

    /// Leaves the end of a range in the cache, as a copy or a fill does.
    pub fn pass_through(&mut self, start: u64, bytes: u64) {
        for line in (start + bytes.saturating_sub(self.bytes)) / LINE_BYTES..(start + bytes).div_ceil(LINE_BYTES) {
            let place = self.layout.place(line);
            let slice = self.slice(place.home.into(), place);
            self.slices[slice].cache.iter_mut().for_each(|cache| cache.get_in(place.set, line).0.add(ALL_SECTORS));
        }
    }

    pub fn place(&self, line: u64) -> Place {
        self.layout.place(line)
    }

    /// A line as it is at home. It has no sectors if it is not there.
    pub fn peek(&self, line: u64) -> Line {
        let place = self.place(line);
        let cache = &self.slices[self.slice(place.home.into(), place)].cache;
        cache.as_ref().and_then(|cache| cache.peek(place.set, line)).unwrap_or_default()
    }

    /// For a line that has just been read, wherever it now is.
    pub fn demote(&mut self, line: u64) {
        let place = self.place(line);
        let slices = self.slices.iter_mut().skip(place.slice.into()).step_by(self.slices_per_partition);
        for cache in slices.filter_map(|slice| slice.cache.as_mut()) {
            if cache.latest(place.set).is(line) {
                cache.demote(place.set);
            }
        }
    }

    pub fn discard(&mut self, line: u64, sectors: Sectors) {
        let place = self.place(line);
        let slice = self.slice(place.home.into(), place);
        self.slices[slice].cache.iter_mut().for_each(|cache| cache.discard(place.set, line, sectors));
    }

    /// The cycle in which it is done with a request from an SM of partition `near`.
    #[inline]
    pub fn serve(&mut self, near: usize, at: u64, request: &Request, place: Place, tally: &mut Tally) -> u64 {
        let &Request { line, sectors, purpose, .. } = request;
        let done = match purpose {
            Purpose::Load | Purpose::Fetch => return self.read(near, place, (at, line, sectors), tally),
            Purpose::Fence => return at + self.far,
            Purpose::Store => self.write(place, (at, line, sectors), tally),
            Purpose::Atomic { updates, .. } => self.update(place, (at, line, sectors), updates, tally),
        };
        if usize::from(place.home) == near { done } else { done + self.far }
    }

    /// Asks the host for the tags that a request will look at.
    #[inline]
    pub fn prefetch(&self, near: usize, request: &Request, place: Place) {
        for partition in [place.home.into(), if request.purpose.carries_data() { place.home.into() } else { near }] {
            self.slices[self.slice(partition, place)].cache.iter().for_each(|cache| cache.prefetch(place.set));
        }
    }

    #[inline]
    fn slice(&self, partition: usize, place: Place) -> usize {
        partition * self.slices_per_partition + usize::from(place.slice)
    }

    #[inline]
    fn enter(&mut self, slice: usize, at: u64, sectors: Sectors) -> u64 {
        self.slices[slice].port.serve(at, self.sector.times(sector_count(sectors)).max(self.request))
    }

    /// Looks a line up and changes it. Gives it as it was, and the cycle in which there was room for it.
    #[inline]
    fn look_up(
        &mut self,
        (slice, set): (usize, u32),
        (at, number, sectors): Visit,
        tally: &mut Tally,
        change: impl FnOnce(&mut Line),
    ) -> Option<(Line, u64)> {
        let cache = self.slices[slice].cache.as_mut()?;
        let (line, evicted) = cache.get_in(set, number);
        let before = *line;
        change(line);
        self.turnover.new_lines += u64::from(before.present() == 0);
        self.turnover.dirtied_sectors += u64::from(sector_count(line.dirty() & !before.dirty()));
        let old = cache.clean(set, self.dirty_ways).unwrap_or(evicted);
        tally.counts[Count::L2Requests] += 1;
        tally.counts[Count::L2Sectors] += u64::from(sector_count(sectors));
        tally.counts[Count::L2SectorHits] += u64::from(sector_count(sectors & before.present()));
        Some((before, if old.dirty() == 0 { at } else { self.dram.write(at, old.number(), old.dirty(), tally) }))
    }

    fn read(&mut self, partition: usize, place: Place, (at, line, sectors): Visit, tally: &mut Tally) -> u64 {
        let slice = self.slice(partition, place);
        let entered = self.enter(slice, at, sectors);
        let Some((found, _)) = self.look_up((slice, place.set), (at, line, sectors), tally, |_| ()) else {
            return entered.max(self.dram.read(at, line, sectors, tally));
        };
        let (mut missing, home) = (sectors & !found.present(), usize::from(place.home));
        if missing == 0 {
            return entered.max(found.fill);
        }
        let arrives = if home == partition {
            missing = widen(missing, self.fill_bytes) & !found.present();
            self.dram.read(at, line, missing, tally)
        } else {
            tally.counts[Count::FarSectors] += u64::from(sector_count(missing));
            self.read(home, place, (at, line, missing), tally).max(self.into_partition.carry(partition, at, missing))
                + self.far
        };
        let arrives = arrives.max(found.fill);
        if let Some(cache) = &mut self.slices[slice].cache {
            let line = cache.latest(place.set);
            line.add(missing);
            line.fill = arrives;
        }
        entered.max(arrives)
    }

    /// A store fetches nothing, and Nsight Compute counts it as a hit.
    fn write(&mut self, place: Place, (at, line, sectors): Visit, tally: &mut Tally) -> u64 {
        let slice = self.slice(place.home.into(), place);
        let entered = self.enter(slice, at, sectors);
        entered.max(match self.look_up((slice, place.set), (at, line, sectors), tally, |line| line.write(sectors)) {
            Some((before, room)) => {
                tally.counts[Count::L2SectorHits] += u64::from(sector_count(sectors & !before.present()));
                room
            }
            None => self.dram.write(at, line, sectors, tally),
        })
    }

    fn update(&mut self, place: Place, (at, line, sectors): Visit, updates: Updates, tally: &mut Tally) -> u64 {
        let home = place.home.into();
        let (read, slice) = (self.read(home, place, (at, line, sectors), tally), self.slice(home, place));
        let Slice { cache, atomics, .. } = &mut self.slices[slice];
        match cache {
            Some(cache) => {
                let line = cache.latest(place.set);
                self.turnover.dirtied_sectors += u64::from(sector_count(sectors & !line.dirty()));
                line.write(sectors);
            }
            None => _ = self.dram.write(at, line, sectors, tally),
        }
        let updated = atomics.update(at, line, sectors, updates);
        tally.counts[Count::AtomicWaitCycles] += updated - at;
        read.max(updated)
    }
}
