//! How the kernel of a graphics stage exchanges values with the fixed-function units.
//!
//! Such a kernel runs in blocks of [`PACKET_LANES`] threads, and block `n` works on the `n`th *packet* of an array in
//! global memory. A packet is rows of one word for each lane, then the records of its patches, if it has any. The first
//! word of row 0 says how many lanes are in use, and the others leave at once. Four lanes in a row are a fragment's
//! quad: upper left, upper right, lower left, lower right.
//!
//! Packets stand for memory on the chip, so every access to one has [`crate::op::CachePolicy::Packet`].

use std::fmt;

use serde::{Deserialize, Serialize};

pub const PACKET_LANES: u32 = 64;
pub const ROW_BYTES: u32 = 4 * PACKET_LANES;
/// A packet has the records of no more patches.
pub const MOST_PATCHES: u32 = 16;
/// For a debugger, a fragment shader names a truth so: whether the lane started as a helper.
pub const HELPER_REGISTER: &str = "helper";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Vertex,
    /// Of tessellation, as is the next.
    Control,
    Evaluation,
    Fragment,
}

/// What a lane is at work on, as a shader's author would put it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Invocation {
    Vertex { index: u32, instance: u32 },
    Control { index: u32, patch: u32 },
    Evaluation { patch: u32 },
    Fragment([u32; 2]),
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vertex { index, instance } => write!(f, "vertex {index} of instance {instance}"),
            Self::Control { index, patch } => write!(f, "invocation {index} of patch {patch}"),
            Self::Evaluation { patch } => write!(f, "a vertex of patch {patch}"),
            Self::Fragment([x, y]) => write!(f, "the fragment at ({x},{y})"),
        }
    }
}

/// What one word of a stage's input or output means. Narrower numbers are widened to 32 bits, a 64-bit one takes two
/// components, and a truth is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// A vertex's attribute, a varying or a fragment's colour.
    User {
        location: u8,
        component: u8,
    },
    /// A varying that a patch has once.
    PerPatch {
        location: u8,
        component: u8,
    },
    /// A component of the second source of blending.
    SecondColour(u8),
    Position(u8),
    PointSize,
    ClipDistance(u8),
    CullDistance(u8),
    VertexIndex,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    ViewIndex,
    PrimitiveId,
    InvocationId,
    PatchVertices,
    /// Where the record of the lane's patch lies, in bytes from the packet's start.
    PatchRecord,
    TessCoord(u8),
    OuterLevel(u8),
    InnerLevel(u8),
    FragCoord(u8),
    FrontFacing,
    PointCoord(u8),
    SampleId,
    SamplePosition(u8),
    /// Going in, the samples that a fragment covers: none for a helper. Coming out, those that it keeps: none if it was
    /// discarded.
    SampleMask,
    Depth,
}

/// How a fragment's input is made from its vertices'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// Also for all that is not interpolated.
    #[default]
    Flat,
    Perspective(Where),
    Linear(Where),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Where {
    /// The centre, unless the draw asks that each sample be shaded.
    Anywhere,
    Centre,
    Centroid,
    /// At the sample that is being shaded.
    Sample,
    /// At that sample of the pixel.
    OfSample(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// At least 1.
    Row(u32),
    /// In a patch's record, for each of so many vertices. What the patch has once counts as one vertex's.
    Record { offset: u32, stride: u32, vertices: u32 },
}

/// Several inputs may have the same slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub slot: Slot,
    pub place: Place,
    pub interpolation: Interpolation,
}

/// What a stage's packets hold, and what else the fixed-function units must know of its kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub stage: Stage,
    pub inputs: Vec<Word>,
    pub outputs: Vec<Word>,
    /// Row 0 among them.
    pub rows: u32,
    /// How many records follow the rows, and the size of each, which is a multiple of 4.
    pub patches: u32,
    pub record_bytes: u32,
    /// Where the first packet's address, a `u64`, lies among the parameters.
    pub address_parameter: u32,
    /// It has stores or atomics beyond its outputs.
    pub has_side_effects: bool,
    /// Depth and stencil are to be tested before it runs, whatever it does.
    pub asks_for_early_tests: bool,
    /// As far as this stage says.
    pub tessellation: Tessellation,
}

impl Layout {
    pub fn packet_bytes(&self) -> u32 {
        (self.rows * ROW_BYTES + self.patches * self.record_bytes).next_multiple_of(ROW_BYTES)
    }

    pub fn output(&self, slot: Slot) -> Option<Place> {
        self.outputs.iter().find(|word| word.slot == slot).map(|word| word.place)
    }

    /// That of an output which each lane has.
    pub fn output_row(&self, slot: Slot) -> Option<u32> {
        match self.output(slot)? {
            Place::Row(row) => Some(row),
            Place::Record { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tessellation {
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub is_clockwise: Option<bool>,
    pub makes_points: bool,
    /// Of a patch that leaves the control stage, which runs a lane for each.
    pub output_vertices: Option<u32>,
}

impl Tessellation {
    /// What either of two stages says.
    pub fn or(self, other: Self) -> Self {
        Self {
            domain: self.domain.or(other.domain),
            spacing: self.spacing.or(other.spacing),
            is_clockwise: self.is_clockwise.or(other.is_clockwise),
            makes_points: self.makes_points || other.makes_points,
            output_vertices: self.output_vertices.or(other.output_vertices),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Triangles,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}
