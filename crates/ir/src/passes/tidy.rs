//! Removes the jumps, blocks and block parameters that say nothing.

use crate::analysis::{predecessors, reverse_postorder};
use crate::{Flow, Function, Value, passes};

use super::build::jump;

/// The result is laid out.
pub fn tidy(function: &mut Function) {
    decide_branches(function);
    skip_empty_blocks(function);
    function.reorder(&reverse_postorder(function));
    remove_trivial_parameters(function);
    join_chains(function);
    function.reorder(&reverse_postorder(function));
    passes::lay_out(function);
}

fn decide_branches(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let end = &function.blocks[index].terminator;
        if let (Flow::Branch, Some(holds)) = (end.flow, end.args.first().and_then(|&arg| function.constant(arg))) {
            function.blocks[index].terminator = jump(end.edges[usize::from(holds == 0)].clone(), end.location);
        }
    }
}

fn skip_empty_blocks(function: &mut Function) {
    for index in (0..function.blocks.len()).rev() {
        for way in 0..function.blocks[index].terminator.edges.len() {
            let end = &function.blocks[index].terminator;
            let next = &function.blocks[end.edges[way].target.index()];
            if end.flow == Flow::Jump && next.is_bare_exit() {
                function.blocks[index].terminator = next.terminator.clone();
            } else if next.terminator.flow == Flow::Jump
                && next.params.is_empty()
                && next.instructions.is_empty()
                && !next.keep_rolled
            {
                function.blocks[index].terminator.edges[way] = next.terminator.edges[0].clone();
            }
        }
    }
}

/// A parameter is trivial if all edges give it one value, or itself.
fn remove_trivial_parameters(function: &mut Function) {
    let mut incoming = vec![Vec::new(); function.blocks.len()];
    for edge in function.blocks.iter().flat_map(|block| &block.terminator.edges) {
        incoming[edge.target.index()].push(&edge.args);
    }
    let mut equal: Vec<_> = (0..function.values.len()).map(Value::new).collect();
    let same = |a, b| a == b || function.constant(a).is_some() && function.constant(a) == function.constant(b);
    for (block, incoming) in function.blocks.iter().zip(&incoming) {
        for (place, &param) in block.params.iter().enumerate() {
            let mut others = incoming.iter().map(|args| equal[args[place].index()]).filter(|&arg| arg != param);
            if let Some(first) = others.next()
                && others.all(|other| same(first, other))
            {
                equal[param.index()] = first;
            }
        }
    }
    let stays = |param: &Value| equal[param.index()] == *param;
    let kept: Vec<Vec<_>> = function.blocks.iter().map(|block| block.params.iter().map(stays).collect()).collect();
    for block in &mut function.blocks {
        block.params.retain(stays);
        for edge in &mut block.terminator.edges {
            let mut keep = kept[edge.target.index()].iter();
            edge.args.retain(|_| keep.next() == Some(&true));
        }
    }
    function.map_uses(|value| equal[value.index()]);
}

/// Appends a block to the only one that leads to it. It has no parameters left by now.
fn join_chains(function: &mut Function) {
    let predecessors = predecessors(function);
    for index in 0..function.blocks.len() {
        while let (Flow::Jump, [edge]) =
            (function.blocks[index].terminator.flow, &function.blocks[index].terminator.edges[..])
            && predecessors[edge.target.index()].len() == 1
        {
            let next = edge.target.index();
            let mut next = std::mem::take(&mut function.blocks[next]);
            let block = &mut function.blocks[index];
            block.instructions.append(&mut next.instructions);
            block.terminator = next.terminator;
            block.keep_rolled |= next.keep_rolled;
        }
    }
}
