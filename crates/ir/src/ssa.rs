//! Turns a builder's variables into SSA values, with block parameters only where a variable is live.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominators, predecessors, reverse_postorder};
use crate::{BlockId, Class, Function, Value, Var};

#[derive(Default)]
pub(crate) struct Assignments {
    pub classes: Vec<Class>,
    /// Placeholders for a variable's value on entry to a block.
    pub reads: Vec<(Var, BlockId, Value)>,
    /// In program order within each block.
    pub writes: Vec<(Var, BlockId, Value)>,
}

pub(crate) fn construct(function: &mut Function, mut assignments: Assignments) {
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
        let joins = self.live_joins(reads, at_exit);
        let mut at_entry = FxHashMap::default();
        at_entry.insert(Function::ENTRY, function.new_constant(class, 0));
        for &join in &joins {
            let param = function.new_value(class);
            function.blocks[join.index()].params.push(param);
            at_entry.insert(join, param);
        }
        for &(_, block, placeholder) in reads {
            resolved.insert(placeholder, self.value_at_entry(block, at_exit, &mut at_entry));
        }
        for &join in &joins {
            for source in self.predecessors[join.index()].chunk_by(|a, b| a == b).map(|same| same[0]) {
                let written = at_exit.get(&source).copied();
                let value = written.unwrap_or_else(|| self.value_at_entry(source, at_exit, &mut at_entry));
                let edges = function.blocks[source.index()].terminator.edges.iter_mut();
                edges.filter(|edge| edge.target == join).for_each(|edge| edge.args.push(value));
            }
        }
    }

    /// The iterated dominance frontier of the writes, where the variable is live.
    fn live_joins(&self, reads: &[(Var, BlockId, Value)], at_exit: &FxHashMap<BlockId, Value>) -> Vec<BlockId> {
        let mut work: Vec<_> = reads.iter().map(|read| read.1).collect();
        let mut live: FxHashSet<_> = work.iter().copied().collect();
        while let Some(block) = work.pop() {
            let sources = self.predecessors[block.index()].iter().copied();
            work.extend(sources.filter(|source| !at_exit.contains_key(source) && live.insert(*source)));
        }
        let mut joins = Vec::new();
        work.extend(at_exit.keys());
        while let Some(block) = work.pop() {
            for &join in self.frontiers[block.index()].iter().filter(|join| live.remove(join)) {
                joins.push(join);
                work.push(join);
            }
        }
        joins
    }

    fn value_at_entry(
        &self,
        mut block: BlockId,
        at_exit: &FxHashMap<BlockId, Value>,
        at_entry: &mut FxHashMap<BlockId, Value>,
    ) -> Value {
        let mut path = Vec::new();
        let value = loop {
            if let Some(&value) = at_entry.get(&block) {
                break value;
            }
            path.push(block);
            block = self.dominators.immediate(block);
            if let Some(&value) = at_exit.get(&block) {
                break value;
            }
        };
        at_entry.extend(path.into_iter().map(|block| (block, value)));
        value
    }
}
