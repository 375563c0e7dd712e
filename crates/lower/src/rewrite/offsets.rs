//! Moves the constant part of each address into its access, so that neighbours share one base.

use warploom_ir::op::{Access, Alu, IntOp, MemoryOp, Op};
use warploom_ir::{Class, Function, Instruction, Location, Value, Values};

use crate::analysis::Definitions;
use warploom_ir::passes::build::compute;

/// What an instruction's 24 bits hold.
const OFFSETS: std::ops::Range<i64> = -(1 << 23)..1 << 23;
const DEEPEST: u32 = 4;

pub fn fold_offsets(function: &mut Function) {
    let original = function.clone();
    let mut other_uses = original.use_counts();
    for instruction in original.instructions().filter(|instruction| access_of(&mut { instruction.op }).is_some()) {
        other_uses[instruction.args[0].index()] -= 1;
    }
    let definitions = Definitions::new(&original);
    let mut splitter = Splitter { function, definitions, other_uses, out: Vec::new() };
    for (index, block) in original.blocks.iter().enumerate() {
        for mut instruction in block.instructions.iter().cloned() {
            if let Some(access) = access_of(&mut instruction.op) {
                let address = instruction.args[0];
                let before = splitter.out.len();
                let (base, moved) = splitter.split(address, 0, instruction.location);
                let moved = if original.class(address) == Class::Word { i64::from(moved as i32) } else { moved as i64 };
                match moved.checked_add(access.offset.into()).filter(|offset| OFFSETS.contains(offset)) {
                    Some(offset) => (instruction.args[0], access.offset) = (base, offset as i32),
                    None => splitter.out.truncate(before),
                }
            }
            splitter.out.push(instruction);
        }
        splitter.function.blocks[index].instructions = std::mem::take(&mut splitter.out);
    }
}

fn access_of(op: &mut Op) -> Option<&mut Access> {
    match op {
        Op::Memory(MemoryOp::Load(access) | MemoryOp::Store(access) | MemoryOp::Atomic(_, access)) => Some(access),
        _ => None,
    }
}

struct Splitter<'a> {
    function: &'a mut Function,
    definitions: Definitions<'a>,
    /// How often each value is used other than as an address.
    other_uses: Vec<u32>,
    out: Vec<Instruction>,
}

impl Splitter<'_> {
    /// A base and a constant whose sum, in the value's width, is the value.
    fn split(&mut self, value: Value, depth: u32, at: Location) -> (Value, u64) {
        let whole = (value, 0);
        let Some((alu @ Alu::Int(op, ty), args)) = self.definitions.alu(value) else { return whole };
        if depth == DEEPEST || ty.bits() < 32 || ty.half().is_some() {
            return whole;
        }
        let second = args.get(1).and_then(|&arg| self.function.constant(arg));
        if let (IntOp::Add, Some(added)) = (op, second) {
            let (base, moved) = self.split(args[0], depth + 1, at);
            return (base, moved.wrapping_add(added));
        }
        // Arithmetic that something else needs too would be done twice.
        if self.other_uses[value.index()] > depth.min(1) {
            return whole;
        }
        // By how much the result grows with each operand, where it does so evenly.
        let slopes = match op {
            IntOp::Add => [Some(1), Some(1), None],
            IntOp::Sub => [Some(1), Some(u64::MAX), None],
            IntOp::ShiftLeft => {
                [second.filter(|&amount| amount < ty.bits().into()).map(|amount| 1 << amount), None, None]
            }
            IntOp::MulLow => [second, None, None],
            IntOp::MadLow => [second, None, Some(1)],
            IntOp::MadWide => [None, None, Some(1)],
            _ => return whole,
        };
        let (mut bases, mut moved) = (Values::from(args), 0_u64);
        for (base, slope) in bases.iter_mut().zip(slopes) {
            if let Some(slope) = slope {
                let (rest, constant) = self.split(*base, depth + 1, at);
                (*base, moved) = (rest, moved.wrapping_add(constant.wrapping_mul(slope)));
            }
        }
        if bases[..] == *args { whole } else { (compute(self.function, &mut self.out, alu, &bases, at), moved) }
    }
}
