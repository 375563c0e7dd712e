//! Refusals.

use warploom_ir::TranslateErrorKind;

use crate::Error;

pub type Result<T = ()> = std::result::Result<T, Error>;

pub fn invalid<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error { kind: TranslateErrorKind::Invalid, message: cause.into() })
}

pub fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error { kind: TranslateErrorKind::Unsupported, message: format!("{what} is not supported") })
}

pub fn require(holds: bool, otherwise: &str) -> Result {
    if holds { Ok(()) } else { invalid(otherwise) }
}

pub trait OrInvalid<T> {
    fn or_invalid(self, cause: &str) -> Result<T>;
}

impl<T> OrInvalid<T> for Option<T> {
    fn or_invalid(self, cause: &str) -> Result<T> {
        self.map_or_else(|| invalid(cause), Ok)
    }
}
