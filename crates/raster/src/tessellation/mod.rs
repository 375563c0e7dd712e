//! Patches: what the control stage is given, and what the tessellator makes of its results.

mod division;
mod mesh;
#[cfg(test)]
mod tests;

use warploom_engine::Fault;
use warploom_ir::stage::{Layout, Place, Slot, Stage};

use crate::geometry::{Batcher, Vertex};
use crate::packet::{LANES, record, row, row_mut};
use crate::pipeline::invalid;
use crate::{Batch, LARGEST_PATCH, Pipeline};
use mesh::{Levels, Manner, Mesh};

pub(crate) struct Patches {
    /// As many as one packet of the control stage takes.
    pub in_a_batch: usize,
    /// Of each patch, as it enters the control stage and as it leaves.
    vertices: [usize; 2],
    manner: Manner,
    /// Where inputs come from and go to, for the control and the evaluation stage.
    links: [Vec<(Place, Place)>; 2],
}

/// The word of a record that holds a vertex's value.
fn word_of(place: Place, vertex: usize) -> Option<usize> {
    match place {
        Place::Record { offset, stride, vertices } if vertex < vertices as usize => {
            Some((offset as usize + vertex * stride as usize) / 4)
        }
        _ => None,
    }
}

impl Patches {
    pub fn new(
        [vertex, control, evaluation]: [&Layout; 3],
        vertices: u32,
        origin_is_lower: bool,
    ) -> Result<Self, Fault> {
        let modes = evaluation.tessellation.or(control.tessellation);
        let (Some(domain), Some(outputs)) = (modes.domain, modes.output_vertices) else {
            return Err(invalid("the shaders of tessellation must give its domain, and the size of a patch"));
        };
        if ![vertices, outputs].iter().all(|count| (1..=LARGEST_PATCH).contains(count)) {
            return Err(invalid(&format!("a patch must have 1 to {LARGEST_PATCH} vertices")));
        }
        let links = |from: &Layout, to: &Layout| {
            to.inputs.iter().filter_map(|word| Some((from.output(word.slot)?, word.place))).collect()
        };
        Ok(Self {
            in_a_batch: (LANES / outputs as usize).min(control.patches.min(evaluation.patches).max(1) as usize),
            vertices: [vertices as usize, outputs as usize],
            manner: Manner {
                domain,
                spacing: modes.spacing.unwrap_or(warploom_ir::stage::Spacing::Equal),
                makes_points: modes.makes_points,
                is_reversed: modes.is_clockwise.unwrap_or(false) == origin_is_lower,
            },
            links: [links(vertex, control), links(control, evaluation)],
        })
    }
}

impl Pipeline {
    fn tessellation(&self, stage: Stage) -> (&Patches, &Layout) {
        let (patches, layout) = self.patches.as_ref().zip(self.layout(stage)).expect("the draw has patches");
        (patches, layout)
    }

    /// In the control stage.
    pub fn lanes_for_a_patch(&self) -> usize {
        self.tessellation(Stage::Control).0.vertices[1]
    }

    /// Fills the control stage's packet from a batch of patches, whose vertices have been shaded.
    pub fn gather_patches(&self, batch: &Batch, vertices: &[u32], packet: &mut [u32]) {
        let (patches, layout) = self.tessellation(Stage::Control);
        packet[record(layout, 0)..record(layout, batch.primitives())].fill(0);
        for (patch, lanes) in batch.corners.chunks_exact(batch.corners_each).enumerate() {
            for &(from, to) in &patches.links[0] {
                let Place::Row(from) = from else { continue };
                for (word, &lane) in (0..).map_while(|vertex| word_of(to, vertex)).zip(lanes) {
                    packet[record(layout, patch) + word] = row(vertices, from)[usize::from(lane)];
                }
            }
        }
        let invocations = |owner| (0..patches.vertices[1] as u32).map(move |index| Vertex { index, owner });
        let lanes: Vec<_> = (0..batch.primitives() as u32).flat_map(invocations).collect();
        self.fill_rows(Stage::Control, &lanes, &batch.ids, packet, |_, lane| lane.index);
    }

    /// Each lane's owner is its patch's place. `own` gives the inputs that differ within a patch.
    fn fill_rows(
        &self,
        stage: Stage,
        lanes: &[Vertex],
        ids: &[u32],
        packet: &mut [u32],
        own: impl Fn(Slot, Vertex) -> u32,
    ) {
        let (patches, layout) = self.tessellation(stage);
        packet[0] = lanes.len() as u32;
        for input in &layout.inputs {
            let Place::Row(number) = input.place else { continue };
            for (word, &lane) in row_mut(packet, number).iter_mut().zip(lanes) {
                *word = match input.slot {
                    Slot::InvocationId | Slot::TessCoord(_) => own(input.slot, lane),
                    Slot::PatchRecord => 4 * record(layout, lane.owner as usize) as u32,
                    Slot::PrimitiveId => ids[lane.owner as usize],
                    Slot::PatchVertices => patches.vertices[usize::from(stage == Stage::Evaluation)] as u32,
                    slot => self.constant(slot),
                };
            }
        }
    }
}

/// Divides the patches of one batch.
pub struct Tessellator {
    /// The control stage's packet, shaded.
    control: Vec<u32>,
    ids: Vec<u32>,
    /// One for each patch that has been begun.
    meshes: Vec<std::sync::Arc<Mesh>>,
    /// How many corners of the last have gone into batches.
    done: usize,
    batcher: Batcher,
}

impl Tessellator {
    pub fn new(pipeline: &Pipeline, patches: &Batch, control: &[u32]) -> Self {
        let batcher = Batcher::new(pipeline.tessellation(Stage::Control).0.manner.corners(), None);
        Self { control: control.to_vec(), ids: patches.ids.clone(), meshes: Vec::new(), done: 0, batcher }
    }

    /// Fills the evaluation stage's next packet, until there is none.
    pub fn fill(&mut self, pipeline: &Pipeline, packet: &mut [u32]) -> Option<Batch> {
        let (patches, layout) = pipeline.tessellation(Stage::Evaluation);
        let (control, corners) = (pipeline.tessellation(Stage::Control).1, patches.manner.corners());
        while !self.batcher.is_full() {
            if let Some(points) = self.meshes.last().and_then(|mesh| mesh.corners.get(self.done..self.done + corners)) {
                let patch = self.meshes.len() - 1;
                self.batcher.add(points, patch as u32, self.ids[patch]);
                self.done += corners;
            } else if self.meshes.len() < self.ids.len() {
                self.begin_patch(patches.manner, control);
            } else {
                break;
            }
        }
        let batch = self.batcher.take()?;
        for patch in batch.vertices.chunk_by(|one, other| one.owner == other.owner).map(|it| it[0].owner as usize) {
            let (from, to) = (&self.control[record(control, patch)..], &mut packet[record(layout, patch)..]);
            for &(source, target) in &patches.links[1] {
                let words = (0..).map_while(|vertex| word_of(source, vertex).zip(word_of(target, vertex)));
                words.for_each(|(source, target)| to[target] = from[source]);
            }
        }
        pipeline.fill_rows(Stage::Evaluation, &batch.vertices, &self.ids, packet, |slot, lane| {
            let [u, v] = self.meshes[lane.owner as usize].points[lane.index as usize];
            match slot {
                Slot::TessCoord(0) => u.to_bits(),
                Slot::TessCoord(1) => v.to_bits(),
                Slot::TessCoord(_) if patches.manner.is_triangular() => (1.0 - u - v).to_bits(),
                _ => 0,
            }
        });
        Some(batch)
    }

    fn begin_patch(&mut self, manner: Manner, control: &Layout) {
        let words = &self.control[record(control, self.meshes.len())..];
        let level =
            |slot| control.output(slot).and_then(|it| word_of(it, 0)).map_or(0.0, |it| f32::from_bits(words[it]));
        let levels = Levels {
            outer: [0, 1, 2, 3].map(|side| level(Slot::OuterLevel(side))),
            inner: [0, 1].map(|axis| level(Slot::InnerLevel(axis))),
        };
        let same = self.meshes.last().filter(|mesh| mesh.levels == levels).cloned();
        self.meshes.push(same.unwrap_or_else(|| Mesh::new(manner, levels).into()));
        self.done = 0;
    }
}
