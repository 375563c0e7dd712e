//! Loads PTX, and looks at what comes out.

use warploom_ir::op::{MemoryOp, Op};
use warploom_ir::{self as ir, FunctionId, TranslateError};
use warploom_ptx::{Error, Image, Linked, Target, link};

pub const HOPPER: Target = Target { major: 9, minor: 0 };
pub const HEADER: &str = ".version 9.0\n.target sm_90\n.address_size 64\n";

/// Uses most of the grammar.
pub const SAMPLE: &str = include_str!("sample.ptx");

pub fn load_bytes(bytes: &[u8]) -> Result<Linked, Error> {
    link(&[Image::parse(bytes)?], HOPPER)
}

/// Links files that are given without their headers.
pub fn load(files: &[&str]) -> Result<Linked, Error> {
    let images: Result<Vec<_>, _> =
        files.iter().map(|file| Image::parse(format!("{HEADER}{file}").as_bytes())).collect();
    link(&images?, HOPPER)
}

/// A kernel `k` with some registers. In a file of its own, the body starts on line 6.
pub fn kernel(body: &str) -> String {
    let registers = ".reg .pred p<4>; .reg .b16 h<4>; .reg .b32 r<4>; .reg .f32 f<4>; .reg .b64 x<4>;";
    format!(".visible .entry k(.param .u64 out) {{\n{registers}\n{body}\n}}\n")
}

pub fn refusal(result: Result<Linked, Error>) -> Error {
    result.err().expect("it should be refused")
}

pub fn id(linked: &Linked, name: &str) -> FunctionId {
    FunctionId::new(linked.module.functions.iter().position(|function| function.name == name).expect("it is declared"))
}

pub fn translate(linked: &Linked, name: &str) -> Result<ir::Function, TranslateError> {
    let function = linked.module.bodies.translate(id(linked, name))?;
    ir::validate(&function).unwrap();
    Ok(function)
}

pub fn body(text: &str) -> ir::Function {
    translate(&load(&[&kernel(text)]).unwrap_or_else(|error| panic!("{error}")), "k").unwrap()
}

pub fn ops(function: &ir::Function) -> Vec<Op> {
    function.instructions().map(|instruction| instruction.op).collect()
}

/// What each store stores, where that is a constant.
pub fn stored(function: &ir::Function) -> Vec<u64> {
    let stores = function.instructions().filter(|instruction| matches!(instruction.op, Op::Memory(MemoryOp::Store(_))));
    stores.flat_map(|store| &store.args[1..]).filter_map(|&value| function.constant(value)).collect()
}

pub fn variable<'a>(linked: &'a Linked, name: &str) -> &'a ir::Variable {
    linked.module.variables.iter().find(|variable| variable.name == name).expect("it is defined")
}
