//! Translated kernels as a module of the IR.

use std::ops::RangeInclusive;

use warploom_ir::op::{Op, Symbol};
use warploom_ir::source::{SourceScope, SourceVariable};
use warploom_ir::{Bodies, Declaration, Function, FunctionId, KernelSignature, Module, RelocationTarget, Variable};

use crate::Binary;
use crate::error::{OrInvalid, Result};
use crate::scopes::Scopes;
use crate::translate::library_name;

pub type Kernel = (String, KernelSignature, Body);

pub struct Body {
    pub optimised: Function,
    /// With its variables in memory, where a debugger can find them.
    pub named: Function,
    pub scopes: Scopes,
}

/// The library's functions and variables come first, and so keep their ids.
struct Linked {
    library: Option<Box<dyn Bodies>>,
    library_functions: usize,
    binary: Binary,
    bodies: Vec<Body>,
}

/// A kernel calls the library's functions by the numbers in their names.
pub fn link(
    binary: &Binary,
    mut own_variables: Vec<Variable>,
    kernels: Vec<Kernel>,
    library: Option<Module>,
) -> Result<Module> {
    let (mut variables, mut functions, library) =
        library.map(|it| (it.variables, it.functions, Some(it.bodies))).unwrap_or_default();
    let mut linked = Linked { library, library_functions: functions.len(), binary: binary.clone(), bodies: Vec::new() };
    for (name, signature, mut body) in kernels {
        for instruction in
            body.optimised.blocks.iter_mut().chain(&mut body.named.blocks).flat_map(|block| &mut block.instructions)
        {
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
    for relocation in own_variables.iter_mut().flat_map(|variable| &mut variable.relocations) {
        if let RelocationTarget::Variable(target) = &mut relocation.target {
            target.0 += variables.len() as u32;
        }
    }
    variables.extend(own_variables);
    Ok(Module { variables, functions, bodies: Box::new(linked) })
}

impl Linked {
    /// Else the library.
    fn own(&self, function: FunctionId) -> std::result::Result<&Body, &dyn Bodies> {
        match self.library.as_deref().filter(|_| function.index() < self.library_functions) {
            Some(library) => Err(library),
            None => Ok(&self.bodies[function.index() - self.library_functions]),
        }
    }
}

impl Bodies for Linked {
    fn translate(&self, function: FunctionId) -> Result<Function> {
        self.own(function).map_or_else(|library| library.translate(function), |body| Ok(body.optimised.clone()))
    }

    fn translate_with_names(&self, function: FunctionId) -> Result<Function> {
        self.own(function).map_or_else(|library| library.translate(function), |body| Ok(body.named.clone()))
    }

    fn source_scopes(&self, function: FunctionId, line: u32) -> Vec<SourceScope> {
        self.own(function).map_or(Vec::new(), |body| body.scopes.at(line))
    }

    fn source_global(&self, function: FunctionId, name: &str) -> Option<SourceVariable> {
        self.own(function).ok()?.scopes.globals.iter().find(|variable| variable.name == name).cloned()
    }

    fn input_lines(&self, function: FunctionId, lines: RangeInclusive<u32>) -> Vec<(u32, &str)> {
        match self.own(function) {
            Ok(_) => self.binary.lines(lines),
            Err(library) => library.input_lines(function, lines),
        }
    }
}
