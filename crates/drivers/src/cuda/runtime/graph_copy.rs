//! Graph nodes that copy. Each way to describe the copy can add a node, change it, or change it in an instance.

use super::context;
use super::copy_request::{cudaMemcpy3DParms, linear_request};
use super::prelude::*;
use super::symbol::{from_symbol, to_symbol};

macro_rules! copy_nodes {
    ($($add:ident, $set:ident, $set_in_instance:ident = $request:path[$($argument:ident: $type:ty),*];)*) => {$(
        entry_points!(
            fn $add(
                node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, $($argument: $type),*
            ) {
                let (copy, context) = ($request($($argument),*)?, context::current()?);
                driver!(cuGraphAddMemcpyNode(node, graph, after, count, &copy, context))
            }

            fn $set(node: CUgraphNode, $($argument: $type),*) {
                driver!(cuGraphMemcpyNodeSetParams(node, &$request($($argument),*)?))
            }

            fn $set_in_instance(exec: CUgraphExec, node: CUgraphNode, $($argument: $type),*) {
                driver!(cuGraphExecMemcpyNodeSetParams(exec, node, &$request($($argument),*)?, context::current()?))
            }
        );
    )*};
}

copy_nodes! {
    cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams =
        cudaMemcpy3DParms::for_driver[copy: &cudaMemcpy3DParms];
    cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D =
        linear_request[target: u64, source: u64, bytes: usize, kind: u32];
    cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol, cudaGraphExecMemcpyNodeSetParamsToSymbol =
        to_symbol[symbol: HostAddress, source: u64, bytes: usize, offset: usize, kind: u32];
    cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
    cudaGraphExecMemcpyNodeSetParamsFromSymbol =
        from_symbol[target: u64, symbol: HostAddress, bytes: usize, offset: usize, kind: u32];
}

entry_points!(
    fn cudaGraphMemcpyNodeGetParams(node: CUgraphNode, out: Out<cudaMemcpy3DParms>) {
        let mut found = CUDA_MEMCPY3D::default();
        driver!(cuGraphMemcpyNodeGetParams(node, &raw mut found))?;
        out.set(cudaMemcpy3DParms::from_driver(&found)?);
        Ok(())
    }
);
