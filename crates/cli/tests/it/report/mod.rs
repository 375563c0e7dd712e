//! What is made of a profile: findings, saved files, the page, the trace, and the race against a CPU.

mod browser;
mod draws;
mod findings;
mod page;
mod saved;
mod terminal;
mod trace;
mod versus;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Build, Finish, Outcome, scratch, warploom};

fn scenes() -> PathBuf {
    Build::of("report/scenes.cu").flags(["-lineinfo"]).named("=scenes").compile()
}

/// `warploom WORDS`, in a folder.
fn within(folder: &Path, words: &str) -> std::process::Command {
    let mut command = warploom();
    command.current_dir(folder).args(words.split_whitespace());
    command
}

fn profile_in(folder: &Path, options: &str, program: &Path, arguments: &str) -> Outcome {
    within(folder, &format!("profile {options} --")).arg(program).args(arguments.split_whitespace()).finish().exits(0)
}

fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// What `--json` saves.
fn saved(options: &str, program: &Path, arguments: &str) -> (Outcome, Value) {
    let folder = scratch();
    let outcome = profile_in(folder.path(), &format!("{options} --json saved.json"), program, arguments);
    (outcome, json(&folder.path().join("saved.json")))
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}
