//! How full a kernel keeps an SM, and what would change that.

use serde::Serialize;
use warploom_chip::{BlockNeeds, Chip, Limiter};

use crate::Launch;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cap {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
    Barriers,
}

impl Cap {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warps => "warps",
            Self::Blocks => "the number of blocks",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::Barriers => "barriers",
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Occupancy {
    /// Shares of an SM's warps, while it has any.
    pub achieved: f64,
    pub theoretical: f64,
    pub blocks_per_sm: u32,
    pub capped_by: Cap,
    pub waves: f64,
    #[serde(skip)]
    pub needs: BlockNeeds,
}

impl Occupancy {
    pub(super) fn of(launch: Launch) -> Self {
        let (chip, resources) = (launch.chip, launch.profile.resources);
        let needs = BlockNeeds {
            threads: launch.profile.threads_per_block() as u32,
            registers_per_thread: resources.registers_per_thread,
            shared_bytes: u64::from(resources.static_shared_bytes) + u64::from(resources.dynamic_shared_bytes),
            carveout_percent: None,
        };
        let (blocks_per_sm, unhindered) = (resources.blocks_per_sm, chip.occupancy(&needs));
        let is_fewer = blocks_per_sm < unhindered.blocks_per_sm;
        let capped_by = match unhindered.limiter {
            _ if is_fewer && blocks_per_sm == chip.blocks_by_barriers(resources.barriers) => Cap::Barriers,
            // The kernel prefers a small carve-out.
            _ if is_fewer => Cap::SharedMemory,
            Limiter::Warps => Cap::Warps,
            Limiter::Blocks => Cap::Blocks,
            Limiter::Registers => Cap::Registers,
            Limiter::SharedMemory => Cap::SharedMemory,
        };
        let achieved = launch.percent_of_peak(launch.warp_cycles(), chip.sm.max_warps).min(100.0) / 100.0;
        Self { achieved, theoretical: launch.occupancy(), blocks_per_sm, capped_by, waves: launch.waves(), needs }
    }

    /// The theoretical occupancy of blocks that need something else.
    pub fn with(&self, chip: &Chip, change: impl FnOnce(&mut BlockNeeds)) -> f64 {
        let mut needs = self.needs;
        change(&mut needs);
        let warps = chip.occupancy(&needs).blocks_per_sm * needs.threads.div_ceil(chip.warp_width);
        f64::from(warps) / f64::from(chip.sm.max_warps)
    }
}
