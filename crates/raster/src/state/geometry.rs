//! Where vertices come from, and how they become primitives on the screen.

use warploom_engine::image::Format;

use super::Area;

#[derive(Clone, Debug)]
pub struct Source {
    pub counts: Counts,
    pub indices: Option<Indices>,
    pub topology: Topology,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug)]
pub enum Counts {
    Direct(Run),
    /// So many runs, which are read as the draw starts: four words each, or five with indices, in the order of the
    /// fields of [`Run`]. The word at `count_at` may say that there are fewer.
    Indirect {
        address: u64,
        stride: u32,
        count: u32,
        count_at: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    /// Of indices, if there are any.
    pub vertices: u32,
    pub instances: u32,
    /// The first vertex, or the first index's place.
    pub first: u32,
    /// It is added to each index.
    pub vertex_offset: i32,
    pub first_instance: u32,
}

/// An index past the end is 0.
#[derive(Clone, Copy, Debug)]
pub struct Indices {
    pub address: u64,
    pub bytes: u64,
    /// In bytes: 1, 2 or 4.
    pub width: u8,
    /// An index of all ones starts a new strip or fan.
    pub restarts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    /// The domain's origin is its upper left corner, unless it is the lower left.
    Patches {
        vertices: u32,
        origin_is_lower: bool,
    },
}

/// An attribute that reaches past its buffer's end is zeros.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub location: u32,
    pub format: Format,
    /// The format's integers become floats of the same values.
    pub is_scaled: bool,
    /// Of the first vertex's or instance's, and how many bytes the buffer has from there.
    pub address: u64,
    pub bytes: u64,
    pub stride: u32,
    /// So many instances share each value, or all if it is 0. Without one, each vertex has its own.
    pub divisor: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// No primitive goes on to the raster engines.
    pub discards: bool,
    pub viewport: Viewport,
    /// It lies within every target.
    pub scissor: Area,
    pub front_is_clockwise: bool,
    pub culls_front: bool,
    pub culls_back: bool,
    pub polygons: Polygons,
    /// Depths are held to the viewport's, and primitives are not clipped by depth.
    pub clamps_depth: bool,
    pub bias: Option<Bias>,
    pub line_width: f32,
}

/// In pixels. A negative height turns the picture over.
#[derive(Clone, Copy, Debug, Default)]
pub struct Viewport {
    pub corner: [f32; 2],
    pub size: [f32; 2],
    /// Where a depth of 0 goes, and one of 1.
    pub depths: [f32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polygons {
    Filled,
    Edges,
    Corners,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bias {
    pub constant: f32,
    pub slope: f32,
    /// 0 for no limit.
    pub clamp: f32,
}

/// Positions on the screen have so many bits of fraction.
pub const SUBPIXEL_BITS: u32 = 8;
/// The longest side of a target or a viewport. A viewport lies within twice that of the origin.
pub const LONGEST_SIDE: u32 = 1 << 15;
pub const LARGEST_POINT: f32 = 2047.0;
pub const WIDEST_LINE: f32 = 64.0;
pub const LARGEST_LEVEL: u32 = 64;
pub const LARGEST_PATCH: u32 = 32;
/// For clipping and for culling, each.
pub const MOST_DISTANCES: u32 = 8;
