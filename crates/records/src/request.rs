//! What the command asks of each process.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use warploom_timing::Wishes;

use crate::Selection;

/// The name carries the version of the whole folder's format.
const FILE: &str = "request-v3.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// The text of a chip file.
    pub chip: String,
    pub selection: Selection,
    pub wishes: Wishes,
    /// Whether to record copies and fills.
    pub copies: bool,
    /// Whether anyone is watching.
    pub progress: bool,
}

impl Request {
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(FILE), serde_json::to_vec(self)?)
    }

    pub fn load(folder: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(folder.join(FILE))?)?)
    }
}
