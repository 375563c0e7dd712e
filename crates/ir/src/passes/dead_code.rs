//! Removes what no effect depends on.

use crate::op::{MemoryOp, Op};
use crate::{Function, Value};

/// Removes unneeded instructions and block parameters, and the result of an atomic that nothing reads.
pub fn remove_dead_code(function: &mut Function) {
    let needed = needed_values(function);
    let is_needed = |value: &Value| needed[value.index()];
    let kept: Vec<Vec<bool>> =
        function.blocks.iter().map(|block| block.params.iter().map(is_needed).collect()).collect();
    for block in &mut function.blocks {
        block.params.retain(is_needed);
        block.instructions.retain_mut(|instruction| {
            let used = instruction.results.iter().any(is_needed);
            if !used && matches!(instruction.op, Op::Memory(MemoryOp::Atomic(..))) {
                instruction.results.clear();
            }
            used || !instruction.op.is_removable()
        });
        for edge in &mut block.terminator.edges {
            let mut keep = kept[edge.target.index()].iter();
            edge.args.retain(|_| keep.next() == Some(&true));
        }
    }
}

fn needed_values(function: &Function) -> Vec<bool> {
    // Pairs of a value and one that it is made from.
    let mut sources = Vec::new();
    let mut work = function.blocks[0].params.clone();
    for block in &function.blocks {
        for instruction in &block.instructions {
            if instruction.op.is_removable() {
                sources.extend(
                    instruction.results.iter().flat_map(|&made| instruction.args.iter().map(move |&arg| (made, arg))),
                );
            } else {
                work.extend(&instruction.args);
            }
        }
        work.extend(&block.terminator.args);
        for edge in &block.terminator.edges {
            sources.extend(function.blocks[edge.target.index()].params.iter().copied().zip(edge.args.iter().copied()));
        }
    }
    with_sources(function, work, sources)
}

/// For each value, whether it is in `work` or goes into one that is. `sources` pairs a value with one that it is made from.
pub(super) fn with_sources(function: &Function, mut work: Vec<Value>, mut sources: Vec<(Value, Value)>) -> Vec<bool> {
    sources.sort_unstable();
    let mut needed = vec![false; function.values.len()];
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut needed[value.index()], true) {
            let own = &sources[sources.partition_point(|pair| pair.0 < value)..];
            work.extend(own.iter().take_while(|pair| pair.0 == value).map(|pair| pair.1));
        }
    }
    needed
}
