//! Texels at whole coordinates.

use warploom_ir::Type;
use warploom_ir::op::{ImageOp, Level, Sample};

use super::{Prepared, Request, Row, Workspace, ZEROS, mask, row};
use crate::vector::{LANES, Unit};

/// With a sampler, those outside the image are left to it.
#[inline(always)]
pub unsafe fn fetch<U: Unit>(image: &Prepared, request: &Request, room: &mut Workspace, results: &mut [Row; 4]) -> u32 {
    let (geometry, has_level, has_offsets) = match request.op {
        ImageOp::TexelLoad(geometry) => (geometry, false, false),
        ImageOp::Sample(Sample {
            geometry,
            coordinate: Type::S32,
            level,
            offsets,
            gather: None,
            compare: false,
            ..
        }) if image.sampler.is_none() && matches!(level, Level::Base | Level::Explicit)
            || image.levels.len() == 1 && level == Level::Base && !offsets =>
        {
            (geometry, level == Level::Explicit, offsets)
        }
        _ => return 0,
    };
    let (mut args, dimensions) = (request.args.iter().copied(), usize::from(geometry.dimensions.min(3)));
    let mut next = || args.next().unwrap_or(ZEROS);
    let mut place = [*ZEROS, *ZEROS, if geometry.layered { *next() } else { *ZEROS }];
    place[..dimensions].fill_with(|| *next());
    let levels = if has_level { next() } else { ZEROS };
    let (mut inside, last_level) = (Row([u32::MAX; LANES]), image.levels.len() as u32 - 1);
    let (planes, words) = (&mut room.corners.planes, &mut room.corners.texels[0]);
    // SAFETY: the caller vouches for the unit.
    unsafe { planes.choose::<U>(image, &row(|lane| levels[lane].min(last_level) as i32), request.lanes) };
    for (axis, place) in place.iter_mut().enumerate() {
        let (offsets, extents) = (if has_offsets && axis < dimensions { next() } else { ZEROS }, &planes.extent[axis]);
        for lane in 0..LANES {
            // Two negative numbers may wrap round to a small sum.
            let (index, may_wrap) =
                (place[lane].wrapping_add(offsets[lane]), ((place[lane] & offsets[lane]) as i32) < 0);
            inside[lane] &= mask((index < extents[lane] as u32) & !may_wrap & (levels[lane] <= last_level));
            place[lane] = index.min(extents[lane] as u32 - 1);
        }
    }
    let offsets =
        row(|lane| planes.row_offset(lane, image.row(place[1][lane]), place[2][lane]) + image.column(place[0][lane]));
    // SAFETY: each place was just cut to its plane.
    unsafe { image.read(&offsets, [&place[0], &place[1]], words) };
    // SAFETY: the caller vouches for the unit.
    let done = request.lanes & if image.sampler.is_some() { unsafe { U::pack(&inside) } } else { u32::MAX };
    for (result, source) in results.iter_mut().zip(image.sources) {
        let channel = image.channel(words, source);
        *result = row(|lane| channel[lane] & inside[lane]);
    }
    done
}
