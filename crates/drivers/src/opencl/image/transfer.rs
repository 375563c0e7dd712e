//! Reading, writing, copying, filling and mapping images.

use crate::opencl::memory::{Memory, Part, Triple, lay_out};
use crate::opencl::prelude::*;
use crate::opencl::queue::{Enqueue, NewEvent, Queue, WaitList};

/// Where a buffer has the texels of a box, without gaps.
fn in_buffer(buffer: &Memory, offset: u64, texels: Part) -> Result<Part> {
    buffer.part(lay_out(offset, &[0; 3], &texels.extent, 0, 0)?, texels.extent)
}

macro_rules! with_host {
    ($name:ident, $action:ident, $kind:ident) => {
        calls! {
            fn $name(
                queue: Handle<Queue>, image: Handle<Memory>, blocking: cl_bool, origin: Triple, region: Triple,
                row_pitch: u64, slice_pitch: u64, host: *mut c_void, count: u32, waits: WaitList, event: NewEvent,
            ) {
                let mut enqueue = Enqueue::new(queue, count, waits, event)?;
                let image = enqueue.memory(image)?;
                let part = image.texels(origin, region)?;
                let host = lay_out(host as u64, &[0; 3], &part.extent, row_pitch, slice_pitch)?;
                enqueue.$action($kind, &image, part, host, blocking)
            }
        }
    };
}

with_host!(clEnqueueReadImage, read, CL_COMMAND_READ_IMAGE);
with_host!(clEnqueueWriteImage, write, CL_COMMAND_WRITE_IMAGE);

calls! {
    fn clEnqueueCopyImage(
        queue: Handle<Queue>, source: Handle<Memory>, target: Handle<Memory>, from: Triple, to: Triple, region: Triple,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let (source, target) = (enqueue.memory(source)?, enqueue.memory(target)?);
        CL_IMAGE_FORMAT_MISMATCH.unless(source.shape()?.format == target.shape()?.format)?;
        // The layers of a one-dimensional image may be copied to rows, and the other way round.
        let as_rows = |Part { mut layout, extent }: Part| {
            if extent[1] != region[1] {
                layout.row_pitch = layout.slice_pitch;
            }
            Part { layout, extent: [extent[0], region[1], region[2]] }
        };
        enqueue.copy(CL_COMMAND_COPY_IMAGE, as_rows(source.texels(from, region)?), as_rows(target.texels(to, region)?))
    }

    fn clEnqueueCopyImageToBuffer(
        queue: Handle<Queue>, image: Handle<Memory>, buffer: Handle<Memory>, origin: Triple, region: Triple, offset: u64,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let (texels, buffer) = (enqueue.memory(image)?.texels(origin, region)?, enqueue.memory(buffer)?);
        enqueue.copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, texels, in_buffer(&buffer, offset, texels)?)
    }

    fn clEnqueueCopyBufferToImage(
        queue: Handle<Queue>, buffer: Handle<Memory>, image: Handle<Memory>, offset: u64, origin: Triple, region: Triple,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let (buffer, texels) = (enqueue.memory(buffer)?, enqueue.memory(image)?.texels(origin, region)?);
        enqueue.copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, in_buffer(&buffer, offset, texels)?, texels)
    }

    fn clEnqueueFillImage(
        queue: Handle<Queue>, image: Handle<Memory>, colour: &[u32; 4], origin: Triple, region: Triple,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let image = enqueue.memory(image)?;
        let format = image.shape()?.format;
        let texel = format.texels.encode(*colour).to_le_bytes();
        let commands = image.texels(origin, region)?.fill(enqueue.card(), &texel[..format.bytes() as usize])?;
        enqueue.submit(CL_COMMAND_FILL_IMAGE, commands)
    }

    fn clEnqueueMapImage(
        queue: Handle<Queue>, image: Handle<Memory>, blocking: cl_bool, flags: cl_map_flags, origin: Triple, region: Triple,
        row_pitch: Out<u64>, slice_pitch: Option<Out<u64>>, count: u32, waits: WaitList, event: NewEvent,
    ) -> usize {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let image = enqueue.memory(image)?;
        let shape = image.shape()?;
        CL_INVALID_VALUE.unless(slice_pitch.is_some() || !shape.has_slices())?;
        let host = enqueue.map(CL_COMMAND_MAP_IMAGE, &image, image.texels(origin, region)?, flags, blocking)?;
        row_pitch.set(if image.parent.is_some() { image.size } else { host.row_pitch });
        slice_pitch.inspect(|pitch| pitch.set(if shape.has_slices() { host.slice_pitch } else { 0 }));
        Ok(host.address as usize)
    }
}
