//! What is drawn on: render passes and framebuffers, and the attachments of one subpass.

pub mod framebuffer;
pub mod render_pass;
pub mod targets;

use super::boundary::entry::Commands;

pub const ALL: &[Commands] = &[framebuffer::COMMANDS, render_pass::COMMANDS];
