//! A draw: the fixed-function state, and a kernel for each programmable stage.

use std::sync::Arc;

use warploom_raster as raster;
use warploom_raster::stage::{Layout, PACKET_LANES};

use crate::{Context, Kernel, Launch, Result, Shape};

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
}

pub struct Draw {
    /// What reports call it.
    pub name: String,
    pub state: raster::Draw,
    /// In the order of their stages. There is one for vertices, and both or neither of tessellation's.
    pub shaders: Vec<Shader>,
}
