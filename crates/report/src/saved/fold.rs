//! Folds launches into kernels. Launches of one kernel stay apart if they would draw different advice.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use warploom_chip::Chip;
use warploom_chip::cpu::Cpu;
use warploom_timing::profile::Count::*;
use warploom_timing::profile::{
    CpuTime, Detail, DrawKind, Drawn, Listing, Moved, Picture, Profile, Resources, Stage, WhatIf,
};

use super::{Copy, Kernel, Record, Saved, Sources};
use crate::Launch;
use crate::analysis::{Drawing, Limit};
use crate::words::ratio;

/// A further launch with the same blocks goes to the nearest of these.
const MOST_VARIANTS: usize = 4;
/// A program may give each of its draws a name. Past so many entries, new names no longer keep draws apart.
const MOST_NAMED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    pub process: usize,
    /// Absent for the default stream.
    pub stream: Option<u64>,
}

/// How a launch behaves, in figures that are alike if they differ by less than 1.
type Traits = [f64; 8];
/// The symbol, the listing, the block and its resources; and a draw's target and limiting stage.
type Identity = (String, usize, [u32; 3], Resources, Option<([u32; 3], Option<Stage>)>);

pub struct Builder {
    saved: Saved,
    keeps_launches: bool,
    listings: HashMap<Listing, usize>,
    /// The kernels, each with its first launch's traits.
    variants: HashMap<Identity, Vec<(usize, Traits)>>,
}

impl Builder {
    /// Unless it keeps each launch, its memory does not grow with their number.
    pub fn new(command: Vec<String>, chip: Chip, cpu: Option<Cpu>, keeps_launches: bool) -> Self {
        let (gaps, processes, kernels, launches, copies, listings, sources, pictures) = Default::default();
        let saved =
            Saved { command, chip, cpu, gaps, processes, kernels, launches, copies, listings, sources, pictures };
        Self { saved, keeps_launches, listings: HashMap::new(), variants: HashMap::new() }
    }

    /// These two give the number by which launches name it.
    pub fn add_process(&mut self, name: String) -> usize {
        self.saved.processes.push(name);
        self.saved.processes.len() - 1
    }

    pub fn add_listing(&mut self, listing: Listing) -> usize {
        *self.listings.entry(listing).or_insert_with_key(|listing| {
            self.saved.listings.push(listing.clone());
            self.saved.listings.len() - 1
        })
    }

    pub fn add_copy(&mut self, origin: Origin, moved: Moved) {
        self.saved.copies.push(Copy { origin, moved });
    }

    /// It replaces one of the same number.
    pub fn add_picture(&mut self, process: usize, picture: Picture) {
        self.saved.pictures.retain(|(other, known)| (*other, known.number) != (process, picture.number));
        self.saved.pictures.push((process, picture));
    }

    pub fn add_launch(&mut self, origin: Origin, launch: Launch, listing: usize, detail: Detail) {
        let (profile, kernels, traits) = (launch.profile, &mut self.saved.kernels, traits(launch));
        // A mipmap is made by a blit of each size.
        let sized = launch.drawing().filter(|it| it.draw.kind != DrawKind::Blit);
        // Which stage is the busiest of a draw that only waits is chance.
        let limit = |it: Drawing| (!matches!(it.limit(), Limit::Latency(..))).then(|| it.limiting_stage());
        let of_draw = sized.map(|it| (it.draw.target, limit(it)));
        let (mut name, mut identity) =
            (launch.kernel, (profile.symbol.clone(), listing, profile.block, profile.resources, of_draw));
        if of_draw.is_some() && kernels.len() >= MOST_NAMED && !self.variants.contains_key(&identity) {
            (name, identity.0) = ("other draws", String::new());
        }
        let variants = self.variants.entry(identity).or_default();
        let distance = |other: &Traits| traits.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        let nearest =
            variants.iter().map(|(kernel, other)| (*kernel, distance(other))).min_by(|a, b| a.1.total_cmp(&b.1));
        let kernel = match nearest.filter(|&(_, distance)| distance < 1.0 || variants.len() == MOST_VARIANTS) {
            Some((kernel, _)) => {
                kernels[kernel].add(profile, detail);
                kernel
            }
            None => {
                variants.push((kernels.len(), traits));
                kernels.push(Kernel {
                    name: name.into(),
                    launches: 1,
                    first: (origin.process, launch.number),
                    range: (profile.cycles, profile.cycles),
                    grids_differ: false,
                    sum: Profile { blocks: Vec::new(), ..profile.clone() },
                    listing,
                    detail,
                });
                kernels.len() - 1
            }
        };
        if self.keeps_launches {
            self.saved.launches.push(Record { origin, launch: launch.number, kernel, profile: profile.clone() });
        }
    }

    /// Reads the source files.
    pub fn finish(self, gaps: Vec<String>) -> Saved {
        Saved { gaps, sources: Sources::read(&self.saved.listings), ..self.saved }
    }
}

fn traits(launch: Launch) -> Traits {
    if launch.drawing().is_some() {
        return [(launch.profile.cycles as f64).log2() / 3.0; 8];
    }
    let waste = |excess: &[_], all: &[_]| -(1.0 - ratio(launch.sum(excess), launch.sum(all)).min(0.99)).log2();
    let conflicts = [SharedLoadConflicts, SharedStoreConflicts, SharedAtomicConflicts];
    [
        waste(&[IdleLanes], &[IdleLanes, EnabledThreadInstructions]) / 0.5,
        waste(&[GlobalExcessSectors], &[GlobalLoadSectors, GlobalStoreSectors]) / 0.5,
        waste(&conflicts, &[SharedLoadWavefronts, SharedStoreWavefronts, SharedAtomicWavefronts]) / 0.5,
        ratio(launch.count(AtomicWaitCycles), launch.count(CrossbarRequests)).ln_1p() / 2.0,
        ratio(launch.count(L1SectorHits), launch.l1_sectors()) / 0.3,
        ratio(launch.count(L2SectorHits), launch.count(L2Sectors)) / 0.3,
        launch.waves().min(1.0).log2() / 2.0,
        if launch.waves() > 1.0 { (1.0 - launch.waves() / launch.waves().ceil()) / 0.25 } else { 0.0 },
    ]
}

impl Kernel {
    fn add(&mut self, profile: &Profile, detail: Detail) {
        let sum = &mut self.sum;
        self.grids_differ |= profile.grid != sum.grid;
        if profile.cycles > self.range.1 {
            sum.grid = profile.grid;
        }
        self.range = (self.range.0.min(profile.cycles), self.range.1.max(profile.cycles));
        self.launches += 1;
        sum.cycles += profile.cycles;
        sum.timed_blocks = sum.timed_blocks.max(profile.timed_blocks);
        sum.longest_thread += profile.longest_thread;
        sum.total.add(&profile.total);
        sum.active_cycles.iter_mut().zip(&profile.active_cycles).for_each(|(own, other)| *own += other);
        sum.busy.values_mut().zip(profile.busy.values()).for_each(|(own, other)| *own += other);
        sum.draw.iter_mut().zip(&profile.draw).for_each(|(own, other)| add_draw(own, other));
        add_outcome(&mut sum.what_if, &profile.what_if, add_what_if);
        add_outcome(&mut sum.cpu, &profile.cpu, |own, other| CpuTime {
            one_core_ns: own.one_core_ns + other.one_core_ns,
            all_cores_ns: own.all_cores_ns + other.all_cores_ns,
            serial_ns: own.serial_ns + other.serial_ns,
            is_vectorised: own.is_vectorised || other.is_vectorised,
        });

        let mut rows = BTreeMap::from_iter(std::mem::take(&mut self.detail.rows));
        detail.rows.iter().for_each(|(row, tally)| rows.entry(*row).or_default().add(tally));
        self.detail = Detail { rows: rows.into_iter().collect(), warps: self.detail.warps.take().or(detail.warps) };
    }
}

fn add_draw(sum: &mut Drawn, other: &Drawn) {
    let add = |sums: &mut [u64], others: &[u64]| sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += other);
    add(sum.counts.as_mut_slice(), other.counts.as_slice());
    add(sum.stages.as_mut_slice(), other.stages.as_slice());
    add(&mut sum.geometry_engines, &other.geometry_engines);
    add(&mut sum.raster_engines, &other.raster_engines);
    add(&mut sum.rop_groups, &other.rop_groups);
    for (sum, other) in sum.shaders.iter_mut().zip(&other.shaders) {
        (sum.packets, sum.warp_cycles) = (sum.packets + other.packets, sum.warp_cycles + other.warp_cycles);
    }
}

type Outcome<T> = Option<Result<T, String>>;

/// A sum that lacks a launch would mislead, so the first reason stands in its place.
fn add_outcome<T>(own: &mut Outcome<T>, other: &Outcome<T>, add: impl Fn(&T, &T) -> T) {
    match (&own, other) {
        (Some(Ok(sum)), Some(Ok(other))) => *own = Some(Ok(add(sum, other))),
        (Some(Ok(_)), Some(Err(reason))) => *own = Some(Err(reason.clone())),
        _ => {}
    }
}

fn add_what_if(a: &WhatIf, b: &WhatIf) -> WhatIf {
    let flaws: BTreeSet<_> = a.without.iter().chain(&b.without).map(|&(flaw, _)| flaw).collect();
    let without = flaws.into_iter().map(|flaw| (flaw, a.cycles_without(flaw) + b.cycles_without(flaw)));
    WhatIf { baseline: a.baseline + b.baseline, without: without.collect() }
}
