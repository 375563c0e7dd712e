//! The passes from IR to IR. The engine runs what they give, so none may change a result.

mod counted;
mod exits;
mod hoist;
mod increments;
mod merge;
mod offsets;
mod predicate;
mod unroll;

use warploom_ir::op::{Alu, MatrixOp, Op};
use warploom_ir::{Function, passes};

pub type Evaluate<'a> = &'a dyn Fn(Alu, [u64; 4]) -> u64;

/// The result is laid out. Its accesses may have guards (see `analysis::split_guard`).
pub fn rewrite(original: &Function, is_kernel: bool, evaluate: Evaluate) -> Function {
    let mut body = original.clone();
    let function = &mut body;
    // Lanes that run together need no instruction to meet.
    function.blocks.iter_mut().for_each(|block| block.instructions.retain(|it| it.op != Op::Matrix(MatrixOp::Meet)));
    if is_kernel {
        exits::spell_returns_as_exits(function);
    }
    clean(function, evaluate);
    merge::merge_shared_accesses(function);
    predicate::convert_short_branches(function);
    clean(function, evaluate);
    if unroll::unroll(function, evaluate) {
        clean(function, evaluate);
        merge::merge_shared_accesses(function);
    }
    hoist::hoist_invariants(function);
    passes::number_values(function);
    passes::remove_dead_code(function);
    increments::sink_increments(function);
    exits::give_branches_own_exits(function);
    body
}

/// The result is tidy.
fn clean(function: &mut Function, evaluate: Evaluate) {
    // Fewer block parameters make more constants, and those decide branches.
    for _ in 0..2 {
        passes::tidy(function);
        passes::simplify(function, evaluate);
    }
    passes::number_values(function);
    passes::remove_dead_code(function);
    passes::tidy(function);
    offsets::fold_offsets(function);
    passes::number_values(function);
    passes::remove_dead_code(function);
}
