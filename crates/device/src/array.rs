//! Texels in a layout of the device's choosing, for textures and surfaces.

use warploom_chip::Chip;
use warploom_engine::image::{Format, Image, Plane};
use warploom_engine::memory::{ALIGNMENT, Kind};

use crate::{Buffer, Device, Error, Layout, Result};

#[derive(Clone, Copy, Debug)]
pub struct ArrayShape {
    pub format: Format,
    /// Zero on an axis that the array lacks. The third counts layers, or for a cube its faces.
    pub extent: [u64; 3],
    pub layered: bool,
    pub cube: bool,
}

impl ArrayShape {
    /// The shape of a mipmap level.
    pub fn at_level(mut self, level: u32) -> Self {
        let axes = self.scaled_axes();
        for size in self.extent[..axes].iter_mut().filter(|size| **size > 0) {
            *size = (*size >> level).max(1);
        }
        self
    }

    fn scaled_axes(&self) -> usize {
        if self.layered || self.cube { 2 } else { 3 }
    }

    /// The largest extents of this kind of array; none if there is no such kind.
    fn limits(&self, chip: &Chip) -> Vec<[u32; 3]> {
        let limits = &chip.texture;
        match (self.extent, self.layered, self.cube) {
            ([0, _, _], ..) => vec![],
            ([_, 0, 0], false, false) => vec![[limits.max_1d, 0, 0]],
            ([_, _, 0], false, false) => vec![[limits.max_2d[0], limits.max_2d[1], 0]],
            ([_, (1..), (1..)], false, false) => vec![limits.max_3d, limits.max_3d_alternate],
            ([_, 0, (1..)], true, false) => vec![[limits.max_1d_layered[0], 0, limits.max_1d_layered[1]]],
            ([_, _, (1..)], true, false) => vec![limits.max_2d_layered],
            ([width, height, 6], false, true) if width == height => vec![[limits.max_cubemap, limits.max_cubemap, 6]],
            ([width, height, faces @ (1..)], true, true) if width == height && faces.is_multiple_of(6) => {
                let [side, layers] = limits.max_cubemap_layered;
                vec![[side, side, layers]]
            }
            _ => vec![],
        }
    }

    fn check(&self, chip: &Chip) -> Result {
        let limits = self.limits(chip);
        if limits.iter().any(|limit| self.extent.iter().zip(limit).all(|(&size, &max)| size <= max.into())) {
            return Ok(());
        }
        Err(Error::Invalid(match limits.first() {
            Some(limit) => format!("an array of {:?} texels is over the limit of {limit:?}", self.extent),
            None => format!("{:?} is not an extent that this kind of array can have", self.extent),
        }))
    }
}

pub struct Array {
    shape: ArrayShape,
    image: Image,
    storage: Buffer,
}

impl Array {
    /// It gets at least one mipmap level, and no more than its size allows.
    pub fn new(device: &Device, shape: ArrayShape, levels: u32) -> Result<Self> {
        shape.check(device.chip())?;
        let longest = shape.extent[..shape.scaled_axes()].iter().fold(1, |longest, &size| size.max(longest));
        let mut bytes = 0u64;
        let plane = |level| {
            let extent = shape.at_level(level).extent.map(|size| size.max(1) as u32);
            let row_pitch = u64::from(extent[0]) * u64::from(shape.format.texel_bytes());
            let slice_pitch = row_pitch * u64::from(extent[1]);
            let address = bytes.next_multiple_of(ALIGNMENT);
            bytes = address + slice_pitch * u64::from(extent[2]);
            Plane { address, extent, row_pitch, slice_pitch }
        };
        let mut levels: Vec<_> = (0..levels.clamp(1, longest.ilog2() + 1)).map(plane).collect();
        let storage = Buffer::new(device, bytes, Kind::Device)?;
        storage.count_as_written();
        levels.iter_mut().for_each(|plane| plane.address += storage.address());
        let image = Image { layered: shape.layered, cube: shape.cube, ..Image::new(shape.format, levels) };
        Ok(Self { shape, image, storage })
    }

    pub fn shape(&self) -> ArrayShape {
        self.shape
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    pub fn bytes(&self) -> u64 {
        self.storage.size()
    }

    /// Where a box lies in one level. Along a row, `origin` and `extent` count bytes.
    pub fn locate(&self, level: usize, origin: [u64; 3], extent: [u64; 3]) -> Result<Layout> {
        let Plane { address, row_pitch, slice_pitch, extent: [_, height, depth] } = self.image.levels[level];
        let size = [row_pitch, height.into(), depth.into()];
        if (0..3).any(|axis| origin[axis].saturating_add(extent[axis]) > size[axis]) {
            let unit = "(bytes, rows, slices)";
            return Err(Error::Invalid(format!(
                "a box of {extent:?} at {origin:?} leaves an array of {size:?} {unit}"
            )));
        }
        let address = address + origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
        Ok(Layout { address, row_pitch, slice_pitch })
    }
}
