//! Where each value is made.

use crate::op::{Alu, Op};
use crate::{Function, Instruction, Value};

pub struct Definitions<'a> {
    /// For each parameter and result, its block, and its instruction if it has one.
    places: Vec<Option<(usize, Option<&'a Instruction>)>>,
}

impl<'a> Definitions<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut places = vec![None; function.values.len()];
        for (index, block) in function.blocks.iter().enumerate() {
            block.params.iter().for_each(|param| places[param.index()] = Some((index, None)));
            for instruction in &block.instructions {
                instruction.results.iter().for_each(|made| places[made.index()] = Some((index, Some(instruction))));
            }
        }
        Self { places }
    }

    /// A constant has none.
    pub fn block(&self, value: Value) -> Option<usize> {
        Some((*self.places.get(value.index())?)?.0)
    }

    pub fn instruction(&self, value: Value) -> Option<&'a Instruction> {
        (*self.places.get(value.index())?)?.1
    }

    pub fn alu(&self, value: Value) -> Option<(Alu, &'a [Value])> {
        match self.instruction(value)? {
            Instruction { op: Op::Alu(alu), args, .. } => Some((*alu, args)),
            _ => None,
        }
    }
}
