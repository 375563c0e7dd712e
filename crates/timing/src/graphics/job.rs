//! A draw that is in the pipeline.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use enum_map::EnumMap;
use warploom_chip::Chip;
use warploom_engine::Fault;
use warploom_raster::stage::Stage;
use warploom_raster::{Packets, Pipeline, Rooms};

use super::agenda::Cargo;
use super::lanes::Roll;
use super::rops::Targets;
use super::{Draw, Site};
use crate::address::{ALL_SECTORS, LINE_BYTES};
use crate::front::{Ideal, Running, Wanted};
use crate::memory::Purpose;
use crate::profile::{Item, Tally};
use crate::server::Busy;

/// So much of each shader's code is sent to the SMs as its draw starts.
const PREFETCHED_LINES: usize = 32;

/// One long-lived grid serves a stage: the block with a slot's number works on the packet in that slot.
pub(super) struct Shader {
    /// Among the chip's launches.
    pub key: usize,
    pub packets: Packets,
    pub roll: Arc<Roll>,
    /// The slots that have been given back, and how many have been used at all.
    spare: Vec<usize>,
    used: usize,
    /// By the engine's number for the block.
    pub cargoes: Vec<Cargo>,
}

impl Shader {
    /// The queues leave a stage no more packets than it has slots.
    pub fn take_slot(&mut self) -> usize {
        self.spare.pop().unwrap_or_else(|| {
            self.used += 1;
            self.used - 1
        })
    }

    pub fn give_back(&mut self, slot: usize) {
        self.spare.push(slot);
    }
}

#[derive(Default)]
pub(super) struct Shaders(pub [Option<Shader>; 4]);

impl Index<Stage> for Shaders {
    type Output = Shader;

    fn index(&self, stage: Stage) -> &Shader {
        self.0[stage as usize].as_ref().expect("the stage runs")
    }
}

impl IndexMut<Stage> for Shaders {
    fn index_mut(&mut self, stage: Stage) -> &mut Shader {
        self.0[stage as usize].as_mut().expect("the stage runs")
    }
}

/// What the fixed-function units have done for a draw.
pub(super) struct Account {
    /// Their traffic.
    pub tally: Tally,
    pub counts: EnumMap<Item, u64>,
    pub distributor: Busy,
    /// For each geometry engine, by `GeometryPart`.
    pub geometry: Vec<[Busy; 3]>,
    /// For each raster engine: on edges, on pixels, and in all.
    pub raster: Vec<[Busy; 3]>,
    /// For each group of ROPs: on depths, and on colours.
    pub rops: Vec<[Busy; 2]>,
}

impl Account {
    pub fn new(chip: &Chip) -> Self {
        let (tally, counts, distributor) = Default::default();
        let [geometry, raster] =
            [chip.geometry_engines(), chip.raster_engines()].map(|count| vec![Default::default(); count as usize]);
        Self {
            tally,
            counts,
            distributor,
            geometry,
            raster,
            rops: vec![Default::default(); chip.rop_groups() as usize],
        }
    }
}

pub(super) struct Job {
    pub name: String,
    pub pipeline: Pipeline,
    pub shaders: Shaders,
    pub targets: Targets,
    pub account: Account,
    /// Of its work so far.
    pub end: u64,
    /// The raster engines that have not come to its end, and its packets that the ROPs are not done with.
    pub unfinished: usize,
    pub passed_samples: u64,
}

impl Job {
    /// `slots` are the most packets that a stage before rasterisation can have at once, and that the last can.
    pub fn new(
        draw: Draw,
        site: &mut Site,
        (id, pass, start): (u64, u64, u64),
        slots: [usize; 2],
    ) -> Result<Self, Fault> {
        let Draw { name, pipeline, shaders: launches } = draw;
        let (mut shaders, mut account) = (Shaders::default(), Account::new(site.chip));
        for (stage, mut launch) in launches {
            let Some(layout) = pipeline.layout(stage) else { continue };
            let (machine, request) = (&launch.inputs.machine, &mut launch.inputs.launch);
            site.graphics.machine.get_or_insert_with(|| Arc::clone(machine));
            let rooms = site.graphics.rooms.get_or_insert_with(|| Rooms::new(Arc::clone(machine)));
            let packets = rooms.packets(layout, slots[usize::from(stage == Stage::Fragment)])?;
            request.parameters = packets.parameters(layout, &request.parameters);
            request.grid = [packets.count() as u32, 1, 1];
            let roll = Arc::new(Roll::new(Arc::clone(&launch.inputs.host), &pipeline, stage));
            launch.inputs.host = roll.clone();
            let (serial, code) = site.programs.start(&launch.program);
            let mut running =
                Running::new(site.chip, Ideal::default(), launch, Wanted::default(), [id, serial, start, code])?;
            running.pass = Some(pass);
            // It has no blocks of its own that wait to start.
            running.grid.cut_short(0);
            let lines = (code / LINE_BYTES..running.code.end.div_ceil(LINE_BYTES)).take(PREFETCHED_LINES);
            for line in lines {
                let served = site.memory.serve_at_home(start, line, ALL_SECTORS, Purpose::Fetch, &mut account.tally);
                running.sent_code = (line + 1, running.sent_code.1.max(served + site.memory.shortest_latency()));
            }
            let key = site.launches.insert(running);
            shaders.0[stage as usize] =
                Some(Shader { key, packets, roll, spare: Vec::new(), used: 0, cargoes: Vec::new() });
        }
        Ok(Self {
            targets: Targets::new(site, pipeline.state.targets()),
            unfinished: site.chip.raster_engines() as usize,
            name,
            pipeline,
            shaders,
            account,
            end: start,
            passed_samples: 0,
        })
    }

    pub fn is_done(&self, site: &Site) -> bool {
        self.unfinished == 0 && self.shaders.0.iter().flatten().all(|it| site.launches[it.key].unanswered == 0)
    }

    /// Whether its fragments meet depths or stencils only after they are shaded.
    pub fn tests_late(&self) -> bool {
        let state = &self.pipeline.state;
        !self.pipeline.tests_early() && (state.depth.is_some() || state.stencil.is_some())
    }
}
