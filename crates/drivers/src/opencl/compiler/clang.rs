//! Finding and running clang.

use std::ffi::OsStr;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, fs};

use super::Outcome;

const CLANG_VARIABLE: &str = "WARPLOOM_CLANG";
const LIBCLC_VARIABLE: &str = "WARPLOOM_LIBCLC";
/// The release whose output `rewrite.rs` and `kernels.rs` read.
const RELEASE: &str = "19";
const LIBCLC_FOLDERS: [&str; 4] = ["/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc", "/usr/local/share/clc"];

/// Every chip takes this PTX. The triple is libclc's.
const TARGET: &str = "-target nvptx64-unknown-nvidiacl -march=sm_70 -nogpulib -Xclang -target-feature -Xclang +ptx70 \
                      -Qunused-arguments -fno-crash-diagnostics -fno-color-diagnostics";

#[derive(Hash)]
pub struct Clang {
    program: PathBuf,
    pub libclc: PathBuf,
    /// Of the two, so that what they made before an upgrade is not used.
    modified: [Option<SystemTime>; 2],
}

impl Clang {
    pub fn find() -> Outcome<&'static Self> {
        static FOUND: LazyLock<Outcome<Clang>> = LazyLock::new(|| {
            let missing = |what: &str, variable: &str| {
                format!(
                    "building OpenCL C needs {what} {RELEASE}, which was not found. On Debian and Ubuntu, run \
                     `apt install clang-{RELEASE} libclc-{RELEASE}`; or set {variable} to its file"
                )
            };
            let program = find_program().ok_or_else(|| missing("clang", CLANG_VARIABLE))?;
            let libclc = find_libclc().ok_or_else(|| missing("libclc", LIBCLC_VARIABLE))?;
            let modified = [&program, &libclc].map(|file| fs::metadata(file).and_then(|it| it.modified()).ok());
            Ok(Clang { program, libclc, modified })
        });
        FOUND.as_ref().map_err(String::clone)
    }

    /// Returns what it makes of the input, and adds what it says to the log.
    pub fn run(
        &self,
        words: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: &[u8],
        log: &mut String,
    ) -> Outcome<Vec<u8>> {
        let output = || -> io::Result<Output> {
            // Through a pipe, a clang that ends early would send the program a signal.
            let mut file = tempfile::tempfile_in(super::store::folder().map_err(io::Error::other)?)?;
            file.write_all(input)?;
            file.rewind()?;
            command(&self.program).args(TARGET.split(' ')).args(words).args(["-o", "-", "-"]).stdin(file).output()
        };
        let Output { status, stdout, stderr } =
            output().map_err(|error| format!("cannot run {}: {error}", self.program.display()))?;
        *log += &String::from_utf8_lossy(&stderr);
        match status.code() {
            Some(0) => Ok(stdout),
            Some(1) => Err(String::new()),
            _ => Err(format!("clang ended with {status}")),
        }
    }

    pub fn text(
        &self,
        words: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: &[u8],
        log: &mut String,
    ) -> Outcome<String> {
        Ok(String::from_utf8_lossy(&self.run(words, input, log)?).into_owned())
    }
}

/// The words by which clang links a file of bitcode in one of its ways.
pub fn linked(way: &str, file: &Path) -> [String; 4] {
    ["-Xclang", way, "-Xclang", &file.to_string_lossy()].map(String::from)
}

fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    // It is no GPU program, and starts sooner unwatched.
    command.env_remove("LD_AUDIT");
    command
}

fn chosen(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn find_program() -> Option<PathBuf> {
    if let Some(chosen) = chosen(CLANG_VARIABLE) {
        return which::which(chosen).ok();
    }
    let is_the_release = |program: &PathBuf| {
        let version = command(program).arg("-dumpversion").output();
        version.is_ok_and(|version| version.stdout.starts_with(format!("{RELEASE}.").as_bytes()))
    };
    which::which(format!("clang-{RELEASE}")).ok().or_else(|| which::which_all("clang").ok()?.find(is_the_release))
}

fn find_libclc() -> Option<PathBuf> {
    let usual = LIBCLC_FOLDERS.map(|folder| Path::new(folder).join("nvptx64--nvidiacl.bc"));
    chosen(LIBCLC_VARIABLE).map_or(usual.into(), |file| vec![file]).into_iter().find(|file| file.is_file())
}
