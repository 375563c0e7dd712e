//! A library with the name and the symbols of one of NVIDIA's. Each export is a generated stub that loads its index
//! and jumps to `warploom_thin_dispatch`.

use core::ffi::{c_char, c_int, c_long, c_void};

use crate::forward::{Dl, Linker};

unsafe extern "C" {
    fn dlmopen(namespace: c_long, path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

/// A thin library is loaded beside the program's C library, and imports from it as any other does.
pub(crate) struct Imported;

impl Linker for Imported {
    fn functions() -> Dl {
        Dl { dlmopen, dlsym, dlerror }
    }
}
