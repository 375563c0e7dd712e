//! The fixed-function stages of the graphics pipeline. It knows nothing of any API, or of time.
//!
//! A [`Pipeline`] is a [`Draw`] with its stages linked. Between the shaders, which work on [`Packets`], come:
//!
//! 1. the [`Assembler`], which cuts the indices into [`Batch`]es, and [`Pipeline::fetch`];
//! 2. for patches, [`Pipeline::gather_patches`] and the [`Tessellator`];
//! 3. [`Pipeline::set_up`], which clips, culls and makes [`Primitives`];
//! 4. a [`Rasteriser`] for each [`Region`] of the screen, which makes [`Quad`]s and tests them early if it may;
//! 5. [`Pipeline::retire`], which tests them late and blends them.
//!
//! [`draw`] takes draws through them as fast as it can. A timing model does so at its own pace, with a [`Witness`].

mod drive;
mod each;
mod fragment;
mod geometry;
mod lanes;
mod packet;
mod pipeline;
mod rop;
mod span;
pub mod state;
mod tessellation;
mod witness;

pub use drive::{Job, Shaders, draw};
pub use fragment::{QUADS_IN_A_PACKET, Quad, Rasteriser, Region, TILE_SIDE};
pub use geometry::{Assembler, Batch, Primitives, SetupCounts};
pub use lanes::Lanes;
pub use packet::{Packets, Rooms};
pub use pipeline::Pipeline;
pub use state::*;
pub use tessellation::Tessellator;
pub use warploom_ir::stage;
pub use witness::{Attachment, TargetAccess, Witness};
