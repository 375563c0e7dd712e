//! Why a command does not give `VK_SUCCESS`.

pub use ash::vk::Result as Status;
use warploom_device as device;

use crate::ffi::BadPointer;
use crate::recording;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// It need not be a failure: `VK_TIMEOUT` and its like end a command in the same way.
#[derive(Clone, Debug)]
pub struct Error {
    pub status: Status,
    /// For the user. Absent where the status says it all, or the cause has been told.
    pub message: Option<String>,
}

impl Error {
    pub fn new(status: Status, cause: impl ToString) -> Self {
        Self { status, message: Some(cause.to_string()) }
    }
}

/// The program breaks a rule of the API.
pub fn invalid(cause: impl ToString) -> Error {
    Error::new(Status::ERROR_VALIDATION_FAILED_EXT, cause)
}

pub fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(Status::ERROR_FEATURE_NOT_PRESENT, format!("{what} is not supported"))
}

pub fn require(holds: bool, cause: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(invalid(cause())) }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self { status, message: None }
    }
}

impl From<BadPointer> for Error {
    fn from(_: BadPointer) -> Self {
        invalid("a list that is not empty is null or misaligned")
    }
}

impl From<device::memory::MemoryError> for Error {
    fn from(error: device::memory::MemoryError) -> Self {
        device::Error::from(error).into()
    }
}

impl From<device::Error> for Error {
    fn from(error: device::Error) -> Self {
        match error {
            // The device's console has told of it.
            device::Error::Fault(_) => Status::ERROR_DEVICE_LOST.into(),
            device::Error::OutOfMemory(cause) => Self::new(Status::ERROR_OUT_OF_DEVICE_MEMORY, cause),
            device::Error::Launch { limit, message } => {
                recording::note_refusal(limit);
                Self::new(Status::ERROR_FEATURE_NOT_PRESENT, message)
            }
            device::Error::Invalid(_) | device::Error::Translate(_) => invalid(error),
        }
    }
}
