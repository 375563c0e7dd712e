//! A draw, with its memory found and each stage's inputs tied to where they come from.

use std::sync::Arc;

use warploom_engine::{Fault, FaultKind, Machine};
use warploom_ir::stage::{Layout, Slot, Stage};

use crate::fragment::Inputs;
use crate::geometry::{Fetcher, Space};
use crate::rop::Rops;
use crate::tessellation::Patches;
use crate::{Draw, Topology};

pub struct Pipeline {
    pub state: Draw,
    pub(crate) machine: Arc<Machine>,
    /// By stage.
    layouts: [Option<Arc<Layout>>; 4],
    pub(crate) fetcher: Fetcher,
    pub(crate) patches: Option<Patches>,
    pub(crate) space: Space,
    pub(crate) inputs: Inputs,
    pub(crate) rops: Rops,
}

pub(crate) fn invalid(message: &str) -> Fault {
    Fault { kind: FaultKind::IllegalInstruction, message: message.into() }
}

impl Pipeline {
    pub fn new(
        machine: &Arc<Machine>,
        draw: &Draw,
        stages: impl IntoIterator<Item = Arc<Layout>>,
    ) -> Result<Self, Fault> {
        let mut layouts = [None, None, None, None];
        for layout in stages {
            let stage = layout.stage;
            layouts[stage as usize] = Some(layout);
        }
        let rops = Rops::new(&machine.memory, draw, layouts[Stage::Fragment as usize].as_deref())?;
        layouts[Stage::Fragment as usize].take_if(|_| draw.setup.discards || !rops.need_shading);
        let [vertex, control, evaluation, fragment] = layouts.each_ref().map(Option::as_deref);
        let vertex = vertex.ok_or_else(|| invalid("a draw needs a vertex shader"))?;
        let patches = match (draw.source.topology, control, evaluation) {
            (Topology::Patches { vertices, origin_is_lower }, Some(control), Some(evaluation)) => {
                Some(Patches::new([vertex, control, evaluation], vertices, origin_is_lower)?)
            }
            (Topology::Patches { .. }, ..) | (_, Some(_), _) | (.., Some(_)) => {
                return Err(invalid("patches and the two shaders of tessellation go together"));
            }
            _ => None,
        };
        let last = evaluation.unwrap_or(vertex);
        let asks_for_samples = fragment.is_some_and(|layout| layout.inputs.iter().any(Inputs::is_of_a_sample));
        let inputs = Inputs::new(fragment, last, draw.sampling, asks_for_samples);
        Ok(Self {
            fetcher: Fetcher::new(&machine.memory, &draw.source, vertex)?,
            space: Space::new(draw, last, rops.area),
            patches,
            inputs,
            rops,
            state: draw.clone(),
            machine: Arc::clone(machine),
            layouts,
        })
    }

    /// That of a stage that runs. The fragment stage does not if nothing would come of it.
    pub fn layout(&self, stage: Stage) -> Option<&Arc<Layout>> {
        self.layouts[stage as usize].as_ref()
    }

    /// Whether depth and stencil are tested before shading.
    pub fn tests_early(&self) -> bool {
        self.rops.test_early
    }

    /// The words that each vertex gives the fragment stage.
    pub fn varyings(&self) -> u32 {
        self.inputs.varyings()
    }

    /// What an input is that no stage gives a value of its own.
    pub(crate) fn constant(&self, slot: Slot) -> u32 {
        if slot == Slot::ViewIndex { self.state.view } else { 0 }
    }
}
