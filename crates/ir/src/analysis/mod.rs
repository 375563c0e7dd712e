//! Facts about a function that leave it unchanged.

mod cfg;

pub use cfg::{Dominators, predecessors, reverse_postorder};
