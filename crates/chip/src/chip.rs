//! What a chip is. A field's name ends with its unit, unless it is a count.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::timing::Timing;
use crate::{Features, InstructionSet, Power, Provenance, Terms};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chip {
    /// What `--gpu` takes.
    pub name: String,
    /// The card that this chip stands for.
    pub product: String,
    pub architecture: String,
    pub capability: Capability,
    /// What the maker calls its machine code, if that is not NVIDIA's. `capability` is then only what CUDA is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreign_target: Option<String>,
    pub sm_count: u32,
    /// The TPCs are spread over these as evenly as they go. There may be fewer TPCs than GPCs.
    pub gpc_count: u32,
    /// The last TPC may have fewer.
    pub sms_per_tpc: u32,
    pub warp_width: u32,
    /// Absent where they are NVIDIA's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<Terms>,
    pub clocks: Clocks,
    pub memory: Memory,
    pub sm: Sm,
    pub thread: Thread,
    pub block: Block,
    pub grid: Grid,
    /// Absent on chips that cannot launch clusters.
    pub cluster: Option<Cluster>,
    pub features: Features,
    /// Absent on chips that cannot draw.
    pub graphics: Option<Graphics>,
    pub texture: Texture,
    pub surface: Surface,
    pub instruction_set: InstructionSet,
    pub timing: Timing,
    /// Without it, energy is not estimated.
    pub power: Option<Power>,
    /// Each figure's unit and source, by its dotted key (`sm.max_warps`).
    #[serde(skip_deserializing)]
    pub provenance: BTreeMap<String, Provenance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Capability {
    pub major: u32,
    pub minor: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clocks {
    pub core_mhz: u32,
    /// Data moves on both edges of this clock.
    pub memory_mhz: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    pub global_bytes: u64,
    pub bus_bits: u32,
    pub controllers: u32,
    /// Zero when there is none.
    pub l2_bytes: u32,
    /// How much of the L2 can be set aside for data that should stay there.
    pub persisting_l2_bytes: u32,
    /// The longest range that one hint about staying in the L2 can cover.
    pub access_window_bytes: u32,
    pub sync_domains: u32,
    pub constant_bytes: u32,
    pub max_pitch_bytes: u32,
    pub copy_engines: u32,
    pub ecc: bool,
    /// Whether it compresses, without loss, the colours and depths that it draws.
    pub compression: bool,
}

/// One streaming multiprocessor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sm {
    pub fp32_cores: u32,
    /// Zero when the chip lacks FP64.
    pub fp64_cores: u32,
    /// For reciprocals, roots, sines and the like.
    pub special_units: u32,
    pub load_store_units: u32,
    pub texture_units: u32,
    /// Tensor or matrix cores.
    pub matrix_units: u32,
    /// The register file is split evenly between partitions, and a warp lives in one.
    pub partitions: u32,
    pub max_warps: u32,
    pub max_blocks: u32,
    /// The numbered barriers that its blocks share. Absent where each block can have all of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barriers: Option<u32>,
    pub registers: u32,
    /// An owner's registers are rounded up to a multiple of this.
    pub register_allocation: u32,
    pub register_owner: RegisterOwner,
    /// Their sum, where they are two memories.
    pub l1_and_shared_bytes: u32,
    pub shared_bytes: u32,
    /// A block's shared memory is rounded up to a multiple of this.
    pub shared_allocation_bytes: u32,
    /// The sizes that shared memory can be given out of `l1_and_shared_bytes`, ascending.
    pub shared_carveouts_bytes: Vec<u32>,
}

/// What is given its registers in one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RegisterOwner {
    Warp,
    /// It is charged for an even number of warps.
    Block,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thread {
    pub max_registers: u32,
    pub max_local_bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub max_threads: u32,
    pub max_dim: [u32; 3],
    pub max_registers: u32,
    /// What a kernel may use without asking.
    pub shared_bytes: u32,
    /// What a kernel may use once it has asked.
    pub shared_opt_in_bytes: u32,
    /// What the system keeps ahead of each block's own.
    pub reserved_shared_bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    pub max_dim: [u32; 3],
    pub max_parameter_bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    /// What a kernel may use without asking.
    pub portable_blocks: u32,
    pub max_blocks: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Graphics {
    pub raster_engines_per_gpc: u32,
    pub geometry_engines_per_tpc: u32,
    pub rops: u32,
}

/// Limits in texels. A layered limit ends with the number of layers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texture {
    pub alignment_bytes: u32,
    pub pitch_alignment_bytes: u32,
    pub max_1d: u32,
    pub max_1d_linear: u32,
    pub max_1d_mipmapped: u32,
    pub max_1d_layered: [u32; 2],
    pub max_2d: [u32; 2],
    /// Width, height, and the pitch in bytes.
    pub max_2d_linear: [u32; 3],
    pub max_2d_mipmapped: [u32; 2],
    pub max_2d_gather: [u32; 2],
    pub max_2d_layered: [u32; 3],
    pub max_3d: [u32; 3],
    pub max_3d_alternate: [u32; 3],
    pub max_cubemap: u32,
    pub max_cubemap_layered: [u32; 2],
}

/// Limits in texels. A layered limit ends with the number of layers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Surface {
    pub alignment_bytes: u32,
    pub max_1d: u32,
    pub max_1d_layered: [u32; 2],
    pub max_2d: [u32; 2],
    pub max_2d_layered: [u32; 3],
    pub max_3d: [u32; 3],
    pub max_cubemap: u32,
    pub max_cubemap_layered: [u32; 2],
}

impl Chip {
    /// The name that programs see. It says both what is simulated and that it is a simulation.
    pub fn device_name(&self) -> String {
        format!("{} (warploom)", self.product)
    }

    /// Its capability, or what stands for one with its maker.
    pub fn target(&self) -> String {
        self.foreign_target.clone().unwrap_or_else(|| self.capability.to_string())
    }

    /// TPCs are dealt round the GPCs, so those differ by at most one.
    pub fn gpc_of(&self, sm: u32) -> u32 {
        sm / self.sms_per_tpc % self.gpc_count
    }

    pub fn max_threads_per_sm(&self) -> u32 {
        self.sm.max_warps * self.warp_width
    }

    pub fn peak_fp32_gflops(&self) -> f64 {
        self.peak_gflops(self.sm.fp32_cores)
    }

    pub fn peak_fp64_gflops(&self) -> f64 {
        self.peak_gflops(self.sm.fp64_cores)
    }

    /// On dense 16-bit floats.
    pub fn peak_matrix_gflops(&self) -> f64 {
        self.peak_gflops(self.sm.matrix_units) * self.timing.matrix.unwrap_or_default().multiply_adds
    }

    pub fn peak_gigabytes_per_second(&self) -> f64 {
        2.0 * f64::from(self.clocks.memory_mhz) * f64::from(self.memory.bus_bits / 8) / 1e3
    }

    /// A fused multiply-add counts as two operations.
    fn peak_gflops(&self, cores_per_sm: u32) -> f64 {
        2.0 * f64::from(self.sm_count * cores_per_sm) * f64::from(self.clocks.core_mhz) / 1e3
    }
}

impl std::fmt::Display for Capability {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
