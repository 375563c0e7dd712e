//! What a draw is told. It is plain data, and all addresses are the device's.

mod geometry;
mod output;
mod target;

use warploom_engine::image::Filter;

pub use geometry::*;
pub use output::*;
pub use target::*;

#[derive(Clone, Debug)]
pub struct Draw {
    pub source: Source,
    pub setup: Setup,
    pub sampling: Sampling,
    /// Without a target there is no test.
    pub depth: Option<Depth>,
    pub stencil: Option<Stencil>,
    /// By the location of the fragment stage's output.
    pub colours: Vec<Option<Colour>>,
    pub blend_constants: [f32; 4],
    /// It takes the place of blending, for targets of integers and of normalised numbers other than sRGB.
    pub logic: Option<Logic>,
    /// The address of a `u64`, to which the samples that pass every test are added.
    pub passed_samples: Option<u64>,
    /// What shaders read as the view's index. The targets are that view's layers already.
    pub view: u32,
}

impl Draw {
    /// Depth's, stencil's, and the colours' by their locations.
    pub fn targets(&self) -> impl Iterator<Item = Option<Target>> + Clone {
        let tested = [self.depth.map(|it| it.target), self.stencil.map(|it| it.target)];
        tested.into_iter().chain(self.colours.iter().map(|colour| colour.map(|it| it.target)))
    }
}

/// The ROPs' work that needs no shader.
#[derive(Clone, Debug)]
pub enum Sweep {
    /// Gives every sample the bits of a texel, as `Format::encode` makes them.
    Clear {
        target: Target,
        area: Area,
        bits: u128,
    },
    /// The area's corner goes to `corner` in the target that has one sample.
    Resolve {
        from: Target,
        to: Target,
        area: Area,
        corner: [u32; 2],
        mode: Resolution,
    },
    Blit(Blit),
}

impl Sweep {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Clear { .. } => "clear",
            Self::Resolve { .. } => "resolve",
            Self::Blit(_) => "blit",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Blit {
    /// Its slices are those of a volume, not samples. It may be compressed.
    pub from: Target,
    /// Where the area's upper left and lower right corners lie in it, and how deep.
    pub corners: [[u32; 2]; 2],
    pub slice: f32,
    pub to: Target,
    pub area: Area,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// Of integers, the first sample.
    Mean,
    First,
    Least,
    Greatest,
}
