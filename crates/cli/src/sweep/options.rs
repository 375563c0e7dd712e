//! The arguments of `warploom sweep`. The comments on the fields are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use warploom_chip::Chip;
use warploom_device::MOST_THREADS;

use super::results::Metric;
use crate::arguments::{CacheControl, Timing};

#[derive(Args)]
pub struct Options {
    /// The GPUs, with commas between them: names that `warploom gpus` lists, chip files, or `all`
    #[arg(long, value_name = "NAME|FILE,…", env = Chip::VARIABLE, default_value = Chip::DEFAULT)]
    pub gpu: Vec<PathBuf>,
    /// The values of one figure, like memory.l2_bytes=1MiB,4MiB; may be repeated
    #[arg(long, value_name = "KEY=VALUE,…")]
    pub set: Vec<String>,
    /// The folder for the results; a sweep that is there already is resumed
    #[arg(short, long, value_name = "FOLDER", visible_alias = "out", default_value = "warploom-sweep")]
    pub output: PathBuf,
    /// Also write the table of all launches here
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Also show and plot this column of `profile --csv`; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub metric: Vec<Metric>,
    /// Run every point again, whether or not it has a result
    #[arg(long)]
    pub fresh: bool,
    /// Where the points run
    #[arg(long, value_name = "WHERE", default_value = "local", ignore_case = true)]
    pub executor: Executor,
    /// How many points run at once [default: one for each core; on Slurm, as many as it allows]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub jobs: Option<u32>,
    /// How many host threads each point has [default: its share of the cores]
    #[arg(long, value_name = "N", env = "WARPLOOM_THREADS", value_parser = value_parser!(u32).range(1..=MOST_THREADS as i64))]
    pub threads: Option<u32>,
    /// Options for sbatch, like '--partition=cpu --time=30'; may be repeated
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, value_parser = words)]
    pub sbatch: Vec<Words>,
    #[command(flatten)]
    pub timing: Timing,
    /// A program, a script or a .cu file, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Executor {
    /// On this machine's cores
    Local,
    /// As a job array
    Slurm,
}

#[derive(Clone)]
pub struct Words(pub Vec<String>);

fn words(text: &str) -> Result<Words, &'static str> {
    let words = shlex::split(text).ok_or("a quote is not closed")?;
    let begins_well = words.first().is_none_or(|word| word.starts_with('-'));
    begins_well.then_some(Words(words)).ok_or("write sbatch's options with their dashes, like --sbatch=--time=30")
}

impl Options {
    /// Those that are passed on to `warploom profile`.
    pub fn for_profile(&self) -> Vec<String> {
        let Timing { kernel, launch_skip, launch_count, cache_control, sample } = &self.timing;
        let options = [
            kernel.clone().map(|pattern| format!("--kernel={}", String::from(pattern))),
            (*launch_skip > 0).then(|| format!("--launch-skip={launch_skip}")),
            launch_count.map(|count| format!("--launch-count={count}")),
            (*cache_control == CacheControl::None).then(|| "--cache-control=none".into()),
            sample.then(|| "--sample".into()),
        ];
        options.into_iter().flatten().collect()
    }
}
