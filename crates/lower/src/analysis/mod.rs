//! Facts about a function that the rewrites and the selection share.

mod alignment;
mod divergence;
mod operations;

pub use alignment::{LowBits, low_bits};
pub use divergence::divergence;
pub use operations::*;
pub use warploom_ir::analysis::{Definitions, Loops, fixed_address, floats_freely, is_pure};
