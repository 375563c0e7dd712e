//! A raster engine: it walks each primitive's tiles in its own region, and packs the quads that it finds.

use std::ops::Range;

use super::coverage::{Covered, Edges, QUADS_IN_A_TILE};
use super::{QUADS_IN_A_PACKET, Quad, TILE_SIDE};
use crate::each::Each;
use crate::geometry::{Primitive, Weight};
use crate::rop::Rops;
use crate::{Area, Pipeline, Primitives, Witness};

/// A box of up to so many tiles across is walked whole.
const FEW_COLUMNS: usize = 2;

/// The tiles for which `column * steps[0] + row * steps[1]` leaves `number` when it is divided by `count`.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub number: u32,
    pub count: u32,
    pub steps: [u32; 2],
}

impl Region {
    #[inline(always)]
    pub fn owns(&self, [column, row]: [u32; 2]) -> bool {
        let sum = column * self.steps[0] + row * self.steps[1];
        self.number == if self.count.is_power_of_two() { sum & (self.count - 1) } else { sum % self.count }
    }
}

pub struct Rasteriser {
    region: Region,
    /// How many primitives have been taken up. The last of them is in hand.
    taken: usize,
    edges: Edges,
    /// Whether any of its tiles has been the region's.
    has_met: bool,
    /// The tiles that are left: in this row, and the rows after it.
    row: u32,
    columns: Range<u32>,
    rows: Range<u32>,
    found: [Covered; QUADS_IN_A_TILE],
    /// Those of them that have not been packed.
    waiting: Range<usize>,
    /// Since `Pipeline::count_passed` was last given them, the samples that passed and went to no shader.
    pub passed: u64,
}

#[inline(always)]
fn tiles(area: Area, axis: usize) -> Range<u32> {
    area.from[axis] / TILE_SIDE..area.to[axis].div_ceil(TILE_SIDE)
}

#[inline(always)]
fn quad_of(primitive: &Primitive, Covered { corner, samples }: Covered) -> Quad {
    let Primitive { is_front, origin, planes, .. } = *primitive;
    Quad { corner, samples, is_front, shaded_sample: 0, origin, depth: planes[Weight::Depth as usize] }
}

/// Makes any early tests, moves the quads that are left to the front, and says how many they are.
#[inline(never)]
fn keep_passing<const IS_PLAIN: bool>(
    rops: &Rops,
    primitive: &Primitive,
    found: &mut [Covered],
    witness: &mut impl Witness,
) -> usize {
    let mut kept = 0;
    for place in 0..found.len() {
        let covered = found[place];
        let samples = if rops.test_early {
            rops.test::<IS_PLAIN>(&quad_of(primitive, covered), None, witness)
        } else {
            covered.samples
        };
        witness.quad(covered.corner.each(u32::from), covered.samples, samples);
        found[kept] = Covered { samples, ..covered };
        kept += usize::from(samples != 0);
    }
    kept
}

impl Rasteriser {
    pub fn new(region: Region) -> Self {
        let (edges, has_met, row, columns, rows, waiting) = Default::default();
        let found = [Covered::default(); QUADS_IN_A_TILE];
        Self { region, taken: 0, edges, has_met, row, columns, rows, found, waiting, passed: 0 }
    }

    /// Adds to the quads of a packet, and says whether it is full. If so, it must be given the same primitives again,
    /// with an empty packet. If not, it is done with them, and the next may go on in the same one.
    ///
    /// With no fragment stage there are only tests, and the packet is not used.
    pub fn fill(
        &mut self,
        pipeline: &Pipeline,
        primitives: &Primitives,
        (packet, quads): (&mut [u32], &mut Vec<Quad>),
        witness: &mut impl Witness,
    ) -> bool {
        loop {
            if !self.waiting.is_empty() {
                self.pack(pipeline, primitives, packet, quads);
                if quads.len() == QUADS_IN_A_PACKET {
                    return true;
                }
            } else if let Some(column) = self.columns.next() {
                if self.region.owns([column, self.row]) {
                    self.search(pipeline, &primitives.all[self.taken - 1], column, witness);
                    if witness.paces() {
                        return true;
                    }
                }
            } else if let Some(row) = self.rows.next() {
                self.start_row(&primitives.all[self.taken - 1], row);
            } else if let Some(primitive) = primitives.all.get(self.taken) {
                (self.rows, self.has_met) = (tiles(primitive.area, 1), false);
                self.taken += 1;
            } else {
                self.taken = 0;
                return false;
            }
        }
    }

    #[inline(always)]
    fn start_row(&mut self, primitive: &Primitive, row: u32) {
        if self.region.steps[0] == 0 && !self.region.owns([0, row]) {
            return;
        }
        (self.row, self.columns) = (row, tiles(primitive.area, 0));
        if !self.has_met {
            self.edges = Edges::new(primitive);
        }
        if self.columns.len() > FEW_COLUMNS {
            self.columns = self.edges.columns(row, self.columns.clone());
        }
    }

    #[inline(always)]
    fn search(&mut self, pipeline: &Pipeline, primitive: &Primitive, column: u32, witness: &mut impl Witness) {
        if !std::mem::replace(&mut self.has_met, true) {
            witness.primitive();
        }
        let from = [column, self.row].each(|tile| tile * TILE_SIDE);
        witness.tile(from);
        let (area, rops) = (primitive.area.within(Area { from, to: from.each(|it| it + TILE_SIDE) }), &pipeline.rops);
        let count = self.edges.cover(area, rops.samples, rops.sample_mask, &mut self.found);
        let found = &mut self.found[..count];
        let kept = if rops.is_plain {
            keep_passing::<true>(rops, primitive, found, witness)
        } else {
            keep_passing::<false>(rops, primitive, found, witness)
        };
        if witness.paces() {
            self.found[..kept].sort_by_key(|it| [1, 0].map(|axis| u32::from(it.corner[axis]) / (TILE_SIDE / 2)));
        }
        if rops.need_shading {
            self.waiting = 0..kept;
        } else if pipeline.state.passed_samples.is_some() {
            self.passed += self.found[..kept].iter().map(|it| u64::from(it.samples.count_ones())).sum::<u64>();
        }
    }

    fn pack(&mut self, pipeline: &Pipeline, primitives: &Primitives, packet: &mut [u32], quads: &mut Vec<Quad>) {
        let (primitive, first) = (&primitives.all[self.taken - 1], quads.len());
        quads.reserve(QUADS_IN_A_PACKET - first);
        while quads.len() < QUADS_IN_A_PACKET && !self.waiting.is_empty() {
            let found = &mut self.found[self.waiting.start % QUADS_IN_A_TILE];
            let mut quad = quad_of(primitive, *found);
            if pipeline.inputs.by_sample {
                quad.shaded_sample = quad.samples.trailing_zeros() as u8 / 4;
                quad.samples &= 0xF << (4 * quad.shaded_sample);
            }
            found.samples ^= quad.samples;
            self.waiting.start += usize::from(found.samples == 0);
            quads.push(quad);
        }
        pipeline.interpolate(primitive, &primitives.varyings, (&quads[first..], first), packet);
        packet[0] = 4 * quads.len() as u32;
    }
}
