//! When, and on which host thread, commands run.
//!
//! A launch already uses every core, so commands run one at a time in the order of their submission. The next one
//! starts beside those that are running only when these spin or take long, since they may be waiting for it.
//! Nothing starts beside a copy or a fill: on a card those are over so soon that programs get away with not waiting.
//!
//! Waking a thread costs more than a tiny kernel. So a host thread that waits runs the commands it waits for itself,
//! and while the device is in use a worker looks for new commands every so often instead of being woken.

mod precedence;
mod spinning;
mod tasks;
mod timeline;
mod workers;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use warploom_check::Clock;

pub(crate) use tasks::{Lane, Rank, Ticket};

use crate::execute::Execution;
use crate::{Batch, Command, Context};
use precedence::Precedence;
use tasks::{Task, Tasks};
pub(crate) use timeline::Timeline;

/// How long a command runs before the next may start beside it.
const PATIENCE: Duration = Duration::from_millis(2);
/// The same when results are meant to be repeatable.
const PATIENCE_IN_ORDER: Duration = Duration::from_millis(250);
/// The same where starting early changes the cycles, or the order of findings.
const LONG_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(crate) struct Scheduler {
    /// Not even a waiting host thread takes a command out of turn.
    in_order: bool,
    patience: Duration,
    state: Mutex<State>,
    /// An awaited task has finished.
    finished: Condvar,
    /// The worker on watch should look now.
    watch: Condvar,
    /// A worker that is off duty should take the watch.
    off_duty: Condvar,
}

struct State {
    tasks: Tasks,
    running: Vec<Running>,
    last_start: Instant,
    /// Host threads that are inside a wait, asleep or running a task.
    waiting_threads: usize,
    /// A worker is looking for tasks to start. It is so whenever one is ready and the lock is free.
    watched: bool,
}

impl State {
    fn clock(&self, of: impl FnOnce(&Precedence) -> Clock) -> Option<Clock> {
        self.tasks.precedence.as_ref().map(of)
    }

    /// The host now knows that those commands are over.
    fn tell_host(&mut self, clock: Option<Clock>) {
        if let (Some(precedence), Some(clock)) = (&mut self.tasks.precedence, clock) {
            precedence.host.join(&clock);
        }
    }
}

struct Running {
    ticket: Ticket,
    started: Instant,
    last_spin: Option<Instant>,
    only_moves_bytes: bool,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Scheduler {
    pub fn new(one_thread: bool, timeline: Option<Timeline>, is_checked: bool) -> Arc<Self> {
        let (in_order, patience) = match (timeline.is_some() || is_checked, one_thread) {
            (true, _) => (true, LONG_PATIENCE),
            (false, true) => (true, PATIENCE_IN_ORDER),
            (false, false) => (false, PATIENCE),
        };
        let (mut tasks, running): (Tasks, _) = Default::default();
        (tasks.timeline, tasks.precedence) = (timeline, is_checked.then(Precedence::default));
        let state =
            Mutex::new(State { tasks, running, last_start: Instant::now(), waiting_threads: 0, watched: false });
        Arc::new(Self {
            in_order,
            patience,
            state,
            finished: Condvar::new(),
            watch: Condvar::new(),
            off_duty: Condvar::new(),
        })
    }

    /// The caller is looked up before the lock is taken, since that may take the dynamic linker's.
    fn lock_to_submit(&self, context: &Context, has_caller: bool) -> Locked<'_> {
        let call = context.device().checker().filter(|_| has_caller).map(|checker| checker.caller());
        let mut state = self.state.lock();
        if let Some(precedence) = &mut state.tasks.precedence {
            precedence.call = call;
        }
        state
    }

    pub fn submit(self: &Arc<Self>, context: &Context, lane: Lane, command: Command, is_new_call: bool) {
        let instant = matches!(command, Command::Record(_) | Command::Wait(_) | Command::Hold(_) | Command::Nothing);
        let state = &mut self.lock_to_submit(context, !instant);
        let backlog = state.tasks.append(context, lane, command, is_new_call);
        let ticket = state.tasks.last_ticket;
        if instant && state.tasks.ready.contains(&ticket) {
            self.execute(state, ticket);
        }
        self.wait_in_lane(state, backlog);
    }

    pub fn submit_batch(self: &Arc<Self>, context: &Context, lane: Lane, batch: Batch) {
        let state = &mut self.lock_to_submit(context, true);
        let backlog = state.tasks.append_batch(context, lane, batch);
        self.wait_in_lane(state, backlog);
    }

    /// `is_promised` says whether the API tells programs that the command is then over.
    pub fn run(self: &Arc<Self>, context: &Context, lane: Lane, command: Command, is_promised: bool) {
        let state = &mut self.lock_to_submit(context, true);
        state.tasks.append(context, lane, command, true);
        let (ticket, clock) = (state.tasks.last_ticket, state.clock(|all| all.outstanding(lane)));
        self.wait_in_lane(state, Some(ticket));
        state.tell_host(clock.filter(|_| is_promised));
    }

    pub fn wait_for_ticket(self: &Arc<Self>, ticket: Ticket, clock: Clock) {
        let state = &mut self.state.lock();
        self.wait_in_lane(state, Some(ticket));
        state.tell_host(Some(clock));
    }

    pub fn wait_for_lane(self: &Arc<Self>, lane: Lane) {
        let state = &mut self.state.lock();
        let (outstanding, clock) = (state.tasks.outstanding(lane), state.clock(|all| all.outstanding(lane)));
        self.wait(state, &outstanding, |task| lane.follows(task.lane));
        state.tell_host(clock);
    }

    pub fn wait_for_everything(self: &Arc<Self>) {
        let state = &mut self.state.lock();
        let (tails, clock) = (state.tasks.all_tails(), state.clock(Precedence::everything));
        self.wait(state, &tails, |_| true);
        state.tell_host(clock);
    }

    pub fn now(&self) -> Instant {
        self.state.lock().tasks.timeline.as_ref().map_or_else(Instant::now, Timeline::host_instant)
    }

    /// Whether a new command in this lane could not start at once.
    pub fn would_wait(&self, lane: Lane) -> bool {
        !self.state.lock().tasks.ahead_of(lane).is_empty()
    }

    pub fn is_busy(self: &Arc<Self>, lane: Lane) -> bool {
        let state = &mut self.state.lock();
        self.poll(state);
        let (is_busy, clock) = (!state.tasks.outstanding(lane).is_empty(), state.clock(|all| all.outstanding(lane)));
        state.tell_host(clock.filter(|_| !is_busy));
        is_busy
    }

    pub fn is_pending(self: &Arc<Self>, ticket: Ticket, clock: Clock) -> bool {
        let state = &mut self.state.lock();
        self.poll(state);
        let is_pending = state.tasks.unfinished.contains_key(&ticket);
        state.tell_host((!is_pending).then_some(clock));
        is_pending
    }

    fn poll(self: &Arc<Self>, state: &mut Locked) {
        self.catch_up_with_host(state);
        self.hurry(state);
    }

    /// Waits for a task, if there is one, helping with what comes before it in its lane.
    fn wait_in_lane(self: &Arc<Self>, state: &mut Locked, ticket: Option<Ticket>) {
        let goal = ticket.and_then(|ticket| state.tasks.unfinished.get(&ticket));
        let lane = goal.filter(|task| !task.in_batch).map(|task| task.lane);
        self.wait(state, ticket.as_slice(), |task| lane.is_some_and(|lane| lane.follows(task.lane)));
    }

    /// `is_needed` tells which of the earlier tasks the goals depend on. No other kernel may run on this thread: it
    /// might be waiting for what the thread does next.
    fn wait(self: &Arc<Self>, state: &mut Locked, goals: &[Ticket], is_needed: impl Fn(&Task) -> bool) {
        let last = goals.iter().copied().max().unwrap_or(0);
        state.waiting_threads += 1;
        for goal in goals {
            while state.tasks.unfinished.contains_key(goal) {
                if let Some(ticket) = self.next_for_waiter(state, last, &is_needed) {
                    self.execute(state, ticket);
                } else if !self.simulate(state, u64::MAX) {
                    state.tasks.unfinished.entry(*goal).and_modify(|task| task.awaited = true);
                    self.keep_watched(state);
                    self.hurry(state);
                    self.finished.wait(state);
                }
            }
        }
        state.waiting_threads -= 1;
        state.tasks.timeline.iter_mut().filter(|_| !goals.is_empty()).for_each(Timeline::note_wait);
        self.keep_watched(state);
        if state.waiting_threads > 0 {
            self.hurry(state);
        }
    }

    fn next_for_waiter(&self, state: &State, last: Ticket, is_needed: impl Fn(&Task) -> bool) -> Option<Ticket> {
        let ticket = state.tasks.ready.range(..=last).copied().find(|ticket| {
            let task = &state.tasks.unfinished[ticket];
            task.work.as_ref().is_some_and(|(_, command)| match command {
                Command::Call(_) => false,
                _ => is_needed(task) || command.only_moves_bytes(),
            })
        })?;
        let may_start = match self.in_order {
            true => self.next_in_turn(state) == Some(ticket),
            false => !state.running.iter().any(|task| task.only_moves_bytes),
        };
        may_start.then_some(ticket)
    }

    fn next_in_turn(&self, state: &State) -> Option<Ticket> {
        state.tasks.ready.first().copied().filter(|_| self.may_start_another(state))
    }

    fn may_start_another(&self, state: &State) -> bool {
        // It grows, so that many long kernels do not all start at once.
        let patience = self.patience * state.running.len() as u32;
        let may_be_waiting =
            |task: &Running| !task.only_moves_bytes && (task.is_spinning() || task.started.elapsed() > patience);
        state.running.iter().all(may_be_waiting)
    }

    fn execute(self: &Arc<Self>, state: &mut Locked, ticket: Ticket) {
        state.tasks.ready.remove(&ticket);
        let work = state.tasks.unfinished.get_mut(&ticket).and_then(|task| task.work.take());
        let (context, command) = work.expect("a ready task has not started");
        let issue = state.tasks.unfinished[&ticket].issue.clone();
        let overlapping = state.tasks.take_overlapping(ticket, &command);
        // A host function may tell the program's threads how far its stream has come.
        state
            .tell_host(issue.as_ref().filter(|_| matches!(command, Command::Call(_))).map(|issue| issue.clock.clone()));
        let started = Instant::now();
        let time = state
            .tasks
            .timeline
            .as_ref()
            .map_or(started, |timeline| timeline.instant(state.tasks.unfinished[&ticket].cycle));
        state.last_start = started;
        state.running.push(Running { ticket, started, last_spin: None, only_moves_bytes: command.only_moves_bytes() });
        self.keep_watched(state);
        MutexGuard::unlocked(state, move || {
            Execution { context: &context, ticket, issue: issue.as_deref(), overlapping }.run(command, time)
        });
        state.running.retain(|task| task.ticket != ticket);
        // On a timeline, whoever waits has to go on simulating.
        if state.tasks.finish(ticket) || state.tasks.timeline.is_some() {
            self.finished.notify_all();
        }
    }
}
