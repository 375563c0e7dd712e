//! Descriptors: what a shader's bindings stand for.

pub mod layout;
mod pool;
pub mod set;
pub mod update;

use super::boundary::entry::Commands;

pub const ALL: &[Commands] = &[layout::COMMANDS, pool::COMMANDS, update::COMMANDS];
