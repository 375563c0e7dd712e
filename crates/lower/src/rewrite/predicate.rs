//! If-conversion: a short arm of a branch becomes part of the block before it, with its accesses guarded.

use warploom_ir::analysis::predecessors;
use warploom_ir::op::{Alu, IntOp, MemoryOp, Op};
use warploom_ir::{Edge, Flow, Function, Instruction, Space, Type, Value};

use crate::analysis::{divergence, has_slow_path, is_pure, split_guard, weight};
use warploom_ir::passes::build::{compute, jump};

/// The most instructions in one arm and in both, as ptxas has them. A branch costs more if lanes may part at it.
const UNIFORM_LIMITS: [usize; 2] = [6, 10];
const DIVERGENT_LIMITS: [usize; 2] = [8, 14];
/// Where a guard lets a load from global memory start early.
const LOADING_LIMITS: [usize; 2] = [20, 24];
/// Bounds the instructions that weigh nothing, and with that the time that nested branches take.
const MOST_IR_INSTRUCTIONS: usize = 64;

/// The function must be tidy. It leaves unreachable blocks.
pub fn convert_short_branches(function: &mut Function) {
    let mut entries: Vec<_> = predecessors(function).iter().map(Vec::len).collect();
    let varies = divergence(function).varies;
    // Inner branches come later, and are converted first.
    for index in (0..function.blocks.len()).rev() {
        let end = &function.blocks[index].terminator;
        if end.flow != Flow::Branch {
            continue;
        }
        let arms = [0, 1].map(|way| {
            Some(end.edges[way].target.index()).filter(|&arm| entries[arm] == 1 && can_be_guarded(function, arm))
        });
        let onward =
            |way: usize| arms[way].map_or(&end.edges[way], |arm| &function.blocks[arm].terminator.edges[0]).clone();
        let onward = [0, 1].map(onward);
        let join = onward[0].target.index();
        if onward[1].target.index() == join && join > index && are_short(function, arms, varies[end.args[0].index()]) {
            convert(function, index, arms, onward);
            entries[join] -= 1;
            if entries[join] == 1 {
                absorb(function, index, join);
            }
        }
    }
}

fn are_short(function: &Function, arms: [Option<usize>; 2], diverges: bool) -> bool {
    let arms = arms.map(|arm| arm.map_or(&[][..], |arm| &function.blocks[arm].instructions));
    let [a, b] = arms.map(|arm| arm.iter().map(|instruction| weight(function, instruction)).sum::<usize>());
    let is_global_load =
        |one: &Instruction| matches!(one.op, Op::Memory(MemoryOp::Load(access)) if access.space == Space::Global);
    let [one, both] = match diverges {
        _ if arms.iter().copied().flatten().any(is_global_load) => LOADING_LIMITS,
        true => DIVERGENT_LIMITS,
        false => UNIFORM_LIMITS,
    };
    a.max(b) <= one && a + b <= both
}

fn can_be_guarded(function: &Function, arm: usize) -> bool {
    let block = &function.blocks[arm];
    let may_be_guarded = |op| {
        use MemoryOp::*;
        is_pure(op) && !has_slow_path(op)
            || matches!(op, Op::Memory(Load(_) | Store(_) | Atomic(..) | AsyncCopy { .. }))
    };
    block.terminator.flow == Flow::Jump
        && block.params.is_empty()
        && block.instructions.len() <= MOST_IR_INSTRUCTIONS
        && block.instructions.iter().all(|instruction| may_be_guarded(instruction.op))
}

fn convert(function: &mut Function, index: usize, arms: [Option<usize>; 2], [set, clear]: [Edge; 2]) {
    let mut out = std::mem::take(&mut function.blocks[index].instructions);
    let (condition, at) = (function.blocks[index].terminator.args[0], function.blocks[index].terminator.location);
    let opposite = compute(function, &mut out, Alu::Int(IntOp::Not, Type::Pred), &[condition], at);
    // The arms keep the order in which a warp would have run them.
    let mut arms = [(arms[0], condition), (arms[1], opposite)];
    arms.sort_unstable();
    for (arm, guard) in arms.into_iter().filter_map(|(arm, guard)| Some((arm?, guard))) {
        for instruction in std::mem::take(&mut function.blocks[arm]).instructions {
            push_guarded(function, &mut out, instruction, guard);
        }
    }
    let choose = |(&a, &b): (&Value, &Value)| {
        if a == b { a } else { compute(function, &mut out, Alu::Select(function.class(a)), &[condition, a, b], at) }
    };
    let args = set.args.iter().zip(&clear.args).map(choose).collect();
    function.blocks[index].instructions = out;
    function.blocks[index].terminator = jump(Edge { target: set.target, args }, at);
}

fn push_guarded(function: &mut Function, out: &mut Vec<Instruction>, mut instruction: Instruction, mut guard: Value) {
    if !is_pure(instruction.op) {
        if let (_, Some(inner)) = split_guard(function, &instruction) {
            instruction.args.pop();
            guard = compute(function, out, Alu::Int(IntOp::And, Type::Pred), &[guard, inner], instruction.location);
        }
        instruction.args.push(guard);
    }
    out.push(instruction);
}

/// Appends a short join that nothing else leads to, since the whole may be the arm of a branch further out.
fn absorb(function: &mut Function, index: usize, join: usize) {
    if function.blocks[join].instructions.len() > MOST_IR_INSTRUCTIONS {
        return;
    }
    let join = std::mem::take(&mut function.blocks[join]);
    let mut block = std::mem::take(&mut function.blocks[index]);
    let end = std::mem::replace(&mut block.terminator, join.terminator);
    for (&param, &arg) in join.params.iter().zip(&end.edges[0].args) {
        let (op, location) = (Op::Alu(Alu::Copy(function.class(param))), end.location);
        block.instructions.push(Instruction { op, args: [arg][..].into(), results: [param][..].into(), location });
    }
    block.instructions.extend(join.instructions);
    function.blocks[index] = block;
}
