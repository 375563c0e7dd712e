//! Ends of threads. A chip ends some lanes with one guarded instruction, where the IR branches to a block.

use warploom_ir::{Block, BlockId, Flow, Function};

use warploom_ir::passes::build::add_block;

pub fn spell_returns_as_exits(kernel: &mut Function) {
    for end in kernel.blocks.iter_mut().map(|block| &mut block.terminator).filter(|end| end.flow == Flow::Return) {
        end.flow = Flow::Exit;
        end.args.clear();
    }
}

/// Puts a block of its own straight after each branch to an exit, so that those lanes end at once.
pub fn give_branches_own_exits(function: &mut Function) {
    let mut order = Vec::new();
    let mut reached = vec![false; function.blocks.len()];
    reached[0] = true;
    for index in 0..reached.len() {
        if !reached[index] {
            continue;
        }
        order.push(BlockId::new(index));
        for way in 0..function.blocks[index].terminator.edges.len() {
            let end = &function.blocks[index].terminator;
            let target = end.edges[way].target.index();
            if end.flow == Flow::Branch && function.blocks[target].is_bare_exit() {
                let terminator = function.blocks[target].terminator.clone();
                let own = add_block(function, Block { terminator, ..Block::default() });
                function.blocks[index].terminator.edges[way].target = own;
                order.push(own);
            } else {
                reached[target] = true;
            }
        }
    }
    function.reorder(&order);
}
