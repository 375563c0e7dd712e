//! The log: one file that all processes append to, with a line of JSON for each record.

use std::fs::{File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warploom_timing::profile::{Detail, Listing, Moved, Picture, Profile, Progress};

use crate::{LeftOut, Process};

const FILE: &str = "log";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record<E = Event> {
    /// Tells its writer from all others, which a process id does not: a process may `exec` another program.
    pub writer: u64,
    pub event: E,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Each writer's first.
    Began(Process),
    /// A launch is to be timed.
    Selected,
    /// One of those had no blocks.
    Empty,
    /// Said once for each reason.
    LeftOut(LeftOut),
    /// A kernel needs what the chip lacks. Said once.
    Refused,
    /// A launch is over one of the chip's limits. Said once.
    OverLimit,
    /// There are draws, which the chip cannot time. Said once.
    CannotDraw,
    Progress {
        launch: u64,
        symbol: String,
        progress: Progress,
    },
    /// With the number by which its writer's launches name it.
    Listed(usize, Arc<Listing>),
    Finished(Box<Finished>),
    Pictured(Picture),
    Moved {
        stream: Option<u64>,
        moved: Moved,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    pub launch: u64,
    /// Absent for the main stream.
    pub stream: Option<u64>,
    pub listing: usize,
    pub profile: Profile,
    pub detail: Detail,
}

pub struct Writer {
    path: PathBuf,
    id: u64,
}

impl Writer {
    pub fn new(folder: &Path) -> Self {
        Self { path: folder.join(FILE), id: RandomState::new().hash_one(std::process::id()) }
    }

    /// The file is not kept open, since a program may close descriptors that it does not know of.
    pub fn append(&self, event: impl Serialize) -> io::Result<()> {
        // The first newline ends what a writer that was killed may have left.
        let line = format!("\n{}\n", serde_json::to_string(&Record { writer: self.id, event })?);
        OpenOptions::new().append(true).open(&self.path)?.write_all(line.as_bytes())
    }
}

/// A record that was cut off, as by a full disk.
#[derive(Debug, PartialEq, Eq)]
pub struct Damaged;

/// Follows the log as it grows.
pub struct Reader {
    file: BufReader<File>,
    offset: u64,
}

impl Reader {
    /// Starts an empty log.
    pub fn create(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: BufReader::new(File::create_new(folder.join(FILE))?), offset: 0 })
    }

    /// Where the next record is looked for.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn length(&self) -> io::Result<u64> {
        Ok(self.file.get_ref().metadata()?.len())
    }

    pub fn go_to(&mut self, offset: u64) -> io::Result<()> {
        self.offset = self.file.seek(SeekFrom::Start(offset))?;
        Ok(())
    }

    /// `None` when no whole record has been written yet.
    pub fn read<E: DeserializeOwned>(&mut self) -> io::Result<Option<Result<Record<E>, Damaged>>> {
        loop {
            let mut line = Vec::new();
            self.file.read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                return self.go_to(self.offset).map(|()| None);
            }
            self.offset += line.len() as u64;
            if line != b"\n" {
                return Ok(Some(serde_json::from_slice(&line).map_err(|_| Damaged)));
            }
        }
    }
}
