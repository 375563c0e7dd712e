//! A launch whose warps move only when they are told to, an instruction at a time.
//!
//! Whoever steps it decides which warp goes next and where blocks run. The steps are the same as in a launch that
//! just runs.

mod journal;
mod probe;

use std::sync::Arc;
use std::time::Duration;

use crate::bulk::Plan;
use crate::code::Step;
use crate::execute::{Core, Group, Stop};
use crate::float_env::DefaultFloatEnv;
use crate::run::Run;
use crate::schedule::{Cluster, Progress, report};
use crate::{Fault, Host, Kernel, Launch, Machine};
pub use journal::Journal;
use probe::Probe;

/// The first step of an instruction. `index` is its place in the block; the terminator's is after the last.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub step: u32,
    pub routine: usize,
    pub block: usize,
    pub index: usize,
}

impl Kernel {
    /// In the order of the bodies' instructions. Only a kernel from [`Kernel::with_bodies`] has any.
    pub fn sites(&self) -> &[Site] {
        &self.code.sites
    }
}

/// A resident block. Its cluster's number is given out again once the cluster has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockId {
    pub cluster: u32,
    pub rank: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WarpId {
    pub block: BlockId,
    pub index: u16,
}

/// Where a warp has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    At {
        step: u32,
        lanes: u64,
        /// The steps before this one have been taken already, if the grid is [`Grid::running_ahead`].
        done_until: u32,
    },
    /// It has met a barrier, and may go on when [`Grid::runnable`] names it.
    Held,
    Exited,
}

/// Each lane's address within its space, and for each space the lanes that go there.
pub struct Accesses {
    pub addresses: [u64; 64],
    pub global: u64,
    pub shared: u64,
    pub local: u64,
    /// Constants and parameters.
    pub constant: u64,
    /// It is meant to meet other threads' accesses, as an atomic or a volatile one is.
    pub is_ordered: bool,
}

impl Default for Accesses {
    fn default() -> Self {
        Self { addresses: [0; 64], global: 0, shared: 0, local: 0, constant: 0, is_ordered: false }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Footing([usize; 2]);

impl Footing {
    #[inline]
    pub fn prefetch(self) {
        crate::prefetch(self.0[0], 128);
        crate::prefetch(self.0[1], size_of::<crate::execute::Warp>());
    }
}

#[derive(Clone)]
pub struct Inputs {
    pub machine: Arc<Machine>,
    pub kernel: Arc<Kernel>,
    pub launch: Launch,
    pub host: Arc<dyn Host + Send>,
}

impl Inputs {
    /// With nothing that it prints passed on.
    #[must_use]
    pub fn muted(self) -> Self {
        Self { host: Arc::new(Muted(self.host)), ..self }
    }

    /// With the number that the grid would get as it starts, so that all its parts and repetitions have the same.
    #[must_use]
    pub fn numbered(mut self) -> Self {
        self.launch.grid_id.get_or_insert_with(|| self.machine.next_grid_id());
        self
    }
}

struct Muted(Arc<dyn Host + Send>);

impl Host for Muted {
    fn print(&self, _: &[u8]) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    fn others_may_write(&self) -> bool {
        self.0.others_may_write()
    }
}

self_cell::self_cell!(
    struct OwnedRun {
        owner: Inputs,
        #[covariant]
        dependent: Run,
    }
);

self_cell::self_cell!(
    struct OwnedCore {
        owner: OwnedRun,
        #[covariant]
        dependent: Core,
    }
);

/// Its methods are to be called inside [`with_device_arithmetic`].
pub struct Grid {
    core: OwnedCore,
    clusters: Vec<Cluster>,
    ended: Vec<u32>,
    /// The clusters whose barrier has completed since anyone asked.
    released: Vec<u32>,
    probe: Option<Probe>,
    /// For each step, the last pause that only arithmetic parts from it. Empty unless it runs ahead.
    reaches: Box<[u32]>,
}

// SAFETY: the core's pointers lead into the grid's own storage and the machine's memory, and nothing in them belongs
// to a thread.
unsafe impl Send for Grid {}

/// Runs `work` with the host's rounding and flushing set as the engine needs them.
pub fn with_device_arithmetic<T>(work: impl FnOnce() -> T) -> T {
    let _environment = DefaultFloatEnv::enter();
    work()
}

impl Grid {
    /// Warps pause ahead of each of the steps that `pauses` names.
    pub fn new(inputs: Inputs, pauses: impl IntoIterator<Item = u32>) -> Result<Self, Fault> {
        let mut marks: Box<[bool]> = vec![false; inputs.kernel.code.steps.len()].into();
        pauses.into_iter().for_each(|step| marks[step as usize] = true);
        let run =
            OwnedRun::new(inputs, |inputs| Run::new(&inputs.machine, &inputs.kernel, &inputs.launch, &*inputs.host));
        let core = OwnedCore::try_new(run, |run| Core::new(run.borrow_dependent()));
        let mut core = core.map_err(|trouble| report::internal(&trouble.cause))?;
        core.with_dependent_mut(|_, core| {
            core.stepping.pauses = marks;
            core.stepping.texels = Some(Default::default());
        });
        Ok(Self {
            core,
            clusters: Vec::new(),
            ended: Vec::new(),
            released: Vec::new(),
            probe: None,
            reaches: Box::default(),
        })
    }

    fn run(&self) -> &Run<'_> {
        self.core.borrow_dependent().run
    }

    /// From now on it notes what it overwrites in global memory, which makes its stores slower. For a new grid.
    pub fn keep_journal(&mut self) {
        self.core.with_dependent_mut(|_, core| core.stepping.journal = Some(Journal::default()));
    }

    pub fn take_journal(&mut self) -> Journal {
        self.core.with_dependent_mut(|_, core| core.stepping.journal.take()).unwrap_or_default()
    }

    /// What would run the same launch again, with nothing that it prints passed on.
    pub fn repetition(&self) -> Inputs {
        let mut inputs = self.core.borrow_owner().borrow_owner().clone();
        inputs.launch.grid_id = Some(self.run().grid_id);
        inputs.muted()
    }

    /// Leaves out all clusters but so many first ones.
    pub fn cut_short(&mut self, clusters: u64) {
        self.run().cut_short(clusters);
    }

    pub fn unstarted_clusters(&self) -> u64 {
        self.run().unclaimed()
    }

    /// Starts the grid's next cluster, with each block on that SM, and returns its number. Without clusters, each
    /// block is one.
    pub fn start_cluster(&mut self, sms: &[u32]) -> Result<u32, Fault> {
        let (number, index) = self.claim_cluster();
        self.start_claimed(number, index, sms).map(|()| number)
    }

    /// The first half of that. Gives the cluster's number, and its place in the grid.
    pub fn claim_cluster(&mut self) -> (u32, u64) {
        let number = self.ended.pop().unwrap_or_else(|| {
            self.clusters.push(Cluster::default());
            self.clusters.len() as u32 - 1
        });
        (number, self.run().claim_up_to(1).start)
    }

    pub fn start_claimed(&mut self, number: u32, index: u64, sms: &[u32]) -> Result<(), Fault> {
        self.probe = None;
        let cluster = &mut self.clusters[number as usize];
        if cluster.blocks.is_empty() {
            *cluster = Cluster::new(self.core.borrow_dependent().run, number);
        }
        cluster.blocks.iter_mut().zip(sms).for_each(|(block, &sm)| block.sm = Some(sm));
        self.core.with_dependent_mut(|_, core| cluster.start(core, index))
    }

    /// Moves a cluster to another grid of the same launch, which may be stepped on another host thread.
    pub fn hand_cluster_to(&mut self, other: &mut Self, number: u32) {
        let number = number as usize;
        other.clusters.resize_with(other.clusters.len().max(number + 1), Cluster::default);
        other.clusters[number] = std::mem::take(&mut self.clusters[number]);
    }

    /// Takes back all the clusters that such a grid has.
    pub fn absorb(&mut self, other: Self) {
        let pairs = self.clusters.iter_mut().zip(other.clusters);
        pairs.filter(|(_, other)| !other.blocks.is_empty()).for_each(|(own, other)| *own = other);
        self.probe = None;
    }

    /// Where the host keeps a warp's state, to be prefetched.
    pub fn footing(&self, id: WarpId) -> Footing {
        let cluster = &self.clusters[id.block.cluster as usize];
        let block = &cluster.blocks[usize::from(id.block.rank)];
        Footing([std::ptr::from_ref(block).addr(), std::ptr::from_ref(&block.warps[usize::from(id.index)]).addr()])
    }

    /// Gives up a cluster whose warps have all exited.
    pub fn end_cluster(&mut self, cluster: u32) {
        self.ended.push(cluster);
    }

    /// The warps of a block that no barrier holds, as a mask.
    pub fn runnable(&self, block: BlockId) -> u64 {
        self.clusters[block.cluster as usize].blocks[usize::from(block.rank)].runnable
    }

    pub fn sms_of(&self, cluster: u32) -> Vec<u32> {
        self.clusters[cluster as usize].blocks.iter().filter_map(|block| block.sm).collect()
    }

    /// A cluster whose barrier has let warps go, perhaps in other blocks than the one that was stepped.
    pub fn take_released_cluster(&mut self) -> Option<u32> {
        self.released.pop()
    }

    /// The addresses that a warp will access at the step at which it has paused. At a sleep, the
    /// nanoseconds stand in their place.
    #[inline]
    pub fn preview(&mut self, warp: WarpId, step: u32, into: &mut Accesses) {
        let Cluster { blocks, shared, .. } = &mut self.clusters[warp.block.cluster as usize];
        let block = &mut blocks[usize::from(warp.block.rank)];
        self.core.with_dependent_mut(|_, core| {
            block.enter(core, shared);
            core.preview(&mut block.warps[usize::from(warp.index)], step, into);
        });
    }

    /// Exchanges `texels`, which is emptied, for the addresses that textures and surfaces have touched since the last call.
    pub fn take_texels(&mut self, texels: &mut Vec<u64>) {
        texels.clear();
        self.core.with_dependent_mut(|_, core| {
            core.stepping.texels.iter_mut().for_each(|touched| std::mem::swap(touched.get_mut(), texels));
        });
    }

    /// From now on a bulk copy tells its mbarriers only at [`Grid::complete`].
    #[must_use]
    pub fn holding_bulk_copies(mut self) -> Self {
        self.core.with_dependent_mut(|_, core| core.stepping.bulk_copies = Some(Vec::new()));
        self
    }

    /// From now on a warp that pauses at arithmetic goes on through it, which only its own registers show. Whoever steps
    /// it passes those pauses without the grid.
    #[must_use]
    pub fn running_ahead(mut self) -> Self {
        let (steps, pauses) = (&self.run().kernel.code.steps, &self.core.borrow_dependent().stepping.pauses);
        let mut reaches = vec![0; steps.len() + 1];
        for step in (0..steps.len()).rev() {
            let further = if matches!(steps[step], Step::Row { .. }) { reaches[step + 1] } else { 0 };
            reaches[step] = further.max(if pauses[step] { step as u32 } else { 0 });
        }
        self.reaches = reaches.into();
        self
    }

    /// Those since the last call.
    pub fn take_bulk_copies(&mut self) -> Vec<Plan> {
        self.core
            .with_dependent_mut(|_, core| core.stepping.bulk_copies.as_mut().map(std::mem::take))
            .unwrap_or_default()
    }

    /// A copy that a warp started at that step has arrived. The warp's cluster must not have ended.
    pub fn complete(&mut self, id: WarpId, step: u32, plan: &Plan) -> Result<(), Fault> {
        self.probe = None;
        let Cluster { blocks, shared, .. } = &mut self.clusters[id.block.cluster as usize];
        let block = &mut blocks[usize::from(id.block.rank)];
        self.core.with_dependent_mut(|_, core| {
            block.enter(core, shared);
            let warp = &mut block.warps[usize::from(id.index)];
            core.signal_bytes(warp, 0, plan)
                .map_err(|trouble| report::fault(core, warp, Group { pc: step, ..Group::default() }, &trouble))
        })
    }

    /// Runs a warp to its next pause. `from` is the step at which it has paused, unless it is new or was held.
    #[inline]
    pub fn advance(&mut self, id: WarpId, from: Option<u32>, cycle: u64) -> Result<Next, Fault> {
        let cluster = &mut self.clusters[id.block.cluster as usize];
        let (next, arrived) = self.core.with_dependent_mut(|_, core| {
            let block = &mut cluster.blocks[usize::from(id.block.rank)];
            block.enter(core, &mut cluster.shared);
            (core.stepping.pass, core.stepping.cycle) = (from, Some(cycle));
            let warp = &mut block.warps[usize::from(id.index)];
            let stop = loop {
                match core.step_warp(warp).map_err(|(group, trouble)| report::fault(core, warp, group, &trouble))? {
                    Stop::Spinning | Stop::Preempted => {}
                    stop => break stop,
                }
            };
            let arrived = warp.arrived_in_cluster != 0;
            if let (Stop::Paused, Some(&group)) = (stop, warp.ready.last()) {
                if from.is_some_and(|from| group.pc <= from) {
                    self.probe.take_if(|probe| probe.shows_progress(id, warp));
                }
                let reach = self.reaches.get(group.pc as usize).copied().filter(|&reach| reach > group.pc);
                let done_until = reach.filter(|&reach| core.run_rows(warp, reach)).unwrap_or(0);
                return Ok((Next::At { step: group.pc, lanes: group.lanes, done_until }, arrived));
            }
            block.settle(core, id.index.into(), stop);
            Ok((if matches!(stop, Stop::Exited) { Next::Exited } else { Next::Held }, arrived))
        })?;
        if arrived || !matches!(next, Next::At { .. }) {
            self.settle_cluster(id.block.cluster, next)?;
        }
        Ok(next)
    }

    fn settle_cluster(&mut self, number: u32, next: Next) -> Result<(), Fault> {
        let cluster = &mut self.clusters[number as usize];
        if next == Next::Exited {
            self.probe = None;
        }
        if cluster.blocks.iter().all(|block| block.live == 0) {
            return Ok(());
        }
        if cluster.pass_barrier() {
            self.released.push(number);
        }
        if cluster.blocks.iter().any(|block| block.runnable != 0) {
            return Ok(());
        }
        let cluster = std::slice::from_mut(cluster);
        Err(self.core.with_dependent_mut(|_, core| report::deadlock(core, cluster, Progress::Blocked)))
    }

    /// For how long, by the host's clock, every warp that can run has only gone through states that it was in before.
    /// Asking starts the search for that, which stops by itself when a warp gets anywhere.
    pub fn stuck_for(&mut self) -> Option<Duration> {
        self.probe.get_or_insert_default().stuck_for(&self.clusters)
    }

    /// Whether that search is going on.
    pub fn is_probed(&self) -> bool {
        self.probe.is_some()
    }

    /// Says what the warps of a grid that is stuck wait for.
    pub fn deadlock(&mut self) -> Fault {
        self.core.with_dependent_mut(|_, core| report::deadlock(core, &mut self.clusters, Progress::Spinning))
    }

    /// Whether going on is pointless, because of failed assertions or another launch's fault.
    pub fn is_cancelled(&self) -> bool {
        self.run().has_failed() || self.run().host.is_cancelled()
    }

    /// Passes on what the kernel has printed so far, and its failed assertions.
    pub fn flush(&self) -> Result<(), Fault> {
        self.run().finish()
    }

    /// Passes on what the kernel printed. `fault` is what ended it early, if anything did.
    pub fn finish(self, fault: Option<Fault>) -> Result<(), Fault> {
        fault.into_iter().for_each(|fault| self.run().fail(fault));
        self.run().finish()
    }
}
