//! What is drawn on.

use warploom_engine::image::{Format, Plane};

use crate::each::Each;

/// One layer of one level of an image. Each of the plane's slices holds one sample of every pixel.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub plane: Plane,
    pub format: Format,
}

/// Pixels, from the upper left corner up to but not including the lower right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub from: [u32; 2],
    pub to: [u32; 2],
}

impl Area {
    pub fn is_empty(self) -> bool {
        self.from[0] >= self.to[0] || self.from[1] >= self.to[1]
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            from: [0, 1].each(|axis| self.from[axis].max(other.from[axis])),
            to: [0, 1].each(|axis| self.to[axis].min(other.to[axis])),
        }
    }
}

impl Target {
    pub fn area(&self) -> Area {
        Area { from: [0; 2], to: [self.plane.extent[0], self.plane.extent[1]] }
    }

    pub fn samples(&self) -> u32 {
        self.plane.extent[2]
    }

    pub fn address(&self, pixel: [u32; 2], sample: u32) -> u64 {
        self.plane.address + self.offset(pixel, sample, self.format.texel_bytes())
    }

    /// It is given the format's bytes, which are too slow to work out for each quad.
    #[inline(always)]
    pub(crate) fn offset(&self, [x, y]: [u32; 2], sample: u32, texel_bytes: u32) -> u64 {
        let Plane { row_pitch, slice_pitch, .. } = self.plane;
        u64::from(sample) * slice_pitch + u64::from(y) * row_pitch + u64::from(x * texel_bytes)
    }
}
