//! A snapshot of a graph, in an order in which it can run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_device::{self as device, Batch, Command};

use super::user_object::References;
use super::{Graph, Operation};
use crate::cuda::driver::memory::Allocation;
use crate::cuda::driver::prelude::*;

const TOPOLOGY_CHANGED: u32 = 2;
const NODE_TYPE_CHANGED: u32 = 3;

#[derive(Clone)]
pub struct Plan {
    steps: Vec<Step>,
    /// By the nodes that were instantiated, whatever updates have come since.
    positions: FxHashMap<CUgraphNode, usize>,
    user_objects: References,
}

#[derive(Clone)]
pub struct Step {
    node: CUgraphNode,
    operation: Operation,
    /// Positions of earlier steps, ascending.
    after: Vec<usize>,
    child: Option<Plan>,
    enabled: bool,
}

impl Plan {
    pub fn new(graph: &Graph) -> Result<Self> {
        let content = graph.content();
        let order =
            content.nodes.order().ok_or_else(|| CUresult::INVALID_VALUE.because("a graph's edges form a cycle"))?;
        let positions: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
        let step = |node| {
            let operation = content.nodes.get(node).expect("the order has the graph's own nodes").clone();
            let mut after: Vec<_> = content.nodes.dependencies(node).iter().map(|(node, _)| positions[node]).collect();
            after.sort_unstable();
            let child = if let Operation::Child(child) = &operation { Some(Self::new(child)?) } else { None };
            Ok(Step { node, operation, after, child, enabled: true })
        };
        let steps = order.into_iter().map(step).collect::<Result<_>>()?;
        Ok(Self { steps, positions, user_objects: content.user_objects.clone() })
    }

    /// Also among the nodes of child graphs.
    pub fn step(&mut self, node: CUgraphNode) -> Result<&mut Step> {
        if let Some(&position) = self.positions.get(&node) {
            return Ok(&mut self.steps[position]);
        }
        let mut children = self.steps.iter_mut().filter_map(|step| step.child.as_mut());
        Ok(children.find_map(|child| child.step(node).ok()).ok_or(CUresult::INVALID_VALUE)?)
    }

    /// Why `new` cannot update this plan, if it cannot. Nodes are paired in the order in which they were made.
    pub fn difference(&self, new: &Plan) -> Option<CUgraphExecUpdateResultInfo> {
        let blame = |result, error_node| Some(CUgraphExecUpdateResultInfo { result, error_node, ..Default::default() });
        if self.steps.len() != new.steps.len() {
            return blame(TOPOLOGY_CHANGED, CUgraphNode::NULL);
        }
        self.steps.iter().zip(&new.steps).find_map(|(old, new)| {
            if old.after != new.after {
                blame(TOPOLOGY_CHANGED, new.node)
            } else if old.operation.kind() != new.operation.kind() {
                blame(NODE_TYPE_CHANGED, new.node)
            } else {
                old.child.as_ref()?.difference(new.child.as_ref()?)
            }
        })
    }

    /// Takes the parameters of a plan that has no [`Plan::difference`].
    pub fn update(&mut self, new: Plan) {
        self.user_objects = new.user_objects;
        for (old, new) in self.steps.iter_mut().zip(new.steps) {
            old.operation = new.operation;
            if let Some((old, new)) = old.child.as_mut().zip(new.child) {
                old.update(new);
            }
        }
    }

    /// Hands out and takes back what the memory nodes name. What is taken back must outlive the launch.
    pub fn settle_memory(&self, free_leftovers: bool) -> Result<Vec<Arc<Allocation>>> {
        let operations = || self.steps.iter().map(|step| &step.operation);
        let mut held = FxHashMap::default();
        for operation in operations() {
            let (address, allocates) = match operation {
                Operation::Allocate(allocation) => (allocation.buffer.address(), true),
                Operation::Free(address) => (*address, false),
                _ => continue,
            };
            let was_held =
                held.insert(address, allocates).unwrap_or_else(|| Allocation::starting_at(address).is_some());
            if was_held == allocates && !(allocates && free_leftovers) {
                let problem = if allocates {
                    "allocates memory that is not yet freed"
                } else {
                    "frees memory that is not allocated"
                };
                return Err(CUresult::INVALID_VALUE.because(format!("a graph {problem}, at {address:#x}")));
            }
        }
        let mut freed = Vec::new();
        for operation in operations() {
            match operation {
                Operation::Allocate(allocation) => _ = allocation.hand_out(),
                Operation::Free(address) => freed.extend(Allocation::take_back(*address)),
                _ => {}
            }
        }
        Ok(freed)
    }

    /// Adds its commands after `start`, and returns the step that follows them all.
    pub fn append_to(&self, batch: &mut Batch, start: device::Step) -> device::Step {
        let mut ends = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            let mut after: SmallVec<[_; 2]> = step.after.iter().map(|&position| ends[position]).collect();
            if after.is_empty() {
                after.push(start);
            }
            if step.enabled {
                step.operation.for_each_command(|command| {
                    let next = batch.push(command, after.drain(..));
                    after.push(next);
                });
            }
            let end = if let [only] = after[..] { only } else { batch.push(Command::Nothing, after) };
            ends.push(step.child.as_ref().map_or(end, |child| child.append_to(batch, end)));
        }
        batch.push(Command::Nothing, ends.into_iter().chain([start]))
    }
}

impl Step {
    pub fn replace(&mut self, operation: Operation) -> Result {
        let operation = self.operation.replaced_by(operation)?;
        if let (Some(old), Operation::Child(graph)) = (&mut self.child, &operation) {
            let new = Plan::new(graph)?;
            CUresult::INVALID_VALUE.unless(old.difference(&new).is_none())?;
            old.update(new);
        }
        self.operation = operation;
        Ok(())
    }

    /// Only kernels, copies and fills can be disabled.
    pub fn enabled(&mut self) -> Result<&mut bool> {
        CUresult::INVALID_VALUE
            .unless(matches!(self.operation, Operation::Kernel(_) | Operation::Copy(..) | Operation::Fill(..)))?;
        Ok(&mut self.enabled)
    }
}
