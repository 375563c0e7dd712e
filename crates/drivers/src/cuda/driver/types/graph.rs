//! Descriptions of graph nodes.

use std::ffi::c_void;

use super::*;

pub const CU_GRAPH_NODE_TYPE_KERNEL: u32 = 0;
pub const CU_GRAPH_NODE_TYPE_MEMCPY: u32 = 1;
pub const CU_GRAPH_NODE_TYPE_MEMSET: u32 = 2;
pub const CU_GRAPH_NODE_TYPE_HOST: u32 = 3;
pub const CU_GRAPH_NODE_TYPE_GRAPH: u32 = 4;
pub const CU_GRAPH_NODE_TYPE_EMPTY: u32 = 5;
pub const CU_GRAPH_NODE_TYPE_WAIT_EVENT: u32 = 6;
pub const CU_GRAPH_NODE_TYPE_EVENT_RECORD: u32 = 7;
pub const CU_GRAPH_NODE_TYPE_MEM_ALLOC: u32 = 10;
pub const CU_GRAPH_NODE_TYPE_MEM_FREE: u32 = 11;
pub const CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: u32 = 12;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_KERNEL_NODE_PARAMS {
    pub function: CUfunction,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub parameters: *mut *mut c_void,
    pub extra: *mut *mut c_void,
    /// Used when `function` is null.
    pub kernel: CUkernel,
    pub context: CUcontext,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_MEMCPY_NODE_PARAMS {
    pub flags: i32,
    pub reserved: i32,
    pub context: CUcontext,
    pub copy: CUDA_MEMCPY3D,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_HOST_NODE_PARAMS {
    pub function: CUhostFn,
    pub data: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_CHILD_GRAPH_NODE_PARAMS {
    pub graph: CUgraph,
    pub ownership: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_MEM_ALLOC_NODE_PARAMS {
    pub pool: CUmemPoolProps,
    pub access: *const CUmemAccessDesc,
    pub access_count: usize,
    pub bytes: usize,
    pub address: CUdeviceptr,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_BATCH_MEM_OP_NODE_PARAMS {
    pub context: CUcontext,
    pub count: u32,
    pub operations: *const CUstreamBatchMemOpParams,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CUgraphNodeParams {
    pub kind: u32,
    pub reserved0: [i32; 3],
    pub of: NodeParams,
    pub reserved2: i64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union NodeParams {
    pub reserved1: [i64; 29],
    pub kernel: CUDA_KERNEL_NODE_PARAMS,
    pub copy: CUDA_MEMCPY_NODE_PARAMS,
    pub fill: CUDA_MEMSET_NODE_PARAMS,
    pub host: CUDA_HOST_NODE_PARAMS,
    pub child: CUDA_CHILD_GRAPH_NODE_PARAMS,
    pub event: CUevent,
    pub allocate: CUDA_MEM_ALLOC_NODE_PARAMS,
    pub free: CUdeviceptr,
    pub memory_operations: CUDA_BATCH_MEM_OP_NODE_PARAMS,
}

/// Ports and the kind of dependency. All zero is an ordinary edge.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CUgraphEdgeData(pub [u8; 8]);

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_GRAPH_INSTANTIATE_PARAMS {
    pub flags: u64,
    pub upload_stream: CUstream,
    pub error_node: CUgraphNode,
    pub result: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUgraphExecUpdateResultInfo {
    pub result: u32,
    pub error_node: CUgraphNode,
    pub error_from_node: CUgraphNode,
}

/// Before CUDA 12.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_KERNEL_NODE_PARAMS_v1 {
    pub function: CUfunction,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub parameters: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}

impl From<&CUDA_KERNEL_NODE_PARAMS_v1> for CUDA_KERNEL_NODE_PARAMS {
    fn from(old: &CUDA_KERNEL_NODE_PARAMS_v1) -> Self {
        let &CUDA_KERNEL_NODE_PARAMS_v1 { function, grid, block, shared_bytes, parameters, extra } = old;
        Self {
            function,
            grid,
            block,
            shared_bytes,
            parameters,
            extra,
            kernel: CUkernel::NULL,
            context: CUcontext::NULL,
        }
    }
}

impl From<CUDA_KERNEL_NODE_PARAMS> for CUDA_KERNEL_NODE_PARAMS_v1 {
    fn from(new: CUDA_KERNEL_NODE_PARAMS) -> Self {
        let CUDA_KERNEL_NODE_PARAMS { function, grid, block, shared_bytes, parameters, extra, .. } = new;
        Self { function, grid, block, shared_bytes, parameters, extra }
    }
}
