//! Building host programs and shaders, and running one shader on some buffers.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::support::{Finish, Outcome, cached, example, scratch, source, warploom};

/// A C++ program, which may include the headers in `examples/vulkan` and those beside it.
pub fn host(file: &Path) -> PathBuf {
    let folders = [example("vulkan"), file.parent().unwrap().into()];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let headers = BTreeSet::from_iter(files.filter(|path| path.extension().is_some_and(|ending| ending == "h")));
    let inputs = Vec::from_iter(headers.iter().map(PathBuf::as_path).chain([file]).map(|file| fs::read(file).unwrap()));
    cached((file, inputs), "program", |output| {
        let mut compiler = Command::new("g++");
        compiler
            .args(["-std=c++20", "-g", "-pthread"])
            .arg(file)
            .args(["-lvulkan", "-o"])
            .arg(output)
            .finish()
            .success();
    })
}

/// A shader with its source lines. The result has the file's stem.
pub fn spirv(file: &Path, flags: &str) -> PathBuf {
    let name = format!("{}.spv", file.file_stem().unwrap().display());
    cached((file, flags, fs::read(file).unwrap()), &name, |output| glslang(file, flags, output))
}

fn glslang(file: &Path, flags: &str, output: &Path) {
    let mut compiler = Command::new("glslangValidator");
    compiler.args(["-V", "-g"]).args(flags.split_whitespace()).arg(file).arg("-o").arg(output).finish().success();
}

/// `warploom WORDS -- PROGRAM`.
pub fn under(words: &str, program: &Path) -> Command {
    let mut command = warploom();
    command.args(words.split_whitespace()).arg("--").arg(program);
    command
}

/// Lets a program that draws keep its compiled shaders from one run to the next.
pub fn caching_glsl(command: &mut Command) -> &mut Command {
    command.env("GLSL_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("glsl"))
}

/// `warploom WORDS --` one of the programs in `tests/programs/vulkan`, with the shaders that they use.
pub fn cases(words: &str, name: &str) -> Command {
    static SHADERS: LazyLock<PathBuf> = LazyLock::new(|| {
        let files = ["gather", "sample", "scale", "shift", "store", "stream"]
            .map(|name| source(&format!("vulkan/{name}.comp")));
        cached(files.each_ref().map(|file| (file, fs::read(file).unwrap())), "shaders", |folder| {
            fs::create_dir_all(folder).unwrap();
            files
                .iter()
                .for_each(|file| glslang(file, "", &folder.join(file.file_name().unwrap()).with_extension("spv")));
        })
    });
    let mut command = under(words, &host(&source(&format!("vulkan/{name}.cpp"))));
    command.arg(&*SHADERS);
    command
}

/// Puts the Khronos layer between the program and the driver. It writes its messages to standard output.
pub fn validated(command: &mut Command) -> &mut Command {
    // The loader passes over a layer that it cannot find.
    static IS_FOUND: LazyLock<bool> =
        LazyLock::new(|| under("run", Path::new("vulkaninfo")).arg("--summary").finish().success().contains(LAYER));
    assert!(*IS_FOUND, "no {LAYER}");
    command
        .env("VK_INSTANCE_LAYERS", LAYER)
        .env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
}

const LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// One dispatch by `examples/vulkan/run_shader.cpp`, which lists the options.
pub struct Dispatch {
    folder: TempDir,
    arguments: Vec<PathBuf>,
    buffers: Vec<PathBuf>,
}

impl Dispatch {
    pub fn of(spirv: &Path) -> Self {
        Self { folder: scratch(), arguments: vec![spirv.into()], buffers: Vec::new() }
    }

    /// A GLSL file in `tests/programs/vulkan`.
    pub fn glsl(name: &str) -> Self {
        Self::of(&spirv(&source(&format!("vulkan/{name}")), "--target-env vulkan1.2"))
    }

    /// Like "--groups 4,1,1 --push 7". After "--uniform", the next buffer is a uniform one.
    pub fn options(mut self, words: &str) -> Self {
        self.arguments.extend(words.split_whitespace().map(PathBuf::from));
        self
    }

    /// The next binding.
    pub fn buffer(mut self, words: impl IntoIterator<Item = u32>) -> Self {
        let file = self.folder.path().join(self.buffers.len().to_string());
        fs::write(&file, Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes))).unwrap();
        self.arguments.push(file.clone());
        self.buffers.push(file);
        self
    }

    pub fn program() -> PathBuf {
        host(&example("vulkan/run_shader.cpp"))
    }

    pub fn arguments(&self) -> impl Iterator<Item = &OsStr> {
        self.arguments.iter().map(|argument| argument.as_os_str())
    }

    /// `words` are like "run" or "profile --gpu a100".
    pub fn finish(&self, words: &str) -> Outcome {
        under(words, &Self::program()).args(self.arguments()).finish()
    }

    /// What a binding holds now.
    pub fn words(&self, binding: usize) -> Vec<u32> {
        fs::read(&self.buffers[binding]).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }
}
