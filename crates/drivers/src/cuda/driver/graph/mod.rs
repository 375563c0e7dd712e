//! Graphs of work: building, inspecting, instantiating and launching them.

mod add;
mod dot;
mod edges;
mod exec;
mod get;
mod lifetime;
mod operation;
mod plan;
mod set;
mod user_object;

pub use add::*;
pub use dot::*;
pub use edges::*;
pub use exec::*;
pub use get::*;
pub use lifetime::*;
pub(super) use operation::Operation;
pub use set::*;
pub use user_object::*;

use parking_lot::MutexGuard;
use rustc_hash::{FxHashMap, FxHashSet};

use super::prelude::*;

/// How deeply child graphs may nest.
const MOST_DEPTH: u32 = 200;

static GRAPHS: Table<kind::Graph, Arc<Graph>> = Table::new();
/// The graph that each node is in.
static NODES: Table<kind::GraphNode, Arc<Graph>> = Table::new();

/// A node to wait for, and how.
pub(super) type Dependency = (CUgraphNode, CUgraphEdgeData);

pub(super) struct Graph {
    pub handle: CUgraph,
    /// Zero unless a node of another graph owns it.
    depth: u32,
    content: Mutex<Content>,
}

#[derive(Default)]
pub(super) struct Content {
    pub nodes: warploom_device::Graph<CUgraphNode, Operation, CUgraphEdgeData>,
    /// In a clone, what each node of the original became.
    clones: FxHashMap<CUgraphNode, CUgraphNode>,
    user_objects: References,
}

impl Content {
    pub fn check_dependencies(&self, dependencies: &[Dependency]) -> Result {
        let mut seen = FxHashSet::default();
        CUresult::INVALID_VALUE
            .unless(dependencies.iter().all(|(node, _)| self.nodes.get(*node).is_some() && seen.insert(node)))
    }
}

impl Graph {
    pub fn create() -> Arc<Self> {
        Self::at_depth(0)
    }

    fn at_depth(depth: u32) -> Arc<Self> {
        let graph = Arc::new(Self { handle: CUgraph::fresh(), depth, content: Mutex::default() });
        GRAPHS.insert_as(graph.handle, Arc::clone(&graph));
        graph
    }

    pub fn get(handle: CUgraph) -> Result<Arc<Self>> {
        Ok(GRAPHS.get(handle).ok_or(CUresult::INVALID_VALUE)?)
    }

    fn of(node: CUgraphNode) -> Result<Arc<Self>> {
        Ok(NODES.get(node).ok_or(CUresult::INVALID_VALUE)?)
    }

    pub fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock()
    }

    pub fn add(self: &Arc<Self>, operation: Operation, dependencies: &[Dependency]) -> Result<CUgraphNode> {
        let operation = self.adopt(operation)?;
        let mut content = self.content();
        content.check_dependencies(dependencies).inspect_err(|_| operation.disown())?;
        let node = NODES.insert(Arc::clone(self));
        content.nodes.insert(node, operation);
        for &(earlier, edge) in dependencies {
            content.nodes.connect(earlier, node, edge);
        }
        Ok(node)
    }

    /// A node has a clone of its child graph to itself.
    fn adopt(&self, operation: Operation) -> Result<Operation> {
        match operation {
            Operation::Child(child) => child.duplicate(self.depth + 1).map(Operation::Child),
            other => Ok(other),
        }
    }

    fn duplicate(&self, depth: u32) -> Result<Arc<Self>> {
        if depth > MOST_DEPTH {
            return Err(CUresult::INVALID_VALUE.because(format!("child graphs nest more than {MOST_DEPTH} deep")));
        }
        let (original, copy) = (self.content(), Self::at_depth(depth));
        let clone_node = |(node, operation): (_, &Operation)| {
            if matches!(operation, Operation::Allocate(_) | Operation::Free(_)) {
                return Err(CUresult::NOT_SUPPORTED.because("a graph with memory nodes cannot be cloned or be a child"));
            }
            Ok((node, copy.add(operation.clone(), &[])?))
        };
        let clones: FxHashMap<_, _> =
            original.nodes.nodes().map(clone_node).collect::<Result<_>>().inspect_err(|_| copy.destroy())?;
        let mut content = copy.content();
        for (from, to, edge) in original.nodes.edges() {
            content.nodes.connect(clones[&from], clones[&to], edge);
        }
        (content.clones, content.user_objects) = (clones, original.user_objects.clone());
        drop(content);
        Ok(copy)
    }

    /// Its handle, and those of all that is in it, become invalid.
    pub fn destroy(&self) {
        GRAPHS.remove(self.handle);
        let content = std::mem::take(&mut *self.content());
        for (node, operation) in content.nodes.nodes() {
            NODES.remove(node);
            operation.disown();
        }
    }
}

/// Looks at, or changes, what a node does.
fn with_node<T>(node: CUgraphNode, visit: impl FnOnce(&mut Operation) -> Result<T>) -> Result<T> {
    visit(Graph::of(node)?.content().nodes.get_mut(node).ok_or(CUresult::INVALID_VALUE)?)
}

/// Without a list of edges, or with a null one, all are ordinary.
pub(super) fn dependency_list(
    nodes: &List<CUgraphNode>,
    edges: Option<&List<CUgraphEdgeData>>,
    count: usize,
) -> Result<Vec<Dependency>> {
    let edges = edges.filter(|edges| !edges.is_null()).map_or(Ok(&[][..]), |edges| edges.items(count))?;
    let edges = edges.iter().copied().chain(std::iter::repeat(CUgraphEdgeData::default()));
    Ok(nodes.items(count)?.iter().copied().zip(edges).collect())
}
