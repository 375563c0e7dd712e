//! Transformations from IR to IR.

pub mod build;
mod dead_code;
mod extensions;
mod fuse;
mod layout;
mod narrow;
mod number;
mod simplify;
mod split_frames;
mod tidy;

pub use dead_code::remove_dead_code;
pub use fuse::fuse_multiply_add;
pub use layout::lay_out;
pub use narrow::narrow;
pub use number::number_values;
pub use simplify::simplify;
pub use split_frames::split_frames;
pub use tidy::tidy;
