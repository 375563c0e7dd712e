//! Short ways to add to a function.

use crate::op::{Alu, Op};
use crate::{Block, BlockId, Edge, Flow, Function, Instruction, Location, Terminator, Value};

/// Appends an operation to `out`.
pub fn compute(function: &mut Function, out: &mut Vec<Instruction>, alu: Alu, args: &[Value], at: Location) -> Value {
    let result = function.new_value(alu.signature().1);
    out.push(Instruction { op: Op::Alu(alu), args: args.into(), results: [result][..].into(), location: at });
    result
}

/// New values of the same classes.
pub fn values_like(function: &mut Function, values: &[Value]) -> Vec<Value> {
    values.iter().map(|&value| function.new_value(function.class(value))).collect()
}

pub fn add_block(function: &mut Function, block: Block) -> BlockId {
    function.blocks.push(block);
    BlockId::new(function.blocks.len() - 1)
}

pub fn jump(edge: Edge, location: Location) -> Terminator {
    Terminator { flow: Flow::Jump, edges: [edge].into_iter().collect(), location, ..Terminator::default() }
}

pub fn branch(condition: Value, edges: [Edge; 2], location: Location) -> Terminator {
    Terminator { flow: Flow::Branch, args: [condition][..].into(), edges: edges.into(), location }
}
