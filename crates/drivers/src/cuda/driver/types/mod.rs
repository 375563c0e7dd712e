//! The types that cross the driver API. Each has the layout of its namesake in `cuda.h`; C enumerations are `u32`.

mod copy;
mod graph;
mod image;
mod launch;
mod memory;

pub use copy::*;
pub use graph::*;
pub use image::*;
pub use launch::*;
pub use memory::*;

use std::ffi::c_void;

use super::CUresult;
use crate::ffi::Handle;

pub type CUdevice = i32;
pub type CUdeviceptr = u64;
pub type CUtexObject = u64;
pub type CUsurfObject = u64;

macro_rules! handles {
    ($($name:ident: $kind:ident),* $(,)?) => {
        /// What handles point to, as far as C knows.
        pub mod kind {
            $(pub enum $kind {})*
        }
        $(pub type $name = Handle<kind::$kind>;)*
    };
}

handles! {
    CUarray: Array,
    CUcontext: Context,
    CUevent: Event,
    CUfunction: Function,
    CUgraph: Graph,
    CUgraphExec: GraphExec,
    CUgraphNode: GraphNode,
    CUkernel: Kernel,
    CUlibrary: Library,
    CUlinkState: LinkState,
    CUmemGenericAllocationHandle: PhysicalMemory,
    CUmemoryPool: MemoryPool,
    CUmipmappedArray: MipmappedArray,
    CUmodule: Module,
    CUstream: Stream,
    CUuserObject: UserObject,
}

pub const CU_STREAM_LEGACY: CUstream = CUstream::from_bits(1);
pub const CU_STREAM_PER_THREAD: CUstream = CUstream::from_bits(2);

pub type CUhostFn = Option<unsafe extern "C" fn(*mut c_void)>;
pub type CUstreamCallback = Option<unsafe extern "C" fn(CUstream, CUresult, *mut c_void)>;
pub type CUoccupancyB2DSize = Option<unsafe extern "C" fn(i32) -> usize>;

passed_by_value!(CUhostFn, CUstreamCallback, CUoccupancyB2DSize, CUmemLocation);

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CUuuid(pub [u8; 16]);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CUctxCreateParams {
    pub affinities: *const c_void,
    pub affinity_count: i32,
    pub graphics: *const c_void,
}
