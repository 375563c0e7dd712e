//! Makes one profile of a draw's shaders and its other units.

use std::ops::Range;
use std::sync::{Arc, Weak};

use enum_map::{EnumMap, enum_map};
use warploom_engine::Fault;
use warploom_raster::Target;
use warploom_raster::stage::PACKET_LANES;

use super::Site;
use super::frames::first_target;
use super::geometry::GeometryPart;
use super::job::{Account, Job};
use crate::front::memory_load;
use crate::memory::Dram;
use crate::profile::{
    Count, Detail, DrawKind, Drawn, Item, Listing, Part, Profile, Resources, Row, Shaded, Stage, Timed,
};
use crate::server::Busy;

const SHADER_STAGES: [Stage; 4] =
    [Stage::VertexShading, Stage::ControlShading, Stage::EvaluationShading, Stage::FragmentShading];

/// A draw that has ended.
pub(super) struct Unsummed {
    name: String,
    kind: DrawKind,
    target: [u32; 3],
    pub account: Account,
    /// Each with its packets.
    shaders: Vec<(Stage, u64, Timed)>,
    pub end: u64,
}

/// Those of pipelines, each with those of its shaders.
#[derive(Default)]
pub(super) struct Listings(Vec<(Vec<Weak<Listing>>, Arc<Listing>)>);

impl Listings {
    /// The rows of one shader after another.
    fn joined(&mut self, parts: &[&Arc<Listing>]) -> Arc<Listing> {
        let is_same =
            |known: &[Weak<Listing>]| known.iter().map(Weak::as_ptr).eq(parts.iter().map(|it| Arc::as_ptr(it)));
        if let Some((_, joined)) = self.0.iter().rfind(|(known, _)| is_same(known)) {
            return Arc::clone(joined);
        }
        let mut joined = Listing::default();
        for part in parts {
            let new = Vec::from_iter(part.files.iter().filter(|file| !joined.files.contains(file)).cloned());
            joined.files.extend(new);
            let file =
                |own: u32| joined.files.iter().position(|file| *file == part.files[own as usize]).unwrap_or(0) as u32;
            let frames = |row: &Row| row.frames.iter().map(|&(own, line)| (file(own), line)).collect();
            joined.rows.extend(part.rows.iter().map(|row| Row { frames: frames(row), ..row.clone() }));
        }
        let joined = Arc::new(joined);
        self.0.retain(|(known, _)| known.iter().all(|part| part.strong_count() > 0));
        self.0.push((parts.iter().map(|it| Arc::downgrade(it)).collect(), Arc::clone(&joined)));
        joined
    }
}

impl Job {
    /// For one that is done, after a draw that ended in that cycle.
    pub(super) fn finish(mut self, site: &mut Site, earlier_end: u64) -> Result<Unsummed, Fault> {
        self.pipeline.count_passed(self.passed_samples)?;
        let state = &self.pipeline.state;
        self.account.counts[Item::Pixels] = self.passed_samples / u64::from(state.sampling.samples);
        let (mut shaders, mut end) = (Vec::new(), self.end.max(earlier_end));
        for (stage, shader) in SHADER_STAGES.into_iter().zip(self.shaders.0) {
            let Some(running) = shader.map(|shader| site.launches.remove(shader.key)) else { continue };
            end = end.max(running.last_end);
            shaders.push((stage, running.finished_blocks, *running.finish(site.chip, end)?));
        }
        let target = first_target(state).map_or([0, 0, state.sampling.samples], |(target, _)| target.plane.extent);
        Ok(Unsummed { name: self.name, kind: DrawKind::Draw, target, account: self.account, shaders, end })
    }
}

impl Unsummed {
    pub fn of_sweep(name: &str, kind: DrawKind, target: &Target, account: Account, end: u64) -> Self {
        let name = name.into();
        Self { name, kind, target: target.plane.extent, account, shaders: Vec::new(), end }
    }

    /// Its time counts from `start`, which is the end of the one before it. If it did some of its work sooner, it is
    /// still given as long as its busiest stage needs.
    pub fn sum(self, site: &mut Site, start: u64, picture: Option<u32>) -> Timed {
        let Self { name, kind, target, account, shaders, end } = self;
        let (chip, mut stages) = (site.chip, account.stages());
        let mut profile = Profile {
            symbol: name,
            block: [PACKET_LANES, 1, 1],
            resources: Resources { blocks_per_sm: 1, ..Resources::default() },
            active_cycles: vec![0; chip.sm_count as usize],
            total: account.tally.clone(),
            ..Profile::default()
        };
        let listing = site.graphics.listings.joined(&Vec::from_iter(shaders.iter().map(|it| &it.2.listing)));
        let (mut detail, mut shaded) = (Detail::default(), Vec::<Shaded>::new());
        for (stage, packets, Timed { profile: mut own, detail: own_detail, listing }) in shaders {
            let first = shaded.last().map_or(0, |last| last.rows.1);
            detail.rows.extend(own_detail.rows.into_iter().map(|(row, tally)| (first + row, tally)));
            own.busy[Part::BlockScheduler] = 0;
            stages[stage] =
                own.busy.iter().filter(|(part, _)| part.runs_shaders()).map(|(_, &it)| it).max().unwrap_or(0);
            profile.busy.values_mut().zip(own.busy.values()).for_each(|(sum, own)| *sum += own);
            profile.active_cycles.iter_mut().zip(own.active_cycles).for_each(|(most, own)| *most = own.max(*most));
            profile.total.add(&own.total);
            (profile.resources, profile.longest_thread) =
                (own.resources, own.longest_thread.max(profile.longest_thread));
            shaded.push(Shaded {
                stage,
                rows: (first, first + listing.rows.len() as u32),
                registers: own.resources.registers_per_thread,
                warps_per_sm: own.resources.blocks_per_sm * PACKET_LANES.div_ceil(chip.warp_width),
                packets,
                warp_cycles: own.total.warp_cycles(),
            });
        }
        memory_load(chip, &profile.total).into_iter().for_each(|(part, cycles)| profile.busy[part] = cycles);
        let (busy, moved) = (&profile.busy, profile.total.sum(&[Count::DramReadBytes, Count::DramWriteBytes]));
        stages[Stage::Texturing] = busy[Part::Texture];
        stages[Stage::L2] = busy[Part::L2].max(busy[Part::Crossbar]).max(busy[Part::Atomics]);
        stages[Stage::Dram] = busy[Part::Dram].max((moved as f64 / Dram::bytes_per_cycle(chip)) as u64);
        stages[Stage::Pcie] = busy[Part::Pcie];

        (profile.start, profile.cycles) =
            (start, stages.values().copied().fold(end.saturating_sub(start).max(1), u64::max));
        let packets: u64 = shaded.iter().map(|shader| shader.packets).sum();
        profile.grid = [packets.clamp(1, u32::MAX.into()) as u32, 1, 1];
        profile.draw = Some(Box::new(Drawn {
            kind,
            target,
            counts: account.counts,
            stages,
            geometry_engines: busiest_parts(&account.geometry),
            raster_engines: busiest_parts(&account.raster),
            rop_groups: busiest_parts(&account.rops),
            shaders: shaded,
            picture,
        }));
        Timed { profile, detail, listing }
    }
}

/// Draws that were given more time than they had alone take it from those before them that have some to spare.
pub(super) fn fit(draws: &mut [Timed], pass: Range<u64>) {
    let mut excess = draws.iter().map(|it| it.profile.cycles).sum::<u64>().saturating_sub(pass.end - pass.start);
    for Timed { profile, .. } in draws.iter_mut().rev() {
        let least = profile.draw.iter().flat_map(|draw| draw.stages.values()).fold(1, |most, &it| it.max(most));
        let spared = (profile.cycles - least).min(excess);
        (profile.cycles, excess) = (profile.cycles - spared, excess - spared);
    }
    let mut start = pass.start;
    for Timed { profile, .. } in draws {
        (profile.start, start) = (start, start + profile.cycles);
        profile.active_cycles.iter_mut().for_each(|active| *active = profile.cycles.min(*active));
    }
}

fn busiest_parts<const PARTS: usize>(units: &[[Busy; PARTS]]) -> Vec<u64> {
    units.iter().map(|parts| parts.iter().max().map_or(0, |busy| busy.cycles())).collect()
}

fn mean<const PARTS: usize>(units: &[[Busy; PARTS]], part: usize) -> u64 {
    (units.iter().map(|parts| parts[part].exact_cycles()).sum::<f64>() / units.len() as f64).round() as u64
}

impl Account {
    /// Those of the fixed-function units.
    fn stages(&self) -> EnumMap<Stage, u64> {
        let geometry = |part: GeometryPart| mean(&self.geometry, part as usize);
        enum_map! {
            Stage::Distribution => self.distributor.cycles(),
            Stage::VertexFetch => geometry(GeometryPart::Fetch),
            Stage::Tessellation => geometry(GeometryPart::Tessellator),
            Stage::SetUp => geometry(GeometryPart::SetUp).max(mean(&self.raster, 0)),
            Stage::Rasterisation => mean(&self.raster, 1),
            Stage::Rops => mean(&self.rops, 0).max(mean(&self.rops, 1)),
            _ => 0,
        }
    }
}
