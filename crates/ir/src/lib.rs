//! The kernel IR that front ends produce and the engine runs.
//!
//! A [`Module`] declares variables and functions, and translates a function's body on first use. A [`Function`] is
//! a control-flow graph in SSA form that describes one thread. Nothing here knows of PTX text, a chip or a warp's width.

pub mod analysis;
mod builder;
mod function;
mod language;
mod module;
pub mod op;
pub mod passes;
pub mod source;
mod ssa;
pub mod stage;
mod tensor_map;
mod types;
mod validate;

pub use builder::{Builder, Var};
pub use function::*;
pub use language::Language;
pub use module::*;
pub use ssa::Assignments;
pub use tensor_map::{MOST_RANKS, TensorMap};
pub use types::{Class, Space, Type};
pub use validate::validate;

/// Declares an index into one of the IR's tables.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use handle;
