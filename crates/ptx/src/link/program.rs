//! Linked files, from which bodies are translated on demand.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use warploom_ir::op::Op;
use warploom_ir::source::{SourceScope, SourceVariable};
use warploom_ir::{self as ir, Demangled, FunctionId, Space, TranslateError, TranslateErrorKind, VariableId};

use crate::dwarf::{Dwarf, Lookup};
use crate::source::{Cause, Problem, Source};
use crate::syntax::{Function, Unit};
use crate::{Error, translate};

pub(crate) struct Program {
    pub files: Vec<File>,
    /// Indexed by [`FunctionId`].
    pub functions: Vec<Entry>,
    /// The variables whose initial value starts with a function, and that function.
    pub call_tables: FxHashMap<VariableId, FunctionId>,
    /// Why a piece was left out, if one was.
    pub without_ptx: Option<Error>,
}

pub(crate) struct File {
    pub source: Source,
    pub unit: Unit,
    /// What each name at its top level stands for.
    pub globals: FxHashMap<String, Global>,
    /// The shared, global and constant variables in its functions, by their places and names.
    pub function_variables: FxHashMap<(u32, String), Global>,
    /// It is read when a debugger first asks.
    pub dwarf: OnceLock<Arc<Dwarf>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Global {
    Variable {
        id: VariableId,
        space: Space,
        element_bytes: u32,
    },
    Function(FunctionId),
    /// A texture, sampler or surface reference.
    Opaque,
    /// A variable that no file defines.
    Undefined,
}

pub(crate) struct Entry {
    /// The file, and the index there, of the definition; or of a declaration if there is none.
    pub file: usize,
    pub index: usize,
    pub body: Body,
    pub address_taken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Defined,
    /// The driver provides it.
    Service(Op),
    Missing,
}

impl Program {
    pub fn function(&self, id: FunctionId) -> (&File, &Function) {
        let Entry { file, index, .. } = self.functions[id.index()];
        (&self.files[file], &self.files[file].unit.functions[index])
    }

    pub fn ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    pub(super) fn declarations(&self) -> Vec<ir::Declaration> {
        let declare = |id: FunctionId| {
            let (entry, (_, function)) = (&self.functions[id.index()], self.function(id));
            let present = entry.body != Body::Missing;
            ir::Declaration {
                name: function.name.clone(),
                kernel: function.kernel.clone().filter(|_| present),
                address_taken: entry.address_taken && present && function.kernel.is_none(),
            }
        };
        self.ids().map(declare).collect()
    }

    fn body(&self, id: FunctionId, names: bool) -> Result<ir::Function, TranslateError> {
        translate::function_with(self, id, names).result.map_err(|problem| {
            let (file, function) = self.function(id);
            let kind = match problem.cause {
                Cause::Unsupported => TranslateErrorKind::Unsupported,
                _ => TranslateErrorKind::Invalid,
            };
            TranslateError { kind, message: file.source.describe(&problem, Some(&function.name)) }
        })
    }

    /// The problem with using a name that is declared and never defined.
    pub fn undefined(&self, name: &str, at: u32) -> Problem {
        let shown = Demangled(name);
        if ["__cudaCDP", "cuda", "cnp"].iter().any(|prefix| name.starts_with(prefix)) {
            let message = format!("`{shown}` belongs to the device runtime; dynamic parallelism is not supported");
            return Problem::new(Cause::Unsupported, at, message);
        }
        if name.starts_with("__cuda_syscall") {
            return Problem::new(Cause::Unsupported, at, format!("the system call `{name}` is not supported"));
        }
        match &self.without_ptx {
            Some(error) => Problem::new(Cause::Unsupported, at, format!("`{shown}` is defined in no PTX: {error}")),
            None => Problem::new(Cause::Undefined, at, format!("`{shown}` is declared, and defined nowhere")),
        }
    }
}

impl ir::Bodies for Program {
    fn input_lines(&self, id: FunctionId, lines: RangeInclusive<u32>) -> Vec<(u32, &str)> {
        let text = self.function(id).0.source.lines_from(*lines.start()).map(str::trim);
        let is_code = |line: &str| line.contains([';', ':']) && !line.starts_with("//");
        lines.zip(text).filter(|&(_, line)| is_code(line)).collect()
    }

    fn source_scopes(&self, id: FunctionId, line: u32) -> Vec<SourceScope> {
        Lookup::new(self.function(id)).scopes(line)
    }

    fn source_global(&self, id: FunctionId, name: &str) -> Option<SourceVariable> {
        Lookup::new(self.function(id)).global(name)
    }

    fn translate(&self, id: FunctionId) -> Result<ir::Function, TranslateError> {
        self.body(id, false)
    }

    fn translate_with_names(&self, id: FunctionId) -> Result<ir::Function, TranslateError> {
        self.body(id, true)
    }
}
