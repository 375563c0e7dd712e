//! Keeps the source that a module carries, for reports that are written after the process has ended.

use std::fs;
use std::path::{Path, PathBuf};

use crate::kept_files::{digest, write_whole};

/// The command names the folder.
const FOLDER_VARIABLE: &str = "WARPLOOM_SHADER_SOURCES";

/// The path of a file with that text: the one that it was compiled from if that is unchanged, or else a copy.
pub fn save(name: &str, text: &str) -> Option<String> {
    let holds = |path: &Path| path.is_file() && fs::read(path).is_ok_and(|found| found == text.as_bytes());
    let name = Path::new(name);
    if holds(name) {
        return std::path::absolute(name).ok()?.into_os_string().into_string().ok();
    }
    let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE)?).join(digest(text));
    let path = folder.join(name.file_name().unwrap_or("shader".as_ref()));
    if !holds(&path) {
        // Reports warn of a source that is newer than the program.
        write_whole(&path, text.as_bytes(), Some(std::time::UNIX_EPOCH)).ok()?;
    }
    path.into_os_string().into_string().ok()
}
