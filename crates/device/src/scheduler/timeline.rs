//! Simulated time. A task whose blockers have ended goes to the simulator, and is ready once it has ended there too.
//! A timed launch has been carried out by then; any other command is carried out as on a device that is not profiled.
//!
//! The host has a simulated clock of its own, which its calls move on. Simulating only while the host waits or asks
//! keeps the order of events, and so every cycle, independent of how fast the host really is.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use rustc_hash::FxHashMap;
use warploom_engine::{Fault, FaultKind};
use warploom_timing::{Advance, Ended, Finished, Simulators, Work};

use super::tasks::{Rank, Task};
use super::{Locked, Scheduler, State, Ticket};
use crate::timed::{timed_launch, work_of};
use crate::{Cards, Command, Context, Profiling};

/// A host that could be watching memory, or waiting for a host function, is taken to do so after this long without a call.
const SILENCE: Duration = Duration::from_secs(1);
/// Kernels that only spin are given up after this long, if nothing else can move.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Timeline {
    /// Those whose blockers have ended, and that the simulator has not been given.
    pub(super) unblocked: Vec<Ticket>,
    /// Absent while a thread is simulating.
    simulator: Option<Box<Simulators>>,
    /// How many tasks it has.
    in_flight: usize,
    /// All that it has spins in place.
    is_stuck: bool,
    profiling: Profiling,
    /// The number of each timed launch that has not ended.
    timed: FxHashMap<Ticket, u64>,
    launches: u64,
    /// In cycles.
    host_clock: u64,
    device_clock: u64,
    call: u64,
    signal: u64,
    last_call: Instant,
    origin: Instant,
    nanoseconds_per_cycle: f64,
}

impl Timeline {
    pub fn new(Cards { chip, count }: &Cards, profiling: Profiling) -> Self {
        let host = &chip.timing.host;
        Self {
            unblocked: Vec::new(),
            simulator: Some(Box::new(Simulators::new(chip, *count, &profiling.wishes))),
            in_flight: 0,
            is_stuck: false,
            profiling,
            timed: FxHashMap::default(),
            launches: 0,
            host_clock: 0,
            device_clock: 0,
            call: (chip.cycles_in(host.call_ns) as u64).max(1),
            signal: chip.cycles_in(host.signal_ns) as u64,
            last_call: Instant::now(),
            origin: Instant::now(),
            nanoseconds_per_cycle: 1.0 / chip.cycles_in(1.0),
        }
    }

    pub(super) fn has_work(&self) -> bool {
        self.in_flight > 0 || !self.unblocked.is_empty()
    }

    pub(super) fn may_move(&self) -> bool {
        !self.unblocked.is_empty() || self.in_flight > 0 && !self.is_stuck
    }

    pub(super) fn instant(&self, cycle: u64) -> Instant {
        self.origin + Duration::from_nanos((cycle as f64 * self.nanoseconds_per_cycle).round() as u64)
    }

    pub(super) fn host_instant(&self) -> Instant {
        self.instant(self.host_clock)
    }

    pub(super) fn note_call(&mut self) {
        self.host_clock += self.call;
        self.last_call = Instant::now();
    }

    pub(super) fn note_wait(&mut self) {
        self.host_clock = self.host_clock.max(self.device_clock + self.signal);
        self.last_call = Instant::now();
    }

    /// Gives the cycle at which the device learns of a command.
    pub(super) fn note_submission(&mut self, ticket: Ticket, command: &Command) -> u64 {
        if let Command::Launch(launch) = command {
            if self.profiling.observer.select(self.launches, &launch.kernel().code().name) {
                self.timed.insert(ticket, self.launches);
            }
            self.launches += 1;
        }
        self.host_clock + self.signal
    }
}

/// A task on its way to the simulator.
struct Entry {
    ticket: Ticket,
    cycle: u64,
    context: Context,
    command: Command,
    is_timed: bool,
}

impl Entry {
    fn work(&self) -> Work {
        match &self.command {
            _ if self.context.fault().is_some() => Work::Delay(0),
            Command::Launch(launch) if self.is_timed => timed_launch(&self.context, launch).unwrap_or_else(|fault| {
                self.context.fail(fault);
                Work::Delay(0)
            }),
            command => work_of(self.context.device(), command),
        }
    }
}

impl State {
    fn unstarted(&self) -> impl Iterator<Item = &(Context, Command)> {
        self.tasks.unfinished.values().filter_map(|task| task.work.as_ref())
    }
}

impl Scheduler {
    /// Simulates for a while, but not past the horizon, and makes ready what ends. Says whether there may be more to do.
    pub(super) fn simulate(self: &Arc<Self>, state: &mut Locked, horizon: u64) -> bool {
        if !state.tasks.ready.is_empty() || !self.may_start_another(state) {
            return false;
        }
        let has_company = !state.running.is_empty();
        let (tasks, launch_of) = (&mut state.tasks, |timeline: &Timeline, ticket| timeline.timed.get(&ticket).copied());
        let Some(timeline) = tasks.timeline.as_mut().filter(|timeline| timeline.has_work()) else { return false };
        let Some(mut simulator) = timeline.simulator.take() else { return false };
        let entries: Vec<_> = (std::mem::take(&mut timeline.unblocked).into_iter())
            .filter_map(|ticket| {
                let Task { work, cycle, .. } = &tasks.unfinished[&ticket];
                let (context, command) = work.clone()?;
                Some(Entry { ticket, cycle: *cycle, context, command, is_timed: launch_of(timeline, ticket).is_some() })
            })
            .collect();
        timeline.in_flight += entries.len();
        simulator.note_company(has_company);
        let advanced = MutexGuard::unlocked(state, || {
            catch_unwind(AssertUnwindSafe(|| {
                entries.into_iter().for_each(|entry| {
                    simulator.submit(entry.context.device().ordinal(), entry.ticket, entry.cycle, entry.work())
                });
                (simulator.advance(horizon), simulator.stuck_for())
            }))
        });
        let Ok((advance, stuck_for)) = advanced else { return self.abandon_timeline(state) };
        self.after_simulating(state, simulator, stuck_for);
        match advance {
            Advance::Finished(finished) => self.make_ready(state, finished),
            Advance::Reached => return false,
            Advance::Working => {}
        }
        true
    }

    fn after_simulating(&self, state: &mut Locked, mut simulator: Box<Simulators>, stuck_for: Option<Duration>) {
        state.tasks.timeline.iter_mut().for_each(|timeline| timeline.is_stuck = stuck_for.is_some());
        if stuck_for.is_some_and(|time| time > GRACE) {
            let device = state.unstarted().next().map(|(context, _)| context.device().clone());
            let shares_memory = || device.is_some_and(|device| device.memory().has_host_memory());
            if !MutexGuard::unlocked(state, || self.anything_may_move(shares_memory)) {
                simulator.give_up();
            }
        }
        let tasks = &mut state.tasks;
        let Some(timeline) = &mut tasks.timeline else { return };
        for (ticket, progress) in simulator.progress() {
            if let Some((_, Command::Launch(launch))) = &tasks.unfinished[&ticket].work {
                timeline.profiling.observer.progress(timeline.timed[&ticket], &launch.kernel().code().name, progress);
            }
        }
        timeline.device_clock = simulator.now();
        timeline.simulator = Some(simulator);
        self.finished.notify_all();
    }

    fn make_ready(self: &Arc<Self>, state: &mut Locked, Finished { id: ticket, cycle, outcome }: Finished) {
        let tasks = &mut state.tasks;
        let (Some(timeline), Some(task)) = (&mut tasks.timeline, tasks.unfinished.get_mut(&ticket)) else { return };
        let Some((context, command)) = &mut task.work else { return };
        timeline.in_flight -= 1;
        task.cycle = cycle;
        let (observer, stream) =
            (&timeline.profiling.observer, (task.lane.rank != Rank::Main).then_some(task.lane.stream));
        if let Some(launch) = timeline.timed.remove(&ticket) {
            // It is dropped with the lock released, as it may hold the last of a module.
            *command = Command::Hold(Arc::new(command.clone()));
            match outcome {
                Ok(Ended::Launch(timed)) => observer.finished(launch, stream, *timed),
                Ok(_) if context.fault().is_none() => observer.was_empty(launch),
                Ok(_) => {}
                Err(fault) => context.fail(fault),
            }
        } else if let Ok(Ended::Transfer(moved)) = outcome {
            observer.moved(stream, moved);
        }
        let may_wait = matches!(command, Command::Launch(_) | Command::Call(_) | Command::Await(..));
        tasks.ready.insert(ticket);
        if may_wait { self.keep_watched(state) } else { self.execute(state, ticket) }
    }

    /// After a panic in the simulator, all that is queued fails, and later commands run without it.
    fn abandon_timeline(&self, state: &mut Locked) -> bool {
        let message = "a launch failed through a fault in warploom's timing model";
        state
            .unstarted()
            .for_each(|(context, _)| context.fail(Fault { kind: FaultKind::Internal, message: message.into() }));
        state.tasks.forget_timeline();
        self.finished.notify_all();
        true
    }

    /// Does all that ends before a host that only asks would hear of it.
    pub(super) fn catch_up_with_host(self: &Arc<Self>, state: &mut Locked) {
        let Some(timeline) = &mut state.tasks.timeline else { return };
        timeline.host_clock = timeline.host_clock.max(timeline.device_clock);
        timeline.note_call();
        let horizon = timeline.host_clock;
        self.simulate_while(state, horizon, |_| true);
    }

    /// For the end of the process, when nothing that waits for the host will ever go on.
    pub fn drain_timeline(self: &Arc<Self>) {
        let has_hope = |timeline: &Timeline| !timeline.is_stuck && !timeline.timed.is_empty();
        self.simulate_while(&mut self.state.lock(), u64::MAX, has_hope);
    }

    /// Waits for what workers carry out in between, unless that may itself be waiting.
    fn simulate_while(self: &Arc<Self>, state: &mut Locked, horizon: u64, goes_on: impl Fn(&Timeline) -> bool) {
        while let Some(timeline) = state.tasks.timeline.as_ref().filter(|timeline| goes_on(timeline)) {
            let is_busy =
                timeline.simulator.is_none() || !state.tasks.ready.is_empty() || !self.may_start_another(state);
            if is_busy {
                self.keep_watched(state);
                self.hurry(state);
                self.finished.wait_for(state, Duration::from_millis(1));
            } else if !self.simulate(state, horizon) {
                break;
            }
        }
    }

    /// Whether a worker should simulate, because the host is waiting and cannot do so itself.
    pub(super) fn should_go_ahead(&self, state: &State) -> bool {
        let Some(timeline) = &state.tasks.timeline else { return false };
        if state.waiting_threads > 0 {
            return !state.running.is_empty();
        }
        let could_be_awaited = |(context, command): &(Context, Command)| {
            matches!(command, Command::Call(_)) || context.device().memory().has_host_memory()
        };
        timeline.last_call.elapsed() > SILENCE && state.unstarted().any(could_be_awaited)
    }
}
