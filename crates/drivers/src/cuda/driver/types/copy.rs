//! Descriptions of copies and fills. The source's and the target's fields are alike, so they share a structure here.

use super::{CUarray, CUcontext, CUdeviceptr, CUmemLocation};

pub const CU_MEMORYTYPE_HOST: u32 = 1;
pub const CU_MEMORYTYPE_DEVICE: u32 = 2;
pub const CU_MEMORYTYPE_ARRAY: u32 = 3;
pub const CU_MEMORYTYPE_UNIFIED: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CopySide2D {
    pub x_bytes: usize,
    pub y: usize,
    pub memory_type: u32,
    pub host: u64,
    /// Also for unified addresses.
    pub device: CUdeviceptr,
    pub array: CUarray,
    pub pitch: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_MEMCPY2D {
    pub source: CopySide2D,
    pub target: CopySide2D,
    pub width_bytes: usize,
    pub height: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CopySide3D {
    pub x_bytes: usize,
    pub y: usize,
    pub z: usize,
    pub level: usize,
    pub memory_type: u32,
    pub host: u64,
    /// Also for unified addresses.
    pub device: CUdeviceptr,
    pub array: CUarray,
    /// Only in a peer copy.
    pub context: CUcontext,
    pub pitch: usize,
    pub height: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_MEMCPY3D {
    pub source: CopySide3D,
    pub target: CopySide3D,
    pub width_bytes: usize,
    pub height: usize,
    pub depth: usize,
}

pub type CUDA_MEMCPY3D_PEER = CUDA_MEMCPY3D;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUmemcpyAttributes {
    pub source_access_order: u32,
    pub source_hint: CUmemLocation,
    pub target_hint: CUmemLocation,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUmemcpy3DOperand {
    /// 1 for a pointer, 2 for an array.
    pub kind: u32,
    /// The pointer or the array's handle.
    pub base: u64,
    /// A pointer's row length and layer height, or the offset in an array; all in elements.
    pub geometry: [usize; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_MEMCPY3D_BATCH_OP {
    pub source: CUmemcpy3DOperand,
    pub target: CUmemcpy3DOperand,
    pub extent: [usize; 3],
    pub source_access_order: u32,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_MEMSET_NODE_PARAMS {
    pub target: CUdeviceptr,
    pub pitch: usize,
    pub value: u32,
    pub element_bytes: u32,
    pub width: usize,
    pub height: usize,
}
