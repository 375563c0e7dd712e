//! Moves what is the same in every trip of a loop ahead of it.

use warploom_ir::{Block, BlockId, Edge, Flow, Function, passes};

use crate::analysis::{Definitions, Loops, is_pure, reads_clock};
use warploom_ir::passes::build::{add_block, jump, values_like};

/// It leaves a block ahead of each loop that leads nowhere else, which selection also puts constants in.
pub fn hoist_invariants(function: &mut Function) {
    add_preheaders(function);
    let loops = Loops::new(function);
    let definitions = Definitions::new(function);
    let mut homes: Vec<_> =
        (0..function.values.len()).map(|value| definitions.block(warploom_ir::Value::new(value))).collect();
    for index in 0..function.blocks.len() {
        let instructions = &function.blocks[index].instructions;
        if loops.around(index).next().is_none() || instructions.iter().any(|instruction| reads_clock(instruction.op)) {
            continue;
        }
        for instruction in std::mem::take(&mut function.blocks[index].instructions) {
            let mut home = index;
            for around in loops.around(index).take_while(|_| is_pure(instruction.op)) {
                let mut sources = instruction.args.iter().filter_map(|arg| homes[arg.index()]);
                let every_trip = loops.dominates(around.head, home) && loops.dominates(home, around.latch);
                if !every_trip || !sources.all(|source| loops.dominates(source, around.before)) {
                    break;
                }
                home = around.before;
            }
            instruction.results.iter().for_each(|result| homes[result.index()] = Some(home));
            function.blocks[home].instructions.push(instruction);
        }
    }
}

fn add_preheaders(function: &mut Function) {
    let loops = Loops::new(function);
    let predecessors = warploom_ir::analysis::predecessors(function);
    for around in &loops.all {
        let head = BlockId::new(around.head);
        let entries: Vec<_> =
            predecessors[around.head].iter().filter(|source| source.index() != around.latch).collect();
        let location = function.blocks[around.before].terminator.location;
        let mut preheader = Block::default();
        let args = match entries[..] {
            [only] if function.blocks[only.index()].terminator.flow == Flow::Jump => continue,
            [only] => {
                let edges = function.blocks[only.index()].terminator.edges.iter_mut();
                edges.filter(|edge| edge.target == head).flat_map(|edge| std::mem::take(&mut edge.args)).collect()
            }
            _ => {
                preheader.params = values_like(function, &function.blocks[around.head].params.clone());
                preheader.params.clone()
            }
        };
        preheader.terminator = jump(Edge { target: head, args }, location);
        let preheader = add_block(function, preheader);
        for source in entries {
            let edges = function.blocks[source.index()].terminator.edges.iter_mut();
            edges.filter(|edge| edge.target == head).for_each(|edge| edge.target = preheader);
        }
    }
    passes::lay_out(function);
}
