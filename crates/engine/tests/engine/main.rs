//! Kernels run through the engine's interface.

mod random_programs;
mod support;
mod transfers;
