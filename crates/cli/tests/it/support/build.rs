//! Builds with nvcc, kept under `target/` from one run of the tests to the next.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{Finish, warploom};

/// Asking for it also fetches a compiler where there is none.
static COMPILER_VERSION: LazyLock<String> =
    LazyLock::new(|| warploom().args(["nvcc", "--install-nvcc", "--version"]).finish().success());

/// `warploom nvcc`. After this call there is a compiler for `warploom run` too.
pub fn nvcc() -> Command {
    LazyLock::force(&COMPILER_VERSION);
    let mut command = warploom();
    command.arg("nvcc");
    command
}

/// A file in `tests/programs`.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(name)
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

/// A file in `examples`.
pub fn example(name: &str) -> PathBuf {
    examples().join(name)
}

/// Has `make` write a file or a folder, unless an earlier test has with the same key. Gives its path, which ends in `name`.
pub fn cached(key: impl Hash, name: &str, make: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("builds/{:016x}", hasher.finish()));
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let output = folder.join(name);
    if !output.exists() {
        let partial = folder.join("partial");
        make(&partial);
        fs::rename(partial, &output).unwrap();
    }
    output
}

/// One call of nvcc. With no flags it is a plain `nvcc x.cu`, which links the runtime statically.
pub struct Build {
    sources: Vec<PathBuf>,
    flags: Vec<OsString>,
    output: &'static str,
}

impl Build {
    pub fn of(name: &str) -> Self {
        Self { sources: vec![source(name)], flags: Vec::new(), output: "program" }
    }

    /// One of the programs in `examples`.
    pub fn example(name: &str) -> Self {
        Self { sources: vec![examples().join(format!("{name}.cu"))], flags: Vec::new(), output: "program" }
    }

    /// Adds a source file.
    pub fn and(mut self, name: &str) -> Self {
        self.sources.push(source(name));
        self
    }

    pub fn flags(mut self, flags: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.flags.extend(flags.into_iter().map(|flag| flag.as_ref().into()));
        self
    }

    /// The file name of the result.
    pub fn named(self, output: &'static str) -> Self {
        Self { output, ..self }
    }

    /// Runs nvcc unless an earlier test has, and gives the path of the result.
    pub fn compile(self) -> PathBuf {
        cached(self.key(), self.output, |output| {
            nvcc().args(&self.sources).args(&self.flags).arg("-o").arg(output).finish().success();
        })
    }

    /// Covers the headers beside each source, and in the folders above it up to `tests/programs` or `examples`.
    fn key(&self) -> u64 {
        let folders = self.sources.iter().flat_map(|file| file.ancestors().skip(1).enumerate());
        let near = folders
            .filter(|(depth, folder)| *depth == 0 || folder.starts_with(source("")) || folder.starts_with(examples()));
        let listings = near.map(|(_, folder)| fs::read_dir(folder).unwrap());
        let mut headers: Vec<_> = listings.flatten().map(|entry| entry.unwrap().path()).collect();
        headers.retain(|path| path.extension().is_some_and(|extension| extension == "h" || extension == "cuh"));
        headers.sort();

        let mut hasher = DefaultHasher::new();
        (&*COMPILER_VERSION, &self.sources, &self.flags, self.output).hash(&mut hasher);
        for file in self.sources.iter().chain(&headers) {
            fs::read(file).unwrap_or_else(|error| panic!("{}: {error}", file.display())).hash(&mut hasher);
        }
        hasher.finish()
    }
}
