//! Takes draws through their stages, on all the host's threads.
//!
//! It goes in rounds, each with a part of one draw or with many small ones. Threads first share out groups of batches, up
//! to set-up, and then regions of the screen. Each pixel gets its fragments in the order of their primitives, so the
//! picture is the same on any number of threads.

mod job;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use warploom_engine::stepping::with_device_arithmetic;
use warploom_engine::{Fault, Machine};

use crate::{Area, Assembler, Batch, Primitives, Region};
use job::PACKETS_IN_A_LAUNCH;
pub use job::{Job, Shaders};

const BATCHES_FOR_A_THREAD: usize = 4 * PACKETS_IN_A_LAUNCH;
const REGIONS_FOR_A_THREAD: usize = 2;
/// What patches have made is drawn once it is so many primitives.
const MOST_HELD_PRIMITIVES: usize = 1 << 14;
/// Waking a thread takes about as long as drawing so many pixels, and a primitive as long as the second number.
const PIXELS_WORTH_HELP: u64 = 1 << 13;
const PIXELS_IN_A_PRIMITIVE: u64 = 16;

/// The draws overlap, as on a chip: only the order of their tests and writes on each pixel is kept.
pub fn draw(jobs: &[Job]) -> Result<(), Fault> {
    let Some(first) = jobs.first() else { return Ok(()) };
    let mut round = Round { machine: &first.pipeline.machine, waiting: Vec::new(), batches: 0, ready: Vec::new() };
    with_device_arithmetic(|| {
        jobs.iter().try_for_each(|job| round.take_up(job))?;
        round.set_up()?;
        round.rasterise()
    })
}

struct Round<'a> {
    machine: &'a Machine,
    /// Groups of batches whose vertices have not been shaded, and how many batches those are.
    waiting: Vec<(&'a Job<'a>, Vec<Batch>)>,
    batches: usize,
    /// These come before them.
    ready: Vec<(&'a Job<'a>, Primitives)>,
}

impl<'a> Round<'a> {
    fn take_up(&mut self, job: &'a Job<'a>) -> Result<(), Fault> {
        let witness = &mut job.fetch_witness();
        let mut assembler = Assembler::new(job.pipeline, witness)?;
        while !job.shaders.is_cancelled() {
            let batches = std::iter::from_fn(|| assembler.next(job.pipeline, witness));
            match Vec::from_iter(batches.take(PACKETS_IN_A_LAUNCH)) {
                group if group.is_empty() => break,
                group if job.pipeline.patches.is_some() => self.tessellate(job, &group)?,
                group => {
                    self.batches += group.len();
                    self.waiting.push((job, group));
                }
            }
            if self.batches >= BATCHES_FOR_A_THREAD * self.machine.config.threads {
                self.set_up()?;
                self.rasterise()?;
            }
        }
        Ok(())
    }

    /// A few patches can make millions of primitives, so these are drawn as they come.
    fn tessellate(&mut self, job: &'a Job<'a>, group: &[Batch]) -> Result<(), Fault> {
        self.set_up()?;
        let mut held: usize = self.ready.iter().map(|(_, primitives)| primitives.len()).sum();
        job.tessellate(group, |primitives| {
            held += primitives.len();
            self.ready.extend((!primitives.is_empty()).then_some((job, primitives)));
            if held < MOST_HELD_PRIMITIVES {
                return Ok(());
            }
            held = 0;
            self.rasterise()
        })
    }

    fn set_up(&mut self) -> Result<(), Fault> {
        let groups = std::mem::take(&mut self.waiting);
        let threads = std::mem::take(&mut self.batches).div_ceil(PACKETS_IN_A_LAUNCH);
        let made = self.share(groups.len(), threads, |number| groups[number].0.set_up(&groups[number].1))?;
        self.ready.extend(groups.iter().map(|group| group.0).zip(made).filter(|(_, made)| !made.is_empty()));
        Ok(())
    }

    fn rasterise(&mut self) -> Result<(), Fault> {
        let (groups, threads) = (std::mem::take(&mut self.ready), self.machine.config.threads);
        let size = |area: Area| u64::from(area.to[0] - area.from[0]) * u64::from(area.to[1] - area.from[1]);
        let mut each = groups.iter().flat_map(|(_, group)| &group.all).map(|it| size(it.area) + PIXELS_IN_A_PRIMITIVE);
        let is_small = each.try_fold(0, |sum, it| Some(sum + it).filter(|&sum| sum < PIXELS_WORTH_HELP)).is_some();
        let count = if is_small || threads == 1 { 1 } else { (REGIONS_FOR_A_THREAD * threads).next_power_of_two() };
        let draw_region = |number: usize| {
            // Bands keep threads from sharing lines of the host's cache.
            let region = Region { number: number as u32, count: count as u32, steps: [0, 1] };
            let mut draws = groups.chunk_by(|one, other| std::ptr::eq(one.0, other.0));
            draws.try_for_each(|groups| groups[0].0.draw_region(region, groups.iter().map(|group| &group.1)))
        };
        self.share(count, count, draw_region).map(drop)
    }

    /// Does so many tasks on up to so many threads, and gives their results in order.
    fn share<T: Send>(
        &self,
        count: usize,
        threads: usize,
        task: impl Fn(usize) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Fault> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(count)));
        let work = || {
            while let number = next.fetch_add(1, Relaxed)
                && number < count
            {
                let result = task(number).inspect_err(|_| next.store(count, Relaxed));
                results.lock().push((number, result));
            }
        };
        self.machine.share_work(threads.saturating_sub(1), &work)?;
        let mut results = results.into_inner();
        results.sort_unstable_by_key(|&(number, _)| number);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
