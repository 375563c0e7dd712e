//! The one platform, and how the loader finds it.

use std::sync::LazyLock;

use super::answer::{give_list, version};
use super::dispatch;
use super::prelude::*;

pub const NAME: &str = "warploom";
pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: &str = concat!("OpenCL 3.0 warploom ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = version(3, 0);
const EXTENSION: &str = "cl_khr_icd";

pub struct Platform;

impl Kind for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub fn handle() -> Handle<Platform> {
    static PLATFORM: LazyLock<Handle<Platform>> = LazyLock::new(|| Object::create(Platform).handle());
    *PLATFORM
}

/// A null one stands for ours.
pub fn check(platform: Handle<Platform>) -> Result {
    CL_INVALID_PLATFORM.unless(platform.is_null() || platform == handle())
}

calls! {
    fn clGetPlatformIDs(room: u32, platforms: OutList<Handle<Platform>>, count: Option<Out<u32>>) {
        give_list(vec![handle()], room, platforms, count)
    }

    fn clGetPlatformInfo(platform: Handle<Platform>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        check(platform)?;
        let answer = match name {
            CL_PLATFORM_PROFILE => Answer::text(PROFILE),
            CL_PLATFORM_VERSION => Answer::text(VERSION),
            CL_PLATFORM_NUMERIC_VERSION => Answer::of(NUMERIC_VERSION),
            CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => Answer::text(NAME),
            CL_PLATFORM_EXTENSIONS => Answer::text(EXTENSION),
            CL_PLATFORM_EXTENSIONS_WITH_VERSION => Answer::of((EXTENSION, version(1, 0))),
            CL_PLATFORM_HOST_TIMER_RESOLUTION => Answer::of(1u64),
            CL_PLATFORM_ICD_SUFFIX_KHR => Answer::text("WARPLOOM"),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    // The compiler is a process of its own, so nothing stays loaded.
    fn clUnloadPlatformCompiler(platform: Handle<Platform>) {
        platform.get().map(drop)
    }

    fn clUnloadCompiler() {
        Ok(())
    }
}

/// # Safety
/// The arguments are as for `clGetPlatformIDs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    room: u32,
    platforms: *mut Handle<Platform>,
    count: *mut u32,
) -> cl_int {
    // SAFETY: the contract is the same.
    unsafe { clGetPlatformIDs(room, platforms, count) }
}

/// # Safety
/// The name is null or terminated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *const () {
    // SAFETY: the caller vouches for it.
    let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) });
    name.and_then(|name| dispatch::extension_function(name.to_bytes())).unwrap_or_default()
}

pub unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: Handle<Platform>,
    name: *const c_char,
) -> *const () {
    // SAFETY: the contract is the same.
    if platform == handle() { unsafe { clGetExtensionFunctionAddress(name) } } else { std::ptr::null() }
}
