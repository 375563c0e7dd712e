//! A point in a stream that the host and other streams can wait for.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use warploom_check::Clock;

use crate::scheduler::Ticket;
use crate::{Context, Result};

/// It stands for the latest [`Command::Record`](crate::Command::Record) of it that was submitted. Clones are the same
/// event.
#[derive(Clone)]
pub struct Event(Arc<Parts>);

struct Parts {
    context: Context,
    latest: Mutex<Option<(Ticket, Option<Instant>)>>,
    /// On a checked device, what is before it.
    clock: Mutex<Clock>,
    is_stamp: bool,
}

impl Event {
    pub fn new(context: &Context) -> Self {
        Self::of_kind(context, false)
    }

    /// One that marks the start or the end of another command, and takes no simulated time of its own.
    pub fn stamp(context: &Context) -> Self {
        Self::of_kind(context, true)
    }

    fn of_kind(context: &Context, is_stamp: bool) -> Self {
        Self(Arc::new(Parts { context: context.clone(), latest: Mutex::default(), clock: Mutex::default(), is_stamp }))
    }

    pub(crate) fn is_stamp(&self) -> bool {
        self.0.is_stamp
    }

    pub fn was_recorded(&self) -> bool {
        self.ticket().is_some()
    }

    /// When its stream reached it, by the host's clock or, on a profiled device, the simulated one.
    pub fn time(&self) -> Option<Instant> {
        self.0.latest.lock().and_then(|(_, time)| time)
    }

    /// An event that was never recorded counts as reached.
    pub fn is_reached(&self) -> Result<bool> {
        let context = &self.0.context;
        if self.ticket().is_some_and(|ticket| context.device().scheduler().is_pending(ticket, self.clock())) {
            return Ok(false);
        }
        context.catch_up().map(|()| true)
    }

    pub fn synchronize(&self) -> Result {
        if let Some(ticket) = self.ticket() {
            self.0.context.device().scheduler().wait_for_ticket(ticket, self.clock());
        }
        self.0.context.catch_up()
    }

    pub(crate) fn ticket(&self) -> Option<Ticket> {
        self.0.latest.lock().map(|(ticket, _)| ticket)
    }

    pub(crate) fn clock(&self) -> Clock {
        self.0.clock.lock().clone()
    }

    pub(crate) fn set_clock(&self, clock: Clock) {
        *self.0.clock.lock() = clock;
    }

    pub(crate) fn submitted(&self, ticket: Ticket) {
        *self.0.latest.lock() = Some((ticket, None));
    }

    pub(crate) fn reached(&self, ticket: Ticket, now: Instant) {
        if let Some((latest, time)) = &mut *self.0.latest.lock()
            && *latest == ticket
        {
            *time = Some(now);
        }
    }
}
