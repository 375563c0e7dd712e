//! What is learnt about one launch. Saved profiles hold these types, so their stored form may only gain optional parts.

mod detail;
mod draw;
mod flaw;
mod sparse;
mod tally;

use std::sync::Arc;

use enum_map::{Enum, EnumMap};
use serde::{Deserialize, Serialize};
use warploom_chip::Chip;

pub use crate::address::SECTOR_BYTES;
pub use detail::{Detail, Listing, Row, Span, WarpTrace, Warps};
pub use draw::{DrawKind, Drawn, Item, Picture, Shaded, Stage};
pub use flaw::{Flaw, WhatIf};
pub use tally::{Count, State, Tally};

/// All that there is of a launch.
#[derive(Clone)]
pub struct Timed {
    pub profile: Profile,
    pub detail: Detail,
    /// The same for all launches of a program.
    pub listing: Arc<Listing>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The kernel's symbol, as the compiler spells it.
    pub symbol: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub resources: Resources,
    /// The cycle at which the chip took the launch up, counted from the start of the process.
    pub start: u64,
    /// From then until its last store is done.
    pub cycles: u64,
    /// For each SM, the cycles in which it held one of its warps.
    pub active_cycles: Vec<u64>,
    /// The sum over all instructions.
    pub total: Tally,
    /// The most instructions that one thread takes.
    pub longest_thread: u64,
    /// For how many cycles its work would keep each part busy, if it were spread evenly over all such parts of the chip.
    #[serde(with = "sparse")]
    pub busy: EnumMap<Part, u64>,
    /// In the order in which they ended. It has only the first, or none, unless they were asked for and are few.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<BlockStay>,
    /// If its figures are extrapolated, how many of its blocks were timed. That is none if they are an earlier launch's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timed_blocks: Option<u64>,
    /// Here and below, an error says why the launch could not be run again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub what_if: Option<Result<WhatIf, String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<Result<CpuTime, String>>,
    /// If it is no kernel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draw: Option<Box<Drawn>>,
}

impl Profile {
    pub fn block_count(&self) -> u64 {
        volume(self.grid)
    }

    pub fn threads_per_block(&self) -> u64 {
        volume(self.block)
    }

    /// The blocks that the chip holds at once.
    pub fn wave(&self, chip: &Chip) -> u64 {
        u64::from(self.resources.blocks_per_sm) * u64::from(chip.sm_count)
    }

    /// What its longest thread would take with no other in its way, at the launch's mean wait for an instruction.
    pub fn longest_thread_cycles(&self) -> f64 {
        use State::*;
        let own = [Selected, Wait, ShortScoreboard, LongScoreboard, BranchResolving, NoInstruction, ImcMiss];
        let cycles: f64 = own.into_iter().map(|state| self.total.states[state] as f64).sum();
        self.longest_thread as f64 * cycles / self.total.counts[Count::Instructions].max(1) as f64
    }
}

pub(crate) fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resources {
    pub registers_per_thread: u32,
    pub static_shared_bytes: u32,
    pub dynamic_shared_bytes: u32,
    /// How much of each SM's first-level memory was made shared memory.
    pub carveout_bytes: u32,
    /// The numbered barriers that a block uses.
    pub barriers: u32,
    pub spill_bytes: u32,
    pub blocks_per_sm: u32,
}

/// A part of the chip whose rate can limit a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Issue,
    /// On older chips, these cores do integer arithmetic too.
    Fp32,
    Fp64,
    Integer,
    Special,
    Barriers,
    /// Where shared memory and the L1 have the same banks, the one that uses them more has the other's time too.
    SharedMemory,
    L1,
    Texture,
    Constants,
    Crossbar,
    L2,
    /// The line that is updated most. Its updates cannot be spread.
    Atomics,
    Dram,
    Pcie,
    BlockScheduler,
    Matrix,
    /// The way to and from a shader's inputs and outputs.
    Attributes,
}

impl Part {
    /// Whether it is a part of an SM, other than the texture units.
    pub fn runs_shaders(self) -> bool {
        use Part::*;
        !matches!(self, Texture | Crossbar | L2 | Atomics | Dram | Pcie | BlockScheduler)
    }
}

/// A block's place in the order of dealing, its SM, and its first and last cycle from the launch's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockStay(pub u64, pub u32, pub u64, pub u64);

/// The same launch on a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CpuTime {
    pub one_core_ns: f64,
    pub all_cores_ns: f64,
    /// Of its longest thread, which no number of cores would shorten.
    pub serial_ns: f64,
    pub is_vectorised: bool,
}

/// A copy or a fill that has been timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moved {
    pub route: crate::Route,
    pub bytes: u64,
    pub start: u64,
    pub cycles: u64,
}

/// How far a launch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub finished_blocks: u64,
    /// None for draws, whose blocks are not known ahead.
    pub blocks: u64,
    pub cycles: u64,
    /// It has ended, and this is one of its trials.
    pub again: bool,
}
