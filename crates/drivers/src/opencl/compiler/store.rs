//! Files that are kept between runs, each named after what it was made from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use super::Outcome;

/// The command sets it.
const FOLDER_VARIABLE: &str = "WARPLOOM_OPENCL_CACHE";

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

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

/// No other process sees a part of it.
pub fn write(file: &Path, bytes: &[u8]) -> Outcome<()> {
    let written = || {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let mut partial = tempfile::NamedTempFile::new_in(folder)?;
        partial.write_all(bytes)?;
        partial.persist(file).map(drop).map_err(io::Error::from)
    };
    written().map_err(|error| unwritable(file, error))
}

fn unwritable(path: &Path, error: io::Error) -> String {
    format!("cannot write {}: {error}; set XDG_CACHE_HOME to another folder", path.display())
}
