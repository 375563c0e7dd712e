//! Calls of OpenCL C's built-in functions. Each goes through a small function of scalars, for the driver to compile.

use rustc_hash::FxHashMap;
use warploom_ir::op::Op;
use warploom_ir::{FunctionId, Type, Value};

use super::Translator;
use crate::error::{Result, unsupported};

/// The parameters and the body of each function, and its number.
#[derive(Default)]
pub struct Library(FxHashMap<(Type, String), FunctionId>);

impl Library {
    pub fn source(&self) -> String {
        let mut functions = Vec::from_iter(&self.0);
        functions.sort_by_key(|(_, id)| **id);
        let define = |((result, rest), &id): (&(Type, String), _)| {
            format!("{} {}{rest}\n", spelling(carrier(*result)), library_name(id))
        };
        functions.into_iter().map(define).collect()
    }
}

pub fn library_name(function: FunctionId) -> String {
    format!("built_in_{}", function.0)
}

pub(super) fn spelling(ty: Type) -> &'static str {
    match ty {
        Type::U8 => "uchar",
        Type::S8 => "char",
        Type::U16 => "ushort",
        Type::S16 => "short",
        Type::U32 => "uint",
        Type::U64 => "ulong",
        Type::S64 => "long",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => "int",
    }
}

/// What it is passed as.
fn carrier(ty: Type) -> Type {
    if ty.bits() < 32 { Type::U32 } else { ty }
}

impl Translator<'_> {
    /// `body` is given the expression for each operand, and makes the statements.
    pub(super) fn call_library(
        &mut self,
        result: Type,
        operands: &[(Type, Value)],
        body: impl FnOnce(&[String]) -> String,
    ) -> Result<Value> {
        if operands.iter().map(|operand| operand.0).chain([result]).any(|ty| matches!(ty, Type::F16 | Type::Pred)) {
            return unsupported("this built-in function on this type");
        }
        let each = |form: &dyn Fn(usize, Type) -> String| {
            Vec::from_iter(operands.iter().enumerate().map(|(place, it)| form(place, it.0)))
        };
        let parameters = each(&|place, ty| format!("{} a{place}", spelling(carrier(ty)))).join(", ");
        let rest = format!("({parameters}) {{ {} }}", body(&each(&|place, ty| format!("({})a{place}", spelling(ty)))));
        let next = FunctionId::new(self.library.0.len());
        let function = *self.library.0.entry((result, rest)).or_insert(next);
        Ok(self.e.op(Op::Call(function), &Vec::from_iter(operands.iter().map(|operand| operand.1)), &[result.class()])
            [0])
    }
}
