//! Pinned and registered host memory. Kernels reach it at the host's own addresses.

use warploom_device::Buffer;
use warploom_device::memory::Kind;

use super::{Allocation, allocate, free};
use crate::cuda::driver::context::Context;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::capture;
use crate::ffi::host_memory;

/// With unified addresses, all pinned memory is mapped.
const MAPPED: u32 = 2;
const READ_ONLY: u32 = 8;

fn allocate_pinned(pointer: Out<*mut c_void>, size: usize, flags: u32) -> Result {
    CUresult::INVALID_VALUE.unless(flags < 8)?;
    pointer.set(if size == 0 { 0 } else { allocate(size, Kind::Pinned, flags | MAPPED)? } as _);
    Ok(())
}

fn holding(pointer: *mut c_void) -> Result<Arc<Allocation>> {
    Context::current()?;
    let allocation = Allocation::holding(pointer as u64).filter(|allocation| allocation.buffer.kind().is_on_host());
    Ok(allocation.ok_or(CUresult::INVALID_VALUE)?)
}

entry_points!(
    fn cuMemAllocHost_v2(pointer: Out<*mut c_void>, size: usize) {
        allocate_pinned(pointer, size, 0)
    }

    fn cuMemHostAlloc(pointer: Out<*mut c_void>, size: usize, flags: u32) {
        allocate_pinned(pointer, size, flags)
    }

    fn cuMemFreeHost(pointer: *mut c_void) {
        free(pointer as u64, |kind| kind == Kind::Pinned, CUresult::INVALID_VALUE)
    }

    #[also(cuMemHostRegister)]
    fn cuMemHostRegister_v2(pointer: *mut c_void, size: usize, flags: u32) {
        let context = Context::current()?;
        capture::forbid_unsafe_call()?;
        let (address, size, writable) = (pointer as u64, size as u64, flags & READ_ONLY == 0);
        CUresult::INVALID_VALUE
            .unless(size > 0 && flags < 16 && host_memory::is_accessible(address, size, writable))?;
        // SAFETY: the API has the program keep the range until it unregisters it.
        let buffer = unsafe { Buffer::register(context.work.device(), address, size, writable) };
        let buffer = buffer.map_err(|_| CUresult::HOST_MEMORY_ALREADY_REGISTERED)?;
        Allocation::new(buffer, context.handle, flags | MAPPED, None).hand_out();
        Ok(())
    }

    fn cuMemHostUnregister(pointer: *mut c_void) {
        CUresult::INVALID_VALUE.unless(!pointer.is_null())?;
        free(pointer as u64, |kind| matches!(kind, Kind::Registered { .. }), CUresult::HOST_MEMORY_NOT_REGISTERED)
    }

    fn cuMemHostGetDevicePointer_v2(address: Out<CUdeviceptr>, pointer: *mut c_void, flags: u32) {
        CUresult::INVALID_VALUE.unless(flags == 0)?;
        holding(pointer).map(|_| address.set(pointer as u64))
    }

    fn cuMemHostGetFlags(flags: Out<u32>, pointer: *mut c_void) {
        holding(pointer).map(|allocation| flags.set(allocation.flags))
    }
);
