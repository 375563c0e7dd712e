//! A kernel's counts by source line.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use warploom_ir::Language;
use warploom_timing::profile::{Listing, Row, Tally};

use crate::Saved;
use crate::saved::Kernel;
use crate::words::printable;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Place<'a> {
    /// Absent if the code has no line information. The line is then the input's.
    pub file: Option<&'a str>,
    pub line: u32,
    /// Empty if the file was not found.
    pub text: &'a str,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.map(|file| Path::new(file).file_name().unwrap_or_default().to_string_lossy()) {
            Some(name) => write!(f, "{}:{}", printable(&name), self.line),
            None => f.write_str(&Language::of_line(self.text).line(self.line)),
        }
    }
}

impl Saved {
    pub(crate) fn place<'a>(&'a self, listing: &'a Listing, row: &'a Row) -> Place<'a> {
        let Some((file, line)) = self.sources.place(listing, row) else {
            return Place { file: None, line: row.line, text: &row.text };
        };
        let text = self.sources.lines(file).and_then(|lines| lines.get(&line));
        Place { file: Some(file), line, text: text.map_or("", |text| text.trim()) }
    }
}

pub(super) struct Lines<'a>(BTreeMap<Place<'a>, Tally>);

impl<'a> Lines<'a> {
    pub fn of(saved: &'a Saved, kernel: &Kernel) -> Self {
        Self::within(saved, kernel, 0..u32::MAX)
    }

    /// Of some rows of its listing.
    pub fn within(saved: &'a Saved, kernel: &Kernel, rows: Range<u32>) -> Self {
        let (listing, mut lines) = (&saved.listings[kernel.listing], BTreeMap::<_, Tally>::new());
        for (row, tally) in kernel.detail.rows.iter().filter(|(row, _)| rows.contains(row)) {
            lines.entry(saved.place(listing, &listing.rows[*row as usize])).or_default().add(tally);
        }
        Self(lines)
    }

    pub fn all(&self) -> impl Iterator<Item = (Place<'a>, &Tally)> {
        self.0.iter().map(|(place, tally)| (*place, tally))
    }

    /// The first of those that have most of something.
    pub fn worst(&self, measure: impl Fn(&Tally) -> u64) -> Option<(Place<'a>, &Tally)> {
        self.all().min_by_key(|(_, tally)| std::cmp::Reverse(measure(tally)))
    }
}
