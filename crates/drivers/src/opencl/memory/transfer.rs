//! Reading, writing and copying.

use warploom_device::{Command, Device, Layout, Region, Transfer};

use super::Memory;
use crate::ffi::host_memory;
use crate::opencl::prelude::*;
use crate::opencl::queue::{Enqueue, NewEvent, Queue, WaitList};

/// A box that lies within a memory object.
#[derive(Clone, Copy)]
pub struct Part {
    pub layout: Layout,
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [u64; 3],
}

impl Part {
    pub fn read(self, card: &Device, host: Layout) -> Result<Transfer> {
        Ok(Transfer::new(card, self.host_region(host, true)?, Region::allocated(self.layout), self.extent)?)
    }

    pub fn write(self, card: &Device, host: Layout) -> Result<Command> {
        let transfer =
            Transfer::new(card, Region::allocated(self.layout), self.host_region(host, false)?, self.extent)?;
        Ok(Command::Copy(transfer.into()))
    }

    /// The target has the same extent.
    pub fn copy(self, card: &Device, target: Self) -> Result<Command> {
        CL_MEM_COPY_OVERLAP.unless(!self.overlaps(target))?;
        let transfer =
            Transfer::new(card, Region::allocated(target.layout), Region::allocated(self.layout), self.extent)?;
        Ok(Command::Copy(transfer.into()))
    }

    fn host_region(self, host: Layout, write: bool) -> Result<Region> {
        CL_INVALID_VALUE.unless(host.address != 0)?;
        let bytes = host.span(self.extent);
        if bytes > 0 && !host_memory::is_accessible(host.address, bytes, write) {
            let verb = if write { "written" } else { "read" };
            return Err(CL_INVALID_VALUE.because(format!("the {bytes} bytes at {:#x} cannot be {verb}", host.address)));
        }
        // SAFETY: the memory is there, and OpenCL has the program leave it so until the command is over.
        Ok(unsafe { Region::pageable(host) })
    }

    /// In rising order.
    fn rows(self) -> impl Iterator<Item = u64> {
        let Self { layout: Layout { address, row_pitch, slice_pitch }, extent: [_, height, depth] } = self;
        (0..depth).flat_map(move |z| (0..height).map(move |y| address + z * slice_pitch + y * row_pitch))
    }

    fn overlaps(self, other: Self) -> bool {
        let end = |part: Self| part.layout.address + part.layout.span(part.extent);
        if end(self) <= other.layout.address || end(other) <= self.layout.address {
            return false;
        }
        let (width, mut others) = (self.extent[0], other.rows().peekable());
        self.rows().any(|row| {
            while others.next_if(|start| start + width <= row).is_some() {}
            others.peek().is_some_and(|&start| start < row + width)
        })
    }
}

impl Enqueue {
    pub fn read(self, kind: u32, memory: &Memory, part: Part, host: Layout, blocking: cl_bool) -> Result {
        let command = Command::Copy(part.read(self.card(), host)?.into());
        CL_INVALID_OPERATION.unless(memory.flags.host_may_read())?;
        self.submit_blocking(kind, [command], blocking)
    }

    pub fn write(self, kind: u32, memory: &Memory, part: Part, host: Layout, blocking: cl_bool) -> Result {
        let command = part.write(self.card(), host)?;
        CL_INVALID_OPERATION.unless(memory.flags.host_may_write())?;
        self.submit_blocking(kind, [command], blocking)
    }

    pub fn copy(self, kind: u32, source: Part, target: Part) -> Result {
        let command = source.copy(self.card(), target)?;
        self.submit(kind, [command])
    }
}

calls! {
    fn clEnqueueReadBuffer(
        queue: Handle<Queue>, buffer: Handle<Memory>, blocking: cl_bool, offset: usize, size: usize, host: *mut c_void,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let buffer = enqueue.memory(buffer)?;
        enqueue.read(CL_COMMAND_READ_BUFFER, &buffer, buffer.range(offset, size)?, Layout::flat(host as u64), blocking)
    }

    fn clEnqueueWriteBuffer(
        queue: Handle<Queue>, buffer: Handle<Memory>, blocking: cl_bool, offset: usize, size: usize, host: *const c_void,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let buffer = enqueue.memory(buffer)?;
        enqueue.write(CL_COMMAND_WRITE_BUFFER, &buffer, buffer.range(offset, size)?, Layout::flat(host as u64), blocking)
    }

    fn clEnqueueCopyBuffer(
        queue: Handle<Queue>, source: Handle<Memory>, target: Handle<Memory>, from: usize, to: usize, size: usize,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let (source, target) = (enqueue.memory(source)?, enqueue.memory(target)?);
        enqueue.copy(CL_COMMAND_COPY_BUFFER, source.range(from, size)?, target.range(to, size)?)
    }
}
