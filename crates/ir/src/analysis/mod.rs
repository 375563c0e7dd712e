//! Facts about a function that leave it unchanged.

mod cfg;
mod definitions;
mod invariance;
mod liveness;
mod loops;
mod purity;
mod roots;
mod waits;

pub use cfg::{Dominators, loop_spans, predecessors, reverse_postorder};
pub use definitions::Definitions;
pub use invariance::{Varies, invariance};
pub use liveness::{Interval, live_at_starts, live_intervals};
pub use loops::{Loop, Loops};
pub use purity::{fixed_address, floats_freely, is_pure};
pub use roots::{parameter_roots, pointer_roots};
pub use waits::waiting_loops;
