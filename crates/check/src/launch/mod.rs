//! Watches one launch. Each file checks one thing about what its warps do.

mod access;
mod background;
mod bounds;
mod bulk;
mod convergence;
mod copies;
mod endings;
mod flow;
mod heap;
mod matrices;
mod meetings;
mod quiet;
mod races;
mod signals;
mod spans;
mod subject;
mod texels;
mod touch;
mod tracing;
mod tracing_matrices;
mod tracing_memory;
mod unfinished;
mod visits;

use std::ops::Range;
use std::sync::Arc;

use parking_lot::MutexGuard;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_engine::observe::{self, MOST_LANES, Moment, Observer, Seat, Stuck, Verdict};
use warploom_engine::{FaultKind, Launch, Machine};
use warploom_ir::op::{MemoryOp, Op, Service};
use warploom_ir::{Function, Instruction, Space};

pub use subject::Subject;
pub use touch::Touch;

use crate::checker::State;
use crate::objects::ObjectId;
use crate::order::{BlockOrder, Clock, Grid, Outlook};
use crate::shadow::{Shadow, Suspect};
use crate::spots::Spot;
use crate::undefined::Taints;
use crate::{Checker, Finding, Invocations, Issue, Thread};

/// A launch goes on past bad accesses, but may never end because of what they left out.
const MOST_STRAYS: u32 = 1 << 20;

pub struct Watcher<'a> {
    state: MutexGuard<'a, State>,
    pub subject: &'a Subject,
    pub launch: &'a Launch,
    pub machine: &'a Machine,
    bodies: Vec<Option<&'a Function>>,
    outlook: Outlook,
    grid: Grid,
    blocks_per_cluster: u32,
    warp_width: u32,

    /// By [`Watcher::block_of`], as is `shared`.
    blocks: Vec<Block>,
    shared: Vec<Shadow>,
    clusters: Vec<Cluster>,

    /// What each site last accessed.
    objects: Vec<Option<ObjectId>>,
    /// For each site.
    quiet_targets: Vec<Option<(Range<u64>, u64)>>,
    /// By a site and the calls that led to it.
    called_spots: FxHashMap<SmallVec<[u32; 4]>, Spot>,
    /// Whether the first site lies past the second.
    is_past: FxHashMap<(u32, u32), bool>,
    handovers: signals::Handovers,
    strays: u32,
    started_blocks: u64,
    has_faulted: bool,
    pulse: endings::Pulse,

    addresses: [u64; MOST_LANES],
    /// For each of the current instruction's touches.
    located: [Vec<bounds::Located>; 3],
    suspects: Vec<Suspect>,
    /// The thread that starts the background work whose accesses are being recorded.
    issuer: u32,
}

#[derive(Default)]
struct Block {
    order: BlockOrder,
    warps: Vec<Warp>,
    /// What has been released to the block through each address.
    signals: FxHashMap<u64, Clock>,
    /// The objects whose strongly read values it has tested, and where. `None` stands for shared memory.
    flags_read: SmallVec<[(Option<ObjectId>, Spot); 2]>,
    /// By address and warp: the lanes that last made such a read, and when.
    tested: FxHashMap<(u64, u32), (u64, u32)>,
    quiet: quiet::QuietReads,
    visitors: visits::Visitors,
    barriers: meetings::Barriers,
    gathering: Option<convergence::Gathering>,
    background: background::Background,
}

#[derive(Default)]
struct Warp {
    taints: Taints,
    last_stores: SmallVec<[convergence::LastStore; 2]>,
    /// The lanes that wait at the block's `gathering`.
    gathered: u64,
    copies: copies::InFlight,
    products: matrices::Products,
}

#[derive(Default)]
struct Cluster {
    signals: FxHashMap<u64, Clock>,
    /// What is before those who have come to its barrier.
    arrived: Clock,
}

impl Checker {
    /// It holds up the checker's other users while warps run. `None` if the launch cannot be checked, which is reported.
    pub fn watch<'a>(
        &'a self,
        subject: &'a Subject,
        launch: &'a Launch,
        machine: &'a Machine,
        issue: &Issue,
        invocations: Option<&Arc<Invocations>>,
    ) -> Option<Watcher<'a>> {
        let cluster = launch.cluster.unwrap_or([1; 3]);
        let grid = Grid {
            clusters: [0, 1, 2].map(|axis| launch.grid[axis] / cluster[axis]),
            cluster,
            block: launch.block,
            invocations: invocations.map(Arc::downgrade),
        };
        let mut state = self.state.lock();
        let mut watcher = Watcher {
            outlook: state.start_command(issue, Some(grid.clone()))?,
            state,
            subject,
            launch,
            machine,
            bodies: subject.code.bodies(),
            blocks_per_cluster: grid.blocks_per_cluster(),
            grid,
            warp_width: machine.config.warp_width,
            blocks: Vec::new(),
            shared: Vec::new(),
            clusters: Vec::new(),
            objects: vec![None; subject.facts.len()],
            called_spots: FxHashMap::default(),
            is_past: FxHashMap::default(),
            handovers: signals::Handovers::default(),
            strays: 0,
            started_blocks: 0,
            has_faulted: false,
            pulse: endings::Pulse::default(),
            addresses: [0; MOST_LANES],
            located: Default::default(),
            suspects: Vec::new(),
            issuer: 0,
            quiet_targets: Vec::new(),
        };
        watcher.quiet_targets = (0..subject.facts.len() as u32).map(|site| watcher.quiet_target(site)).collect();
        Some(watcher)
    }
}

impl<'a> Watcher<'a> {
    /// The bugs that were met for the first time since the last call, and not before the first.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.state.ledger.fresh.replace(Vec::new()).unwrap_or_default()
    }

    /// The active lanes in which a value has bits that nobody gave.
    pub fn undefined_lanes(&self, at: &Moment, value: warploom_ir::Value) -> u64 {
        self.warp(at).taints.get(at.frame(), value, at.lanes()).map_or(0, |taint| taint.lanes & at.lanes())
    }

    /// The same for the byte at one lane's generic address.
    pub fn is_undefined(&self, at: &Moment, lane: u32, address: u64) -> bool {
        match observe::resolve(Space::Generic, address, self.machine) {
            (Space::Global, _) => self
                .state
                .objects
                .holding(address)
                .is_some_and(|id| !self.state.objects[id].shadow.is_all_defined(address..address + 1)),
            (Space::Cluster, address) => self
                .shared_block(at, address)
                .is_some_and(|(block, offset)| !self.shared[block].is_all_defined(offset..offset + 1)),
            (Space::Local, address) => self.warp(at).taints.stacks.contains_key(&(lane, address as u32)),
            _ => false,
        }
    }

    pub fn thread(&self, at: &Moment, lane: u32) -> Thread {
        self.grid.thread_of(at.block(), at.warp() * self.warp_width + lane)
    }

    /// Where an address of global memory lies, like "offset 8 of the 256-byte allocation".
    pub fn locate_global(&self, address: u64) -> Option<String> {
        self.state.objects.holding(address).map(|id| self.state.objects[id].locate(address))
    }

    #[inline]
    fn block_of(&self, seat: Seat) -> usize {
        (seat.cluster * self.blocks_per_cluster + seat.rank) as usize
    }

    #[inline]
    fn block(&mut self, at: &Moment) -> &mut Block {
        let index = self.block_of(at.seat());
        &mut self.blocks[index]
    }

    #[inline]
    fn warp(&self, at: &Moment) -> &Warp {
        &self.blocks[self.block_of(at.seat())].warps[at.warp() as usize]
    }

    #[inline]
    fn warp_mut(&mut self, at: &Moment) -> &mut Warp {
        &mut self.block(at).warps[at.warp() as usize]
    }

    /// The lanes that a warp starts with.
    pub fn launched(&self, warp: u32) -> u64 {
        let threads = self.launch.block.iter().product::<u32>() - warp * self.warp_width;
        u64::MAX >> (u64::BITS - threads.min(self.warp_width))
    }

    #[inline]
    fn instruction(&self, site: u32) -> Option<&'a Instruction> {
        subject::instruction_at(&self.bodies, &self.subject.code.sites()[site as usize])
    }

    #[inline]
    fn spot(&mut self, at: &Moment) -> Spot {
        match self.subject.facts[at.site() as usize].spot.get() {
            Some(&spot) => spot,
            None => self.spot_of(at.frames().map(|frame| frame.site).collect()),
        }
    }

    fn spot_of(&mut self, sites: SmallVec<[u32; 4]>) -> Spot {
        let (spots, subject) = (&mut self.state.spots, self.subject);
        match sites[..] {
            [own] => *subject.facts[own as usize].spot.get_or_init(|| spots.number(subject.trail(&sites))),
            _ => *self.called_spots.entry(sites).or_insert_with_key(|sites| spots.number(subject.trail(sites))),
        }
    }
}

impl Observer for Watcher<'_> {
    fn watches(&self, site: u32) -> bool {
        self.subject.facts[site as usize].is_watched
    }

    fn cluster_started(&mut self, cluster: u32, blocks: &[[u32; 3]]) {
        let end = (cluster as usize + 1) * blocks.len();
        if end > self.blocks.len() {
            let shared_end = self.subject.code.dynamic_shared_start() + self.launch.dynamic_shared_bytes;
            self.blocks.resize_with(end, Block::default);
            self.shared.resize_with(end, || Shadow::new(0..shared_end.into(), false));
            self.clusters.resize_with(cluster as usize + 1, Cluster::default);
        }
        self.clusters[cluster as usize] = Cluster::default();
        let warps = self.launch.block.iter().product::<u32>().div_ceil(self.warp_width) as usize;
        for (rank, &id) in (0..).zip(blocks) {
            let index = self.block_of(Seat { cluster, rank });
            self.started_blocks += 1;
            self.check_visitors(index);
            let Block { mut order, warps: mut reused, mut quiet, .. } = std::mem::take(&mut self.blocks[index]);
            order.restart(self.outlook.agents.start + self.grid.number_of(id, rank) as u32, warps, self.warp_width);
            reused.clear();
            reused.resize_with(warps, Warp::default);
            quiet.start_over(false);
            quiet.forget_what_is_written();
            self.blocks[index] = Block { order, warps: reused, quiet, ..Block::default() };
            self.shared[index].reset();
        }
    }

    fn before(&mut self, at: &Moment) -> Verdict {
        let mut verdict = Verdict::default();
        let mut met_undefined = false;
        if let Some(product) = self.subject.facts[at.site() as usize].unfinished {
            self.check_finished(at, product);
        }
        if self.watches(at.site())
            && let Some(instruction) = self.instruction(at.site())
        {
            match instruction.op {
                Op::Memory(MemoryOp::Fence(order, scope)) => self.fence(at, order, scope),
                Op::Memory(MemoryOp::CommitCopies { bulk: false }) => self.warp_mut(at).copies.commit(at.lanes()),
                Op::Memory(MemoryOp::WaitCopies { bulk: false, pending }) => self.wait_for_copies(at, Some(pending)),
                Op::Memory(MemoryOp::CommitCopies { bulk: true }) => self.commit_bulk_copies(at),
                Op::Memory(MemoryOp::WaitCopies { bulk: true, pending }) => self.wait_for_bulk_copies(at, pending),
                Op::Memory(MemoryOp::BulkCopy(copy)) => verdict.skips = self.bulk_copy(at, copy, instruction),
                Op::Matrix(op) => (verdict.skips, met_undefined) = self.matrix(at, op, instruction),
                Op::Image(op) => verdict.skips = self.texel_access(at, op, instruction),
                Op::Barrier(op) => self.barrier(at, op, instruction),
                Op::Service(Service::Overrun { writes }) => self.report_overrun(at, writes, &instruction.args),
                Op::Service(service) => self.heap_call(at, service, instruction, &mut verdict),
                _ => (verdict.skips, met_undefined) = self.access(at, instruction),
            }
        }
        if met_undefined || self.warp(at).taints.is_traced {
            self.trace(at);
            verdict.traces = self.warp(at).taints.is_traced;
        }
        if self.pulse.is_due {
            self.report_whereabouts(at);
        }
        self.strays += u32::from(verdict.skips != 0);
        verdict.gives_up = (self.strays > MOST_STRAYS).then_some("the launch is given up after a million bad accesses");
        verdict
    }

    fn after(&mut self, at: &Moment) {
        self.heap_allocated(at);
    }

    fn exchange(&mut self, parties: &[Moment]) -> bool {
        if let Some(instruction) = self.instruction(parties[0].site())
            && let Op::Collective(op) = instruction.op
        {
            self.collective(parties, op, instruction);
        }
        self.warp(&parties[0]).taints.is_traced
    }

    fn released(&mut self, block: Seat, barrier: u8, warps: u64) {
        self.release(self.block_of(block), barrier, warps);
    }

    fn cluster_released(&mut self, cluster: u32) {
        self.release_cluster(cluster);
    }

    fn faulted(&mut self, at: &Moment, lane: u32, kind: FaultKind, cause: &str) {
        self.has_faulted = true;
        if self.strays <= MOST_STRAYS {
            self.report_fault(at, lane, kind, cause);
        }
    }

    fn deadlocked(&mut self, stuck: &[Stuck]) {
        self.report_deadlock(stuck);
    }

    fn rest(&mut self) {
        self.pulse.beat();
        MutexGuard::bump(&mut self.state);
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        (0..if self.has_faulted { 0 } else { self.blocks.len() }).for_each(|block| self.check_visitors(block));
        if self.pulse.has_reported {
            self.state.ledger.reporter.running(None);
        }
        self.state.ledger.pass_on_counts();
    }
}
