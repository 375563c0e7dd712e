//! What a driver's compiler does first. The engine and the timing model expect code that has had it, as PTX has.

mod addresses;
mod cheapen;
mod contract;
mod copy;
mod promote;
mod rotate;
mod unroll;

use warploom_ir::{Function, Variable, passes};
use warploom_meaning::evaluate;

/// Each unrolls one level of nested loops.
const MOST_ROUNDS: usize = 6;

/// Tables that it finds are added to the variables. An OpenCL kernel's compiler has already chosen which loops to unroll.
pub fn optimise(function: &mut Function, variables: &mut Vec<Variable>, is_shader: bool) {
    clean(function);
    // A variable may hold the address of another.
    for _ in 0..MOST_ROUNDS {
        if !promote::promote(function) {
            break;
        }
        clean(function);
    }
    rotate::rotate_loops(function);
    clean(function);
    for _ in 0..MOST_ROUNDS {
        if !unroll::unroll_over_locals(function) {
            break;
        }
        clean(function);
        promote::promote(function);
        clean(function);
    }
    promote::make_tables(function, variables);
    promote::drop_unused(function);
    contract::contract(function);
    passes::remove_dead_code(function);
    // This comes last, so that which products fuse does not depend on it.
    for _ in 0..MOST_ROUNDS {
        if !is_shader || !unroll::unroll_short(function) {
            break;
        }
        clean(function);
    }
}

/// The result is laid out.
fn clean(function: &mut Function) {
    // Fewer block parameters make more constants, and those decide branches.
    for _ in 0..2 {
        passes::tidy(function);
        passes::simplify(function, evaluate);
        cheapen::cheapen(function);
        passes::number_values(function);
        passes::simplify(function, evaluate);
        passes::remove_dead_code(function);
    }
    passes::tidy(function);
}
