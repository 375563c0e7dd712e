//! One device's state.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Instant, SystemTime};

use crate::image::Images;
use crate::memory::{Heap, Memory, MemoryError};
use crate::run::Run;
use crate::schedule::{self, Helpers};
use crate::vector::Path;
use crate::{Fault, Host, Kernel, Launch, Tier};

#[derive(Clone, Debug)]
pub struct Config {
    /// Of each card.
    pub memory_bytes: u64,
    pub cards: u32,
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
    /// Allocations lie far apart and addresses are slow to be used again, so that stray accesses meet nothing.
    pub spaced: bool,
    pub matrix_generation: crate::matrix::Generation,
}

pub struct Machine {
    pub config: Config,
    pub memory: Memory,
    pub images: Images,
    pub(crate) vector_path: Path,
    pub(crate) tier: Tier,
    pub(crate) heap: Heap,
    pub(crate) helpers: Helpers,
    launches: AtomicU64,
    compiled_launches: AtomicU64,
    started: Instant,
    /// When that was, in nanoseconds since 1970.
    epoch: u64,
}

impl Machine {
    /// Starts no thread.
    pub fn new(config: Config) -> Result<Self, MemoryError> {
        assert!(matches!(config.warp_width, 32 | 64), "a warp has 32 or 64 lanes");
        Ok(Self {
            memory: Memory::of_cards(config.cards, config.memory_bytes, config.spaced)?,
            images: Images::default(),
            vector_path: Path::available().pop().unwrap_or(Path::Portable),
            tier: Tier::Auto,
            heap: Heap::default(),
            helpers: Helpers::new(config.threads.saturating_sub(1)),
            launches: AtomicU64::new(0),
            compiled_launches: AtomicU64::new(0),
            started: Instant::now(),
            epoch: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64,
            config,
        })
    }

    /// Uses another of the host's vector paths than its best. `None` if the host lacks it.
    pub fn with_vector_path(self, path: Path) -> Option<Self> {
        Path::available().contains(&path).then_some(Self { vector_path: path, ..self })
    }

    pub fn with_tier(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    /// Runs a launch to its end, on the calling thread and any idle helpers. Launches may run side by side.
    pub fn launch(&self, kernel: &Kernel, launch: &Launch, host: &dyn Host) -> Result<(), Fault> {
        self.run_to_end(Run::new(self, kernel, launch, host))
    }

    /// Runs only those of a launch's clusters, counted in the grid's order. With `in_order`, it takes no help.
    pub fn launch_part(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        host: &dyn Host,
        clusters: Range<u64>,
        in_order: bool,
    ) -> Result<(), Fault> {
        let mut run = Run::new(self, kernel, launch, host);
        run.claim_up_to(clusters.start);
        run.cut_short(clusters.end);
        run.takes_help = !in_order;
        self.run_to_end(run)
    }

    fn run_to_end(&self, mut run: Run) -> Result<(), Fault> {
        let kernel = run.kernel;
        run.compiled = kernel.variants.code_for(&run);
        self.compiled_launches.fetch_add(run.compiled.is_some().into(), Ordering::Relaxed);
        schedule::run_grid(&run);
        kernel.variants.learn_from(&run);
        run.finish()
    }

    /// Runs a job on the calling thread, and on up to so many idle helpers beside it.
    pub fn share_work(&self, helpers: usize, job: &(dyn Fn() + Sync)) -> Result<(), Fault> {
        schedule::share_work(&self.helpers, helpers, job)
    }

    /// Gives a job to one of the threads that help with launches. It may start late, or never.
    pub fn ask_for_help(&self, job: impl FnOnce() + Send + 'static) {
        self.helpers.start(job);
    }

    /// How many launches have started in compiled code.
    pub fn compiled_launches(&self) -> u64 {
        self.compiled_launches.load(Ordering::Relaxed)
    }

    /// Whether a kernel has used `malloc`, which fixes the heap's size.
    pub fn has_heap(&self) -> bool {
        self.heap.exists()
    }

    /// Frees the heap with all that is in it. The next launch that allocates starts a new one.
    pub fn discard_heap(&self) {
        self.heap.discard(&self.memory);
    }

    pub(crate) fn next_grid_id(&self) -> u64 {
        self.launches.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn clock(&self) -> u64 {
        (self.started.elapsed().as_nanos() * u128::from(self.config.clock_hz) / 1_000_000_000) as u64
    }

    /// At a simulated cycle, else by the host's clock.
    pub(crate) fn nanoseconds(&self, cycle: Option<u64>) -> u64 {
        match cycle {
            Some(cycle) => (u128::from(cycle) * 1_000_000_000 / u128::from(self.config.clock_hz)) as u64,
            None => self.epoch + self.started.elapsed().as_nanos() as u64,
        }
    }
}
