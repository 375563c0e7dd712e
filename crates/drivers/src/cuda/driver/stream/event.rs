//! Events. Their times are the host's.

use warploom_device::{self as device, Command};

use super::Stream;
use super::capture::{self, CapturedPoint};
use crate::cuda::driver::context::Context;
use crate::cuda::driver::graph::Operation;
use crate::cuda::driver::prelude::*;

const NO_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;
/// While capturing, the record or wait becomes a node of its own rather than an edge.
const EXTERNAL: u32 = 1;

pub(super) static EVENTS: Table<kind::Event, Arc<Event>> = Table::new();

pub(in crate::cuda::driver) struct Event {
    pub handle: CUevent,
    pub context: CUcontext,
    pub point: device::Event,
    timed: bool,
    /// Set while its latest record was a captured one.
    captured: Mutex<Option<CapturedPoint>>,
}

impl Event {
    pub fn get(handle: CUevent) -> Result<Arc<Self>> {
        Ok(EVENTS.get(handle).ok_or(CUresult::INVALID_HANDLE)?)
    }

    /// The command that records it outside any capture.
    pub fn record(&self) -> Command {
        *self.captured.lock() = None;
        Command::Record(self.point.clone())
    }

    pub fn record_in(self: Arc<Self>, stream: &Stream) -> Result {
        if !capture::is_active(stream)? {
            return stream.enqueue(Operation::Record(self));
        }
        *self.captured.lock() = capture::point(stream);
        Ok(())
    }

    /// For what cannot be asked of a captured record.
    fn live(&self) -> Result<&device::Event> {
        match &*self.captured.lock() {
            Some(point) => Err(capture::invalidate_at(point, CUresult::CAPTURED_EVENT)),
            None => Ok(&self.point),
        }
    }
}

fn record(event: CUevent, stream: CUstream, flags: u32) -> Result {
    let (event, stream) = (Event::get(event)?, Stream::get(stream)?);
    match flags {
        0 => event.record_in(&stream),
        EXTERNAL if capture::is_active(&stream)? => stream.enqueue(Operation::Record(event)),
        EXTERNAL => Err(CUresult::ILLEGAL_STATE.into()),
        _ => Err(CUresult::INVALID_VALUE.into()),
    }
}

entry_points!(
    fn cuEventCreate(event: Out<CUevent>, flags: u32) {
        let context = Context::current()?;
        CUresult::INVALID_VALUE.unless(flags < 8 && flags & (INTERPROCESS | NO_TIMING) != INTERPROCESS)?;
        let (handle, point) = (CUevent::fresh(), device::Event::new(&context.work));
        let timed = flags & NO_TIMING == 0;
        EVENTS.insert_as(
            handle,
            Arc::new(Event { handle, context: context.handle, point, timed, captured: None.into() }),
        );
        event.set(handle);
        Ok(())
    }

    #[also(cuEventDestroy)]
    fn cuEventDestroy_v2(event: CUevent) {
        CUresult::INVALID_HANDLE.unless(EVENTS.remove(event).is_some())
    }

    #[per_thread(cuEventRecord_ptsz)]
    fn cuEventRecord(event: CUevent, stream: CUstream) {
        record(event, stream, 0)
    }

    #[per_thread(cuEventRecordWithFlags_ptsz)]
    fn cuEventRecordWithFlags(event: CUevent, stream: CUstream, flags: u32) {
        record(event, stream, flags)
    }

    #[per_thread(cuStreamWaitEvent_ptsz)]
    fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: u32) {
        let (event, stream) = (Event::get(event)?, Stream::get(stream)?);
        CUresult::INVALID_VALUE.unless(flags <= EXTERNAL)?;
        let capturing = capture::is_active(&stream)?;
        let captured = event.captured.lock().clone();
        match captured {
            _ if flags == EXTERNAL => CUresult::ILLEGAL_STATE.unless(capturing)?,
            Some(point) => return capture::follow(&stream, &point),
            None if !event.point.was_recorded() => return Ok(()),
            None if capturing => return Err(capture::invalidate(&stream, CUresult::STREAM_CAPTURE_ISOLATION)),
            None => {}
        }
        stream.enqueue(Operation::Wait(event))
    }

    fn cuEventQuery(event: CUevent) {
        CUresult::NOT_READY.unless(Event::get(event)?.live()?.is_reached()?)
    }

    fn cuEventSynchronize(event: CUevent) {
        Ok(Event::get(event)?.live()?.synchronize()?)
    }

    #[also(cuEventElapsedTime)]
    fn cuEventElapsedTime_v2(milliseconds: Out<f32>, start: CUevent, end: CUevent) {
        let (start, end) = (Event::get(start)?, Event::get(end)?);
        CUresult::INVALID_HANDLE.unless(start.timed && end.timed)?;
        let (start, end) = (start.live()?, end.live()?);
        CUresult::INVALID_HANDLE.unless(start.was_recorded() && end.was_recorded())?;
        // It also brings a fault to light.
        end.is_reached()?;
        let (start, end) = start.time().zip(end.time()).ok_or(CUresult::NOT_READY)?;
        let seconds =
            end.saturating_duration_since(start).as_secs_f64() - start.saturating_duration_since(end).as_secs_f64();
        milliseconds.set((seconds * 1e3) as f32);
        Ok(())
    }

    fn cuCtxRecordEvent(context: CUcontext, event: CUevent) {
        let (context, event) = (Context::usable(context)?, Event::get(event)?);
        capture::forbid_waiting_for(context.handle)?;
        context.work.after_all(event.record());
        Ok(())
    }

    fn cuCtxWaitEvent(context: CUcontext, event: CUevent) {
        let (context, event) = (Context::usable(context)?, Event::get(event)?);
        capture::forbid_waiting_for(context.handle)?;
        context.work.hold_until(event.live()?);
        Ok(())
    }
);
