//! The command line. The comments here are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use warploom_chip::Chip;
use warploom_device::{Cards, MOST_THREADS};
use warploom_records::Pattern;

/// A GPU in software: run unchanged CUDA, OpenCL and Vulkan programs with no GPU.
#[derive(Parser)]
#[command(name = "warploom", version, arg_required_else_help = true)]
pub struct Arguments {
    /// Fetch nvcc from NVIDIA's wheels into the cache folder; with a command, only if there is no other nvcc
    #[arg(long, global = true)]
    pub install_nvcc: bool,
    #[command(subcommand)]
    pub verb: Option<Verb>,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Run a command or a .cu file on the simulated GPU
    Run(Target),
    /// Run it, time each launch cycle by cycle, and say why it is slow
    Profile(Profile),
    /// Run it, and report races, bad accesses, undefined values and hangs at their source lines
    Check(crate::check::Options),
    /// Run it under a debugger that stops at kernels, lines, threads, addresses and findings
    Debug(crate::debug::Options),
    /// Show a profile that `profile --json` saved
    Report(crate::profile::Report),
    /// Set two saved profiles side by side
    Compare(crate::profile::Compare),
    /// Profile it on every combination of some GPUs and figures, and give a table, CSV and plots
    Sweep(crate::sweep::Options),
    #[command(name = crate::sweep::TASK_VERB, hide = true)]
    SweepTask { point: PathBuf },
    /// Say how many blocks an SM holds, from a block's figures or from a file's kernels
    Occupancy(crate::occupancy::Options),
    /// Call the CUDA compiler, with the library paths that it needs
    #[command(disable_help_flag = true)]
    Nvcc {
        /// What to give nvcc
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// List the GPUs, describe one, or compare several
    Gpus(Gpus),
    /// Print the CPU that `profile --versus-cpu` takes, as a file to start your own from
    Cpu,
    /// Print the folder that holds warploom's libcuda and libcudart
    Libdir,
}

/// A program to start, and the GPU that it sees.
#[derive(Args)]
pub struct Target {
    /// The GPU to simulate: a name that `warploom gpus` lists, or a chip file
    #[arg(long, value_name = "NAME|FILE", env = Chip::VARIABLE, default_value = Chip::DEFAULT)]
    pub gpu: PathBuf,
    /// Change one of its figures, like memory.l2_bytes=4MiB; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// How many such GPUs the program sees [default: 1]
    #[arg(long, value_name = "N", env = Cards::VARIABLE, value_parser = value_parser!(u32).range(1..=i64::from(Cards::MOST)))]
    pub devices: Option<u32>,
    /// How many host threads run blocks [default: one for each core]
    #[arg(long, value_name = "N", env = "WARPLOOM_THREADS", value_parser = value_parser!(u32).range(1..=MOST_THREADS as i64))]
    pub threads: Option<u32>,
    /// Save each image that a Vulkan program presents, as DIR/frame-00000.png and so on
    #[arg(long, value_name = "DIR", env = crate::frames::VARIABLE)]
    pub frames: Option<PathBuf>,
    /// A program, a script or a .cu file, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

impl Target {
    pub fn chip(&self) -> Result<Chip, warploom_chip::Error> {
        Chip::load(&self.gpu, &self.set)
    }
}

#[derive(Args)]
pub struct Profile {
    #[command(flatten)]
    pub target: Target,
    /// Simulate each launch again without each of its costs, and rank the findings by the time saved
    #[arg(long, conflicts_with = "sample")]
    pub what_if: bool,
    /// Time the launches on a model of a CPU too, and say which wins
    #[arg(long, conflicts_with = "sample")]
    pub versus_cpu: bool,
    /// The same, with a file of what differs from the default CPU
    #[arg(long, value_name = "FILE", conflicts_with = "sample")]
    pub cpu: Option<PathBuf>,
    /// Save everything, for `warploom report` and `warploom compare`
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub files: Files,
    /// Exit with 1 if a launch was refused or did not finish, also when the program does not
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub timing: Timing,
}

/// Which launches are timed, and from which state.
#[derive(Args)]
pub struct Timing {
    /// Time only the kernels with a match in their name or symbol
    #[arg(long, value_name = "REGEX")]
    pub kernel: Option<Pattern>,
    /// Leave out each process's first N matching launches
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub launch_skip: u64,
    /// Time at most N launches of each process
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub launch_count: Option<u64>,
    /// Which caches are emptied before each launch
    #[arg(long, value_name = "WHICH", default_value = "all", ignore_case = true)]
    pub cache_control: CacheControl,
    /// Time only a few waves of a large grid, and a few of a launch's repetitions, and extrapolate
    #[arg(long)]
    pub sample: bool,
}

impl Timing {
    pub fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            !self.sample || self.cache_control == CacheControl::All,
            "--sample cannot be used with --cache-control none: what is not timed leaves nothing in the caches"
        );
        Ok(())
    }
}

/// What can be made of a profile, also later.
#[derive(Args)]
pub struct Files {
    /// Write a row of Nsight Compute's metrics for each timed launch
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write the report as one page, with diagrams, source and a timeline of warps
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write copies, kernels and blocks as a trace for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CacheControl {
    All,
    None,
}

#[derive(Args)]
pub struct Gpus {
    /// The GPU to describe, or those to compare
    #[arg(value_name = "NAME|FILE", group = "chip")]
    pub names: Vec<PathBuf>,
    /// The same, as other commands take it
    #[arg(long, value_name = "NAME|FILE", group = "chip")]
    pub gpu: Vec<PathBuf>,
    /// Change one of the figures of each, like memory.l2_bytes=4MiB; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "chip")]
    pub set: Vec<String>,
    /// Show every key of the chip file; of several GPUs, those in which they differ
    #[arg(long, requires = "chip", conflicts_with_all = ["json", "toml"])]
    pub keys: bool,
    /// Print every figure, as JSON
    #[arg(long)]
    pub json: bool,
    /// Print a chip file to start your own from
    #[arg(long, requires = "chip", conflicts_with = "json")]
    pub toml: bool,
}
