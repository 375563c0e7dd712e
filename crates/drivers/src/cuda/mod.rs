//! CUDA's two APIs. The runtime API is written on top of the driver API.

// Entry points and types keep the names that C programs know them by.
#![allow(non_snake_case, non_camel_case_types)]

pub mod default_stream;
pub mod driver;
pub mod runtime;
