//! The variables that put a process and all its children on our libraries.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use warploom_chip::Chip;
use warploom_ptx::Target;

use crate::cache::{self, Cache};
use crate::compiler::Compiler;
use crate::libraries;

pub struct Environment(Vec<(&'static str, OsString)>);

impl Environment {
    pub fn new(cache: &Cache, chip: &Chip, compiler: Option<&Compiler>) -> Result<Self> {
        let ours = libraries::folder(cache)?;
        ensure!(
            !ours.as_os_str().as_bytes().iter().any(|byte| b":;".contains(byte)),
            "the dynamic linker cannot use {}, whose path has a `:` or `;`; set XDG_CACHE_HOME to another folder",
            ours.display()
        );
        // An enclosing `warploom run` has an audit library too, and two would fight over the program.
        let other_auditors = inherited("LD_AUDIT").into_iter().filter(|path| !path.ends_with(libraries::AUDIT));
        let wheel = compiler.and_then(Compiler::wheel_library_folder);
        let link_folders = inherited("LIBRARY_PATH").into_iter().chain(wheel.clone()).chain([ours.clone()]);

        let mut variables = vec![
            (Chip::VARIABLE, name_or_copy(cache, chip)?),
            ("WARPLOOM_NATIVE_FLAG", architecture_flag(chip).into()),
            ("LD_AUDIT", env::join_paths(other_auditors.chain([ours.join(libraries::AUDIT)]))?),
            ("LD_LIBRARY_PATH", env::join_paths([ours.clone()].into_iter().chain(inherited("LD_LIBRARY_PATH")))?),
            ("LIBRARY_PATH", env::join_paths(link_folders)?),
        ];
        variables.extend([
            // It would otherwise take an installed driver.
            ("TRITON_LIBCUDA_PATH", ours.clone().into()),
            // CuPy's reductions through CUB have no PTX, and it ignores that their launches fail.
            ("CUPY_ACCELERATORS", OsString::new()),
        ]);
        variables.extend([
            // Ours is then the only platform, so a program that takes the first finds it.
            ("OCL_ICD_VENDORS", ours.join(libraries::OPENCL_VENDORS).into()),
            ("WARPLOOM_OPENCL_CACHE", cache.path("opencl").into()),
        ]);
        variables.extend([
            ("VK_DRIVER_FILES", ours.join(libraries::VULKAN_MANIFEST).into()),
            // The same, for loaders before 1.3.207.
            ("VK_ICD_FILENAMES", ours.join(libraries::VULKAN_MANIFEST).into()),
            ("WARPLOOM_SHADER_SOURCES", cache.path("shaders").into()),
        ]);
        // With no PATH at all, programs search a default, which a PATH of our folders alone would replace.
        let mut path = inherited("PATH");
        if !path.is_empty() {
            path.insert(0, ours.join(libraries::TOOLS));
            path.extend(compiler.and_then(Compiler::folder_missing_from_path).map(PathBuf::from));
            // CMake looks for libraries on PATH too, and unlike with CMAKE_LIBRARY_PATH, only after the toolkit's own.
            path.extend(wheel.into_iter().flat_map(|wheel| [wheel, ours.clone()]));
            variables.push(("PATH", env::join_paths(path)?));
        }
        Ok(Self(variables))
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.envs(self.0.iter().map(|(name, value)| (name, value)));
        // It would add other OpenCL platforms, and an empty one crashes some loaders.
        command.env_remove("OCL_ICD_FILENAMES");
        command
    }
}

/// The nvcc flag that builds for `chip`, with PTX.
pub fn architecture_flag(chip: &Chip) -> String {
    let target = Target { major: chip.capability.major, minor: chip.capability.minor };
    format!("-arch=sm_{}", target.number_for_compilers())
}

/// The same for a source file of the user's, which may use all that this very chip has.
pub fn source_architecture_flag(chip: &Chip) -> String {
    match (chip.capability.major, chip.capability.minor) {
        (9, 0) => "--generate-code=arch=compute_90a,code=[sm_90a,compute_90a]".into(),
        _ => architecture_flag(chip),
    }
}

/// A chip that is no preset gets a file of its own, which stays as it is wherever a process goes and whatever becomes
/// of the user's file.
fn name_or_copy(cache: &Cache, chip: &Chip) -> Result<OsString> {
    if Chip::preset(&chip.name).is_ok_and(|preset| preset == *chip) {
        return Ok(chip.name.as_str().into());
    }
    let (text, folder) = (chip.to_toml(), cache.path("chips"));
    let path = folder.join(cache::digest(&text)).with_extension("toml");
    if !std::fs::read_to_string(&path).is_ok_and(|found| found == text) {
        let _lock = cache::lock(&folder)?;
        cache::write(&path, text.as_bytes())?;
    }
    Ok(path.into())
}

/// The entries of a list variable. An empty one has none: an empty entry would mean the current folder.
fn inherited(name: &str) -> Vec<PathBuf> {
    env::var_os(name).filter(|list| !list.is_empty()).map_or_else(Vec::new, |list| env::split_paths(&list).collect())
}
