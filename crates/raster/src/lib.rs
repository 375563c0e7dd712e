//! The fixed-function stages of the graphics pipeline.

pub mod state;

pub use state::*;
pub use warploom_ir::stage;
