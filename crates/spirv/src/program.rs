//! Translated kernels as a module of the IR.

use std::ops::RangeInclusive;

use warploom_ir::op::{Op, Symbol};
use warploom_ir::{Bodies, Declaration, Function, FunctionId, KernelSignature, Module, Variable};

use crate::Binary;
use crate::error::{OrInvalid, Result};
use crate::translate::library_name;

pub type Kernel = (String, KernelSignature, Function);

/// The library's functions and variables come first, and so keep their ids.
struct Linked {
    library: Option<Box<dyn Bodies>>,
    library_functions: usize,
    binary: Binary,
    bodies: Vec<Function>,
}

/// A kernel calls the library's functions by the numbers in their names.
pub fn link(
    binary: &Binary,
    own_variables: Vec<Variable>,
    kernels: Vec<Kernel>,
    library: Option<Module>,
) -> Result<Module> {
    let (mut variables, mut functions, library) =
        library.map(|it| (it.variables, it.functions, Some(it.bodies))).unwrap_or_default();
    let mut linked = Linked { library, library_functions: functions.len(), binary: binary.clone(), bodies: Vec::new() };
    for (name, signature, mut body) in kernels {
        for instruction in body.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            match &mut instruction.op {
                Op::AddressOf(Symbol::Variable(variable)) => variable.0 += variables.len() as u32,
                Op::Call(callee) => {
                    let name = library_name(*callee);
                    let place = functions[..linked.library_functions].iter().position(|function| function.name == name);
                    *callee = FunctionId::new(place.or_invalid("the library lacks a function that the SPIR-V needs")?);
                }
                _ => {}
            }
        }
        functions.push(Declaration { name, kernel: Some(signature), address_taken: false });
        linked.bodies.push(body);
    }
    variables.extend(own_variables);
    Ok(Module { variables, functions, bodies: Box::new(linked) })
}

impl Linked {
    fn library_of(&self, function: FunctionId) -> Option<&dyn Bodies> {
        self.library.as_deref().filter(|_| function.index() < self.library_functions)
    }
}

impl Bodies for Linked {
    fn translate(&self, function: FunctionId) -> Result<Function> {
        match self.library_of(function) {
            Some(library) => library.translate(function),
            None => Ok(self.bodies[function.index() - self.library_functions].clone()),
        }
    }

    fn input_lines(&self, function: FunctionId, lines: RangeInclusive<u32>) -> Vec<(u32, &str)> {
        match self.library_of(function) {
            Some(library) => library.input_lines(function, lines),
            None => self.binary.lines(lines),
        }
    }
}
