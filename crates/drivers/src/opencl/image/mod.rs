//! Images and samplers.

mod create;
mod format;
mod sampler;
mod transfer;

use warploom_device::image::{self as engine, Plane, View};
use warploom_device::{BoundView, Layout};

pub use create::*;
pub use format::clGetSupportedImageFormats;
pub use sampler::*;
pub use transfer::*;

use super::memory::{Memory, Part, Triple, lay_out};
use super::prelude::*;
use format::Format;

/// What an image has beyond its memory, in which its texels lie without gaps.
pub struct Image {
    shape: Shape,
    view: BoundView,
}

#[derive(Clone, Copy)]
struct Shape {
    kind: cl_mem_object_type,
    format: Format,
    /// In texels. Layers are always on the third axis, though the program counts a one-dimensional image's on the second.
    extent: [u64; 3],
}

impl Shape {
    fn is_layered(&self) -> bool {
        matches!(self.kind, CL_MEM_OBJECT_IMAGE1D_ARRAY | CL_MEM_OBJECT_IMAGE2D_ARRAY)
    }

    fn has_slices(&self) -> bool {
        self.is_layered() || self.kind == CL_MEM_OBJECT_IMAGE3D
    }

    fn in_bytes(&self, [x, y, z]: [u64; 3]) -> [u64; 3] {
        [x.saturating_mul(self.format.bytes()), y, z]
    }

    fn layout(&self, address: u64) -> Layout {
        let [row_pitch, rows, _] = self.in_bytes(self.extent);
        Layout { address, row_pitch, slice_pitch: row_pitch * rows }
    }
}

impl Image {
    fn new(context: &Context, shape: Shape, address: u64) -> Self {
        let Layout { row_pitch, slice_pitch, .. } = shape.layout(address);
        let plane = Plane { address, extent: shape.extent.map(|size| size as u32), row_pitch, slice_pitch };
        let image = engine::Image {
            layered: shape.is_layered(),
            buffer: shape.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER,
            ..engine::Image::new(shape.format.texels, vec![plane])
        };
        Self { shape, view: BoundView::new(&context.parts[0], View { image, sampler: None }) }
    }

    pub fn kind(&self) -> cl_mem_object_type {
        self.shape.kind
    }

    /// What a kernel is given: the view's number, then 16 bits each of the channels' order and type.
    pub fn argument(&self) -> u64 {
        self.view.handle() | u64::from(self.shape.format.order) << 32 | u64::from(self.shape.format.data_type) << 48
    }
}

impl Memory {
    fn shape(&self) -> Result<Shape> {
        self.image.as_ref().map(|image| image.shape).ok_or(CL_INVALID_MEM_OBJECT.into())
    }

    /// A box of an image.
    fn texels(&self, origin: Triple, region: Triple) -> Result<Part> {
        let shape = self.shape()?;
        let [origin, region] = [*origin, *region]
            .map(|[x, y, z]| if shape.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { [x, z, y] } else { [x, y, z] });
        CL_INVALID_VALUE.unless((0..3).all(|axis| origin[axis].saturating_add(region[axis]) <= shape.extent[axis]))?;
        let (Layout { address, row_pitch, slice_pitch }, extent) =
            (shape.layout(self.address()), shape.in_bytes(region));
        Ok(Part { layout: lay_out(address, &shape.in_bytes(origin), &extent, row_pitch, slice_pitch)?, extent })
    }
}

calls! {
    fn clGetImageInfo(image: Handle<Memory>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let image = image.get()?;
        let shape @ Shape { kind, format, extent: [width, height, depth] } = image.shape()?;
        let size_if = |has: bool, size: u64| Answer::size(if has { size } else { 0 });
        let has_rows = matches!(kind, CL_MEM_OBJECT_IMAGE2D | CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D);
        let layout = image.used_layout().filter(|_| image.parent.is_none()).unwrap_or(shape.layout(0));
        let answer = match name {
            CL_IMAGE_FORMAT => Answer::list([format.order, format.data_type]),
            CL_IMAGE_ELEMENT_SIZE => Answer::size(format.bytes()),
            CL_IMAGE_ROW_PITCH => Answer::size(layout.row_pitch),
            CL_IMAGE_SLICE_PITCH => size_if(shape.has_slices(), layout.slice_pitch),
            CL_IMAGE_WIDTH => Answer::size(width),
            CL_IMAGE_HEIGHT => size_if(has_rows, height),
            CL_IMAGE_DEPTH => size_if(kind == CL_MEM_OBJECT_IMAGE3D, depth),
            CL_IMAGE_ARRAY_SIZE => size_if(shape.is_layered(), depth),
            CL_IMAGE_BUFFER => Answer::of(image.parent.as_ref().map_or(Handle::NULL, |buffer| buffer.handle())),
            CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => Answer::of(0u32),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }
}
