//! `warploom check`.

mod findings;
mod outputs;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Build, Finish, Outcome, scratch, warploom};

/// One of the programs of cases in `tests/programs/check`.
pub fn cases(name: &str, flags: &str) -> PathBuf {
    Build::of(&format!("check/{name}.cu"))
        .flags(["-arch=sm_90", "-cudart=shared"])
        .flags(flags.split_whitespace())
        .compile()
}

/// `warploom check OPTIONS -- PROGRAM`.
fn check<S: AsRef<OsStr>>(options: impl IntoIterator<Item = S>, program: &Path) -> Command {
    let mut command = warploom();
    command.arg("check").args(options).arg("--").arg(program);
    command
}

pub fn findings(options: &[&str], program: &Path, arguments: &[&str]) -> (Outcome, Vec<Value>) {
    let folder = scratch();
    let file = folder.path().join("findings.json");
    let outcome =
        check(options.iter().copied().chain(["--json", file.to_str().unwrap()]), program).args(arguments).finish();
    let document: Value = serde_json::from_slice(&std::fs::read(file).unwrap_or_else(|_| panic!("{outcome}"))).unwrap();
    assert_eq!(document["version"], 1);
    (outcome, document["findings"].as_array().unwrap().clone())
}
