//! OpenCL C has 64 bits for every id and pointer. A GPU's own compiler indexes with 32 where those are enough.

use std::ops::RangeInclusive;

use warploom_ir::source::{SourceScope, SourceVariable};
use warploom_ir::{Bodies, Function, FunctionId, TranslateError, passes};

pub struct Narrowed(pub Box<dyn Bodies>);

impl Bodies for Narrowed {
    fn translate(&self, id: FunctionId) -> Result<Function, TranslateError> {
        let mut function = self.0.translate(id)?;
        passes::narrow(&mut function);
        Ok(function)
    }

    fn translate_with_names(&self, id: FunctionId) -> Result<Function, TranslateError> {
        self.0.translate_with_names(id)
    }

    fn source_scopes(&self, id: FunctionId, line: u32) -> Vec<SourceScope> {
        self.0.source_scopes(id, line)
    }

    fn source_global(&self, id: FunctionId, name: &str) -> Option<SourceVariable> {
        self.0.source_global(id, name)
    }

    fn input_lines(&self, id: FunctionId, lines: RangeInclusive<u32>) -> Vec<(u32, &str)> {
        self.0.input_lines(id, lines)
    }
}
