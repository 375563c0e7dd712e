//! How a command ended.

use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::time::Duration;
use std::{fmt, thread};

/// Far more than any test needs; it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Outcome {
    command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub trait Finish {
    /// Runs the command to its end.
    fn finish(&mut self) -> Outcome;
}

impl Finish for Command {
    fn finish(&mut self) -> Outcome {
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        self.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap()).process_group(0);
        let mut child = self.spawn().unwrap_or_else(|error| panic!("{self:?}: {error}"));
        let group = child.id() as i32;
        let (ended, end) = mpsc::channel();
        thread::spawn(move || ended.send(child.wait().unwrap()));
        let status = end.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            // SAFETY: the call touches no memory, and the group is the one made above.
            unsafe { libc::killpg(group, libc::SIGKILL) };
            end.recv().unwrap()
        });
        let [stdout, stderr] = [stdout, stderr].map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        Outcome { command: format!("{self:?}"), status, stdout, stderr }
    }
}

impl Outcome {
    /// Asserts that the exit status is 0, and gives the standard output.
    #[track_caller]
    pub fn success(self) -> String {
        self.exits(0).stdout
    }

    /// Asserts that the command succeeded with exactly this output, and with nothing on standard error.
    #[track_caller]
    pub fn prints(self, expected: &str) {
        assert!(self.status.success() && self.stdout == expected && self.stderr.is_empty(), "not {expected:?}: {self}");
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{self}");
        self
    }

    /// Asserts that standard error has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr: {self}");
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}\n--- stdout\n{}--- stderr\n{}", self.command, self.status, self.stdout, self.stderr)
    }
}
