//! What a launch is given.

use warploom_ir::stage::Invocation;

/// One launch. The caller has held it to the chip's limits.
#[derive(Clone, Debug)]
pub struct Launch {
    /// In blocks; a multiple of `cluster` on each axis.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: Option<[u32; 3]>,
    pub dynamic_shared_bytes: u32,
    /// Laid out as the kernel's signature says.
    pub parameters: Vec<u8>,
    /// How many blocks the chip would hold at once. No more are started while all of those wait.
    pub resident_blocks: u64,
    /// Each thread's stack beyond what the kernel is known to need, for recursion, indirect calls and `alloca`.
    pub stack_bytes: u32,
    /// The size of the heap behind `malloc`, fixed by the first launch that allocates.
    pub heap_bytes: u64,
    /// What `Special::Environment` reads.
    pub environment: [u32; 32],
    /// That of the launch which this one repeats. Others get the next.
    pub grid_id: Option<u64>,
}

impl Launch {
    /// A launch with CUDA's default limits.
    pub fn new(grid: [u32; 3], block: [u32; 3], parameters: Vec<u8>) -> Self {
        Self {
            grid,
            block,
            cluster: None,
            dynamic_shared_bytes: 0,
            parameters,
            resident_blocks: 1024,
            stack_bytes: 1024,
            heap_bytes: 8 << 20,
            environment: [0; 32],
            grid_id: None,
        }
    }
}

/// The world outside a running kernel.
pub trait Host: Sync {
    /// Takes the output of one `printf`.
    fn print(&self, text: &[u8]);

    /// Whether to give up the launch, because another's fault has ended what both belong to.
    fn is_cancelled(&self) -> bool;

    /// Whether the host program, a copy or another kernel might still write memory. It is asked while every warp
    /// spins in place; once the answer has been no for a while, the launch ends as a deadlock.
    fn others_may_write(&self) -> bool;

    /// What a thread of a graphics stage is at work on.
    fn invocation(&self, _block: u32, _thread: u32) -> Option<Invocation> {
        None
    }
}
