//! `cudaDeviceProp`. After the device's identity it is a row of attributes, which differs between versions.

use super::prelude::attribute::*;
use super::prelude::*;
use Field::*;

pub const BYTES: usize = 1008;
pub const CUDA_12_BYTES: usize = 1032;

const NAME_BYTES: usize = 256;
/// An identity that only Windows has, and its mask.
const LUID_BYTES: usize = 12;

#[derive(Clone, Copy)]
pub enum Layout {
    Cuda12,
    Cuda13,
}

/// An attribute as an `int`, as a `size_t`, or as an `int` that only one version has.
#[derive(Clone, Copy)]
enum Field {
    Int(u32),
    Size(u32),
    Only12(u32),
    Only13(u32),
}

pub fn write<const N: usize>(out: Out<[u8; N]>, device: CUdevice, layout: Layout) -> Result {
    let mut bytes = vec![0; NAME_BYTES];
    driver!(cuDeviceGetName(bytes.as_mut_ptr().cast(), NAME_BYTES as i32, device))?;
    bytes.extend(query!(cuDeviceGetUuid_v2(device))?.0);
    bytes.extend([0; LUID_BYTES]);
    append(&mut bytes, &query!(cuDeviceTotalMem_v2(device))?.to_ne_bytes());
    let value = |attribute| query!(cuDeviceGetAttribute(attribute, device));
    for &field in FIELDS {
        match (field, layout) {
            (Only12(_), Layout::Cuda13) | (Only13(_), Layout::Cuda12) => {}
            (Int(id) | Only12(id) | Only13(id), _) => append(&mut bytes, &value(id)?.to_ne_bytes()),
            (Size(id), _) => append(&mut bytes, &(value(id)? as usize).to_ne_bytes()),
        }
    }
    let mut properties = [0; N];
    properties[..bytes.len()].copy_from_slice(&bytes);
    out.set(properties);
    Ok(())
}

/// C aligns a number to its size.
fn append(bytes: &mut Vec<u8>, number: &[u8]) {
    bytes.resize(bytes.len().next_multiple_of(number.len()), 0);
    bytes.extend(number);
}

const FIELDS: &[Field] = &[
    Size(MAX_SHARED_MEMORY_PER_BLOCK),
    Int(MAX_REGISTERS_PER_BLOCK),
    Int(WARP_SIZE),
    Size(MAX_PITCH),
    Int(MAX_THREADS_PER_BLOCK),
    Int(MAX_BLOCK_DIM_X),
    Int(MAX_BLOCK_DIM_Y),
    Int(MAX_BLOCK_DIM_Z),
    Int(MAX_GRID_DIM_X),
    Int(MAX_GRID_DIM_Y),
    Int(MAX_GRID_DIM_Z),
    Only12(CLOCK_RATE),
    Size(TOTAL_CONSTANT_MEMORY),
    Int(COMPUTE_CAPABILITY_MAJOR),
    Int(COMPUTE_CAPABILITY_MINOR),
    Size(TEXTURE_ALIGNMENT),
    Size(TEXTURE_PITCH_ALIGNMENT),
    Only12(GPU_OVERLAP),
    Int(MULTIPROCESSOR_COUNT),
    Only12(KERNEL_EXEC_TIMEOUT),
    Int(INTEGRATED),
    Int(CAN_MAP_HOST_MEMORY),
    Only12(COMPUTE_MODE),
    Int(MAXIMUM_TEXTURE1D_WIDTH),
    Int(MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH),
    Only12(MAXIMUM_TEXTURE1D_LINEAR_WIDTH),
    Int(MAXIMUM_TEXTURE2D_WIDTH),
    Int(MAXIMUM_TEXTURE2D_HEIGHT),
    Int(MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH),
    Int(MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT),
    Int(MAXIMUM_TEXTURE2D_LINEAR_WIDTH),
    Int(MAXIMUM_TEXTURE2D_LINEAR_HEIGHT),
    Int(MAXIMUM_TEXTURE2D_LINEAR_PITCH),
    Int(MAXIMUM_TEXTURE2D_GATHER_WIDTH),
    Int(MAXIMUM_TEXTURE2D_GATHER_HEIGHT),
    Int(MAXIMUM_TEXTURE3D_WIDTH),
    Int(MAXIMUM_TEXTURE3D_HEIGHT),
    Int(MAXIMUM_TEXTURE3D_DEPTH),
    Int(MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE),
    Int(MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE),
    Int(MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE),
    Int(MAXIMUM_TEXTURECUBEMAP_WIDTH),
    Int(MAXIMUM_TEXTURE1D_LAYERED_WIDTH),
    Int(MAXIMUM_TEXTURE1D_LAYERED_LAYERS),
    Int(MAXIMUM_TEXTURE2D_LAYERED_WIDTH),
    Int(MAXIMUM_TEXTURE2D_LAYERED_HEIGHT),
    Int(MAXIMUM_TEXTURE2D_LAYERED_LAYERS),
    Int(MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH),
    Int(MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS),
    Int(MAXIMUM_SURFACE1D_WIDTH),
    Int(MAXIMUM_SURFACE2D_WIDTH),
    Int(MAXIMUM_SURFACE2D_HEIGHT),
    Int(MAXIMUM_SURFACE3D_WIDTH),
    Int(MAXIMUM_SURFACE3D_HEIGHT),
    Int(MAXIMUM_SURFACE3D_DEPTH),
    Int(MAXIMUM_SURFACE1D_LAYERED_WIDTH),
    Int(MAXIMUM_SURFACE1D_LAYERED_LAYERS),
    Int(MAXIMUM_SURFACE2D_LAYERED_WIDTH),
    Int(MAXIMUM_SURFACE2D_LAYERED_HEIGHT),
    Int(MAXIMUM_SURFACE2D_LAYERED_LAYERS),
    Int(MAXIMUM_SURFACECUBEMAP_WIDTH),
    Int(MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH),
    Int(MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS),
    Size(SURFACE_ALIGNMENT),
    Int(CONCURRENT_KERNELS),
    Int(ECC_ENABLED),
    Int(PCI_BUS_ID),
    Int(PCI_DEVICE_ID),
    Int(PCI_DOMAIN_ID),
    Int(TCC_DRIVER),
    Int(ASYNC_ENGINE_COUNT),
    Int(UNIFIED_ADDRESSING),
    Only12(MEMORY_CLOCK_RATE),
    Int(GLOBAL_MEMORY_BUS_WIDTH),
    Int(L2_CACHE_SIZE),
    Int(MAX_PERSISTING_L2_CACHE_SIZE),
    Int(MAX_THREADS_PER_MULTIPROCESSOR),
    Int(STREAM_PRIORITIES_SUPPORTED),
    Int(GLOBAL_L1_CACHE_SUPPORTED),
    Int(LOCAL_L1_CACHE_SUPPORTED),
    Size(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
    Int(MAX_REGISTERS_PER_MULTIPROCESSOR),
    Int(MANAGED_MEMORY),
    Int(MULTI_GPU_BOARD),
    Int(MULTI_GPU_BOARD_GROUP_ID),
    Int(HOST_NATIVE_ATOMIC_SUPPORTED),
    Only12(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
    Int(PAGEABLE_MEMORY_ACCESS),
    Int(CONCURRENT_MANAGED_ACCESS),
    Int(COMPUTE_PREEMPTION_SUPPORTED),
    Int(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM),
    Int(COOPERATIVE_LAUNCH),
    Only12(COOPERATIVE_MULTI_DEVICE_LAUNCH),
    Size(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    Int(PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES),
    Int(DIRECT_MANAGED_MEM_ACCESS_FROM_HOST),
    Int(MAX_BLOCKS_PER_MULTIPROCESSOR),
    Int(MAX_ACCESS_POLICY_WINDOW_SIZE),
    Size(RESERVED_SHARED_MEMORY_PER_BLOCK),
    Int(HOST_REGISTER_SUPPORTED),
    Int(SPARSE_CUDA_ARRAY_SUPPORTED),
    Int(READ_ONLY_HOST_REGISTER_SUPPORTED),
    Int(TIMELINE_SEMAPHORE_INTEROP_SUPPORTED),
    Int(MEMORY_POOLS_SUPPORTED),
    Int(GPU_DIRECT_RDMA_SUPPORTED),
    Int(GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS),
    Int(GPU_DIRECT_RDMA_WRITES_ORDERING),
    Int(MEMPOOL_SUPPORTED_HANDLE_TYPES),
    Int(DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED),
    Int(IPC_EVENT_SUPPORTED),
    Int(CLUSTER_LAUNCH),
    Int(UNIFIED_FUNCTION_POINTERS),
    Only13(NUMA_CONFIG),
    Only13(NUMA_ID),
    Only13(MPS_ENABLED),
    Only13(HOST_NUMA_ID),
    Only13(GPU_PCI_DEVICE_ID),
    Only13(GPU_PCI_SUBSYSTEM_ID),
    Only13(HOST_NUMA_MULTINODE_IPC_SUPPORTED),
];
