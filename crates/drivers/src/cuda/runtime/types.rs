//! Types that several areas of the runtime API share. Each has the layout of its namesake in the headers.
//! Handles, and structures that are laid out as the driver's, use the driver's types.

use crate::cuda::driver::CUdeviceptr;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct dim3(pub [u32; 3]);

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct cudaExtent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct cudaPitchedPtr {
    pub address: CUdeviceptr,
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

/// How a program names a kernel or a device variable: by the address of its stand-in on the host.
/// A kernel may also be named by a handle.
pub type HostAddress = usize;

passed_by_value!(dim3, cudaExtent, cudaPitchedPtr);
