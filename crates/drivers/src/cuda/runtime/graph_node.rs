//! Adding, reading and changing graph nodes. Copy nodes are in `graph_copy.rs`.

use super::copy_request::cudaMemcpy3DParms;
use super::prelude::*;
use super::{context, function, launch};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaKernelNodeParams {
    kernel: HostAddress,
    grid: dim3,
    block: dim3,
    shared_bytes: u32,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
}

impl cudaKernelNodeParams {
    fn for_driver(&self) -> Result<CUDA_KERNEL_NODE_PARAMS> {
        let Self { kernel, grid: dim3(grid), block: dim3(block), shared_bytes, parameters, extra } = *self;
        let (function, kernel, context) = (function::resolve(kernel)?, CUkernel::NULL, CUcontext::NULL);
        Ok(CUDA_KERNEL_NODE_PARAMS { function, grid, block, shared_bytes, parameters, extra, kernel, context })
    }

    fn pass_to(&self, call: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> Result) -> Result {
        call(&self.for_driver()?).map_err(|error| launch::blame_shape(error, self.grid, self.block))
    }
}

/// The C type is laid out as the driver's, but for what it says of kernels and copies.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct cudaGraphNodeParams(CUgraphNodeParams);

#[repr(C)]
struct cudaMemcpyNodeParams {
    flags: i32,
    reserved: [i32; 3],
    copy: cudaMemcpy3DParms,
}

impl cudaGraphNodeParams {
    fn for_driver(&self) -> Result<CUgraphNodeParams> {
        let (own, mut node) = (&raw const self.0.of, self.0);
        match node.kind {
            CU_GRAPH_NODE_TYPE_KERNEL => {
                // SAFETY: the kind names the union's case, which is plain numbers.
                node.of.kernel = unsafe { &*own.cast::<cudaKernelNodeParams>() }.for_driver()?;
            }
            CU_GRAPH_NODE_TYPE_MEMCPY => {
                // SAFETY: as above.
                let cudaMemcpyNodeParams { flags, copy, .. } = unsafe { &*own.cast() };
                let (context, copy) = (context::current()?, copy.for_driver()?);
                node.of.copy = CUDA_MEMCPY_NODE_PARAMS { flags: *flags, reserved: 0, context, copy };
            }
            _ => {}
        }
        Ok(node)
    }
}

pub fn add_node(
    node: *mut CUgraphNode,
    graph: CUgraph,
    after: *const CUgraphNode,
    edges: *const CUgraphEdgeData,
    count: usize,
    parameters: Out<cudaGraphNodeParams>,
) -> Result {
    let mut passed = parameters.get().for_driver()?;
    driver!(cuGraphAddNode_v2(node, graph, after, edges, count, &raw mut passed))?;
    if passed.kind == CU_GRAPH_NODE_TYPE_MEM_ALLOC {
        // The driver has filled in the address.
        parameters.set(cudaGraphNodeParams(passed));
    }
    Ok(())
}

same_as_driver! {
    cudaGraphAddEmptyNode =
        cuGraphAddEmptyNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize);

    cudaGraphKernelNodeCopyAttributes = cuGraphKernelNodeCopyAttributes(target: CUgraphNode, source: CUgraphNode);
    cudaGraphKernelNodeGetAttribute =
        cuGraphKernelNodeGetAttribute(node: CUgraphNode, attribute: u32, value: *mut CUlaunchAttributeValue);
    cudaGraphKernelNodeSetAttribute =
        cuGraphKernelNodeSetAttribute(node: CUgraphNode, attribute: u32, value: *const CUlaunchAttributeValue);

    cudaGraphMemsetNodeGetParams = cuGraphMemsetNodeGetParams(node: CUgraphNode, fill: *mut CUDA_MEMSET_NODE_PARAMS);
    cudaGraphMemsetNodeSetParams = cuGraphMemsetNodeSetParams(node: CUgraphNode, fill: *const CUDA_MEMSET_NODE_PARAMS);

    cudaGraphAddHostNode = cuGraphAddHostNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        call: *const CUDA_HOST_NODE_PARAMS,
    );
    cudaGraphHostNodeGetParams = cuGraphHostNodeGetParams(node: CUgraphNode, call: *mut CUDA_HOST_NODE_PARAMS);
    cudaGraphHostNodeSetParams = cuGraphHostNodeSetParams(node: CUgraphNode, call: *const CUDA_HOST_NODE_PARAMS);
    cudaGraphExecHostNodeSetParams =
        cuGraphExecHostNodeSetParams(exec: CUgraphExec, node: CUgraphNode, call: *const CUDA_HOST_NODE_PARAMS);

    cudaGraphAddChildGraphNode = cuGraphAddChildGraphNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, child: CUgraph,
    );
    cudaGraphChildGraphNodeGetGraph = cuGraphChildGraphNodeGetGraph(node: CUgraphNode, child: *mut CUgraph);
    cudaGraphExecChildGraphNodeSetParams =
        cuGraphExecChildGraphNodeSetParams(exec: CUgraphExec, node: CUgraphNode, child: CUgraph);

    cudaGraphAddEventRecordNode = cuGraphAddEventRecordNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, event: CUevent,
    );
    cudaGraphEventRecordNodeGetEvent = cuGraphEventRecordNodeGetEvent(node: CUgraphNode, event: *mut CUevent);
    cudaGraphEventRecordNodeSetEvent = cuGraphEventRecordNodeSetEvent(node: CUgraphNode, event: CUevent);
    cudaGraphExecEventRecordNodeSetEvent =
        cuGraphExecEventRecordNodeSetEvent(exec: CUgraphExec, node: CUgraphNode, event: CUevent);

    cudaGraphAddEventWaitNode = cuGraphAddEventWaitNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, event: CUevent,
    );
    cudaGraphEventWaitNodeGetEvent = cuGraphEventWaitNodeGetEvent(node: CUgraphNode, event: *mut CUevent);
    cudaGraphEventWaitNodeSetEvent = cuGraphEventWaitNodeSetEvent(node: CUgraphNode, event: CUevent);
    cudaGraphExecEventWaitNodeSetEvent =
        cuGraphExecEventWaitNodeSetEvent(exec: CUgraphExec, node: CUgraphNode, event: CUevent);

    cudaGraphAddMemAllocNode = cuGraphAddMemAllocNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        allocation: *mut CUDA_MEM_ALLOC_NODE_PARAMS,
    );
    cudaGraphMemAllocNodeGetParams =
        cuGraphMemAllocNodeGetParams(node: CUgraphNode, allocation: *mut CUDA_MEM_ALLOC_NODE_PARAMS);
    cudaGraphAddMemFreeNode = cuGraphAddMemFreeNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, address: CUdeviceptr,
    );
    cudaGraphMemFreeNodeGetParams = cuGraphMemFreeNodeGetParams(node: CUgraphNode, address: *mut CUdeviceptr);
}

entry_points!(
    fn cudaGraphAddKernelNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        count: usize,
        launch: &cudaKernelNodeParams,
    ) {
        launch.pass_to(|launch| driver!(cuGraphAddKernelNode_v2(node, graph, after, count, launch)))
    }

    fn cudaGraphKernelNodeSetParams(node: CUgraphNode, launch: &cudaKernelNodeParams) {
        launch.pass_to(|launch| driver!(cuGraphKernelNodeSetParams_v2(node, launch)))
    }

    fn cudaGraphExecKernelNodeSetParams(exec: CUgraphExec, node: CUgraphNode, launch: &cudaKernelNodeParams) {
        launch.pass_to(|launch| driver!(cuGraphExecKernelNodeSetParams_v2(exec, node, launch)))
    }

    fn cudaGraphKernelNodeGetParams(node: CUgraphNode, out: Out<cudaKernelNodeParams>) {
        let mut found = CUDA_KERNEL_NODE_PARAMS::default();
        driver!(cuGraphKernelNodeGetParams_v2(node, &raw mut found))?;
        let CUDA_KERNEL_NODE_PARAMS { function, grid, block, shared_bytes, parameters, extra, .. } = found;
        let kernel = function::host_address(function);
        out.set(cudaKernelNodeParams { kernel, grid: dim3(grid), block: dim3(block), shared_bytes, parameters, extra });
        Ok(())
    }

    fn cudaGraphAddMemsetNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        count: usize,
        fill: *const CUDA_MEMSET_NODE_PARAMS,
    ) {
        driver!(cuGraphAddMemsetNode(node, graph, after, count, fill, context::current()?))
    }

    fn cudaGraphExecMemsetNodeSetParams(exec: CUgraphExec, node: CUgraphNode, fill: *const CUDA_MEMSET_NODE_PARAMS) {
        driver!(cuGraphExecMemsetNodeSetParams(exec, node, fill, context::current()?))
    }

    fn cudaGraphAddNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        after: *const CUgraphNode,
        edges: *const CUgraphEdgeData,
        count: usize,
        parameters: Out<cudaGraphNodeParams>,
    ) {
        add_node(node, graph, after, edges, count, parameters)
    }

    fn cudaGraphNodeSetParams(node: CUgraphNode, parameters: &cudaGraphNodeParams) {
        driver!(cuGraphNodeSetParams(node, &parameters.for_driver()?))
    }

    fn cudaGraphExecNodeSetParams(exec: CUgraphExec, node: CUgraphNode, parameters: &cudaGraphNodeParams) {
        driver!(cuGraphExecNodeSetParams(exec, node, &parameters.for_driver()?))
    }
);
