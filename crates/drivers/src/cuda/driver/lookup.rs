//! Finding entry points by name.

use std::ffi::CString;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::error::enter_anytime as enter;
use super::init::DRIVER_VERSION;
use super::prelude::*;
use crate::cuda::default_stream;
use crate::ffi::libraries;

const LEGACY_STREAM: u64 = 1;
const PER_THREAD_STREAM: u64 = 2;

const FOUND: u32 = 0;
const NO_SUCH_SYMBOL: u32 = 1;
const VERSION_TOO_OLD: u32 = 2;

/// For each function, the CUDA versions that brought its first form, its `_v2`, and so on.
static VERSIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("../../../exports/cuda_versions.txt").lines().filter_map(|line| line.split_once(' ')).collect()
});

fn find(name: &CStr, version: i32, per_thread: bool) -> Result<*mut c_void, u32> {
    let name = name.to_str().map_err(|_| NO_SUCH_SYMBOL)?;
    let versions = VERSIONS.get(name).ok_or(NO_SUCH_SYMBOL)?.split(' ').flat_map(str::parse);
    let form = match versions.take_while(|since: &i32| *since <= version).count() {
        0 => return Err(VERSION_TOO_OLD),
        1 => name.to_owned(),
        number => format!("{name}_v{number}"),
    };
    let suffixes: &[_] = if per_thread { &["_ptsz", "_ptds", ""] } else { &[""] };
    let found = suffixes.iter().find_map(|suffix| libraries::own_symbol(&CString::new(form.clone() + suffix).ok()?));
    Ok(found.ok_or(NO_SUCH_SYMBOL)?.as_ptr())
}

/// Returns the outcome of the search.
fn look_up(name: &CStr, address: Out<*mut c_void>, version: i32, flags: u64) -> Result<u32> {
    CUresult::INVALID_VALUE.unless(flags <= PER_THREAD_STREAM)?;
    // Bindings that were built for a later minor version ask with that number.
    CUresult::INVALID_VALUE.unless(version / 1000 <= DRIVER_VERSION / 1000)?;
    let per_thread = flags == PER_THREAD_STREAM || (flags != LEGACY_STREAM && default_stream::is_per_thread());
    let found = find(name, version, per_thread);
    address.set(found.unwrap_or_default());
    Ok(found.err().unwrap_or(FOUND))
}

entry_points!(
    fn cuGetProcAddress(name: &CStr, address: Out<*mut c_void>, version: i32, flags: u64) {
        CUresult::NOT_FOUND.unless(look_up(name, address, version, flags)? == FOUND)
    }

    #[per_thread(cuGetProcAddress_v2_ptsz)]
    fn cuGetProcAddress_v2(name: &CStr, address: Out<*mut c_void>, version: i32, flags: u64, status: Option<Out<u32>>) {
        let outcome = look_up(name, address, version, flags)?;
        status.inspect(|status| status.set(outcome));
        Ok(())
    }
);
