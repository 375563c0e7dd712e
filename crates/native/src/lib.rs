//! The compiling tier: a kernel's IR becomes AVX2 code that runs one block.
//!
//! The code runs the same lanes in the same order as the interpreter. It asks its [`Engine`] to do what is rare or might
//! fault, and hands the block over when lanes have to wait for each other in an unusual way.

mod form;
mod layout;
mod low;
mod program;
mod run;
mod site;
mod translate;
mod x86;

pub use program::{Program, Refusal, Request, Updater};
pub use run::{Advice, Block, Ending, Engine, Found, Stage, WarpState};
pub use site::Place;

/// The lanes of a warp. Wider warps are left to the interpreter.
pub const LANES: usize = warploom_meaning::vector::LANES;
/// The 32-bit lanes of one of the host's vectors, which is a quarter of a warp.
const QUARTER: usize = 8;
