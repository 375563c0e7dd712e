//! The executable carries our libraries, so it works wherever it is copied or installed. It unpacks them into the cache.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::cache::{self, Cache};

pub const AUDIT: &str = "libwarploom_audit.so";
/// The folder beside them whose commands come before those of an installed driver.
pub const TOOLS: &str = "tools";
/// The folder beside them that tells OpenCL's loader of our driver. Some loaders need the slash.
pub const OPENCL_VENDORS: &str = "vendors/";
/// The file beside them that tells Vulkan's loader of our driver.
pub const VULKAN_MANIFEST: &str = "warploom_icd.json";

macro_rules! built {
    ($name:literal) => {
        ($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

static LIBRARIES: [(&str, &[u8]); 9] = [
    ("libwarploom_drivers.so", warploom_embed::include_cdylib!(warploom_drivers)),
    built!("libwarploom_audit.so"),
    built!("libnvidia-ml.so.1"),
    built!("libcuda.so.1"),
    built!("libcudart.so.12"),
    built!("libcudart.so.13"),
    built!("libcublas.so.12"),
    built!("libcublas.so.13"),
    (
        VULKAN_MANIFEST,
        br#"{"file_format_version": "1.0.0", "ICD": {"library_path": "./libwarploom_drivers.so", "api_version": "1.3.0"}}"#,
    ),
];

/// What `-lcuda` and the like look for.
const LINKS: [(&str, &str); 4] = [
    ("libnvidia-ml.so", "libnvidia-ml.so.1"),
    ("libcuda.so", "libcuda.so.1"),
    ("libcudart.so", "libcudart.so.13"),
    ("libcublas.so", "libcublas.so.13"),
];

/// The folder that holds the libraries. Each place that warploom is installed in has its own, which keeps its path when
/// warploom is rebuilt or upgraded there: build systems remember it.
pub fn folder(cache: &Cache) -> Result<PathBuf> {
    let folder = cache.entry("libraries", env::current_exe().context("cannot find warploom's own file")?);
    let version = cache::digest(cache::version_of(&fs::metadata("/proc/self/exe")?));
    if !holds(&folder, &version) {
        let _lock = cache::lock(&folder)?;
        if !holds(&folder, &version) {
            unpack(&folder, &version)?;
        }
    }
    Ok(folder)
}

fn holds(folder: &Path, version: &str) -> bool {
    let mut names = LIBRARIES.iter().map(|(name, _)| name).chain(LINKS.iter().map(|(name, _)| name));
    fs::read_to_string(folder.join("version")).is_ok_and(|found| found == version)
        && names.all(|name| folder.join(name).exists())
}

fn unpack(folder: &Path, version: &str) -> Result<()> {
    for (name, bytes) in LIBRARIES {
        cache::write(&folder.join(name), bytes)?;
    }
    for (name, target) in LINKS {
        cache::replace(&folder.join(name), |link| {
            symlink(target, link).with_context(|| format!("cannot link {name}"))
        })?;
    }
    let (tools, own) = (folder.join(TOOLS), env::current_exe()?);
    fs::create_dir_all(&tools)?;
    cache::replace(&tools.join(crate::smi::NAME), |link| symlink(&own, link).context("cannot link nvidia-smi"))?;
    let vendors = folder.join(OPENCL_VENDORS);
    fs::create_dir_all(&vendors)?;
    cache::write(&vendors.join("warploom.icd"), folder.join(LIBRARIES[0].0).as_os_str().as_encoded_bytes())?;
    cache::write(&folder.join("version"), version.as_bytes())
}
