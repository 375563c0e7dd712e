//! Copies that scale, flip and convert: the texture unit reads, and the ROPs write.

use bytemuck::cast;
use warploom_engine::image::{Image, Reader, Sampler};
use warploom_engine::{Fault, Machine};

use super::codec::{self, Fields};
use super::surface::Surface;
use crate::each::Each;
use crate::{Area, Blit, Target};

impl Blit {
    /// Where the centres of a column, or of a row, lie in the source.
    fn source_along(&self, axis: usize, pixel: u32) -> f32 {
        let (Area { from, to }, [start, end]) = (self.area, self.corners.each(|corner| f64::from(corner[axis])));
        (start + (f64::from(pixel - from[axis]) + 0.5) / f64::from(to[axis] - from[axis]) * (end - start)) as f32
    }

    /// The slice that it mostly reads. A compressed one counts blocks.
    pub fn source(&self) -> Target {
        let Target { mut plane, format } = self.from;
        let [width, height, depth] = plane.extent;
        plane.address += u64::from((self.slice as u32).min(depth - 1)) * plane.slice_pitch;
        plane.extent = [width.div_ceil(format.block_side()), height.div_ceil(format.block_side()), 1];
        Target { plane, format }
    }

    /// The texel of that which is nearest to a pixel of the area.
    pub fn source_of(&self, pixel: [u32; 2]) -> [u32; 2] {
        let Target { plane, format } = self.from;
        [0, 1].each(|it| (self.source_along(it, pixel[it]) as u32).min(plane.extent[it] - 1) / format.block_side())
    }

    pub(super) fn perform(&self, machine: &Machine) -> Result<(), Fault> {
        let sampler = Sampler { mag_filter: self.filter, min_filter: self.filter, ..Sampler::default() };
        let mut reader = Reader::new(machine, Image::new(self.from.format, vec![self.from.plane]), sampler);
        let (surface, format) = (Surface::new(&machine.memory, self.to)?, self.to.format);
        let (Area { from, to }, fields) = (self.area.within(self.to.area()), Fields::of(format));
        let dimensions = if self.from.plane.extent[2] > 1 { 3 } else { 2 };
        let across = |x: u32| (x, std::array::from_fn(|lane| self.source_along(0, x + lane as u32)));
        let columns = Vec::from_iter((from[0]..to[0]).step_by(Reader::LANES).map(across));
        for y in from[1]..to[1] {
            let [down, within] = [self.source_along(1, y), self.slice].each(|it| [it; Reader::LANES]);
            for &(first, across) in &columns {
                let rows = reader.sample(&[across, down, within][..dimensions]);
                let rows = rows.map_err(|error| Fault { kind: error.kind, message: format!("in a blit, {error}") })?;
                for (four, x) in (first..to[0]).step_by(4).take(Reader::LANES / 4).enumerate() {
                    let channels = rows.each(|row| cast(row.as_chunks::<4>().0[four]));
                    let texels = match &fields {
                        Some(fields) => fields.encode(&channels).to_array().each(|word| word as u128),
                        None => codec::encode(format, channels),
                    };
                    for (x, bits) in (x..to[0]).zip(texels) {
                        surface.span.set_bits(surface.offset([x, y], 0), surface.texel_bytes, bits);
                    }
                }
            }
        }
        Ok(())
    }
}
