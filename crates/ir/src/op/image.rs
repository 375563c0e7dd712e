//! Texture and surface operations. The first argument is a `Wide` handle; all other values are `Word`s unless stated.
//!
//! A handle is a view's number, with a sampler's number in its high half. If that is 0 the view's own sampler serves.
//! Samplers 1 to 16 are fixed: 1 + (normalized | linear << 1 | addressing << 2), where the addressing is 0 to wrap,
//! 1 to clamp, 2 to mirror and 3 for a transparent black border.

use super::AtomicOp;
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// `(handle, layer if layered, coordinates…, level arguments…, offsets… if any, depth reference if any) ->
    /// four channels`. `S32` coordinates need no sampler, and without one give zero outside the image.
    Sample(Sample),
    /// `(handle, level) -> Word`
    Query(ImageQuery),
    /// `(handle, coordinates…) -> two F32s`: the level that [`Level::Implicit`] would read, and its level of detail
    /// before any clamp. The geometry is not layered.
    QueryLevel(Geometry),
    /// `(handle, layer if layered, coordinates…) -> 1, 2 or 4 elements`, which are `Wide` for `U64`.
    SurfaceLoad(SurfaceAccess),
    /// `(handle, layer if layered, coordinates…, elements…)`
    SurfaceStore(SurfaceAccess),
    /// `(handle, layer if layered, coordinates…, operand)`
    SurfaceReduce(AtomicOp, SurfaceAccess),
    /// `(handle, layer if layered, S32 coordinates…) -> four channels`, which are zero outside the image. Here and
    /// below, a cube is addressed as a layered image of two dimensions.
    TexelLoad(Geometry),
    /// `(handle, layer if layered, S32 coordinates…, four channels)`, which does nothing outside the image.
    TexelStore(Geometry),
    /// `(handle, layer if layered, S32 coordinates…) -> Wide`: the texel's global address, or 0 outside the image.
    TexelAddress(Geometry),
}

impl ImageOp {
    pub fn writes(self) -> bool {
        matches!(self, Self::SurfaceStore(_) | Self::SurfaceReduce(..) | Self::TexelStore(_))
    }

    /// If it takes the differences of its coordinates within a quad.
    pub fn differenced(self) -> Option<Geometry> {
        match self {
            Self::Sample(Sample { geometry, level: Level::Implicit { .. }, .. }) | Self::QueryLevel(geometry) => {
                Some(geometry)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Geometry {
    /// How many coordinates: 1, 2 or 3. A cube has 3.
    pub dimensions: u8,
    pub layered: bool,
    pub cube: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub geometry: Geometry,
    /// `S32` or `F32`.
    pub coordinate: Type,
    /// `U32`, `S32` or `F32`.
    pub result: Type,
    pub level: Level,
    /// Whether one `S32` texel offset for each coordinate follows.
    pub offsets: bool,
    /// Gives this channel of the four texels that a linear filter would blend.
    pub gather: Option<u8>,
    /// Whether an `F32` depth reference comes last. Each texel is then 1 or 0 by the sampler's test, before filtering.
    pub compare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Base,
    /// One argument, of the coordinates' type.
    Explicit,
    /// The `F32` derivatives of each coordinate along x, then those along y.
    Gradient,
    /// As `Gradient`, and then the least level of detail.
    BoundedGradient,
    /// An `F32` bias if `biased`, then the least level of detail if `bounded`. The gradients are the differences along
    /// the first row and the first column of the lane's [quad](crate::stage). Where a lane of that does not take part,
    /// the other row or column serves, and failing that the gradient is 0.
    Implicit {
        biased: bool,
        bounded: bool,
    },
}

impl Level {
    pub fn arguments(self, dimensions: u8) -> usize {
        match self {
            Self::Base => 0,
            Self::Explicit => 1,
            Self::Gradient => 2 * usize::from(dimensions),
            Self::BoundedGradient => 2 * usize::from(dimensions) + 1,
            Self::Implicit { biased, bounded } => usize::from(biased) + usize::from(bounded),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageQuery {
    Width,
    Height,
    Depth,
    Layers,
    Levels,
    Samples,
    NormalizedCoordinates,
}

/// Coordinates are `S32`; the first counts bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SurfaceAccess {
    pub geometry: Geometry,
    pub ty: Type,
    pub outside: Outside,
}

/// What an access outside the surface does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    Trap,
    Clamp,
    /// Loads give zero and stores do nothing.
    Zero,
}
