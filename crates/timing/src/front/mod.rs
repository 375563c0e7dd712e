//! The chip's front end: it takes launches, draws and copies, runs them side by side, and says when each has ended.

mod blocks;
mod cards;
mod chip;
mod copies;
mod drawing;
mod exchange;
mod ideal;
mod launch;
mod load;
mod programs;
mod sampling;
mod study;
mod trial;
mod wishes;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use warploom_chip::Chip;
use warploom_engine::stepping::with_device_arithmetic;
use warploom_engine::{Fault, FaultKind};

pub(crate) use blocks::Used;
pub use cards::Simulators;
pub use copies::{Route, Transfer};
pub(crate) use ideal::Ideal;
pub use launch::Launch;
pub(crate) use launch::{Running, Wanted};
pub(crate) use load::memory_load;
pub(crate) use programs::Programs;
pub use wishes::Wishes;

use crate::address::Region;
use crate::cpu::CpuModel;
use crate::graphics::Drawing;
use crate::profile::{Moved, Progress, Timed};
use crate::sample::Meter;
use crate::sm::NEVER;
use chip::Hardware;
use copies::CopyEngines;
use sampling::Sampling;
use study::Study;
pub(crate) use trial::signals_host;
use trial::{Recipe, obstacle};
use wishes::Spent;

/// [`Simulator::advance`] returns after about this many instructions, or as many windows.
const WORK_IN_A_CALL: u64 = 1 << 16;

pub enum Work {
    Launch(Box<Launch>),
    Drawing(Drawing),
    Transfer(Transfer),
    /// It only takes so many cycles.
    Delay(u64),
}

pub struct Finished {
    pub id: u64,
    pub cycle: u64,
    pub outcome: Result<Ended, Fault>,
}

pub enum Ended {
    Launch(Box<Timed>),
    /// Those of a pass in order, or a clear or a resolve.
    Draws(Vec<Timed>),
    Transfer(Moved),
    /// A delay, or a launch that was cancelled.
    Other,
}

pub enum Advance {
    Finished(Finished),
    /// Nothing more ends before the horizon.
    Reached,
    /// It has done a share of the work, and should be asked again.
    Working,
}

pub struct Simulator {
    hardware: Hardware,
    copies: CopyEngines,
    wishes: Wishes,
    spent: Spent,
    sampling: Sampling,
    cpu: Option<CpuModel>,
    /// For the running launches that are to be studied, by their ids.
    recipes: BTreeMap<u64, Recipe>,
    /// Nothing else moves while there is one, since the memory is as it was before its launch.
    study: Option<Study>,
    /// By the cycle at which each can start, and its id.
    queued: BTreeMap<(u64, u64), Work>,
    /// Launches and draws for which the chip has no place yet.
    crowded_out: VecDeque<(u64, Work)>,
    ending: BTreeMap<(u64, u64), Finished>,
    /// The cycle of the last end that was told.
    now: u64,
    /// When the last launch whose end is known ends.
    launches_end: u64,
}

impl Simulator {
    pub fn new(chip: Chip, wishes: Wishes) -> Self {
        let (queued, crowded_out, ending) = Default::default();
        let copies = CopyEngines::new(&chip);
        Self {
            hardware: Hardware::new(chip, Ideal::default()),
            copies,
            cpu: wishes.cpu.clone().map(CpuModel::new),
            wishes,
            spent: Spent::default(),
            sampling: Sampling::default(),
            recipes: BTreeMap::new(),
            study: None,
            queued,
            crowded_out,
            ending,
            now: 0,
            launches_end: 0,
        }
    }

    /// How far it has simulated.
    pub fn now(&self) -> u64 {
        if self.hardware.is_idle() { self.now } else { self.now.max(self.hardware.now) }
    }

    /// The first cycle in which it has anything to do. A study goes before all else.
    fn next_cycle(&self) -> u64 {
        let keys = [self.queued.keys().next(), self.ending.keys().next()];
        let next = keys.into_iter().flatten().fold(self.hardware.next_window(), |next, key| next.min(key.0));
        if self.study.is_some() { 0 } else { next }
    }

    fn is_idle(&self) -> bool {
        self.hardware.is_idle() && !self.has_other_work()
    }

    fn has_other_work(&self) -> bool {
        !self.queued.is_empty() || !self.ending.is_empty() || self.study.is_some()
    }

    /// Of two that can start in the same cycle, the lower id goes first.
    pub fn submit(&mut self, id: u64, not_before: u64, work: Work) {
        self.queued.insert((not_before, id), work);
    }

    /// Simulates until something ends, but not past the horizon. Ends are told in the order of their cycles.
    pub fn advance(&mut self, horizon: u64) -> Advance {
        with_device_arithmetic(|| {
            let limit = self.hardware.work() + WORK_IN_A_CALL;
            while self.hardware.work() < limit {
                if let Some(study) = &mut self.study {
                    if !study.advance(&self.hardware.chip, self.cpu.as_mut(), WORK_IN_A_CALL) {
                        self.end_study();
                    }
                    break;
                }
                let [start, end] =
                    [self.queued.keys().next(), self.ending.keys().next()].map(|key| key.map_or(NEVER, |key| key.0));
                let (window, first) = (self.hardware.next_window(), start.min(end));
                if first.min(window) > horizon.min(NEVER - 1) {
                    return Advance::Reached;
                } else if window < first {
                    self.run_window(window);
                } else if let Some((_, finished)) = (end <= start).then(|| self.ending.pop_first()).flatten() {
                    self.now = self.now.max(end);
                    self.hardware.keep_to_one_thread();
                    return Advance::Finished(finished);
                } else if let Some(((_, id), work)) = self.queued.pop_first() {
                    self.start(id, start.max(self.now), work);
                }
            }
            Advance::Working
        })
    }

    /// Says whether something that is not simulated may be using the device's memory meanwhile.
    pub fn note_company(&mut self, has_company: bool) {
        self.hardware.has_company = has_company;
        if has_company {
            self.hardware.keep_to_one_thread();
        }
    }

    /// For each launch that is running, its id and how far it has come.
    pub fn progress(&self) -> impl Iterator<Item = (u64, Progress)> {
        let Hardware { launches, pass, now, .. } = &self.hardware;
        let kernels =
            launches.iter().filter(|_| pass.is_none()).map(|(_, running)| (running.id, running.progress(*now)));
        let draws = pass.iter().map(|pass| (pass.id, pass.progress(*now)));
        self.study.iter().map(|study| (study.id, study.progress())).chain(kernels).chain(draws)
    }

    /// For how long, by the host's clock, all that the chip has to do has only spun in place.
    pub fn stuck_for(&mut self) -> Option<Duration> {
        self.hardware.stuck_for().into_iter().min().flatten().filter(|_| !self.has_other_work())
    }

    /// Ends what is stuck, as a deadlock.
    pub fn give_up(&mut self) {
        let stuck = self.hardware.launches.iter_mut().find(|(_, running)| running.has_blocks());
        if let Some((key, running)) = stuck {
            let fault = Some(running.grid.deadlock());
            match self.hardware.pass.take() {
                Some(pass) => self.abort_pass(pass, fault),
                None => self.abort(key, fault),
            }
        }
    }

    fn start(&mut self, id: u64, at: u64, work: Work) {
        self.hardware.keep_to_one_thread();
        match work {
            Work::Delay(cycles) => self.end(id, at + cycles, Ok(Ended::Other)),
            Work::Transfer(transfer) => {
                self.hardware.note_transfer(&transfer);
                if !self.wishes.cold_caches {
                    self.hardware.warm(&transfer);
                }
                if let (Some(cpu), Some(offset)) = (&mut self.cpu, transfer.device_offset) {
                    cpu.note_host_data(Region::Device.piece(0) + offset, transfer.bytes);
                }
                let moved = self.copies.run(at, &transfer);
                self.end(id, moved.start + moved.cycles, Ok(Ended::Transfer(moved)));
            }
            Work::Drawing(drawing) if self.hardware.is_idle() => self.start_drawing(id, at, drawing),
            Work::Drawing(_) => self.crowded_out.push_back((id, work)),
            Work::Launch(_) if self.hardware.is_full() => self.crowded_out.push_back((id, work)),
            Work::Launch(launch) => {
                let samples = self.wishes.sample && !self.wishes.repeats_launches();
                let started = if samples {
                    self.start_sampling(id, at, *launch)
                } else {
                    self.start_launch(id, at, *launch, None)
                };
                if let Err(fault) = started {
                    self.end(id, at, Err(fault));
                }
            }
        }
    }

    fn start_launch(&mut self, id: u64, at: u64, launch: Launch, meter: Option<Meter>) -> Result<(), Fault> {
        let cold = self.wishes.cold_caches && self.hardware.launches.is_empty() && at >= self.launches_end;
        let repeatable = self.wishes.repeats_launches().then(|| launch.clone());
        let wanted = if self.wishes.timelines { self.spent.grant(&launch) } else { Wanted::default() };
        let wanted = Wanted { journal: repeatable.is_some(), ..wanted };
        let key = self.hardware.start(id, at, launch, cold, wanted)?;
        self.hardware.launches[key].meter = meter.map(Box::new);
        self.recipes.values_mut().for_each(|other| other.is_baseline = false);
        let recipe = |launch| Recipe {
            launch: Launch { inputs: self.hardware.launches[key].grid.repetition(), ..launch },
            caches: (!self.wishes.cold_caches).then(|| self.hardware.memory.l2.contents()),
            is_baseline: cold,
        };
        self.recipes.extend(repeatable.map(|launch| (id, recipe(launch))));
        Ok(())
    }

    fn run_window(&mut self, start: u64) {
        if let Some(pass) = self.hardware.pass.take() {
            return self.run_pass_window(pass, start);
        }
        if let Err(failure) = self.hardware.run_window(start) {
            let (key, fault) = *failure;
            return self.abort(key.into(), Some(fault));
        }
        if let Some((key, _)) = self.hardware.launches.iter().find(|(_, running)| running.grid.is_cancelled()) {
            return self.abort(key, None);
        }
        self.collect_finished();
    }

    fn collect_finished(&mut self) {
        while self.study.is_none()
            && let Some(mut running) = self.hardware.take_finished()
        {
            let sampled = self.finish_sample(&mut running);
            let chip = &self.hardware.chip;
            let (id, end, writes) = (running.id, running.end(chip), running.grid.take_journal());
            let recipe = self.recipes.remove(&id).map(|it| obstacle(&it.launch.inputs, &writes).map_or(Ok(it), Err));
            match (sampled.and_then(|()| running.finish(chip, end)), recipe) {
                (Ok(timed), Some(Ok(recipe))) => {
                    self.study = Some(Study::new(id, timed, recipe, writes, self.wishes.what_if.then_some(chip)))
                }
                (Ok(mut timed), Some(Err(obstacle))) => {
                    self.wishes.refuse(&mut timed.profile, obstacle);
                    self.end_launch(id, end, Ok(Ended::Launch(timed)));
                }
                (outcome, _) => self.end_launch(id, end, outcome.map(Ended::Launch)),
            }
        }
    }

    fn end_study(&mut self) {
        if let Some((id, timed)) = self.study.take().map(|study| (study.id, study.timed)) {
            self.end_launch(id, timed.profile.start + timed.profile.cycles, Ok(Ended::Launch(timed)));
            self.collect_finished();
        }
    }

    /// As on a card, a fault takes all that runs beside it along.
    fn abort(&mut self, key: usize, fault: Option<Fault>) {
        let (now, guilty) = (self.hardware.now, self.hardware.launches.remove(key));
        self.end_launch(guilty.id, now, guilty.grid.finish(fault).map(|()| Ended::Other));
        for running in self.hardware.abandon() {
            let message = "a kernel was ended by the fault of another that ran beside it".into();
            let fault = Fault { kind: FaultKind::Trap, message };
            self.end_launch(running.id, now + 1, running.grid.finish(Some(fault)).map(|()| Ended::Other));
        }
    }

    fn end_launch(&mut self, id: u64, cycle: u64, mut outcome: Result<Ended, Fault>) {
        self.recipes.remove(&id);
        self.end_sampling(id, &mut outcome);
        self.launches_end = self.launches_end.max(cycle);
        self.end(id, cycle, outcome);
        if let Some((id, work)) = self.crowded_out.pop_front() {
            self.submit(id, cycle, work);
        }
    }

    fn end(&mut self, id: u64, cycle: u64, outcome: Result<Ended, Fault>) {
        self.ending.insert((cycle, id), Finished { id, cycle, outcome });
    }
}
