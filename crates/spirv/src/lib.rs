//! SPIR-V to the IR.
//!
//! Every composite becomes its scalars, every call is inlined and every variable starts out in memory. The passes in
//! `optimise` then do what a driver's compiler would, since SPIR-V often comes straight from a parser.

mod binary;
mod emit;
mod error;
mod kernels;
mod module;
mod optimise;
mod program;
mod scopes;
mod shader;
mod stage;
mod translate;

pub use binary::Binary;
pub use kernels::{Argument, ArgumentKind, Kernel, Program};
pub use shader::*;
pub use stage::*;
pub use translate::{MATRIX_SHAPES, MatrixShape};
pub use warploom_ir::TranslateError as Error;
