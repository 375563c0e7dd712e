//! LLVM extends the low word of a 64-bit value by shifting it up and down again, or by masking it. This says what is meant.

use crate::op::{Alu, Conversion, IntOp, Op};
use crate::{Class, Function, Instruction, Location, Type, Value, Values};

/// How many operations deep a value is searched.
const DEPTH: u32 = 6;

pub(super) fn spell_out_extensions(function: &mut Function) {
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut speller =
        Speller { made: vec![None; function.values.len()], function, out: Vec::new(), location: Location::default() };
    for block in &mut blocks {
        for mut instruction in std::mem::take(&mut block.instructions) {
            if let Op::Alu(Alu::Int(op, ty @ (Type::U64 | Type::S64))) = instruction.op {
                speller.location = instruction.location;
                speller.made[instruction.results[0].index()] = Some((op, instruction.args.clone()));
                // What a failed attempt leaves is dead.
                if let Some(same) = speller.extension(op, ty, &instruction.args) {
                    (instruction.op, instruction.args) = (Op::Alu(Alu::Copy(Class::Wide)), [same][..].into());
                }
            }
            speller.out.push(instruction);
        }
        block.instructions = std::mem::take(&mut speller.out);
    }
    function.blocks = blocks;
}

struct Speller<'a> {
    function: &'a mut Function,
    /// For the result of an operation on 64-bit integers.
    made: Vec<Option<(IntOp, Values)>>,
    out: Vec<Instruction>,
    location: Location,
}

impl Speller<'_> {
    fn extension(&mut self, op: IntOp, ty: Type, args: &[Value]) -> Option<Value> {
        let (bits, word_type) =
            (self.function.constant(*args.get(1)?)?, if ty == Type::S64 { Type::S32 } else { Type::U32 });
        let (word, word_type, up) = match op {
            IntOp::ShiftRight if bits < 64 => {
                let high = self.high_word(args[0], DEPTH)?;
                (
                    self.shifted(IntOp::ShiftRight, word_type, high, bits.saturating_sub(32)),
                    word_type,
                    32u64.saturating_sub(bits),
                )
            }
            IntOp::And if bits >> 32 == 0 => {
                let [low, mask] = [args[0], args[1]].map(|arg| self.low_word(arg));
                (
                    if bits == u32::MAX.into() { low } else { self.emit(Alu::Int(op, Type::U32), &[low, mask]) },
                    Type::U32,
                    0,
                )
            }
            IntOp::And => {
                let (made, parts) = self.made.get(args[0].index())?.clone()?;
                let up = self.function.constant(*parts.get(1)?).filter(|&up| made == IntOp::ShiftLeft && up < 32)?;
                (bits == u64::from(u32::MAX) << up).then(|| (self.low_word(parts[0]), Type::U32, up))?
            }
            _ => return None,
        };
        let wide_type = if word_type == Type::S32 { Type::S64 } else { Type::U64 };
        let extended = self.emit(Alu::Convert(Conversion::plain(wide_type, word_type)), &[word]);
        Some(self.shifted(IntOp::ShiftLeft, Type::U64, extended, up))
    }

    /// Of a value whose low word is known to be zero.
    fn high_word(&mut self, value: Value, depth: u32) -> Option<Value> {
        if let Some(bits) = self.function.constant(value) {
            return (bits as u32 == 0).then(|| self.function.new_constant(Class::Word, bits >> 32));
        }
        let ((op, args), depth) = (self.made.get(value.index())?.clone()?, depth.checked_sub(1)?);
        let mut words = match op {
            IntOp::ShiftLeft => {
                let (up, low) = (self.function.constant(args[1])?.checked_sub(32)?, self.low_word(args[0]));
                return Some(self.shifted(op, Type::U32, low, up));
            }
            IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Xor => {
                vec![self.high_word(args[0], depth)?, self.high_word(args[1], depth)?]
            }
            IntOp::MulLow | IntOp::MadLow => {
                let (high, other) =
                    [0, 1].into_iter().find_map(|it| Some((self.high_word(args[it], depth)?, args[1 - it])))?;
                vec![high, self.low_word(other)]
            }
            _ => return None,
        };
        if op == IntOp::MadLow {
            words.push(self.high_word(args[2], depth)?);
        }
        Some(self.emit(Alu::Int(op, Type::U32), &words))
    }

    fn low_word(&mut self, value: Value) -> Value {
        self.emit(Alu::Convert(Conversion::plain(Type::U32, Type::U64)), &[value])
    }

    fn shifted(&mut self, op: IntOp, ty: Type, value: Value, amount: u64) -> Value {
        if amount == 0 {
            return value;
        }
        let amount = self.function.new_constant(Class::Word, amount);
        self.emit(Alu::Int(op, ty), &[value, amount])
    }

    fn emit(&mut self, op: Alu, args: &[Value]) -> Value {
        let result = self.function.new_value(op.signature().1);
        self.out.push(Instruction {
            op: Op::Alu(op),
            args: args.into(),
            results: [result][..].into(),
            location: self.location,
        });
        result
    }
}
