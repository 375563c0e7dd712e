//! Replaces integer operations on constants with cheaper ones.

use rustc_hash::FxHashMap;
use warploom_ir::op::{Alu, Comparison, IntOp, Op};
use warploom_ir::passes::build::compute;
use warploom_ir::{Function, Instruction, Location, Type, Value};
use warploom_meaning::evaluate;

struct Rewriter<'a> {
    function: &'a mut Function,
    out: Vec<Instruction>,
    at: Location,
    /// The values that are 1 or 0 by a condition, as booleans in memory are.
    flags: FxHashMap<Value, Value>,
}

/// It leaves copies behind.
pub fn cheapen(function: &mut Function) {
    let mut rewriter = Rewriter { function, out: Vec::new(), at: Location::default(), flags: FxHashMap::default() };
    for index in 0..rewriter.function.blocks.len() {
        for mut instruction in std::mem::take(&mut rewriter.function.blocks[index].instructions) {
            rewriter.at = instruction.location;
            if let Op::Alu(op) = instruction.op
                && let Some(same) = rewriter.cheaper(op, &instruction.args, instruction.results[0])
            {
                (instruction.op, instruction.args) = (Op::Alu(Alu::Copy(op.signature().1)), [same][..].into());
            }
            rewriter.out.push(instruction);
        }
        rewriter.function.blocks[index].instructions = std::mem::take(&mut rewriter.out);
    }
}

impl Rewriter<'_> {
    fn int(&mut self, op: IntOp, ty: Type, args: &[Value]) -> Value {
        compute(self.function, &mut self.out, Alu::Int(op, ty), args, self.at)
    }

    fn int_by(&mut self, op: IntOp, ty: Type, a: Value, b: u64) -> Value {
        let b = self.function.new_constant(Alu::Int(op, ty).signature().0[1], b);
        self.int(op, ty, &[a, b])
    }

    fn cheaper(&mut self, alu: Alu, args: &[Value], result: Value) -> Option<Value> {
        use IntOp::*;
        let known = [0, 1, 2].map(|place| self.function.constant(*args.get(place)?));
        let (op, ty) = match (alu, known) {
            (Alu::Select(_), [_, Some(1), Some(0)]) => return self.flags.insert(result, args[0]).and(None),
            (Alu::Compare { test: Comparison::Ne, ty: Type::U32, .. }, [_, Some(0), _]) => {
                return self.flags.get(&args[0]).copied();
            }
            (Alu::Int(And, Type::Pred), [_, Some(holds), _]) => return Some(args[usize::from(holds == 0)]),
            (Alu::Int(op, ty @ (Type::U32 | Type::S32 | Type::U64 | Type::S64)), _) => (op, ty),
            _ => return None,
        };
        let is_positive = |bits: u64| ty == Type::U32 || bits >> (ty.bits() - 1) == 0;
        Some(match (op, known) {
            (MadLow | MadWide, [Some(a), Some(b), _]) => {
                self.int_by(Add, if op == MadWide { Type::U64 } else { ty }, args[2], evaluate(alu, [a, b, 0, 0]))
            }
            (MadLow, [Some(0), ..] | [_, Some(0), _]) => args[2],
            (MadLow, [_, Some(1), _]) => self.int(Add, ty, &[args[0], args[2]]),
            (MadLow, [.., Some(0)]) => self.int(MulLow, ty, &args[..2]),
            (MulLow | And, [_, Some(0), _]) => args[1],
            (MulLow | Div, [_, Some(1), _]) | (ShiftRight, [_, Some(0), _]) => args[0],
            (MulLow, [_, Some(by), _]) if by.is_power_of_two() => {
                self.int_by(ShiftLeft, ty, args[0], by.ilog2().into())
            }
            (Rem, [_, Some(by), _]) if by.is_power_of_two() && !ty.is_signed_integer() => {
                self.int_by(And, ty, args[0], by - 1)
            }
            (Div, [_, Some(by @ 2..), _]) if is_positive(by) => self.quotient(ty, args[0], by)?,
            (Rem, [_, Some(by @ 2..), _]) if is_positive(by) => {
                let quotient = self.quotient(ty, args[0], by)?;
                let negated = self.function.new_constant(ty.class(), by.wrapping_neg());
                self.int(MadLow, ty, &[quotient, negated, args[0]])
            }
            _ => return None,
        })
    }

    /// By shifts, or by Granlund and Montgomery's product with a reciprocal.
    fn quotient(&mut self, ty: Type, dividend: Value, by: u64) -> Option<Value> {
        use IntOp::*;
        let (bits, log) = (u64::from(ty.bits()), u64::from(by.next_power_of_two().ilog2()));
        let sign = ty.is_signed_integer().then(|| self.int_by(ShiftRight, ty, dividend, bits - 1));
        Some(match sign {
            None if by.is_power_of_two() => self.int_by(ShiftRight, ty, dividend, log),
            Some(sign) if by.is_power_of_two() => {
                let bias = self.int_by(And, ty, sign, by - 1);
                let biased = self.int(Add, ty, &[dividend, bias]);
                self.int_by(ShiftRight, ty, biased, log)
            }
            _ if bits > 32 => return None,
            None => {
                let high = self.int_by(MulHigh, ty, dividend, (((1 << log) - by) << 32) / by + 1);
                let rest = self.int(Sub, ty, &[dividend, high]);
                let half = self.int_by(ShiftRight, ty, rest, 1);
                let sum = self.int(Add, ty, &[high, half]);
                self.int_by(ShiftRight, ty, sum, log - 1)
            }
            Some(sign) => {
                let high = self.int_by(MulHigh, ty, dividend, (1 << (31 + log)) / by + 1);
                let sum = self.int(Add, ty, &[high, dividend]);
                let floor = self.int_by(ShiftRight, ty, sum, log - 1);
                self.int(Sub, ty, &[floor, sign])
            }
        })
    }
}
