//! One thread's pieces of work on a draw: fixed-function stages, with the launches between them.

use warploom_engine::Fault;
use warploom_ir::stage::Stage;

use crate::{Batch, Lanes, Packets, Pipeline, Primitives, Quad, Rasteriser, Region, Rooms, Tessellator, Witness};

/// Enough to pay for its start, and few enough to stay in the host's cache.
pub(super) const PACKETS_IN_A_LAUNCH: usize = 32;

/// Runs a draw's kernels.
pub trait Shaders: Sync {
    /// On as many of the packets as there are lanes for, and on the calling thread alone.
    fn shade(&self, stage: Stage, packets: &Packets, lanes: Lanes) -> Result<(), Fault>;

    /// Whether to give the draw up.
    fn is_cancelled(&self) -> bool;

    /// Whoever is to be told of fetches.
    fn fetch_witness(&self) -> Option<Box<dyn Witness + '_>> {
        None
    }
}

pub(super) struct Fetches<'a>(Option<Box<dyn Witness + 'a>>);

impl Witness for Fetches<'_> {
    #[inline(always)]
    fn fetch(&mut self, address: u64, bytes: u32) {
        self.0.iter_mut().for_each(|witness| witness.fetch(address, bytes));
    }

    fn overrun(&mut self, location: Option<u32>, element: u64) {
        self.0.iter_mut().for_each(|witness| witness.overrun(location, element));
    }
}

pub struct Job<'a> {
    pub pipeline: &'a Pipeline,
    pub rooms: &'a Rooms,
    pub shaders: &'a dyn Shaders,
}

impl Job<'_> {
    pub(super) fn fetch_witness(&self) -> Fetches<'_> {
        Fetches(self.shaders.fetch_witness())
    }

    fn packets(&self, stage: Stage) -> Result<Packets, Fault> {
        self.rooms.packets(self.pipeline.layout(stage).expect("the stage runs"), PACKETS_IN_A_LAUNCH)
    }

    fn shade_vertices(&self, batches: &[Batch]) -> Result<Packets, Fault> {
        let (mut packets, witness) = (self.packets(Stage::Vertex)?, &mut self.fetch_witness());
        (0..).zip(batches).for_each(|(place, batch)| self.pipeline.fetch(batch, packets.get(place), witness));
        self.shaders.shade(Stage::Vertex, &packets, Lanes::Vertices(batches)).map(|()| packets)
    }

    pub(super) fn set_up(&self, batches: &[Batch]) -> Result<Primitives, Fault> {
        Ok(self.set_up_shaded(batches, &mut self.shade_vertices(batches)?))
    }

    fn set_up_shaded(&self, batches: &[Batch], packets: &mut Packets) -> Primitives {
        let mut primitives = Primitives::default();
        primitives.all.reserve(batches.iter().map(Batch::primitives).sum());
        (0..).zip(batches).for_each(|(place, batch)| self.pipeline.set_up(batch, packets.get(place), &mut primitives));
        primitives
    }

    /// Passes on the primitives of some batches of patches, a launch's worth at a time.
    pub(super) fn tessellate(
        &self,
        batches: &[Batch],
        mut made: impl FnMut(Primitives) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (pipeline, mut control) = (self.pipeline, self.packets(Stage::Control)?);
        let mut vertices = self.shade_vertices(batches)?;
        (0..).zip(batches).for_each(|(it, batch)| pipeline.gather_patches(batch, vertices.get(it), control.get(it)));
        self.shaders.shade(Stage::Control, &control, Lanes::Patches(batches, pipeline.lanes_for_a_patch()))?;

        let (mut packets, mut filled) = (self.packets(Stage::Evaluation)?, Vec::new());
        let mut evaluate = |filled: Vec<Batch>, packets: &mut Packets| {
            self.shaders.shade(Stage::Evaluation, packets, Lanes::Tessellated(&filled))?;
            made(self.set_up_shaded(&filled, packets))
        };
        for (place, patches) in batches.iter().enumerate().take_while(|_| !self.shaders.is_cancelled()) {
            let mut tessellator = Tessellator::new(pipeline, patches, control.get(place));
            while let Some(batch) = tessellator.fill(pipeline, packets.get(filled.len())) {
                filled.push(batch);
                if filled.len() == PACKETS_IN_A_LAUNCH {
                    evaluate(std::mem::take(&mut filled), &mut packets)?;
                }
            }
        }
        if filled.is_empty() { Ok(()) } else { evaluate(filled, &mut packets) }
    }

    pub(super) fn draw_region<'a>(
        &self,
        region: Region,
        groups: impl Iterator<Item = &'a Primitives>,
    ) -> Result<(), Fault> {
        let (pipeline, mut rasteriser) = (self.pipeline, Rasteriser::new(region));
        if pipeline.layout(Stage::Fragment).is_none() {
            groups.for_each(|it| _ = rasteriser.fill(pipeline, it, (&mut [], &mut Vec::new()), &mut ()));
            return pipeline.count_passed(rasteriser.passed);
        }
        let (mut packets, mut full) = (self.packets(Stage::Fragment)?, 0);
        let mut quads: [Vec<Quad>; PACKETS_IN_A_LAUNCH] = Default::default();
        for primitives in groups {
            while rasteriser.fill(pipeline, primitives, (packets.get(full), &mut quads[full]), &mut ()) {
                full = (full + 1) % PACKETS_IN_A_LAUNCH;
                if full == 0 && self.shaders.is_cancelled() {
                    return Ok(());
                } else if full == 0 {
                    self.shade_fragments(&mut packets, &mut quads)?;
                }
            }
        }
        match full + usize::from(!quads[full].is_empty()) {
            0 => Ok(()),
            count => self.shade_fragments(&mut packets, &mut quads[..count]),
        }
    }

    /// Retires them too, and empties the lists of their quads.
    fn shade_fragments(&self, packets: &mut Packets, quads: &mut [Vec<Quad>]) -> Result<(), Fault> {
        self.shaders.shade(Stage::Fragment, packets, Lanes::Quads(quads))?;
        let passed = (0..).zip(&*quads).map(|(it, quads)| self.pipeline.retire(quads, packets.get(it), &mut ())).sum();
        quads.iter_mut().for_each(Vec::clear);
        self.pipeline.count_passed(passed)
    }
}
