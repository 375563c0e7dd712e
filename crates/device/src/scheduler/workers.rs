//! The threads that run commands while the host does something else.

use std::sync::Arc;
use std::time::Duration;

use super::{Locked, Scheduler, State};

/// Every thread that warploom starts has a name that begins so.
pub(super) const THREAD_NAME_PREFIX: &str = "warploom-";
/// Host functions run here, and expect as much stack as any other thread has.
const STACK_BYTES: usize = 8 << 20;
const POLL: Duration = Duration::from_micros(200);
/// The watch ends when nothing has started for this long.
const LINGER: Duration = Duration::from_millis(10);
/// A worker ends when it has been off duty for this long.
const RETIREMENT: Duration = Duration::from_secs(2);

impl Scheduler {
    pub(super) fn keep_watched(self: &Arc<Self>, state: &mut State) {
        if state.watched || state.tasks.ready.is_empty() {
            return;
        }
        if !self.off_duty.notify_one() {
            let scheduler = Arc::clone(self);
            let thread = std::thread::Builder::new().name(format!("{THREAD_NAME_PREFIX}stream"));
            thread.stack_size(STACK_BYTES).spawn(move || scheduler.work()).expect("the host refused a thread");
        }
        state.watched = true;
    }

    /// Someone is waiting, so the next task should not lie until the watch looks again.
    pub(super) fn hurry(&self, state: &State) {
        if self.next_in_turn(state).is_some() {
            self.watch.notify_one();
        }
    }

    /// A worker starts out on watch.
    fn work(self: Arc<Self>) {
        let state = &mut self.state.lock();
        loop {
            let found = self.watch_for_task(state);
            state.watched = false;
            while let Some(ticket) = self.next_in_turn(state) {
                self.execute(state, ticket);
            }
            if found && !state.watched {
                state.watched = true;
            } else if self.off_duty.wait_for(state, RETIREMENT).timed_out() {
                return;
            }
        }
    }

    /// Returns false when the device seems to be out of use.
    fn watch_for_task(&self, state: &mut Locked) -> bool {
        while self.next_in_turn(state).is_none() {
            if state.tasks.ready.is_empty() && state.last_start.elapsed() > LINGER {
                return false;
            }
            self.watch.wait_for(state, POLL);
        }
        true
    }
}
