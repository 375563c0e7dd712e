//! What every C interface needs: checked arguments, handles, messages, and a boundary that no panic crosses.

#[macro_use]
mod argument;
#[macro_use]
mod entry;
pub mod fork;
mod handle;
pub mod host_memory;
pub mod libraries;
pub mod message;

pub use argument::{Argument, BadPointer, List, Out, OutList, Untyped};
pub use entry::catch_panic;
pub use handle::{Handle, Table};
