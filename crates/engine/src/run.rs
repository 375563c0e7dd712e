//! A launch in progress: what its host threads share.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use warploom_ir::Class;
use warploom_ir::op::Alu;

use crate::execute::MAX_STACK_BYTES;
use crate::rows::Rows;
use crate::vector::{self, LANES, RowFn};
use crate::{Fault, FaultKind, Host, Kernel, Launch, Machine};

/// A block's shared memory is a multiple of this.
const SHARED_UNIT: u32 = 128;
/// How much stack `ptxas` would give a function cannot be known from PTX, so a thread may use this many times its limit.
const STACK_SLACK: u32 = 8;
const MOST_ASSERTIONS: usize = 4096;
/// The most clusters that a host thread claims at once.
const LARGEST_BATCH: u64 = 64;

/// The coordinates of the `index`th point of a box, x first.
#[inline]
pub(crate) fn unflatten(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    // 64-bit division is slow on many hosts, and seldom needed.
    if let Ok(index) = u32::try_from(index) {
        return if index < x { [index, 0, 0] } else { [index % x, index / x % y, index / x / y] };
    }
    let (x, y) = (u64::from(x), u64::from(y));
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

pub(crate) fn flatten([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u64 {
    u64::from(x) + u64::from(width) * (u64::from(y) + u64::from(height) * u64::from(z))
}

pub(crate) struct Run<'a> {
    pub machine: &'a Machine,
    pub kernel: &'a Kernel,
    pub launch: &'a Launch,
    pub host: &'a dyn Host,
    pub grid_id: u64,
    pub parameters: Rows,
    pub warp_width: u32,
    /// How many rows hold one value for a whole warp.
    pub row_sets: u32,
    pub threads_per_block: u32,
    pub warps_per_block: u32,
    /// A cluster's size in blocks. Without clusters, each block is one.
    pub cluster: [u32; 3],
    pub blocks_per_cluster: u32,
    /// The grid's size in clusters.
    pub clusters: [u32; 3],
    /// Each block's, the reserved part included.
    pub shared_bytes: u32,
    pub stack_limit: u32,
    /// For each class, what moves arguments and results between frames.
    pub copy_row: [RowFn; 3],
    /// The code that its blocks start in, unless they are interpreted throughout.
    pub compiled: Option<Arc<warploom_native::Program>>,
    pub takes_help: bool,
    /// Some warp has used up a turn.
    pub has_long_loop: AtomicBool,
    next_cluster: AtomicU64,
    end_cluster: AtomicU64,
    failed: AtomicBool,
    fault: Mutex<Option<Fault>>,
    /// By cluster.
    output: Mutex<Vec<(u64, Vec<u8>)>>,
    /// By block and thread.
    assertions: Mutex<Vec<((u64, u32), String)>>,
}

impl<'a> Run<'a> {
    pub fn new(machine: &'a Machine, kernel: &'a Kernel, launch: &'a Launch, host: &'a dyn Host) -> Self {
        let mut parameters = Rows::new(launch.parameters.len().max(kernel.signature.parameter_bytes() as usize));
        // SAFETY: the rows are at least that long.
        unsafe {
            parameters.as_mut_ptr().copy_from_nonoverlapping(launch.parameters.as_ptr(), launch.parameters.len())
        };
        let (warp_width, threads_per_block) = (machine.config.warp_width, launch.block.iter().product::<u32>());
        let cluster = launch.cluster.unwrap_or([1; 3]);
        let clusters = [0, 1, 2].map(|axis| launch.grid[axis] / cluster[axis]);
        Self {
            machine,
            kernel,
            launch,
            host,
            grid_id: launch.grid_id.unwrap_or_else(|| machine.next_grid_id()),
            parameters,
            warp_width,
            row_sets: warp_width / LANES as u32,
            threads_per_block,
            warps_per_block: threads_per_block.div_ceil(warp_width),
            cluster,
            blocks_per_cluster: cluster.iter().product(),
            clusters,
            shared_bytes: (kernel.dynamic_shared_start + launch.dynamic_shared_bytes).next_multiple_of(SHARED_UNIT),
            stack_limit: launch
                .stack_bytes
                .saturating_mul(STACK_SLACK)
                .saturating_add(kernel.local_bytes)
                .min(MAX_STACK_BYTES),
            copy_row: [Class::Pred, Class::Word, Class::Wide]
                .map(|class| vector::specialised(Alu::Copy(class), machine.vector_path).expect("copies are common")),
            compiled: None,
            takes_help: true,
            has_long_loop: AtomicBool::new(false),
            next_cluster: AtomicU64::new(0),
            end_cluster: AtomicU64::new(clusters.iter().map(|&count| u64::from(count)).product()),
            failed: AtomicBool::new(false),
            fault: Mutex::new(None),
            output: Mutex::default(),
            assertions: Mutex::default(),
        }
    }

    /// How many clusters the chip would hold at once.
    pub fn resident_clusters(&self) -> u64 {
        (self.launch.resident_blocks / u64::from(self.blocks_per_cluster)).max(1)
    }

    pub fn unclaimed(&self) -> u64 {
        self.end_cluster.load(Relaxed).saturating_sub(self.next_cluster.load(Relaxed))
    }

    /// The next clusters in order; none when the grid is used up. Blocks that may wait for the ones just before them
    /// go out singly, as a batch would hold up whoever has the next.
    pub fn claim(&self) -> Range<u64> {
        let share = self.unclaimed() / (8 * self.machine.config.threads as u64).max(1);
        self.claim_up_to(if self.kernel.code.polls { 1 } else { share.clamp(1, LARGEST_BATCH) })
    }

    pub fn claim_up_to(&self, count: u64) -> Range<u64> {
        let start = self.next_cluster.fetch_add(count, Relaxed);
        start..self.end_cluster.load(Relaxed).min(start + count)
    }

    /// No cluster from that one on will start.
    pub fn cut_short(&self, cluster: u64) {
        self.end_cluster.fetch_min(cluster, Relaxed);
    }

    /// Ends the launch. The first fault is the one that is reported.
    pub fn fail(&self, fault: Fault) {
        self.fault.lock().get_or_insert(fault);
        self.failed.store(true, Relaxed);
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }

    /// Clusters that cannot wait for each other print in their order, whichever host threads ran them.
    pub fn print(&self, block: [u32; 3], text: Vec<u8>) {
        if self.kernel.code.polls {
            return self.host.print(&text);
        }
        let cluster = flatten([0, 1, 2].map(|axis| block[axis] / self.cluster[axis]), self.clusters);
        self.output.lock().push((cluster, text));
    }

    /// As on a GPU, the blocks that would be running beside this one still get to report their own failures.
    pub fn fail_assertion(&self, block: [u32; 3], thread: u32, text: String) {
        self.cut_short(self.next_cluster.load(Relaxed).saturating_add(self.resident_clusters()));
        let mut assertions = self.assertions.lock();
        assertions.push(((flatten(block, self.launch.grid), thread), text));
        self.failed.fetch_or(assertions.len() >= MOST_ASSERTIONS, Relaxed);
    }

    pub fn has_failed_assertion(&self) -> bool {
        !self.assertions.lock().is_empty()
    }

    /// A failed assertion comes first, since any other fault may be its consequence.
    pub fn finish(&self) -> Result<(), Fault> {
        let mut output = std::mem::take(&mut *self.output.lock());
        output.sort_by_key(|&(cluster, _)| cluster);
        output.iter().for_each(|(_, text)| self.host.print(text));
        let mut assertions = std::mem::take(&mut *self.assertions.lock());
        if assertions.is_empty() {
            return self.fault.lock().take().map_or(Ok(()), Err);
        }
        assertions.sort();
        let lines: Vec<_> = assertions.into_iter().map(|(_, text)| text).collect();
        Err(Fault { kind: FaultKind::Assert, message: lines.join("\n") })
    }
}
