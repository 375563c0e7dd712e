//! The SMs, the memory system and the block scheduler, which take turns in each window of cycles.

use std::cmp::Reverse;
use std::time::Duration;

use slab::Slab;
use smallvec::SmallVec;
use warploom_chip::Chip;
use warploom_engine::{Fault, FaultKind};

use super::blocks::{BlockScheduler, Floor, gpcs};
use super::exchange::Exchange;
use super::launch::Wanted;
use super::{Ideal, Launch, Programs, Route, Running, Transfer};
use crate::address::Region;
use crate::graphics::{Graphics, Pass};
use crate::memory::MemorySystem;
use crate::profile::Tally;
use crate::section::{Section, Setting};
use crate::sm::{Arrival, NEVER, Outcome, Sm};
use crate::team::{Desk, Team};

/// A longer window would be as exact for memory, but would delay what blocks of a cluster tell each other.
const LONGEST_WINDOW: u64 = 256;

/// Launches stay on one thread while more than one part in so many of all work has been undone.
const WORK_PER_WASTE: u64 = 16;

pub(super) struct Hardware {
    pub chip: Chip,
    ideal: Ideal,
    pub launches: Slab<Running>,
    /// The end of the last window.
    pub now: u64,
    /// Nothing that an SM does can be felt in another sooner than this.
    window: u64,
    pub windows: u64,
    /// The SMs that the calling thread runs.
    pub home: Section,
    shared_out: Option<SharedOut>,
    /// Something else may be using memory, so that a launch cannot be undone.
    pub has_company: bool,
    /// The work that has been undone.
    wasted: u64,
    pub memory: MemorySystem,
    exchange: Exchange,
    blocks: BlockScheduler,
    pub arrivals: Vec<(u32, Arrival)>,
    pub programs: Programs,
    /// While there is one, the launches are its shaders.
    pub pass: Option<Box<Pass>>,
    pub graphics: Graphics,
}

/// A launch that runs on several host threads, with what would start it again.
struct SharedOut {
    team: Team,
    /// Of the team's SMs.
    next_cycle: u64,
    work_before: u64,
    id: u64,
    at: u64,
    launch: Launch,
    wanted: Wanted,
}

impl Hardware {
    pub fn new(chip: Chip, ideal: Ideal) -> Self {
        let memory = MemorySystem::new(&chip, &gpcs(&chip));
        let window =
            memory.shortest_latency().min(chip.timing.launch.block_latency_cycles.into()).clamp(1, LONGEST_WINDOW);
        let mut home = Section::new(&chip);
        home.extend((0..chip.sm_count).map(|number| (Sm::new(&chip, number), NEVER)));
        Self {
            launches: Slab::new(),
            now: 0,
            window,
            windows: 0,
            home,
            shared_out: None,
            has_company: false,
            wasted: 0,
            memory,
            exchange: Exchange::new(window),
            blocks: BlockScheduler::new(&chip),
            arrivals: Vec::new(),
            programs: Programs::default(),
            pass: None,
            graphics: Graphics::default(),
            chip,
            ideal,
        }
    }

    /// A measure of the host's time that it has taken.
    pub fn work(&self) -> u64 {
        self.home.scratch.issued + self.windows
    }

    pub fn is_idle(&self) -> bool {
        self.launches.is_empty() && self.pass.is_none()
    }

    pub fn is_full(&self) -> bool {
        self.pass.is_some() || self.launches.len() >= self.chip.timing.launch.max_kernels as usize
    }

    /// What a copy writes is not compressed.
    pub fn note_transfer(&mut self, transfer: &Transfer) {
        if let Some(offset) = transfer.device_offset.filter(|_| transfer.route != Route::ToHost) {
            self.graphics.overwrite(&mut self.memory, &self.home.scratch.surfaces, offset, transfer.bytes);
        }
    }

    pub fn warm(&mut self, transfer: &Transfer) {
        if let Some(offset) = transfer.device_offset {
            self.memory.l2.pass_through(Region::Device.piece(0) + offset, transfer.bytes);
        }
    }

    /// Gives its key in `launches`.
    pub fn start(&mut self, id: u64, at: u64, launch: Launch, cold: bool, wanted: Wanted) -> Result<usize, Fault> {
        let can_be_undone = cold && !self.has_company && !wanted.journal;
        let threads = if can_be_undone && self.wasted <= self.work() / WORK_PER_WASTE {
            Team::size_for(&self.chip, &launch)
        } else {
            1
        };
        let again = (threads > 1).then(|| launch.clone());
        let key = self.start_on_one_thread(id, at, launch, cold, wanted)?;
        if let Some(launch) = again {
            let running = &self.launches[key];
            let launch = Launch { inputs: running.grid.repetition(), ..launch };
            let team = Team::new(threads, &self.chip, self.ideal, &mut self.home, key, running)?;
            self.shared_out =
                Some(SharedOut { team, next_cycle: NEVER, work_before: self.work(), id, at, launch, wanted });
        }
        Ok(key)
    }

    /// Takes all SMs back to the calling thread. That must come before anything else can see memory, or use the chip.
    pub fn keep_to_one_thread(&mut self) {
        if let Some(SharedOut { team, .. }) = self.shared_out.take() {
            team.disband(&mut self.home, &mut self.launches);
        }
    }

    fn start_on_one_thread(
        &mut self,
        id: u64,
        at: u64,
        launch: Launch,
        cold: bool,
        wanted: Wanted,
    ) -> Result<usize, Fault> {
        if self.launches.is_empty() {
            self.blocks.rewind();
        }
        if cold {
            self.home.reset();
            self.memory.reset(at);
            self.programs.forget();
            self.now = at;
        }
        if launch.program.writes_images() {
            self.memory.l2.dram.tags.forget(0..u64::MAX);
        }
        self.home.scratch.translator = Default::default();
        let (serial, code) = self.programs.start(&launch.program);
        let running = Running::new(&self.chip, self.ideal, launch, wanted, [id, serial, at, code])?;
        if let Some(message) = self.blocks.refusal(&running) {
            return Err(Fault { kind: FaultKind::Trap, message });
        }
        self.blocks.announce(self.launches.vacant_key() as u16, running.opens.max(self.now));
        Ok(self.launches.insert(running))
    }

    /// The first cycle in which anything happens.
    pub fn next_window(&self) -> u64 {
        let others = self.shared_out.as_ref().map_or(NEVER, |shared_out| shared_out.next_cycle);
        let dealers = self.pass.as_ref().map_or(self.blocks.next_cycle(), |pass| pass.next_cycle());
        self.home.next_cycle().min(others).min(dealers).max(self.now)
    }

    pub fn open_window(&mut self, start: u64, most_cycles: u64) {
        (self.now, self.windows) = (start + self.window.min(most_cycles), self.windows + 1);
        self.home.open_window(self.now);
    }

    pub fn run_window(&mut self, start: u64) -> Outcome {
        self.open_window(start, LONGEST_WINDOW);
        let Some(mut shared_out) = self.shared_out.take() else { return self.run_alone(start) };
        match self.run_with(&shared_out.team, start) {
            Some(next_cycle) => shared_out.next_cycle = next_cycle,
            None => return self.start_again(shared_out, start),
        }
        self.shared_out = Some(shared_out);
        Ok(())
    }

    fn run_alone(&mut self, start: u64) -> Outcome {
        self.run_sms(start)?;
        self.deal(&Tally::default)?;
        self.arrivals.drain(..).for_each(|(sm, arrival)| self.home.expect(sm, arrival));
        Ok(())
    }

    /// On the calling thread, with the memory system's answers.
    pub fn run_sms(&mut self, start: u64) -> Outcome {
        let setting = &mut Setting { chip: &self.chip, ideal: self.ideal, launches: &mut self.launches, end: self.now };
        while self.home.next_sm().is_some() {
            self.home.run_next_sm(setting, None)?;
        }
        self.exchange.answer((&self.chip, &mut self.memory, setting.launches), &mut [&mut self.home], start);
        self.home.settle(setting);
        let released = |launches: &mut Slab<Running>| {
            launches.iter_mut().find_map(|(key, running)| Some((key as u16, running.grid.take_released_cluster()?)))
        };
        while let Some((launch, cluster)) = released(setting.launches) {
            for sm in setting.launches[launch.into()].grid.sms_of(cluster) {
                self.home.release_cluster(setting, sm, launch, cluster)?;
            }
        }
        Ok(())
    }

    /// Gives the next cycle of the team's SMs, or `None` unless all has gone as it would have on one thread.
    fn run_with(&mut self, team: &Team, start: u64) -> Option<u64> {
        let setting = &mut Setting { chip: &self.chip, ideal: self.ideal, launches: &mut self.launches, end: self.now };
        let mut desks = team.run(&mut self.home, setting)?;
        Desk::gather(&mut desks, &mut self.home, setting.launches);
        let mut sections: SmallVec<[_; 16]> = desks.iter_mut().map(|desk| &mut desk.section).collect();
        sections.push(&mut self.home);
        self.exchange.answer((&self.chip, &mut self.memory, setting.launches), &mut sections, start);
        drop(sections);
        let mut desks = team.settle(desks, &mut self.home, setting)?;
        Desk::gather(&mut desks, &mut self.home, setting.launches);
        self.deal(&|| Desk::counted(&desks)).ok()?;
        for (sm, arrival) in self.arrivals.drain(..) {
            match team.desk_of(sm) {
                Some(desk) => desks[desk].expect(sm, arrival, &mut self.launches),
                None => self.home.expect(sm, arrival),
            }
        }
        desks.iter().map(|desk| desk.section.next_cycle()).min()
    }

    fn deal(&mut self, counted_elsewhere: &dyn Fn() -> Tally) -> Outcome {
        for (_, Running { meter, issued, .. }) in &mut self.launches {
            meter.iter_mut().for_each(|meter| meter.note_progress(self.now, *issued));
        }
        let outbox = &mut self.home.outbox;
        outbox.stays.drain(..).for_each(|(launch, stay)| self.launches[launch.into()].note_block(stay));
        self.blocks.departures.extend(outbox.departures.drain(..).map(Reverse));
        let Self { chip, launches, arrivals, now, .. } = self;
        self.blocks.run(&mut Floor {
            chip,
            launches,
            arrivals,
            l2: &mut self.memory.l2,
            counted_elsewhere,
            earliest: *now,
        })
    }

    /// After a race or a fault: undoes the launch, and takes it through the window at `start` on one thread.
    #[cold]
    fn start_again(
        &mut self,
        SharedOut { team, work_before, id, at, launch, wanted, .. }: SharedOut,
        start: u64,
    ) -> Outcome {
        let key = team.undo();
        let (mut launches, wasted) = (std::mem::take(&mut self.launches), self.wasted + self.work() - work_before);
        let meter = launches.remove(key).meter.map(|meter| Box::new(meter.restarted()));
        *self = Self { launches, wasted, windows: work_before, ..self.renewed() };
        self.start_on_one_thread(id, at, launch, true, wanted).map_err(|fault| (key as u16, fault))?;
        self.launches[key].meter = meter;
        while let window = self.next_window()
            && window <= start
        {
            self.run_window(window)?;
        }
        Ok(())
    }

    /// For each launch that does not only wait for room, for how long it has spun in place.
    pub fn stuck_for(&mut self) -> Vec<Option<Duration>> {
        let now = self.now;
        let times: Vec<_> = self.launches.iter_mut().filter_map(|(_, running)| running.stuck_for(now)).collect();
        // Only one grid that has all the blocks can tell.
        let Some(SharedOut { team, .. }) = &self.shared_out else { return times };
        if times.iter().any(Option::is_some) || team.seems_stuck(now) {
            self.keep_to_one_thread();
        }
        vec![None]
    }

    pub fn take_finished(&mut self) -> Option<Running> {
        let (key, _) = self.launches.iter().find(|(_, running)| running.is_done())?;
        self.keep_to_one_thread();
        Some(self.launches.remove(key))
    }

    /// Empties the chip, and gives the launches that were on it.
    pub fn abandon(&mut self) -> Vec<Running> {
        let new = Self { now: self.now, ..self.renewed() };
        std::mem::replace(self, new).launches.into_iter().map(|(_, running)| running).collect()
    }

    /// An idle chip, which takes over what this one knows of images.
    fn renewed(&mut self) -> Self {
        let mut new = Self::new(self.chip.clone(), self.ideal);
        std::mem::swap(&mut new.graphics, &mut self.graphics);
        std::mem::swap(&mut new.home.scratch.surfaces, &mut self.home.scratch.surfaces);
        std::mem::swap(&mut new.memory.l2.dram.tags, &mut self.memory.l2.dram.tags);
        new
    }
}
