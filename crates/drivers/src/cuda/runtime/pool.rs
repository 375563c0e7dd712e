//! Stream-ordered memory and its pools.

use super::prelude::*;

same_as_driver! {
    cudaMallocAsync, cudaMallocAsync_ptsz = cuMemAllocAsync(address: *mut CUdeviceptr, bytes: usize, stream: CUstream);
    cudaMallocFromPoolAsync, cudaMallocFromPoolAsync_ptsz =
        cuMemAllocFromPoolAsync(address: *mut CUdeviceptr, bytes: usize, pool: CUmemoryPool, stream: CUstream);
    cudaFreeAsync, cudaFreeAsync_ptsz = cuMemFreeAsync(address: CUdeviceptr, stream: CUstream);

    cudaDeviceGetDefaultMemPool = cuDeviceGetDefaultMemPool(pool: *mut CUmemoryPool, device: i32);
    cudaDeviceGetMemPool = cuDeviceGetMemPool(pool: *mut CUmemoryPool, device: i32);
    cudaDeviceSetMemPool = cuDeviceSetMemPool(device: i32, pool: CUmemoryPool);
    cudaMemGetDefaultMemPool = cuMemGetDefaultMemPool(pool: *mut CUmemoryPool, at: *const CUmemLocation, kind: u32);
    cudaMemGetMemPool = cuMemGetMemPool(pool: *mut CUmemoryPool, at: *const CUmemLocation, kind: u32);
    cudaMemSetMemPool = cuMemSetMemPool(at: *const CUmemLocation, kind: u32, pool: CUmemoryPool);

    cudaMemPoolCreate = cuMemPoolCreate(pool: *mut CUmemoryPool, properties: *const CUmemPoolProps);
    cudaMemPoolDestroy = cuMemPoolDestroy(pool: CUmemoryPool);
    cudaMemPoolTrimTo = cuMemPoolTrimTo(pool: CUmemoryPool, bytes: usize);
    cudaMemPoolGetAttribute = cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: u32, value: *mut c_void);
    cudaMemPoolSetAttribute = cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: u32, value: *mut c_void);
    cudaMemPoolGetAccess = cuMemPoolGetAccess(flags: *mut u32, pool: CUmemoryPool, from: *const CUmemLocation);
    cudaMemPoolSetAccess = cuMemPoolSetAccess(pool: CUmemoryPool, access: *const CUmemAccessDesc, count: usize);
}
