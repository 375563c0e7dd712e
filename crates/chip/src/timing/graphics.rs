//! The fixed-function units that draw. `graphics` says how many there are, and each rate here is that of one.

use serde::{Deserialize, Serialize};

use crate::{Chip, Graphics};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drawing {
    pub distributor: Distributor,
    pub geometry: GeometryEngine,
    pub raster: RasterEngine,
    pub attributes: Attributes,
    pub rop: Rop,
}

/// It takes draws up, cuts them into batches of vertices, and deals packets to the SMs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Distributor {
    /// Between two draws, clears or resolves.
    pub draw_cycles: u32,
    /// How many draws may be in the pipeline at once.
    pub max_draws: u32,
    pub indices_per_cycle: f64,
    /// From one stage to the next.
    pub latency_cycles: u32,
}

/// NVIDIA's PolyMorph engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeometryEngine {
    /// The batches that each SM has room for, from their fetch until the raster engines have them. It has as much
    /// room again for what tessellation makes.
    pub batches: u32,
    /// Fetched, each for one vertex.
    pub attributes_per_cycle: f64,
    /// Made by the tessellator.
    pub points_per_cycle: f64,
    /// The viewport transform and culling, for each primitive.
    pub viewport_cycles: f64,
    /// What clipping one adds.
    pub clip_cycles: f64,
    /// A primitive that is not culled has one for its depth, one for perspective and one for each varying.
    pub planes_per_cycle: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RasterEngine {
    /// Whose edges it sets up.
    pub primitives_per_cycle: f64,
    /// In whole quads, and those of one primitive at a time.
    pub pixels_per_cycle: u32,
    /// Of the tiles that Z-cull finds to be hidden.
    pub culled_pixels_per_cycle: f64,
    /// The fragment packets that may wait for the ROPs, beyond those that its SMs can hold.
    pub queued_packets: u32,
}

/// An SM's accesses to its shaders' inputs and outputs, which stay on the chip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attributes {
    /// Words in a cycle. A fragment's are interpolated as they are read.
    pub read_lanes: u32,
    pub written_lanes: u32,
    pub latency_cycles: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rop {
    /// So many lie beside one memory controller, and share the tiles that go there.
    pub group: u32,
    /// A group's.
    pub cache_bytes: u32,
    /// A ROP takes at least a cycle for a pixel of each colour target, and longer for one that is wider than these.
    pub written_bytes: u32,
    pub blended_bytes: u32,
    /// The samples of one pixel that it takes together.
    pub colour_samples: u32,
    /// Those that it tests for depth and stencil in a cycle, beside its work on colours.
    pub depth_samples: u32,
    /// With compression, a group clears whole tiles by marking them.
    pub cleared_tiles_per_cycle: f64,
}

impl Chip {
    /// Absent if it cannot time draws.
    pub fn drawing(&self) -> Option<(&Graphics, &Drawing)> {
        let has_units =
            |it: &&Graphics| ![it.raster_engines_per_gpc, it.geometry_engines_per_tpc, it.rops].contains(&0);
        self.graphics.as_ref().filter(has_units).zip(self.timing.graphics.as_ref())
    }

    pub fn tpc_count(&self) -> u32 {
        self.sm_count.div_ceil(self.sms_per_tpc)
    }

    /// A GPC without SMs has none.
    pub fn raster_engines(&self) -> u32 {
        self.graphics.as_ref().map_or(0, |it| it.raster_engines_per_gpc * self.gpc_count.min(self.tpc_count()))
    }

    pub fn geometry_engines(&self) -> u32 {
        self.graphics.as_ref().map_or(0, |it| it.geometry_engines_per_tpc * self.tpc_count())
    }

    pub fn rop_groups(&self) -> u32 {
        self.drawing().map_or(0, |(units, rates)| units.rops.div_ceil(rates.rop.group))
    }

    /// The fewer of what the raster engines make and of what the ROPs take.
    pub fn peak_pixels_per_cycle(&self) -> u32 {
        self.drawing().map_or(0, |(units, _)| units.rops.min(self.rasterised_pixels_per_cycle()))
    }

    pub fn rasterised_pixels_per_cycle(&self) -> u32 {
        self.drawing().map_or(0, |(_, rates)| self.raster_engines() * rates.raster.pixels_per_cycle)
    }

    /// Each is filtered from up to four in memory.
    pub fn peak_texels_per_cycle(&self) -> u32 {
        self.sm_count * self.sm.texture_units
    }
}
