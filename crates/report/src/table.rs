//! The CSV.

use std::io::{self, Write};

use crate::words::{printable, size};
use crate::{Launch, metric_names};

pub struct Table<W: Write>(csv::Writer<W>);

impl<W: Write> Table<W> {
    /// Writes the heading.
    pub fn new(out: W) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        let identity = ["process", "launch", "kernel", "grid", "block"].map(String::from);
        writer.write_record(identity.into_iter().chain(metric_names()).chain(["sampled".into()]))?;
        Ok(Self(writer))
    }

    pub fn add(&mut self, launch: &Launch) -> io::Result<()> {
        let Launch { process, number: index, kernel, profile, .. } = *launch;
        let identity = [text(process), index.to_string(), text(kernel), size(profile.grid), size(profile.block)];
        let sampled = u8::from(profile.timed_blocks.is_some()).to_string();
        Ok(self.0.write_record(identity.into_iter().chain(launch.metrics().map(number)).chain([sampled]))?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A spreadsheet takes some first characters for the start of a formula, unless an apostrophe goes before them.
pub fn text(cell: &str) -> String {
    let guard = if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(cell))
}

pub fn number(value: f64) -> String {
    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').into()
}
