//! One launch's SMs on several host threads, with the cycles that they have on one.
//!
//! On one thread the SMs take each window in the order of their numbers, and only global memory can show that order.
//! Atomics and volatile accesses wait for it. Other accesses go ahead and are logged; if two threads' turn out to have met
//! within a window, the launch is undone and run again on one thread.

mod board;
mod footprint;
mod ledger;

use std::sync::Arc;

use parking_lot::MutexGuard;
use slab::Slab;
use smallvec::SmallVec;
use warploom_chip::Chip;
use warploom_engine::stepping::Inputs;
use warploom_engine::{Fault, Machine};
use warploom_ir::op::{BarrierOp, MemoryOp, Op};

use crate::front::{Ideal, Launch, Running, signals_host};
use crate::profile::{Tally, volume};
use crate::section::{Section, Setting};
use crate::sm::Arrival;
use board::{Board, Chore};
pub(crate) use footprint::{Footprint, Order, Witness};

const MOST_THREADS: usize = 16;
const BLOCKS_WORTH_A_THREAD: u64 = 4;
/// For a kernel with no loop.
const INSTRUCTIONS_WORTH_A_TEAM: u64 = 1 << 13;

/// The work of a thread other than the one that calls.
pub(crate) struct Desk {
    pub section: Section,
    /// It has only the launch's branch.
    launches: Slab<Running>,
    chore: Chore,
}

pub(crate) type Desks<'a> = SmallVec<[MutexGuard<'a, Desk>; MOST_THREADS]>;

impl Desk {
    /// Moves what the block scheduler and the memory system must know to the calling thread's section.
    pub fn gather(desks: &mut Desks, home: &mut Section, launches: &mut Slab<Running>) {
        for desk in desks {
            let Self { section, launches: branches, .. } = &mut **desk;
            for (key, branch) in branches {
                launches[key].unanswered += std::mem::take(&mut branch.unanswered);
                launches[key].issued += std::mem::take(&mut branch.issued);
                for cluster in section.outbox.departures.iter().filter_map(|departure| departure.cluster) {
                    branch.grid.hand_cluster_to(&mut launches[key].grid, cluster);
                }
            }
            home.outbox.departures.append(&mut section.outbox.departures);
            home.outbox.stays.append(&mut section.outbox.stays);
            home.scratch.issued += std::mem::take(&mut section.scratch.issued);
        }
        home.outbox.stays.sort_by_key(|(_, stay)| stay.1);
        home.outbox.stays.drain(..).for_each(|(launch, stay)| launches[launch.into()].note_block(stay));
    }

    pub fn counted(desks: &Desks) -> Tally {
        let branches = desks.iter().flat_map(|desk| &desk.launches);
        Tally::sum_of(&Vec::from_iter(branches.map(|(_, branch)| Tally::sum_of(&branch.tallies))))
    }

    pub fn expect(&mut self, sm: u32, arrival: Arrival, launches: &mut Slab<Running>) {
        let key = usize::from(arrival.launch);
        launches[key].grid.hand_cluster_to(&mut self.launches[key].grid, arrival.id.cluster);
        self.section.expect(sm, arrival);
    }
}

pub(crate) struct Team {
    board: Arc<Board>,
    machine: Arc<Machine>,
    /// The launch's.
    key: usize,
}

impl Team {
    /// The threads for a launch that has an idle chip with empty caches to itself.
    pub fn size_for(
        chip: &Chip,
        Launch { inputs: Inputs { machine, kernel, launch, .. }, program, .. }: &Launch,
    ) -> usize {
        let (blocks, warps) = (volume(launch.grid), volume(launch.block).div_ceil(chip.warp_width.into()));
        let most = (blocks / BLOCKS_WORTH_A_THREAD).min((chip.sm_count / chip.sms_per_tpc).into());
        let threads = machine.config.threads.min(MOST_THREADS).min(most as usize);
        let instructions = blocks.saturating_mul(warps).saturating_mul(program.instructions.len() as u64);
        if threads <= 1 || instructions < INSTRUCTIONS_WORTH_A_TEAM && !kernel.has_loop() {
            return 1;
        }
        // What talks to the host or to another card cannot take that back.
        let has_partners = machine.config.cards > 1 || machine.memory.has_host_memory();
        let is_obstacle = |op| match op {
            Op::Service(_) | Op::Memory(MemoryOp::BulkCopy(_)) => true,
            Op::Barrier(op) => matches!(op, BarrierOp::ClusterArrive | BarrierOp::ClusterWait),
            Op::Image(op) => op.writes(),
            Op::Memory(op) => has_partners && signals_host(op),
            _ => false,
        };
        let is_barred = launch.cluster.is_some_and(|cluster| volume(cluster) > 1)
            || has_partners && kernel.may_poll()
            || kernel.bodies().iter().flatten().flat_map(|body| body.instructions()).any(|it| is_obstacle(it.op));
        if is_barred { 1 } else { threads }
    }

    /// Takes its SMs from `home`, which has all.
    pub fn new(
        threads: usize,
        chip: &Chip,
        ideal: Ideal,
        home: &mut Section,
        key: usize,
        running: &Running,
    ) -> Result<Self, Fault> {
        let desk = |_| {
            let section = Section::new(chip);
            Ok(Desk { section, launches: Slab::from_iter([(key, running.branch()?)]), chore: Chore::Settle { end: 0 } })
        };
        let desks = (1..threads).map(desk).collect::<Result<_, Fault>>()?;
        let team = Self {
            board: Arc::new(Board::new(chip.clone(), ideal, desks)),
            machine: Arc::clone(&running.machine),
            key,
        };
        let mut desks = team.board.lock_desks();
        for (sm, wake) in Vec::from_iter(home.drain()) {
            team.desk_of(sm.number).map_or(&mut *home, |desk| &mut desks[desk].section).extend([(sm, wake)]);
        }
        for section in desks.iter_mut().map(|desk| &mut desk.section).chain([home]) {
            section.footprint = Some(Footprint::new(Arc::clone(&team.board.originals)));
        }
        drop(desks);
        Ok(team)
    }

    /// `None` for an SM of the calling thread's. Blocks go to one SM of each TPC first, so whole TPCs are dealt out.
    pub fn desk_of(&self, sm: u32) -> Option<usize> {
        ((sm / self.board.chip.sms_per_tpc) as usize % self.board.threads()).checked_sub(1)
    }

    /// Runs all SMs through a window. `None` after a fault.
    pub fn run(&self, home: &mut Section, setting: &mut Setting) -> Option<Desks<'_>> {
        self.board.post(self.board.lock_desks(), Chore::Run { end: setting.end }, home.next_sm(), &self.machine);
        self.board.run_section(0, home, setting, u32::MAX);
        let mut desks = self.board.finish_chores();
        self.board.submit(desks.iter_mut().map(|desk| &mut desk.section).chain([home]));
        (!self.board.has_failed()).then_some(desks)
    }

    /// Ends the window. `None` if two threads' accesses have met in it.
    pub fn settle<'a>(&'a self, desks: Desks<'a>, home: &mut Section, setting: &mut Setting) -> Option<Desks<'a>> {
        self.board.post(desks, Chore::Settle { end: setting.end }, None, &self.machine);
        home.settle(setting);
        self.board.finish_audit();
        let desks = self.board.finish_chores();
        (!self.board.has_failed()).then_some(desks)
    }

    /// Whether the warps of some thread only spin.
    pub fn seems_stuck(&self, now: u64) -> bool {
        self.board.lock_desks().iter_mut().any(|desk| desk.launches[self.key].look_for_spinning(now).is_some())
    }

    /// Between windows, gives all back to the calling thread.
    pub fn disband(self, home: &mut Section, launches: &mut Slab<Running>) {
        let mut sms = Vec::from_iter(home.drain());
        for mut desk in self.board.lock_desks() {
            sms.extend(desk.section.drain());
            launches[self.key].absorb(desk.launches.remove(self.key));
        }
        sms.sort_by_key(|(sm, _)| sm.number);
        home.extend(sms);
        home.footprint = None;
    }

    /// Puts memory back as the launch found it, and gives the launch's key.
    pub fn undo(self) -> usize {
        self.board.finish_audit();
        self.board.originals.restore(&self.machine.memory);
        self.key
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.board.dismiss();
    }
}
