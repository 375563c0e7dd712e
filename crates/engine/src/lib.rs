//! Runs kernels: device memory, warps, and what each operation means. It knows nothing of time or of any API.

mod address;
mod code;
mod compile;
mod execute;
mod fault;
mod float_env;
pub mod image;
mod launch;
mod machine;
pub mod meaning;
pub mod memory;
mod module;
pub mod printf;
mod rows;
mod run;
mod schedule;
pub mod vector;

pub use fault::{Fault, FaultKind};
pub use launch::{Host, Launch};
pub use machine::{Config, Machine};
pub use module::{Kernel, Module};
