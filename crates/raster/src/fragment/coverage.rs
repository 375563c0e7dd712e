//! Which samples an outline covers. A sample on an edge counts only if that is a top or a left edge.

use std::ops::Range;

use wide::i32x4;

use super::TILE_SIDE;
use super::quad::sample_position;
use crate::Area;
use crate::geometry::{PIXEL, Primitive};

pub(super) const QUADS_IN_A_TILE: usize = (TILE_SIDE * TILE_SIDE / 4) as usize;
/// Within the guard band an edge's function changes by less than this over a tile, so no more of it need be kept.
const FAR: i64 = 1 << 30;

/// `across * x + down * y + constant` is negative outside.
#[derive(Clone, Copy, Default)]
struct Edge {
    across: i32,
    down: i32,
    constant: i64,
}

impl Edge {
    #[inline(always)]
    fn new(from: [i32; 2], to: [i32; 2]) -> Self {
        let (across, down) = (from[1] - to[1], to[0] - from[0]);
        let is_left_or_top = (across > 0) | (across == 0) & (down > 0);
        let edge = Self { across, down, constant: 0 };
        Self { constant: -edge.at(from) - i64::from(!is_left_or_top), ..edge }
    }

    #[inline(always)]
    fn at(&self, [x, y]: [i32; 2]) -> i64 {
        i64::from(self.across) * i64::from(x) + i64::from(self.down) * i64::from(y) + self.constant
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Edges {
    all: [Edge; 4],
    is_triangle: bool,
}

/// A quad's corner, and the mask of its samples.
pub(super) type Covered = ([u16; 2], u16);

impl Edges {
    #[inline(always)]
    pub fn new(&Primitive { outline, is_triangle, .. }: &Primitive) -> Self {
        Self { all: [0, 1, 2, 3].map(|corner| Edge::new(outline[corner], outline[(corner + 1) % 4])), is_triangle }
    }

    /// Those of some tiles in a row that the outline may reach.
    pub fn columns(&self, row: u32, mut columns: Range<u32>) -> Range<u32> {
        let side = TILE_SIDE as i32 * PIXEL;
        for edge in &self.all[..if self.is_triangle { 3 } else { 4 }] {
            let best =
                edge.at([if edge.across > 0 { side } else { 0 }, (row as i32 + i32::from(edge.down > 0)) * side]);
            let step = i64::from(edge.across) * i64::from(side);
            let column = |it: i64| it.clamp(0, u32::MAX.into()) as u32;
            match step.signum() {
                1 => columns.start = columns.start.max(column(-best.div_euclid(step))),
                -1 => columns.end = columns.end.min(column(best.div_euclid(-step) + 1)),
                _ if best < 0 => return 0..0,
                _ => {}
            }
        }
        columns
    }

    /// Lists the quads that have any of the samples in `mask` within an area of one tile, and says how many they are.
    #[inline(always)]
    pub fn cover(&self, area: Area, samples: u32, mask: u16, found: &mut [Covered; QUADS_IN_A_TILE]) -> usize {
        match (self.is_triangle, samples) {
            (true, 1) => self.cover_with::<3, 1>(area, mask, found),
            (true, _) => self.cover_with::<3, 4>(area, mask, found),
            (false, 1) => self.cover_with::<4, 1>(area, mask, found),
            (false, _) => self.cover_with::<4, 4>(area, mask, found),
        }
    }

    #[inline(always)]
    fn cover_with<const EDGES: usize, const SAMPLES: usize>(
        &self,
        Area { from, to }: Area,
        mask: u16,
        found: &mut [Covered; QUADS_IN_A_TILE],
    ) -> usize {
        let (from, to) = (from.map(|it| it as i32), to.map(|it| it as i32));
        let first = from.map(|pixel| pixel & !1);
        let edges: [Edge; EDGES] = std::array::from_fn(|edge| self.all[edge]);
        // Samples are whole pixels apart, so the functions' low bits never reach their signs.
        let starts: [[i32x4; EDGES]; SAMPLES] = std::array::from_fn(|sample| {
            let within = sample_position(SAMPLES as u32, sample);
            edges.map(|edge| {
                let value = edge.at([0, 1].map(|axis| first[axis] * PIXEL + within[axis])) >> PIXEL.ilog2();
                i32x4::new([0, edge.across, edge.down, edge.across + edge.down]) + value.clamp(-FAR, FAR - 1) as i32
            })
        });
        let beyond = |axis: usize, pixels: i32x4| (pixels - from[axis]) | (i32x4::splat(to[axis] - 1) - pixels);
        let (mut count, mut of_row) = (0, [i32x4::ZERO; EDGES]);
        for y in (first[1]..to[1]).step_by(2) {
            let (rows, mut change) = (beyond(1, i32x4::new([0, 0, 1, 1]) + y), of_row);
            for x in (first[0]..to[0]).step_by(2) {
                let outside_area = rows | beyond(0, i32x4::new([0, 1, 0, 1]) + x);
                let mut outside = 0;
                for (sample, starts) in starts.iter().enumerate() {
                    let signs = (0..EDGES).fold(outside_area, |signs, edge| signs | (starts[edge] + change[edge]));
                    outside |= (signs.to_bitmask() as u16) << (4 * sample);
                }
                found[count % QUADS_IN_A_TILE] = ([x as u16, y as u16], !outside & mask);
                count += usize::from(!outside & mask != 0);
                (0..EDGES).for_each(|edge| change[edge] += i32x4::splat(2 * edges[edge].across));
            }
            (0..EDGES).for_each(|edge| of_row[edge] += i32x4::splat(2 * edges[edge].down));
        }
        count
    }
}
