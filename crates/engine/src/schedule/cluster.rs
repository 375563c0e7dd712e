//! Blocks that run together and see each other's shared memory. Without clusters, each block is one.

use super::Progress;
use super::block::Block;
use crate::Fault;
use crate::execute::Core;
use crate::rows::Rows;
use crate::run::{Run, unflatten};

#[derive(Hash)]
pub(super) struct Cluster {
    pub blocks: Vec<Block>,
    /// As on a GPU, it holds what earlier blocks left.
    pub shared: Rows,
}

impl Cluster {
    pub fn new(run: &Run) -> Self {
        let blocks = (0..run.blocks_per_cluster).map(|rank| Block::new(run, rank)).collect();
        Self { blocks, shared: Rows::new(run.shared_bytes as usize * run.blocks_per_cluster as usize) }
    }

    /// Takes up the `index`th cluster of the grid.
    pub fn start(&mut self, core: &mut Core, index: u64) -> Result<(), Fault> {
        let (size, own) = (core.run.cluster, unflatten(index, core.run.clusters));
        for (rank, block) in (0..).zip(&mut self.blocks) {
            let within = unflatten(rank, size);
            block.start(core, &mut self.shared, [0, 1, 2].map(|axis| own[axis] * size[axis] + within[axis]))?;
        }
        Ok(())
    }

    pub fn round(&mut self, core: &mut Core) -> Result<Progress, Fault> {
        let mut progress = Progress::Done;
        for block in &mut self.blocks {
            block.enter(core, &mut self.shared);
            progress = progress.max(block.round(core)?);
        }
        if progress != Progress::Done && self.blocks.iter().all(Block::is_at_cluster_barrier) {
            self.blocks.iter_mut().for_each(Block::pass_cluster_barrier);
            return Ok(Progress::Working);
        }
        Ok(progress)
    }
}
