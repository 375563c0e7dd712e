//! A Vulkan driver for the standard loader.

#![allow(non_snake_case, reason = "commands have their names from the API")]

#[macro_use]
mod boundary;
mod annotations;
mod client;
mod command;
mod descriptor;
mod device;
mod instance;
mod pass;
mod physical;
mod pipeline;
mod present;
mod queue;
mod resource;
mod wording;

/// What nearly every file of commands needs.
mod prelude {
    pub use std::ffi::c_void;
    pub use std::sync::Arc;

    pub use ash::vk;
    pub use parking_lot::Mutex;

    pub use super::boundary::error::{Error, Result, Status, invalid, require, unsupported};
    pub use super::boundary::object::{Create, Kind};
    pub use super::boundary::structure::{
        Allocator, Extensible, choose, enumerate, enumerate_into, for_each, items, text,
    };
    pub use crate::ffi::{List, Out, OutList};
}
