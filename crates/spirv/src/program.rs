//! Translated kernels as a module of the IR.

use std::ops::RangeInclusive;

use warploom_ir::{Bodies, Declaration, Function, FunctionId, KernelSignature, Module, Variable};

use crate::Binary;
use crate::error::Result;

struct Kernels {
    binary: Binary,
    bodies: Vec<Function>,
}

pub fn module(binary: &Binary, variables: Vec<Variable>, kernels: Vec<(String, KernelSignature, Function)>) -> Module {
    let declare = |(name, signature, body)| (Declaration { name, kernel: Some(signature), address_taken: false }, body);
    let (functions, bodies) = kernels.into_iter().map(declare).unzip();
    Module { variables, functions, bodies: Box::new(Kernels { binary: binary.clone(), bodies }) }
}

impl Bodies for Kernels {
    fn translate(&self, function: FunctionId) -> Result<Function> {
        Ok(self.bodies[function.index()].clone())
    }

    fn input_lines(&self, _: FunctionId, lines: RangeInclusive<u32>) -> Vec<(u32, &str)> {
        self.binary.lines(lines)
    }
}
