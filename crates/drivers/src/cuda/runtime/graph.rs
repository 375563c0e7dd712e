//! Graphs as a whole: their shape, their instances, their memory and the objects that they own.

use super::prelude::*;

same_as_driver! {
    cudaGraphCreate = cuGraphCreate(graph: *mut CUgraph, flags: u32);
    cudaGraphClone = cuGraphClone(clone: *mut CUgraph, graph: CUgraph);
    cudaGraphDestroy = cuGraphDestroy(graph: CUgraph);
    cudaGraphDebugDotPrint = cuGraphDebugDotPrint(graph: CUgraph, path: *const c_char, flags: u32);

    cudaGraphGetNodes = cuGraphGetNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize);
    cudaGraphGetRootNodes = cuGraphGetRootNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize);
    cudaGraphGetEdges = cuGraphGetEdges_v2(
        graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
    );
    cudaGraphAddDependencies = cuGraphAddDependencies_v2(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize,
    );
    cudaGraphRemoveDependencies = cuGraphRemoveDependencies_v2(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize,
    );
    cudaGraphNodeGetDependencies = cuGraphNodeGetDependencies_v2(
        node: CUgraphNode, nodes: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
    );
    cudaGraphNodeGetDependentNodes = cuGraphNodeGetDependentNodes_v2(
        node: CUgraphNode, nodes: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
    );
    cudaGraphNodeGetType = cuGraphNodeGetType(node: CUgraphNode, kind: *mut u32);
    cudaGraphNodeFindInClone = cuGraphNodeFindInClone(found: *mut CUgraphNode, original: CUgraphNode, clone: CUgraph);
    cudaGraphDestroyNode = cuGraphDestroyNode(node: CUgraphNode);

    cudaGraphInstantiate = cuGraphInstantiateWithFlags(exec: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cudaGraphInstantiateWithFlags = cuGraphInstantiateWithFlags(exec: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cudaGraphInstantiateWithParams, cudaGraphInstantiateWithParams_ptsz = cuGraphInstantiateWithParams(
        exec: *mut CUgraphExec, graph: CUgraph, parameters: *mut CUDA_GRAPH_INSTANTIATE_PARAMS,
    );
    cudaGraphExecGetFlags = cuGraphExecGetFlags(exec: CUgraphExec, flags: *mut u64);
    cudaGraphExecUpdate =
        cuGraphExecUpdate_v2(exec: CUgraphExec, graph: CUgraph, result: *mut CUgraphExecUpdateResultInfo);
    cudaGraphExecDestroy = cuGraphExecDestroy(exec: CUgraphExec);
    cudaGraphNodeGetEnabled = cuGraphNodeGetEnabled(exec: CUgraphExec, node: CUgraphNode, is_enabled: *mut u32);
    cudaGraphNodeSetEnabled = cuGraphNodeSetEnabled(exec: CUgraphExec, node: CUgraphNode, is_enabled: u32);
    cudaGraphUpload, cudaGraphUpload_ptsz = cuGraphUpload(exec: CUgraphExec, stream: CUstream);
    cudaGraphLaunch, cudaGraphLaunch_ptsz = cuGraphLaunch(exec: CUgraphExec, stream: CUstream);

    cudaDeviceGraphMemTrim = cuDeviceGraphMemTrim(device: i32);
    cudaDeviceGetGraphMemAttribute = cuDeviceGetGraphMemAttribute(device: i32, attribute: u32, value: *mut c_void);
    cudaDeviceSetGraphMemAttribute = cuDeviceSetGraphMemAttribute(device: i32, attribute: u32, value: *mut c_void);

    cudaUserObjectCreate =
        cuUserObjectCreate(object: *mut CUuserObject, data: *mut c_void, destroy: CUhostFn, count: u32, flags: u32);
    cudaUserObjectRetain = cuUserObjectRetain(object: CUuserObject, count: u32);
    cudaUserObjectRelease = cuUserObjectRelease(object: CUuserObject, count: u32);
    cudaGraphRetainUserObject = cuGraphRetainUserObject(graph: CUgraph, object: CUuserObject, count: u32, flags: u32);
    cudaGraphReleaseUserObject = cuGraphReleaseUserObject(graph: CUgraph, object: CUuserObject, count: u32);
}
