//! OpenCL 3.0, as a driver for the standard loader.

#![allow(non_snake_case)]

#[macro_use]
mod entry;
mod answer;
mod callbacks;
mod compiler;
mod context;
mod device;
mod dispatch;
mod error;
mod image;
mod kernel;
mod memory;
mod object;
mod platform;
mod program;
mod properties;
mod queue;
mod unsupported;

pub(crate) use memory::report_leaks_at_exit;

mod prelude {
    pub use std::ffi::{CStr, c_char, c_void};
    pub use std::sync::Arc;

    pub use opencl_sys::*;
    pub use parking_lot::Mutex;

    pub use super::answer::Answer;
    pub use super::context::Context;
    pub use super::device::Device;
    pub use super::error::{Code, Error, Result};
    pub use super::object::{Kind, Object, Ref, Resolve};
    pub use crate::ffi::{Handle, List, Out, OutList};
}
