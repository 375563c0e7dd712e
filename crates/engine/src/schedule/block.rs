//! One block's warps, which take turns. Sets of warps are bit masks.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use warploom_native::{self as native, Ending, Engine, Stage};

use super::barriers::{Barrier, Barriers};
use super::{Progress, report};
use crate::Fault;
use crate::execute::{Arrival, Assisting, BlockView, Core, Stop, Wait, Warp, each, first_lanes};
use crate::observe::Seat;
use crate::rows::Rows;
use crate::run::Run;

#[derive(Hash)]
pub(crate) struct Block {
    pub id: [u32; 3],
    pub sm: Option<u32>,
    seat: Seat,
    pub warps: Vec<Warp>,
    pub live: u64,
    pub runnable: u64,
    pub(super) barriers: Barriers,
    rows: Rows,
    compiled: Option<native::Block>,
    /// Its warps' state is in `compiled`, and the fields above say nothing of it.
    is_in_compiled_code: bool,
}

impl Block {
    pub fn new(run: &Run, seat: Seat) -> Self {
        let warps = (0..run.warps_per_block).map(Warp::new).collect();
        let rows = Rows::new(run.kernel.code.block.bytes as usize);
        Self {
            id: [0; 3],
            sm: None,
            seat,
            warps,
            live: 0,
            runnable: 0,
            barriers: Barriers::default(),
            rows,
            compiled: None,
            is_in_compiled_code: false,
        }
    }

    /// Makes this the core's current block. `shared` is its cluster's memory.
    pub fn enter(&mut self, core: &mut Core, shared: &mut Rows) {
        let view = BlockView {
            id: self.id,
            sm: self.sm,
            cluster: self.seat.cluster,
            rank: self.seat.rank,
            cluster_shared: shared.as_mut_ptr(),
            rows: self.rows.as_mut_ptr(),
        };
        // SAFETY: both were sized for the launch, and their owner keeps them until the core is done.
        unsafe { core.enter_block(view) };
    }

    /// Takes up another block of the grid.
    #[inline]
    pub fn start(&mut self, core: &mut Core, shared: &mut Rows, id: [u32; 3]) -> Result<(), Fault> {
        let run = core.run;
        self.id = id;
        self.enter(core, shared);
        if self.compiled.is_none() {
            self.warps.iter_mut().for_each(|warp| warp.restart(launched_lanes(run, warp.index), run));
        }
        let Some(program) = &run.compiled else { return self.start_interpreting(core) };
        let engine = &mut Assisting::new(core, &mut self.warps);
        let make = || native::Block::new(program.clone(), run.kernel.own_local_bytes > 0, engine);
        let compiled = self.compiled.get_or_insert_with(make);
        engine.start(compiled, id);
        self.is_in_compiled_code = true;
        Ok(())
    }

    fn start_interpreting(&mut self, core: &mut Core) -> Result<(), Fault> {
        self.live = first_lanes(core.run.warps_per_block);
        self.runnable = self.live;
        self.barriers.reset();
        core.start_block(&mut self.warps[0]).map_err(|trouble| report::internal(&trouble.cause))
    }

    /// Leaves the rest of the core's current block to the interpreter. Returns the warps that have had their turn.
    #[cold]
    pub(super) fn leave_compiled_code(&mut self, core: &mut Core) -> Result<u64, Fault> {
        let (true, Some(program)) = (std::mem::take(&mut self.is_in_compiled_code), &core.run.compiled) else {
            return Ok(0);
        };
        self.start_interpreting(core)?;
        let (run, compiled) = (core.run, self.compiled.as_ref().expect("the block was started in it"));
        let mut engine = Assisting::new(core, &mut self.warps);
        let stages =
            (0..run.warps_per_block).map(|index| engine.take_over(compiled, index, launched_lanes(run, index)));
        let stages: Vec<_> = stages.collect();
        let those = |wanted| {
            (0..).zip(&stages).fold(0u64, |warps, (index, &stage)| warps | u64::from(stage == wanted) << index)
        };
        self.live &= !those(Stage::Exited);
        self.runnable = self.live;
        for index in each(those(Stage::AtBarrier)) {
            self.settle(core, index, Stop::Barrier(Arrival::whole_block(program.barrier)));
        }
        Ok(those(Stage::HadTurn))
    }

    /// Runs each warp until it exits, cannot go on or has had its turn. For as long as compiled code finishes a block in one
    /// round, it goes straight on to those that are `following`.
    #[inline]
    pub(super) fn round(&mut self, core: &mut Core, following: &mut Range<u64>) -> Result<Progress, Fault> {
        let Some(compiled) = self.compiled.as_mut().filter(|_| self.is_in_compiled_code) else {
            return self.interpreted_round(core, 0);
        };
        let (run, shared) = (core.run, core.shared_of(self.seat.rank));
        let mut engine = Assisting::new(core, &mut self.warps);
        let ending = loop {
            if !run.kernel.code.loops {
                let in_row = run.launch.grid[0] - 1 - self.id[0];
                compiled.allow_following(following.end.saturating_sub(following.start).min(in_row.into()) as u32);
            }
            // SAFETY: the block keeps its seat in its cluster, whose memory was sized for the launch.
            let ending = unsafe { compiled.round(shared, &mut engine) };
            following.start += u64::from(compiled.x() - std::mem::replace(&mut self.id[0], compiled.x()));
            engine.follow_to(self.id[0]);
            if ending != Ending::Done || following.next().is_none() {
                break ending;
            }
            self.id = successor(self.id, run.launch.grid);
            engine.core.block.id = self.id;
            engine.start(compiled, self.id);
        };
        match (ending, engine.fault) {
            (Ending::Done, _) => {
                (self.is_in_compiled_code, self.live, self.runnable) = (false, 0, 0);
                Ok(Progress::Done)
            }
            (Ending::Working, _) => Ok(Progress::Working),
            (Ending::Left, _) => {
                let had_turn = self.leave_compiled_code(core)?;
                self.interpreted_round(core, had_turn)
            }
            (Ending::Failed, Some((index, (group, trouble)))) => {
                Err(report::fault(core, &self.warps[index as usize], group, &trouble))
            }
            (Ending::Failed, None) => Err(report::internal("the engine panicked")),
        }
    }

    fn interpreted_round(&mut self, core: &mut Core, mut had_turn: u64) -> Result<Progress, Fault> {
        let mut progress = if had_turn == 0 { Progress::Blocked } else { Progress::Working };
        while self.runnable & !had_turn != 0 {
            for index in each(core.choose(self.runnable & !had_turn)) {
                let (warp, bit) = (&mut self.warps[index as usize], 1 << index);
                match core.run_warp(warp).map_err(|(group, trouble)| report::fault(core, warp, group, &trouble))? {
                    Stop::Spinning => (had_turn, progress) = (had_turn | bit, progress.max(Progress::Spinning)),
                    Stop::Preempted => {
                        core.run.has_long_loop.store(true, Relaxed);
                        (had_turn, progress) = (had_turn | bit, Progress::Working);
                    }
                    stop => self.settle(core, index, stop),
                }
            }
        }
        Ok(if self.live == 0 { Progress::Done } else { progress })
    }

    /// Takes note of a warp that has exited or waits, and lets go those that this frees.
    #[inline(always)]
    pub fn settle(&mut self, core: &mut Core, index: u32, stop: Stop) {
        let bit = 1 << index;
        match stop {
            Stop::Barrier(arrival) => {
                self.runnable &= !(u64::from(arrival.waits) << index);
                let completed = self.barriers.arrive(index, arrival, self.live);
                self.release(core, completed);
            }
            Stop::Exited => {
                self.runnable &= !bit;
                self.live &= !bit;
            }
            Stop::Blocked => self.runnable &= !bit,
            Stop::Spinning | Stop::Preempted | Stop::Paused => {}
        }
        if self.runnable == 0 && self.live != 0 {
            let completed = self.barriers.excuse_exited(self.live, core.run.warps_per_block);
            self.release(core, completed);
        }
    }

    #[inline]
    fn release(&mut self, core: &mut Core, completed: Option<Barrier>) {
        let Some(barrier) = completed else { return };
        self.runnable |= barrier.waiting;
        if let Some(observer) = core.observer() {
            observer.released(self.seat, barrier.number, barrier.waiting);
        }
        if barrier.tally.voters > 0 {
            each(barrier.waiting).for_each(|index| core.deliver(&mut self.warps[index as usize], barrier.tally));
        }
    }

    pub fn is_at_cluster_barrier(&self) -> bool {
        let has_arrived = |warp: &Warp| warp.live & !warp.arrived_in_cluster == 0;
        !self.is_in_compiled_code && (self.live == 0 || self.warps.iter().all(has_arrived))
    }

    pub fn pass_cluster_barrier(&mut self) {
        for warp in &mut self.warps {
            warp.arrived_in_cluster = 0;
            self.runnable |= u64::from(warp.wake(Wait::Cluster) > 0) << warp.index;
        }
    }
}

fn launched_lanes(run: &Run, warp: u32) -> u64 {
    first_lanes((run.threads_per_block - warp * run.warp_width).min(run.warp_width))
}

/// The block after one in the grid's order.
#[inline]
fn successor([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> [u32; 3] {
    match (x + 1 < width, y + 1 < height) {
        (true, _) => [x + 1, y, z],
        (false, true) => [0, y + 1, z],
        (false, false) => [0, 0, z + 1],
    }
}
