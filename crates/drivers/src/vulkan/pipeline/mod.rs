//! From SPIR-V to kernels.

mod cache;
pub mod compute;
mod shader;
mod sources;

use super::boundary::entry::Commands;

pub const ALL: &[Commands] = &[cache::COMMANDS, compute::COMMANDS, shader::COMMANDS];
