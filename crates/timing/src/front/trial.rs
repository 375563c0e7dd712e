//! One repetition of a launch, alone on a chip or on a CPU. Its writes are undone when it is dropped.

use warploom_chip::Chip;
use warploom_engine::Fault;
use warploom_engine::stepping::{Grid, Inputs, Journal};
use warploom_ir::Space;
use warploom_ir::op::{MemoryOp, Op, Order, Scope, Service};

use super::chip::Hardware;
use super::ideal::Ideal;
use super::launch::{Launch, Wanted};
use crate::cpu::{CpuModel, CpuRun};
use crate::memory::Contents;
use crate::profile::{Count, CpuTime, Flaw, Profile, Progress};

/// A repetition that takes so many times the launch's cycles, or its instructions on a CPU, waits for something that
/// will not happen again.
const PATIENCE: u64 = 16;
const SPARE_CPU_STEPS: u64 = 1 << 24;
const UNFINISHED: &str = "it did not finish when it ran alone";

/// What it takes to repeat a launch.
pub(super) struct Recipe {
    pub launch: Launch,
    /// The L2 as the launch found it, unless that was empty.
    pub caches: Option<Contents>,
    /// It had the chip to itself and empty caches, so a repetition would take the same cycles.
    pub is_baseline: bool,
}

/// Why a launch that has made these writes cannot be repeated, if it cannot.
pub(super) fn obstacle(Inputs { machine, kernel, .. }: &Inputs, writes: &Journal) -> Option<&'static str> {
    let bodies = kernel.bodies();
    let operations = || bodies.iter().flatten().flat_map(|body| body.instructions()).map(|instruction| instruction.op);
    if operations().any(|op| matches!(op, Op::Service(Service::Malloc | Service::AlignedMalloc | Service::Free))) {
        return Some("it uses the device's heap");
    }
    let signals = operations().any(|op| matches!(op, Op::Memory(op) if signals_host(op)));
    (signals && writes.reaches_host(&machine.memory)).then_some("the host may be watching what it writes")
}

pub(crate) fn signals_host(op: MemoryOp) -> bool {
    match op {
        MemoryOp::Fence(_, scope) => scope == Scope::System,
        MemoryOp::Store(access) | MemoryOp::Atomic(_, access) | MemoryOp::Atomic128(_, access) => {
            let is_global = matches!(access.space, Space::Global | Space::Generic);
            is_global && access.order != Order::Weak && access.scope == Scope::System
        }
        _ => false,
    }
}

pub(super) struct ChipTrial {
    hardware: Hardware,
    /// It has only the launch's whole waves.
    is_cut_short: bool,
    least_cycles: u64,
}

impl ChipTrial {
    pub fn new(recipe: &Recipe, real: &Profile, chip: &Chip, without: &[Flaw]) -> Result<Self, String> {
        let mut chip = chip.clone();
        let wave = real.wave(&chip);
        let ideal = Ideal::without(without, &mut chip);
        let mut launch = recipe.launch.clone();
        if without.contains(&Flaw::Doubles) {
            launch.program = launch.program.as_if_in_floats(&chip).into();
        }
        let (mut hardware, wanted) = (Hardware::new(chip, ideal), Wanted { journal: true, ..Wanted::default() });
        let key = hardware.start(0, real.start, launch, true, wanted).map_err(failed)?;
        recipe.caches.iter().for_each(|caches| hardware.memory.l2.restore(caches));
        let (running, is_cut_short) = (&mut hardware.launches[key], without.contains(&Flaw::Tail));
        if is_cut_short {
            running.grid.cut_short((real.block_count() / wave * wave).div_ceil(running.blocks_per_cluster.into()));
        }
        // Gathering lanes spreads a thread's instructions over several warps, but they still follow each other.
        let chain = (hardware.chip.launch_overhead_cycles() + real.longest_thread_cycles()) as u64;
        let least_cycles = if without.contains(&Flaw::Divergence) { chain } else { 0 };
        Ok(Self { hardware, is_cut_short, least_cycles })
    }

    /// Does about so much work. Gives the cycles once it has ended.
    pub fn advance(&mut self, real: &Profile, work: u64) -> Result<Option<u64>, String> {
        let hardware = &mut self.hardware;
        let limit = hardware.work() + work;
        while hardware.work() < limit {
            let window = hardware.next_window();
            let is_cancelled = hardware.launches.iter().any(|(_, running)| running.grid.is_cancelled());
            if is_cancelled || window - real.start > real.cycles.saturating_mul(PATIENCE) {
                return Err(UNFINISHED.into());
            }
            hardware.run_window(window).map_err(|failure| failed(failure.1))?;
            let Some(mut running) = hardware.take_finished() else { continue };
            undo(&mut running.grid);
            let (chip, end) = (&hardware.chip, running.end(&hardware.chip));
            let trial = running.finish(chip, end).map_err(failed)?.profile;
            // The whole waves give the rate for all of the launch's instructions.
            let [done, all] = [&trial, real].map(|profile| profile.total.counts[Count::Instructions].max(1) as f64);
            let overhead = chip.launch_overhead_cycles();
            let scaled = overhead + (trial.cycles as f64 - overhead) * all / done;
            return Ok(Some(if self.is_cut_short { scaled as u64 } else { trial.cycles.max(self.least_cycles) }));
        }
        Ok(None)
    }

    pub fn progress(&self) -> Option<Progress> {
        self.hardware.launches.iter().next().map(|(_, running)| running.progress(self.hardware.now))
    }
}

impl Drop for ChipTrial {
    fn drop(&mut self) {
        self.hardware.launches.iter_mut().for_each(|(_, running)| undo(&mut running.grid));
    }
}

pub(super) struct CpuTrial(CpuRun);

impl CpuTrial {
    pub fn new(Recipe { launch, .. }: &Recipe, model: &mut CpuModel) -> Result<Self, String> {
        model.begin(launch.inputs.clone(), &launch.plain).map(Self).map_err(failed)
    }

    pub fn advance(&mut self, model: &mut CpuModel, real: &Profile, work: u64) -> Result<Option<CpuTime>, String> {
        let most = real.total.counts[Count::Instructions].saturating_mul(PATIENCE) + SPARE_CPU_STEPS;
        if self.0.grid().is_cancelled() || self.0.steps() > most {
            return Err(UNFINISHED.into());
        }
        model.advance(&mut self.0, work).map_err(failed)
    }
}

impl Drop for CpuTrial {
    fn drop(&mut self) {
        undo(self.0.grid());
    }
}

fn undo(grid: &mut Grid) {
    // SAFETY: a trial is part of its launch, which has not been said to have ended.
    unsafe { grid.take_journal().exchange() };
}

fn failed(fault: Fault) -> String {
    format!("it failed when it ran alone: {}", fault.message.lines().next().unwrap_or_default())
}
