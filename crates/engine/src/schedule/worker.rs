//! One host thread's work on a grid.
//!
//! It runs one cluster at a time, and reuses its storage for the next, so memory does not grow with the grid. Only
//! when a cluster waits for others does it take on more, up to what the chip would hold.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::cluster::Cluster;
use super::stall::{Census, Watch};
use super::{Helpers, Progress, report};
use crate::Fault;
use crate::execute::Core;
use crate::float_env::DefaultFloatEnv;
use crate::observe::Observer;
use crate::run::Run;

/// Waking a helper takes about as long as this many steps of a warp.
const STEPS_WORTH_HELP: u64 = 4096;
/// The rounds of spinning that give another host thread time to end the wait, before more clusters are taken on.
const PATIENCE: usize = 256;

/// A seed shuffles the grid in runs of at most this many clusters.
const SHUFFLED_RUN: u64 = 256;

/// What the workers of one launch count together.
#[derive(Default)]
struct Crew {
    census: Census,
    /// Resident clusters beyond each worker's first.
    extra_clusters: AtomicU64,
}

pub(crate) fn run_grid(run: &Run) {
    let crew = Crew::default();
    let work = |call_helpers: &dyn Fn(u64)| guarded(run, || Worker::new(run, &crew)?.work(call_helpers));
    run.machine.helpers.with_help(&|| work(&|_| ()), work);
}

pub(crate) fn observe_grid<'a>(run: &'a Run<'a>, observer: Box<dyn Observer + 'a>, seed: u64) {
    let crew = Crew::default();
    guarded(run, || {
        let mut worker = Worker::new(run, &crew)?;
        worker.core.show_to(observer, seed);
        worker.work(&|_| ())
    });
}

pub(crate) fn share_work(helpers: &Helpers, wanted: usize, job: &(dyn Fn() + Sync)) -> Result<(), Fault> {
    let has_panicked = AtomicBool::new(false);
    let work = || {
        let _environment = DefaultFloatEnv::enter();
        has_panicked.fetch_or(catch_unwind(AssertUnwindSafe(job)).is_err(), Relaxed);
    };
    helpers.with_help(&work, |call_helpers| {
        call_helpers(wanted as u64);
        work();
    });
    if has_panicked.into_inner() { Err(report::internal("work that was shared out panicked")) } else { Ok(()) }
}

fn guarded(run: &Run, work: impl FnOnce() -> Result<(), Fault>) {
    let _environment = DefaultFloatEnv::enter();
    let result = catch_unwind(AssertUnwindSafe(work));
    if let Err(fault) = result.unwrap_or_else(|_| Err(report::internal("the engine panicked"))) {
        run.fail(fault);
    }
}

struct Worker<'a> {
    core: Core<'a>,
    crew: &'a Crew,
    watch: Watch<'a>,
    claimed: Range<u64>,
    /// Clusters that start ahead of those, the last first.
    shuffled: Vec<u64>,
    /// The only resident cluster has just been admitted.
    is_fresh: bool,
    /// Oldest first.
    resident: Vec<Cluster>,
    spare: Vec<Cluster>,
}

impl<'a> Worker<'a> {
    fn new(run: &'a Run<'a>, crew: &'a Crew) -> Result<Self, Fault> {
        let core = Core::new(run).map_err(|trouble| report::internal(&trouble.cause))?;
        Ok(Self {
            core,
            crew,
            watch: crew.census.join(),
            claimed: 0..0,
            shuffled: Vec::new(),
            is_fresh: false,
            resident: Vec::new(),
            spare: Vec::new(),
        })
    }

    fn work(mut self, call_helpers: &dyn Fn(u64)) -> Result<(), Fault> {
        let run = self.core.run;
        let steps = run.unclaimed().saturating_mul(u64::from(run.blocks_per_cluster * run.warps_per_block));
        let steps = steps.saturating_mul(run.kernel.code.steps.len() as u64);
        if !self.admit()? {
            return Ok(());
        }
        if run.takes_help && (steps >= STEPS_WORTH_HELP || run.kernel.code.loops) {
            call_helpers(run.unclaimed());
        }
        let mut spun = 0;
        while !run.has_failed() {
            match self.pass()? {
                Progress::Done if !self.admit()? => break,
                Progress::Done => {}
                _ if run.host.is_cancelled() => break,
                Progress::Spinning if run.has_failed_assertion() => break,
                Progress::Spinning => {
                    spun += self.resident.len();
                    // Doubling keeps the cost linear when all of a large grid has to meet.
                    if spun >= PATIENCE && self.admit_more(self.resident.len())? {
                        spun = 0;
                    } else if spun >= PATIENCE && self.watch.is_deadlocked(&self.resident, run) {
                        return Err(report::deadlock(&mut self.core, &mut self.resident, Progress::Spinning));
                    }
                    continue;
                }
                Progress::Working | Progress::Blocked => {}
            }
            spun = 0;
            self.watch.saw_progress();
        }
        Ok(())
    }

    /// Gives each resident cluster its turn.
    fn pass(&mut self) -> Result<Progress, Fault> {
        let mut progress = Progress::Done;
        let (mut index, mut tireless) = (0, false);
        while index < self.resident.len() {
            let none = &mut (0..0);
            let following = if std::mem::take(&mut self.is_fresh) { &mut self.claimed } else { none };
            let own = self.resident[index].turn(&mut self.core, following)?;
            if let Some(observer) = self.core.observer() {
                observer.rest();
            }
            match own {
                Progress::Blocked => {
                    return Err(report::deadlock(&mut self.core, &mut self.resident[index..=index], own));
                }
                Progress::Done => {
                    self.spare.push(self.resident.remove(index));
                    if !self.resident.is_empty() {
                        self.crew.extra_clusters.fetch_sub(1, Relaxed);
                        progress = Progress::Working;
                    }
                    continue;
                }
                Progress::Working => tireless = true,
                Progress::Spinning => {}
            }
            progress = progress.max(own);
            index += 1;
        }
        if tireless {
            self.admit_more(1)?;
        }
        Ok(if self.resident.is_empty() { Progress::Done } else { progress })
    }

    fn next_cluster(&mut self) -> Option<u64> {
        let run = self.core.run;
        if let Some(chance) = self.core.chance() {
            // Blocks may wait for earlier ones, so no more are shuffled than the chip holds at once.
            if self.shuffled.is_empty() {
                self.shuffled.extend(run.claim_up_to(SHUFFLED_RUN.min(run.resident_clusters())));
                chance.shuffle(&mut self.shuffled);
            }
            return self.shuffled.pop();
        }
        if self.claimed.is_empty() {
            self.claimed = run.claim();
        }
        self.claimed.next()
    }

    /// Starts the next cluster, if there is one.
    fn admit(&mut self) -> Result<bool, Fault> {
        let Some(index) = self.next_cluster() else { return Ok(false) };
        let mut cluster = self.spare.pop().unwrap_or_else(|| Cluster::new(self.core.run, self.resident.len() as u32));
        cluster.start(&mut self.core, index)?;
        self.is_fresh = self.resident.is_empty();
        self.resident.push(cluster);
        Ok(true)
    }

    /// Starts up to `count` clusters beside the resident ones, and says whether it could start any.
    fn admit_more(&mut self, count: usize) -> Result<bool, Fault> {
        let (before, extra) = (self.resident.len(), &self.crew.extra_clusters);
        while self.resident.len() < before + count
            && extra.load(Relaxed) + 1 < self.core.run.resident_clusters()
            && self.admit()?
        {
            extra.fetch_add(1, Relaxed);
        }
        Ok(self.resident.len() > before)
    }
}
