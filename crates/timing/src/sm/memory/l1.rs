//! The first-level cache, and the texture cache where that is separate.

use smallvec::SmallVec;
use warploom_chip::Chip;

use super::coalesce::Wanted;
use crate::address::{Region, sector_count, widen};
use crate::cache::Cache;
use crate::memory::{Purpose, Request, Updates};
use crate::profile::Count;
use crate::program::Direction;
use crate::server::Busy;
use crate::sm::port::Fill;
use crate::sm::{Turn, Way};

pub(in crate::sm) struct DataPath {
    /// Empty if shared memory leaves no room.
    parts: Vec<Cache>,
    carveout: Option<u32>,
    texture: Option<Cache>,
    /// Looking one line up.
    pub(super) tag: Busy,
}

/// An access whose lines are in the scratch.
pub(super) struct Trip {
    pub direction: Direction,
    /// A load may hit, and a store is kept.
    pub cached: bool,
    /// An atomic works on floats.
    pub float: bool,
    /// Of its kind's requests, and of their sectors.
    pub counts: [Count; 2],
    pub at: u64,
    /// Of a hit.
    pub latency: u32,
}

impl DataPath {
    pub fn new(chip: &Chip) -> Self {
        let (l1, texture) = (&chip.timing.l1, &chip.timing.texture);
        let tag = Busy::of(1.0 / l1.lines_per_cycle);
        Self { parts: Vec::new(), carveout: None, texture: Cache::new(texture.cache_bytes, l1.ways), tag }
    }

    pub fn reset(&mut self) {
        self.parts.iter_mut().chain(&mut self.texture).for_each(Cache::clear);
    }

    /// `carveout` is how much becomes shared memory, if the SM is idle and so can change that.
    pub fn start_launch(&mut self, chip: &Chip, carveout: Option<u32>) {
        self.reset();
        if let Some(bytes) = carveout.filter(|_| carveout != self.carveout) {
            let l1 = &chip.timing.l1;
            let bytes = chip.sm.l1_and_shared_bytes.saturating_sub(bytes).saturating_sub(l1.reserved_bytes);
            self.parts = (0..l1.parts).filter_map(|_| Cache::without_conflicts(bytes / l1.parts, l1.ways)).collect();
            self.carveout = carveout;
        }
    }
}

impl Turn<'_> {
    /// Looks an access's lines up and sends for what is missing. Gives when all its data is there.
    pub(super) fn look_up(&mut self, slot: usize, trip: Trip) -> Fill {
        let (sm, l1, lines) = (&mut *self.sm, &self.chip.timing.l1, &self.scratch.lines);
        let (warp, data, port) = (&sm.warps[slot], &mut sm.data, &mut sm.ports[Way::Data as usize]);
        let (launch, address) = (warp.launch, warp.address);
        let running = &mut self.launches[launch.into()];
        let part =
            if data.parts.len() > 1 { usize::from(warp.scheduler) * data.parts.len() / sm.schedulers.len() } else { 0 };
        let texture = data.texture.as_mut().filter(|_| trip.counts[0] == Count::TextureRequests);
        let mut cache = texture.or(data.parts.get_mut(part)).filter(|_| trip.cached);
        let purpose_of = |repeats| match trip.direction {
            Direction::Load | Direction::Copy => Purpose::Load,
            Direction::Store => Purpose::Store,
            direction => Purpose::Atomic {
                updates: Updates { repeats, float: trip.float },
                answers: direction == Direction::Atomic,
            },
        };
        let mut send = |line, sectors, purpose| {
            let request = Request { line, sectors, purpose, launch, address };
            if purpose == Purpose::Store && port.covers(trip.at, &request, l1.merged_stores) {
                return Fill::at(trip.at);
            }
            running.unanswered += 1;
            port.push(trip.at, request)
        };
        let (mut fill, mut hits) = (Fill::at(trip.at + if cache.is_some() { trip.latency.into() } else { 0 }), 0);
        let set_of = |cache: &Cache, wanted: &Wanted| {
            let set = cache.set_of(wanted.line);
            cache.prefetch(set);
            set
        };
        let sets: SmallVec<[u32; 32]> =
            cache.as_ref().map_or_else(SmallVec::new, |cache| lines.all.iter().map(|it| set_of(cache, it)).collect());
        for (index, &Wanted { line: number, sectors, repeats }) in lines.all.iter().enumerate() {
            let purpose = purpose_of(repeats);
            // The host may change its memory at any time.
            let Some(cache) = cache.as_mut().filter(|_| !Region::Host.holds_line(number)) else {
                fill = fill.and(send(number, sectors, purpose));
                continue;
            };
            let (line, evicted) = cache.get_in(sets[index], number);
            let missing = sectors & !line.present();
            hits += sector_count(sectors & !missing);
            if evicted.dirty() != 0 {
                send(evicted.number(), evicted.dirty(), Purpose::Store);
            }
            if purpose == Purpose::Store && l1.writes_back_local {
                line.write(sectors);
            } else if purpose == Purpose::Store {
                line.add(sectors);
                send(number, sectors, purpose);
            } else if missing != 0 {
                let missing = widen(missing, l1.fill_bytes) & !line.present();
                line.add(missing);
                line.fill = send(number, missing, purpose).request;
            }
            fill.request = fill.request.max(line.fill);
        }
        if purpose_of(1) == Purpose::Load && u64::from(hits) < lines.sectors() {
            port.end_load();
        }
        let counts = &mut running.tallies[address as usize].counts;
        counts[trip.counts[0]] += 1;
        counts[trip.counts[1]] += lines.sectors();
        counts[Count::L1SectorHits] += u64::from(hits);
        fill
    }

    /// Gives when all of the SM's earlier stores can be seen. Later loads must not find what is older than that.
    pub(in crate::sm) fn fence(&mut self, slot: usize) -> Fill {
        let (launch, address) = (self.sm.warps[slot].launch, self.sm.warps[slot].address);
        self.sm.data.parts.iter_mut().for_each(Cache::clear);
        self.launches[launch.into()].unanswered += 1;
        self.sm.ports[Way::Data as usize]
            .push(self.now, Request { line: 0, sectors: 0, purpose: Purpose::Fence, launch, address })
    }
}
