//! Markers and barriers.

use super::backlog::Order;
use super::{Enqueue, Event, NewEvent, Queue, WaitList};
use crate::opencl::prelude::*;

fn mark(mut enqueue: Enqueue, kind: cl_command_type, waits: u32) -> Result {
    enqueue.order = Order { follows_all: waits == 0, precedes_all: kind == CL_COMMAND_BARRIER };
    enqueue.submit(kind, [])
}

calls! {
    fn clEnqueueMarkerWithWaitList(queue: Handle<Queue>, count: u32, waits: WaitList, event: NewEvent) {
        mark(Enqueue::new(queue, count, waits, event)?, CL_COMMAND_MARKER, count)
    }

    fn clEnqueueBarrierWithWaitList(queue: Handle<Queue>, count: u32, waits: WaitList, event: NewEvent) {
        mark(Enqueue::new(queue, count, waits, event)?, CL_COMMAND_BARRIER, count)
    }

    fn clEnqueueMarker(queue: Handle<Queue>, event: Out<Handle<Event>>) {
        mark(Enqueue::new(queue, 0, List::NULL, Some(event))?, CL_COMMAND_MARKER, 0)
    }

    fn clEnqueueBarrier(queue: Handle<Queue>) {
        mark(Enqueue::new(queue, 0, List::NULL, None)?, CL_COMMAND_BARRIER, 0)
    }

    fn clEnqueueWaitForEvents(queue: Handle<Queue>, count: u32, waits: WaitList) {
        queue.get()?;
        Event::listed(count, &waits)?;
        mark(Enqueue::new(queue, count, waits, None)?, CL_COMMAND_BARRIER, count)
    }
}
