//! Thin C interfaces over the device. They are all in one library, so that mixed calls see one state.

#[macro_use]
pub mod ffi;
mod checking;
pub mod cuda;
mod device;
mod kept_files;
mod nvml;
mod opencl;
mod recording;
mod vulkan;
