//! Making images.

use warploom_chip::Chip;
use warploom_device::Layout;

use super::{Format, Image, Shape};
use crate::opencl::memory::{Flags, Memory, Storage, lay_out};
use crate::opencl::prelude::*;
use crate::opencl::properties::Properties;

/// A `cl_image_desc`.
#[repr(C)]
#[derive(Default)]
pub struct Description {
    kind: cl_mem_object_type,
    width: u64,
    height: u64,
    depth: u64,
    layers: u64,
    row_pitch: u64,
    slice_pitch: u64,
    levels: u32,
    samples: u32,
    buffer: Handle<Memory>,
}

impl Description {
    fn shape(&self, format: Format, chip: &Chip) -> Result<Shape> {
        let (&Self { kind, width, height, depth, layers, .. }, limits) = (self, &chip.texture);
        let ([widest, highest], most_layers) = (limits.max_2d, limits.max_2d_layered[2]);
        let (extent, limit) = match kind {
            CL_MEM_OBJECT_IMAGE1D => ([width, 1, 1], [widest, 1, 1]),
            CL_MEM_OBJECT_IMAGE1D_BUFFER => ([width, 1, 1], [limits.max_1d_linear, 1, 1]),
            CL_MEM_OBJECT_IMAGE1D_ARRAY => ([width, 1, layers], [widest, 1, most_layers]),
            CL_MEM_OBJECT_IMAGE2D => ([width, height, 1], [widest, highest, 1]),
            CL_MEM_OBJECT_IMAGE2D_ARRAY => ([width, height, layers], [widest, highest, most_layers]),
            CL_MEM_OBJECT_IMAGE3D => ([width, height, depth], limits.max_3d),
            _ => return Err(CL_INVALID_IMAGE_DESCRIPTOR.into()),
        };
        CL_INVALID_IMAGE_DESCRIPTOR.unless(self.levels == 0 && self.samples == 0)?;
        CL_INVALID_IMAGE_SIZE
            .unless(extent.iter().zip(limit).all(|(size, limit)| (1..=limit.into()).contains(size)))?;
        Ok(Shape { kind, format, extent })
    }

    fn host_layout(&self, shape: &Shape, host: *mut c_void) -> Result<Layout> {
        let (row_pitch, slice_pitch) = (self.row_pitch, if shape.has_slices() { self.slice_pitch } else { 0 });
        let layout = lay_out(host as u64, &[0; 3], &shape.in_bytes(shape.extent), row_pitch, slice_pitch).ok();
        let is_even = |it: &Layout| {
            it.row_pitch.is_multiple_of(shape.format.bytes()) && it.slice_pitch.is_multiple_of(it.row_pitch)
        };
        let layout = layout.filter(|layout| is_even(layout) && (!host.is_null() || row_pitch | slice_pitch == 0));
        layout.ok_or(CL_INVALID_IMAGE_DESCRIPTOR.into())
    }
}

fn create(
    context: Handle<Context>,
    properties: List<u64>,
    bits: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&Description>,
    host: *mut c_void,
) -> Result<Handle<Memory>> {
    let (context, flags) = (context.get()?, Flags::new(bits & !CL_MEM_KERNEL_READ_AND_WRITE)?);
    let properties = Properties::read(&properties, &[], CL_INVALID_PROPERTY)?;
    let (format, description) = (Format::new(format)?, description.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?);
    let shape = description.shape(format, context.card().chip())?;
    flags.check_pointer(host)?;
    let extent = shape.in_bytes(shape.extent);
    let memory = if shape.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER {
        let is_fit = |it: &Ref<Memory>| it.context == context && it.image.is_none() && it.size >= extent[0];
        let buffer = description.buffer.get().ok().filter(is_fit).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
        let flags = buffer.flags.narrowed(bits)?;
        Memory::within(buffer, flags, 0, extent[0], properties)
    } else if description.buffer.is_null() {
        let storage = Storage::new(&context, flags, extent, description.host_layout(&shape, host)?)?;
        Memory::new(context, flags, storage, properties)
    } else {
        return Err(CL_INVALID_OPERATION.because("only an image1d_buffer_t can be made from another memory object"));
    };
    let image = Image::new(&memory.context, shape, memory.address());
    Ok(Object::create(memory.with_image(image)).handle())
}

/// OpenCL 1.1's calls have no error for a description.
fn as_size_error(error: Error) -> Error {
    if error.code == CL_INVALID_IMAGE_DESCRIPTOR { CL_INVALID_IMAGE_SIZE.into() } else { error }
}

calls! {
    fn clCreateImageWithProperties(
        context: Handle<Context>, properties: List<u64>, flags: cl_mem_flags, format: Option<&cl_image_format>,
        description: Option<&Description>, host: *mut c_void,
    ) -> Handle<Memory> {
        create(context, properties, flags, format, description, host)
    }

    fn clCreateImage(
        context: Handle<Context>, flags: cl_mem_flags, format: Option<&cl_image_format>,
        description: Option<&Description>, host: *mut c_void,
    ) -> Handle<Memory> {
        create(context, List::NULL, flags, format, description, host)
    }

    fn clCreateImage2D(
        context: Handle<Context>, flags: cl_mem_flags, format: Option<&cl_image_format>,
        width: u64, height: u64, row_pitch: u64, host: *mut c_void,
    ) -> Handle<Memory> {
        let description = Description { kind: CL_MEM_OBJECT_IMAGE2D, width, height, row_pitch, ..Description::default() };
        create(context, List::NULL, flags, format, Some(&description), host).map_err(as_size_error)
    }

    fn clCreateImage3D(
        context: Handle<Context>, flags: cl_mem_flags, format: Option<&cl_image_format>,
        width: u64, height: u64, depth: u64, row_pitch: u64, slice_pitch: u64, host: *mut c_void,
    ) -> Handle<Memory> {
        let kind = CL_MEM_OBJECT_IMAGE3D;
        let description = Description { kind, width, height, depth, row_pitch, slice_pitch, ..Description::default() };
        create(context, List::NULL, flags, format, Some(&description), host).map_err(as_size_error)
    }
}
