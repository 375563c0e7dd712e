//! The CUDA driver API, a file for each of its areas.

mod device_query;
mod error;
mod init;
mod result;
mod types;
mod unsupported;

#[allow(unused_imports)]
pub use device_query::*;
pub use error::{Error, Result, Status, enter, refusal};
pub use init::*;
pub use result::*;
pub use types::*;

/// What every file of entry points needs.
pub mod prelude {
    pub use std::ffi::{CStr, c_char, c_void};

    pub use super::error::{Error, Result, Status, enter, refusal};
    pub use super::result::CUresult;
    pub use super::types::*;
    pub use crate::ffi::{List, Out, OutList, Table, Untyped};
}
