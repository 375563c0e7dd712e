//! Files that outlive a process, and that other processes may be reading.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

/// A name for what is made from that value.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// No other process sees a part of it.
pub fn write_whole(file: &Path, bytes: &[u8], modified: Option<SystemTime>) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    partial.write_all(bytes)?;
    if let Some(time) = modified {
        partial.as_file().set_modified(time)?;
    }
    partial.persist(file).map(drop).map_err(io::Error::from)
}
