//! The driver's private tables. They are undocumented, so they are refused.

use super::error::enter_anytime as enter;
use super::prelude::*;
use crate::ffi::{libraries, message};

/// Libraries that ask for a private table, and carry on without it.
const CONTENT_WITHOUT_TABLES: [&str; 3] = ["libnvrtc", "libnvJitLink", "libnvvm"];
/// The table that NVIDIA's runtime asks for at its first call, and cannot work without.
const RUNTIME_TABLE: [u8; 16] = 0x6bd5fb6c_5bf4_e74a_8987_d93912fd9df9_u128.to_be_bytes();

/// An error code is not enough here: a program that checks none would print wrong results and exit with 0.
fn end_for_want_of_our_runtime(file: &str) -> ! {
    // This flushes what the program has printed.
    message::print(b"");
    message::say(&format!(
        "{file} has its own copy of the CUDA runtime, which was not replaced with ours: it is stripped of its symbols \
         or older than CUDA 12, or the program was not started by `warploom run`. Link it with `-cudart shared`, or \
         do not strip it"
    ));
    // SAFETY: the call touches no memory. Exit handlers must not run, as they would enter that runtime while it starts.
    unsafe { libc::_exit(1) }
}

entry_points!(
    fn cuGetExportTable(table: Out<*const c_void>, id: &CUuuid) {
        table.set(std::ptr::null());
        let callers = libraries::callers();
        if callers.iter().any(|file| CONTENT_WITHOUT_TABLES.iter().any(|name| file.contains(name))) {
            return Err(CUresult::NOT_SUPPORTED.into());
        }
        let caller = callers.iter().find(|&file| Some(file) != callers.first()).map_or("the program", String::as_str);
        if id.0 == RUNTIME_TABLE {
            end_for_want_of_our_runtime(caller);
        }
        Err(CUresult::NOT_SUPPORTED.because(format!(
            "{caller} asks for the driver's private interface (cuGetExportTable), which is not implemented"
        )))
    }
);
