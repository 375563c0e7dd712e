//! Making, cloning and destroying graphs and their nodes.

use super::{Graph, NODES, Operation};
use crate::cuda::driver::prelude::*;

entry_points!(
    fn cuGraphCreate(graph: Out<CUgraph>, flags: u32) {
        CUresult::INVALID_VALUE.unless(flags == 0).map(|()| graph.set(Graph::create().handle))
    }

    fn cuGraphDestroy(graph: CUgraph) {
        let graph = Graph::get(graph)?;
        CUresult::INVALID_VALUE.unless(graph.depth == 0).map(|()| graph.destroy())
    }

    fn cuGraphClone(clone: Out<CUgraph>, original: CUgraph) {
        clone.set(Graph::get(original)?.duplicate(0)?.handle);
        Ok(())
    }

    fn cuGraphNodeFindInClone(found: Out<CUgraphNode>, original: CUgraphNode, clone: CUgraph) {
        let node = Graph::get(clone)?.content().clones.get(&original).copied();
        found.set(node.filter(|&node| NODES.get(node).is_some()).ok_or(CUresult::INVALID_VALUE)?);
        Ok(())
    }

    fn cuGraphDestroyNode(node: CUgraphNode) {
        let graph = NODES.remove(node).ok_or(CUresult::INVALID_VALUE)?;
        let removed = graph.content().nodes.remove(node);
        removed.inspect(Operation::disown);
        Ok(())
    }
);
