//! The texture unit for one lane: addressing and filtering. This is the definition that `rows` must match.

use super::texel::{self, Texel};
use super::{Addressing, ChannelKind, Component, Filter, Format, Image, Plane, Sampler, Swizzle, Texels, cube, detail};
use crate::memory::{Memory, MemoryError};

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
    pub position: [f32; 3],
    pub detail: Detail,
    /// Added to the sampler's.
    pub bias: f32,
    pub least_level: f32,
    /// In texels. Coordinates that are integers are counted here.
    pub offset: [i64; 3],
    /// Each texel becomes 1 or 0, as this passes the sampler's test against it.
    pub depth_reference: Option<f32>,
}

#[derive(Clone, Copy)]
pub enum Detail {
    Level(f32),
    /// How the position changes along the screen's two axes.
    Gradients([[f32; 3]; 2]),
}

/// What a lookup covers.
struct Footprint {
    /// Before any clamp.
    detail: f32,
    probes: i32,
    /// The gradient that they lie along.
    along: [f32; 3],
}

type Channels = [f32; 4];

/// Integers are never blended. Where nothing is, texels keep their bits.
pub fn blends(format: Format, sampler: &Sampler) -> bool {
    let Sampler { mag_filter, min_filter, level_filter, anisotropy, .. } = *sampler;
    format.is_float() && ([mag_filter, min_filter, level_filter].contains(&Filter::Linear) || anisotropy > 1.0)
}

/// Channels are multiplied by this while they are blended. Those of 8 bits are thus whole, and blend exactly.
pub fn blending_scale(format: Format, compares: bool) -> f32 {
    let has_bytes = format.kind == ChannelKind::UnsignedNormalized && format.bits.iter().all(|bits| bits & !8 == 0);
    if has_bytes && !compares { 255.0 } else { 1.0 }
}

/// Two equal values give that value.
#[inline(always)]
pub fn mix(first: f32, second: f32, weight: f32) -> f32 {
    first + weight * (second - first)
}

/// The border as a texel of the format, before the view's swizzle.
pub fn border(format: Format, sampler: &Sampler) -> Texel {
    let mut kept = Swizzle::RGBA;
    for (kept, source) in kept.0.iter_mut().zip(format.order.0) {
        if matches!(source, Component::Zero | Component::One) && !sampler.whole_border {
            *kept = source;
        }
    }
    kept.apply(sampler.border, format.one())
}

#[inline(always)]
pub fn depth_passes(format: Format, sampler: &Sampler, reference: f32, depth: f32) -> f32 {
    let is_bounded = format.kind == ChannelKind::UnsignedNormalized;
    let reference = if is_bounded { reference.clamp(0.0, 1.0) } else { reference };
    u8::from(sampler.depth_test.passes(reference, depth)).into()
}

impl Texture<'_> {
    /// The texel at whole coordinates, which are never normalized.
    pub fn fetch(&self, lookup: &Lookup) -> Result<Texel, MemoryError> {
        let plane = &self.image.levels[self.level(lookup, &self.footprint(lookup), false).0 as usize];
        let index = lookup.position.map(|position| floor(position.into()));
        if self.image.buffer && !(0..plane.extent[0].into()).contains(&index[0].saturating_add(lookup.offset[0])) {
            return Ok([0; 4]);
        }
        self.texel(plane, lookup, index)
    }

    pub fn sample(&self, lookup: &Lookup) -> Result<Texel, MemoryError> {
        let (lookup, Texture { image, sampler, .. }) = (&self.flatten(lookup), self);
        let footprint = self.footprint(lookup);
        if !blends(image.format, sampler) {
            return self.nearest(&image.levels[self.level(lookup, &footprint, false).0 as usize], lookup);
        }
        let (level, weight) = self.level(lookup, &footprint, sampler.level_filter == Filter::Linear);
        let is_minified = detail::bounded(footprint.detail, lookup.least_level, sampler) > 0.0;
        let filter = if is_minified { sampler.min_filter } else { sampler.mag_filter };
        let (scale, mut sums) = (blending_scale(image.format, lookup.depth_reference.is_some()), [0.0; 4]);
        for probe in 0..footprint.probes {
            let place = detail::probe_place(probe, footprint.probes);
            let moved = [0, 1, 2].map(|axis| lookup.position[axis] + place * footprint.along[axis]);
            let lookup = &Lookup { position: if footprint.probes > 1 { moved } else { lookup.position }, ..*lookup };
            let at = |step| self.filter(&image.levels[(i64::from(level) + step) as usize], lookup, filter, scale);
            sums.iter_mut().zip(blend(weight, at)?).for_each(|(sum, channel)| *sum += channel);
        }
        let means = sums.map(|sum| sum / (scale * footprint.probes as f32));
        Ok(means.map(|mean| if mean.is_nan() { u32::MAX >> 1 } else { mean.to_bits() }))
    }

    /// One channel of the four texels that a linear filter would blend, anticlockwise from the lower left.
    pub fn gather(&self, lookup: &Lookup, channel: usize) -> Result<Texel, MemoryError> {
        let (lookup, plane) = (&self.flatten(lookup), &self.image.levels[0]);
        let [(x, _), (y, _), _] = self.around(plane, lookup);
        let at = |right, down| self.texel(plane, lookup, [x + right, y + down, 0]).map(|texel| texel[channel & 3]);
        Ok([at(0, 1)?, at(1, 1)?, at(1, 0)?, at(0, 0)?])
    }

    /// The level that would be read, and the level of detail before any clamp.
    pub fn levels(&self, lookup: &Lookup) -> [f32; 2] {
        let footprint = self.footprint(&self.flatten(lookup));
        let (level, weight) = self.level(lookup, &footprint, self.sampler.level_filter == Filter::Linear);
        [level as f32 + weight, footprint.detail]
    }

    /// The same lookup on one face of a cube. The face is counted in with the layer.
    fn flatten(&self, lookup: &Lookup) -> Lookup {
        if !lookup.cube {
            return *lookup;
        }
        let ((face, position), cubes) = (cube::project(lookup.position), self.image.levels[0].extent[2] / 6);
        let detail = match lookup.detail {
            Detail::Gradients(both) => Detail::Gradients(both.map(|it| cube::project_change(lookup.position, it))),
            level => level,
        };
        Lookup {
            dimensions: 2,
            layer: lookup.layer.min(cubes.saturating_sub(1)) * 6 + face,
            position,
            detail,
            ..*lookup
        }
    }

    fn in_texels(&self, plane: &Plane, lookup: &Lookup, vector: [f32; 3]) -> [f32; 3] {
        let normalized = self.sampler.normalized_coordinates || lookup.cube;
        let scaled = |axis: usize| vector[axis] * plane.extent[axis] as f32;
        if normalized { [scaled(0), scaled(1), scaled(2)] } else { vector }
    }

    fn footprint(&self, lookup: &Lookup) -> Footprint {
        let ((asked, probes), along) = match lookup.detail {
            Detail::Level(level) => ((level, 1), [0.0; 3]),
            Detail::Gradients(both) => {
                let [x, y] = both.map(|it| detail::squared_length(self.in_texels(&self.image.levels[0], lookup, it)));
                if self.sampler.anisotropy > 1.0 && self.image.format.is_float() {
                    (detail::anisotropic(x, y, self.sampler), if x > y { both[0] } else { both[1] })
                } else {
                    ((detail::isotropic(x, y), 1), [0.0; 3])
                }
            }
        };
        Footprint { detail: detail::biased(asked, lookup.bias, self.sampler), probes, along }
    }

    fn level(&self, lookup: &Lookup, footprint: &Footprint, is_blended: bool) -> (i32, f32) {
        let bounded = detail::bounded(footprint.detail, lookup.least_level, self.sampler);
        detail::level(bounded, self.image.levels.len(), is_blended)
    }

    /// On each axis, the first of the two texels around the position, and the weight of the second.
    fn around(&self, plane: &Plane, lookup: &Lookup) -> [(i64, f32); 3] {
        let position = self.in_texels(plane, lookup, lookup.position);
        let split = |position: f32| {
            let steps = floor(f64::from(position) * 256.0 - 127.5);
            (steps >> 8, (steps & 255) as f32 / 256.0)
        };
        [0, 1, 2].map(|axis| if axis < lookup.dimensions { split(position[axis]) } else { (0, 0.0) })
    }

    fn nearest(&self, plane: &Plane, lookup: &Lookup) -> Result<Texel, MemoryError> {
        let mut index = self.in_texels(plane, lookup, lookup.position).map(|position| floor(position.into()));
        if lookup.cube && self.sampler.seamless_cubes {
            index = index.map(|index| index.clamp(0, i64::from(plane.extent[0]) - 1));
        }
        self.texel(plane, lookup, index)
    }

    fn filter(&self, plane: &Plane, lookup: &Lookup, filter: Filter, scale: f32) -> Result<Channels, MemoryError> {
        let scaled = |texel: Texel| texel.map(|channel| f32::from_bits(channel) * scale);
        if filter == Filter::Nearest {
            return self.nearest(plane, lookup).map(scaled);
        }
        let [x, y, z] = self.around(plane, lookup);
        let at = |right, down, deeper| self.texel(plane, lookup, [x.0 + right, y.0 + down, z.0 + deeper]).map(scaled);
        blend(z.1, |deeper| blend(y.1, |down| blend(x.1, |right| at(right, down, deeper))))
    }

    /// What the kernel sees at `index`.
    fn texel(&self, plane: &Plane, lookup: &Lookup, index: [i64; 3]) -> Result<Texel, MemoryError> {
        if lookup.cube && self.sampler.seamless_cubes && self.image.format.is_float() {
            let ([x, y, z], side) = (index, i64::from(plane.extent[0]));
            let [near_x, near_y] = [x, y].map(|index| index.clamp(0, side - 1));
            // Only three faces meet at a cube's corner, and their mean stands in for the fourth.
            if x != near_x && y != near_y {
                let mut sums = [0.0; 4];
                for index in [[near_x, near_y, z], [x, near_y, z], [near_x, y, z]] {
                    let channels = self.single_texel(plane, lookup, index)?.map(f32::from_bits);
                    sums.iter_mut().zip(channels).for_each(|(sum, channel)| *sum += f64::from(channel));
                }
                return Ok(sums.map(|sum| ((sum / 3.0) as f32).to_bits()));
            }
        }
        self.single_texel(plane, lookup, index)
    }

    #[inline(always)]
    fn single_texel(&self, plane: &Plane, lookup: &Lookup, index: [i64; 3]) -> Result<Texel, MemoryError> {
        let Image { format, swizzle, .. } = *self.image;
        let mut texel = match self.place(plane, lookup, index) {
            Some(place) => texel::read(self.memory, plane, format, place, self.touched)?,
            None => border(format, self.sampler),
        };
        if let Some(reference) = lookup.depth_reference {
            texel[0] = depth_passes(format, self.sampler, reference, f32::from_bits(texel[0])).to_bits();
        }
        Ok(swizzle.apply(texel, format.one()))
    }

    /// The texel that the address modes put at `index`, or `None` for the border.
    #[inline(always)]
    fn place(&self, plane: &Plane, lookup: &Lookup, index: [i64; 3]) -> Option<[u32; 3]> {
        let mut place = [0, 0, lookup.layer.min(plane.extent[2] - 1)];
        let whole = |axis: usize| index[axis].saturating_add(lookup.offset[axis]);
        for (axis, place) in place.iter_mut().enumerate().take(lookup.dimensions) {
            let (index, extent) = (whole(axis), i64::from(plane.extent[axis]));
            *place = match self.sampler.addressing[axis] {
                _ if (0..extent).contains(&index) => index,
                _ if lookup.cube && self.sampler.seamless_cubes => {
                    return Some(cube::over_the_edge(
                        [whole(0), whole(1)],
                        lookup.layer.min(plane.extent[2] - 1),
                        plane.extent,
                    ));
                }
                Addressing::Border => return None,
                Addressing::Wrap if self.sampler.normalized_coordinates => index.rem_euclid(extent),
                Addressing::Mirror if self.sampler.normalized_coordinates => {
                    let within_pair = index.rem_euclid(2 * extent);
                    within_pair.min(2 * extent - 1 - within_pair)
                }
                Addressing::MirrorOnce => index.max(!index).min(extent - 1),
                _ => index.clamp(0, extent - 1),
            } as u32;
        }
        Some(place)
    }
}

/// Without SSE4.1, which the portable build cannot assume, `f64::floor` is a call into the C library.
fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole.saturating_sub((whole as f64 > value).into())
}

/// Between what `read` gives for 0 and for 1. Without weight the second is not read, so an infinity there does no harm.
#[inline(always)]
fn blend(weight: f32, read: impl Fn(i64) -> Result<Channels, MemoryError>) -> Result<Channels, MemoryError> {
    let first = read(0)?;
    let second = if weight > 0.0 { read(1)? } else { return Ok(first) };
    Ok([0, 1, 2, 3].map(|channel| match mix(first[channel], second[channel], weight) {
        mixed if mixed.is_finite() => mixed,
        _ => first[channel] * (1.0 - weight) + second[channel] * weight,
    }))
}
