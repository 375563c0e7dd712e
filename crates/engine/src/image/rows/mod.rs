//! The texture unit for a row of lanes at once. It gives the bits that `sample` defines, and leaves rare lanes to that.
//!
//! Each step is a short loop over the lanes without branches, for the compiler to vectorise. Lanes that take no part
//! hold anything, so every index is kept inside its plane whatever the operands are.

#[cfg(target_arch = "x86_64")]
mod colours;
mod corners;
mod fetch;
mod filter;
mod locate;
mod lookup;
mod prepared;
mod read;
#[cfg(test)]
mod tests;

use std::ops::{Deref, DerefMut};

use warploom_ir::Type;
use warploom_ir::op::{ImageOp, Sample};

use crate::vector::{LANES, Path, per_path};
use fetch::fetch;
pub use filter::Workspace;
use filter::sample;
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
