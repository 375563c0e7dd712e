//! Where CUDA 12's runtime differs from CUDA 13's. `exports/cudart12.txt` gives `NAME__v12` to programs as `NAME`,
//! and points CUDA 12's other names at the CUDA 13 entry points that took their place.

use super::graph_node::{add_node, cudaGraphNodeParams};
use super::prelude::*;

/// The newest CUDA 12 whose entry points are all exported.
const RUNTIME_VERSION: i32 = 12090;

/// CUDA 12 names the host by a special ordinal.
fn location(device: i32) -> CUmemLocation {
    match device {
        CU_DEVICE_CPU => CUmemLocation { kind: CU_MEM_LOCATION_TYPE_HOST, id: 0 },
        id => CUmemLocation { kind: CU_MEM_LOCATION_TYPE_DEVICE, id },
    }
}

mod without_context {
    use super::super::device::enter;
    use super::super::properties;
    use super::*;

    entry_points!(
        fn cudaRuntimeGetVersion__v12(version: Out<i32>) {
            version.set(RUNTIME_VERSION);
            Ok(())
        }

        #[per_thread(cudaGetDriverEntryPoint_ptsz__v12)]
        fn cudaGetDriverEntryPoint__v12(name: *const c_char, out: *mut *mut c_void, flags: u64, status: *mut u32) {
            driver!(cuGetProcAddress_v2(name, out, RUNTIME_VERSION, flags, status))
        }

        fn cudaGetDeviceProperties_v2(out: Out<[u8; properties::CUDA_12_BYTES]>, device: i32) {
            properties::write(out, device, properties::Layout::Cuda12)
        }

        /// The device has doubles, so there is nothing to convert.
        #[also(cudaSetDoubleForHost)]
        fn cudaSetDoubleForDevice(_value: Out<f64>) {
            Ok(())
        }
    );
}

same_as_driver! {
    cudaMemcpyBatchAsync__v12, cudaMemcpyBatchAsync_ptsz__v12 = cuMemcpyBatchAsync(
        targets: *const CUdeviceptr, sources: *const CUdeviceptr, sizes: *const usize, count: usize,
        attributes: *const CUmemcpyAttributes, firsts: *const usize, attribute_count: usize,
        failed: *mut usize, stream: CUstream,
    );
    cudaMemcpy3DBatchAsync__v12, cudaMemcpy3DBatchAsync_ptsz__v12 = cuMemcpy3DBatchAsync(
        count: usize, copies: *const CUDA_MEMCPY3D_BATCH_OP, failed: *mut usize, flags: u64, stream: CUstream,
    );
}

entry_points!(
    fn cudaMemAdvise__v12(address: CUdeviceptr, bytes: usize, advice: u32, device: i32) {
        driver!(cuMemAdvise_v2(address, bytes, advice, location(device)))
    }

    #[per_thread(cudaMemPrefetchAsync_ptsz__v12)]
    fn cudaMemPrefetchAsync__v12(address: CUdeviceptr, bytes: usize, device: i32, stream: CUstream) {
        driver!(cuMemPrefetchAsync_v2(address, bytes, location(device), 0, stream))
    }

    #[per_thread(cudaStreamGetCaptureInfo_ptsz__v12)]
    fn cudaStreamGetCaptureInfo__v12(stream: CUstream, status: *mut u32, id: *mut u64) {
        driver!(cuStreamGetCaptureInfo_v3(stream, status, id, null_mut(), null_mut(), null_mut(), null_mut()))
    }

    #[per_thread(cudaStreamGetCaptureInfo_v2_ptsz)]
    fn cudaStreamGetCaptureInfo_v2(
        stream: CUstream,
        status: *mut u32,
        id: *mut u64,
        graph: *mut CUgraph,
        after: *mut *const CUgraphNode,
        count: *mut usize,
    ) {
        driver!(cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, null_mut(), count))
    }

    #[per_thread(cudaStreamUpdateCaptureDependencies_ptsz__v12)]
    fn cudaStreamUpdateCaptureDependencies__v12(stream: CUstream, after: *const CUgraphNode, count: usize, flags: u32) {
        driver!(cuStreamUpdateCaptureDependencies_v2(stream, after, null(), count, flags))
    }

    fn cudaGraphGetEdges__v12(graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, count: *mut usize) {
        driver!(cuGraphGetEdges_v2(graph, from, to, null_mut(), count))
    }

    fn cudaGraphAddDependencies__v12(graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, count: usize) {
        driver!(cuGraphAddDependencies_v2(graph, from, to, null(), count))
    }

    fn cudaGraphRemoveDependencies__v12(
        graph: CUgraph,
        from: *const CUgraphNode,
        to: *const CUgraphNode,
        count: usize,
    ) {
        driver!(cuGraphRemoveDependencies_v2(graph, from, to, null(), count))
    }

    fn cudaGraphNodeGetDependencies__v12(node: CUgraphNode, nodes: *mut CUgraphNode, count: *mut usize) {
        driver!(cuGraphNodeGetDependencies_v2(node, nodes, null_mut(), count))
    }

    fn cudaGraphNodeGetDependentNodes__v12(node: CUgraphNode, nodes: *mut CUgraphNode, count: *mut usize) {
        driver!(cuGraphNodeGetDependentNodes_v2(node, nodes, null_mut(), count))
    }

    fn cudaGraphAddNode__v12(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        count: usize,
        parameters: Out<cudaGraphNodeParams>,
    ) {
        add_node(node, graph, after, null(), count, parameters)
    }
);
