//! The texture unit: addressing, filtering and the choice of a mipmap level.

use super::texel::{self, Texel};
use super::{Addressing, ChannelKind, Component, Filter, Image, Plane, Sampler, Swizzle, Texels, cube};
use crate::memory::{Memory, MemoryError};

/// A filter's weights are fixed-point numbers with eight bits of fraction.
const WEIGHT_STEPS: i64 = 256;

pub struct Texture<'a> {
    pub image: &'a Image,
    pub sampler: &'a Sampler,
    pub memory: &'a Memory,
    pub touched: Option<&'a Texels>,
}

#[derive(Clone, Copy)]
pub struct Lookup {
    /// How many coordinates count: at most 3.
    pub dimensions: usize,
    /// The position is a direction from the centre of a cube.
    pub cube: bool,
    pub layer: u32,
    pub position: [f64; 3],
    pub detail: Detail,
    /// Added to the sampler's.
    pub bias: f64,
    pub least_level: f64,
    /// In texels.
    pub offset: [i64; 3],
    /// Each texel becomes 1 or 0, as this passes the sampler's test against it.
    pub depth_reference: Option<f32>,
}

#[derive(Clone, Copy)]
pub enum Detail {
    Level(f64),
    /// How the position changes along the screen's two axes.
    Gradients([[f64; 3]; 2]),
}

impl Texture<'_> {
    /// The texel at whole coordinates, which are never normalized.
    pub fn fetch(&self, lookup: &Lookup) -> Result<Texel, MemoryError> {
        let plane = &self.image.levels[floor(self.level(self.detail(lookup)) + 0.5) as usize];
        let index = lookup.position.map(floor);
        if self.image.buffer && !(0..plane.extent[0].into()).contains(&index[0]) {
            return Ok([0; 4]);
        }
        self.texel(plane, lookup, index)
    }

    pub fn sample(&self, lookup: &Lookup) -> Result<Texel, MemoryError> {
        let lookup = &self.flatten(lookup);
        let Sampler { mag_filter, min_filter, .. } = *self.sampler;
        if let ([only], true) = (&self.image.levels[..], mag_filter == min_filter) {
            return self.filter(only, lookup, mag_filter);
        }
        let detail = self.detail(lookup);
        let (level, filter) = (self.level(detail), if detail > 0.0 { min_filter } else { mag_filter });
        let at = |level: i64| self.filter(&self.image.levels[level as usize], lookup, filter);
        if self.blends(self.sampler.level_filter) {
            let (finer, weight) = split(level);
            blend([(1.0 - weight, finer), (weight, finer + 1)], at)
        } else {
            at(floor(level + 0.5))
        }
    }

    /// One channel of the four texels that a linear filter would blend, anticlockwise from the lower left.
    pub fn gather(&self, lookup: &Lookup, channel: usize) -> Result<Texel, MemoryError> {
        let (lookup, plane) = (&self.flatten(lookup), &self.image.levels[0]);
        let [(x, _), (y, _), _] = self.footprint(plane, lookup);
        let at = |right, down| self.texel(plane, lookup, [x + right, y + down, 0]).map(|texel| texel[channel & 3]);
        Ok([at(0, 1)?, at(1, 1)?, at(1, 0)?, at(0, 0)?])
    }

    /// The level that would be read, and the level of detail before any clamp.
    pub fn levels(&self, lookup: &Lookup) -> [f32; 2] {
        let lookup = &self.flatten(lookup);
        let level = self.level(self.detail(lookup));
        let is_blended = self.sampler.level_filter == Filter::Linear;
        [if is_blended { level as f32 } else { floor(level + 0.5) as f32 }, self.biased_detail(lookup) as f32]
    }

    fn flatten(&self, lookup: &Lookup) -> Lookup {
        if lookup.cube { cube::project(lookup, self.image.levels[0].extent[2] / 6) } else { *lookup }
    }

    /// Integers are never blended.
    fn blends(&self, filter: Filter) -> bool {
        filter == Filter::Linear && self.image.format.is_float()
    }

    fn in_texels(&self, plane: &Plane, lookup: &Lookup, vector: [f64; 3]) -> [f64; 3] {
        let normalized = self.sampler.normalized_coordinates || lookup.cube;
        let scaled = |axis: usize| vector[axis] * f64::from(plane.extent[axis]);
        if normalized { [scaled(0), scaled(1), scaled(2)] } else { vector }
    }

    /// The level of detail, within what the sampler allows.
    fn detail(&self, lookup: &Lookup) -> f64 {
        let Sampler { min_level, max_level, .. } = *self.sampler;
        self.biased_detail(lookup).max(min_level.into()).max(lookup.least_level).min(max_level.into())
    }

    fn biased_detail(&self, lookup: &Lookup) -> f64 {
        let asked = match lookup.detail {
            Detail::Level(level) => level,
            Detail::Gradients(gradients) => {
                let steps = gradients.map(|gradient| self.in_texels(&self.image.levels[0], lookup, gradient));
                let [along_x, along_y] = steps.map(|[x, y, z]| x * x + y * y + z * z);
                libm::log2(along_x.max(along_y)) / 2.0
            }
        };
        asked + f64::from(self.sampler.level_bias) + lookup.bias
    }

    /// Within the levels that the image has.
    fn level(&self, detail: f64) -> f64 {
        0f64.max(detail).min((self.image.levels.len() - 1) as f64)
    }

    /// On each axis, the first of the two texels around the position, and the weight of the second.
    fn footprint(&self, plane: &Plane, lookup: &Lookup) -> [(i64, f64); 3] {
        let position = self.in_texels(plane, lookup, lookup.position);
        let along = |axis: usize| if axis < lookup.dimensions { split(position[axis] - 0.5) } else { (0, 0.0) };
        [along(0), along(1), along(2)]
    }

    fn filter(&self, plane: &Plane, lookup: &Lookup, filter: Filter) -> Result<Texel, MemoryError> {
        if !self.blends(filter) {
            let mut index = self.in_texels(plane, lookup, lookup.position).map(floor);
            if lookup.cube && self.sampler.seamless_cubes {
                index = index.map(|index| index.clamp(0, i64::from(plane.extent[0]) - 1));
            }
            return self.texel(plane, lookup, index);
        }
        let footprint = self.footprint(plane, lookup);
        let corners = (0..1 << lookup.dimensions).map(|corner: i64| {
            let side = |axis: usize| match footprint[axis] {
                (first, weight) if corner >> axis & 1 == 0 => (1.0 - weight, first),
                (first, weight) => (weight, first + 1),
            };
            let (x, y, z) = (side(0), side(1), side(2));
            (x.0 * y.0 * z.0, [x.1, y.1, z.1])
        });
        blend(corners, |index| self.texel(plane, lookup, index))
    }

    /// What the kernel sees at `index`.
    #[inline(always)]
    fn texel(&self, plane: &Plane, lookup: &Lookup, index: [i64; 3]) -> Result<Texel, MemoryError> {
        if lookup.cube && self.sampler.seamless_cubes && self.image.format.is_float() {
            let ([x, y, z], side) = (index, i64::from(plane.extent[0]));
            let [near_x, near_y] = [x, y].map(|index| index.clamp(0, side - 1));
            // Only three faces meet at a cube's corner, and their mean stands in for the fourth.
            if x != near_x && y != near_y {
                let three = [[near_x, near_y, z], [x, near_y, z], [near_x, y, z]].map(|index| (1.0 / 3.0, index));
                return blend(three, |index| self.single_texel(plane, lookup, index));
            }
        }
        self.single_texel(plane, lookup, index)
    }

    #[inline(always)]
    fn single_texel(&self, plane: &Plane, lookup: &Lookup, index: [i64; 3]) -> Result<Texel, MemoryError> {
        let Image { format, swizzle, .. } = *self.image;
        let mut texel = match self.place(plane, lookup, index) {
            Some([x, y, z]) => {
                let address = texel::address(plane, [x * u64::from(format.texel_bytes()), y, z]);
                self.touched.inspect(|touched| touched.borrow_mut().push(address));
                texel::read(self.memory, address, format)?
            }
            None => self.border(),
        };
        if let Some(reference) = lookup.depth_reference {
            let is_bounded = format.kind == ChannelKind::UnsignedNormalized;
            let reference = if is_bounded { reference.clamp(0.0, 1.0) } else { reference };
            texel[0] = f32::from(self.sampler.depth_test.passes(reference, f32::from_bits(texel[0]))).to_bits();
        }
        Ok(swizzle.apply(texel, format.one()))
    }

    /// The texel that the address modes put at `index`, or `None` for the border.
    #[inline(always)]
    fn place(&self, plane: &Plane, lookup: &Lookup, index: [i64; 3]) -> Option<[u64; 3]> {
        let mut place = [0, 0, lookup.layer.min(plane.extent[2] - 1).into()];
        let whole = |axis: usize| index[axis].saturating_add(lookup.offset[axis]);
        for (axis, place) in place.iter_mut().enumerate().take(lookup.dimensions) {
            let (index, extent) = (whole(axis), i64::from(plane.extent[axis]));
            *place = match self.sampler.addressing[axis] {
                _ if (0..extent).contains(&index) => index,
                _ if lookup.cube && self.sampler.seamless_cubes => {
                    let [x, y, face] = cube::over_the_edge([whole(0), whole(1)], lookup.layer, plane.extent[0]);
                    // What is looked up as a cube need not be one.
                    return Some([x, y.min(u64::from(plane.extent[1]) - 1), face.min(u64::from(plane.extent[2]) - 1)]);
                }
                Addressing::Border => return None,
                Addressing::Wrap if self.sampler.normalized_coordinates => index.rem_euclid(extent),
                Addressing::Mirror if self.sampler.normalized_coordinates => {
                    let within_pair = index.rem_euclid(2 * extent);
                    within_pair.min(2 * extent - 1 - within_pair)
                }
                Addressing::MirrorOnce => index.max(!index).min(extent - 1),
                _ => index.clamp(0, extent - 1),
            } as u64;
        }
        Some(place)
    }

    fn border(&self) -> Texel {
        let (format, mut kept) = (self.image.format, Swizzle::RGBA);
        for (kept, source) in kept.0.iter_mut().zip(format.order.0) {
            if matches!(source, Component::Zero | Component::One) && !self.sampler.whole_border {
                *kept = source;
            }
        }
        kept.apply(self.sampler.border, format.one())
    }
}

/// Without SSE4.1, which the portable build cannot assume, `f64::floor` is a call into the C library.
fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole.saturating_sub((whole as f64 > value).into())
}

/// The whole part and the fraction of a number, once it is rounded to fixed point.
fn split(value: f64) -> (i64, f64) {
    let steps = floor(value * WEIGHT_STEPS as f64 + 0.5);
    (steps.div_euclid(WEIGHT_STEPS), steps.rem_euclid(WEIGHT_STEPS) as f64 / WEIGHT_STEPS as f64)
}

/// A term without weight is not read, so an infinity there does no harm.
#[inline(always)]
fn blend<T>(
    terms: impl IntoIterator<Item = (f64, T)>,
    read: impl Fn(T) -> Result<Texel, MemoryError>,
) -> Result<Texel, MemoryError> {
    let mut sums = [-0.0; 4];
    for (weight, place) in terms.into_iter().filter(|term| term.0 > 0.0) {
        for (sum, channel) in sums.iter_mut().zip(read(place)?) {
            *sum += weight * f64::from(f32::from_bits(channel));
        }
    }
    Ok(sums.map(|sum| if sum.is_nan() { u32::MAX >> 1 } else { (sum as f32).to_bits() }))
}
