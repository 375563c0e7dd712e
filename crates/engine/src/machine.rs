//! One device's state.

use crate::image::Images;
use crate::memory::{Memory, MemoryError};
use crate::{Fault, Host, Kernel, Launch};

#[derive(Clone, Debug)]
pub struct Config {
    pub memory_bytes: u64,
    /// 32 or 64.
    pub warp_width: u32,
    pub sm_count: u32,
    pub warps_per_sm: u32,
    /// The rate at which `Special::Clock` follows the host's time.
    pub clock_hz: u64,
    /// Shared memory that the system keeps ahead of a block's own.
    pub reserved_shared_bytes: u32,
    /// Host threads that share a launch's blocks, the caller's among them. With one, a launch is deterministic.
    pub threads: usize,
}

pub struct Machine {
    pub config: Config,
    pub memory: Memory,
    pub images: Images,
}

impl Machine {
    /// Starts no thread.
    pub fn new(config: Config) -> Result<Self, MemoryError> {
        Ok(Self { memory: Memory::new(config.memory_bytes)?, images: Images::default(), config })
    }

    /// Runs a launch to its end, on the calling thread and any idle helpers. Launches may run side by side.
    pub fn launch(&self, _kernel: &Kernel, _launch: &Launch, _host: &dyn Host) -> Result<(), Fault> {
        Err(Fault { kind: crate::FaultKind::Unsupported, message: "launching is not implemented".into() })
    }
}
