//! Takes a draw through its stages, on all the host's threads.
//!
//! It goes in rounds. Threads first share out groups of batches, up to set-up, and then regions of the screen. Each
//! pixel gets its fragments in the order of their primitives, so the picture is the same on any number of threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use warploom_engine::Fault;
use warploom_engine::stepping::with_device_arithmetic;
use warploom_ir::stage::Stage;

use crate::{
    Assembler, Batch, Lanes, Packets, Pipeline, Primitives, Quad, Rasteriser, Region, Rooms, Tessellator, Witness,
};

/// A launch takes up to so many packets: enough to pay for its start, and few enough to stay in the host's cache.
const PACKETS_IN_A_LAUNCH: usize = 32;
const GROUPS_FOR_A_THREAD: usize = 4;
/// A round of patches is drawn in parts of about so many primitives.
const MOST_HELD_PRIMITIVES: usize = 1 << 14;
/// Waking a thread takes about as long as drawing so many pixels, and a primitive as long as the second number.
const PIXELS_WORTH_HELP: u64 = 1 << 13;
const PIXELS_IN_A_PRIMITIVE: u64 = 16;
const REGIONS_FOR_A_THREAD: usize = 2;

/// Runs a draw's kernels.
pub trait Shaders: Sync {
    /// On as many of the packets as there are lanes for, and on the calling thread alone.
    fn shade(&self, stage: Stage, packets: &Packets, lanes: Lanes) -> Result<(), Fault>;

    /// How many host threads may work on the draw.
    fn threads(&self) -> usize;

    /// Whether to give the draw up.
    fn is_cancelled(&self) -> bool;

    /// Whoever is to be told of fetches.
    fn fetch_witness(&self) -> Option<Box<dyn Witness + '_>> {
        None
    }
}

struct Fetches<'a>(Option<Box<dyn Witness + 'a>>);

impl Witness for Fetches<'_> {
    #[inline(always)]
    fn fetch(&mut self, address: u64, bytes: u32) {
        self.0.iter_mut().for_each(|witness| witness.fetch(address, bytes));
    }

    fn overrun(&mut self, location: Option<u32>, element: u64) {
        self.0.iter_mut().for_each(|witness| witness.overrun(location, element));
    }
}

pub fn draw(pipeline: &Pipeline, rooms: &Rooms, shaders: &dyn Shaders) -> Result<(), Fault> {
    with_device_arithmetic(|| Drive { pipeline, rooms, shaders }.run())
}

struct Drive<'a> {
    pipeline: &'a Pipeline,
    rooms: &'a Rooms,
    shaders: &'a dyn Shaders,
}

impl Drive<'_> {
    fn run(&self) -> Result<(), Fault> {
        let witness = &mut Fetches(self.shaders.fetch_witness());
        let mut assembler = Assembler::new(self.pipeline, witness)?;
        let most = PACKETS_IN_A_LAUNCH * GROUPS_FOR_A_THREAD * self.shaders.threads();
        while !self.shaders.is_cancelled() {
            let batches: Vec<_> = std::iter::from_fn(|| assembler.next(self.pipeline, witness)).take(most).collect();
            if let Some(patches) = &self.pipeline.patches {
                self.draw_patches(&batches, patches.vertices[1])?;
            } else {
                let groups: Vec<_> = batches.chunks(PACKETS_IN_A_LAUNCH).collect();
                self.draw_primitives(&self.share(groups.len(), |group| self.set_up(groups[group]))?)?;
            }
            if batches.len() < most {
                break;
            }
        }
        Ok(())
    }

    /// Does so many tasks, with help if there are several, and gives their results in order.
    fn share<T: Send>(&self, count: usize, task: impl Fn(usize) -> Result<T, Fault> + Sync) -> Result<Vec<T>, Fault> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(count)));
        let work = || {
            while let number = next.fetch_add(1, Relaxed)
                && number < count
            {
                let result = task(number).inspect_err(|_| next.store(count, Relaxed));
                results.lock().push((number, result));
            }
        };
        self.pipeline.machine.share_work(count.min(self.shaders.threads()).saturating_sub(1), &work)?;
        let mut results = results.into_inner();
        results.sort_unstable_by_key(|&(number, _)| number);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn packets(&self, stage: Stage) -> Result<Packets, Fault> {
        self.rooms.packets(self.pipeline.layout(stage).expect("the stage runs"), PACKETS_IN_A_LAUNCH)
    }

    fn shade_vertices(&self, batches: &[Batch]) -> Result<Packets, Fault> {
        let (mut packets, witness) = (self.packets(Stage::Vertex)?, &mut Fetches(self.shaders.fetch_witness()));
        for (place, batch) in batches.iter().enumerate() {
            self.pipeline.fetch(batch, packets.get(place), witness);
        }
        self.shaders.shade(Stage::Vertex, &packets, Lanes::Vertices(batches)).map(|()| packets)
    }

    fn set_up(&self, batches: &[Batch]) -> Result<Primitives, Fault> {
        Ok(self.set_up_shaded(batches, &mut self.shade_vertices(batches)?))
    }

    fn set_up_shaded(&self, batches: &[Batch], packets: &mut Packets) -> Primitives {
        let mut primitives = Primitives::default();
        primitives.all.reserve(batches.iter().map(Batch::primitives).sum());
        (0..).zip(batches).for_each(|(place, batch)| self.pipeline.set_up(batch, packets.get(place), &mut primitives));
        primitives
    }

    /// A few patches can make millions of primitives, so these are drawn as they come.
    fn draw_patches(&self, batches: &[Batch], lanes_each: usize) -> Result<(), Fault> {
        let (pipeline, mut control) = (self.pipeline, self.packets(Stage::Control)?);
        let (mut packets, mut filled, mut held) = (self.packets(Stage::Evaluation)?, Vec::new(), Vec::new());
        let evaluate = |filled: Vec<Batch>, packets: &mut Packets| {
            self.shaders
                .shade(Stage::Evaluation, packets, Lanes::Tessellated(&filled))
                .map(|()| self.set_up_shaded(&filled, packets))
        };
        for group in batches.chunks(PACKETS_IN_A_LAUNCH) {
            let mut vertices = self.shade_vertices(group)?;
            (0..).zip(group).for_each(|(it, batch)| pipeline.gather_patches(batch, vertices.get(it), control.get(it)));
            self.shaders.shade(Stage::Control, &control, Lanes::Patches(group, lanes_each))?;
            for (place, patches) in group.iter().enumerate() {
                let mut tessellator = Tessellator::new(pipeline, patches, control.get(place));
                while let Some(batch) = tessellator.fill(pipeline, packets.get(filled.len())) {
                    filled.push(batch);
                    if filled.len() == PACKETS_IN_A_LAUNCH {
                        let primitives = evaluate(std::mem::take(&mut filled), &mut packets)?;
                        held.extend((!primitives.is_empty()).then_some(primitives));
                    }
                    if filled.is_empty() && held.iter().map(Primitives::len).sum::<usize>() > MOST_HELD_PRIMITIVES {
                        self.draw_primitives(&std::mem::take(&mut held))?;
                    }
                }
            }
        }
        if !filled.is_empty() {
            held.push(evaluate(filled, &mut packets)?);
        }
        self.draw_primitives(&held)
    }

    fn draw_primitives(&self, groups: &[Primitives]) -> Result<(), Fault> {
        let size = |area: crate::Area| u64::from(area.to[0] - area.from[0]) * u64::from(area.to[1] - area.from[1]);
        let each = groups.iter().flat_map(|group| &group.all).map(|it| size(it.area) + PIXELS_IN_A_PRIMITIVE);
        let threads = self.shaders.threads();
        let count = match each.clone().try_fold(0, |sum, it| Some(sum + it).filter(|&sum| sum < PIXELS_WORTH_HELP)) {
            Some(0) => return Ok(()),
            None if threads > 1 => (REGIONS_FOR_A_THREAD * threads).next_power_of_two(),
            _ => 1,
        };
        // Bands keep threads from sharing lines of the host's cache.
        let region = |number: usize| Region { number: number as u32, count: count as u32, steps: [0, 1] };
        let passed = self.share(count, |number| self.draw_region(region(number), groups))?;
        self.pipeline.count_passed(passed.into_iter().sum())
    }

    /// Gives how many samples have passed.
    fn draw_region(&self, region: Region, groups: &[Primitives]) -> Result<u64, Fault> {
        let (pipeline, mut rasteriser) = (self.pipeline, Rasteriser::new(region));
        if pipeline.layout(Stage::Fragment).is_none() {
            groups.iter().for_each(|it| _ = rasteriser.fill(pipeline, it, (&mut [], &mut Vec::new()), &mut ()));
            return Ok(rasteriser.passed);
        }
        let (mut packets, mut passed, mut full) = (self.packets(Stage::Fragment)?, 0, 0);
        let mut quads: [Vec<Quad>; PACKETS_IN_A_LAUNCH] = Default::default();
        let mut shade = |packets: &mut Packets, quads: &mut [Vec<Quad>]| {
            self.shaders.shade(Stage::Fragment, packets, Lanes::Quads(quads))?;
            for (place, quads) in quads.iter_mut().enumerate() {
                passed += pipeline.retire(quads, packets.get(place), &mut ());
                quads.clear();
            }
            Ok::<_, Fault>(())
        };
        for primitives in groups {
            while rasteriser.fill(pipeline, primitives, (packets.get(full), &mut quads[full]), &mut ()) {
                full = (full + 1) % PACKETS_IN_A_LAUNCH;
                if full == 0 && self.shaders.is_cancelled() {
                    return Ok(0);
                } else if full == 0 {
                    shade(&mut packets, &mut quads)?;
                }
            }
        }
        match full + usize::from(!quads[full].is_empty()) {
            0 => {}
            count => shade(&mut packets, &mut quads[..count])?,
        }
        Ok(passed)
    }
}
