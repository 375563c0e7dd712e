//! Making buffers and sub-buffers.

use warploom_device::Layout;

use super::{Flags, Memory, Storage};
use crate::opencl::device::BASE_ALIGNMENT;
use crate::opencl::prelude::*;
use crate::opencl::properties::Properties;

fn create(
    context: Handle<Context>,
    list: List<u64>,
    flags: u64,
    size: usize,
    host: *mut c_void,
) -> Result<Handle<Memory>> {
    let (context, flags, size) = (context.get()?, Flags::new(flags)?, size as u64);
    let properties = Properties::read(&list, &[], CL_INVALID_PROPERTY)?;
    CL_INVALID_BUFFER_SIZE.unless((1..=context.card().chip().memory.global_bytes).contains(&size))?;
    flags.check_pointer(host)?;
    let storage = Storage::new(&context, flags, [size, 1, 1], Layout::flat(host as u64))?;
    Ok(Object::create(Memory::new(context, flags, storage, properties)).handle())
}

calls! {
    fn clCreateBuffer(context: Handle<Context>, flags: u64, size: usize, host: *mut c_void) -> Handle<Memory> {
        create(context, List::NULL, flags, size, host)
    }

    fn clCreateBufferWithProperties(
        context: Handle<Context>, properties: List<u64>, flags: u64, size: usize, host: *mut c_void,
    ) -> Handle<Memory> {
        create(context, properties, flags, size, host)
    }

    fn clCreateSubBuffer(parent: Handle<Memory>, flags: u64, kind: u32, region: Option<&cl_buffer_region>) -> Handle<Memory> {
        let parent = parent.get()?;
        CL_INVALID_MEM_OBJECT.unless(parent.parent.is_none() && parent.image.is_none())?;
        let flags = parent.flags.narrowed(flags)?;
        let region = region.filter(|_| kind == CL_BUFFER_CREATE_TYPE_REGION).ok_or(CL_INVALID_VALUE)?;
        CL_INVALID_BUFFER_SIZE.unless(region.size > 0)?;
        parent.range(region.origin, region.size)?;
        CL_MISALIGNED_SUB_BUFFER_OFFSET.unless((region.origin as u64).is_multiple_of(BASE_ALIGNMENT))?;
        let part = Memory::within(parent, flags, region.origin as u64, region.size as u64, Properties::default());
        Ok(Object::create(part).handle())
    }
}
