//! Keeps the source that a module carries, for reports that are written after the process has ended.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The command names the folder.
const FOLDER_VARIABLE: &str = "WARPLOOM_SHADER_SOURCES";

/// The path of a file with that text: the one that it was compiled from if that is unchanged, or else a copy.
pub fn save(name: &str, text: &str) -> Option<String> {
    let holds = |path: &Path| path.is_file() && fs::read(path).is_ok_and(|found| found == text.as_bytes());
    let name = Path::new(name);
    if holds(name) {
        return std::path::absolute(name).ok()?.into_os_string().into_string().ok();
    }
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE)?).join(format!("{:016x}", hasher.finish()));
    let path = folder.join(name.file_name().unwrap_or("shader".as_ref()));
    if !holds(&path) {
        write_copy(&folder, &path, text).ok()?;
    }
    path.into_os_string().into_string().ok()
}

fn write_copy(folder: &Path, path: &Path, text: &str) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    // Another process may be reading it.
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    copy.write_all(text.as_bytes())?;
    // Reports warn of a source that is newer than the program.
    copy.as_file().set_modified(std::time::UNIX_EPOCH)?;
    copy.persist(path).map(drop).map_err(|failure| failure.error)
}
