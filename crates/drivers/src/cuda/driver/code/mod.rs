//! Loading, linking, describing and launching kernels.

mod function;
mod launch;
mod library;
mod linker;
mod logs;
mod module;
mod occupancy;

pub use function::*;
pub use launch::*;
pub use library::*;
pub use linker::*;
pub use module::*;
pub use occupancy::*;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use warploom_ptx::{Image, Linked, Target};

use super::prelude::*;

fn target() -> Result<Target> {
    chip().map(|chip| Target { major: chip.capability.major, minor: chip.capability.minor })
}

fn link(image: &Image) -> Result<Linked> {
    Ok(warploom_ptx::link(std::slice::from_ref(image), target()?)?)
}

fn image_at(pointer: *const c_void) -> Result<Image> {
    CUresult::INVALID_VALUE.unless(!pointer.is_null())?;
    // SAFETY: the program hands over an image that it leaves alone during the call.
    Ok(unsafe { Image::from_pointer(pointer.cast()) }?)
}

fn image_in_file(path: &CStr) -> Result<Image> {
    let path = OsStr::from_bytes(path.to_bytes());
    let name = path.to_string_lossy();
    let bytes = std::fs::read(path)
        .map_err(|error| CUresult::FILE_NOT_FOUND.because(format!("cannot read {name}: {error}")))?;
    Ok(Image::parse(&bytes)?.named(&name))
}

pub(super) fn release_context(context: CUcontext) {
    module::MODULES.remove_where(|module| module.context == context);
    function::FUNCTIONS.remove_where(|function| function.module.context == context);
}
