//! The shared libraries of this process.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::LazyLock;

/// The file that a piece of code was loaded from. The text lasts while that stays loaded.
fn file_of<'a>(code: *const c_void) -> Option<&'a CStr> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` takes any address, and leaves either a null name or a terminated one.
    unsafe {
        libc::dladdr(code, info.as_mut_ptr());
        let name = info.assume_init().dli_fname;
        (!name.is_null()).then(|| CStr::from_ptr(name))
    }
}

/// An entry point of this very library.
pub fn own_symbol(name: &CStr) -> Option<NonNull<c_void>> {
    static LIBRARY: LazyLock<Option<usize>> = LazyLock::new(|| {
        let file = file_of(own_symbol as *const c_void)?;
        // SAFETY: with this flag nothing is loaded, so no constructor runs.
        let library = unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        NonNull::new(library).map(|library| library.as_ptr() as usize)
    });
    // SAFETY: the library is never closed.
    NonNull::new(unsafe { libc::dlsym((*LIBRARY)? as _, name.as_ptr()) })
}

/// The files whose code is on this thread's stack, innermost first.
pub fn callers() -> Vec<String> {
    let mut frames = [std::ptr::null_mut(); 32];
    // SAFETY: the length is the array's own.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    let files = frames[..count as usize].iter().filter_map(|&frame| file_of(frame));
    files.map(|file| file.to_string_lossy().into_owned()).collect()
}
