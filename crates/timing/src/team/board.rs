//! How a team's threads learn of their chores. A window is too short to sleep in, so they spin; and whoever has to wait
//! for a desk at which no thread sits does that desk's work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use warploom_chip::Chip;
use warploom_engine::Machine;
use warploom_engine::stepping::with_device_arithmetic;

use super::ledger::{Ledger, Originals};
use super::{Desk, Desks, Order};
use crate::front::Ideal;
use crate::section::{Section, Setting};

/// A helper leaves its desk after so long with nothing to do.
const PATIENCE: Duration = Duration::from_millis(20);
const SPINS_PER_YIELD: u32 = 256;
const DONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Chore {
    Run { end: u64 },
    Settle { end: u64 },
}

#[derive(Default)]
struct Wait {
    spins: u32,
    yields_since: Option<Instant>,
}

impl Wait {
    /// Now and then it yields, since the thread that is waited for may need this core.
    fn pause(&mut self) {
        self.spins += 1;
        std::hint::spin_loop();
        if self.spins.is_multiple_of(SPINS_PER_YIELD) {
            self.yields_since.get_or_insert_with(Instant::now);
            std::thread::yield_now();
        }
    }
}

/// Sections are numbered from the calling thread's, which has no desk.
pub(super) struct Board {
    pub chip: Chip,
    ideal: Ideal,
    desks: Vec<CachePadded<Mutex<Desk>>>,
    is_manned: Vec<AtomicBool>,
    /// For each section, the first SM that has not done its chore.
    pending: Vec<CachePadded<AtomicU32>>,
    pub originals: Arc<Originals>,
    ledger: CachePadded<Mutex<Ledger>>,
    needs_audit: CachePadded<AtomicBool>,
    has_failed: AtomicBool,
    is_dismissed: AtomicBool,
}

impl Board {
    pub fn new(chip: Chip, ideal: Ideal, desks: Vec<Desk>) -> Self {
        let (originals, ledger, needs_audit, has_failed, is_dismissed) = Default::default();
        let pending = (0..=desks.len()).map(|_| AtomicU32::new(DONE).into()).collect();
        let is_manned = desks.iter().map(|_| AtomicBool::new(false)).collect();
        let desks = desks.into_iter().map(|desk| Mutex::new(desk).into()).collect();
        Self { chip, ideal, desks, is_manned, pending, originals, ledger, needs_audit, has_failed, is_dismissed }
    }

    pub fn threads(&self) -> usize {
        self.pending.len()
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    pub fn dismiss(&self) {
        self.is_dismissed.store(true, Relaxed);
    }

    pub fn lock_desks(&self) -> Desks<'_> {
        self.desks.iter().map(|desk| desk.lock()).collect()
    }

    /// `first_at_home` is the calling thread's first SM, if others may have to wait for it.
    pub fn post(self: &Arc<Self>, mut desks: Desks, chore: Chore, first_at_home: Option<u32>, machine: &Machine) {
        self.pending[0].store(first_at_home.unwrap_or(DONE), Release);
        for (index, desk) in desks.iter_mut().enumerate() {
            desk.chore = chore;
            let first = match chore {
                Chore::Run { end } => {
                    desk.section.open_window(end);
                    desk.section.next_sm()
                }
                Chore::Settle { .. } => desk.section.has_run().then_some(0),
            };
            self.pending[index + 1].store(first.unwrap_or(DONE), Release);
            if !self.is_manned[index].load(Relaxed) {
                self.is_manned[index].store(true, Relaxed);
                let board = Arc::clone(self);
                machine.ask_for_help(move || with_device_arithmetic(|| board.sit_at(index)));
            }
        }
    }

    fn sit_at(&self, desk: usize) {
        let mut wait = Wait::default();
        while !self.is_dismissed.load(Relaxed) && wait.yields_since.is_none_or(|since| since.elapsed() < PATIENCE) {
            if self.try_chore(desk + 1, DONE) || self.try_audit() { wait = Wait::default() } else { wait.pause() }
        }
        self.is_manned[desk].store(false, Relaxed);
    }

    /// Does a section's chore for its SMs below that number, unless there is none or another thread is at it.
    fn try_chore(&self, number: usize, below: u32) -> bool {
        let is_due = || self.pending[number].load(Acquire) < below;
        let desk = (number > 0 && is_due()).then(|| self.desks[number - 1].try_lock()).flatten();
        let Some(mut desk) = desk.filter(|_| is_due()) else { return false };
        let Desk { section, launches, chore } = &mut *desk;
        let (Chore::Run { end } | Chore::Settle { end }) = *chore;
        let setting = &mut Setting { chip: &self.chip, ideal: self.ideal, launches, end };
        if let Chore::Run { .. } = chore {
            self.run_section(number, section, setting, below);
        } else {
            self.attempt(|| {
                section.settle(setting);
                true
            });
            self.pending[number].store(DONE, Release);
        }
        true
    }

    pub fn run_section(&self, number: usize, section: &mut Section, setting: &mut Setting, below: u32) {
        while section.next_sm().is_some_and(|sm| sm < below) {
            if !self.attempt(|| section.run_next_sm(setting, Some(self)).is_ok()) {
                return self.pending[number].store(DONE, Release);
            }
            self.pending[number].store(section.next_sm().unwrap_or(DONE), Release);
        }
    }

    /// What goes wrong does so again when the launch is repeated, where it is reported.
    fn attempt(&self, work: impl FnOnce() -> bool) -> bool {
        let succeeded = catch_unwind(AssertUnwindSafe(work)).unwrap_or(false);
        if !succeeded {
            self.has_failed.store(true, Relaxed);
        }
        succeeded
    }

    pub fn finish_chores(&self) -> Desks<'_> {
        self.wait_for_sms_below(DONE);
        self.lock_desks()
    }

    /// Takes the window's footprints, for a helper to audit while the memory system answers.
    pub fn submit<'a>(&self, sections: impl Iterator<Item = &'a mut Section>) {
        let has_writes = self.ledger.lock().take(sections.filter_map(|section| section.footprint.as_mut()));
        self.needs_audit.store(has_writes, Release);
    }

    fn try_audit(&self) -> bool {
        let ledger = self.needs_audit.load(Acquire).then(|| self.ledger.try_lock()).flatten();
        let Some(mut ledger) = ledger.filter(|_| self.needs_audit.load(Acquire)) else { return false };
        self.attempt(|| ledger.audit(&self.originals));
        self.needs_audit.store(false, Release);
        true
    }

    pub fn finish_audit(&self) {
        let mut wait = Wait::default();
        while self.needs_audit.load(Acquire) && !self.try_audit() {
            wait.pause();
        }
    }
}

impl Order for Board {
    fn wait_for_sms_below(&self, sm: u32) {
        let mut wait = Wait::default();
        while self.pending.iter().any(|pending| pending.load(Acquire) < sm) {
            if !(1..self.threads()).any(|number| self.try_chore(number, sm)) {
                wait.pause();
            }
        }
    }
}
