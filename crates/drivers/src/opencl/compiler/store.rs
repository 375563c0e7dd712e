//! Files that are kept between runs, each named after what it was made from.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use super::Outcome;
pub use crate::kept_files::digest;
use crate::kept_files::write_whole;

/// The command sets it.
const FOLDER_VARIABLE: &str = "WARPLOOM_OPENCL_CACHE";

pub fn folder() -> Outcome<&'static Path> {
    static FOLDER: LazyLock<io::Result<PathBuf>> =
        LazyLock::new(|| match env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder),
            None => tempfile::Builder::new().prefix("warploom-").tempdir().map(tempfile::TempDir::keep),
        });
    let folder = FOLDER.as_ref().map_err(|error| format!("cannot make a folder for compiled programs: {error}"))?;
    fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    Ok(folder)
}

/// The file of one kind that belongs to a key. It is made if it is not there.
pub fn made(kind: &str, key: impl Hash, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<PathBuf> {
    let file = folder()?.join(kind).join(digest(key));
    if !file.exists() {
        write(&file, &make()?)?;
    }
    Ok(file)
}

pub fn write(file: &Path, bytes: &[u8]) -> Outcome<()> {
    write_whole(file, bytes, None).map_err(|error| unwritable(file, error))
}

fn unwritable(path: &Path, error: io::Error) -> String {
    format!("cannot write {}: {error}; set XDG_CACHE_HOME to another folder", path.display())
}
