//! What lies between the loader's calls and the commands' bodies.

#[macro_use]
pub mod entry;
#[macro_use]
pub mod object;
#[macro_use]
pub mod structure;
pub mod error;
mod loader;
mod unsupported;
