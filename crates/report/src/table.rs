//! The CSV.

use std::io::{self, Write};

use crate::words::{printable, size};
use crate::{Launch, draw_metric_names, metric_names};

pub struct Table<W: Write> {
    writer: csv::Writer<W>,
    has_draws: bool,
}

impl<W: Write> Table<W> {
    /// Writes the heading.
    pub fn new(out: W) -> io::Result<Self> {
        Self::begin(out, false)
    }

    /// It has more columns.
    pub fn with_draws(out: W) -> io::Result<Self> {
        Self::begin(out, true)
    }

    fn begin(out: W, has_draws: bool) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        let identity = ["process", "launch", "kernel", "grid", "block"].map(String::from);
        let of_draws = ["kind", "limiting_stage"].map(String::from).into_iter().chain(draw_metric_names());
        let common = identity.into_iter().chain(metric_names()).chain(["sampled".into()]);
        writer.write_record(common.chain(of_draws.filter(|_| has_draws)))?;
        Ok(Self { writer, has_draws })
    }

    pub fn add(&mut self, launch: &Launch) -> io::Result<()> {
        let Launch { process, number: index, kernel, profile, .. } = *launch;
        let identity = [text(process), index.to_string(), text(kernel), size(profile.grid), size(profile.block)];
        let sampled = u8::from(profile.timed_blocks.is_some()).to_string();
        let of_draws = self.has_draws.then(|| launch.draw_cells()).into_iter();
        let of_draws = of_draws.flat_map(|(words, values)| words.into_iter().chain(values.into_iter().map(number)));
        let common = identity.into_iter().chain(launch.metrics().map(number)).chain([sampled]);
        Ok(self.writer.write_record(common.chain(of_draws))?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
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
