//! The timing model, as programs that time themselves see it.

mod classics;
mod counters;
pub mod draws;
mod presets;
mod sampling;
mod threads;
mod timeline;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::support::{Build, Finish, profile};

type Figures = BTreeMap<String, f64>;

/// Profiles a program that prints a name and a figure on each line.
fn figures(options: &str, program: &Path, arguments: &[&str]) -> Figures {
    let output = profile(options, program).args(arguments).finish().success();
    let pairs = output.lines().map(|line| line.split_once(' ').unwrap());
    pairs.map(|(name, figure)| (name.into(), figure.parse().unwrap())).collect()
}

fn example(name: &str, options: &str) -> Figures {
    figures(options, &Build::example(name).compile(), &[])
}

#[track_caller]
fn assert_within(figure: f64, range: RangeInclusive<f64>, what: &str) {
    assert!(range.contains(&figure), "{what}: {figure} is not in {range:?}");
}
