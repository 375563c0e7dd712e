//! From primitives to the fragment stage's packets.

mod coverage;
mod interpolate;
mod quad;
mod rasteriser;

pub(crate) use interpolate::Inputs;
pub(crate) use quad::{EVERY_SAMPLE, pixels_of};
pub use quad::{QUADS_IN_A_PACKET, Quad};
pub use rasteriser::{Rasteriser, Region};

/// The screen is walked, and shared out, in squares of so many pixels.
pub const TILE_SIDE: u32 = 16;
