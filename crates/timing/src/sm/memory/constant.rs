//! Loads of constants at addresses that are computed. Each different address in a warp takes a turn of its own.

use smallvec::SmallVec;

use crate::address::Region;
use crate::program::{Cost, Unit};
use crate::server::Busy;
use crate::sm::fetch::Cause;
use crate::sm::port::Fill;
use crate::sm::scheduler::each;
use crate::sm::{Turn, Way};

impl Turn<'_> {
    pub(in crate::sm) fn load_constants(&mut self, slot: usize) {
        let (accesses, cost) = (&self.scratch.accesses, self.cost(slot));
        let mut places: SmallVec<[u32; 64]> =
            each(accesses.constant).map(|lane| accesses.addresses[lane] as u32).collect();
        places.dedup();
        places.sort_unstable();
        places.dedup();
        let places = places.iter().map(|&place| Region::Constants.piece(0) + u64::from(place));
        self.read_constant_cache(slot, places, cost);
    }

    /// Whether a shader's lanes all load from one address. Drivers put such values in the constant cache.
    #[inline]
    pub(in crate::sm) fn reads_uniform(&self, slot: usize) -> bool {
        let (accesses, warp) = (&self.scratch.accesses, &self.sm.warps[slot]);
        self.launches[warp.launch.into()].pass.is_some()
            && accesses.global == warp.lanes
            && each(warp.lanes).all(|lane| accesses.addresses[lane] == accesses.addresses[warp.lanes.ilog2() as usize])
    }

    pub(in crate::sm) fn load_uniform(&mut self, slot: usize) {
        let (warp, scratch) = (&self.sm.warps[slot], &mut *self.scratch);
        let address = scratch.accesses.addresses[warp.lanes.ilog2() as usize];
        let place = scratch.translator.logical(&self.launches[warp.launch.into()].machine.memory, address);
        let latency = self.chip.timing.constant_cache.latency_cycles;
        self.read_constant_cache(slot, [place].into_iter(), Cost { latency, busy: Busy::whole(1), ..self.cost(slot) });
    }

    /// At logical addresses.
    fn read_constant_cache(&mut self, slot: usize, places: impl ExactSizeIterator<Item = u64>, cost: Cost) {
        let at = self.enqueue(slot, Unit::Constant, cost.busy, cost.busy.times(places.len() as u64));
        let warp = &self.sm.warps[slot];
        let (running, cause) =
            (&mut self.launches[warp.launch.into()], Cause { launch: warp.launch, address: warp.address, at });
        let fill = places.map(|place| self.sm.fetch_constant(running, place, cause)).fold(Fill::at(at), Fill::and);
        self.load_with(slot, Way::Fetch, Fill { cycle: fill.cycle + u64::from(cost.latency), ..fill });
    }
}
