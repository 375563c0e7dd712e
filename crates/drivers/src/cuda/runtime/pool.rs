//! Stream-ordered memory and its pools.

use super::memory::allocate;
use super::prelude::*;

same_as_driver! {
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

entry_points!(
    #[per_thread(cudaMallocAsync_ptsz)]
    fn cudaMallocAsync(out: Out<CUdeviceptr>, bytes: usize, stream: CUstream) {
        allocate(out, bytes, || query!(cuMemAllocAsync(bytes, stream)))
    }

    #[per_thread(cudaMallocFromPoolAsync_ptsz)]
    fn cudaMallocFromPoolAsync(out: Out<CUdeviceptr>, bytes: usize, pool: CUmemoryPool, stream: CUstream) {
        allocate(out, bytes, || query!(cuMemAllocFromPoolAsync(bytes, pool, stream)))
    }

    #[per_thread(cudaFreeAsync_ptsz)]
    fn cudaFreeAsync(address: CUdeviceptr, stream: CUstream) {
        if address == 0 { Ok(()) } else { driver!(cuMemFreeAsync(address, stream)) }
    }
);
