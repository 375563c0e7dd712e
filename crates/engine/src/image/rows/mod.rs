//! The texture unit for a row of lanes at once. It gives the bits that `sample` defines, and leaves rare lanes to that.
//!
//! Each step is a short loop over the lanes without branches, for the compiler to vectorise. Lanes that take no part
//! hold anything, so every index is kept inside its plane whatever the operands are.

#[cfg(target_arch = "x86_64")]
mod colours;
mod corners;
mod filter;
mod locate;
mod lookup;
mod prepared;
mod read;
#[cfg(test)]
mod tests;

use std::ops::{Deref, DerefMut};

use warploom_ir::Type;
use warploom_ir::op::{ImageOp, Level, Sample};

use crate::vector::{LANES, Path, Unit, per_path};
pub use filter::Workspace;
pub use prepared::Prepared;

/// Aligned as a register's row is, so that no vector lies across two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Row<T = u32>(pub [T; LANES]);

const ZEROS: &Row = &Row([0; LANES]);

impl<T> Deref for Row<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Row<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

#[inline(always)]
fn row<T: Copy + Default>(mut each: impl FnMut(usize) -> T) -> Row<T> {
    let mut row = Row::default();
    for (lane, value) in row.iter_mut().enumerate() {
        *value = each(lane);
    }
    row
}

#[inline(always)]
fn mask(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

/// An operation for some lanes of a row.
pub struct Request<'a> {
    pub op: ImageOp,
    /// The IR's list without the handle.
    pub args: &'a [&'a Row],
    pub lanes: u32,
    /// All that take part, with whatever handle.
    pub together: u32,
}

impl Prepared {
    /// Whether it might do an operation, whose arguments are then all words.
    pub fn takes(op: ImageOp) -> bool {
        matches!(op, ImageOp::Sample(_) | ImageOp::TexelLoad(_))
    }

    /// Gives the lanes that it has done. The others of `results` get anything.
    ///
    /// # Safety
    /// The host must have the path, and the memory must be that which the image was prepared in.
    pub unsafe fn execute(&self, path: Path, request: &Request, room: &mut Workspace, results: &mut [Row; 4]) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if let (Some(table), Some(sampler), Some(how)) = (&self.colours, &self.sampler, colours::takes(request.op))
            && path != Path::Portable
        {
            // SAFETY: the caller's promise, and the other paths have AVX2.
            return unsafe { colours::sample((self, table, sampler), how, request, room, results) };
        }
        let has_sampler = self.sampler.is_some();
        let on_path = match request.op {
            ImageOp::Sample(Sample { coordinate: Type::F32, .. }) if has_sampler && !self.view.image.buffer => {
                use filter::sample;
                per_path!(path, sample(image: &Prepared, request: &Request, room: &mut Workspace, results: &mut [Row; 4]) -> u32)
            }
            _ => {
                per_path!(path, fetch(image: &Prepared, request: &Request, room: &mut Workspace, results: &mut [Row; 4]) -> u32)
            }
        };
        // SAFETY: the caller's promise.
        unsafe { on_path(self, request, room, results) }
    }
}

/// Texels at whole coordinates. With a sampler, those outside the image are left to it.
#[inline(always)]
unsafe fn fetch<U: Unit>(image: &Prepared, request: &Request, room: &mut Workspace, results: &mut [Row; 4]) -> u32 {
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
    let mut place = [Row([0; LANES]), Row([0; LANES]), if geometry.layered { *next() } else { Row([0; LANES]) }];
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
