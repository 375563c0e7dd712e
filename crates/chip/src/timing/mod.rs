//! How long things take on a chip. Cycles are those of the cores' clock; what lies outside the chip is in nanoseconds.

mod front_end;
mod graphics;
mod matrix;
mod memory;
mod sm;

pub use front_end::*;
pub use graphics::*;
pub use matrix::*;
pub use memory::*;
pub use sm::*;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    pub host: Host,
    pub launch: Launch,
    pub issue: Issue,
    pub pipes: Pipes,
    pub lanes: Lanes,
    pub latency: Latency,
    /// These two have defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<Matrix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_unit: Option<CopyUnit>,
    pub control: Control,
    pub instruction_cache: InstructionCache,
    pub constant_cache: ConstantCache,
    pub shared: Shared,
    pub l1: L1,
    pub texture: Texture,
    pub interconnect: Interconnect,
    pub l2: L2,
    pub atomics: Atomics,
    pub dram: Dram,
    /// Without it, draws are not timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graphics: Option<Drawing>,
}

impl crate::Chip {
    /// Not rounded.
    pub fn cycles_in(&self, nanoseconds: f64) -> f64 {
        nanoseconds * f64::from(self.clocks.core_mhz) / 1e3
    }

    /// What the chip needs to take up and to end any launch.
    pub fn launch_overhead_cycles(&self) -> f64 {
        let launch = &self.timing.launch;
        self.cycles_in(launch.start_ns + launch.end_ns) + f64::from(launch.block_latency_cycles)
    }
}
