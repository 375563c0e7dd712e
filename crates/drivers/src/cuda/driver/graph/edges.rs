//! Listing nodes, and listing and changing the edges between them. Every kind of edge waits for a node's end.

use rustc_hash::FxHashSet;

use super::{Dependency, Graph, dependency_list};
use crate::cuda::driver::prelude::*;

/// `count` brings the list's room and takes back its length, or with a null list how many there are.
fn give<T: Copy + Default>(list: &OutList<T>, count: &Out<usize>, items: &[T]) {
    if list.is_null() {
        return count.set(items.len());
    }
    list.fill(count.get(), items.iter().copied().chain(std::iter::repeat(T::default())));
    count.set(count.get().min(items.len()));
}

/// It is an error to leave out the edges' data where that says something.
fn give_dependencies(
    nodes: OutList<CUgraphNode>,
    edges: Option<OutList<CUgraphEdgeData>>,
    count: Out<usize>,
    found: &[Dependency],
) -> Result {
    let (found_nodes, found_edges): (Vec<_>, Vec<_>) = found.iter().copied().unzip();
    match edges.filter(|edges| !edges.is_null()) {
        Some(_) if nodes.is_null() => return Err(CUresult::INVALID_VALUE.into()),
        Some(edges) => edges.fill(count.get(), found_edges),
        None => CUresult::LOSSY_QUERY
            .unless(nodes.is_null() || found_edges.iter().all(|edge| *edge == CUgraphEdgeData::default()))?,
    }
    give(&nodes, &count, &found_nodes);
    Ok(())
}

fn give_edges(
    graph: CUgraph,
    [from, to]: [OutList<CUgraphNode>; 2],
    edges: Option<OutList<CUgraphEdgeData>>,
    count: Out<usize>,
) -> Result {
    CUresult::INVALID_VALUE.unless(from.is_null() == to.is_null())?;
    let (sources, targets): (Vec<_>, Vec<_>) =
        Graph::get(graph)?.content().nodes.edges().map(|(from, to, edge)| (from, (to, edge))).unzip();
    if !from.is_null() {
        from.fill(count.get(), sources.into_iter().chain(std::iter::repeat(CUgraphNode::NULL)));
    }
    give_dependencies(to, edges, count, &targets)
}

/// Adds or removes all the edges, or none.
fn change(graph: CUgraph, from: &[Dependency], to: &[CUgraphNode], add: bool) -> Result {
    let graph = Graph::get(graph)?;
    let nodes = &mut graph.content().nodes;
    let mut seen = FxHashSet::default();
    let is_valid = |(&(from, _), &to): (&Dependency, &CUgraphNode)| {
        from != to
            && nodes.get(from).and(nodes.get(to)).is_some()
            && nodes.has_edge(from, to) != add
            && seen.insert((from, to))
    };
    CUresult::INVALID_VALUE.unless(from.iter().zip(to).all(is_valid))?;
    for (&(from, edge), &to) in from.iter().zip(to) {
        if add {
            nodes.connect(from, to, edge);
        } else {
            nodes.disconnect(from, to);
        }
    }
    Ok(())
}

entry_points!(
    fn cuGraphGetNodes(graph: CUgraph, nodes: OutList<CUgraphNode>, count: Out<usize>) {
        let all: Vec<_> = Graph::get(graph)?.content().nodes.nodes().map(|(node, _)| node).collect();
        give(&nodes, &count, &all);
        Ok(())
    }

    fn cuGraphGetRootNodes(graph: CUgraph, roots: OutList<CUgraphNode>, count: Out<usize>) {
        let graph = Graph::get(graph)?;
        let nodes = &graph.content().nodes;
        let found: Vec<_> =
            nodes.nodes().map(|(node, _)| node).filter(|&node| nodes.dependencies(node).is_empty()).collect();
        give(&roots, &count, &found);
        Ok(())
    }

    fn cuGraphGetEdges(graph: CUgraph, from: OutList<CUgraphNode>, to: OutList<CUgraphNode>, count: Out<usize>) {
        give_edges(graph, [from, to], None, count)
    }

    fn cuGraphGetEdges_v2(
        graph: CUgraph,
        from: OutList<CUgraphNode>,
        to: OutList<CUgraphNode>,
        edges: OutList<CUgraphEdgeData>,
        count: Out<usize>,
    ) {
        give_edges(graph, [from, to], Some(edges), count)
    }

    fn cuGraphNodeGetDependencies(node: CUgraphNode, nodes: OutList<CUgraphNode>, count: Out<usize>) {
        give_dependencies(nodes, None, count, Graph::of(node)?.content().nodes.dependencies(node))
    }

    fn cuGraphNodeGetDependencies_v2(
        node: CUgraphNode,
        nodes: OutList<CUgraphNode>,
        edges: OutList<CUgraphEdgeData>,
        count: Out<usize>,
    ) {
        give_dependencies(nodes, Some(edges), count, Graph::of(node)?.content().nodes.dependencies(node))
    }

    fn cuGraphNodeGetDependentNodes(node: CUgraphNode, nodes: OutList<CUgraphNode>, count: Out<usize>) {
        give_dependencies(nodes, None, count, Graph::of(node)?.content().nodes.dependents(node))
    }

    fn cuGraphNodeGetDependentNodes_v2(
        node: CUgraphNode,
        nodes: OutList<CUgraphNode>,
        edges: OutList<CUgraphEdgeData>,
        count: Out<usize>,
    ) {
        give_dependencies(nodes, Some(edges), count, Graph::of(node)?.content().nodes.dependents(node))
    }

    fn cuGraphAddDependencies(graph: CUgraph, from: List<CUgraphNode>, to: List<CUgraphNode>, count: usize) {
        change(graph, &dependency_list(&from, None, count)?, to.items(count)?, true)
    }

    fn cuGraphAddDependencies_v2(
        graph: CUgraph,
        from: List<CUgraphNode>,
        to: List<CUgraphNode>,
        edges: List<CUgraphEdgeData>,
        count: usize,
    ) {
        change(graph, &dependency_list(&from, Some(&edges), count)?, to.items(count)?, true)
    }

    fn cuGraphRemoveDependencies(graph: CUgraph, from: List<CUgraphNode>, to: List<CUgraphNode>, count: usize) {
        change(graph, &dependency_list(&from, None, count)?, to.items(count)?, false)
    }

    fn cuGraphRemoveDependencies_v2(
        graph: CUgraph,
        from: List<CUgraphNode>,
        to: List<CUgraphNode>,
        edges: List<CUgraphEdgeData>,
        count: usize,
    ) {
        change(graph, &dependency_list(&from, Some(&edges), count)?, to.items(count)?, false)
    }
);
