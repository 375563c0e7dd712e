//! From a command line to a process that is ready to start on our libraries.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{fmt, io};

use anyhow::Result;
use warploom_chip::Chip;
use warploom_report::printable;

use crate::arguments::Target;
use crate::cache::Cache;
use crate::compiler::{self, Compiler};
use crate::environment::{Environment, source_architecture_flag};
use crate::frames;
use crate::terminal::Terminal;

/// The target's command; a `.cu` file is compiled first.
pub fn target(target: &Target, chip: &Chip) -> Result<Command> {
    target_built_with(target, chip, compiler::PROGRAM_FLAGS)
}

pub fn target_built_with(target: &Target, chip: &Chip, flags: &'static [&'static str]) -> Result<Command> {
    let frames = target.frames.as_deref().map(frames::prepare).transpose()?;
    let cache = Cache::open()?;
    let compiler = Compiler::find(&cache);
    let environment = Environment::new(&cache, chip, compiler.as_ref().ok())?;
    let program = Path::new(&target.command[0]);

    let mut command = if compiler::Source::is_named_by(program) {
        let source = compiler::Source::open(program)?.with_flags(flags);
        environment.command(source.build(&cache, &compiler?, &environment, &source_architecture_flag(chip))?.path)
    } else {
        environment.command(program)
    };
    command.arg0(program).args(&target.command[1..]);
    // An enclosing `warploom profile` may be for another chip, and has no claim on this command.
    command.env_remove(warploom_records::FOLDER_VARIABLE);
    command.envs(target.devices.map(|count| (warploom_device::Cards::VARIABLE, count.to_string())));
    command.envs(target.threads.map(|threads| ("WARPLOOM_THREADS", threads.to_string())));
    command.envs(frames.map(|folder| (frames::VARIABLE, folder)));
    Ok(command)
}

pub fn nvcc(arguments: &[OsString]) -> Result<Command> {
    let chip = Chip::from_environment()?;
    let cache = Cache::open()?;
    let compiler = Compiler::find(&cache)?;
    Ok(compiler.command(&Environment::new(&cache, &chip, Some(&compiler))?, arguments))
}

/// Replaces this process, so that streams, signals and the exit status are the command's own. Returns only on failure.
pub fn become_process(mut command: Command) -> anyhow::Error {
    let cause = command.exec();
    CannotStart { program: command.get_program().into(), cause }.into()
}

#[derive(Debug)]
pub struct CannotStart {
    pub program: PathBuf,
    pub cause: io::Error,
}

impl CannotStart {
    /// As a shell's.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(if self.cause.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
    }
}

impl std::error::Error for CannotStart {}

impl fmt::Display for CannotStart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.program.display();
        write!(f, "cannot run `{program}`: {}", self.cause)?;
        if self.cause.kind() == io::ErrorKind::NotFound && self.program.is_file() {
            if self.program.parent() == Some(Path::new("")) {
                write!(f, "; for the file in this folder, write `./{program}`")?;
            } else {
                write!(f, "; its interpreter is missing, or its `#!` line ends in CRLF")?;
            }
        }
        Ok(())
    }
}

pub fn warn_of_newer_sources<'a>(files: impl Iterator<Item = &'a str>, program: &Path) {
    for file in files.filter(|file| is_newer_than_program(Path::new(file), program)) {
        Terminal::new().say(format!("{} is newer than the program, so its lines may have moved", printable(file)));
    }
}

/// Sources that are no part of an executable.
const BUILT_APART: [&str; 11] = ["py", "cl", "comp", "vert", "tesc", "tese", "frag", "glsl", "hlsl", "slang", "wgsl"];

/// A script or a `.cu` file is built as it runs, so only an executable can be out of date.
fn is_newer_than_program(source: &Path, program: &Path) -> bool {
    let (mut magic, time) = ([0; 4], |path: &Path| path.metadata().and_then(|file| file.modified()).ok());
    let is_executable =
        File::open(program).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF";
    // An interpreter is older than any source, as are the system's own programs.
    is_executable
        && source.extension().is_none_or(|extension| !BUILT_APART.iter().any(|own| extension == *own))
        && !program.starts_with("/usr")
        && !program.starts_with("/bin")
        && time(source) > time(program)
}
