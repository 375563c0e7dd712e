//! Command queues, and the events by which commands wait for each other.

mod backlog;
mod enqueue;
mod event;
mod markers;
mod progress;

use std::sync::atomic::{AtomicUsize, Ordering};

use warploom_device::Stream;

pub use backlog::Backlog;
pub use enqueue::{Enqueue, NewEvent, WaitList};
pub use event::*;
pub use markers::*;

use super::prelude::*;
use super::properties::Properties;

pub const SUPPORTED: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
/// A queue that is out of order deals its commands to so many streams.
const UNORDERED_STREAMS: usize = 8;

pub struct Queue {
    pub context: Ref<Context>,
    /// Its device's place in the context.
    pub place: usize,
    flags: cl_command_queue_properties,
    properties: Properties,
    streams: Vec<Stream>,
    dealt: AtomicUsize,
}

impl Kind for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Queue {
    fn create(
        context: Ref<Context>,
        device: Handle<Device>,
        flags: u64,
        properties: Properties,
    ) -> Result<Handle<Self>> {
        let place = context.place_of(device)?;
        CL_INVALID_VALUE.unless(flags & !(SUPPORTED | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0)?;
        CL_INVALID_QUEUE_PROPERTIES.unless(flags & !SUPPORTED == 0)?;
        let count = if flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 { 1 } else { UNORDERED_STREAMS };
        let streams = (0..count).map(|_| context.parts[place].independent_stream()).collect();
        Ok(Object::create(Self { context, place, flags, properties, streams, dealt: AtomicUsize::new(0) }).handle())
    }

    pub fn device(&self) -> &Ref<Device> {
        &self.context.devices[self.place]
    }

    pub fn part(&self) -> &warploom_device::Context {
        &self.context.parts[self.place]
    }

    fn is_in_order(&self) -> bool {
        self.streams.len() == 1
    }

    fn next_stream(&self) -> &Stream {
        &self.streams[self.dealt.fetch_add(1, Ordering::Relaxed) % self.streams.len()]
    }
}

counted!(Queue, clRetainCommandQueue, clReleaseCommandQueue);

calls! {
    fn clCreateCommandQueue(context: Handle<Context>, device: Handle<Device>, flags: u64) -> Handle<Queue> {
        Queue::create(context.get()?, device, flags, Properties::default())
    }

    fn clCreateCommandQueueWithProperties(context: Handle<Context>, device: Handle<Device>, list: List<u64>) -> Handle<Queue> {
        let context = context.get()?;
        let properties = Properties::read(&list, &[CL_QUEUE_PROPERTIES.into(), CL_QUEUE_SIZE.into()], CL_INVALID_VALUE)?;
        let flags = properties.get(CL_QUEUE_PROPERTIES).unwrap_or(0);
        CL_INVALID_VALUE.unless(properties.get(CL_QUEUE_SIZE).is_none() || flags & CL_QUEUE_ON_DEVICE != 0)?;
        Queue::create(context, device, flags, properties)
    }

    fn clGetCommandQueueInfo(queue: Handle<Queue>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let queue = queue.get()?;
        let answer = match name {
            CL_QUEUE_CONTEXT => Answer::of(queue.context.handle()),
            CL_QUEUE_DEVICE => Answer::of(queue.device().handle()),
            CL_QUEUE_REFERENCE_COUNT => Answer::of(queue.references()),
            CL_QUEUE_PROPERTIES => Answer::of(queue.flags),
            CL_QUEUE_PROPERTIES_ARRAY => queue.properties.answer(),
            CL_QUEUE_DEVICE_DEFAULT => Answer::of(Handle::<Queue>::NULL),
            // Only a queue on the device has one.
            CL_QUEUE_SIZE => return Err(CL_INVALID_COMMAND_QUEUE.into()),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    // Commands go to the device as soon as they can.
    fn clFlush(queue: Handle<Queue>) {
        queue.get().map(drop)
    }

    fn clFinish(queue: Handle<Queue>) {
        let queue = queue.get()?;
        queue.context.backlog.wait_for_queue(&queue);
        // Each is waited for, whatever comes of the others.
        let outcomes: Vec<_> = queue.streams.iter().map(Stream::synchronize).collect();
        Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
    }
}
