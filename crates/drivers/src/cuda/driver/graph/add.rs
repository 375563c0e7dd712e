//! Adding nodes.

use super::{Graph, Operation, dependency_list};
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::Event;

fn add(
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: &List<CUgraphNode>,
    edges: Option<&List<CUgraphEdgeData>>,
    count: usize,
    operation: Operation,
) -> Result {
    node.set(Graph::get(graph)?.add(operation, &dependency_list(after, edges, count)?)?);
    Ok(())
}

/// Tells the program the address that an allocation node will give.
fn give_address(operation: &Operation, parameters: &mut CUDA_MEM_ALLOC_NODE_PARAMS) {
    if let Operation::Allocate(allocation) = operation {
        parameters.address = allocation.buffer.address();
    }
}

fn of_any_kind(parameters: &Out<CUgraphNodeParams>) -> Result<Operation> {
    let mut given = parameters.get();
    let operation = Operation::of_any_kind(&given)?;
    if given.kind == CU_GRAPH_NODE_TYPE_MEM_ALLOC {
        // SAFETY: the kind says that this is the union's case.
        give_address(&operation, unsafe { &mut given.of.allocate });
        parameters.set(given);
    }
    Ok(operation)
}

entry_points!(
    fn cuGraphAddNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        parameters: Out<CUgraphNodeParams>,
    ) {
        add(node, graph, &after, None, count, of_any_kind(&parameters)?)
    }

    fn cuGraphAddNode_v2(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        edges: List<CUgraphEdgeData>,
        count: usize,
        parameters: Out<CUgraphNodeParams>,
    ) {
        add(node, graph, &after, Some(&edges), count, of_any_kind(&parameters)?)
    }

    fn cuGraphAddMemAllocNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        parameters: Out<CUDA_MEM_ALLOC_NODE_PARAMS>,
    ) {
        let mut given = parameters.get();
        let operation = Operation::allocate(&given)?;
        give_address(&operation, &mut given);
        parameters.set(given);
        add(node, graph, &after, None, count, operation)
    }

    fn cuGraphAddMemFreeNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        address: CUdeviceptr,
    ) {
        add(node, graph, &after, None, count, Operation::free(address)?)
    }

    fn cuGraphAddKernelNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        parameters: &CUDA_KERNEL_NODE_PARAMS_v1,
    ) {
        add(node, graph, &after, None, count, Operation::kernel(&parameters.into())?)
    }

    fn cuGraphAddKernelNode_v2(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        parameters: &CUDA_KERNEL_NODE_PARAMS,
    ) {
        add(node, graph, &after, None, count, Operation::kernel(parameters)?)
    }

    fn cuGraphAddMemcpyNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        copy: &CUDA_MEMCPY3D,
        _context: CUcontext,
    ) {
        add(node, graph, &after, None, count, Operation::copy(copy)?)
    }

    fn cuGraphAddMemsetNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        fill: &CUDA_MEMSET_NODE_PARAMS,
        _context: CUcontext,
    ) {
        add(node, graph, &after, None, count, Operation::fill(fill)?)
    }

    fn cuGraphAddHostNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        parameters: &CUDA_HOST_NODE_PARAMS,
    ) {
        add(node, graph, &after, None, count, Operation::host(parameters)?)
    }

    fn cuGraphAddChildGraphNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        child: CUgraph,
    ) {
        add(node, graph, &after, None, count, Operation::child(child)?)
    }

    fn cuGraphAddEmptyNode(node: Out<CUgraphNode>, graph: CUgraph, after: List<CUgraphNode>, count: usize) {
        add(node, graph, &after, None, count, Operation::Empty)
    }

    fn cuGraphAddEventRecordNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        event: CUevent,
    ) {
        add(node, graph, &after, None, count, Operation::Record(Event::get(event)?))
    }

    fn cuGraphAddEventWaitNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        event: CUevent,
    ) {
        add(node, graph, &after, None, count, Operation::Wait(Event::get(event)?))
    }

    fn cuGraphAddBatchMemOpNode(
        node: Out<CUgraphNode>,
        graph: CUgraph,
        after: List<CUgraphNode>,
        count: usize,
        parameters: &CUDA_BATCH_MEM_OP_NODE_PARAMS,
    ) {
        add(node, graph, &after, None, count, Operation::word_batch(parameters)?)
    }
);
