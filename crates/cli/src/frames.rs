//! The folder in which the Vulkan driver saves what a program presents.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::terminal::Terminal;

pub const VARIABLE: &str = "WARPLOOM_FRAMES";

/// Makes it, and fails now if saving would fail later. The path that it gives holds wherever the program goes.
pub fn prepare(name: &Path) -> Result<PathBuf> {
    let check = || -> std::io::Result<_> {
        if name.exists() && !name.is_dir() {
            return Err(std::io::ErrorKind::NotADirectory.into());
        }
        fs::create_dir_all(name)?;
        // Its own error would name a file that the user has never heard of.
        tempfile::NamedTempFile::new_in(name).map_err(|error| error.kind())?;
        let is_frame = |file: &str| file.starts_with("frame-") && file.ends_with(".png");
        let has_frames = fs::read_dir(name)?.flatten().any(|entry| entry.file_name().to_str().is_some_and(is_frame));
        Ok((name.canonicalize()?, has_frames))
    };
    let (folder, has_frames) = check().with_context(|| format!("cannot save frames in {}", name.display()))?;
    if has_frames {
        Terminal::new().say(format!("{} has frames already; new ones are numbered after them", name.display()));
    }
    Ok(folder)
}
