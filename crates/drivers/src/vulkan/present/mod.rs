//! Presenting. No picture reaches a screen; each is saved as a file, if the user has asked for that.

mod display;
mod frames;
mod surface;
pub mod swapchain;
mod window;

use super::boundary::entry::Commands;

pub const OF_INSTANCES: &[Commands] = &[surface::CREATING];
pub const OF_CARDS: &[Commands] = &[display::COMMANDS, surface::COMMANDS, surface::SUPPORT];
pub const OF_DEVICES: &[Commands] = &[swapchain::COMMANDS];
