//! Building CUDA programs and running them on warploom.

mod build;
mod outcome;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use build::{Build, cached, example, nvcc, source};
pub use outcome::{Finish, Outcome};

pub const WARPLOOM: &str = env!("CARGO_BIN_EXE_warploom");

/// The command, free of settings that the developer's shell may have.
pub fn warploom() -> Command {
    let mut command = Command::new(WARPLOOM);
    command.env_remove("WARPLOOM_GPU").env_remove("WARPLOOM_THREADS").env_remove("COLUMNS");
    command
}

/// `warploom run -- PROGRAM`, to which arguments and variables can be added.
pub fn run(program: impl AsRef<OsStr>) -> Command {
    let mut command = warploom();
    command.args(["run", "--"]).arg(program);
    command
}

/// `warploom profile OPTIONS -- PROGRAM`.
pub fn profile(options: &str, program: impl AsRef<OsStr>) -> Command {
    let mut command = warploom();
    command.arg("profile").args(options.split_whitespace()).arg("--").arg(program);
    command
}

/// An empty folder that is removed when it is dropped.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// Writes a shell script.
pub fn script(path: &Path, body: &str) -> PathBuf {
    // Through `cp`: a file that this process writes stays open in any child that another test is starting just then,
    // and the kernel does not run a file that is open for writing.
    let text = path.with_extension("text");
    fs::write(&text, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(&text, fs::Permissions::from_mode(0o755)).unwrap();
    Command::new("cp").arg(&text).arg(path).finish().success();
    path.into()
}
