//! From indices to primitives on the screen.

mod assemble;
mod batch;
mod clip;
mod fetch;
mod primitive;
mod setup;
mod space;

pub use assemble::Assembler;
pub use batch::Batch;
pub(crate) use batch::{Batcher, Vertex};
pub(crate) use fetch::Fetcher;
pub(crate) use primitive::{Plane, Primitive, Weight};
pub use primitive::{Primitives, SetupCounts};
pub(crate) use space::{PIXEL, Space};
