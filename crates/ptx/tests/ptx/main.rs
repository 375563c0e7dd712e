//! The front end through its public interface. What instructions compute is tested where kernels can run.

mod containers;
mod errors;
mod grammar;
mod linking;
mod mutation;
mod support;
mod translation;
