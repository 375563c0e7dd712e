//! A group of streams that synchronise and fail together.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use warploom_engine::Fault;

use crate::scheduler::{Lane, Rank, unique_id};
use crate::{Command, Device, Event, Result, Stream};

/// What each launch is given.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For each thread, beyond what its kernel is known to need.
    pub stack_bytes: u32,
    /// Behind `malloc` in kernels.
    pub heap_bytes: u64,
    /// The most that a kernel may take.
    pub parameter_bytes: u32,
}

/// Clones are the same context.
#[derive(Clone)]
pub struct Context(Arc<Parts>);

struct Parts {
    device: Device,
    id: u64,
    limits: Mutex<Limits>,
    fault: OnceLock<Fault>,
    fault_noticed: AtomicBool,
}

impl Context {
    pub fn new(device: &Device) -> Self {
        Self(Arc::new(Parts {
            device: device.clone(),
            id: unique_id(),
            limits: Mutex::new(Limits {
                stack_bytes: 1024,
                heap_bytes: 8 << 20,
                parameter_bytes: device.chip().grid.max_parameter_bytes,
            }),
            fault: OnceLock::new(),
            fault_noticed: AtomicBool::new(false),
        }))
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Never used again in this process.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn limits(&self) -> MutexGuard<'_, Limits> {
        self.0.limits.lock()
    }

    /// The stream whose commands wait for all earlier ones in blocking streams, and hold up all later ones.
    pub fn main_stream(&self) -> Stream {
        self.own_stream(Rank::Main)
    }

    /// A new stream that takes turns with the main one.
    pub fn blocking_stream(&self) -> Stream {
        Stream::new(self, Lane { context: self.id(), rank: Rank::Blocking, stream: unique_id() })
    }

    /// A new stream that waits for no other.
    pub fn independent_stream(&self) -> Stream {
        Stream::new(self, Lane { context: self.id(), rank: Rank::Independent, stream: unique_id() })
    }

    /// Runs a command after everything that has been submitted so far, without holding up anything.
    pub fn after_all(&self, command: Command) {
        self.own_stream(Rank::Trailing).submit(command);
    }

    /// Makes everything that is submitted from now on wait for an event.
    pub fn hold_until(&self, event: &Event) {
        self.own_stream(Rank::Gate).submit(Command::Wait(event.clone()));
    }

    /// Waits for everything that has been submitted so far.
    pub fn synchronize(&self) -> Result {
        self.own_stream(Rank::Trailing).synchronize()
    }

    /// Fails once a synchronisation has met a fault. Until then the host cannot tell, so that which call is the first
    /// to fail does not depend on timing.
    pub fn check(&self) -> Result {
        match self.fault() {
            Some(fault) if self.0.fault_noticed.load(Ordering::Relaxed) => Err(fault.clone().into()),
            _ => Ok(()),
        }
    }

    /// What the host learns when it has waited: the kernels' output, and their fault.
    pub(crate) fn catch_up(&self) -> Result {
        self.device().flush_output();
        if self.fault().is_some() {
            self.0.fault_noticed.store(true, Ordering::Relaxed);
        }
        self.check()
    }

    pub(crate) fn fault(&self) -> Option<&Fault> {
        self.0.fault.get()
    }

    /// Only the first fault counts.
    pub(crate) fn fail(&self, fault: Fault) {
        self.0.fault.get_or_init(|| {
            self.device().console().report(&fault);
            fault
        });
    }

    fn own_stream(&self, rank: Rank) -> Stream {
        Stream::new(self, Lane { context: self.id(), rank, stream: self.id() })
    }
}
