//! The front end's side of draws. They have the chip to themselves, on one host thread.

use warploom_engine::Fault;

use super::chip::Hardware;
use super::{Ended, Simulator};
use crate::graphics::{Drawing, Pass, Site, sweep};
use crate::profile::{Picture, Timed};

impl Hardware {
    pub fn site(&mut self) -> Site<'_> {
        let Self { chip, graphics, launches, programs, memory, home, arrivals, .. } = self;
        Site { chip, graphics, launches, programs, memory, surfaces: &mut home.scratch.surfaces, arrivals }
    }

    /// The SMs go first, and then the units around them. Nothing passes between those within a window.
    fn run_pass_window(&mut self, pass: &mut Pass, start: u64) -> Result<(), Fault> {
        self.open_window(start, pass.latency);
        self.run_sms(start).map_err(|failure| failure.1)?;
        self.home.outbox.stays.clear();
        let (mut departures, end, work) = (std::mem::take(&mut self.home.outbox.departures), self.now, pass.work());
        pass.run(&mut self.site(), departures.drain(..), end)?;
        (self.home.outbox.departures, self.windows) = (departures, self.windows + pass.work() - work);
        self.arrivals.drain(..).for_each(|(sm, arrival)| self.home.expect(sm, arrival));
        Ok(())
    }
}

impl Simulator {
    /// For a chip that is idle.
    pub(super) fn start_drawing(&mut self, id: u64, at: u64, drawing: Drawing) {
        let (at, hardware) = (at.max(self.launches_end), &mut self.hardware);
        hardware.graphics.frames.is_wanted = self.wishes.timelines;
        hardware.home.scratch.translator = Default::default();
        hardware.home.scratch.surfaces.begin_pass();
        match drawing {
            Drawing::Pass(draws) => {
                let start = at.max(hardware.now);
                hardware.pass = Some(Box::new(Pass::new(id, start, draws, &mut hardware.site())));
            }
            Drawing::Sweep(machine, work) => match sweep(&mut hardware.site(), at, &machine, &work) {
                Ok((end, timed)) => self.end_drawing(id, end, Ok(vec![timed])),
                Err(fault) => self.end_drawing(id, at, Err(Some(fault))),
            },
        }
    }

    pub(super) fn run_pass_window(&mut self, mut pass: Box<Pass>, start: u64) {
        let outcome = self.hardware.run_pass_window(&mut pass, start).map_err(Some);
        let is_cancelled = self.hardware.launches.iter().any(|(_, running)| running.grid.is_cancelled());
        match outcome.and(if is_cancelled { Err(None) } else { Ok(()) }) {
            Err(fault) => self.abort_pass(pass, fault),
            Ok(()) if pass.is_done() => {
                let (id, (end, draws)) = (pass.id, pass.finish(&mut self.hardware.site()));
                self.end_drawing(id, end, Ok(draws));
            }
            Ok(()) => self.hardware.pass = Some(pass),
        }
    }

    /// Without a fault it has been cancelled, or a shader has one of its own to tell.
    pub(super) fn abort_pass(&mut self, pass: Box<Pass>, fault: Option<Fault>) {
        let now = self.hardware.now;
        let own = Vec::from_iter(self.hardware.abandon().into_iter().filter_map(|it| it.grid.finish(None).err()));
        self.end_drawing(pass.id, now, Err(own.into_iter().next().or(fault)));
    }

    fn end_drawing(&mut self, id: u64, cycle: u64, outcome: Result<Vec<Timed>, Option<Fault>>) {
        let outcome = match outcome {
            Ok(mut draws) => {
                draws.iter_mut().for_each(|it| self.wishes.refuse(&mut it.profile, "only kernels are simulated again"));
                Ok(Ended::Draws(draws))
            }
            Err(fault) => fault.map_or(Ok(Ended::Other), Err),
        };
        self.launches_end = self.launches_end.max(cycle);
        self.end(id, cycle, outcome);
        std::mem::take(&mut self.crowded_out).into_iter().for_each(|(id, work)| self.submit(id, cycle, work));
    }

    /// Those of targets that have changed. `is_last` if nothing more will be drawn.
    pub fn take_pictures(&mut self, is_last: bool) -> Vec<Picture> {
        self.hardware.graphics.frames.take_pictures(is_last)
    }
}
