//! Mapping.

use warploom_device::{Command, Layout};

use super::{Memory, Part};
use crate::opencl::prelude::*;
use crate::opencl::queue::{Enqueue, NewEvent, Queue, WaitList};

#[derive(Clone, Copy)]
pub struct Mapping {
    part: Part,
    host: Layout,
    is_written: bool,
}

impl Enqueue {
    pub fn map(self, kind: u32, memory: &Memory, part: Part, flags: cl_map_flags, blocking: cl_bool) -> Result<Layout> {
        let discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
        CL_INVALID_VALUE
            .unless(!part.extent.contains(&0) && (discards || flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0))?;
        let (is_read, is_written) = (flags & CL_MAP_READ != 0, flags != CL_MAP_READ);
        let (may_read, may_write) = (memory.flags.host_may_read(), memory.flags.host_may_write());
        CL_INVALID_OPERATION.unless((may_read || !is_read) && (may_write || !is_written))?;
        let host = memory.storage.on_host(part)?;
        let transfer = (!discards).then(|| part.read(self.card(), host)).transpose()?;
        // A program maps a new buffer in order to fill it.
        let transfer = transfer.map(|transfer| if is_written { transfer.incidental() } else { transfer });
        self.submit_blocking(kind, transfer.map(|transfer| Command::Copy(transfer.into())), blocking)?;
        memory.mappings.lock().push(Mapping { part, host, is_written });
        Ok(host)
    }
}

calls! {
    fn clEnqueueMapBuffer(
        queue: Handle<Queue>, buffer: Handle<Memory>, blocking: cl_bool, flags: cl_map_flags, offset: usize, size: usize,
        count: u32, waits: WaitList, event: NewEvent,
    ) -> usize {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let buffer = enqueue.memory(buffer)?;
        Ok(enqueue.map(CL_COMMAND_MAP_BUFFER, &buffer, buffer.range(offset, size)?, flags, blocking)?.address as usize)
    }

    fn clEnqueueUnmapMemObject(
        queue: Handle<Queue>, memory: Handle<Memory>, pointer: *mut c_void, count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let memory = enqueue.memory(memory)?;
        let mut mappings = memory.mappings.lock();
        let place = mappings.iter().rposition(|mapping| mapping.host.address == pointer as u64).ok_or(CL_INVALID_VALUE)?;
        let Mapping { part, host, is_written } = mappings.remove(place);
        drop(mappings);
        let command = is_written.then(|| part.write(enqueue.card(), host)).transpose()?;
        enqueue.submit(CL_COMMAND_UNMAP_MEM_OBJECT, command)
    }
}
