//! What the lanes of a launch are at work on.

use warploom_ir::stage::Invocation;

use crate::{Batch, Quad};

/// Each has an entry for each packet.
#[derive(Clone, Copy)]
pub enum Lanes<'a> {
    Vertices(&'a [Batch]),
    /// With the number of lanes that each patch has.
    Patches(&'a [Batch], usize),
    Tessellated(&'a [Batch]),
    Quads(&'a [Vec<Quad>]),
}

impl Lanes<'_> {
    pub fn packets(self) -> usize {
        match self {
            Self::Vertices(batches) | Self::Patches(batches, _) | Self::Tessellated(batches) => batches.len(),
            Self::Quads(quads) => quads.len(),
        }
    }

    /// `None` for a lane that is not in use.
    pub fn invocation(self, packet: usize, lane: usize) -> Option<Invocation> {
        Some(match self {
            Self::Vertices(batches) => {
                let batch = batches.get(packet)?;
                let vertex = batch.vertices.get(lane)?;
                Invocation::Vertex {
                    index: vertex.index,
                    instance: batch.run.first_instance.wrapping_add(vertex.owner),
                }
            }
            Self::Patches(batches, each) => {
                Invocation::Control { index: (lane % each) as u32, patch: *batches.get(packet)?.ids.get(lane / each)? }
            }
            Self::Tessellated(batches) => {
                let batch = batches.get(packet)?;
                let corner = batch.corners.iter().position(|&own| usize::from(own) == lane)?;
                Invocation::Evaluation { patch: batch.ids[corner / batch.corners_each] }
            }
            Self::Quads(quads) => {
                let [x, y] = quads.get(packet)?.get(lane / 4)?.corner.map(u32::from);
                Invocation::Fragment([x + lane as u32 % 2, y + lane as u32 / 2 % 2])
            }
        })
    }
}
