//! How a call fails: a code for the program and, where the code alone would puzzle, a message for the user.

use super::result::CUresult;
use crate::ffi::{self, BadPointer, message};

pub type Status = CUresult;
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Error {
    pub code: CUresult,
    pub message: Option<String>,
}

impl CUresult {
    /// The message goes to standard error when the entry point returns, once however often it recurs.
    pub fn because(self, message: impl ToString) -> Error {
        Error { code: self, message: Some(message.to_string()) }
    }

    /// Fails with this code unless the condition holds.
    pub fn unless(self, condition: bool) -> Result {
        if condition { Ok(()) } else { Err(self.into()) }
    }

    /// For one entry point that calls another.
    pub fn into_result(self) -> Result {
        self.unless(self == Self::SUCCESS)
    }
}

impl From<CUresult> for Error {
    fn from(code: CUresult) -> Self {
        Self { code, message: None }
    }
}

impl From<BadPointer> for Error {
    fn from(_: BadPointer) -> Self {
        CUresult::INVALID_VALUE.into()
    }
}

/// Runs the body of an entry point.
pub fn enter(name: &'static str, body: impl FnOnce() -> Result) -> CUresult {
    match ffi::catch_panic(name, body) {
        Some(Ok(())) => CUresult::SUCCESS,
        Some(Err(error)) => {
            if let Some(text) = &error.message {
                message::say_once(text);
            }
            error.code
        }
        None => CUresult::UNKNOWN,
    }
}

/// What an entry point that is not implemented returns.
pub fn refusal() -> CUresult {
    CUresult::NOT_SUPPORTED
}
