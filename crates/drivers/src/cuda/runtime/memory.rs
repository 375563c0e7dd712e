//! Device, pitched, pinned and managed memory.

use super::prelude::*;

/// The widest access that the pitch of `cudaMallocPitch` must suit.
const PITCH_ELEMENT_BYTES: u32 = 16;

const UNREGISTERED: u32 = 0;
const MANAGED: u32 = 3;

/// CUDA 13 adds only reserved fields, which are left alone.
#[repr(C)]
#[derive(Default)]
pub struct cudaPointerAttributes {
    kind: u32,
    device: i32,
    device_pointer: u64,
    host_pointer: u64,
}

/// Unlike the driver, the runtime answers a request for nothing with a null pointer.
fn allocate(out: Out<CUdeviceptr>, bytes: usize, from_driver: impl FnOnce() -> Result<CUdeviceptr>) -> Result {
    out.set(0);
    if bytes != 0 {
        out.set(from_driver()?);
    }
    Ok(())
}

fn allocate_pinned(out: Out<CUdeviceptr>, bytes: usize, flags: u32) -> Result {
    allocate(out, bytes, || query!(cuMemHostAlloc(bytes, flags)).map(|pointer| pointer as CUdeviceptr))
}

fn allocate_rows(width: usize, rows: usize) -> Result<(CUdeviceptr, usize)> {
    let (mut address, mut pitch) = (0, 0);
    if width != 0 && rows != 0 {
        driver!(cuMemAllocPitch_v2(&raw mut address, &raw mut pitch, width, rows, PITCH_ELEMENT_BYTES))?;
    }
    Ok((address, pitch))
}

same_as_driver! {
    cudaFree = cuMemFree_v2(address: CUdeviceptr);
    cudaFreeHost = cuMemFreeHost(pointer: *mut c_void);
    cudaMemGetInfo = cuMemGetInfo_v2(free: *mut usize, total: *mut usize);

    cudaHostRegister = cuMemHostRegister_v2(pointer: *mut c_void, bytes: usize, flags: u32);
    cudaHostUnregister = cuMemHostUnregister(pointer: *mut c_void);
    cudaHostGetDevicePointer = cuMemHostGetDevicePointer_v2(out: *mut CUdeviceptr, pointer: *mut c_void, flags: u32);
    cudaHostGetFlags = cuMemHostGetFlags(flags: *mut u32, pointer: *mut c_void);

    cudaMemAdvise = cuMemAdvise_v2(address: CUdeviceptr, bytes: usize, advice: u32, location: CUmemLocation);
    cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz =
        cuMemPrefetchAsync_v2(address: CUdeviceptr, bytes: usize, to: CUmemLocation, flags: u32, stream: CUstream);
    cudaMemPrefetchBatchAsync, cudaMemPrefetchBatchAsync_ptsz = cuMemPrefetchBatchAsync(
        addresses: *const CUdeviceptr, sizes: *const usize, count: usize,
        locations: *const CUmemLocation, firsts: *const usize, location_count: usize, flags: u64, stream: CUstream,
    );
    cudaMemDiscardAndPrefetchBatchAsync, cudaMemDiscardAndPrefetchBatchAsync_ptsz = cuMemDiscardAndPrefetchBatchAsync(
        addresses: *const CUdeviceptr, sizes: *const usize, count: usize,
        locations: *const CUmemLocation, firsts: *const usize, location_count: usize, flags: u64, stream: CUstream,
    );
    cudaMemDiscardBatchAsync, cudaMemDiscardBatchAsync_ptsz = cuMemDiscardBatchAsync(
        addresses: *const CUdeviceptr, sizes: *const usize, count: usize, flags: u64, stream: CUstream,
    );
    cudaStreamAttachMemAsync, cudaStreamAttachMemAsync_ptsz =
        cuStreamAttachMemAsync(stream: CUstream, address: CUdeviceptr, bytes: usize, flags: u32);
    cudaMemRangeGetAttribute =
        cuMemRangeGetAttribute(out: *mut c_void, capacity: usize, attribute: u32, address: CUdeviceptr, bytes: usize);
    cudaMemRangeGetAttributes = cuMemRangeGetAttributes(
        outs: *const *mut c_void, capacities: *const usize, attributes: *const u32, count: usize,
        address: CUdeviceptr, bytes: usize,
    );
}

entry_points!(
    fn cudaMalloc(out: Out<CUdeviceptr>, bytes: usize) {
        allocate(out, bytes, || query!(cuMemAlloc_v2(bytes)))
    }

    fn cudaMallocManaged(out: Out<CUdeviceptr>, bytes: usize, flags: u32) {
        allocate(out, bytes, || query!(cuMemAllocManaged(bytes, flags)))
    }

    fn cudaMallocHost(out: Out<CUdeviceptr>, bytes: usize) {
        allocate_pinned(out, bytes, 0)
    }

    fn cudaHostAlloc(out: Out<CUdeviceptr>, bytes: usize, flags: u32) {
        allocate_pinned(out, bytes, flags)
    }

    fn cudaMallocPitch(out: Out<CUdeviceptr>, pitch_out: Out<usize>, width: usize, height: usize) {
        let (address, pitch) = allocate_rows(width, height)?;
        out.set(address);
        pitch_out.set(pitch);
        Ok(())
    }

    fn cudaMalloc3D(out: Out<cudaPitchedPtr>, extent: cudaExtent) {
        let (address, pitch) = allocate_rows(extent.width, extent.height.saturating_mul(extent.depth))?;
        out.set(cudaPitchedPtr { address, pitch, width: extent.width, height: extent.height });
        Ok(())
    }

    fn cudaPointerGetAttributes(out: Out<cudaPointerAttributes>, address: CUdeviceptr) {
        let (mut found, mut is_managed) = (cudaPointerAttributes::default(), 0u32);
        let (attributes, places): (Vec<u32>, Vec<*mut c_void>) = [
            (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut found.kind).cast::<c_void>()),
            (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut found.device).cast()),
            (CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (&raw mut found.device_pointer).cast()),
            (CU_POINTER_ATTRIBUTE_HOST_POINTER, (&raw mut found.host_pointer).cast()),
            (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut is_managed).cast()),
        ]
        .into_iter()
        .unzip();
        driver!(cuPointerGetAttributes(attributes.len() as u32, attributes.as_ptr(), places.as_ptr(), address))?;
        out.set(match found.kind {
            UNREGISTERED => cudaPointerAttributes { host_pointer: address, ..found },
            _ if is_managed != 0 => cudaPointerAttributes { kind: MANAGED, ..found },
            _ => found,
        });
        Ok(())
    }
);
