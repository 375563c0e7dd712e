//! Kernels run through the engine's interface.

mod faults;
mod fusion;
mod random_programs;
mod support;
mod textures;
mod tiers;
mod transfers;
mod waiting;
