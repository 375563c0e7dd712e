//! Computes each value once, and gathers the constants of a chain of sums.

use crate::analysis::{Dominators, floats_freely, predecessors};
use crate::op::{Alu, IntOp, Op};
use crate::{BlockId, Class, Function, Instruction, Type, Value, Values};
use rustc_hash::FxHashMap;

/// Points uses at an equal value that dominates them, and leaves the rest to dead-code removal.
pub fn number_values(function: &mut Function) {
    let dominators = Dominators::new(function, &predecessors(function));
    let mut numbers = Numbers::default();
    let mut made: FxHashMap<(Op, Values, Class), (Value, BlockId)> = FxHashMap::default();
    let mut order: Vec<_> = (0..function.blocks.len()).map(BlockId::new).collect();
    order.sort_unstable_by_key(|&block| dominators.preorder(block));
    for block in order {
        let mut instructions = std::mem::take(&mut function.blocks[block.index()].instructions);
        for instruction in &mut instructions {
            instruction.args.iter_mut().for_each(|arg| *arg = numbers.first_equal(function, *arg));
            numbers.gather_constants(function, instruction);
            if let ([result], true) = (&instruction.results[..], floats_freely(function, instruction)) {
                let (op, args) = spelling(instruction);
                let known = made.entry((op, args, function.class(*result))).or_insert((*result, block));
                if !dominators.dominates(known.1, block) {
                    *known = (*result, block);
                } else if known.0 != *result {
                    numbers.equal.insert(*result, known.0);
                }
            }
        }
        function.blocks[block.index()].instructions = instructions;
    }
    function.map_uses(|value| numbers.equal.get(&value).copied().unwrap_or(value));
}

#[derive(Default)]
struct Numbers {
    equal: FxHashMap<Value, Value>,
    constants: FxHashMap<(Class, u64), Value>,
    /// The values that are another plus a constant.
    sums: FxHashMap<Value, (Value, u64)>,
}

impl Numbers {
    fn first_equal(&mut self, function: &Function, value: Value) -> Value {
        match function.constant(value) {
            Some(bits) => *self.constants.entry((function.class(value), bits)).or_insert(value),
            None => self.equal.get(&value).copied().unwrap_or(value),
        }
    }

    fn gather_constants(&mut self, function: &mut Function, instruction: &mut Instruction) {
        let Op::Alu(Alu::Int(op, ty @ (Type::U32 | Type::S32 | Type::U64 | Type::S64))) = instruction.op else {
            return;
        };
        if commutes(op) && function.constant(instruction.args[0]).is_some() {
            instruction.args.swap(0, 1);
        }
        let added = match (op, instruction.args.get(1).and_then(|&arg| function.constant(arg))) {
            (IntOp::Add, Some(bits)) => bits,
            (IntOp::Sub, Some(bits)) => bits.wrapping_neg(),
            _ => return,
        };
        let (base, before) = self.sums.get(&instruction.args[0]).copied().unwrap_or((instruction.args[0], 0));
        let total = function.new_constant(ty.class(), before.wrapping_add(added));
        instruction.op = Op::Alu(Alu::Int(IntOp::Add, ty));
        instruction.args = [base, self.first_equal(function, total)][..].into();
        self.sums.insert(instruction.results[0], (base, before.wrapping_add(added)));
    }
}

fn commutes(op: IntOp) -> bool {
    use IntOp::*;
    matches!(op, Add | MulLow | MulHigh | MulWide | MadLow | MadWide | Min | Max | And | Or | Xor)
}

/// One spelling for instructions that differ only in the order of their operands, or in a sign that does not matter.
fn spelling(instruction: &Instruction) -> (Op, Values) {
    use IntOp::*;
    let mut args = instruction.args.clone();
    let Op::Alu(Alu::Int(op, ty)) = instruction.op else { return (instruction.op, args) };
    if commutes(op) {
        args[..2].sort_unstable();
    }
    let ty = match (op, ty) {
        (Add | Sub | MulLow | MadLow | ShiftLeft, Type::S32) => Type::U32,
        (Add | Sub | MulLow | MadLow | ShiftLeft, Type::S64) => Type::U64,
        _ => ty,
    };
    (Op::Alu(Alu::Int(op, ty)), args)
}
