//! All that lies beyond the SMs: the interconnect, the L2, DRAM and the way to the host.
//!
//! Requests come in the order of their cycles. Each takes its turn at every unit on its way, and is as late as the
//! longest of those queues makes it. So the cycle of its answer is known as soon as it is sent.

mod atomics;
mod dram;
mod l2;
mod layout;
mod tags;
mod tiled;

use warploom_chip::Chip;

use crate::address::{Region, SECTOR_BYTES, Sectors, sector_count};
use crate::profile::{Count, Tally};
use crate::server::{Busy, Server};
use crate::tiles::tile_of;
pub(crate) use dram::Dram;
pub(crate) use l2::{Contents, L2, Turnover};
pub(crate) use layout::{Layout, Place};
pub(crate) use tags::{Tag, Tags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Load,
    /// Instructions and constants.
    Fetch,
    Store,
    Atomic {
        updates: Updates,
        answers: bool,
    },
    /// Goes to the furthest slice and back.
    Fence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Updates {
    /// The most lanes that update one word.
    pub repeats: u8,
    pub float: bool,
}

impl Purpose {
    pub fn brings_data(self) -> bool {
        matches!(self, Self::Load | Self::Fetch | Self::Atomic { answers: true, .. })
    }

    pub fn carries_data(self) -> bool {
        matches!(self, Self::Store | Self::Atomic { .. })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub line: u64,
    pub sectors: Sectors,
    pub purpose: Purpose,
    /// The launch and the instruction that it counts for.
    pub launch: u16,
    pub address: u32,
}

/// The time that a sector takes on a link of so many bytes a cycle.
pub(crate) fn sector_time(bytes_per_cycle: f64) -> Busy {
    Busy::of(SECTOR_BYTES as f64 / bytes_per_cycle)
}

/// One direction of several links that are alike.
struct Links {
    servers: Vec<Server>,
    sector: Busy,
}

impl Links {
    fn new(count: u32, bytes_per_cycle: f64) -> Self {
        Self { servers: vec![Server::default(); count as usize], sector: sector_time(bytes_per_cycle) }
    }

    #[inline]
    fn carry(&mut self, link: usize, at: u64, sectors: Sectors) -> u64 {
        self.servers[link].serve(at, self.sector.times(sector_count(sectors)))
    }

    fn reset(&mut self) {
        self.servers.fill(Server::default());
    }
}

pub(crate) struct MemorySystem {
    /// For each SM, its GPC and its partition of the L2.
    places: Vec<(usize, usize)>,
    into_sm: Links,
    into_gpc: Links,
    out_of_gpc: Links,
    /// From the host, and to it.
    pcie: Links,
    latency: u64,
    pcie_latency: u64,
    pub l2: L2,
}

impl MemorySystem {
    /// `gpcs` gives each SM's.
    pub fn new(chip: &Chip, gpcs: &[u32]) -> Self {
        let timing = &chip.timing;
        let gpc_links = || Links::new(chip.gpc_count, timing.interconnect.gpc_per_cycle);
        let latency = timing.l2.latency_cycles.into();
        Self {
            places: gpcs.iter().map(|&gpc| (gpc as usize, (gpc % timing.l2.partitions) as usize)).collect(),
            into_sm: Links::new(chip.sm_count, timing.interconnect.sm_read_per_cycle),
            into_gpc: gpc_links(),
            out_of_gpc: gpc_links(),
            pcie: Links::new(2, timing.host.pcie_gbps / chip.cycles_in(1.0)),
            latency,
            pcie_latency: (chip.cycles_in(timing.host.pcie_latency_ns) as u64).max(latency),
            l2: L2::new(chip),
        }
    }

    /// No answer comes sooner than this after its request.
    pub fn shortest_latency(&self) -> u64 {
        self.latency
    }

    /// Forgets all that has happened before cycle `now`.
    pub fn reset(&mut self, now: u64) {
        [&mut self.into_sm, &mut self.into_gpc, &mut self.out_of_gpc, &mut self.pcie]
            .into_iter()
            .for_each(Links::reset);
        self.l2.reset(now);
    }

    #[inline]
    pub fn prefetch(&self, sm: usize, request: &Request, place: Place) {
        self.l2.prefetch(self.places[sm].1, request, place);
    }

    /// Gives the cycle in which an SM has the answer to a request that it sends in cycle `at`.
    #[inline]
    pub fn answer(&mut self, sm: usize, at: u64, request: &Request, place: Place, tally: &mut Tally) -> u64 {
        let ((gpc, partition), &Request { line, sectors, purpose, .. }) = (self.places[sm], request);
        let (mut carried, count) = (at, u64::from(sector_count(sectors)));
        tally.counts[Count::CrossbarRequests] += 1;
        if purpose.brings_data() {
            tally.counts[Count::CrossbarReadSectors] += count;
            carried = self.into_sm.carry(sm, at, sectors).max(self.into_gpc.carry(gpc, at, sectors));
        }
        if purpose.carries_data() {
            tally.counts[Count::CrossbarWriteSectors] += count;
            carried = carried.max(self.out_of_gpc.carry(gpc, at, sectors));
        }
        if Region::Host.holds_line(line) {
            tally.counts[Count::HostSectors] += count;
            return carried.max(self.pcie.carry(purpose.carries_data().into(), at, sectors)) + self.pcie_latency;
        }
        match purpose {
            Purpose::Load => tally.counts[Count::L2ReadSectors] += count,
            Purpose::Store => tally.counts[Count::L2WriteSectors] += count,
            Purpose::Fetch | Purpose::Atomic { .. } | Purpose::Fence => {}
        }
        let served = match tile_of(line, 0) {
            Some((tile, _)) => self.serve_tile(partition, at, tile, request, tally),
            None => self.l2.serve(partition, at, request, place, tally),
        };
        carried.max(served) + self.latency
    }
}
