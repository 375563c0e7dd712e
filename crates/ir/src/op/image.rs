//! Texture and surface operations. The first argument is a `Wide` handle; all other values are `Word`s unless stated.

use super::AtomicOp;
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// `(handle, layer if layered, coordinates…, level arguments…, offsets… if any) -> four channels`
    Sample(Sample),
    /// `(handle, level) -> Word`
    Query(ImageQuery),
    /// `(handle, layer if layered, coordinates…) -> 1, 2 or 4 elements`, which are `Wide` for `U64`.
    SurfaceLoad(SurfaceAccess),
    /// `(handle, layer if layered, coordinates…, elements…)`
    SurfaceStore(SurfaceAccess),
    /// `(handle, layer if layered, coordinates…, operand)`
    SurfaceReduce(AtomicOp, SurfaceAccess),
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Base,
    /// One argument, of the coordinates' type.
    Explicit,
    /// The `F32` derivatives of each coordinate along x, then those along y.
    Gradient,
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
