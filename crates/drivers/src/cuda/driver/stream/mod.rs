//! Streams, the events between them, and their capture into graphs.

mod attributes;
mod begin_capture;
pub(super) mod capture;
mod event;
mod host_function;
mod lifetime;
mod words;

pub use attributes::*;
pub use begin_capture::*;
pub use event::*;
pub use host_function::*;
pub use lifetime::*;
pub use words::*;

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use warploom_device as device;

use super::context::Context;
use super::graph::Operation;
use super::prelude::*;
use crate::cuda::default_stream;

/// From the most urgent to the least.
pub(super) const PRIORITIES: RangeInclusive<i32> = -5..=0;

static STREAMS: Table<kind::Stream, Arc<Stream>> = Table::new();

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Legacy,
    Blocking,
    NonBlocking,
}

pub(super) struct Stream {
    pub context: CUcontext,
    role: Role,
    queue: device::Stream,
    attributes: Mutex<Attributes>,
}

impl Stream {
    fn new(context: CUcontext, work: &device::Context, role: Role) -> Arc<Self> {
        let queue = match role {
            Role::Legacy => work.main_stream(),
            Role::Blocking => work.blocking_stream(),
            Role::NonBlocking => work.independent_stream(),
        };
        Arc::new(Self { context, role, queue, attributes: Mutex::default() })
    }

    /// Also the default streams of the current context. It fails once a fault has ended the stream's context.
    pub fn get(handle: CUstream) -> Result<Arc<Self>> {
        if handle > CU_STREAM_PER_THREAD {
            let stream = STREAMS.get(handle).ok_or(CUresult::INVALID_HANDLE)?;
            stream.work().check()?;
            return Ok(stream);
        }
        let context = Context::current()?;
        let streams = &context.default_streams;
        if handle == CU_STREAM_PER_THREAD || (handle.is_null() && default_stream::is_per_thread()) {
            let new = || Self::new(context.handle, &context.work, Role::Blocking);
            return Ok(Arc::clone(streams.per_thread.lock().entry(this_thread()).or_insert_with(new)));
        }
        Ok(Arc::clone(&streams.legacy))
    }

    pub fn work(&self) -> &device::Context {
        self.queue.context()
    }

    /// Submits an operation, or adds it to the graph that is being captured.
    pub fn enqueue(&self, operation: Operation) -> Result {
        if capture::is_active(self)? {
            return capture::add(self, operation);
        }
        let blocks = matches!(operation, Operation::Kernel(_)) && crate::device::launches_block();
        operation.for_each_command(|command| self.queue.submit(command));
        if blocks {
            self.queue.synchronize()?;
        }
        Ok(())
    }

    /// For what cannot be captured.
    pub fn live(&self) -> Result<&device::Stream> {
        if capture::is_active(self)? {
            return Err(capture::invalidate(self, CUresult::STREAM_CAPTURE_UNSUPPORTED));
        }
        Ok(&self.queue)
    }
}

pub(super) struct DefaultStreams {
    legacy: Arc<Stream>,
    per_thread: Mutex<FxHashMap<u64, Arc<Stream>>>,
}

impl DefaultStreams {
    pub fn new(context: CUcontext, work: &device::Context) -> Self {
        Self { legacy: Stream::new(context, work, Role::Legacy), per_thread: Mutex::default() }
    }
}

/// A number for the calling thread that, unlike the standard library's, can be had while the process exits.
fn this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    thread_local! {
        static NUMBER: Cell<u64> = Cell::new(NEXT.fetch_add(1, Ordering::Relaxed));
    }
    NUMBER.get()
}

pub(super) fn release_context(context: CUcontext) {
    capture::abandon(|stream| stream.context == context);
    STREAMS.remove_where(|stream| stream.context == context);
    event::EVENTS.remove_where(|event| event.context == context);
}
