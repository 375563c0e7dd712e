//! What happened before what.
//!
//! An *agent* is a block, or a command that runs no kernel. Agents are numbered as their commands start. Each block
//! has a time of its own, which moves on whenever its threads synchronise or signal.

mod block;
mod clock;
mod commands;
mod viewpoint;

pub(crate) use block::{BlockOrder, LEVELS, level_of};
pub use clock::Clock;
pub(crate) use commands::{Commands, Grid, Outlook};
pub use commands::{Invocations, Issue};
pub(crate) use viewpoint::{Distance, Viewpoint};
