//! Finds invalid bodies at load, where that is quick.

use warploom_ir::FunctionId;

use super::program::{Body, Program};
use crate::source::Cause;
use crate::{Error, translate};

/// Bodies are checked at load in the smallest files, up to this much text in all. The others are checked on first use.
const MAX_CHECKED_BYTES: usize = 256 << 10;

/// An invalid body is an error anywhere, and an undefined name where a kernel can reach it.
pub fn check(program: &Program) -> Result<(), Error> {
    let checked = checked_files(program);
    let error = |id: FunctionId, problem| {
        let (file, function) = program.function(id);
        file.source.error(&problem, Some(&function.name))
    };
    let mut findings = vec![None; program.functions.len()];
    for (id, entry) in program.ids().zip(&program.functions) {
        if entry.body == Body::Defined && checked[entry.file] {
            let translation = translate::function(program, id);
            findings[id.index()] = match translation.result.err() {
                Some(problem) if problem.cause == Cause::Invalid => return Err(error(id, problem)),
                problem => Some((problem.filter(|problem| problem.cause == Cause::Undefined), translation.uses)),
            };
        }
    }
    let mut reached: Vec<_> = program.ids().filter(|&id| program.function(id).1.kernel.is_some()).collect();
    while let Some(id) = reached.pop() {
        match findings[id.index()].take() {
            Some((Some(undefined), _)) => return Err(error(id, undefined)),
            Some((None, uses)) => reached.extend(uses),
            None => {}
        }
    }
    Ok(())
}

fn checked_files(program: &Program) -> Vec<bool> {
    let mut sizes: Vec<_> = program.files.iter().map(|file| file.source.text.len()).zip(0..).collect();
    sizes.sort_unstable();
    let (mut checked, mut total) = (vec![false; sizes.len()], 0);
    for (size, file) in sizes {
        total += size;
        checked[file] = total <= MAX_CHECKED_BYTES;
    }
    checked
}
