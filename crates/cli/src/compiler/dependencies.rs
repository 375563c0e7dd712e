//! The files that a program was built from, and whether any has changed since.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cache;

/// The files of the rule that `nvcc -MD` writes: one a line, with a backslash before each space in a name.
pub fn prerequisites(rule: &[u8]) -> Vec<PathBuf> {
    // The first line has the target, and the file that includes the user's.
    let lines = rule.split(|&byte| byte == b'\n').skip(1);
    let names = lines.map(|line| line.strip_suffix(b"\\").unwrap_or(line).trim_ascii()).filter(|name| !name.is_empty());
    let unescaped = |name: &[u8]| -> Vec<u8> {
        (0..name.len()).filter(|&i| !name[i..].starts_with(b"\\ ")).map(|i| name[i]).collect()
    };
    names.map(|name| OsStr::from_bytes(&unescaped(name)).into()).collect()
}

/// Unlike the time of modification, this cannot be set back.
fn changed_at(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

fn state(files: &[Metadata]) -> String {
    cache::digest(files.iter().map(|file| (cache::version_of(file), changed_at(file))).collect::<Vec<_>>())
}

fn examine<'a>(paths: impl Iterator<Item = &'a Path>) -> Option<Vec<Metadata>> {
    paths.map(|path| path.metadata().ok()).collect()
}

/// Writes the state of `inputs` and then their paths, a line each. It writes nothing if one was saved after `start`
/// was, since the compiler may have read it before that.
pub fn record(record: &Path, inputs: &[PathBuf], start: &Metadata) -> Result<()> {
    let files = examine(inputs.iter().map(PathBuf::as_path));
    let Some(files) = files.filter(|files| files.iter().all(|file| changed_at(file) <= changed_at(start))) else {
        return Ok(());
    };
    let state = state(&files);
    let lines: Vec<_> =
        [state.as_bytes()].into_iter().chain(inputs.iter().map(|it| it.as_os_str().as_bytes())).collect();
    cache::write(record, &lines.join(&b'\n'))
}

pub fn unchanged(record: &Path) -> bool {
    let Ok(text) = fs::read(record) else { return false };
    let mut lines = text.split(|&byte| byte == b'\n');
    let recorded = lines.next();
    examine(lines.map(|line| Path::new(OsStr::from_bytes(line))))
        .is_some_and(|now| recorded == Some(state(&now).as_bytes()))
}
