//! One GPU.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use warploom_check::Checker;
use warploom_chip::Chip;
use warploom_engine::memory::{Kind, Memory};
use warploom_engine::vector::Path;
use warploom_engine::{Config, Fault, Machine, Purpose, Tier};
use warploom_raster::Rooms;

use crate::checking::Checks;
use crate::scheduler::{Scheduler, Timeline};
use crate::{Checking, Error, Profiling, Result};

/// Past this much, what kernels print is passed on without waiting for a synchronisation.
const MOST_HELD_OUTPUT: usize = 16 << 20;

/// Today's libraries keep scratch space there, so a block has it even on a chip that does not charge for it.
const LEAST_RESERVED_SHARED_BYTES: u32 = 1024;

/// Where a device's words go. It is called from any thread.
pub trait Console: Send + Sync {
    /// What kernels have printed since the host last synchronised.
    fn print(&self, text: &[u8]);

    /// The fault that ended a context, as soon as it happens.
    fn report(&self, fault: &Fault);
}

/// Cards of one kind. They share a range of addresses and the host's threads.
pub struct Cards {
    pub chip: Chip,
    pub count: u32,
}

impl Cards {
    pub const MOST: u32 = 8;
    pub const VARIABLE: &str = "WARPLOOM_DEVICES";

    pub fn count_from_environment() -> Result<u32, String> {
        let Some(text) = std::env::var_os(Self::VARIABLE).filter(|text| !text.is_empty()) else { return Ok(1) };
        let count = text.to_string_lossy().trim().parse().ok().filter(|count| (1..=Self::MOST).contains(count));
        count.ok_or_else(|| format!("{} is {text:?}; it must be a number from 1 to {}", Self::VARIABLE, Self::MOST))
    }
}

impl From<Chip> for Cards {
    fn from(chip: Chip) -> Self {
        Self { chip, count: 1 }
    }
}

/// One of them, by its number. Clones are the same device.
#[derive(Clone)]
pub struct Device(Arc<Parts>, u32);

struct Parts {
    chip: Chip,
    machine: Arc<Machine>,
    scheduler: Arc<Scheduler>,
    console: Box<dyn Console>,
    output: Mutex<Vec<u8>>,
    checks: Option<Checks>,
    rooms: Rooms,
}

/// WARPLOOM_VECTOR names the vector path to use in place of the host's best, for tests and measurements.
fn on_chosen_vector_path(machine: Machine) -> Result<Machine> {
    let Some(name) = std::env::var_os("WARPLOOM_VECTOR").filter(|name| !name.is_empty()) else { return Ok(machine) };
    let paths = Path::available();
    let chosen = paths.iter().find(|path| name.eq_ignore_ascii_case(path.name()));
    chosen.and_then(|&path| machine.with_vector_path(path)).ok_or_else(|| {
        let names: Vec<_> = paths.iter().map(|path| path.name()).collect();
        Error::Invalid(format!("WARPLOOM_VECTOR is {name:?}, and this host has only {}", names.join(", ")))
    })
}

/// WARPLOOM_TIER keeps every kernel with the interpreter, or has each compiled.
fn on_chosen_tier(machine: Machine) -> Result<Machine> {
    let Some(name) = std::env::var_os("WARPLOOM_TIER").filter(|name| !name.is_empty()) else { return Ok(machine) };
    let chosen = Tier::NAMED.into_iter().find(|(own, _)| name.eq_ignore_ascii_case(own));
    chosen.map(|(_, tier)| machine.with_tier(tier)).ok_or_else(|| {
        Error::Invalid(format!(
            "WARPLOOM_TIER is {name:?}; it must be one of {}",
            Tier::NAMED.map(|it| it.0).join(", ")
        ))
    })
}

impl Device {
    /// `threads` host threads share each launch. With one, commands also run in the order of their submission, unless
    /// one holds the others up. No thread starts before there is work for it.
    pub fn new(cards: impl Into<Cards>, threads: usize, console: Box<dyn Console>) -> Result<Self> {
        Self::with_extras(cards.into(), threads, console, None, None)
    }

    /// A device whose commands take simulated time. It works when the host waits or asks, so that the cycles do not
    /// depend on the host's pace.
    pub fn profiled(
        cards: impl Into<Cards>,
        threads: usize,
        console: Box<dyn Console>,
        profiling: Profiling,
    ) -> Result<Self> {
        let cards = cards.into();
        let timeline = Timeline::new(&cards, profiling);
        Self::with_extras(cards, threads, console, Some(timeline), None)
    }

    /// A device that looks for bugs in all that it does. It runs commands on one thread, in the order of their submission.
    pub fn checked(cards: impl Into<Cards>, console: Box<dyn Console>, checking: Checking) -> Result<Self> {
        Self::with_extras(cards.into(), 1, console, None, Some(Checks::new(checking)))
    }

    fn with_extras(
        Cards { chip, count }: Cards,
        threads: usize,
        console: Box<dyn Console>,
        timeline: Option<Timeline>,
        checks: Option<Checks>,
    ) -> Result<Self> {
        let machine = Machine::new(Config {
            memory_bytes: chip.memory.global_bytes,
            cards: count,
            warp_width: chip.warp_width,
            sm_count: chip.sm_count,
            warps_per_sm: chip.sm.max_warps,
            clock_hz: u64::from(chip.clocks.core_mhz) * 1_000_000,
            reserved_shared_bytes: chip.block.reserved_shared_bytes.max(LEAST_RESERVED_SHARED_BYTES),
            threads,
            spaced: checks.is_some(),
            matrix_generation: warploom_engine::matrix::Generation::of(chip.capability.major, chip.capability.minor),
        })?;
        let machine = Arc::new(on_chosen_tier(on_chosen_vector_path(machine)?)?);
        let rooms = Rooms::new(Arc::clone(&machine));
        let scheduler = Scheduler::new(threads == 1, timeline, checks.is_some());
        Ok(Self(Arc::new(Parts { chip, machine, scheduler, console, output: Mutex::default(), checks, rooms }), 0))
    }

    pub fn ordinal(&self) -> u32 {
        self.1
    }

    pub fn count(&self) -> u32 {
        self.0.machine.config.cards
    }

    /// The card with that number, which may be this one.
    pub fn sibling(&self, ordinal: u32) -> Option<Self> {
        (ordinal < self.count()).then(|| Self(Arc::clone(&self.0), ordinal))
    }

    pub fn free_bytes(&self) -> u64 {
        self.memory().free_bytes_of(self.ordinal())
    }

    /// Times what is still queued, as far as that ends without the host's help.
    pub fn finish_profile(&self) {
        self.scheduler().drain_timeline();
    }

    /// The same for checking it.
    pub fn finish_checks(&self) {
        self.scheduler().wait_while_moving();
    }

    pub fn checker(&self) -> Option<&Checker> {
        self.checks().map(|checks| &checks.checker)
    }

    pub fn is_debugged(&self) -> bool {
        self.checks().is_some_and(|checks| checks.purpose() == Purpose::Debugging)
    }

    /// The host's time, on the clock that events note: its own or, on a profiled device, the simulated one.
    pub fn now(&self) -> Instant {
        self.scheduler().now()
    }

    pub(crate) fn checks(&self) -> Option<&Checks> {
        self.0.checks.as_ref()
    }

    pub(crate) fn rooms(&self) -> &Rooms {
        &self.0.rooms
    }

    pub fn chip(&self) -> &Chip {
        &self.0.chip
    }

    pub fn memory(&self) -> &Memory {
        &self.0.machine.memory
    }

    /// Waits for what all contexts have submitted, whatever comes of it.
    pub fn wait_until_idle(&self) {
        self.scheduler().wait_for_everything();
    }

    /// Whether a kernel has used `malloc`, which fixes the heap's size. All contexts share the heap.
    pub fn has_heap(&self) -> bool {
        self.0.machine.has_heap()
    }

    /// Frees the heap with all that is in it.
    pub fn discard_heap(&self) {
        self.checker().inspect(|checker| checker.heap_discarded());
        self.0.machine.discard_heap();
    }

    /// Refuses a range that does not lie within one allocation. Kernels may stray as far as the page's end; copies
    /// and fills may not.
    pub fn check_range(&self, address: u64, bytes: u64, write: bool) -> Result {
        let refused = |_: &Error| {
            _ = self.checker().inspect(|checker| checker.range_refused(self.memory(), address, bytes, write))
        };
        self.find_range(address, bytes, write).inspect_err(refused)
    }

    fn find_range(&self, address: u64, bytes: u64, write: bool) -> Result {
        let Some(allocation) = self.memory().find(address) else {
            return Err(Error::Invalid(format!("{address:#x} is not in any allocation that the device can reach")));
        };
        let offset = address - allocation.address;
        // Programs grow a reservation by placing the next one after it, so there the mapped pages decide.
        if allocation.kind != Kind::Reserved && offset.saturating_add(bytes) > allocation.size {
            return Err(Error::Invalid(format!(
                "{bytes} bytes at offset {offset} run past the end of the {}-byte allocation at {:#x}",
                allocation.size, allocation.address
            )));
        }
        self.memory().translate(address, bytes, write)?;
        Ok(())
    }

    pub(crate) fn machine(&self) -> &Arc<Machine> {
        &self.0.machine
    }

    pub(crate) fn scheduler(&self) -> &Arc<Scheduler> {
        &self.0.scheduler
    }

    pub(crate) fn console(&self) -> &dyn Console {
        &*self.0.console
    }

    pub(crate) fn hold_output(&self, text: &[u8]) {
        let mut output = self.0.output.lock();
        output.extend_from_slice(text);
        if output.len() > MOST_HELD_OUTPUT {
            drop(output);
            self.flush_output();
        }
    }

    pub(crate) fn flush_output(&self) {
        let mut output = self.0.output.lock();
        if !output.is_empty() {
            self.console().print(&std::mem::take(&mut *output));
        }
    }
}
