//! Primitives as the raster engines take them.

use wide::f32x4;

use crate::Area;

/// A value that changes evenly over the screen. It is measured from a pixel's upper left corner.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plane {
    pub base: f32,
    pub across: f32,
    pub down: f32,
}

impl Plane {
    #[inline(always)]
    pub fn at(self, [x, y]: [f32x4; 2]) -> f32x4 {
        x * self.across + y * self.down + self.base
    }
}

/// Which of a primitive's planes.
#[derive(Clone, Copy)]
pub(crate) enum Weight {
    Depth,
    InverseW,
    /// The shares of the second and third vertices, over w.
    SecondOverW,
    ThirdOverW,
    /// Their shares on the screen. For a point, the coordinates within it.
    Second,
    Third,
}

/// A triangle, or the rectangle that a line or a point covers.
#[derive(Clone, Copy)]
pub(crate) struct Primitive {
    /// The pixels that it may cover.
    pub area: Area,
    /// Clockwise. A triangle does not use the last.
    pub outline: [[i32; 2]; 4],
    pub is_triangle: bool,
    pub is_front: bool,
    /// The pixel from which its planes are measured. The scissor does not move it, so depths repeat exactly.
    pub origin: [u16; 2],
    pub planes: [Plane; 6],
    /// Where the varyings of its three vertices start, and those of the one that gives the flat ones.
    pub vertices: [u32; 3],
    pub provoking: u32,
    pub id: u32,
}

#[derive(Default)]
pub struct Primitives {
    pub(crate) all: Vec<Primitive>,
    pub(crate) varyings: Vec<u32>,
    pub counts: SetupCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SetupCounts {
    pub entered: u64,
    /// Those of which nothing went on: they face away, lie outside, or fall between the samples.
    pub culled: u64,
    pub clipped: u64,
}

impl Primitives {
    /// Clipping, and drawing edges or corners, make several of one.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}
