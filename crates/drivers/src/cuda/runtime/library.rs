//! Device code that a program loads while it runs.

use super::prelude::*;

same_as_driver! {
    cudaLibraryLoadData = cuLibraryLoadData(
        library: *mut CUlibrary, image: *const c_void,
        jit_options: *const u32, jit_values: *mut *mut c_void, jit_count: u32,
        options: *const u32, values: *mut *mut c_void, count: u32,
    );
    cudaLibraryLoadFromFile = cuLibraryLoadFromFile(
        library: *mut CUlibrary, path: *const c_char,
        jit_options: *const u32, jit_values: *mut *mut c_void, jit_count: u32,
        options: *const u32, values: *mut *mut c_void, count: u32,
    );
    cudaLibraryUnload = cuLibraryUnload(library: CUlibrary);
    cudaLibraryGetKernel = cuLibraryGetKernel(kernel: *mut CUkernel, library: CUlibrary, name: *const c_char);
    cudaLibraryGetKernelCount = cuLibraryGetKernelCount(count: *mut u32, library: CUlibrary);
    cudaLibraryEnumerateKernels = cuLibraryEnumerateKernels(kernels: *mut CUkernel, capacity: u32, library: CUlibrary);
    cudaLibraryGetGlobal =
        cuLibraryGetGlobal(address: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char);
    cudaLibraryGetManaged =
        cuLibraryGetManaged(address: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char);
}

entry_points!(
    fn cudaKernelSetAttributeForDevice(kernel: CUkernel, attribute: u32, value: i32, device: i32) {
        driver!(cuKernelSetAttribute(attribute, value, kernel, device))
    }
);
