//! A launch, from when the chip takes it up until it has a profile.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use warploom_chip::Chip;
use warploom_engine::stepping::{Grid, Inputs};
use warploom_engine::{Fault, Kernel, Machine};
use warploom_ir::Type;

use super::blocks::{Needs, gpcs};
use super::ideal::Ideal;
use super::load::Load;
use crate::memory::L2;
use crate::profile::{BlockStay, Count, Detail, Profile, Progress, Resources, Tally, Timed, volume};
use crate::sample::{Meter, Reading};
use crate::sm::Watch;
use crate::{Listed, Program};

/// Whether a launch is stuck is only looked into after so many cycles in which none of its blocks has ended.
const QUIET_CYCLES: u64 = 1 << 15;

/// The caller has held it to the chip's limits, and has seen that a block with these registers fits on an SM.
#[derive(Clone)]
pub struct Launch {
    /// Its kernel is the program's.
    pub inputs: Inputs,
    pub program: Arc<Program>,
    /// What the program was lowered from.
    pub plain: Arc<Kernel>,
    pub listed: Arc<Listed>,
    pub registers: u32,
    pub carveout_percent: Option<u32>,
}

impl Launch {
    /// Without clusters, each block is one.
    pub(crate) fn clusters(&self) -> u64 {
        volume(self.inputs.launch.grid) / self.inputs.launch.cluster.map_or(1, volume)
    }

    /// The clusters that the chip holds at once.
    pub(super) fn wave(&self, chip: &Chip) -> u64 {
        let (per_sm, blocks) =
            (Needs::of(chip, self, Ideal::default()).blocks_per_sm, self.inputs.launch.cluster.map_or(1, volume));
        let gpcs = gpcs(chip);
        let room = |gpc| gpcs.iter().filter(|&&own| own == gpc).count() as u64 * u64::from(per_sm) / blocks;
        (0..chip.gpc_count).map(room).sum::<u64>().max(1)
    }
}

/// What is kept of a launch beyond its counts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted {
    /// At most so many.
    pub blocks: usize,
    pub warps: bool,
    pub journal: bool,
}

pub(crate) struct Running {
    pub program: Arc<Program>,
    pub grid: Grid,
    /// For each instruction.
    pub tallies: Vec<Tally>,
    pub machine: Arc<Machine>,
    pub needs: Needs,
    /// Counts launches.
    pub serial: u64,
    /// If it is a shader, the number of its pass of draws.
    pub pass: Option<u64>,
    /// Logical addresses.
    pub code: Range<u64>,
    /// The SMs have been sent its lines of code before this one, and have them by this cycle.
    pub sent_code: (u64, u64),
    /// What each thread is known to need, spills first.
    pub local_bytes: u64,
    /// For each SM.
    pub active_cycles: Vec<u64>,
    pub load: Load,
    pub watch: Option<Watch>,
    /// Its requests that have not been to the memory system yet.
    pub unanswered: u64,
    /// Counts its instructions.
    pub issued: u64,
    /// If it is sampled.
    pub meter: Option<Box<Meter>>,
    pub(super) id: u64,
    /// From when its blocks can be dealt out.
    pub(super) opens: u64,
    pub(super) blocks_per_cluster: u32,
    /// For each resident cluster, how many of its blocks have not ended.
    pub(super) open_blocks: Vec<u32>,
    pub(super) resident_blocks: u64,
    pub finished_blocks: u64,
    /// Of a block or a store.
    pub last_end: u64,
    next_look: u64,
    most_stays: usize,
    listed: Arc<Listed>,
    /// So far without its results.
    profile: Profile,
}

impl Running {
    /// `code` is the logical address of its program.
    pub fn new(
        chip: &Chip,
        ideal: Ideal,
        launch: Launch,
        wanted: Wanted,
        [id, serial, start, code]: [u64; 4],
    ) -> Result<Self, Fault> {
        let needs = Needs::of(chip, &launch, ideal);
        let Launch { inputs, program, listed, registers, .. } = launch;
        let (kernel, request) = (&program.kernel, &inputs.launch);
        let resources = Resources {
            registers_per_thread: registers,
            static_shared_bytes: kernel.static_shared_bytes,
            dynamic_shared_bytes: request.dynamic_shared_bytes,
            carveout_bytes: needs.carveout,
            barriers: program.barriers,
            spill_bytes: program.spill_bytes,
            blocks_per_sm: needs.blocks_per_sm,
        };
        let (symbol, grid, block) = (kernel.name.clone(), request.grid, request.block);
        let profile = Profile { symbol, grid, block, resources, start, ..Profile::default() };
        let blocks_on_an_sm = profile.block_count().div_ceil(chip.sm_count.into()).min(needs.blocks_per_sm.into());
        let code_bytes = program.instructions.len() as u64 * u64::from(chip.instruction_set.instruction_bytes);
        let mut running = Self {
            tallies: vec![Tally::default(); program.instructions.len().max(1)],
            needs,
            serial,
            pass: None,
            code: code..code + code_bytes,
            sent_code: (0, 0),
            local_bytes: u64::from(program.spill_bytes + kernel.local_bytes).next_multiple_of(4),
            active_cycles: vec![0; chip.sm_count as usize],
            load: Load::default(),
            watch: wanted.warps.then(|| Watch::new(blocks_on_an_sm * u64::from(needs.warps))),
            unanswered: 0,
            issued: 0,
            meter: None,
            id,
            opens: start + chip.cycles_in(chip.timing.launch.start_ns) as u64,
            blocks_per_cluster: request.cluster.map_or(1, |cluster| cluster.iter().product()),
            open_blocks: Vec::new(),
            resident_blocks: 0,
            finished_blocks: 0,
            last_end: start,
            next_look: 0,
            most_stays: wanted.blocks,
            listed,
            profile,
            machine: Arc::clone(&inputs.machine),
            grid: Grid::new(inputs, program.pauses())?.holding_bulk_copies().running_ahead(),
            program,
        };
        if wanted.journal {
            running.grid.keep_journal();
        }
        Ok(running)
    }

    /// A stand-in for it on the SMs of another host thread, with nothing counted yet.
    pub fn branch(&self) -> Result<Self, Fault> {
        Ok(Self {
            program: Arc::clone(&self.program),
            grid: Grid::new(self.grid.repetition(), self.program.pauses())?.running_ahead(),
            tallies: vec![Tally::default(); self.tallies.len()],
            machine: Arc::clone(&self.machine),
            code: self.code.clone(),
            active_cycles: vec![0; self.active_cycles.len()],
            load: Load::default(),
            watch: None,
            unanswered: 0,
            issued: 0,
            meter: None,
            open_blocks: Vec::new(),
            listed: Arc::clone(&self.listed),
            profile: Profile { start: self.profile.start, ..Profile::default() },
            ..*self
        })
    }

    /// Takes over a branch's blocks and what it has counted.
    pub fn absorb(&mut self, branch: Self) {
        self.tallies.iter_mut().zip(&branch.tallies).for_each(|(own, other)| own.add(other));
        self.active_cycles.iter_mut().zip(branch.active_cycles).for_each(|(own, other)| *own += other);
        self.load.add_accesses(&branch.load);
        self.note_thread(branch.profile.longest_thread);
        self.grid.absorb(branch.grid);
    }

    /// Gives the number of the next cluster, and its place in the grid. `now` is the end of the window.
    pub(super) fn claim_cluster(&mut self, now: u64, l2: &mut L2, elsewhere: &dyn Fn() -> Tally) -> (u32, u64) {
        let (number, index) = self.grid.claim_cluster();
        let Some(mut meter) = self.meter.take() else { return (number, index) };
        let place = meter.next_place();
        if meter.note_dealt(l2, |l2| self.reading(now, l2, elsewhere())) {
            self.grid.cut_short(index + 1);
        }
        self.meter = Some(meter);
        (number, place)
    }

    /// Counts a cluster's blocks as resident, and gives the first one's place in the order of dealing.
    pub(super) fn open(&mut self, cluster: u32) -> u64 {
        self.open_blocks.resize(self.open_blocks.len().max(cluster as usize + 1), 0);
        self.open_blocks[cluster as usize] = self.blocks_per_cluster;
        let first = self.resident_blocks + self.finished_blocks;
        self.resident_blocks += u64::from(self.blocks_per_cluster);
        first
    }

    /// For a shader, whose blocks may be any of its grid. Gives the next one's number, and its place in the order of dealing.
    pub fn claim_packet(&mut self) -> (u32, u64) {
        let (cluster, _) = self.grid.claim_cluster();
        (cluster, self.open(cluster))
    }

    fn reading(&self, now: u64, l2: &L2, mut total: Tally) -> Reading {
        let backlog = self.last_end.saturating_sub(now);
        total.add(&Tally::sum_of(&self.tallies));
        Reading { now, backlog, issued: self.issued, total, turnover: l2.turnover }
    }

    /// For one that is done. Makes its figures those of the whole grid, and gives the cycles that this adds.
    pub(super) fn extrapolate(&mut self, meter: &Meter, l2: &L2) -> i64 {
        let end = self.reading(self.last_end, l2, Tally::default());
        let (factor, cycles) = meter.extrapolate(&mut self.tallies, &end);
        self.load.scale(factor);
        self.active_cycles
            .iter_mut()
            .filter(|active| **active > 0)
            .for_each(|active| *active = active.saturating_add_signed(cycles));
        self.last_end = self.last_end.saturating_add_signed(cycles);
        self.profile.timed_blocks = Some(meter.timed() * u64::from(self.blocks_per_cluster));
        cycles
    }

    /// Its cycles count from the process's start.
    pub fn note_block(&mut self, BlockStay(number, sm, start, end): BlockStay) {
        if self.profile.blocks.len() < self.most_stays {
            self.profile.blocks.push(BlockStay(number, sm, start - self.profile.start, end - self.profile.start));
        }
    }

    pub fn note_thread(&mut self, instructions: u64) {
        self.profile.longest_thread = self.profile.longest_thread.max(instructions);
    }

    pub(super) fn has_blocks(&self) -> bool {
        self.resident_blocks > 0
    }

    pub(super) fn is_done(&self) -> bool {
        !self.has_blocks() && self.unanswered == 0 && self.grid.unstarted_clusters() == 0
    }

    pub(super) fn progress(&self, now: u64) -> Progress {
        let blocks = self.profile.block_count();
        Progress {
            finished_blocks: self.finished_blocks,
            blocks,
            cycles: now.saturating_sub(self.profile.start),
            again: false,
        }
    }

    /// `None` for a launch that only waits for room, and so is as stuck as the others.
    pub(super) fn stuck_for(&mut self, now: u64) -> Option<Option<Duration>> {
        if !self.has_blocks() {
            let may_move = now <= self.opens || self.grid.unstarted_clusters() == 0;
            return (self.pass.is_none() && may_move).then_some(None);
        }
        Some(self.look_for_spinning(now))
    }

    pub fn look_for_spinning(&mut self, now: u64) -> Option<Duration> {
        if !self.grid.is_probed() && now < self.next_look.max(self.profile.start + QUIET_CYCLES) {
            return None;
        }
        self.next_look = now + QUIET_CYCLES;
        self.grid.stuck_for()
    }

    /// For one that is done.
    pub(super) fn end(&self, chip: &Chip) -> u64 {
        self.last_end + chip.cycles_in(chip.timing.launch.end_ns) as u64
    }

    pub fn finish(mut self, chip: &Chip, end: u64) -> Result<Box<Timed>, Fault> {
        self.grid.finish(None)?;
        let start = self.profile.start;
        let mut profile = Profile { cycles: end - start, active_cycles: self.active_cycles, ..self.profile };
        self.program.count_arms(&mut self.tallies);
        for (Tally { counts, .. }, arithmetic) in self.tallies.iter_mut().zip(&self.program.arithmetic) {
            let lanes = counts[Count::EnabledThreadInstructions];
            arithmetic.lanes.into_iter().for_each(|count| counts[count] = lanes);
            counts[Count::NarrowedLanes] = if arithmetic.converts == Some(Type::F32) { lanes } else { 0 };
            arithmetic.flops.into_iter().for_each(|(count, each)| counts[count] = lanes * each);
        }
        profile.total = Tally::sum_of(&self.tallies);
        profile.busy = self.load.by_part(chip, &self.program, &self.tallies, &profile);
        let warps = self.watch.map(|watch| watch.finish(start, &self.listed.rows));
        let detail = Detail { rows: self.listed.by_row(&self.tallies), warps };
        Ok(Box::new(Timed { profile, detail, listing: Arc::clone(&self.listed.listing) }))
    }
}
