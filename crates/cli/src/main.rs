//! The `warploom` command.

mod arguments;
mod cache;
mod check;
mod child;
mod chip_list;
mod columns;
mod compiler;
mod debug;
mod destination;
mod environment;
mod frames;
mod gpus;
mod launch;
mod libraries;
mod occupancy;
mod profile;
mod smi;
mod sweep;
mod terminal;
mod text_file;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use arguments::{Arguments, Verb};
use cache::Cache;
use launch::CannotStart;

fn main() -> ExitCode {
    let is_smi = std::env::args_os().next().is_some_and(|name| Path::new(&name).ends_with(smi::NAME));
    let outcome =
        if is_smi { smi::describe(&smi::Options::parse()).and_then(print) } else { execute(Arguments::parse()) };
    outcome.unwrap_or_else(|error| {
        eprintln!("warploom: {error:#}");
        error.downcast_ref::<CannotStart>().map_or(ExitCode::FAILURE, CannotStart::exit_code)
    })
}

fn execute(Arguments { install_nvcc, verb }: Arguments) -> Result<ExitCode> {
    let Some(verb) = verb else {
        if !install_nvcc {
            Arguments::command().error(clap::error::ErrorKind::MissingSubcommand, "a command is needed").exit();
        }
        return print(compiler::install(&Cache::open()?)?.display());
    };
    if install_nvcc {
        compiler::install_unless_found(&Cache::open()?)?;
    }
    match verb {
        Verb::Run(target) => Err(launch::become_process(launch::target(&target, &target.chip()?)?)),
        Verb::Profile(options) => profile::profile(options),
        Verb::Check(options) => check::check(options),
        Verb::Debug(options) => debug::debug(&options),
        Verb::Report(options) => profile::report(options),
        Verb::Compare(options) => profile::compare(options),
        Verb::Sweep(options) => sweep::sweep(options),
        Verb::SweepTask { point } => sweep::task(&point),
        Verb::Occupancy(options) => occupancy::occupancy(options),
        Verb::Nvcc { arguments } => Err(launch::become_process(launch::nvcc(&arguments)?)),
        Verb::Gpus(options) => print(gpus::describe(options)?),
        Verb::Cpu => print(warploom_chip::cpu::DEFAULT_TEXT.trim_end()),
        Verb::Libdir => print(libraries::folder(&Cache::open()?)?.display()),
    }
}

/// A reader that has had enough, such as `head`, is no error.
fn print(text: impl std::fmt::Display) -> Result<ExitCode> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
