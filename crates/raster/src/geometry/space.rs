//! Clip space, the planes that bound it, and the viewport transform.

use smallvec::SmallVec;
use warploom_ir::stage::{Layout, Slot};

use crate::each::Each;
use crate::packet::row;
use crate::{Area, Draw, LONGEST_SIDE, MOST_DISTANCES, SUBPIXEL_BITS};

/// Its side, in the units of positions on the screen.
pub(crate) const PIXEL: i32 = 1 << SUBPIXEL_BITS;
/// Triangles are not clipped at the viewport's sides, but only this many pixels from the origin.
const GUARD_BAND: f32 = 2.0 * LONGEST_SIDE as f32;

/// Sets of planes, a bit for each. A vertex's *outcode* has those that it is outside of.
pub(super) mod planes {
    pub const SIDES: u32 = 0xF;
    pub const GUARDS: u32 = 0xF0;
    pub const DEPTHS: u32 = 0x300;
    /// It is level with the eye or behind it.
    pub const EYE: u32 = 0x400;
    pub const FIRST_DISTANCE: u32 = 11;
    pub const CLIP_DISTANCES: u32 = 0xFF << FIRST_DISTANCE;
    /// It has an infinity or a NaN.
    pub const NOWHERE: u32 = 1 << 31;
}

/// Points nearer the eye's plane than this cannot be projected.
const LEAST_W: f64 = 1e-30;

pub(crate) struct Space {
    /// The rows of the last stage's outputs.
    position: [Option<u32>; 4],
    pub(super) point_size: Option<u32>,
    /// With the number of each one's plane.
    distances: SmallVec<[(u32, u32); 2]>,
    scale: [f32; 3],
    offset: [f32; 3],
    clips_depth: bool,
    /// Where fragments can be: within the viewport, the scissor and every target.
    pub area: Area,
}

/// A vertex on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct Projected {
    pub at: [i32; 2],
    pub depth: f32,
    pub inverse_w: f32,
}

impl Space {
    pub fn new(draw: &Draw, layout: &Layout, targets: Area) -> Self {
        let row_of = |slot| layout.output_row(slot);
        let distances = (0..MOST_DISTANCES as u8).map(Slot::ClipDistance);
        let distances = distances.chain((0..MOST_DISTANCES as u8).map(Slot::CullDistance));
        let crate::Viewport { corner, size, depths } = draw.setup.viewport;
        let edge = |axis: usize, pick: fn(f32, f32) -> f32| {
            (pick(corner[axis], corner[axis] + size[axis]) - 0.5).ceil().min(LONGEST_SIDE as f32) as u32
        };
        let viewport =
            Area { from: [0, 1].each(|axis| edge(axis, f32::min)), to: [0, 1].each(|axis| edge(axis, f32::max)) };
        Self {
            position: [0, 1, 2, 3].each(|axis| row_of(Slot::Position(axis))),
            point_size: row_of(Slot::PointSize),
            distances: (planes::FIRST_DISTANCE..).zip(distances).filter_map(|(n, it)| Some((n, row_of(it)?))).collect(),
            scale: [size[0] / 2.0, size[1] / 2.0, depths[1] - depths[0]],
            offset: [corner[0] + size[0] / 2.0, corner[1] + size[1] / 2.0, depths[0]],
            clips_depth: !draw.setup.clamps_depth,
            area: viewport.within(draw.setup.scissor).within(targets),
        }
    }

    #[inline(always)]
    pub(super) fn position(&self, packet: &[u32], lane: usize) -> [f32; 4] {
        self.position.each(|number| number.map_or(0.0, |number| f32::from_bits(row(packet, number)[lane])))
    }

    /// How far a position lies inside each of the planes that all draws have.
    #[inline(always)]
    fn fixed_distances(&self, position: [f32; 4]) -> [f64; planes::FIRST_DISTANCE as usize] {
        let [x, y, z, w] = position.each(f64::from);
        let on_screen = |axis: usize, it: f64| f64::from(self.scale[axis]) * it + f64::from(self.offset[axis]) * w;
        let (across, down, band) = (on_screen(0, x), on_screen(1, y), f64::from(GUARD_BAND) * w);
        [w + x, w - x, w + y, w - y, band + across, band - across, band + down, band - down, z, w - z, w - LEAST_W]
    }

    pub(super) fn distance(&self, packet: &[u32], lane: usize, plane: u32) -> f64 {
        match self.distances.iter().find(|it| it.0 == plane) {
            Some(&(_, number)) => f32::from_bits(row(packet, number)[lane]).into(),
            None => self.fixed_distances(self.position(packet, lane))[plane as usize],
        }
    }

    #[inline(always)]
    pub(super) fn outcode(&self, packet: &[u32], lane: usize, position: [f32; 4]) -> u32 {
        let fixed = (0..).zip(self.fixed_distances(position));
        let mut code = fixed.fold(0, |code, (plane, distance)| code | u32::from(distance < 0.0) << plane);
        let mut is_finite = position.iter().all(|it| it.is_finite());
        for &(plane, number) in &self.distances {
            let distance = f32::from_bits(row(packet, number)[lane]);
            code |= u32::from(distance < 0.0) << plane;
            is_finite &= !distance.is_nan();
        }
        code & if self.clips_depth { !0 } else { !planes::DEPTHS } | if is_finite { 0 } else { planes::NOWHERE }
    }

    /// For a position within the guard band, or one that rounding has put just beyond it.
    #[inline(always)]
    pub(super) fn project(&self, position: [f32; 4]) -> Projected {
        let inverse_w = 1.0 / position[3];
        let [x, y, depth] = [0, 1, 2].each(|axis| position[axis] * inverse_w * self.scale[axis] + self.offset[axis]);
        let [x, y, ..] = snap(wide::f32x4::new([x, y, 0.0, 0.0]));
        Projected { at: [x, y], depth, inverse_w }
    }
}

/// Pixels as the nearest positions on the screen.
#[inline(always)]
pub(super) fn snap(pixels: wide::f32x4) -> [i32; 4] {
    let limit = wide::f32x4::splat(GUARD_BAND);
    (pixels.max(-limit).min(limit) * PIXEL as f32).fast_round_int().to_array()
}
