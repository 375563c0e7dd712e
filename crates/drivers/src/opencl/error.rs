//! How a call fails: a code for the program and, where the code alone would puzzle, a message for the user.

use opencl_sys::*;
use warploom_device::{self as device, Limit};

use crate::ffi::BadPointer;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: cl_int,
    pub message: Option<String>,
}

pub trait Code {
    /// The message goes to standard error when the entry point returns, once however often it recurs.
    fn because(self, message: impl ToString) -> Error;

    /// Fails with this code unless the condition holds.
    fn unless(self, condition: bool) -> Result;
}

impl Code for cl_int {
    fn because(self, message: impl ToString) -> Error {
        Error { code: self, message: Some(message.to_string()) }
    }

    fn unless(self, condition: bool) -> Result {
        if condition { Ok(()) } else { Err(self.into()) }
    }
}

impl From<cl_int> for Error {
    fn from(code: cl_int) -> Self {
        Self { code, message: None }
    }
}

impl From<BadPointer> for Error {
    fn from(_: BadPointer) -> Self {
        CL_INVALID_VALUE.into()
    }
}

impl From<device::Error> for Error {
    fn from(error: device::Error) -> Self {
        let code = match &error {
            // It was reported when it happened.
            device::Error::Fault(_) => return CL_OUT_OF_RESOURCES.into(),
            device::Error::Invalid(_) => CL_INVALID_VALUE,
            device::Error::OutOfMemory(_) => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            device::Error::Translate(_) => CL_INVALID_PROGRAM_EXECUTABLE,
            device::Error::Launch { limit: Limit::Shape, .. } => CL_INVALID_WORK_GROUP_SIZE,
            device::Error::Launch { limit: Limit::Feature, .. } => CL_INVALID_OPERATION,
            device::Error::Launch { .. } => CL_OUT_OF_RESOURCES,
        };
        code.because(error)
    }
}
