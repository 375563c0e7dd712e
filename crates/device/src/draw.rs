//! A draw: the fixed-function state, and a kernel for each programmable stage.

use std::sync::Arc;

use warploom_engine::{self as engine, Fault};
use warploom_raster::stage::{Layout, PACKET_LANES, Stage};
use warploom_raster::{self as raster, Packets, Pipeline};

use crate::{Context, Device, Kernel, Launch, Result, Shape};

/// One stage's kernel, ready to be launched on any number of packets.
pub struct Shader {
    /// Its grid and the packets' address are still to be filled in.
    pub(crate) launch: Launch,
    pub(crate) layout: Arc<Layout>,
}

impl Shader {
    /// Refuses what a launch would.
    pub fn new(context: &Context, kernel: Arc<Kernel>, layout: Arc<Layout>, parameters: Vec<u8>) -> Result<Self> {
        let shape = Shape::new([1; 3], [PACKET_LANES, 1, 1]);
        Ok(Self { launch: Launch::new(context, kernel, shape, parameters)?, layout })
    }

    /// Its launch on the first so many packets.
    pub(crate) fn request(&self, packets: &Packets, count: usize) -> engine::Launch {
        let parameters = packets.parameters(&self.layout, self.launch.parameters());
        engine::Launch { grid: [count as u32, 1, 1], parameters, ..self.launch.request }
    }
}

pub struct Draw {
    /// What reports call it.
    pub name: String,
    pub state: raster::Draw,
    /// In the order of their stages. There is one for vertices, and both or neither of tessellation's.
    pub shaders: Vec<Shader>,
}

impl Draw {
    pub(crate) fn pipeline(&self, device: &Device) -> Result<Pipeline, Fault> {
        let layouts = self.shaders.iter().map(|shader| Arc::clone(&shader.layout));
        Pipeline::new(device.machine(), &self.state, layouts)
            .map_err(|fault| Fault { message: format!("cannot draw {}: {}", self.name, fault.message), ..fault })
    }

    /// Whether one that comes right after it may start before it has ended, and still give the same picture.
    pub(crate) fn may_overlap(&self, next: &Self) -> bool {
        let is_plain = |draw: &Self| draw.shaders.iter().all(|shader| !shader.layout.has_side_effects);
        is_plain(self) && is_plain(next) && self.targets().eq(next.targets())
    }

    fn targets(&self) -> impl Iterator<Item = Option<u64>> {
        self.state.targets().map(|target| Some(target?.plane.address))
    }

    /// That of a stage which its pipeline runs.
    pub(crate) fn shader(&self, stage: Stage) -> &Shader {
        self.shaders.iter().find(|shader| shader.layout.stage == stage).expect("the draw has the stage")
    }
}
