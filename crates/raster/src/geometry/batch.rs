//! A packet's worth of vertices, with primitives that use no others.

use crate::Run;
use crate::packet::LANES;

/// So few that a batch of primitives which share all their vertices still ends.
const MOST_PRIMITIVES: usize = 128;
const REMEMBERED: usize = 256;

/// Vertices are the same if both numbers are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Vertex {
    pub index: u32,
    /// Its instance, counted from the run's first; or its patch's record.
    pub owner: u32,
}

#[derive(Default)]
pub struct Batch {
    /// By lane.
    pub(crate) vertices: Vec<Vertex>,
    /// For each primitive, the lanes of its corners. The first gives the flat values.
    pub(crate) corners: Vec<u8>,
    pub(crate) corners_each: usize,
    /// Of each primitive.
    pub(crate) ids: Vec<u32>,
    pub(crate) run: Run,
    pub(crate) run_number: u32,
}

impl Batch {
    pub fn lanes(&self) -> usize {
        self.vertices.len()
    }

    pub fn primitives(&self) -> usize {
        self.ids.len()
    }
}

/// Makes batches. As on a chip, a vertex is shaded once within a batch, and again in the next that needs it.
pub(crate) struct Batcher {
    batch: Batch,
    most_primitives: usize,
    /// The lane that last had a vertex with each hash. It may be stale.
    lanes: [u8; REMEMBERED],
}

impl Batcher {
    pub fn new(corners_each: usize, most_primitives: Option<usize>) -> Self {
        let batch = Batch { corners_each, ..Batch::default() };
        Self { batch, most_primitives: most_primitives.unwrap_or(MOST_PRIMITIVES), lanes: [0; REMEMBERED] }
    }

    pub fn is_full(&self) -> bool {
        self.batch.lanes() + self.batch.corners_each > LANES || self.batch.primitives() >= self.most_primitives
    }

    #[inline(always)]
    pub fn add(&mut self, indices: &[u32], owner: u32, id: u32) {
        let Batch { vertices, corners, ids, .. } = &mut self.batch;
        if ids.is_empty() {
            vertices.reserve(LANES);
            corners.reserve(3 * MOST_PRIMITIVES);
            ids.reserve(MOST_PRIMITIVES);
        }
        for &index in indices {
            let vertex = Vertex { index, owner };
            let lane = &mut self.lanes[(index.wrapping_mul(0x9E37_79B1) >> 24) as usize];
            if vertices.get(usize::from(*lane)) != Some(&vertex) {
                *lane = vertices.len() as u8;
                vertices.push(vertex);
            }
            corners.push(*lane);
        }
        ids.push(id);
    }

    /// `None` if it is empty.
    pub fn take(&mut self) -> Option<Batch> {
        let next = Batch { corners_each: self.batch.corners_each, ..Batch::default() };
        (!self.batch.ids.is_empty()).then(|| std::mem::replace(&mut self.batch, next))
    }
}
