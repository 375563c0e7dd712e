//! The table of a library's exports, and the way from each to its target in the drivers.
//!
//! The drivers are loaded at the first call, and privately. Were they in the program's global scope, the dynamic linker
//! could bind a CUDA 12 import to the CUDA 13 function of the same name.

use core::ffi::{CStr, c_char, c_int, c_long, c_void};
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::sys::die;

const DRIVERS: &CStr = c"$ORIGIN/libwarploom_drivers.so";
const LM_ID_BASE: c_long = 0;
const RTLD_NOW: c_int = 2;

/// A row of the table. It holds offsets, which unlike pointers cost nothing at load time.
#[repr(C)]
pub struct Export {
    name: RelativeText,
    target: RelativeText,
    /// The major version of the runtime that has this export; 0 for the driver API.
    pub runtime: u32,
}

/// The distance from this field to a terminated string.
#[repr(transparent)]
struct RelativeText(i32);

// The build script writes these for each library.
unsafe extern "C" {
    safe static warploom_export_count: u32;
    safe static warploom_exports: [Export; 0];
    safe static warploom_targets: [AtomicUsize; 0];
}

/// This library's exports, sorted by runtime and then by name.
pub fn exports() -> &'static [Export] {
    // SAFETY: the table has that many rows.
    unsafe { core::slice::from_raw_parts((&raw const warploom_exports).cast(), warploom_export_count as usize) }
}

/// For each export, its target's address once it is known.
fn targets() -> &'static [AtomicUsize] {
    // SAFETY: there is a zeroed word for each row of the table.
    unsafe { core::slice::from_raw_parts((&raw const warploom_targets).cast(), exports().len()) }
}

impl Export {
    pub fn name(&self) -> &CStr {
        self.name.get()
    }
}

impl RelativeText {
    fn get(&self) -> &CStr {
        let address = (&raw const *self as usize).wrapping_add_signed(self.0 as isize);
        // SAFETY: such a field exists only in the generated table, which holds its string too.
        unsafe { CStr::from_ptr(address as *const c_char) }
    }
}

/// The C library's functions of the same names.
pub struct Dl {
    pub dlmopen: unsafe extern "C" fn(c_long, *const c_char, c_int) -> *mut c_void,
    pub dlsym: unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void,
    pub dlerror: unsafe extern "C" fn() -> *const c_char,
}

/// A way to reach the program's dynamic linker.
pub trait Linker {
    fn functions() -> Dl;
}

pub extern "C" fn target_of<L: Linker>(index: usize) -> usize {
    let known = &targets()[index];
    if known.load(Ordering::Acquire) == 0 {
        known.store(look_up(&L::functions(), exports()[index].target.get()), Ordering::Release);
    }
    known.load(Ordering::Acquire)
}

#[cold]
fn look_up(dl: &Dl, name: &CStr) -> usize {
    // SAFETY: the strings are terminated, the handle is checked, and `dlerror` has a message after a failure.
    unsafe {
        // Sanitizers wrap `dlopen`, which would make `$ORIGIN` their folder; they leave `dlmopen` alone.
        let drivers = (dl.dlmopen)(LM_ID_BASE, DRIVERS.as_ptr(), RTLD_NOW);
        let address = if drivers.is_null() { drivers } else { (dl.dlsym)(drivers, name.as_ptr()) };
        if address.is_null() {
            die(&[b"cannot call ", name.to_bytes(), b": ", CStr::from_ptr((dl.dlerror)()).to_bytes()]);
        }
        address as usize
    }
}
