//! Memory, and the buffers, images and samplers through which it is used.

pub mod buffer;
pub mod format;
pub mod image;
pub mod memory;
pub mod part;
pub mod sampler;
pub mod view;

use super::boundary::entry::Commands;

pub const ALL: &[Commands] =
    &[buffer::COMMANDS, buffer::ADDRESSES, image::COMMANDS, memory::COMMANDS, sampler::COMMANDS, view::COMMANDS];
