//! A row's operands, and the levels that they ask for.

use std::hint::select_unpredictable as either;

use warploom_ir::op::{Level, Sample};

use super::{Prepared, Request, Row, mask, row};
use crate::image::execute::quad_pairs;
use crate::image::{Filter, Sampler, cube, detail};
use crate::vector::LANES;

type Vectors = [Row<f32>; 3];

const ZEROS: &Row = &[0; LANES];

/// A cube's are on one of its faces.
pub struct Lookups<'a> {
    pub dimensions: usize,
    pub layer: Row,
    pub position: Vectors,
    pub offsets: Option<[Row<i32>; 3]>,
    pub references: Option<&'a Row>,
    /// As they were given.
    coordinates: &'a [&'a Row],
    level_arguments: &'a [&'a Row],
    together: u32,
}

pub struct Footprints {
    pub levels: Row<i32>,
    /// Of the next level.
    pub weights: Row<f32>,
    /// All ones where the filter is.
    pub linear: Row,
    pub probes: Row<i32>,
    /// `None` where no lane can have several probes.
    pub along: Option<Vectors>,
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
fn of_lane(vectors: &Vectors, lane: usize) -> [f32; 3] {
    [vectors[0][lane], vectors[1][lane], vectors[2][lane]]
}

impl<'a> Lookups<'a> {
    #[inline(always)]
    pub fn new(image: &Prepared, sampler: &Sampler, how: Sample, request: &Request<'a>) -> Self {
        let (given, mut args) = (usize::from(how.geometry.dimensions), request.args);
        let mut take = |count: usize| args.split_off(..count).expect("validation has counted them");
        let mut layer = *take(how.geometry.layered.into()).first().copied().unwrap_or(ZEROS);
        let (coordinates, level_arguments) = (take(given), take(how.level.arguments(how.geometry.dimensions)));
        let (mut position, mut offsets) = (Vectors::default(), None::<[Row<i32>; 3]>);
        for (position, bits) in position.iter_mut().zip(coordinates) {
            *position = numbers(bits);
        }
        for (axis, steps) in take(if how.offsets { given } else { 0 }).iter().enumerate().take(3) {
            let spare = if sampler.short_offsets { 28 } else { 0 };
            offsets.get_or_insert_default()[axis] = row(|lane| (steps[lane] as i32) << spare >> spare);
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
    pub fn footprints(&self, image: &Prepared, sampler: &Sampler, how: Sample) -> Footprints {
        let is_float = image.view.image.format.is_float();
        let [magnifying, minifying, between_levels] =
            [sampler.mag_filter, sampler.min_filter, sampler.level_filter].map(|it| is_float && it == Filter::Linear);
        let linear = [mask(magnifying || how.gather.is_some()); LANES];
        let mut found =
            Footprints { levels: [0; LANES], weights: [0.0; LANES], linear, probes: [1; LANES], along: None };
        let is_anisotropic = sampler.anisotropy > 1.0 && is_float;
        if how.gather.is_some() || image.levels.len() == 1 && magnifying == minifying && !is_anisotropic {
            return found;
        }
        let (mut asked, mut bias, mut least) = ([0.0; LANES], [0.0; LANES], [f32::NEG_INFINITY; LANES]);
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
                let (mut gradients, mut lengths) = <([Vectors; 2], [Row<f32>; 2])>::default();
                let is_normalized = sampler.normalized_coordinates || how.geometry.cube;
                let [width, height, depth] =
                    image.levels[0].extent.map(|it| if is_normalized { it as f32 } else { 1.0 });
                for (axis, ([x, y, z], length)) in gradients.iter_mut().zip(&mut lengths).enumerate() {
                    self.gradient(how, axis, [x, y, z]);
                    *length = row(|lane| detail::squared_length([x[lane] * width, y[lane] * height, z[lane] * depth]));
                }
                let [x, y] = &lengths;
                if is_anisotropic {
                    for lane in 0..LANES {
                        (asked[lane], found.probes[lane]) = detail::anisotropic(x[lane], y[lane], sampler);
                    }
                    for (axis, along) in found.along.get_or_insert_default().iter_mut().enumerate() {
                        *along =
                            row(|lane| either(x[lane] > y[lane], gradients[0][axis][lane], gradients[1][axis][lane]));
                    }
                } else {
                    asked = row(|lane| detail::isotropic(x[lane], y[lane]));
                }
            }
        }
        for lane in 0..LANES {
            let bounded = detail::bounded(detail::biased(asked[lane], bias[lane], sampler), least[lane], sampler);
            (found.levels[lane], found.weights[lane]) = detail::level(bounded, image.levels.len(), between_levels);
            found.linear[lane] = either(bounded > 0.0, mask(minifying), mask(magnifying));
        }
        found
    }

    /// How the position changes along one axis of the screen.
    #[inline(always)]
    fn gradient(&self, how: Sample, axis: usize, mut changes: [&mut Row<f32>; 3]) {
        const FIRST_OF_QUADS: u32 = 0x1111_1111;
        let has_whole_quads = (self.together & FIRST_OF_QUADS) * 15 == self.together;
        for (place, (change, &bits)) in changes.iter_mut().zip(self.coordinates).enumerate() {
            let between = |from: usize, to: usize| number(f32::from_bits(bits[to]) - f32::from_bits(bits[from]));
            if !matches!(how.level, Level::Implicit { .. }) {
                **change = numbers(self.level_arguments[axis * self.coordinates.len() + place]);
                continue;
            }
            for (first, quad) in (0..).step_by(4).zip(change.as_chunks_mut::<4>().0) {
                let pair = match has_whole_quads {
                    true => Some([first, first + 1 + (axis as u32 & 1)]),
                    false => quad_pairs(first, self.together.into())[axis],
                };
                *quad = [pair.map_or(0.0, |[from, to]| between(from as usize % LANES, to as usize % LANES)); 4];
            }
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
