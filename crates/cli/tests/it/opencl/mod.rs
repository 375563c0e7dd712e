//! OpenCL, through the system's loader. The programs are in `tests/programs/opencl`.

mod api;
mod clients;
mod intermediate;
mod kernels;
mod verbs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::support::{Finish, source, warploom};

/// Builds a C program, once in each process.
fn compiled(file: &Path) -> PathBuf {
    static BUILT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let program =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("opencl-{}", file.file_stem().unwrap().display()));
    let mut built = BUILT.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if !built.contains(&program) {
        // Another process may be running the program.
        let partial = program.with_extension(std::process::id().to_string());
        Command::new("cc").arg("-g").arg(file).args(["-lOpenCL", "-o"]).arg(&partial).finish().success();
        std::fs::rename(partial, &program).unwrap();
        built.push(program.clone());
    }
    program
}

/// `warploom WORDS -- PROGRAM`, in the programs' folder.
fn on(words: &str, program: &str) -> Command {
    let mut command = warploom();
    command.args(words.split(' ')).arg("--").arg(compiled(&source(&format!("opencl/{program}.c"))));
    command.current_dir(source("opencl"));
    command
}

/// The same for the kernels of a file.
fn kernels(words: &str, file: impl AsRef<Path>, options: &str) -> Command {
    let mut command = on(words, "run_kernels");
    command.arg(file.as_ref()).arg(options);
    command
}
