//! Draws that follow each other through the pipeline. They end in order.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use warploom_engine::Fault;

use super::agenda::{Agenda, Cargo, Event, Unit};
use super::dealer::Seats;
use super::frames::Frame;
use super::geometry::Geometry;
use super::job::Job;
use super::raster::Engine;
use super::rops::Rops;
use super::summary::{Unsummed, fit};
use super::{Draw, Site, rates};
use crate::profile::{Progress, Timed};
use crate::sm::Departure;

pub(crate) struct Pass {
    pub id: u64,
    /// Tells it from the chip's other passes.
    pub(super) number: u64,
    start: u64,
    /// From one stage to the next.
    pub latency: u64,
    pub(super) agenda: Agenda,
    pub(super) waiting: VecDeque<Draw>,
    pub(super) jobs: Jobs,
    /// Those that have left the pipeline, but for the last. What stays in the caches is known only after that.
    done: Vec<Unsummed>,
    pub(super) geometry: Geometry,
    pub(super) engines: Vec<Engine>,
    pub(super) seats: Vec<Seats>,
    pub(super) rops: Rops,
    pub(super) frame: Option<Frame>,
    pub(super) shaded_packets: u64,
}

/// By their places in the pass.
#[derive(Default)]
pub(super) struct Jobs {
    pub first: usize,
    pub all: VecDeque<Job>,
}

impl Index<usize> for Jobs {
    type Output = Job;

    fn index(&self, draw: usize) -> &Job {
        &self.all[draw - self.first]
    }
}

impl IndexMut<usize> for Jobs {
    fn index_mut(&mut self, draw: usize) -> &mut Job {
        &mut self.all[draw - self.first]
    }
}

impl Pass {
    pub fn new(id: u64, start: u64, draws: Vec<Draw>, site: &mut Site) -> Self {
        let chip = site.chip;
        let engines = Vec::from_iter((0..chip.raster_engines()).map(|number| Engine::new(chip, number)));
        let mut agenda = Agenda::new(start, engines.len());
        agenda.wake(start, Unit::Distributor);
        Self {
            id,
            number: site.programs.next_serial(),
            start,
            latency: rates(chip).distributor.latency_cycles.into(),
            agenda,
            frame: draws.first().and_then(|draw| site.graphics.frames.open(&draw.pipeline.state)),
            waiting: draws.into(),
            jobs: Jobs::default(),
            done: Vec::new(),
            geometry: Geometry::new(chip),
            engines,
            seats: vec![Seats::new(chip); chip.sm_count as usize],
            rops: Rops::new(chip),
            shaded_packets: 0,
        }
    }

    pub fn next_cycle(&self) -> u64 {
        self.agenda.next_cycle()
    }

    /// A measure of the host's time that it has taken.
    pub fn work(&self) -> u64 {
        self.agenda.added
    }

    pub fn progress(&self, now: u64) -> Progress {
        Progress {
            finished_blocks: self.shaded_packets,
            blocks: 0,
            cycles: now.saturating_sub(self.start),
            again: false,
        }
    }

    /// Does what is due before the end of a window in which the SMs have run.
    pub fn run(&mut self, site: &mut Site, left: impl Iterator<Item = Departure>, end: u64) -> Result<(), Fault> {
        left.for_each(|departure| self.agenda.add(departure.at, Event::Left(departure)));
        while let Some(event) = self.agenda.take_before(end) {
            match event {
                Event::Wake(Unit::Distributor) => self.distribute(site)?,
                Event::Wake(Unit::Raster(engine)) => self.rasterise(site, engine),
                Event::Wake(Unit::Dealer(engine)) => self.deal_fragments(site, engine),
                Event::Indexed(batch) => self.fetch_vertices(site, batch),
                Event::Filled(batch) => self.deal_batch(site, batch),
                Event::Left(departure) => self.free_seats(site, departure),
                Event::Shaded(Cargo::Batch(batch)) => self.take_shaded_batch(site, batch),
                Event::Shaded(Cargo::Fragments(engine, place)) => self.retire(site, engine, place),
                Event::Written(engine, draw) => self.note_written(engine, draw),
            }
        }
        while self.jobs.all.front().is_some_and(|job| job.is_done(site))
            && let Some(mut job) = self.jobs.all.pop_front()
        {
            self.jobs.first += 1;
            if self.is_done() {
                let flushed = self.rops.flush(site, job.end.max(self.agenda.now), &mut job.account);
                job.end = job.end.max(flushed);
            }
            let earlier_end = self.done.last().map_or(self.start, |earlier| earlier.end);
            self.done.push(job.finish(site, earlier_end)?);
            self.agenda.wake(end, Unit::Distributor);
        }
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.jobs.all.is_empty()
    }

    /// For one that is done. Gives its end, and a profile of each draw.
    pub fn finish(mut self, site: &mut Site) -> (u64, Vec<Timed>) {
        for (tile, draw) in self.rops.stored_tiles() {
            site.memory.pay_for(tile, &mut self.done[draw].account.tally);
        }
        let picture = self.frame.map(|frame| site.close_frame(frame));
        let end = self.done.last().map_or(self.start, |last| last.end);
        let profiles = self.done.into_iter().scan(self.start, |start, draw| {
            let timed = draw.sum(site, *start, picture);
            *start += timed.profile.cycles;
            Some(timed)
        });
        let mut profiles = Vec::from_iter(profiles);
        fit(&mut profiles, self.start..end);
        (end, profiles)
    }
}
