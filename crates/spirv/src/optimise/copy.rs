//! Copies runs of blocks, and then mends the uses of what those define.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use warploom_ir::{Assignments, BlockId, Function, Value};

#[derive(Default)]
pub struct Copier {
    originals: FxHashMap<Value, Original>,
}

struct Original {
    /// Within these, it is still the one that is meant.
    region: RangeInclusive<usize>,
    /// Itself and its copies, each with its block.
    versions: Vec<(BlockId, Value)>,
}

impl Copier {
    /// Gives the first block's copy. Edges back to that block go to `next`. Two regions are the same, or share no block.
    pub fn copy(&mut self, function: &mut Function, region: RangeInclusive<usize>, next: BlockId) -> BlockId {
        let (head, first) = (*region.start(), function.blocks.len());
        let (mut blocks, mut names) = (function.blocks[region.clone()].to_vec(), FxHashMap::default());
        for (place, block) in blocks.iter_mut().enumerate() {
            let results = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.results);
            for value in block.params.iter_mut().chain(results) {
                let (old, new) = (*value, function.new_value(function.class(*value)));
                let fresh = || Original { region: region.clone(), versions: vec![(BlockId::new(head + place), old)] };
                self.originals.entry(old).or_insert_with(fresh).versions.push((BlockId::new(first + place), new));
                names.insert(old, new);
                *value = new;
            }
        }
        for block in &mut blocks {
            let args = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.args);
            args.chain(block.terminator.uses_mut()).for_each(|value| *value = *names.get(value).unwrap_or(value));
            for edge in block.terminator.edges.iter_mut().filter(|edge| region.contains(&edge.target.index())) {
                edge.target =
                    if edge.target.index() == head { next } else { BlockId::new(first + edge.target.index() - head) };
            }
        }
        function.blocks.append(&mut blocks);
        BlockId::new(first)
    }

    /// Says whether anything was copied.
    pub fn finish(self, function: &mut Function) -> bool {
        let (mut assignments, mut variables) = (Assignments::default(), FxHashMap::default());
        let mut blocks = std::mem::take(&mut function.blocks);
        for (index, block) in blocks.iter_mut().enumerate() {
            let args = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.args);
            for value in args.chain(block.terminator.uses_mut()) {
                let Some(original) = self.originals.get(value).filter(|it| !it.region.contains(&index)) else {
                    continue;
                };
                let class = function.class(*value);
                let variable = *variables.entry(*value).or_insert_with(|| {
                    let variable = assignments.variable(class);
                    assignments
                        .writes
                        .extend(original.versions.iter().map(|&(block, version)| (variable, block, version)));
                    variable
                });
                *value = function.new_value(class);
                assignments.reads.push((variable, BlockId::new(index), *value));
            }
        }
        function.blocks = blocks;
        assignments.resolve(function);
        !self.originals.is_empty()
    }
}
