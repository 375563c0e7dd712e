//! Moves a loop's test to its end, which saves a jump in each trip.

use warploom_ir::analysis::Loops;
use warploom_ir::op::{Op, Special};
use warploom_ir::{BlockId, Flow, Function};

use super::copy::Copier;

const LONGEST_TEST: usize = 24;

pub fn rotate_loops(function: &mut Function) {
    let mut copier = Copier::default();
    for around in Loops::new(function).all {
        let (head, latch) = (&function.blocks[around.head], &function.blocks[around.latch]);
        let is_private = |op: Op| op.is_removable() && op != Op::Special(Special::ActiveLanes);
        if head.terminator.successors().any(|next| !around.holds(next.index()))
            && latch.terminator.flow == Flow::Jump
            && head.instructions.len() <= LONGEST_TEST
            && head.instructions.iter().all(|instruction| is_private(instruction.op))
        {
            let test = copier.copy(function, around.head..=around.head, BlockId::new(around.head));
            function.blocks[around.latch].terminator.edges[0].target = test;
        }
    }
    copier.finish(function);
}
