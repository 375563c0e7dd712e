//! Fuses products into the sums that they go into.
//!
//! Unlike the IR's own pass it looks across blocks, so that tests of bounds between the two change no result.

use rustc_hash::FxHashMap;
use warploom_ir::op::{Alu, FloatMode, FloatOp, Op};
use warploom_ir::passes::build::compute;
use warploom_ir::{Function, Value};

pub fn contract(function: &mut Function) {
    let (uses, mut products) = (function.use_counts(), FxHashMap::<Value, [Value; 2]>::default());
    for index in 0..function.blocks.len() {
        let mut out = Vec::new();
        for mut instruction in std::mem::take(&mut function.blocks[index].instructions) {
            if let Op::Alu(Alu::Float(
                op @ (FloatOp::Mul | FloatOp::Add | FloatOp::Sub),
                ty,
                FloatMode { contract: true, .. },
            )) = instruction.op
            {
                let (plain, mut args) =
                    (|op| Alu::Float(op, ty, FloatMode::PLAIN), [instruction.args[0], instruction.args[1]]);
                instruction.op = Op::Alu(plain(op));
                if op == FloatOp::Mul {
                    products
                        .extend((uses[instruction.results[0].index()] == 1).then_some((instruction.results[0], args)));
                } else if let Some(side) = args.iter().rposition(|arg| products.contains_key(arg)) {
                    let [mut a, b] = products[&args[side]];
                    if op == FloatOp::Sub {
                        let subtracted = if side == 1 { &mut a } else { &mut args[1] };
                        *subtracted =
                            compute(function, &mut out, plain(FloatOp::Neg), &[*subtracted], instruction.location);
                    }
                    (instruction.op, instruction.args) =
                        (Op::Alu(plain(FloatOp::Fma)), [a, b, args[1 - side]][..].into());
                }
            }
            out.push(instruction);
        }
        function.blocks[index].instructions = out;
    }
}
