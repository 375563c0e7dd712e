//! Computes in 32 bits what only 32 bits are used of. Where sizes and pointers all have 64, that is most of the indexing.

use crate::op::{Alu, Conversion, IntOp, MemoryOp, Op};
use crate::{Class, Function, Instruction, Location, Space, Type, Value};

const LOW: Alu = Alu::Convert(Conversion::plain(Type::U32, Type::U64));

pub fn narrow(function: &mut Function) {
    super::extensions::spell_out_extensions(function);
    super::remove_dead_code(function);
    let is_narrowed = narrowed_values(function);
    let is_narrowed = |value: &Value| is_narrowed.get(value.index()) == Some(&true);
    let mut blocks = std::mem::take(&mut function.blocks);
    let params: Vec<_> = blocks.iter().map(|block| block.params.clone()).collect();
    let mut words = Words { extended: vec![None; function.values.len()], function, out: Vec::new() };
    blocks.iter().flat_map(|block| block.defines()).filter(is_narrowed).for_each(|value| {
        words.function.values[value.index()].class = Class::Word;
    });
    for block in &mut blocks {
        for mut instruction in std::mem::take(&mut block.instructions) {
            let Instruction { op, args, results, location } = &mut instruction;
            match *op {
                _ if results.first().is_some_and(is_narrowed) => {
                    *op = low_form(*op).expect("only such an operation is narrowed");
                    args.iter_mut().for_each(|arg| *arg = words.low(*arg, *location));
                }
                Op::Alu(Alu::Convert(how)) if is_integral(how) && how.to.bits() == 64 && how.from.bits() == 32 => {
                    words.extended[results[0].index()] = Some(args[0]);
                }
                Op::Alu(Alu::Convert(how)) if uses_low_word(*op) => {
                    args[0] = words.low(args[0], *location);
                    *op = conversion(how.to, Type::U32);
                }
                _ => {}
            }
            words.out.push(instruction);
        }
        for edge in &mut block.terminator.edges {
            for (arg, _) in
                edge.args.iter_mut().zip(&params[edge.target.index()]).filter(|(_, param)| is_narrowed(param))
            {
                *arg = words.low(*arg, block.terminator.location);
            }
        }
        block.instructions = std::mem::take(&mut words.out);
    }
    function.blocks = blocks;
}

struct Words<'a> {
    function: &'a mut Function,
    /// For a wide value, the word that it is an extension of.
    extended: Vec<Option<Value>>,
    out: Vec<Instruction>,
}

impl Words<'_> {
    fn low(&mut self, value: Value, location: Location) -> Value {
        if self.function.class(value) != Class::Wide {
            return value;
        }
        if let Some(bits) = self.function.constant(value) {
            return self.function.new_constant(Class::Word, bits);
        }
        self.extended[value.index()].unwrap_or_else(|| {
            let low = self.function.new_value(Class::Word);
            self.out.push(Instruction {
                op: Op::Alu(LOW),
                args: [value][..].into(),
                results: [low][..].into(),
                location,
            });
            low
        })
    }
}

/// For each value, whether it is wide, nothing needs its high word, and its low word can be made without.
fn narrowed_values(function: &Function) -> Vec<bool> {
    // Pairs of a value and one that it is made from.
    let (mut sources, mut whole) = (Vec::new(), function.blocks[0].params.clone());
    for block in &function.blocks {
        for Instruction { op, args, results, .. } in &block.instructions {
            match results[..] {
                [result] if function.class(result) == Class::Wide && low_form(*op).is_some() => {
                    sources.extend(args.iter().map(|&arg| (result, arg)));
                }
                _ => whole.extend(args.iter().skip(uses_low_word(*op).into()).chain(results)),
            }
        }
        whole.extend(&block.terminator.args);
        for edge in &block.terminator.edges {
            sources.extend(function.blocks[edge.target.index()].params.iter().copied().zip(edge.args.iter().copied()));
        }
    }
    let is_whole = super::dead_code::with_sources(function, whole, sources);
    function
        .values
        .iter()
        .zip(is_whole)
        .map(|(value, is_whole)| value.class == Class::Wide && value.constant.is_none() && !is_whole)
        .collect()
}

fn is_integral(how: Conversion) -> bool {
    !how.to.is_float() && !how.from.is_float() && !how.saturate
}

fn conversion(to: Type, from: Type) -> Op {
    Op::Alu(if to.bits() == 32 && from.bits() == 32 {
        Alu::Copy(Class::Word)
    } else {
        Alu::Convert(Conversion::plain(to, from))
    })
}

/// Whether only the low word of its first argument counts.
fn uses_low_word(op: Op) -> bool {
    match op {
        Op::Alu(Alu::Convert(how)) => is_integral(how) && how.from.bits() == 64 && how.to.bits() <= 32,
        Op::Memory(MemoryOp::Load(access) | MemoryOp::Store(access) | MemoryOp::Atomic(_, access)) => {
            matches!(access.space, Space::Shared | Space::Local | Space::Constant)
        }
        _ => false,
    }
}

/// The operation that makes the low word of a wide result from the low words of the arguments.
fn low_form(op: Op) -> Option<Op> {
    use IntOp::*;
    let int = |op| Some(Op::Alu(Alu::Int(op, Type::U32)));
    match op {
        Op::Alu(Alu::Int(op @ (Add | Sub | Neg | MulLow | MadLow | And | Or | Xor | Not | ShiftLeft), _)) => int(op),
        Op::Alu(Alu::Int(MulWide, _)) => int(MulLow),
        Op::Alu(Alu::Int(MadWide, _)) => int(MadLow),
        Op::Alu(Alu::Copy(_)) => Some(Op::Alu(Alu::Copy(Class::Word))),
        Op::Alu(Alu::Select(_)) => Some(Op::Alu(Alu::Select(Class::Word))),
        Op::Alu(Alu::Convert(how)) if is_integral(how) && how.from.bits() <= 32 => {
            Some(conversion(Type::U32, how.from))
        }
        Op::AddressOf(_) => Some(op),
        _ => None,
    }
}
