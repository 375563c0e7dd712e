//! Fences, events and both kinds of semaphore are each a number that queues and the host set and wait for.
//! Their users hold the lock of the device's queues.

use std::collections::VecDeque;

use warploom_device::Event;

use crate::vulkan::prelude::*;

/// With more changes than this that nobody has asked about, the finished ones are looked for.
const MOST_PENDING: usize = 1024;

pub struct Signal {
    /// A binary semaphore goes back to 0 when it has been waited for.
    pub is_binary_semaphore: bool,
    state: Mutex<State>,
}

struct State {
    /// The latest that the host knows of.
    value: u64,
    /// What streams will set it to, each when its event is reached.
    pending: VecDeque<(Event, u64)>,
}

object!(Fence => Signal);
object!(Semaphore => Signal);
object!(Event => Signal);

/// What is left to wait for, once streams have been given the work that sets a signal: nothing, or an event.
pub type Promise = Option<Event>;

impl Signal {
    pub fn new(value: u64, is_binary_semaphore: bool) -> Self {
        Self { is_binary_semaphore, state: Mutex::new(State { value, pending: VecDeque::new() }) }
    }

    /// `None` unless it will have at least that value when all that streams have is done.
    pub fn promise(&self, least: u64) -> Option<Promise> {
        let state = self.state.lock();
        let enough = state.pending.iter().rev().take_while(|(_, value)| *value >= least).count();
        if enough == state.pending.len() && state.value >= least {
            return Some(None);
        }
        state.pending.get(state.pending.len() - enough).map(|(event, _)| Some(event.clone()))
    }

    pub fn value(&self) -> Result<u64> {
        let state = &mut *self.state.lock();
        while let Some((event, value)) = state.pending.front()
            && event.is_reached()?
        {
            state.value = *value;
            state.pending.pop_front();
        }
        Ok(state.value)
    }

    /// Only to be called when all its earlier events have been submitted.
    pub fn forget_old_changes(&self) {
        if self.state.lock().pending.len() > MOST_PENDING {
            // A lost device is reported by whoever waits.
            self.value().ok();
        }
    }

    pub fn set_at(&self, event: Event, value: u64) {
        self.state.lock().pending.push_back((event, value));
    }

    /// For a fence, an event or a binary semaphore, whose earlier changes no longer matter.
    pub fn reset_to(&self, value: u64) {
        *self.state.lock() = State { value, pending: VecDeque::new() };
    }

    /// For a timeline, whose streams may still have to set it higher.
    pub fn raise_to(&self, value: u64) {
        let state = &mut *self.state.lock();
        state.pending.retain(|(_, later)| *later > value);
        state.value = state.value.max(value);
    }
}
