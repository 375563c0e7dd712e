//! Our own copy of nvcc, from NVIDIA's wheels.

use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Compiler, chosen};
use crate::cache::{self, Cache};

const WHEELS: &str = "cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*";
const FOLDER: &str = "cuda-13.0";
/// Where the toolkit is among the installed packages.
pub const TOOLKIT: &str = "nvidia/cu13";

fn packages(cache: &Cache) -> PathBuf {
    cache.path(FOLDER).join("packages")
}

/// Where our nvcc is, or would be.
pub fn own_copy(cache: &Cache) -> PathBuf {
    packages(cache).join(TOOLKIT).join("bin/nvcc")
}

pub fn install_unless_found(cache: &Cache) -> Result<()> {
    if chosen().is_none() && Compiler::find(cache).is_err() {
        install(cache)?;
    }
    Ok(())
}

/// Fetches our copy unless it is there, and returns its path.
pub fn install(cache: &Cache) -> Result<PathBuf> {
    let _lock = cache::lock(&cache.path(FOLDER))?;
    if !own_copy(cache).exists() {
        let packages = packages(cache);
        if packages.exists() {
            std::fs::remove_dir_all(&packages).with_context(|| format!("cannot remove {}", packages.display()))?;
        }
        let pip = pip()?;
        eprintln!("warploom: fetching NVIDIA's CUDA compiler, under NVIDIA's licence, into {}", packages.display());
        cache::replace(&packages, |partial| fetch(pip, partial))?;
    }
    Ok(own_copy(cache))
}

fn pip() -> Result<Command> {
    let command = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).stdin(Stdio::null());
        command
    };
    let works = |words: &&[&str]| command(words).arg("--version").output().is_ok_and(|it| it.status.success());
    let found = [&["python3", "-m", "pip"][..], &["pip3"], &["pip"]].into_iter().find(works);
    found.map(command).context("--install-nvcc needs pip, and there is none; install it (`apt install python3-pip`)")
}

fn fetch(mut pip: Command, packages: &Path) -> Result<()> {
    pip.args(["install", "--quiet", "--no-user", "--only-binary=:all:", WHEELS, "--target"]).arg(packages);
    // That setting guards the system's packages, which `--target` leaves alone.
    let status = pip.env("PIP_REQUIRE_VIRTUALENV", "0").stdout(io::stderr()).status().context("cannot run pip")?;
    ensure!(status.success(), "pip could not install {WHEELS} ({status})");

    // The wheels lack two links that nvcc and CMake look for.
    let toolkit = packages.join(TOOLKIT);
    ensure!(toolkit.join("bin/nvcc").exists(), "pip installed {WHEELS}, but no nvcc came with it");
    symlink("lib", toolkit.join("lib64"))?;
    Ok(symlink("libcudart.so.13", toolkit.join("lib/libcudart.so"))?)
}
