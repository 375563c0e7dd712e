//! Which samples an outline covers. A sample on an edge counts only if that is a top or a left edge.

use std::ops::Range;

use wide::i32x4;

use super::quad::sample_position;
use super::{EVERY_SAMPLE, TILE_SIDE};
use crate::Area;
use crate::each::Each;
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

/// Some samples of a quad.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct Covered {
    pub corner: [u16; 2],
    pub samples: u16,
}

impl Edges {
    #[inline(always)]
    pub fn new(&Primitive { outline, is_triangle, .. }: &Primitive) -> Self {
        Self { all: [0, 1, 2, 3].each(|corner| Edge::new(outline[corner], outline[(corner + 1) % 4])), is_triangle }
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

    #[inline(never)]
    fn cover_with<const EDGES: usize, const SAMPLES: usize>(
        &self,
        Area { from, to }: Area,
        mask: u16,
        found: &mut [Covered; QUADS_IN_A_TILE],
    ) -> usize {
        let (from, to) = (from.each(|it| it as i32), to.each(|it| it as i32));
        let first = from.each(|pixel| pixel & !1);
        let (edges, mut starts) = (&self.all[..EDGES], [[i32x4::ZERO; EDGES]; SAMPLES]);
        for (sample, starts) in starts.iter_mut().enumerate() {
            let within = sample_position(SAMPLES as u32, sample);
            for (start, edge) in starts.iter_mut().zip(edges) {
                // Samples are whole pixels apart, so the functions' low bits never reach their signs.
                let value = edge.at([0, 1].each(|axis| first[axis] * PIXEL + within[axis])) >> PIXEL.ilog2();
                let changes = i32x4::new([0, edge.across, edge.down, edge.across + edge.down]);
                *start = changes + value.clamp(-FAR, FAR - 1) as i32;
            }
        }
        // The area's pixels along an axis, a bit for each from the first quad's on.
        let within = |axis: usize| (1u32 << (to[axis] - first[axis])) - (1 << (from[axis] - first[axis]));
        let (mut count, mut rows, mut y) = (0, within(1), first[1] as u16);
        while rows != 0 {
            let of_row = mask & ([0, 0x3, 0xC, 0xF][rows as usize & 3] * EVERY_SAMPLE);
            let (mut values, mut columns, mut x) = (starts, within(0), first[0] as u16);
            while columns != 0 {
                let mut samples = of_row & ((columns as u16 & 3) * 0b101 * EVERY_SAMPLE);
                for (sample, values) in values.iter_mut().enumerate() {
                    let signs = values.iter().fold(i32x4::ZERO, |signs, &value| signs | value);
                    samples &= !((signs.to_bitmask() as u16) << (4 * sample));
                    values.iter_mut().zip(edges).for_each(|(value, edge)| *value += i32x4::splat(2 * edge.across));
                }
                found[count % QUADS_IN_A_TILE] = Covered { corner: [x, y], samples };
                (count, columns, x) = (count + usize::from(samples != 0), columns >> 2, x + 2);
            }
            for starts in &mut starts {
                starts.iter_mut().zip(edges).for_each(|(start, edge)| *start += i32x4::splat(2 * edge.down));
            }
            (rows, y) = (rows >> 2, y + 2);
        }
        count
    }
}
