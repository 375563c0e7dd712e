//! Runs kernels: device memory, warps, and the operations that are not pure. It knows nothing of time or of any API.

mod address;
pub mod bulk;
mod code;
mod compile;
mod execute;
mod fault;
mod float_env;
pub mod image;
mod launch;
mod machine;
pub mod memory;
mod module;
pub mod observe;
pub mod prefetch;
mod printf;
mod rows;
mod run;
mod schedule;
pub mod stepping;
mod tier;

pub use compile::Purpose;
pub use fault::{Fault, FaultKind};
pub use launch::{Host, Launch};
pub use machine::{Config, Machine};
pub use module::{Kernel, Module};
pub use prefetch::prefetch;
pub use tier::Tier;
use warploom_meaning as meaning;
pub use warploom_meaning::{matrix, vector};
