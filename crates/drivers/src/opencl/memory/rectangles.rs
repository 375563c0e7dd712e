//! Reading, writing and copying boxes of buffers.

use warploom_device::Layout;

use super::Memory;
use crate::opencl::prelude::*;
use crate::opencl::queue::{Enqueue, NewEvent, Queue, WaitList};

/// An origin or a region.
pub type Triple<'a> = &'a [u64; 3];

/// Where a box lies that starts at `origin` from `base`. A pitch of 0 is the least that the box allows.
pub fn lay_out(base: u64, origin: Triple, extent: Triple, row_pitch: u64, slice_pitch: u64) -> Result<Layout> {
    let row_pitch = if row_pitch == 0 { extent[0] } else { row_pitch };
    let least_slice = row_pitch.saturating_mul(extent[1]);
    let slice_pitch = if slice_pitch == 0 { least_slice } else { slice_pitch };
    CL_INVALID_VALUE.unless(!extent.contains(&0) && row_pitch >= extent[0] && slice_pitch >= least_slice)?;
    let steps = origin.iter().zip([1, row_pitch, slice_pitch]).map(|(index, pitch)| index.saturating_mul(pitch));
    Ok(Layout { address: steps.fold(base, u64::saturating_add), row_pitch, slice_pitch })
}

macro_rules! with_host {
    ($name:ident, $action:ident, $kind:ident) => {
        calls! {
            fn $name(
                queue: Handle<Queue>, buffer: Handle<Memory>, blocking: cl_bool,
                origin: Triple, host_origin: Triple, extent: Triple,
                row_pitch: u64, slice_pitch: u64, host_row_pitch: u64, host_slice_pitch: u64, host: *mut c_void,
                count: u32, waits: WaitList, event: NewEvent,
            ) {
                let mut enqueue = Enqueue::new(queue, count, waits, event)?;
                let buffer = enqueue.memory(buffer)?;
                let part = buffer.part(lay_out(0, origin, extent, row_pitch, slice_pitch)?, *extent)?;
                CL_INVALID_VALUE.unless(!host.is_null())?;
                let host = lay_out(host as u64, host_origin, extent, host_row_pitch, host_slice_pitch)?;
                enqueue.$action($kind, &buffer, part, host, blocking)
            }
        }
    };
}

with_host!(clEnqueueReadBufferRect, read, CL_COMMAND_READ_BUFFER_RECT);
with_host!(clEnqueueWriteBufferRect, write, CL_COMMAND_WRITE_BUFFER_RECT);

calls! {
    fn clEnqueueCopyBufferRect(
        queue: Handle<Queue>, source: Handle<Memory>, target: Handle<Memory>, from: Triple, to: Triple, extent: Triple,
        source_row_pitch: u64, source_slice_pitch: u64, target_row_pitch: u64, target_slice_pitch: u64,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let (source, target) = (enqueue.memory(source)?, enqueue.memory(target)?);
        let from = lay_out(0, from, extent, source_row_pitch, source_slice_pitch)?;
        let to = lay_out(0, to, extent, target_row_pitch, target_slice_pitch)?;
        CL_INVALID_VALUE.unless(source != target || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch)?;
        enqueue.copy(CL_COMMAND_COPY_BUFFER_RECT, source.part(from, *extent)?, target.part(to, *extent)?)
    }
}
