//! Times launches on a chip, cycle by cycle. It knows nothing of any API, or of how results are shown.
//!
//! A [`Program`] is a kernel lowered for a chip. The [`Simulator`] takes launches, draws and copies, deals blocks to SMs, and
//! steps their warps through the engine as its schedulers issue them.

mod address;
mod cache;
mod cpu;
mod front;
mod graphics;
mod memory;
pub mod profile;
mod program;
mod sample;
mod section;
mod server;
mod sm;
mod team;
mod tiles;

pub use front::{Advance, Ended, Finished, Launch, Route, Simulator, Simulators, Transfer, Wishes, Work};
pub use graphics::{Draw, Drawing};
pub use program::{Listed, Program};
