//! What is learnt about a draw, a clear, a resolve or a blit, beyond what a launch has.

use enum_map::{Enum, EnumMap};
use serde::{Deserialize, Serialize};

/// The rest of its [`super::Profile`] is the sum of its shaders and its other units, with a block for each packet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drawn {
    pub kind: DrawKind,
    /// The width, the height and the samples of its first target.
    pub target: [u32; 3],
    #[serde(with = "super::sparse")]
    pub counts: EnumMap<Item, u64>,
    /// For how many cycles its work would keep each stage busy, if it were spread evenly over that stage's units.
    #[serde(with = "super::sparse")]
    pub stages: EnumMap<Stage, u64>,
    /// The cycles of each unit: of a geometry engine's busiest part, of a raster engine, of a group of ROPs.
    pub geometry_engines: Vec<u64>,
    pub raster_engines: Vec<u64>,
    pub rop_groups: Vec<u64>,
    /// Those that ran, in the pipeline's order.
    pub shaders: Vec<Shaded>,
    /// The number, within its process, of the [`Picture`] that it went into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DrawKind {
    #[default]
    Draw,
    Clear,
    Resolve,
    Blit,
}

/// What can limit a draw, in the pipeline's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Distribution,
    VertexFetch,
    /// A shader's stage is as busy as the part of the SMs that it uses most, apart from the texture units.
    VertexShading,
    ControlShading,
    Tessellation,
    EvaluationShading,
    /// The busier of the geometry engines' part in it and the raster engines'.
    SetUp,
    Rasterisation,
    FragmentShading,
    Texturing,
    Rops,
    /// With the interconnect.
    L2,
    Dram,
    Pcie,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    /// Those that are shaded. One that several batches need counts in each.
    Vertices,
    Patches,
    /// What the evaluation stage shades.
    TessellatedVertices,
    /// Those that reach set-up, and those of them that go no further or are clipped.
    Primitives,
    CulledPrimitives,
    ClippedPrimitives,
    /// Those that are shaded, with their lanes that cover a sample, and their other lanes.
    Quads,
    Fragments,
    HelperLanes,
    /// Covered pixels that failed the tests ahead of shading, and those of them that Z-cull removed.
    EarlyKills,
    ZCullKills,
    /// The samples that passed every test, over those of a pixel.
    Pixels,
    /// What the ROPs put in the L2, and how many of those were compressed.
    StoredTiles,
    CompressedTiles,
    /// Those that a clear has only marked.
    MarkedTiles,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shaded {
    pub stage: Stage,
    /// Its first row in the draw's listing, and the one after its last.
    pub rows: (u32, u32),
    pub registers: u32,
    /// The most that an SM holds.
    pub warps_per_sm: u32,
    pub packets: u64,
    pub warp_cycles: u64,
}

/// A target, with what has been drawn on it since it was last cleared. A later one of the same number replaces it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub number: u32,
    /// The target's. The images have a pixel for each square of `scale` of its pixels a side.
    pub size: [u32; 2],
    pub scale: u32,
    pub is_depth: bool,
    /// Both are PNG files in Base64.
    pub colours: String,
    /// Red is 8 times the fragments of a pixel, green 255 times the share of their quads' lanes that they are, and
    /// blue the sectors of the pixel's tile, out of 8.
    pub heat: String,
}
