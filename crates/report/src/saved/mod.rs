//! A whole profile, as `--json` stores it. The stored form may only gain optional parts within a version.

mod file;
mod fold;
mod sources;

use serde::{Deserialize, Serialize};
use warploom_chip::Chip;
use warploom_chip::cpu::Cpu;
use warploom_timing::profile::{Detail, Listing, Moved, Picture, Profile};

pub use file::ReadError;
pub use fold::{Builder, Origin};
pub(crate) use sources::Sources;

use crate::Launch;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub command: Vec<String>,
    /// Stored as the text of a chip file, which has a version of its own.
    #[serde(with = "file::chip")]
    pub chip: Chip,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<Cpu>,
    /// Why it may lack launches that the command was to make.
    pub gaps: Vec<String>,
    pub(crate) processes: Vec<String>,
    /// In the order of their first launches.
    pub(crate) kernels: Vec<Kernel>,
    /// In the table's order. Empty if nothing needed them.
    pub(crate) launches: Vec<Record>,
    pub(crate) copies: Vec<Copy>,
    pub(crate) listings: Vec<Listing>,
    pub(crate) sources: Sources,
    /// Each with its process.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) pictures: Vec<(usize, Picture)>,
}

/// Launches of one kernel that have the same blocks and behave alike.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub name: String,
    pub launches: u64,
    /// The process and the number of the first.
    pub first: (usize, u64),
    /// The cycles of the shortest and of the longest.
    pub range: (u64, u64),
    pub grids_differ: bool,
    /// Their sum, with the grid of the longest.
    pub sum: Profile,
    pub listing: usize,
    /// The sum for each row, and the first record of warps.
    pub detail: Detail,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(flatten)]
    pub origin: Origin,
    pub launch: u64,
    pub kernel: usize,
    pub profile: Profile,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Copy {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub moved: Moved,
}

impl Saved {
    /// In the table's order.
    pub fn launches(&self) -> impl Iterator<Item = Launch<'_>> {
        self.launches.iter().map(|record| self.launch(record))
    }

    /// Or clears, or resolves.
    pub fn has_draws(&self) -> bool {
        self.kernels.iter().any(|kernel| kernel.sum.draw.is_some())
    }

    /// The user's own files, of which it has lines.
    pub fn source_files(&self) -> impl Iterator<Item = &str> {
        self.sources.all().keys().map(String::as_str)
    }

    pub(crate) fn launch<'a>(&'a self, Record { origin, launch, kernel, profile }: &'a Record) -> Launch<'a> {
        let name = if profile.draw.is_some() { &profile.symbol } else { &self.kernels[*kernel].name };
        let (process, kernel) = (&self.processes[origin.process], name);
        Launch { process, number: *launch, kernel, profile, chip: &self.chip }
    }

    /// All of a kernel's launches as one.
    pub(crate) fn whole<'a>(&'a self, kernel: &'a Kernel) -> Launch<'a> {
        let (process, number) = (&self.processes[kernel.first.0], kernel.first.1);
        Launch { process, number, kernel: &kernel.name, profile: &kernel.sum, chip: &self.chip }
    }

    pub(crate) fn nanoseconds(&self, cycles: u64) -> f64 {
        cycles as f64 / self.chip.cycles_in(1.0)
    }

    /// Of all launches together.
    pub(crate) fn kernel_nanoseconds(&self) -> f64 {
        self.kernels.iter().map(|kernel| self.nanoseconds(kernel.sum.cycles)).sum()
    }
}
