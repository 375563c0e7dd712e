//! A row's operands, and the levels that they ask for.

use std::hint::select_unpredictable as either;

use warploom_ir::op::{Level, Sample};

use super::{Prepared, Request, Row, ZEROS, mask, row};
use crate::image::execute::quad_pair;
use crate::image::{Filter, Sampler, cube, detail};
use crate::vector::LANES;

const QUADS: usize = LANES / 4;

type Vectors = [Row<f32>; 3];

/// A cube's are on one of its faces.
pub struct Lookups<'a> {
    pub dimensions: usize,
    pub layer: Row,
    pub position: Vectors,
    pub offsets: &'a [&'a Row],
    pub references: Option<&'a Row>,
    /// As they were given.
    coordinates: &'a [&'a Row],
    level_arguments: &'a [&'a Row],
    together: u32,
}

#[derive(Default)]
pub struct Footprints {
    pub levels: Row<i32>,
    /// Of the next level.
    pub weights: Row<f32>,
    /// All ones where the filter is.
    pub linear: Row,
    pub probes: Row<i32>,
    /// If there are several, they lie along the first.
    pub gradients: [Vectors; 2],
    quads: Quads,
}

/// A value for each quad. The compiler makes vector code of steps that end in memory, and not of others.
#[derive(Default)]
struct Quads {
    /// By coordinate, then by the screen's axis.
    steps: [[[f32; QUADS]; 2]; 2],
    bounded: [f32; QUADS],
    levels: [i32; QUADS],
    weights: [f32; QUADS],
}

#[inline(always)]
fn quads<T: Copy + Default>(each: impl Fn(usize) -> T) -> [T; QUADS] {
    let mut values = [T::default(); QUADS];
    for (quad, value) in values.iter_mut().enumerate() {
        *value = each(quad);
    }
    values
}

#[inline(always)]
fn number(value: f32) -> f32 {
    either(value.is_nan(), 0.0, value)
}

#[inline(always)]
fn numbers(bits: &Row) -> Row<f32> {
    row(|lane| number(f32::from_bits(bits[lane])))
}

#[inline(always)]
fn between(bits: &Row, from: usize, to: usize) -> f32 {
    number(f32::from_bits(bits[to % LANES]) - f32::from_bits(bits[from % LANES]))
}

#[inline(always)]
fn has_whole_quads(lanes: u32) -> bool {
    (lanes & 0x1111_1111) * 15 == lanes
}

#[inline(always)]
fn of_lane(vectors: &Vectors, lane: usize) -> [f32; 3] {
    [vectors[0][lane], vectors[1][lane], vectors[2][lane]]
}

impl<'a> Lookups<'a> {
    #[inline(always)]
    pub fn new(image: &Prepared, how: Sample, request: &Request<'a>) -> Self {
        let (given, mut args) = (usize::from(how.geometry.dimensions), request.args);
        let mut take = |count: usize| args.split_off(..count).expect("validation has counted them");
        let mut layer = *take(how.geometry.layered.into()).first().copied().unwrap_or(ZEROS);
        let (coordinates, level_arguments) = (take(given), take(how.level.arguments(how.geometry.dimensions)));
        let (mut position, offsets) = (Vectors::default(), take(if how.offsets { given } else { 0 }));
        for (position, bits) in position.iter_mut().zip(coordinates) {
            *position = numbers(bits);
        }
        if how.geometry.cube {
            let last_cube = (image.levels[0].extent[2] as u32 / 6).saturating_sub(1);
            for lane in 0..LANES {
                let (face, on_face) = cube::project(of_lane(&position, lane));
                [position[0][lane], position[1][lane], position[2][lane]] = on_face;
                layer[lane] = layer[lane].min(last_cube) * 6 + face;
            }
        }
        let (dimensions, references) = (if how.geometry.cube { 2 } else { given.min(3) }, args.first().copied());
        let together = request.together;
        Self { dimensions, layer, position, offsets, references, coordinates, level_arguments, together }
    }

    #[inline(always)]
    pub fn cover(&self, image: &Prepared, sampler: &Sampler, how: Sample, found: &mut Footprints) {
        let is_float = image.view.image.format.is_float();
        let blends = |filter| is_float && filter == Filter::Linear;
        let (magnifying, minifying) = (blends(sampler.mag_filter), blends(sampler.min_filter));
        let is_anisotropic = sampler.anisotropy > 1.0 && is_float;
        found.probes = Row([1; LANES]);
        if how.gather.is_some() || image.levels.len() == 1 && magnifying == minifying && !is_anisotropic {
            (found.levels, found.weights) = Default::default();
            found.linear = Row([mask(magnifying || how.gather.is_some()); LANES]);
            return;
        }
        let is_normalized = sampler.normalized_coordinates || how.geometry.cube;
        let side = |axis: usize| if is_normalized { image.levels[0].extent[axis] as f32 } else { 1.0 };
        let (levels, is_blended) = (image.levels.len(), blends(sampler.level_filter));
        // By far the most common, and the same for a whole quad.
        if let (Level::Implicit { biased: false, bounded: false }, &[x, y]) = (how.level, self.coordinates)
            && !is_anisotropic
            && has_whole_quads(self.together)
        {
            let (width, height, Quads { steps, bounded, levels: firsts, weights }) =
                (side(0), side(1), &mut found.quads);
            for (steps, bits) in steps.iter_mut().zip([x, y]) {
                *steps = [
                    quads(|quad| between(bits, 4 * quad, 4 * quad + 1)),
                    quads(|quad| between(bits, 4 * quad, 4 * quad + 2)),
                ];
            }
            let length = |axis: usize, quad: usize| {
                detail::squared_length([steps[0][axis][quad] * width, steps[1][axis][quad] * height, 0.0])
            };
            let biased = |quad| detail::biased(detail::isotropic(length(0, quad), length(1, quad)), 0.0, sampler);
            *bounded = quads(|quad| detail::bounded(biased(quad), f32::NEG_INFINITY, sampler));
            *firsts = quads(|quad| detail::level(bounded[quad], levels, is_blended).0);
            *weights = quads(|quad| detail::level(bounded[quad], levels, is_blended).1);
            (found.levels, found.weights) = (row(|lane| firsts[lane / 4]), row(|lane| weights[lane / 4]));
            found.linear = row(|lane| either(bounded[lane / 4] > 0.0, mask(minifying), mask(magnifying)));
            return;
        }
        let (mut asked, mut bias, mut least) = (Row::default(), Row::default(), Row([f32::NEG_INFINITY; LANES]));
        if let Level::Implicit { biased: true, .. } = how.level {
            bias = numbers(self.level_arguments[0]);
        }
        if let Level::Implicit { bounded: true, .. } | Level::BoundedGradient = how.level {
            least = numbers(self.level_arguments[self.level_arguments.len() - 1]);
        }
        match how.level {
            Level::Base => {}
            Level::Explicit => asked = numbers(self.level_arguments[0]),
            _ => {
                let (width, height, depth, mut lengths) = (side(0), side(1), side(2), [Row::default(); 2]);
                for (axis, [x, y, z]) in found.gradients.iter_mut().enumerate() {
                    self.gradient(how, axis, [x, y, z]);
                    lengths[axis] =
                        row(|lane| detail::squared_length([x[lane] * width, y[lane] * height, z[lane] * depth]));
                }
                let ([x, y], [along_x, along_y]) = (&lengths, &mut found.gradients);
                if is_anisotropic {
                    for lane in 0..LANES {
                        (asked[lane], found.probes[lane]) = detail::anisotropic(x[lane], y[lane], sampler);
                    }
                    for (along_x, along_y) in along_x.iter_mut().zip(along_y) {
                        *along_x = row(|lane| either(x[lane] > y[lane], along_x[lane], along_y[lane]));
                    }
                } else {
                    asked = row(|lane| detail::isotropic(x[lane], y[lane]));
                }
            }
        }
        let bounded =
            row(|lane| detail::bounded(detail::biased(asked[lane], bias[lane], sampler), least[lane], sampler));
        found.levels = row(|lane| detail::level(bounded[lane], levels, is_blended).0);
        found.weights = row(|lane| detail::level(bounded[lane], levels, is_blended).1);
        found.linear = row(|lane| either(bounded[lane] > 0.0, mask(minifying), mask(magnifying)));
    }

    /// How the position changes along one axis of the screen.
    #[inline(always)]
    fn gradient(&self, how: Sample, axis: usize, mut changes: [&mut Row<f32>; 3]) {
        for (place, change) in changes.iter_mut().enumerate() {
            let bits = self.coordinates.get(place).copied().unwrap_or(ZEROS);
            **change = match how.level {
                _ if place >= self.coordinates.len() => Row::default(),
                Level::Implicit { .. } if !has_whole_quads(self.together) => in_broken_quads(bits, axis, self.together),
                Level::Implicit { .. } if axis == 0 => row(|lane| between(bits, lane & !3, lane & !3 | 1)),
                Level::Implicit { .. } => row(|lane| between(bits, lane & !3, lane & !3 | 2)),
                _ => numbers(self.level_arguments[axis * self.coordinates.len() + place]),
            };
        }
        if let (true, &[x, y, z]) = (how.geometry.cube, self.coordinates) {
            let (directions, [along_x, along_y, along_z]) = ([numbers(x), numbers(y), numbers(z)], changes);
            for lane in 0..LANES {
                let (direction, change) = (of_lane(&directions, lane), [along_x[lane], along_y[lane], along_z[lane]]);
                [along_x[lane], along_y[lane], along_z[lane]] = cube::project_change(direction, change);
            }
        }
    }
}

#[inline(never)]
fn in_broken_quads(bits: &Row, axis: usize, together: u32) -> Row<f32> {
    let mut changes = Row::default();
    for (first, quad) in (0..).step_by(4).zip(changes.as_chunks_mut::<4>().0) {
        *quad = [quad_pair(first, axis, together.into())
            .map_or(0.0, |[from, to]| between(bits, from as usize, to as usize)); 4];
    }
    changes
}
