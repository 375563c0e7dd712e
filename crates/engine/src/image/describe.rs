//! How texels lie in memory.

use super::{Format, Sampler, Swizzle};

/// What the low half of a handle stands for.
#[derive(Clone, Debug)]
pub struct View {
    pub image: Image,
    /// For handles that name no other. `None` for a surface.
    pub sampler: Option<Sampler>,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub format: Format,
    /// Rearranges the channels of whatever is read, borders included.
    pub swizzle: Swizzle,
    /// The mipmap, largest first. There is at least one level.
    pub levels: Vec<Plane>,
    /// The third extent counts layers, or for a cube its faces, six to a layer.
    pub layered: bool,
    pub cube: bool,
    /// Plain linear memory: it is fetched by index, and gives zero outside.
    pub buffer: bool,
    /// Of each texel. Each has a slice of its own, so a layer has this many in a row.
    pub samples: u32,
}

impl Image {
    /// One that is neither layered, a cube nor a buffer.
    pub fn new(format: Format, levels: Vec<Plane>) -> Self {
        Self { format, swizzle: Swizzle::RGBA, levels, layered: false, cube: false, buffer: false, samples: 1 }
    }

    /// The address of a texel by its column, its row, and its slice or layer. `None` if there is no such texel.
    pub fn locate(&self, level: usize, place: [i64; 3]) -> Option<u64> {
        self.find(level, place).map(|(plane, place)| self.format.address(plane, place))
    }

    pub(super) fn find(&self, level: usize, place: [i64; 3]) -> Option<(&Plane, [u32; 3])> {
        let plane = self.levels.get(level)?;
        let is_inside = place.iter().zip(plane.extent).all(|(index, extent)| (0..extent.into()).contains(index));
        is_inside.then(|| (plane, place.map(|index| index as u32)))
    }
}

/// Texels in rows, in device memory.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub address: u64,
    /// In texels, and at least 1 on each axis, but a buffer may be empty.
    pub extent: [u32; 3],
    /// From one row of blocks to the next, if the format is compressed.
    pub row_pitch: u64,
    pub slice_pitch: u64,
}
