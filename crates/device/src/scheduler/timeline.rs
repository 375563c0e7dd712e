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

use super::tasks::{Rank, Task, Tasks};
use super::{Locked, Scheduler, State, Ticket};
use crate::timed::{name_of, timed_work, work_of};
use crate::{Cards, Command, Context, Profiling};

/// A host that could be watching memory, or waiting for a host function, is taken to do so after this long without a call.
const SILENCE: Duration = Duration::from_secs(1);
/// Kernels that only spin are given up after this long, if nothing else can move.
const GRACE: Duration = Duration::from_secs(2);

/// The pipeline is emptied after so many draws, whose profiles are kept until then.
const LONGEST_PASS: usize = 1024;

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
    /// For each draw in the simulator, those after it that went there with it.
    passes: FxHashMap<Ticket, Vec<Ticket>>,
    can_draw: bool,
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
            passes: FxHashMap::default(),
            can_draw: chip.drawing().is_some(),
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
        if let Some(name) = name_of(command) {
            if !self.can_draw && !matches!(command, Command::Launch(_)) {
                self.profiling.observer.cannot_draw();
            } else if self.profiling.observer.select(self.launches, name) {
                self.timed.insert(ticket, self.launches);
            }
            self.launches += 1;
        }
        self.host_clock + self.signal
    }

    /// `is_last` if nothing more will be drawn.
    fn show_pictures(&mut self, is_last: bool) {
        let pictures = self.simulator.iter_mut().flat_map(|simulator| simulator.take_pictures(is_last));
        pictures.for_each(|picture| self.profiling.observer.pictured(picture));
    }
}

/// A task on its way to the simulator.
struct Entry {
    ticket: Ticket,
    cycle: u64,
    context: Context,
    /// Its own, and those of the rest of its pass.
    commands: Vec<Command>,
    is_timed: bool,
}

impl Entry {
    fn work(&self) -> Work {
        match &self.commands[0] {
            _ if self.context.fault().is_some() => Work::Delay(0),
            _ if self.is_timed => timed_work(&self.context, &self.commands).unwrap_or_else(|fault| {
                self.context.fail(fault);
                Work::Delay(0)
            }),
            command => work_of(self.context.device(), command),
        }
    }
}

impl Tasks {
    /// The timed draws that can follow a timed draw through the pipeline: those that the device has heard of when it starts.
    fn rest_of_pass(&self, first: Ticket) -> Vec<Ticket> {
        let draw = |ticket| match (&self.unfinished[&ticket].work, &self.timeline) {
            (Some((_, Command::Draw(draw))), Some(timeline)) if timeline.timed.contains_key(&ticket) => Some(draw),
            _ => None,
        };
        let next = |&ticket: &Ticket| {
            let (one, next) = (draw(ticket)?, self.next_in_line(ticket)?);
            let is_known = self.unfinished[&next].cycle <= self.unfinished[&first].cycle;
            (is_known && one.may_overlap(draw(next)?)).then_some(next)
        };
        std::iter::successors(Some(first), next).take(LONGEST_PASS).skip(1).collect()
    }

    fn entry(&mut self, ticket: Ticket) -> Option<Entry> {
        let (rest, Task { work, cycle, .. }) = (self.rest_of_pass(ticket), &self.unfinished[&ticket]);
        let (timeline, (context, command)) = (self.timeline.as_mut()?, work.clone()?);
        let others = rest.iter().filter_map(|other| Some(self.unfinished[other].work.as_ref()?.1.clone()));
        let commands = [command].into_iter().chain(others).collect();
        timeline.passes.extend((!rest.is_empty()).then_some((ticket, rest)));
        timeline.in_flight += 1;
        Some(Entry { ticket, cycle: *cycle, context, commands, is_timed: timeline.timed.contains_key(&ticket) })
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
        let Some(timeline) = state.tasks.timeline.as_mut().filter(|timeline| timeline.has_work()) else { return false };
        let Some(mut simulator) = timeline.simulator.take() else { return false };
        let unblocked = std::mem::take(&mut timeline.unblocked);
        let entries: Vec<_> = unblocked.into_iter().filter_map(|ticket| state.tasks.entry(ticket)).collect();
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
            if let Some(name) = tasks.unfinished[&ticket].work.as_ref().and_then(|(_, command)| name_of(command)) {
                timeline.profiling.observer.progress(timeline.timed[&ticket], name, progress);
            }
        }
        timeline.device_clock = simulator.now();
        timeline.simulator = Some(simulator);
        self.finished.notify_all();
    }

    fn make_ready(self: &Arc<Self>, state: &mut Locked, Finished { id: ticket, cycle, outcome }: Finished) {
        let tasks = &mut state.tasks;
        let (Some(timeline), Some(task)) = (&mut tasks.timeline, tasks.unfinished.get_mut(&ticket)) else { return };
        let Some((context, command)) = &task.work else { return };
        timeline.in_flight -= 1;
        task.cycle = cycle;
        let (observer, stream) =
            (&timeline.profiling.observer, (task.lane.rank != Rank::Main).then_some(task.lane.stream));
        let tickets = [ticket].into_iter().chain(timeline.passes.remove(&ticket).unwrap_or_default());
        let timed = Vec::from_iter(tickets.filter_map(|ticket| Some((ticket, timeline.timed.remove(&ticket)?))));
        let launches = timed.iter().map(|&(_, launch)| launch);
        match outcome {
            Ok(Ended::Launch(profile)) => launches.zip([*profile]).for_each(|it| observer.finished(it.0, stream, it.1)),
            Ok(Ended::Draws(profiles)) => launches.zip(profiles).for_each(|it| observer.finished(it.0, stream, it.1)),
            Ok(Ended::Transfer(moved)) => observer.moved(stream, moved),
            Ok(Ended::Other) if context.fault().is_none() => launches.for_each(|launch| observer.was_empty(launch)),
            Ok(Ended::Other) => {}
            Err(fault) => context.fail(fault),
        }
        let may_wait = timed.is_empty()
            && (name_of(command).is_some() || matches!(command, Command::Call(_) | Command::Await(..)));
        for (ticket, _) in timed {
            // It is dropped with the lock released, as it may hold the last of a module.
            let work = tasks.unfinished.get_mut(&ticket).and_then(|task| task.work.as_mut());
            work.into_iter().for_each(|(_, command)| *command = Command::Hold(Arc::new(command.clone())));
        }
        if tasks.unfinished.len() == 1 {
            timeline.show_pictures(false);
        }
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
        let mut state = self.state.lock();
        self.simulate_while(&mut state, u64::MAX, has_hope);
        state.tasks.timeline.iter_mut().for_each(|timeline| timeline.show_pictures(true));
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
