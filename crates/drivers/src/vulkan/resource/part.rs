//! The pieces of images that commands and views name.

use warploom_device::Layout;
use warploom_device::image::{Format, Plane};
use warploom_device::raster::Target;

use crate::vulkan::prelude::*;

/// A box of texels in one aspect and level. Its third axis counts slices, of which a layer has one for each sample.
#[derive(Clone, Copy)]
pub struct Part {
    pub aspect: vk::ImageAspectFlags,
    pub format: Format,
    pub plane: Plane,
    pub samples: u32,
}

impl Part {
    pub fn layout(&self) -> Layout {
        let Plane { address, row_pitch, slice_pitch, .. } = self.plane;
        Layout { address, row_pitch, slice_pitch }
    }

    /// In bytes, rows and slices. A compressed image has rows of blocks.
    pub fn extent(&self) -> [u64; 3] {
        let ([width, height, depth], side) = (self.plane.extent.map(u64::from), self.format.block_side().into());
        [width.div_ceil(side) * u64::from(self.format.texel_bytes()), height.div_ceil(side), depth]
    }

    pub fn cut(mut self, origin: [i64; 3], extent: [u32; 3]) -> Result<Self> {
        let whole = self.plane.extent;
        let fits = |axis: usize| {
            origin[axis] >= 0 && extent[axis] > 0 && origin[axis] + i64::from(extent[axis]) <= whole[axis].into()
        };
        require((0..3).all(fits), || {
            format!("a box of {extent:?} at {origin:?} is empty or leaves an image of {whole:?} (texels, rows, layers)")
        })?;
        let side = i64::from(self.format.block_side());
        let is_whole = |axis: usize| {
            let end = origin[axis] + i64::from(extent[axis]);
            origin[axis] % side == 0 && (end % side == 0 || end == i64::from(whole[axis]))
        };
        require(is_whole(0) && is_whole(1), || {
            format!("a box of {extent:?} at {origin:?} cuts through compressed blocks")
        })?;
        let (steps, [x, y, z]) =
            ([self.format.texel_bytes().into(), self.plane.row_pitch, self.plane.slice_pitch], origin);
        self.plane.address +=
            [x / side, y / side, z].iter().zip(steps).map(|(&at, step)| at as u64 * step).sum::<u64>();
        self.plane.extent = extent;
        Ok(self)
    }

    /// The count may be `VK_REMAINING_ARRAY_LAYERS`.
    pub fn layers(self, first: u32, count: u32) -> Result<Self> {
        let ([width, height, _], samples) = (self.plane.extent, self.samples);
        let count = if count == vk::REMAINING_ARRAY_LAYERS { self.layer_count().saturating_sub(first) } else { count };
        self.cut([0, 0, i64::from(first) * i64::from(samples)], [width, height, count.saturating_mul(samples)])
    }

    /// Only copies write compressed blocks.
    pub fn writable(self) -> Result<Self> {
        require(self.format.compression.is_none(), || "a compressed image can be written only by copies".into())?;
        Ok(self)
    }

    pub fn layer_count(&self) -> u32 {
        self.plane.extent[2] / self.samples
    }

    /// One of its layers, to draw on.
    pub fn target(&self, layer: u32) -> Target {
        let mut plane = self.plane;
        plane.address += u64::from(layer * self.samples) * plane.slice_pitch;
        plane.extent[2] = self.samples;
        Target { plane, format: self.format }
    }

    /// The bits that a value gives to a texel.
    pub fn encode(&self, value: vk::ClearValue) -> u128 {
        // SAFETY: every case of the union is plain numbers. A depth and a stencil are the first two.
        let words = unsafe { value.color.uint32 };
        self.format.encode(if self.aspect == vk::ImageAspectFlags::STENCIL {
            [words[1] & 0xff, 0, 0, 0]
        } else {
            words
        })
    }
}
