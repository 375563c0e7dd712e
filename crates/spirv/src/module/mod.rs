//! What a module declares, apart from the code that uses it.

mod lines;
mod outline;
mod types;

pub use lines::{Line, Lines};
pub use outline::{EntryPoint, InstructionSet, Outline};
pub use types::*;
