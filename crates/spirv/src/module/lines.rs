//! The source files that a module names.

use std::sync::Arc;

use rspirv::spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};
use rustc_hash::FxHashMap;

use super::{InstructionSet, Outline};
use crate::binary::Id;

#[derive(Clone)]
pub struct Line {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// The path of each `OpString` and each `DebugSource`.
pub struct Lines(FxHashMap<Id, Arc<str>>);

impl Lines {
    /// `save` is given each file whose text the module holds, and may say where a copy is.
    pub fn new(outline: &Outline, save: &dyn Fn(&str, &str) -> Option<String>) -> Self {
        let strings = outline.globals.iter().filter(|it| it.op == Op::String);
        let mut paths: FxHashMap<Id, Arc<str>> = strings.map(|it| (it.id, it.string(0).0.into())).collect();
        let string = |id: Option<&Id>| paths.get(id?).map(|text| &**text);
        // Each has the id of its name, that of its `DebugSource`, and its text.
        let mut files = Vec::<(Id, Id, String)>::new();
        for it in &outline.globals {
            let is_debug =
                it.op == Op::ExtInst && outline.sets.get(&it.operands[0]) == Some(&InstructionSet::ShaderDebugInfo);
            match (it.op, is_debug.then(|| Debug::from_u32(it.operands[1])).flatten(), files.last_mut()) {
                (Op::Source, ..) => files.extend(it.operands.get(2).map(|&name| (name, name, it.string(3).0))),
                (Op::SourceContinued, _, Some(file)) => file.2 += &it.string(0).0,
                (_, Some(Debug::DebugSource), _) => {
                    let text = string(it.operands.get(3)).unwrap_or_default();
                    files.extend(it.operands.get(2).map(|&name| (name, it.id, text.into())));
                }
                (_, Some(Debug::DebugSourceContinued), Some(file)) => {
                    file.2 += string(it.operands.get(2)).unwrap_or_default()
                }
                _ => {}
            }
        }
        let with_text = files.iter().filter(|file| !file.2.is_empty());
        let saved =
            with_text.filter_map(|(name, _, text)| Some((*name, save(string(Some(name))?, as_written(text))?.into())));
        let saved = Vec::from_iter(saved);
        paths.extend(saved);
        for (name, source, _) in files {
            paths.get(&name).cloned().map(|path| paths.insert(source, path));
        }
        Self(paths)
    }

    pub fn line(&self, file: Id, line: u32, column: u32) -> Option<Line> {
        Some(Line { file: Arc::clone(self.0.get(&file)?), line, column })
    }
}

/// SPIR-V 1.0 has no instruction for how a module was made, so glslang says that ahead of the text.
fn as_written(text: &str) -> &str {
    text.split_once("#line 1\n").filter(|_| text.starts_with("// OpModuleProcessed")).map_or(text, |(_, rest)| rest)
}
