//! `warploom report` and `warploom compare`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use warploom_records::Pattern;
use warploom_report::{Comparison, Saved, Table};

use super::outputs::Outputs;
use crate::arguments::Files;
use crate::print;
use crate::terminal::{Terminal, layout_of};

#[derive(Args)]
pub struct Report {
    /// What `profile --json` wrote
    file: PathBuf,
    /// Show only the kernels with a match in their name or symbol, each in full
    #[arg(long, value_name = "REGEX")]
    kernel: Option<Pattern>,
    #[command(flatten)]
    files: Files,
}

#[derive(Args)]
pub struct Compare {
    /// The earlier profile
    a: PathBuf,
    /// The later one
    b: PathBuf,
    /// Exit with 1 if a kernel, or all together, take more than so many percent longer in B
    #[arg(long, value_name = "PCT", value_parser = percentage, allow_negative_numbers = true)]
    fail_above: Option<f64>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').trim().parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or("it takes a number that is not negative, like 2.5")
}

pub fn report(Report { file, kernel, files }: Report) -> Result<ExitCode> {
    let (saved, mut outputs) = (Saved::read(&file)?, Outputs::check(&files, None, Some(&file))?);
    let only = kernel.as_ref().map(|pattern| |symbol: &str| pattern.matches(symbol));
    let text = saved.report(layout_of(io::stdout()), only.as_ref().map(|only| only as _));
    if text.is_empty() && only.is_some() {
        bail!("no kernel in {} matches --kernel", file.display());
    }
    saved.gaps.iter().for_each(|gap| Terminal::new().say(format!("the profile is incomplete: {}", gap.escape_debug())));
    print(if text.is_empty() { "No launch was timed." } else { text.trim_end() })?;
    if let Some(destination) = outputs.table.take() {
        destination.write(|out| {
            let mut table = if saved.has_draws() { Table::with_draws(out) } else { Table::new(out) }?;
            saved.launches().try_for_each(|launch| table.add(&launch))?;
            table.finish()
        })?;
    }
    outputs.write(&saved).map(|()| ExitCode::SUCCESS)
}

pub fn compare(Compare { a, b, fail_above }: Compare) -> Result<ExitCode> {
    let profiles = [Saved::read(&a)?, Saved::read(&b)?];
    let comparison = Comparison::new(profiles.each_ref());
    print(comparison.report([&a.to_string_lossy(), &b.to_string_lossy()], layout_of(io::stdout())).trim_end())?;
    let failures = fail_above.map(|most| comparison.failures(most)).unwrap_or_default();
    failures.iter().for_each(|failure| Terminal::new().say(failure));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
