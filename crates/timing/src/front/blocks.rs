//! The block scheduler: it deals the blocks of running launches to SMs that have room for them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use slab::Slab;
use smallvec::SmallVec;
use warploom_chip::{BlockNeeds, Chip, Limiter};
use warploom_engine::stepping::BlockId;
use warploom_ir::Demangled;

use super::ideal::Ideal;
use super::launch::{Launch, Running};
use crate::memory::L2;
use crate::profile::Tally;
use crate::server::{Busy, Server};
use crate::sm::{Arrival, Departure, NEVER, Outcome};

/// What one block takes of an SM.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub threads: u32,
    pub warps: u32,
    registers_per_warp: u32,
    shared_bytes: u32,
    barriers: u32,
    /// The shared memory that an idle SM sets up for the launch.
    pub carveout: u32,
    pub blocks_per_sm: u32,
}

impl Needs {
    pub fn of(chip: &Chip, launch: &Launch, ideal: Ideal) -> Self {
        let request = &launch.inputs.launch;
        let (sm, threads) = (&chip.sm, request.block.iter().product::<u32>());
        let own_shared = launch.program.kernel.static_shared_bytes + request.dynamic_shared_bytes;
        let (registers_per_thread, carveout_percent) = (launch.registers, launch.carveout_percent);
        let block = BlockNeeds { threads, registers_per_thread, shared_bytes: own_shared.into(), carveout_percent };
        let (occupancy, barriers) = (chip.occupancy(&block), launch.program.barriers);
        let (warps, fitting) = (threads.div_ceil(chip.warp_width), occupancy.blocks_per_sm.max(1));
        // Allocation in units wastes registers. A warp is charged enough that no more blocks fit than really do.
        let wasteful =
            if occupancy.limiter == Limiter::Registers { sm.registers / ((fitting + 1) * warps) + 1 } else { 0 };
        let registers_per_warp = (registers_per_thread * chip.warp_width).max(wasteful).min(sm.registers / warps);
        let blocks_per_sm = fitting.min(chip.blocks_by_barriers(barriers));
        let shared_bytes = chip.allocated_shared_bytes(&block) as u32;
        // Left to itself, the driver takes the least that costs no occupancy and that holds the reserve of as many
        // blocks as an SM can have, of whichever kernels.
        let wanted = (blocks_per_sm * shared_bytes).max(sm.max_blocks * chip.block.reserved_shared_bytes);
        let least = sm.shared_carveouts_bytes.iter().copied().find(|&size| size >= wanted);
        let carveout = least.filter(|_| carveout_percent.is_none()).unwrap_or_else(|| chip.carveout_bytes(&block));
        let shared_bytes = shared_bytes.min(carveout);
        let needs = Self { threads, warps, registers_per_warp, shared_bytes, barriers, carveout, blocks_per_sm };
        if ideal.full_occupancy {
            Self { registers_per_warp: 0, shared_bytes: 0, barriers: 0, blocks_per_sm: sm.max_warps / warps, ..needs }
        } else {
            needs
        }
    }
}

/// What is in use on one SM.
#[derive(Clone, Copy, Default)]
pub(crate) struct Used {
    blocks: u32,
    warps: u32,
    registers: u32,
    shared_bytes: u32,
    barriers: u32,
    carveout: u32,
}

impl Used {
    /// With one more block, if there is room for it.
    pub fn with(self, needs: &Needs, chip: &Chip) -> Option<Self> {
        let with = Self {
            blocks: self.blocks + 1,
            warps: self.warps + needs.warps,
            registers: self.registers + needs.warps * needs.registers_per_warp,
            shared_bytes: self.shared_bytes + needs.shared_bytes,
            barriers: self.barriers + needs.barriers,
            carveout: if self.blocks == 0 { needs.carveout } else { self.carveout },
        };
        let fits = with.blocks <= chip.sm.max_blocks
            && with.warps <= chip.sm.max_warps
            && with.registers <= chip.sm.registers
            && with.shared_bytes <= with.carveout
            && chip.sm.barriers.is_none_or(|most| with.barriers <= most);
        fits.then_some(with)
    }

    pub fn free(&mut self, running: &mut Running, departure: Departure) {
        self.warps -= departure.warps;
        self.registers -= departure.warps * running.needs.registers_per_warp;
        let Some(cluster) = departure.cluster else { return };
        self.blocks -= 1;
        self.shared_bytes -= running.needs.shared_bytes;
        self.barriers -= running.needs.barriers;
        running.resident_blocks -= 1;
        running.finished_blocks += 1;
        running.last_end = running.last_end.max(departure.at);
        running.open_blocks[cluster as usize] -= 1;
        if running.open_blocks[cluster as usize] == 0 {
            running.grid.end_cluster(cluster);
        }
    }
}

/// Each SM's GPC.
pub(super) fn gpcs(chip: &Chip) -> Vec<u32> {
    (0..chip.sm_count).map(|sm| chip.gpc_of(sm)).collect()
}

pub(super) struct BlockScheduler {
    used: Vec<Used>,
    /// The SMs as they are offered blocks: one of each GPC, then of each GPC's next TPC, then each TPC's second SM.
    order: Vec<u32>,
    gpcs: Vec<u32>,
    /// Where in that order the next search starts.
    cursor: usize,
    dealer: Server,
    /// The launches that have blocks left, oldest first; and those that will, the first to open last.
    open: Vec<u16>,
    opening: Vec<(u64, u16)>,
    pub departures: BinaryHeap<Reverse<Departure>>,
}

/// What the scheduler works on. No block arrives before `earliest`.
pub(super) struct Floor<'a> {
    pub chip: &'a Chip,
    pub launches: &'a mut Slab<Running>,
    /// Each with its SM.
    pub arrivals: &'a mut Vec<(u32, Arrival)>,
    pub l2: &'a mut L2,
    /// What other threads have counted of the launch that they share.
    pub counted_elsewhere: &'a dyn Fn() -> Tally,
    pub earliest: u64,
}

impl BlockScheduler {
    pub fn new(chip: &Chip) -> Self {
        let mut order: Vec<_> = (0..chip.sm_count).collect();
        order.sort_by_key(|sm| sm % chip.sms_per_tpc);
        let (used, (dealer, open, opening, departures)) = (vec![Used::default(); order.len()], Default::default());
        Self { used, order, gpcs: gpcs(chip), cursor: 0, dealer, open, opening, departures }
    }

    /// For when the chip is idle.
    pub fn rewind(&mut self) {
        (self.cursor, self.dealer) = Default::default();
    }

    /// Why a launch could wait for room for ever, if it could.
    pub fn refusal(&self, running: &Running) -> Option<String> {
        // No GPC has more SMs than the first.
        let room = self.gpcs.iter().filter(|&&gpc| gpc == 0).count() as u32 * running.needs.blocks_per_sm;
        let (blocks, name) = (running.blocks_per_cluster, Demangled(&running.program.kernel.name));
        (blocks > room).then(|| format!("a cluster of kernel {name} has {blocks} blocks, and a GPC holds only {room}"))
    }

    pub fn announce(&mut self, launch: u16, opens: u64) {
        self.opening.insert(self.opening.partition_point(|&(other, _)| other > opens), (opens, launch));
    }

    pub fn next_cycle(&self) -> u64 {
        self.next_opening().min(self.departures.peek().map_or(NEVER, |first| first.0.at))
    }

    fn next_opening(&self) -> u64 {
        self.opening.last().map_or(NEVER, |&(opens, _)| opens)
    }

    /// Does what is due before `floor.earliest`.
    pub fn run(&mut self, floor: &mut Floor) -> Outcome {
        while let at = self.next_cycle()
            && at < floor.earliest
        {
            let mut only = None;
            if let Some((_, launch)) = self.opening.pop_if(|&mut (opens, _)| opens == at) {
                self.open.push(launch);
            } else if let Some(Reverse(departure)) = self.departures.pop() {
                self.used[departure.sm as usize].free(&mut floor.launches[departure.launch.into()], departure);
                only = Some(departure.sm);
            }
            self.deal(floor, at, only)?;
        }
        Ok(())
    }

    /// A launch gets no block until the older ones have none left. `only` is the one SM that has gained room.
    fn deal(&mut self, floor: &mut Floor, at: u64, mut only: Option<u32>) -> Outcome {
        let timing = &floor.chip.timing.launch;
        while let Some(&launch) = self.open.first() {
            let running = &mut floor.launches[launch.into()];
            if running.grid.unstarted_clusters() > 0 {
                let Some(sms) = self.claim(floor.chip, running, only) else { break };
                let (cluster, index) = running.claim_cluster(floor.earliest, floor.l2, floor.counted_elsewhere);
                let unstarted = Some(index).filter(|_| sms.len() == 1);
                if unstarted.is_none() {
                    running.grid.start_claimed(cluster, index, &sms).map_err(|fault| (launch, fault))?;
                }
                let first = running.open(cluster);
                for (rank, &sm) in (0..).zip(&sms) {
                    let dealt = self.dealer.start(at, Busy::of(floor.chip.cycles_in(timing.block_interval_ns)));
                    let at = floor.earliest.max(dealt + u64::from(timing.block_latency_cycles));
                    let (id, number) = (BlockId { cluster, rank }, first + u64::from(rank));
                    floor.arrivals.push((sm, Arrival { at, launch, id, number, unstarted, part: None }));
                }
            } else {
                self.open.remove(0);
                only = None;
            }
        }
        Ok(())
    }

    /// Takes room for a cluster's blocks, which all go to one GPC.
    fn claim(&mut self, chip: &Chip, running: &Running, only: Option<u32>) -> Option<SmallVec<[u32; 8]>> {
        let (needs, blocks, count) = (&running.needs, running.blocks_per_cluster as usize, self.order.len());
        if let Some(sm) = only {
            let with = self.used[sm as usize].with(needs, chip)?;
            if blocks == 1 {
                self.used[sm as usize] = with;
                return Some([sm][..].into());
            }
        }
        let places = || (self.cursor..count).chain(0..self.cursor);
        let has_room = |&place: &usize| self.used[self.order[place] as usize].with(needs, chip).is_some();
        let (first, sms) = places().filter(has_room).find_map(|first| {
            let gpc = self.gpcs[self.order[first] as usize];
            let members = (first..count)
                .chain(0..first)
                .map(|place| self.order[place])
                .filter(|&sm| self.gpcs[sm as usize] == gpc);
            // Each SM gets one block before any gets a second.
            let fits = |sm: u32, round| {
                (0..=round).try_fold(self.used[sm as usize], |used, _| used.with(needs, chip)).is_some()
            };
            let rounds = (0..blocks).flat_map(|round| members.clone().filter(move |&sm| fits(sm, round)));
            Some((first, rounds.take(blocks).collect::<SmallVec<_>>())).filter(|(_, sms)| sms.len() == blocks)
        })?;
        self.cursor = (first + 1) % count;
        for &sm in &sms {
            self.used[sm as usize] = self.used[sm as usize].with(needs, chip)?;
        }
        Some(sms)
    }
}
