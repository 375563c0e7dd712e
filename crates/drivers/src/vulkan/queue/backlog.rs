//! Hands the queues' operations to their streams, as soon as what they wait for is promised.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use parking_lot::Condvar;
use smallvec::SmallVec;
use warploom_device::{Batch, Command, Context, Event, Stream};

use super::Operation;
use crate::ffi::message;
use crate::vulkan::prelude::*;

/// A wait for what no submitted work will bring about is remarked on after this long.
const PATIENCE: Duration = Duration::from_secs(10);

/// Those of one device.
pub struct Queues {
    context: Context,
    backlogs: Mutex<Vec<Backlog>>,
    /// Operations have been handed on, or the host has set a signal.
    moved: Condvar,
}

pub struct Backlog {
    stream: Stream,
    operations: VecDeque<Operation>,
}

impl Queues {
    pub fn new(context: &Context, count: usize) -> Self {
        let backlog = |_| Backlog { stream: context.independent_stream(), operations: VecDeque::new() };
        Self {
            context: context.clone(),
            backlogs: Mutex::new((0..count).map(backlog).collect()),
            moved: Condvar::new(),
        }
    }

    pub fn submit(&self, queue: usize, operations: Vec<Operation>) -> Result {
        self.context.check()?;
        self.change(|backlogs| backlogs[queue].operations.extend(operations));
        Ok(())
    }

    /// Makes a change that may let queues or the host go on.
    pub fn change(&self, change: impl FnOnce(&mut [Backlog])) {
        let mut backlogs = self.backlogs.lock();
        change(&mut backlogs);
        while backlogs.iter_mut().any(Backlog::advance) {}
        self.moved.notify_all();
    }

    /// Looks at signals or queries, of which none is then half handed on.
    pub fn look<T>(&self, look: impl FnOnce() -> Result<T>) -> Result<T> {
        let _backlogs = self.backlogs.lock();
        self.context.check()?;
        look()
    }

    /// Waits until `promised` finds that streams have the work that is waited for. The timeout is in nanoseconds.
    pub fn wait_for_promise<T>(&self, timeout: u64, mut promised: impl FnMut(&[Backlog]) -> Option<T>) -> Result<T> {
        let (started, timeout) = (Instant::now(), Duration::from_nanos(timeout));
        let mut backlogs = self.backlogs.lock();
        loop {
            self.context.check()?;
            if let Some(promise) = promised(&backlogs) {
                return Ok(promise);
            }
            let left = timeout.checked_sub(started.elapsed()).ok_or(Status::TIMEOUT)?;
            if self.moved.wait_for(&mut backlogs, left.min(PATIENCE)).timed_out() && left > PATIENCE {
                message::say_once(
                    "the program waits for a fence, semaphore, event or query that nothing has been submitted to set",
                );
            }
        }
    }

    /// For one queue, or for all.
    pub fn wait_until_idle(&self, queue: Option<usize>) -> Result {
        let streams = self.wait_for_promise(u64::MAX, |all| {
            let chosen = queue.map_or(all, |index| &all[index..=index]).iter();
            chosen
                .map(|backlog| backlog.operations.is_empty().then(|| backlog.stream.clone()))
                .collect::<Option<Vec<_>>>()
        })?;
        Ok(streams.iter().try_for_each(Stream::synchronize)?)
    }
}

impl Backlog {
    /// Says whether it handed anything on.
    fn advance(&mut self) -> bool {
        let (before, context) = (self.operations.len(), self.stream.context());
        let (mut feed, mut signals) =
            (Feed { stream: &self.stream, commands: Vec::new(), unordered: Vec::new() }, Vec::new());
        while let Some(operation) = self.operations.pop_front() {
            match operation {
                Operation::Work(commands) => feed.work(commands),
                Operation::Barrier => feed.in_order(None),
                Operation::Query(operation) => feed.in_order(operation.hand_on(context)),
                Operation::Set(signal, value) => {
                    let event = Event::new(context);
                    signal.set_at(event.clone(), value);
                    feed.in_order(Some(Command::Record(event)));
                    signals.push(signal);
                }
                Operation::Wait(signal, least) => {
                    let Some(promise) = signal.promise(least) else {
                        self.operations.push_front(Operation::Wait(signal, least));
                        break;
                    };
                    feed.in_order(promise.map(Command::Wait));
                    if signal.is_binary_semaphore {
                        signal.reset_to(0);
                    }
                }
            }
        }
        feed.in_order(None);
        self.stream.submit_all(feed.commands);
        signals.iter().for_each(|signal| signal.forget_old_changes());
        self.operations.len() < before
    }
}

/// A stream runs its commands in order. Only a checker is told which of them the program has left unordered.
struct Feed<'a> {
    stream: &'a Stream,
    commands: Vec<Command>,
    unordered: Vec<SmallVec<[Command; 1]>>,
}

impl Feed<'_> {
    fn work(&mut self, commands: SmallVec<[Command; 1]>) {
        match self.stream.context().device().checker() {
            Some(_) => self.unordered.push(commands),
            None => self.commands.extend(commands),
        }
    }

    /// Ends the unordered work, and puts a command after it.
    fn in_order(&mut self, command: Option<Command>) {
        if self.unordered.len() > 1 {
            let mut batch = Batch::default();
            for commands in self.unordered.drain(..) {
                commands.into_iter().fold(None, |before, command| Some(batch.push(command, before)));
            }
            self.stream.submit_all(self.commands.drain(..));
            self.stream.submit_batch(batch);
        }
        self.commands.extend(self.unordered.drain(..).flatten().chain(command));
    }
}
