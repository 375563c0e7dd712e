//! The texels around each lane's position in one plane, and their blend.

use std::hint::select_unpredictable as either;

use super::locate::{Planes, REACH, address};
use super::lookup::Lookups;
use super::read::Words;
use super::{Prepared, Row, ZEROS, mask, row};
use crate::execute::each;
use crate::image::sample::{depth_passes, mix};
use crate::image::{Addressing, Component, Sampler, cube, detail};
use crate::vector::{LANES, Unit};

pub type Channels = [Row<f32>; 4];

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub image: &'a Prepared,
    pub sampler: &'a Sampler,
    pub lookups: &'a Lookups<'a>,
    pub is_cube: bool,
    pub is_seamless: bool,
    /// In some lane. If not, only the first corner counts.
    pub is_linear: bool,
    pub has_border: bool,
}

/// Along one axis, the two texels around each lane's position.
#[derive(Default)]
struct Sides {
    places: [Row; 2],
    /// The first, before any address mode.
    index: Row<i32>,
    /// All ones where the border or another face stands in.
    outside: [Row; 2],
    /// That of the second.
    weight: Row<f32>,
}

#[derive(Default)]
pub struct Corners {
    pub planes: Planes,
    /// The lanes that are left to the one-lane path.
    pub declined: u32,
    /// Upper left, upper right, lower left, lower right.
    pub texels: [Words; 4],
    sides: [Sides; 3],
    pairs: Row<u64>,
    decoded: [Row; 4],
}

impl Corners {
    /// Finds the sides. A lane whose filter is not linear gets its nearest texel, and no weight for the second.
    ///
    /// # Safety
    /// The host must have the unit.
    #[inline(always)]
    pub unsafe fn place<U: Unit>(&mut self, context: &Context, position: &[Row<f32>; 3], linear: &Row) {
        let Context { image, sampler, lookups, is_cube, is_seamless, is_linear, has_border } = *context;
        let is_normalized = sampler.normalized_coordinates || is_cube;
        // SAFETY: the caller's promise.
        let lanes_where = |flags: Row| unsafe { U::pack(&flags) };
        for (axis, sides) in self.sides.iter_mut().enumerate() {
            let extent = &self.planes.extent[axis];
            if has_border || is_seamless {
                sides.outside = [*ZEROS; 2];
            }
            if axis == 2 && lookups.dimensions < 3 {
                sides.places[0] = row(|lane| lookups.layer[lane].min(extent[lane] as u32 - 1));
                continue;
            } else if axis >= lookups.dimensions {
                (sides.places, sides.weight) = Default::default();
                continue;
            }
            let scale = if is_normalized { row(|lane| extent[lane] as f32) } else { Row([1.0; LANES]) };
            let texels = row(|lane| position[axis][lane] * scale[lane]);
            self.declined |= !lanes_where(row(|lane| mask(texels[lane].abs() < REACH as f32)));
            let steps = row(|lane| detail::floor(texels[lane] * 512.0));
            let is_linear_in = |lane: usize| (linear[lane] as i32) < 0;
            let mut index = row(|lane| either(is_linear_in(lane), detail::split(steps[lane], 128).0, steps[lane] >> 9));
            sides.weight = row(|lane| f32::from_bits(detail::split(steps[lane], 128).1.to_bits() & linear[lane]));
            if let Some(offsets) = lookups.offsets.get(axis) {
                let spare = if sampler.short_offsets { 28 } else { 0 };
                let offsets = row(|lane| (offsets[lane] as i32) << spare >> spare);
                index = row(|lane| index[lane].wrapping_add(offsets[lane]));
                let is_far = |lane: usize| is_seamless | (offsets[lane].unsigned_abs() > REACH as u32);
                self.declined |= lanes_where(row(|lane| mask(is_far(lane))));
            }
            let mode = match sampler.addressing[axis] {
                Addressing::Wrap | Addressing::Mirror if !sampler.normalized_coordinates => Addressing::Clamp,
                mode => mode,
            };
            for side in 0..1 + usize::from(is_linear) {
                let index = row(|lane| index[lane].wrapping_add(side as i32));
                sides.places[side] = address(mode, image.wraps_by_mask[axis], &index, extent);
                if is_seamless || has_border && mode == Addressing::Border {
                    sides.outside[side] = row(|lane| mask(index[lane] as u32 >= extent[lane] as u32));
                    // A row cannot make up a border that no texel could hold.
                    if !is_seamless && image.border.is_none() {
                        self.declined |= lanes_where(sides.outside[side]);
                    }
                }
            }
            if is_seamless {
                sides.index = index;
                self.declined |= lanes_where(row(|lane| sides.outside[0][lane] & !linear[lane]));
            }
        }
    }

    #[inline(always)]
    pub fn slice_weights(&self) -> &Row<f32> {
        &self.sides[2].weight
    }

    /// # Safety
    /// The host must have the unit, and the corners must have been placed with this context, in these planes.
    #[inline(always)]
    pub unsafe fn read<U: Unit>(&mut self, context: &Context, slice: usize) {
        let (Context { image, is_linear, has_border, .. }, [x, y, z]) = (*context, &self.sides);
        if context.is_seamless && is_linear {
            // SAFETY: the caller's promise.
            return unsafe { self.read_across_seams::<U>(image) };
        }
        let (sides, [left, right]) = (1 + usize::from(is_linear), &x.places);
        let are_neighbours = row(|lane| mask(left[lane].wrapping_add(1) == right[lane]));
        // SAFETY: the caller's promise, here and below.
        let reads_pairs = is_linear && image.size_shift == 2 && unsafe { U::pack(&are_neighbours) } == u32::MAX;
        for (down, pair) in self.texels.as_chunks_mut::<2>().0.iter_mut().enumerate().take(sides) {
            let start =
                row(|lane| self.planes.row_offset(lane, image.row(y.places[down][lane]), z.places[slice][lane]));
            for (across, words) in pair.iter_mut().enumerate().take(sides) {
                let offsets = || row(|lane| start[lane] + image.column(x.places[across][lane]));
                match (reads_pairs, across) {
                    // SAFETY: as above.
                    (false, _) => unsafe { image.read(&offsets(), [&x.places[across], &y.places[down]], words) },
                    (true, 0) => {
                        // SAFETY: as above.
                        unsafe { image.read_pairs(&offsets(), &mut self.pairs) };
                        words[0] = row(|lane| self.pairs[lane] as u32);
                    }
                    (true, _) => words[0] = row(|lane| (self.pairs[lane] >> 32) as u32),
                }
                let Some(border) = image.border.filter(|_| has_border) else { continue };
                let outside = row(|lane| x.outside[across][lane] | y.outside[down][lane] | z.outside[slice][lane]);
                for (words, border) in words.iter_mut().zip(border) {
                    *words = row(|lane| either((outside[lane] as i32) < 0, border, words[lane]));
                }
            }
        }
    }

    /// A texel over a face's edge lies on the next face. A lane that reaches over a cube's corner is declined.
    #[inline(always)]
    unsafe fn read_across_seams<U: Unit>(&mut self, image: &Prepared) {
        let ([x, y, z], extent) = (&self.sides, &self.planes.extent);
        for (corner, words) in self.texels.iter_mut().enumerate() {
            let (across, down) = (corner & 1, corner >> 1);
            let (mut columns, mut rows, mut faces) = (x.places[across], y.places[down], z.places[0]);
            // SAFETY: the caller vouches for the unit.
            let (beside, beyond) = unsafe { (U::pack(&x.outside[across]), U::pack(&y.outside[down])) };
            self.declined |= beside & beyond;
            for lane in each(((beside ^ beyond) & !self.declined).into()).map(|lane| lane as usize % LANES) {
                let index = [i64::from(x.index[lane]) + across as i64, i64::from(y.index[lane]) + down as i64];
                let extent = [extent[0][lane] as u32, extent[1][lane] as u32, extent[2][lane] as u32];
                [columns[lane], rows[lane], faces[lane]] = cube::over_the_edge(index, faces[lane], extent);
            }
            let offsets = row(|lane| {
                self.planes.row_offset(lane, image.row(rows[lane]), faces[lane]) + image.column(columns[lane])
            });
            // SAFETY: each place is within its plane's extent.
            unsafe { image.read(&offsets, [&columns, &rows], words) };
        }
    }

    /// What the kernel would see of one corner alone.
    #[inline(always)]
    pub fn channel(&self, context: &Context, corner: usize, source: Component) -> Row {
        let Context { image, sampler, lookups, .. } = *context;
        let (channel, format) = (image.channel(&self.texels[corner], source), image.view.image.format);
        let Some(references) = lookups.references.filter(|_| source == Component::First) else { return channel };
        let passes = |reference, depth| depth_passes(format, sampler, f32::from_bits(reference), f32::from_bits(depth));
        row(|lane| passes(references[lane], channel[lane]).to_bits())
    }

    #[inline(always)]
    pub fn blend(&mut self, context: &Context, scale: f32, channels: &mut Channels) {
        let (Context { image, is_linear, .. }, x, y) = (*context, &self.sides[0].weight, &self.sides[1].weight);
        if scale != 1.0 && is_linear {
            return self.blend_bytes(image, channels);
        }
        for (channel, source) in channels.iter_mut().zip(image.sources) {
            if image.field(source).is_none() {
                *channel = Row([f32::from_bits(image.constant(source)) * scale; LANES]);
                continue;
            }
            for corner in 0..if is_linear { 4 } else { 1 } {
                self.decoded[corner] = self.channel(context, corner, source);
            }
            let at = |corner: usize, lane: usize| f32::from_bits(self.decoded[corner][lane]);
            let across = |first: usize, lane: usize| mix(at(first, lane), at(first + 1, lane), x[lane]);
            *channel = match is_linear {
                true => row(|lane| mix(across(0, lane), across(2, lane), y[lane])),
                false => row(|lane| at(0, lane) * scale),
            };
        }
    }

    /// Each step is exact, so the first can be made on two bytes at once, in the halves of a word.
    #[inline(always)]
    fn blend_bytes(&self, image: &Prepared, channels: &mut Channels) {
        let (x, y, mut bytes) = (&self.sides[0].weight, &self.sides[1].weight, Channels::default());
        for lane in 0..LANES {
            // SAFETY: a weight lies between 0 and 1.
            let weight = unsafe { (x[lane] * 256.0).to_int_unchecked::<i32>() } as u32;
            for first in 0..2 {
                let halves = |corner: usize| self.texels[corner][0][lane] >> (8 * first) & 0x00ff_00ff;
                let across = |left: usize| {
                    (halves(left) << 8).wrapping_add(halves(left + 1).wrapping_sub(halves(left)).wrapping_mul(weight))
                };
                let (upper, lower) = (across(0), across(2));
                let down = |shift: u32| {
                    mix((upper >> shift & 0xffff) as f32, (lower >> shift & 0xffff) as f32, y[lane]) / 256.0
                };
                (bytes[first][lane], bytes[first + 2][lane]) = (down(0), down(16));
            }
        }
        for (channel, source) in channels.iter_mut().zip(image.sources) {
            *channel = match image.field(source) {
                Some(_) => bytes[source as usize % 4],
                None => Row([f32::from_bits(image.constant(source)) * 255.0; LANES]),
            };
        }
    }
}
