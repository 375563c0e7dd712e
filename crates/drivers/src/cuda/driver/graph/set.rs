//! Changing what a node does, in a graph or in an instantiated one.

use super::exec::Exec;
use super::{Graph, Operation, with_node};
use crate::cuda::driver::code::KernelLaunch;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::Event;

fn set(node: CUgraphNode, operation: Operation) -> Result {
    let new = Graph::of(node)?.adopt(with_node(node, |old| old.replaced_by(operation))?)?;
    with_node(node, |operation| Ok(std::mem::replace(operation, new)))?.disown();
    Ok(())
}

fn set_in(exec: CUgraphExec, node: CUgraphNode, operation: Operation) -> Result {
    Exec::get(exec)?.edit(|plan| plan.step(node)?.replace(operation))
}

pub(super) fn with_kernel<T>(node: CUgraphNode, visit: impl FnOnce(&mut KernelLaunch) -> Result<T>) -> Result<T> {
    with_node(node, |operation| match operation {
        Operation::Kernel(kernel) => visit(kernel),
        _ => Err(CUresult::INVALID_VALUE.into()),
    })
}

entry_points!(
    fn cuGraphKernelNodeSetAttribute(node: CUgraphNode, id: u32, value: &CUlaunchAttributeValue) {
        with_kernel(node, |kernel| {
            let mut attributes = kernel.attributes.clone();
            attributes.set(id, *value)?;
            kernel.with_attributes(attributes).map(|changed| *kernel = changed)
        })
    }

    fn cuGraphKernelNodeCopyAttributes(target: CUgraphNode, source: CUgraphNode) {
        let attributes = with_kernel(source, |kernel| Ok(kernel.attributes.clone()))?;
        with_kernel(target, |kernel| kernel.with_attributes(attributes).map(|changed| *kernel = changed))
    }

    fn cuGraphNodeSetParams(node: CUgraphNode, parameters: &CUgraphNodeParams) {
        set(node, Operation::of_any_kind(parameters)?)
    }

    fn cuGraphExecNodeSetParams(exec: CUgraphExec, node: CUgraphNode, parameters: &CUgraphNodeParams) {
        set_in(exec, node, Operation::of_any_kind(parameters)?)
    }

    fn cuGraphKernelNodeSetParams(node: CUgraphNode, parameters: &CUDA_KERNEL_NODE_PARAMS_v1) {
        set(node, Operation::kernel(&parameters.into())?)
    }

    fn cuGraphExecKernelNodeSetParams(exec: CUgraphExec, node: CUgraphNode, parameters: &CUDA_KERNEL_NODE_PARAMS_v1) {
        set_in(exec, node, Operation::kernel(&parameters.into())?)
    }

    fn cuGraphKernelNodeSetParams_v2(node: CUgraphNode, parameters: &CUDA_KERNEL_NODE_PARAMS) {
        set(node, Operation::kernel(parameters)?)
    }

    fn cuGraphExecKernelNodeSetParams_v2(exec: CUgraphExec, node: CUgraphNode, parameters: &CUDA_KERNEL_NODE_PARAMS) {
        set_in(exec, node, Operation::kernel(parameters)?)
    }

    fn cuGraphMemcpyNodeSetParams(node: CUgraphNode, copy: &CUDA_MEMCPY3D) {
        set(node, Operation::copy(copy)?)
    }

    fn cuGraphExecMemcpyNodeSetParams(exec: CUgraphExec, node: CUgraphNode, copy: &CUDA_MEMCPY3D, _context: CUcontext) {
        set_in(exec, node, Operation::copy(copy)?)
    }

    fn cuGraphMemsetNodeSetParams(node: CUgraphNode, fill: &CUDA_MEMSET_NODE_PARAMS) {
        set(node, Operation::fill(fill)?)
    }

    fn cuGraphExecMemsetNodeSetParams(
        exec: CUgraphExec,
        node: CUgraphNode,
        fill: &CUDA_MEMSET_NODE_PARAMS,
        _context: CUcontext,
    ) {
        set_in(exec, node, Operation::fill(fill)?)
    }

    fn cuGraphHostNodeSetParams(node: CUgraphNode, parameters: &CUDA_HOST_NODE_PARAMS) {
        set(node, Operation::host(parameters)?)
    }

    fn cuGraphExecHostNodeSetParams(exec: CUgraphExec, node: CUgraphNode, parameters: &CUDA_HOST_NODE_PARAMS) {
        set_in(exec, node, Operation::host(parameters)?)
    }

    fn cuGraphExecChildGraphNodeSetParams(exec: CUgraphExec, node: CUgraphNode, child: CUgraph) {
        set_in(exec, node, Operation::child(child)?)
    }

    fn cuGraphEventRecordNodeSetEvent(node: CUgraphNode, event: CUevent) {
        set(node, Operation::Record(Event::get(event)?))
    }

    fn cuGraphExecEventRecordNodeSetEvent(exec: CUgraphExec, node: CUgraphNode, event: CUevent) {
        set_in(exec, node, Operation::Record(Event::get(event)?))
    }

    fn cuGraphEventWaitNodeSetEvent(node: CUgraphNode, event: CUevent) {
        set(node, Operation::Wait(Event::get(event)?))
    }

    fn cuGraphExecEventWaitNodeSetEvent(exec: CUgraphExec, node: CUgraphNode, event: CUevent) {
        set_in(exec, node, Operation::Wait(Event::get(event)?))
    }

    fn cuGraphBatchMemOpNodeSetParams(node: CUgraphNode, parameters: &CUDA_BATCH_MEM_OP_NODE_PARAMS) {
        set(node, Operation::word_batch(parameters)?)
    }

    fn cuGraphExecBatchMemOpNodeSetParams(
        exec: CUgraphExec,
        node: CUgraphNode,
        parameters: &CUDA_BATCH_MEM_OP_NODE_PARAMS,
    ) {
        set_in(exec, node, Operation::word_batch(parameters)?)
    }
);
