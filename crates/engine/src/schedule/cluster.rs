//! Blocks that run together and see each other's shared memory. Without clusters, each block is one.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::Progress;
use super::block::Block;
use crate::Fault;
use crate::execute::{Core, Warp};
use crate::observe::Seat;
use crate::rows::Rows;
use crate::run::{Run, unflatten};

const ROUNDS_IN_A_ROW: u32 = 64;
const PROBED_ROUNDS: Range<u32> = 2..4;

#[derive(Default, Hash)]
pub(crate) struct Cluster {
    /// Tells it from the others that are resident.
    pub number: u32,
    pub blocks: Vec<Block>,
    /// As on a GPU, it holds what earlier blocks left.
    pub shared: Rows,
}

impl Cluster {
    pub fn new(run: &Run, number: u32) -> Self {
        let blocks = (0..run.blocks_per_cluster).map(|rank| Block::new(run, Seat { cluster: number, rank })).collect();
        Self { number, blocks, shared: Rows::new(run.shared_bytes as usize * run.blocks_per_cluster as usize) }
    }

    /// Takes up the `index`th cluster of the grid.
    pub fn start(&mut self, core: &mut Core, index: u64) -> Result<(), Fault> {
        let (size, own) = (core.run.cluster, unflatten(index, core.run.clusters));
        for (rank, block) in (0..).zip(&mut self.blocks) {
            let within = unflatten(rank, size);
            block.start(core, &mut self.shared, [0, 1, 2].map(|axis| own[axis] * size[axis] + within[axis]))?;
        }
        if let Some(observer) = core.observer() {
            observer.cluster_started(self.number, &Vec::from_iter(self.blocks.iter().map(|block| block.id)));
        }
        Ok(())
    }

    /// Runs rounds for as long as the cluster works, up to a limit: it may be waiting in a way that does not show. If it
    /// ends quickly it may take up those that are `following`, which come straight after it in the grid.
    pub(super) fn turn(&mut self, core: &mut Core, following: &mut Range<u64>) -> Result<Progress, Fault> {
        let mut probed = None;
        for round in 0..ROUNDS_IN_A_ROW {
            let none = &mut (0..0);
            let progress = self.round(core, if round == 0 && self.blocks.len() == 1 { following } else { none })?;
            if progress != Progress::Working || core.run.has_failed() {
                return Ok(progress);
            }
            // A wait for a flag that is not volatile compiles to a loop that reads nothing. It shows as a round that
            // changes nothing.
            if PROBED_ROUNDS.contains(&round) {
                let state = Some(FxBuildHasher.hash_one(&*self));
                if std::mem::replace(&mut probed, state) == state {
                    for block in &mut self.blocks {
                        block.enter(core, &mut self.shared);
                        block.leave_compiled_code(core)?;
                        block.warps.iter_mut().for_each(Warp::suspect_waiting);
                    }
                    return Ok(Progress::Spinning);
                }
            }
        }
        Ok(Progress::Working)
    }

    fn round(&mut self, core: &mut Core, following: &mut Range<u64>) -> Result<Progress, Fault> {
        let mut progress = Progress::Done;
        for block in &mut self.blocks {
            block.enter(core, &mut self.shared);
            progress = progress.max(block.round(core, following)?);
        }
        if progress == Progress::Done || !self.pass_barrier() {
            return Ok(progress);
        }
        if let Some(observer) = core.observer() {
            observer.cluster_released(self.number);
        }
        Ok(Progress::Working)
    }

    /// Completes the cluster's barrier if all have arrived, and says whether it did.
    pub fn pass_barrier(&mut self) -> bool {
        let complete = self.blocks.iter().all(Block::is_at_cluster_barrier);
        if complete {
            self.blocks.iter_mut().for_each(Block::pass_cluster_barrier);
        }
        complete
    }
}
