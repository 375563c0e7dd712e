//! Hands commands to the device. One that depends on an unset user event stays here, so the device never waits for the host.

use std::sync::OnceLock;

use parking_lot::Condvar;
use warploom_device::{self as device, Command, Stream};

use super::Queue;
use super::progress::{Outcome, Progress, Stamps};
use crate::opencl::prelude::*;

/// A context's commands that wait for the host, oldest first.
#[derive(Default)]
pub struct Backlog {
    held: Mutex<Vec<Work>>,
    changed: Condvar,
}

pub struct Work {
    pub queue: Ref<Queue>,
    pub waits: Vec<Arc<Progress>>,
    /// What it asks of a queue that is out of order.
    pub order: Order,
    pub commands: Vec<Command>,
    /// Absent when nobody will ask.
    pub progress: Option<Arc<Progress>>,
}

#[derive(Clone, Copy, Default)]
pub struct Order {
    pub follows_all: bool,
    pub precedes_all: bool,
}

impl Backlog {
    pub(super) fn add(&self, work: Work) {
        let mut held = self.held.lock();
        if work.may_go(&held) { work.hand_over() } else { held.push(work) }
    }

    /// Hands over what a user event has been holding up.
    pub(super) fn review(&self) {
        let mut held = self.held.lock();
        for work in std::mem::take(&mut *held) {
            if work.may_go(&held) { work.hand_over() } else { held.push(work) }
        }
        self.changed.notify_all();
    }

    pub(super) fn wait_for_queue(&self, queue: &Ref<Queue>) {
        self.changed.wait_while(&mut self.held.lock(), |held| held.iter().any(|work| work.queue == *queue));
    }
}

impl Work {
    fn may_go(&self, earlier: &[Work]) -> bool {
        let follows_all = self.order.follows_all || self.queue.is_in_order();
        let is_ahead = |other: &Work| other.queue == self.queue && (follows_all || other.order.precedes_all);
        self.waits.iter().all(|progress| progress.outcome().is_some()) && !earlier.iter().rev().any(is_ahead)
    }

    fn hand_over(self) {
        let Self { queue, waits, order, commands, progress } = self;
        let mut before = Vec::new();
        for outcome in waits.iter().filter_map(|progress| progress.outcome()) {
            match outcome {
                Outcome::OnDevice(stamps) => before.push(Command::Wait(stamps.end.clone())),
                Outcome::Ended(CL_COMPLETE) => {}
                Outcome::Ended(_) => {
                    progress.inspect(|it| _ = it.settle(Outcome::Ended(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)));
                    return;
                }
            }
        }
        let stream = queue.next_stream();
        let others = || queue.streams.iter().filter(|other| other.id() != stream.id());
        if order.follows_all {
            before.extend(others().map(wait_for));
        }
        let stamp = || device::Event::stamp(queue.part());
        let (start, end, submitted) = (stamp(), stamp(), queue.device().card.now());
        let record = |stamp: &device::Event| progress.as_ref().map(|_| Command::Record(stamp.clone()));
        stream.submit_all(before.into_iter().chain(record(&start)).chain(commands).chain(record(&end)));
        if order.precedes_all {
            others().for_each(|other| other.submit(wait_for(stream)));
        }
        let stamps = Stamps { context: queue.part().clone(), submitted, start, end, status: OnceLock::new() };
        progress.inspect(|progress| _ = progress.settle(Outcome::OnDevice(stamps)));
    }
}

/// The command that waits for all that is in a stream now.
fn wait_for(stream: &Stream) -> Command {
    let stamp = device::Event::stamp(stream.context());
    stream.submit(Command::Record(stamp.clone()));
    Command::Wait(stamp)
}
