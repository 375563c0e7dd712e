//! Versions, and the driver's entry points by name.

use super::error::enter;
use super::prelude::*;

/// As `major * 1000 + minor * 10`.
const RUNTIME_VERSION: i32 = 13000;

same_as_driver! {
    cudaDriverGetVersion = cuDriverGetVersion(version: *mut i32);
}

entry_points!(
    fn cudaRuntimeGetVersion(version: Out<i32>) {
        version.set(RUNTIME_VERSION);
        Ok(())
    }

    #[per_thread(cudaGetDriverEntryPoint_ptsz)]
    fn cudaGetDriverEntryPoint(name: *const c_char, out: *mut *mut c_void, flags: u64, status: *mut u32) {
        driver!(cuGetProcAddress_v2(name, out, RUNTIME_VERSION, flags, status))
    }

    #[per_thread(cudaGetDriverEntryPointByVersion_ptsz)]
    fn cudaGetDriverEntryPointByVersion(
        name: *const c_char,
        out: *mut *mut c_void,
        version: i32,
        flags: u64,
        status: *mut u32,
    ) {
        driver!(cuGetProcAddress_v2(name, out, version, flags, status))
    }
);
