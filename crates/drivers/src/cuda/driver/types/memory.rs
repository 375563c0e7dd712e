//! Descriptions of allocations and pools.

use super::CUdeviceptr;

pub const CU_POINTER_ATTRIBUTE_CONTEXT: u32 = 1;
pub const CU_POINTER_ATTRIBUTE_MEMORY_TYPE: u32 = 2;
pub const CU_POINTER_ATTRIBUTE_DEVICE_POINTER: u32 = 3;
pub const CU_POINTER_ATTRIBUTE_HOST_POINTER: u32 = 4;
pub const CU_POINTER_ATTRIBUTE_IS_MANAGED: u32 = 8;
pub const CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: u32 = 9;

pub const CU_MEM_LOCATION_TYPE_DEVICE: u32 = 1;
pub const CU_MEM_LOCATION_TYPE_HOST: u32 = 2;

pub const CU_MEM_ALLOCATION_TYPE_PINNED: u32 = 1;

pub const CU_MEM_ACCESS_READ: u32 = 1;
pub const CU_MEM_ACCESS_READ_WRITE: u32 = 3;

/// The host, where a device's ordinal is expected.
pub const CU_DEVICE_CPU: i32 = -1;
pub const CU_DEVICE_INVALID: i32 = -2;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CUmemLocation {
    pub kind: u32,
    pub id: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUmemAccessDesc {
    pub location: CUmemLocation,
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUmemPoolProps {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location: CUmemLocation,
    pub windows_only: usize,
    pub max_size: usize,
    pub usage: u16,
    pub reserved: [u16; 27],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUmemAllocationProp {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location: CUmemLocation,
    pub windows_only: usize,
    pub flags: [u8; 8],
}

/// One case of the C union is enough: the others leave fields unused.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUstreamBatchMemOpParams {
    pub operation: u32,
    pub address: CUdeviceptr,
    pub value: u64,
    pub flags: u32,
    pub reserved: [u64; 2],
}
