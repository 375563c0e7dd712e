//! A compiled kernel, and what it takes of the chip.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use warploom_check::Subject;
use warploom_chip::{BlockNeeds, Chip};
use warploom_engine::{self as engine, Purpose};
use warploom_ir::{Demangled, Footprint, FunctionId, KernelSignature, TranslateError};
use warploom_timing::Program;

use crate::launch::volume;
use crate::{Error, Module, Result, needs};

/// Warps get their registers in multiples of this many for each thread.
const REGISTER_STEP: u32 = 8;

/// What a program may change about a kernel's later launches.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub max_dynamic_shared_bytes: u32,
    pub carveout_percent: Option<u32>,
    /// Zero on every axis when the launch decides.
    pub required_cluster: [u32; 3],
    /// Clusters may be larger than is portable.
    pub large_clusters: bool,
}

pub struct Kernel {
    module: Module,
    function: FunctionId,
    code: Arc<engine::Kernel>,
    subject: OnceLock<Result<Subject, TranslateError>>,
    footprint: Option<Footprint>,
    settings: Mutex<Settings>,
    /// Why the chip cannot run it at all.
    pub(crate) unmet_need: Option<String>,
    /// By the most registers that each may use.
    programs: Mutex<BTreeMap<u32, Arc<Program>>>,
}

impl Kernel {
    pub(crate) fn new(
        module: Module,
        function: FunctionId,
        code: Arc<engine::Kernel>,
        footprint: Option<Footprint>,
    ) -> Self {
        let settings = Mutex::new(Settings {
            max_dynamic_shared_bytes: module.device.chip().block.shared_bytes.saturating_sub(code.static_shared_bytes),
            carveout_percent: None,
            required_cluster: code.signature.required_cluster.unwrap_or_default(),
            large_clusters: false,
        });
        let unmet_need = needs::first_unmet(&code, module.device.chip());
        Self {
            module,
            function,
            code,
            subject: OnceLock::new(),
            footprint,
            unmet_need,
            settings,
            programs: Mutex::default(),
        }
    }

    /// As its source spells it.
    pub fn name(&self) -> Demangled<'_> {
        Demangled(&self.code.name)
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn signature(&self) -> &KernelSignature {
        &self.code.signature
    }

    pub fn static_shared_bytes(&self) -> u32 {
        self.code.static_shared_bytes
    }

    /// The shared address at which a launch's dynamic shared memory begins. A checked kernel's is a multiple of 128 later.
    pub fn dynamic_shared_start(&self) -> u32 {
        let watched = self.module.device.checks().and_then(|checks| self.subject(checks.purpose()).ok());
        watched.map_or_else(|| self.code.dynamic_shared_start(), |subject| subject.code.dynamic_shared_start())
    }

    pub fn local_bytes(&self) -> u32 {
        self.code.local_bytes
    }

    pub fn settings(&self) -> Settings {
        *self.settings.lock()
    }

    /// Changes nothing if the chip or the kernel's own code rules the result out.
    pub fn configure(&self, change: impl FnOnce(&mut Settings)) -> Result {
        let mut current = self.settings.lock();
        let mut settings = *current;
        change(&mut settings);
        let room = self.chip().block.shared_opt_in_bytes.saturating_sub(self.static_shared_bytes());
        let problem = if settings.max_dynamic_shared_bytes > room {
            format!("{} bytes of dynamic shared memory; the limit is {room}", settings.max_dynamic_shared_bytes)
        } else if self.signature().required_cluster.is_some_and(|compiled| compiled != settings.required_cluster) {
            "another cluster size than it was compiled with".into()
        } else {
            *current = settings;
            return Ok(());
        };
        Err(Error::Invalid(format!("kernel {} cannot be given {problem}", self.name())))
    }

    /// For each thread: the maker's compiler's count, else that of the lowered code.
    pub fn registers(&self) -> u32 {
        self.footprint.map_or_else(|| self.program(u32::MAX).registers(), |known| known.registers)
    }

    /// An estimate never keeps a block of that size off an SM.
    pub(crate) fn registers_for(&self, threads: u32) -> u32 {
        self.registers().min(self.registers_to_fit(threads, 1)).max(self.certain_registers())
    }

    /// If blocks of that size leave it too few registers, it spills, as it would with a launch bound.
    pub(crate) fn program_for(&self, threads: u32) -> Arc<Program> {
        let registers = self.registers_for(threads);
        self.program(if registers < self.registers() { registers } else { u32::MAX })
    }

    /// Lowers it on first use, within its launch bounds.
    fn program(&self, most_registers: u32) -> Arc<Program> {
        let (signature, chip) = (self.signature(), self.chip());
        let blocks = signature.min_blocks_per_sm.unwrap_or(1);
        let bounded = self.thread_bound().map(|threads| self.registers_to_fit(threads, blocks));
        let limits = [signature.max_registers, bounded, Some(chip.thread.max_registers)];
        let most = limits.into_iter().flatten().fold(most_registers, u32::min);
        let lower = || Arc::new(Program::new(&self.code, self.module.device.machine(), chip, most, self.footprint));
        Arc::clone(self.programs.lock().entry(most).or_insert_with(lower))
    }

    /// The largest block that can be launched. An estimate of registers never lowers it.
    pub fn max_threads(&self) -> u32 {
        self.chip().max_block_threads(self.certain_registers()).min(self.thread_bound().unwrap_or(u32::MAX))
    }

    /// How many blocks fit on one SM; zero when such a block cannot be launched.
    pub fn blocks_per_sm(&self, threads: u32, dynamic_shared_bytes: u64) -> u32 {
        let settings = self.settings();
        if threads > self.max_threads() || dynamic_shared_bytes > settings.max_dynamic_shared_bytes.into() {
            return 0;
        }
        self.occupancy(threads, self.registers_for(threads), dynamic_shared_bytes, settings.carveout_percent)
    }

    /// The largest cluster that can be launched.
    pub fn max_cluster_blocks(&self) -> u32 {
        let Some(cluster) = &self.chip().cluster else { return 0 };
        let allowed = if self.settings().large_clusters { cluster.max_blocks } else { cluster.portable_blocks };
        allowed.min(self.signature().max_cluster_blocks.unwrap_or(u32::MAX))
    }

    /// Why the chip cannot run it at all.
    pub fn unmet_need(&self) -> Option<&str> {
        self.unmet_need.as_deref()
    }

    pub(crate) fn code(&self) -> &Arc<engine::Kernel> {
        &self.code
    }

    /// Compiles it to be watched, on first use.
    pub(crate) fn subject(&self, purpose: Purpose) -> Result<&Subject, &TranslateError> {
        self.subject.get_or_init(|| Subject::new(Arc::clone(&self.module.loaded), self.function, purpose)).as_ref()
    }

    pub(crate) fn chip(&self) -> &Chip {
        self.module.device.chip()
    }

    /// What a launch may be refused for.
    pub(crate) fn certain_registers(&self) -> u32 {
        self.footprint.map_or(REGISTER_STEP, |known| known.registers)
    }

    /// The most threads that the kernel's own code allows in a block.
    pub(crate) fn thread_bound(&self) -> Option<u32> {
        let bound = self.signature().required_threads.or(self.signature().max_threads)?;
        Some(u32::try_from(volume(bound)).unwrap_or(u32::MAX))
    }

    pub(crate) fn occupancy(&self, threads: u32, registers: u32, dynamic_shared: u64, carveout: Option<u32>) -> u32 {
        let shared_bytes = dynamic_shared + u64::from(self.static_shared_bytes());
        let needs = BlockNeeds { threads, registers_per_thread: registers, shared_bytes, carveout_percent: carveout };
        self.chip().occupancy(&needs).blocks_per_sm
    }

    /// The most registers for each thread with which so many blocks share an SM.
    fn registers_to_fit(&self, threads: u32, blocks: u32) -> u32 {
        let chip = self.chip();
        let warps = threads.div_ceil(chip.warp_width).saturating_mul(blocks).clamp(1, chip.sm.max_warps);
        let lanes = warps.next_multiple_of(chip.sm.partitions) * chip.warp_width;
        chip.sm.registers / lanes / REGISTER_STEP * REGISTER_STEP
    }
}
