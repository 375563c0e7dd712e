//! How far a command or a user event has come.

use std::sync::OnceLock;
use std::time::Instant;

use warploom_device::{self as device, Command};

use crate::opencl::callbacks;
use crate::opencl::prelude::*;

type Watcher = Box<dyn FnOnce(cl_int) + Send>;

#[derive(Default)]
pub struct Progress {
    /// Unset while it waits for the host: for a user event, or for a command that does.
    outcome: OnceLock<Outcome>,
    /// Those that wait for the outcome to be set, each with the status that it asked for.
    watchers: Mutex<Vec<(cl_int, Watcher)>>,
}

pub enum Outcome {
    OnDevice(Stamps),
    /// With this status, and without the device.
    Ended(cl_int),
}

pub struct Stamps {
    pub context: device::Context,
    pub submitted: Instant,
    pub start: device::Event,
    pub end: device::Event,
    /// Kept once it is known, since a later fault is not this command's.
    pub status: OnceLock<cl_int>,
}

impl Stamps {
    fn note(&self, outcome: device::Result) -> cl_int {
        *self.status.get_or_init(|| outcome.map_or_else(|error| Error::from(error).code, |()| CL_COMPLETE))
    }
}

impl Progress {
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.get()
    }

    /// Returns false if it had an outcome already.
    pub fn settle(&self, outcome: Outcome) -> bool {
        let mut watchers = self.watchers.lock();
        let is_first = self.outcome.set(outcome).is_ok();
        watchers.drain(..).for_each(|(status, watcher)| self.outcome.wait().notify(status, watcher));
        is_first
    }

    /// `None` while it has no outcome.
    pub fn status(&self) -> Option<cl_int> {
        Some(match self.outcome()? {
            Outcome::Ended(status) => *status,
            Outcome::OnDevice(stamps) => match stamps.end.is_reached() {
                Ok(false) if stamps.start.time().is_some() => CL_RUNNING,
                Ok(false) => CL_SUBMITTED,
                reached => stamps.note(reached.map(drop)),
            },
        })
    }

    /// Returns the final status.
    pub fn wait(&self) -> cl_int {
        match self.outcome.wait() {
            Outcome::Ended(status) => *status,
            Outcome::OnDevice(stamps) => stamps.note(stamps.end.synchronize()),
        }
    }

    /// The watcher is told that status once it has been reached, or the error that came instead.
    pub fn watch(&self, status: cl_int, watcher: Watcher) {
        let mut watchers = self.watchers.lock();
        match self.outcome() {
            Some(outcome) => outcome.notify(status, watcher),
            None => watchers.push((status, watcher)),
        }
    }
}

impl Outcome {
    fn notify(&self, status: cl_int, watcher: Watcher) {
        let stamps = match self {
            &Self::Ended(error) if error < 0 => return callbacks::schedule(move || watcher(error)),
            Self::OnDevice(stamps) if status != CL_SUBMITTED && stamps.status.get() != Some(&CL_COMPLETE) => stamps,
            _ => return callbacks::schedule(move || watcher(status)),
        };
        let watcher = Mutex::new(Some(watcher));
        let call = Command::Call(Arc::new(move |fault| {
            let status = if fault.is_some() { CL_OUT_OF_RESOURCES } else { status };
            watcher.lock().take().into_iter().for_each(|watcher| callbacks::schedule(move || watcher(status)));
        }));
        let stamp = if status == CL_RUNNING { &stamps.start } else { &stamps.end };
        stamps.context.independent_stream().submit_all([Command::Wait(stamp.clone()), call]);
    }
}
