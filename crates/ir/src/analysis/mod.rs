//! Facts about a function that leave it unchanged.

mod cfg;
mod invariance;
mod liveness;

pub use cfg::{Dominators, predecessors, reverse_postorder};
pub use invariance::{Varies, invariance};
pub use liveness::{Interval, live_intervals};
