//! Facts about a function that leave it unchanged.

mod cfg;
mod invariance;
mod liveness;
mod roots;
mod waits;

pub use cfg::{Dominators, loop_spans, predecessors, reverse_postorder};
pub use invariance::{Varies, invariance};
pub use liveness::{Interval, live_at_starts, live_intervals};
pub use roots::{parameter_roots, pointer_roots};
pub use waits::waiting_loops;
