//! Turns a builder's variables into SSA values, with block parameters where assignments meet.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominators, predecessors, reverse_postorder};
use crate::{BlockId, Class, Function, Value, Var};

/// Counted in edges.
const FEW_JOINS: usize = 16;

/// How a function reads and writes variables, each of which starts as zero.
#[derive(Default)]
pub struct Assignments {
    pub classes: Vec<Class>,
    /// Placeholders for a variable's value on entry to a block.
    pub reads: Vec<(Var, BlockId, Value)>,
    /// In program order within each block.
    pub writes: Vec<(Var, BlockId, Value)>,
}

impl Assignments {
    pub fn variable(&mut self, class: Class) -> Var {
        self.classes.push(class);
        Var::new(self.classes.len() - 1)
    }

    /// Replaces the placeholders, and drops unreachable blocks.
    pub fn resolve(self, function: &mut Function) {
        construct(function, self);
    }
}

fn construct(function: &mut Function, mut assignments: Assignments) {
    let renamed = function.reorder(&reverse_postorder(function));
    for list in [&mut assignments.reads, &mut assignments.writes] {
        list.retain_mut(|(_, block, _)| renamed[block.index()].map(|new| *block = new).is_some());
        list.sort_by_key(|&(var, ..)| var);
    }
    let predecessors = predecessors(function);
    let dominators = Dominators::new(function, &predecessors);
    let graph = Graph { frontiers: dominators.frontiers(&predecessors), predecessors, dominators };

    let mut resolved = FxHashMap::default();
    for reads in assignments.reads.chunk_by(|a, b| a.0 == b.0) {
        let var = reads[0].0;
        let first = assignments.writes.partition_point(|write| write.0 < var);
        let writes = assignments.writes[first..].iter().take_while(|write| write.0 == var);
        let at_exit: FxHashMap<_, _> = writes.map(|&(_, block, value)| (block, value)).collect();
        graph.resolve(function, assignments.classes[var.index()], reads, &at_exit, &mut resolved);
    }
    // A placeholder may stand for another that dominates it, so chains end.
    function.map_uses(|value| {
        let mut end = value;
        while let Some(&next) = resolved.get(&end) {
            end = next;
        }
        if end != value {
            resolved.insert(value, end);
        }
        end
    });
}

struct Graph {
    predecessors: Vec<Vec<BlockId>>,
    dominators: Dominators,
    frontiers: Vec<Vec<BlockId>>,
}

impl Graph {
    /// Finds the value behind each read of one variable.
    fn resolve(
        &self,
        function: &mut Function,
        class: Class,
        reads: &[(Var, BlockId, Value)],
        at_exit: &FxHashMap<BlockId, Value>,
        resolved: &mut FxHashMap<Value, Value>,
    ) {
        // Compilers assign most variables once, ahead of every read.
        if let (1, Some((&home, &value))) = (at_exit.len(), at_exit.iter().next())
            && reads.iter().all(|&(_, block, _)| block != home && self.dominators.dominates(home, block))
        {
            resolved.extend(reads.iter().map(|&(.., placeholder)| (placeholder, value)));
            return;
        }
        // Liveness can cost a walk over the whole function, so a few joins are taken as they are, needed or not.
        let joins = self.joins(at_exit, FEW_JOINS, |_| true).unwrap_or_else(|| {
            let live = self.live_blocks(reads, at_exit);
            self.joins(at_exit, usize::MAX, |join| live.contains(&join)).unwrap_or_default()
        });
        let mut at_entry = FxHashMap::default();
        at_entry.insert(Function::ENTRY, function.new_constant(class, 0));
        for &join in &joins {
            let param = function.new_value(class);
            function.blocks[join.index()].params.push(param);
            at_entry.insert(join, param);
        }
        let last_values: FxHashMap<_, _> =
            at_entry.iter().chain(at_exit).map(|(&block, &value)| (block, value)).collect();
        let definitions = Definitions::new(&self.dominators, last_values);
        for &(_, block, placeholder) in reads {
            let inherited = || definitions.at_exit(self.dominators.immediate(block));
            resolved.insert(placeholder, at_entry.get(&block).copied().unwrap_or_else(inherited));
        }
        for &join in &joins {
            for source in self.predecessors[join.index()].chunk_by(|a, b| a == b).map(|same| same[0]) {
                let value = definitions.at_exit(source);
                let edges = function.blocks[source.index()].terminator.edges.iter_mut();
                edges.filter(|edge| edge.target == join).for_each(|edge| edge.args.push(value));
            }
        }
    }

    /// The blocks on entry to which the variable is live.
    fn live_blocks(&self, reads: &[(Var, BlockId, Value)], at_exit: &FxHashMap<BlockId, Value>) -> FxHashSet<BlockId> {
        let mut work: Vec<_> = reads.iter().map(|read| read.1).collect();
        let mut live: FxHashSet<_> = work.iter().copied().collect();
        while let Some(block) = work.pop() {
            let sources = self.predecessors[block.index()].iter().copied();
            work.extend(sources.filter(|source| !at_exit.contains_key(source) && live.insert(*source)));
        }
        live
    }

    /// The wanted part of the writes' iterated dominance frontier, unless more than `most` edges lead into it.
    fn joins(
        &self,
        at_exit: &FxHashMap<BlockId, Value>,
        mut most: usize,
        wanted: impl Fn(BlockId) -> bool,
    ) -> Option<FxHashSet<BlockId>> {
        let mut joins = FxHashSet::default();
        let mut work: Vec<_> = at_exit.keys().copied().collect();
        while let Some(block) = work.pop() {
            for &join in self.frontiers[block.index()].iter().filter(|&&join| wanted(join) && joins.insert(join)) {
                most = most.checked_sub(self.predecessors[join.index()].len())?;
                work.push(join);
            }
        }
        Some(joins)
    }
}

/// The blocks that give one variable a value, the entry among them, as a part of the dominator tree.
struct Definitions<'a> {
    dominators: &'a Dominators,
    /// In preorder, each with its last value and the place of the nearest one that dominates it.
    blocks: Vec<(BlockId, Value, usize)>,
}

impl<'a> Definitions<'a> {
    fn new(dominators: &'a Dominators, last_values: FxHashMap<BlockId, Value>) -> Self {
        let mut sorted: Vec<_> = last_values.into_iter().collect();
        sorted.sort_unstable_by_key(|&(block, _)| dominators.preorder(block));
        let mut definitions = Self { dominators, blocks: Vec::with_capacity(sorted.len()) };
        for (block, value) in sorted {
            let above = if block == Function::ENTRY { 0 } else { definitions.nearest(block) };
            definitions.blocks.push((block, value, above));
        }
        definitions
    }

    fn nearest(&self, block: BlockId) -> usize {
        let preorder = |block| self.dominators.preorder(block);
        let mut place = self.blocks.partition_point(|other| preorder(other.0) <= preorder(block)) - 1;
        while !self.dominators.dominates(self.blocks[place].0, block) {
            place = self.blocks[place].2;
        }
        place
    }

    fn at_exit(&self, block: BlockId) -> Value {
        self.blocks[self.nearest(block)].1
    }
}
