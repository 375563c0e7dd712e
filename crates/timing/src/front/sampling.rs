//! The front end's side of sampling.

use std::collections::BTreeSet;

use warploom_engine::Fault;

use super::{Ended, Launch, Running, Simulator, Work};
use crate::profile::volume;
use crate::sample::{Likeness, Meter, Repeats, can_be_sampled, run_untimed};

#[derive(Default)]
pub(super) struct Sampling {
    repeats: Repeats,
    /// Launches have run side by side, so all are timed from then on.
    has_overlap: bool,
    /// Of the launch that is timed, if it started alone.
    likeness: Option<Box<Likeness>>,
    /// The one whose grid is sampled, and those that have come too late to undo that, with their cycles and ids.
    sampled: Option<Launch>,
    held: Vec<(u64, u64, Box<Launch>)>,
    /// The ids of those that have been held, whose cycles depend on the sample.
    delayed: BTreeSet<u64>,
}

impl Simulator {
    /// Starts a launch, unless it has to wait or need not be timed.
    pub(super) fn start_sampling(&mut self, id: u64, at: u64, launch: Launch) -> Result<(), Fault> {
        let is_idle = self.hardware.launches.is_empty();
        let sampling = &mut self.sampling;
        sampling.has_overlap |= !is_idle || at < self.launches_end;
        sampling.likeness = None;
        for (_, running) in &mut self.hardware.launches {
            if running.meter.take_if(|meter| meter.has_changed_nothing()).is_some() {
                sampling.sampled = None;
            }
        }
        if sampling.sampled.is_some() {
            sampling.delayed.insert(id);
            sampling.held.push((at, id, Box::new(launch)));
            return Ok(());
        }
        if sampling.has_overlap || self.hardware.has_company || !can_be_sampled(&launch) {
            return self.start_launch(id, at, launch, None);
        }
        let (launch, chip) = (Launch { inputs: launch.inputs.numbered(), ..launch }, &self.hardware.chip);
        match sampling.repeats.recall(chip, &launch) {
            Ok(mut timed) => {
                run_untimed(&launch, std::iter::once(0..launch.clusters()))?;
                timed.profile.start = at;
                self.end_launch(id, at + timed.profile.cycles, Ok(Ended::Launch(timed)));
                return Ok(());
            }
            Err(likeness) => sampling.likeness = likeness,
        }
        let meter = Meter::new(chip, &launch, launch.wave(chip));
        let sampled = meter.is_some().then(|| launch.clone());
        self.start_launch(id, at, launch, meter)?;
        self.sampling.sampled = sampled;
        Ok(())
    }

    /// For a launch that is done on the chip: runs what has not been timed, and makes its figures those of the whole.
    pub(super) fn finish_sample(&mut self, running: &mut Running) -> Result<(), Fault> {
        let (Some(meter), Some(launch)) = (running.meter.take(), &self.sampling.sampled) else { return Ok(()) };
        self.hardware.memory.l2.end_haste();
        if meter.timed() == launch.clusters() && !meter.has_hastened() {
            return Ok(());
        }
        self.hardware.now += running.extrapolate(&meter, &self.hardware.memory.l2).max(0) as u64;
        running.grid.flush()?;
        run_untimed(launch, meter.untimed())
    }

    /// To be told of each launch's end.
    pub(super) fn end_sampling(&mut self, id: u64, outcome: &mut Result<Ended, Fault>) {
        if let (true, Ok(Ended::Launch(timed))) = (self.sampling.delayed.remove(&id), &mut *outcome) {
            timed.profile.timed_blocks = Some(volume(timed.profile.grid));
        }
        if let (Some(likeness), Ok(Ended::Launch(timed))) = (self.sampling.likeness.take(), outcome) {
            self.sampling.repeats.remember(*likeness, timed);
        }
        self.sampling.sampled = None;
        for (at, id, launch) in std::mem::take(&mut self.sampling.held) {
            self.submit(id, at, Work::Launch(launch));
        }
    }
}
