//! The graphics pipeline: the fixed-function units, and the queues between them and the SMs.
//!
//! `warploom_raster` does each stage's work at the moment when a unit here takes it up, and the unit is then busy for
//! as long as what was done takes. Every queue is bounded, so the slowest stage holds up those before it.

mod agenda;
mod compress;
mod dealer;
mod frames;
mod geometry;
mod job;
mod lanes;
mod pass;
mod raster;
mod rops;
mod summary;
mod sweep;

use std::sync::Arc;

use slab::Slab;
use warploom_chip::{Chip, timing};
use warploom_engine::Machine;
use warploom_raster::stage::Stage;
use warploom_raster::{Pipeline, Rooms, Sweep};

use crate::front::{Launch, Programs, Running};
use crate::memory::MemorySystem;
use crate::sm::Arrival;
use crate::tiles::Surfaces;
use frames::Frames;
pub(crate) use pass::Pass;
use summary::Listings;
pub(crate) use sweep::sweep;

/// Only for a chip that has [`Chip::drawing`].
pub enum Drawing {
    /// Draws on the same targets that need not wait for each other's ends. There is at least one.
    Pass(Vec<Draw>),
    Sweep(Arc<Machine>, Arc<Sweep>),
}

pub struct Draw {
    pub name: String,
    pub pipeline: Pipeline,
    /// For each stage that runs, in order. Their grids and their packets' addresses are still to be filled in.
    pub shaders: Vec<(Stage, Launch)>,
}

/// What lasts from one pass to the next.
#[derive(Default)]
pub(crate) struct Graphics {
    /// Both are there once anything has been drawn.
    machine: Option<Arc<Machine>>,
    rooms: Option<Rooms>,
    pub frames: Frames,
    listings: Listings,
}

impl Graphics {
    /// For something else than a draw that writes so many bytes at an offset in the device's memory.
    pub fn overwrite(&mut self, memory: &mut MemorySystem, surfaces: &Surfaces, offset: u64, bytes: u64) {
        let Some(machine) = &self.machine else { return };
        let start = machine.memory.device_addresses().start + offset;
        for surface in surfaces.within(start..start.saturating_add(bytes)) {
            memory.l2.dram.tags.forget(surface.tiles());
            self.frames.end(surface.start);
        }
    }
}

/// The rest of the chip.
pub(crate) struct Site<'a> {
    pub chip: &'a Chip,
    pub graphics: &'a mut Graphics,
    pub launches: &'a mut Slab<Running>,
    pub programs: &'a mut Programs,
    pub memory: &'a mut MemorySystem,
    pub surfaces: &'a mut Surfaces,
    /// Each with its SM.
    pub arrivals: &'a mut Vec<(u32, Arrival)>,
}

fn rates(chip: &Chip) -> &timing::Drawing {
    chip.drawing().expect("only a chip that can is given draws").1
}
