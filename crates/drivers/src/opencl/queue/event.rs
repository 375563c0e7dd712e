//! Events, of commands and of the user.

use std::time::Instant;

use super::progress::{Outcome, Progress};
use super::{Queue, WaitList};
use crate::opencl::callbacks;
use crate::opencl::prelude::*;

type EventNotify = Option<unsafe extern "C" fn(Handle<Event>, cl_int, *mut c_void)>;

passed_by_value!(EventNotify);

pub struct Event {
    pub(super) context: Ref<Context>,
    /// Where and when, for a command's.
    pub(super) queued: Option<(Ref<Queue>, Instant)>,
    pub(super) kind: cl_command_type,
    pub(super) progress: Arc<Progress>,
}

impl Kind for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

impl Event {
    /// The events of a list that must not be empty, and must be of one context.
    pub(super) fn listed(count: u32, list: &WaitList) -> Result<Vec<Ref<Self>>> {
        CL_INVALID_VALUE.unless(count > 0)?;
        let events = list.items(count as usize)?.iter().map(|event| event.get()).collect::<Result<Vec<_>>>()?;
        CL_INVALID_CONTEXT.unless(events.iter().all(|event| event.context == events[0].context))?;
        Ok(events)
    }

    fn status(&self) -> cl_int {
        self.progress.status().unwrap_or(if self.queued.is_some() { CL_QUEUED } else { CL_SUBMITTED })
    }

    /// When it was queued, submitted, started and ended, in nanoseconds.
    fn times(&self) -> Option<[u64; 4]> {
        let (queue, queued) = self.queued.as_ref().filter(|(queue, _)| queue.flags & CL_QUEUE_PROFILING_ENABLE != 0)?;
        let Outcome::OnDevice(stamps) = self.progress.outcome()? else { return None };
        // Asking the device would take simulated time.
        (stamps.status.get().copied().unwrap_or_else(|| self.status()) == CL_COMPLETE).then_some(())?;
        let times = [*queued, stamps.submitted, stamps.start.time()?, stamps.end.time()?];
        Some(times.map(|time| queue.device().nanoseconds_at(time)))
    }
}

counted!(Event, clRetainEvent, clReleaseEvent);

calls! {
    fn clCreateUserEvent(context: Handle<Context>) -> Handle<Event> {
        let event = Event { context: context.get()?, queued: None, kind: CL_COMMAND_USER, progress: Arc::default() };
        Ok(Object::create(event).handle())
    }

    fn clSetUserEventStatus(event: Handle<Event>, status: cl_int) {
        let event = event.get()?;
        CL_INVALID_EVENT.unless(event.queued.is_none())?;
        CL_INVALID_VALUE.unless(status <= CL_COMPLETE)?;
        CL_INVALID_OPERATION.unless(event.progress.settle(Outcome::Ended(status)))?;
        event.context.backlog.review();
        Ok(())
    }

    fn clWaitForEvents(count: u32, list: WaitList) {
        let worst = Event::listed(count, &list)?.iter().map(|event| event.progress.wait()).min();
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST.unless(worst == Some(CL_COMPLETE))
    }

    fn clSetEventCallback(event: Handle<Event>, status: cl_int, function: EventNotify, data: *mut c_void) {
        let (event, data) = (event.get()?, data as usize);
        let function = function.filter(|_| (CL_COMPLETE..=CL_SUBMITTED).contains(&status)).ok_or(CL_INVALID_VALUE)?;
        let (progress, is_reached) = (Arc::clone(&event.progress), event.queued.is_none() && status == CL_SUBMITTED);
        // SAFETY: the program gave this function and its argument to be called so, on any thread.
        let watcher = move |status| unsafe { function(event.handle(), status, data as _) };
        if is_reached { callbacks::schedule(move || watcher(status)) } else { progress.watch(status, Box::new(watcher)) }
        Ok(())
    }

    fn clGetEventInfo(event: Handle<Event>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let event = event.get()?;
        let answer = match name {
            CL_EVENT_COMMAND_QUEUE => Answer::of(event.queued.as_ref().map_or(Handle::NULL, |(queue, _)| queue.handle())),
            CL_EVENT_CONTEXT => Answer::of(event.context.handle()),
            CL_EVENT_COMMAND_TYPE => Answer::of(event.kind),
            CL_EVENT_COMMAND_EXECUTION_STATUS => Answer::of(event.status()),
            CL_EVENT_REFERENCE_COUNT => Answer::of(event.references()),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clGetEventProfilingInfo(event: Handle<Event>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let [queued, submitted, started, ended] = event.get()?.times().ok_or(CL_PROFILING_INFO_NOT_AVAILABLE)?;
        let time = match name {
            CL_PROFILING_COMMAND_QUEUED => queued,
            CL_PROFILING_COMMAND_SUBMIT => submitted,
            CL_PROFILING_COMMAND_START => started,
            CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => ended,
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        Answer::of(time).give(room, value, size)
    }
}
