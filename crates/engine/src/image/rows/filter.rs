//! Filtered lookups and gathers: their probes, levels and slices.

use std::hint::select_unpredictable as either;

use warploom_ir::op::ImageOp;

use super::corners::{Channels, Context, Corners};
use super::lookup::{Footprints, Lookups};
use super::{Prepared, Request, Row, mask, row};
use crate::image::sample::{blending_scale, blends, mix};
use crate::image::{Addressing, Swizzle, detail};
use crate::vector::Unit;

/// It would take long to clear for each row, and says nothing from one to the next.
#[derive(Default)]
pub struct Workspace {
    pub(super) corners: Corners,
    pub(super) footprints: Footprints,
    moved: [Row<f32>; 3],
    of_levels: [Channels; 2],
    of_slice: Channels,
    sums: Channels,
}

#[inline(always)]
pub unsafe fn sample<U: Unit>(
    image: &Prepared,
    request: &Request,
    room: &mut Workspace,
    results: &mut [Row; 4],
) -> u32 {
    let (ImageOp::Sample(how), Some(sampler)) = (request.op, &image.sampler) else { return 0 };
    let (format, lanes, is_cube) = (image.view.image.format, request.lanes, how.geometry.cube);
    let is_depth = format.order == Swizzle::R && format.is_float();
    if how.compare && !is_depth || how.gather.is_some() && how.geometry.dimensions != 2 && !is_cube {
        return 0;
    }
    let Workspace { corners, footprints, moved, of_levels, of_slice, sums } = room;
    let lookups = &Lookups::new(image, how, request);
    lookups.cover(image, sampler, how, footprints);
    let Footprints { levels, weights, linear, probes, gradients: [along, _], .. } = &*footprints;
    // SAFETY: the caller vouches for the unit, here and below.
    let any = |flags: &Row| lanes & unsafe { U::pack(flags) } != 0;
    let (is_blended, is_linear) = (blends(format, sampler) && how.gather.is_none(), any(linear));
    let is_seamless = is_cube && sampler.seamless_cubes;
    let has_border = sampler.addressing[..lookups.dimensions].contains(&Addressing::Border) && !is_seamless;
    let context = &Context { image, sampler, lookups, is_cube, is_seamless, is_linear, has_border };
    let steps = 1 + usize::from(any(&row(|lane| mask(weights[lane] > 0.0))));
    let slices = 1 + usize::from(is_linear && is_blended && lookups.dimensions == 3);
    let has_probes = any(&row(|lane| mask(probes[lane] > 1)));
    let (scale, last_level) = (blending_scale(format, how.compare), image.levels.len() as i32 - 1);

    corners.declined = !lanes;
    for probe in 0.. {
        for axis in 0..if has_probes { lookups.dimensions } else { 0 } {
            let step = |lane: usize| detail::probe_place(probe, probes[lane]) * along[axis][lane];
            moved[axis] = row(|lane| lookups.position[axis][lane] + step(lane));
        }
        for (step, channels) in of_levels[..steps].iter_mut().enumerate() {
            // SAFETY: as above.
            unsafe {
                corners.planes.choose::<U>(image, &row(|lane| last_level.min(levels[lane] + step as i32)), lanes)
            };
            // SAFETY: as above.
            unsafe { corners.place::<U>(context, if has_probes { moved } else { &lookups.position }, linear) };
            for slice in 0..slices {
                // SAFETY: as above, and they have just been placed.
                unsafe { corners.read::<U>(context, slice) };
                if is_blended {
                    corners.blend(context, scale, if slice == 0 { channels } else { of_slice });
                }
            }
            if slices == 2 {
                mix_rows(channels, of_slice, corners.slice_weights());
            }
        }
        let [finer, coarser] = &mut *of_levels;
        if steps == 2 {
            mix_rows(finer, coarser, weights);
        }
        if !has_probes {
            break;
        }
        for (sum, channel) in sums.iter_mut().zip(finer) {
            *sum = row(|lane| either(probe > 0, sum[lane], 0.0) + either(probe < probes[lane], channel[lane], 0.0));
        }
        if !any(&row(|lane| mask(probe + 1 < probes[lane]))) {
            break;
        }
    }

    let (sums, mut done) = (if has_probes { &*sums } else { &of_levels[0] }, !corners.declined);
    // Bytes are always finite.
    for sum in sums.iter().filter(|_| is_blended && scale == 1.0) {
        // SAFETY: as above.
        done &= unsafe { U::pack(&row(|lane| mask(sum[lane].is_finite()))) };
    }
    for (place, (result, sum)) in results.iter_mut().zip(sums).enumerate() {
        let (corner, channel) = how.gather.map_or((0, place), |channel| ([2, 3, 1, 0][place], channel as usize & 3));
        let texel = match is_blended {
            // A sum starts from 0, which takes the sign from a zero.
            true => row(|lane| ((0.0 + sum[lane]) / (scale * probes[lane] as f32)).to_bits()),
            false => corners.channel(context, corner, image.sources[channel]),
        };
        *result = texel;
    }
    done
}

#[inline(always)]
fn mix_rows(first: &mut Channels, second: &Channels, weights: &Row<f32>) {
    for (first, second) in first.iter_mut().zip(second) {
        *first = row(|lane| mix(first[lane], second[lane], weights[lane]));
    }
}
