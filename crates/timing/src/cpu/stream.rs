//! A launch's instructions and addresses, a stretch of one warp at a time, in the order in which a CPU would take them.

use std::collections::VecDeque;

use warploom_engine::Fault;
use warploom_engine::stepping::{Accesses, BlockId, Grid, Inputs, Next, WarpId};

use super::code::{Code, Kind};
use crate::address::{Region, Translator};
use crate::sm::each;

/// A stretch ends at a barrier, or after so many steps; sooner in a kernel that may be waiting for another thread.
const LONGEST_STRETCH: usize = 1 << 14;
const LONGEST_POLLING_STRETCH: usize = 256;

pub(super) struct Step {
    pub operation: u32,
    pub lanes: u64,
    /// Where its lanes' addresses start, if it has any.
    addresses: u32,
}

#[derive(Default)]
pub(super) struct Stream {
    pub steps: Vec<Step>,
    addresses: Vec<u64>,
}

impl Stream {
    #[inline]
    pub fn address(&self, step: &Step, lane: usize) -> u64 {
        self.addresses[step.addresses as usize + lane]
    }
}

struct Cluster {
    number: u32,
    /// Of its first warp, among the grid's.
    first_warp: u64,
    warps: Vec<Warp>,
}

struct Warp {
    id: WarpId,
    /// `Held` also stands for one that has not started.
    next: Next,
    /// The cycles of each of its threads so far.
    cycles: [f64; 64],
}

pub(super) struct Source {
    pub grid: Grid,
    inputs: Inputs,
    /// The first is the one that runs. There are more only while warps wait for other blocks.
    clusters: VecDeque<Cluster>,
    /// The next warp to look at in that one, and whether one has used up a stretch since the first.
    turn: (usize, bool),
    started_warps: u64,
    pub warps_per_cluster: u64,
    pub steps: u64,
    accesses: Accesses,
    translator: Translator,
}

impl Source {
    pub fn new(inputs: Inputs, code: &Code) -> Result<Self, Fault> {
        let inputs = Inputs { kernel: code.kernel.clone(), ..inputs };
        let pauses = (0..).zip(&code.by_step).filter(|(_, operation)| operation.is_some()).map(|(step, _)| step);
        let mut grid = Grid::new(inputs.clone(), pauses)?;
        grid.keep_journal();
        let warps = inputs.launch.block.iter().product::<u32>().div_ceil(inputs.machine.config.warp_width);
        let warps_per_cluster = (warps * blocks_per_cluster(&inputs)).into();
        let (clusters, turn, started_warps, steps, accesses, translator) = Default::default();
        Ok(Self { grid, inputs, clusters, turn, started_warps, warps_per_cluster, steps, accesses, translator })
    }

    /// Fills the stream with the next stretch. Gives the warp's place in the grid, and its threads' cycles.
    pub fn next(&mut self, code: &Code, stream: &mut Stream) -> Result<Option<(u64, &mut [f64; 64])>, Fault> {
        loop {
            let Some(cluster) = self.clusters.front() else {
                if self.grid.unstarted_clusters() == 0 {
                    return Ok(None);
                }
                self.start_cluster()?;
                continue;
            };
            let (place, may_wait) = self.turn;
            self.turn.0 += 1;
            let Some(&Warp { id, next, .. }) = cluster.warps.get(place) else {
                self.end_round(may_wait)?;
                continue;
            };
            if next != Next::Exited && self.grid.runnable(id.block) >> id.index & 1 != 0 {
                let next = self.record(id, next, code, stream)?;
                self.turn.1 |= matches!(next, Next::At { .. }) && code.kernel.may_poll();
                let cluster = &mut self.clusters[0];
                cluster.warps[place].next = next;
                return Ok(Some((cluster.first_warp + place as u64, &mut cluster.warps[place].cycles)));
            }
        }
    }

    fn end_round(&mut self, may_wait: bool) -> Result<(), Fault> {
        self.turn = (0, false);
        while self.grid.take_released_cluster().is_some() {}
        if self.clusters[0].warps.iter().all(|warp| warp.next == Next::Exited) {
            self.grid.end_cluster(self.clusters[0].number);
            self.clusters.pop_front();
        } else if may_wait {
            self.clusters.rotate_left(1);
            let resident = self.clusters.len() as u64 * u64::from(blocks_per_cluster(&self.inputs));
            if self.grid.unstarted_clusters() > 0 && resident < self.inputs.launch.resident_blocks {
                self.start_cluster()?;
            }
        }
        Ok(())
    }

    fn start_cluster(&mut self) -> Result<(), Fault> {
        let (blocks, first_warp) = (blocks_per_cluster(&self.inputs), self.started_warps);
        let sm = first_warp / self.warps_per_cluster % u64::from(self.inputs.machine.config.sm_count);
        let number = self.grid.start_cluster(&vec![sm as u32; blocks as usize])?;
        let per_block = (self.warps_per_cluster / u64::from(blocks)) as u16;
        let ids = (0..blocks as u16).flat_map(|rank| {
            (0..per_block).map(move |index| WarpId { block: BlockId { cluster: number, rank }, index })
        });
        let warps = ids.map(|id| Warp { id, next: Next::Held, cycles: [0.0; 64] }).collect();
        self.clusters.push_front(Cluster { number, first_warp, warps });
        self.started_warps += self.warps_per_cluster;
        Ok(())
    }

    fn record(&mut self, id: WarpId, mut next: Next, code: &Code, stream: &mut Stream) -> Result<Next, Fault> {
        stream.steps.clear();
        stream.addresses.clear();
        if next == Next::Held {
            next = self.grid.advance(id, None, self.steps)?;
        }
        let longest = if code.kernel.may_poll() { LONGEST_POLLING_STRETCH } else { LONGEST_STRETCH };
        while let Next::At { step, lanes, .. } = next
            && stream.steps.len() < longest
        {
            let operation = code.by_step[step as usize].expect("warps pause only at operations");
            stream.steps.push(Step { operation, lanes, addresses: stream.addresses.len() as u32 });
            if let Kind::Access { .. } = code.operations[operation as usize].kind {
                self.grid.preview(id, step, &mut self.accesses);
                self.translate(lanes);
                stream.addresses.extend(&self.accesses.addresses[..=lanes.ilog2() as usize]);
            }
            self.steps += 1;
            next = self.grid.advance(id, Some(step), self.steps)?;
        }
        Ok(next)
    }

    /// Shared and local memory become a core's scratch space, which each block and each thread uses again.
    fn translate(&mut self, lanes: u64) {
        let Accesses { addresses, global, shared, local, .. } = &mut self.accesses;
        for lane in each(lanes) {
            let address = &mut addresses[lane];
            *address = match 1 << lane {
                bit if *global & bit != 0 => self.translator.logical(&self.inputs.machine.memory, *address),
                bit if *shared & bit != 0 => Region::Stack.piece(0) + u64::from(*address as u32),
                bit if *local & bit != 0 => Region::Local.piece(0) + u64::from(*address as u32),
                _ => Region::Constants.piece(0) + u64::from(*address as u32),
            };
        }
    }
}

fn blocks_per_cluster(inputs: &Inputs) -> u32 {
    inputs.launch.cluster.map_or(1, |cluster| cluster.iter().product())
}
