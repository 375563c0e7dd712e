//! The code that is the kernel's own, ahead of the entry point's statements and after them.

use std::ops::Range;

use rspirv::spirv::Op;
use warploom_ir::{Function, Location};

use super::Translator;
use crate::binary::Id;
use crate::error::{OrInvalid, Result};

pub struct Heading {
    /// The entry point's `OpFunction`, and the line that declares it or else its first.
    location: Location,
    /// The numbers of the instructions up to its last variable.
    declarations: Range<u32>,
}

impl Translator<'_> {
    /// What is emitted next lies there.
    pub(super) fn go_to_heading(&mut self, entry: Id) -> Result<Heading> {
        let outline = self.outline;
        let code = outline.functions.get(&entry).or_invalid("its function is not defined")?;
        self.e.builder().location = Location { input_line: code[0].number, source: None };
        for &i in outline.function_lines.get(&entry).into_iter().chain(code) {
            self.follow_lines(i).map_err(|error| i.blame(error))?;
            if self.e.builder().location.source.is_some() {
                break;
            }
        }
        let last = code.iter().rfind(|it| it.op == Op::Variable).unwrap_or(&code[0]);
        Ok(Heading { location: self.e.builder().location, declarations: code[0].number..last.number + 1 })
    }
}

impl Heading {
    /// The prologue makes each variable for the line that first uses it, which a profile should blame. A debugger would
    /// seem to visit those lines, so for it they lie at the heading. The prologue ends with a jump that has no place.
    pub fn claim_prologue(&self, function: &mut Function) {
        let (mut is_prologue, mut open) = (vec![false; function.blocks.len()], vec![Function::ENTRY]);
        while let Some(block) = open.pop() {
            let end = &function.blocks[block.index()].terminator;
            let is_last = end.location.input_line == 0;
            if !std::mem::replace(&mut is_prologue[block.index()], true) && !is_last {
                open.extend(end.successors());
            }
        }
        for (block, is_prologue) in function.blocks.iter_mut().zip(is_prologue) {
            let locations = block.instructions.iter_mut().map(|it| &mut it.location);
            for location in locations.chain([&mut block.terminator.location]) {
                if is_prologue || self.declarations.contains(&location.input_line) {
                    *location = self.location;
                }
            }
        }
    }
}
