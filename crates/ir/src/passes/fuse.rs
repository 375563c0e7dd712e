//! Fuses multiplications into additions where `ptxas` does, because that changes the rounding.
//!
//! The rules were read off the machine code that `ptxas` 13.0 emits for sm_90:
//! - Neither operation names a rounding, and they agree on flushing. A negation may stand between them.
//! - They share a basic block. An exact division, reciprocal or root expands into branches, so it ends one.
//! - A product fuses into all of its uses or into none.
//! - Where an addition has two products, one with a single use goes first, and then the left one.

use rustc_hash::FxHashMap;

use crate::op::{Alu, FloatMode, FloatOp, Op};
use crate::{Function, Instruction, Type, Value};

struct Product {
    factors: [Value; 2],
    ty: Type,
    ftz: bool,
    /// Its uses, and those of its negations, that are not known to be fusable.
    other_uses: u32,
    sums: Vec<Sum>,
}

/// One use of a product.
#[derive(Clone, Copy)]
struct Sum {
    instruction: usize,
    operand: usize,
    negated: bool,
}

/// Leaves the multiplications for dead-code removal.
pub fn fuse_multiply_add(function: &mut Function) {
    let uses = function.use_counts();
    for index in 0..function.blocks.len() {
        let instructions = std::mem::take(&mut function.blocks[index].instructions);
        let mut rewritten = Vec::with_capacity(instructions.len());
        for run in instructions.split_inclusive(branches_inside) {
            let products = find_products(run, &uses);
            for (instruction, chosen) in run.iter().zip(choose(&products, run.len())) {
                match chosen {
                    Some((product, sum)) => fuse(function, instruction, product, sum, &mut rewritten),
                    None => rewritten.push(instruction.clone()),
                }
            }
        }
        function.blocks[index].instructions = rewritten;
    }
}

fn branches_inside(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Alu(Alu::Float(FloatOp::Div | FloatOp::Reciprocal | FloatOp::Sqrt, ..)))
}

fn find_products(run: &[Instruction], uses: &[u32]) -> Vec<Product> {
    let mut products: Vec<Product> = Vec::new();
    // Which product a value is, and whether it is negated.
    let mut origin = FxHashMap::<Value, (usize, bool)>::default();
    for (index, Instruction { op, args, results, .. }) in run.iter().enumerate() {
        let Op::Alu(Alu::Float(op, ty, mode)) = *op else { continue };
        let result_uses = uses[results[0].index()];
        if op == FloatOp::Mul && mode.contract && !mode.saturate {
            origin.insert(results[0], (products.len(), false));
            products.push(Product {
                factors: [args[0], args[1]],
                ty,
                ftz: mode.ftz,
                other_uses: result_uses,
                sums: Vec::new(),
            });
        }
        for (operand, arg) in args.iter().enumerate() {
            let Some(&(which, negated)) = origin.get(arg) else { continue };
            let product = &mut products[which];
            match op {
                _ if product.ty != ty => {}
                FloatOp::Neg => {
                    origin.insert(results[0], (which, !negated));
                    product.other_uses = product.other_uses - 1 + result_uses;
                }
                FloatOp::Add | FloatOp::Sub
                    if mode.contract
                        && mode.ftz == product.ftz
                        && product.sums.last().is_none_or(|sum| sum.instruction != index) =>
                {
                    product.sums.push(Sum {
                        instruction: index,
                        operand,
                        negated: negated ^ (op == FloatOp::Sub && operand == 1),
                    });
                    product.other_uses -= 1;
                }
                _ => {}
            }
        }
    }
    products
}

/// For each instruction, the product that it takes in.
fn choose(products: &[Product], instructions: usize) -> Vec<Option<(&Product, Sum)>> {
    let mut fusable: Vec<_> =
        products.iter().filter(|product| product.other_uses == 0 && !product.sums.is_empty()).collect();
    fusable.sort_by_key(|product| (product.sums.len() > 1, product.sums[0].instruction, product.sums[0].operand));
    let mut chosen = vec![None; instructions];
    for product in fusable {
        if product.sums.iter().all(|sum| chosen[sum.instruction].is_none()) {
            product.sums.iter().for_each(|&sum| chosen[sum.instruction] = Some((product, sum)));
        }
    }
    chosen
}

fn fuse(function: &mut Function, addition: &Instruction, product: &Product, sum: Sum, out: &mut Vec<Instruction>) {
    let Op::Alu(Alu::Float(op, ty, mode)) = addition.op else { unreachable!("only float additions are chosen") };
    let mut negate_if = |negate: bool, value: Value| {
        if !negate {
            return value;
        }
        let result = function.new_value(ty.class());
        let op = Op::Alu(Alu::Float(FloatOp::Neg, ty, FloatMode::default()));
        out.push(Instruction {
            op,
            args: [value][..].into(),
            results: [result][..].into(),
            location: addition.location,
        });
        result
    };
    let factor = negate_if(sum.negated, product.factors[0]);
    let addend = negate_if(op == FloatOp::Sub && sum.operand == 0, addition.args[1 - sum.operand]);
    out.push(Instruction {
        op: Op::Alu(Alu::Float(FloatOp::Fma, ty, FloatMode { contract: false, ..mode })),
        args: [factor, product.factors[1], addend][..].into(),
        ..addition.clone()
    });
}
