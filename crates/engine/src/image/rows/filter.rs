//! Filtered lookups and gathers.

use std::hint::select_unpredictable as either;

use warploom_ir::op::{ImageOp, Sample};

use super::locate::{Planes, REACH, address};
use super::lookup::{Footprints, Lookups};
use super::{Prepared, Request, Row, Words, mask, row};
use crate::image::sample::{blending_scale, blends, depth_passes, mix};
use crate::image::{Addressing, Component, Sampler, Swizzle, detail};
use crate::vector::{LANES, Unit};

type Channels = [Row<f32>; 4];

/// Along one axis, the two texels around each lane's position.
#[derive(Default)]
struct Sides {
    places: [Row; 2],
    /// All ones where the border stands in.
    outside: [Row; 2],
    /// That of the second.
    weight: Row<f32>,
}

struct Sampling<'a> {
    image: &'a Prepared,
    sampler: &'a Sampler,
    lookups: &'a Lookups<'a>,
    is_cube: bool,
    has_border: bool,
    /// All ones in the lanes that are left to the one-lane path.
    declined: Row,
    sides: [Sides; 3],
    /// Upper left, upper right, lower left, lower right.
    corners: [Words; 4],
}

#[inline(always)]
pub unsafe fn sample<U: Unit>(image: &Prepared, request: &Request, results: &mut [Row; 4]) -> u32 {
    let (ImageOp::Sample(how), Some(sampler)) = (request.op, &image.sampler) else { return 0 };
    let (format, lanes) = (image.view.image.format, request.lanes);
    let is_depth = format.order == Swizzle::R && format.is_float();
    if how.compare && !is_depth || how.gather.is_some() && how.geometry.dimensions != 2 && !how.geometry.cube {
        return 0;
    }
    let lookups = &Lookups::new(image, sampler, how, request);
    let is_cube = how.geometry.cube;
    let has_border =
        sampler.addressing[..lookups.dimensions].contains(&Addressing::Border) && !(is_cube && sampler.seamless_cubes);
    let (declined, sides, corners) = Default::default();
    let mut sampling = Sampling { image, sampler, lookups, is_cube, has_border, declined, sides, corners };
    let Footprints { levels, weights, linear, probes, along } = &lookups.footprints(image, sampler, how);
    // SAFETY: the caller vouches for the unit, here and below.
    let any = |flags: &Row| lanes & unsafe { U::pack(flags) } != 0;
    let (is_blended, is_linear) = (blends(format, sampler) && how.gather.is_none(), any(linear));
    let steps = 1 + usize::from(any(&row(|lane| mask(weights[lane] > 0.0))));
    let slices = 1 + usize::from(is_linear && is_blended && lookups.dimensions == 3);
    let (scale, last_level) = (blending_scale(format, how.compare), image.levels.len() as i32 - 1);

    let (mut sums, mut of_levels, mut of_slice) = <(Channels, [Channels; 2], Channels)>::default();
    let mut texels = [[0; LANES]; 4];
    for probe in 0.. {
        let mut position = lookups.position;
        if let Some(along) = along {
            if !any(&row(|lane| mask(probe < probes[lane]))) {
                break;
            }
            for axis in 0..lookups.dimensions {
                let moved = |lane: usize| detail::probe_place(probe, probes[lane]) * along[axis][lane];
                position[axis] = row(|lane| position[axis][lane] + moved(lane));
            }
        }
        for (step, channels) in of_levels[..steps].iter_mut().enumerate() {
            // SAFETY: as above.
            let planes =
                unsafe { Planes::of::<U>(image, &row(|lane| last_level.min(levels[lane] + step as i32)), lanes) };
            sampling.place(&planes, &position, linear, is_linear);
            for slice in 0..slices {
                sampling.read(&planes, slice, is_linear);
                if !is_blended {
                    sampling.pick(how, &mut texels);
                    break;
                }
                sampling.blend(is_linear, scale, if slice == 0 { channels } else { &mut of_slice });
            }
            if slices == 2 {
                mix_rows(channels, &of_slice, &sampling.sides[2].weight);
            }
        }
        let [finer, coarser] = &mut of_levels;
        if steps == 2 {
            mix_rows(finer, coarser, weights);
        }
        for (sum, channel) in sums.iter_mut().zip(finer) {
            *sum = row(|lane| sum[lane] + either(probe < probes[lane], channel[lane], 0.0));
        }
        if along.is_none() {
            break;
        }
    }
    let mut declined = sampling.declined;
    if is_blended {
        for (texel, sum) in texels.iter_mut().zip(&sums) {
            *texel = row(|lane| (sum[lane] / (scale * probes[lane] as f32)).to_bits());
            declined = row(|lane| declined[lane] | mask(!sum[lane].is_finite()));
        }
    }
    // SAFETY: as above.
    unsafe {
        let done = lanes & !U::pack(&declined);
        for (result, texel) in results.iter_mut().zip(&texels) {
            U::merge(result, texel, done);
        }
        done
    }
}

#[inline(always)]
fn mix_rows(first: &mut Channels, second: &Channels, weights: &Row<f32>) {
    for (first, second) in first.iter_mut().zip(second) {
        *first = row(|lane| mix(first[lane], second[lane], weights[lane]));
    }
}

impl Sampling<'_> {
    /// Finds the sides. A lane whose filter is not linear gets its nearest texel, and no weight for the second.
    #[inline(always)]
    fn place(&mut self, planes: &Planes, position: &[Row<f32>; 3], linear: &Row, is_linear: bool) {
        let Self { image, sampler, lookups, is_cube, has_border, .. } = *self;
        let (is_normalized, is_seamless) =
            (sampler.normalized_coordinates || is_cube, is_cube && sampler.seamless_cubes);
        for (axis, sides) in self.sides.iter_mut().enumerate().take(lookups.dimensions) {
            let (extent, mut index) = (&planes.extent[axis], [0; LANES]);
            for lane in 0..LANES {
                let texels = position[axis][lane] * if is_normalized { extent[lane] as f32 } else { 1.0 };
                let steps = detail::floor(texels * 512.0);
                let (first, weight) = detail::split(steps, 128);
                let is_linear = linear[lane] != 0;
                index[lane] = either(is_linear, first, steps >> 9);
                sides.weight[lane] = either(is_linear, weight, 0.0);
                self.declined[lane] |= !mask(texels.abs() < REACH as f32);
            }
            if let Some(offsets) = &lookups.offsets {
                index = row(|lane| index[lane].wrapping_add(offsets[axis][lane]));
                let is_far = |lane: usize| is_seamless | (offsets[axis][lane].unsigned_abs() > REACH as u32);
                self.declined = row(|lane| self.declined[lane] | mask(is_far(lane)));
            }
            let mode = match sampler.addressing[axis] {
                Addressing::Wrap | Addressing::Mirror if !sampler.normalized_coordinates => Addressing::Clamp,
                mode => mode,
            };
            // No row path reaches the next face, or makes up a border that no texel could hold.
            let declines_outside = is_seamless || mode == Addressing::Border && image.border.is_none();
            for side in 0..1 + usize::from(is_linear) {
                let index = row(|lane| index[lane].wrapping_add(side as i32));
                sides.places[side] = address(mode, image.wraps_by_mask[axis], &index, extent);
                if declines_outside || has_border && mode == Addressing::Border {
                    sides.outside[side] = row(|lane| mask(index[lane] as u32 >= extent[lane] as u32));
                }
                if declines_outside {
                    self.declined = row(|lane| self.declined[lane] | sides.outside[side][lane]);
                }
            }
        }
        if lookups.dimensions < 3 {
            self.sides[2].places[0] = row(|lane| lookups.layer[lane].min(planes.extent[2][lane] as u32 - 1));
        }
    }

    #[inline(always)]
    fn read(&mut self, planes: &Planes, slice: usize, is_linear: bool) {
        let [x, y, z] = &self.sides;
        for (corner, words) in self.corners.iter_mut().enumerate().take(if is_linear { 4 } else { 1 }) {
            let (right, down) = (corner & 1, corner >> 1);
            // SAFETY: `place` has put them all in these planes, or left them 0.
            unsafe { self.image.read(planes, [&x.places[right], &y.places[down], &z.places[slice]], words) };
            let Some(border) = self.image.border.filter(|_| self.has_border) else { continue };
            let outside = row(|lane| x.outside[right][lane] | y.outside[down][lane] | z.outside[slice][lane]);
            for (words, border) in words.iter_mut().zip(border) {
                *words = row(|lane| either((outside[lane] as i32) < 0, border, words[lane]));
            }
        }
    }

    /// What the kernel would see of one corner alone.
    #[inline(always)]
    fn channel(&self, corner: usize, source: Component) -> Row {
        let (channel, format) = (self.image.channel(&self.corners[corner], source), self.image.view.image.format);
        let Some(references) = self.lookups.references.filter(|_| source == Component::First) else { return channel };
        let as_floats = |lane: usize| [references[lane], channel[lane]].map(f32::from_bits);
        row(|lane| depth_passes(format, self.sampler, as_floats(lane)[0], as_floats(lane)[1]).to_bits())
    }

    #[inline(always)]
    fn pick(&self, how: Sample, texels: &mut [Row; 4]) {
        for (place, texel) in texels.iter_mut().enumerate() {
            let (corner, channel) =
                how.gather.map_or((0, place), |channel| ([2, 3, 1, 0][place], channel as usize & 3));
            *texel = self.channel(corner, self.image.sources[channel]);
        }
    }

    #[inline(always)]
    fn blend(&self, is_linear: bool, scale: f32, channels: &mut Channels) {
        let (x, y) = (&self.sides[0].weight, &self.sides[1].weight);
        let bilinear = |lane: usize, [a, b, c, d]: [f32; 4]| mix(mix(a, b, x[lane]), mix(c, d, x[lane]), y[lane]);
        let mut decoded = [[0; LANES]; 4];
        for (channel, source) in channels.iter_mut().zip(self.image.sources) {
            let Some(field) = self.image.field(source) else {
                *channel = [f32::from_bits(self.image.constant(source)) * scale; LANES];
                continue;
            };
            let code = |corner: usize, lane: usize| field.code(self.corners[corner][field.word][lane]) as i32 as f32;
            if scale != 1.0 && is_linear {
                *channel = row(|lane| bilinear(lane, [code(0, lane), code(1, lane), code(2, lane), code(3, lane)]));
                continue;
            }
            for (corner, decoded) in decoded.iter_mut().enumerate().take(if is_linear { 4 } else { 1 }) {
                *decoded = self.channel(corner, source);
            }
            let at = |corner: usize, lane: usize| f32::from_bits(decoded[corner][lane]);
            *channel = if is_linear {
                row(|lane| bilinear(lane, [at(0, lane), at(1, lane), at(2, lane), at(3, lane)]))
            } else {
                row(|lane| at(0, lane) * scale)
            };
        }
    }
}
