//! The command line. The comments here are the text of `--help`.

use std::ffi::OsString;

use clap::{Args, Parser, Subcommand, value_parser};
use warploom_chip::Chip;
use warploom_device::MOST_THREADS;

/// A GPU in software: run unchanged CUDA programs with no GPU.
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
    /// Call the CUDA compiler, with the library paths that it needs
    #[command(disable_help_flag = true)]
    Nvcc {
        /// What to give nvcc
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// List the GPUs, or describe one
    Gpus {
        /// The GPU to describe
        name: Option<String>,
        /// Print every figure, as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the folder that holds warploom's libcuda and libcudart
    Libdir,
}

/// A program to start, and the GPU that it sees.
#[derive(Args)]
pub struct Target {
    /// The GPU to simulate; `warploom gpus` lists them
    #[arg(long, value_name = "NAME", env = "WARPLOOM_GPU", default_value = Chip::DEFAULT)]
    pub gpu: String,
    /// How many host threads run blocks [default: one for each core]
    #[arg(long, value_name = "N", env = "WARPLOOM_THREADS", value_parser = value_parser!(u32).range(1..=MOST_THREADS as i64))]
    pub threads: Option<u32>,
    /// A program, a script or a .cu file, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}
