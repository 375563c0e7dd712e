//! The host threads that help with launches.

use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

type Job<'a> = &'a (dyn Fn() + Sync);

/// The threads start when they are first called on.
pub(crate) struct Helpers {
    count: usize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Helpers {
    pub fn new(count: usize) -> Self {
        Self { count, pool: OnceLock::new() }
    }

    /// Runs `own`, which gets a function that asks up to that many helpers to run `job`. It then waits for those that
    /// have begun, but not for the rest: they may be held up in another launch, which may be waiting for this one.
    pub fn with_help(&self, job: Job<'_>, own: impl FnOnce(&dyn Fn(u64))) {
        struct Withdraw(Arc<RwLock<Option<Job<'static>>>>);
        impl Drop for Withdraw {
            fn drop(&mut self) {
                *self.0.write() = None;
            }
        }
        // SAFETY: a helper uses the job only under the read lock, and the job is withdrawn before its borrow ends.
        let offer = Withdraw(Arc::new(RwLock::new(Some(unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) }))));
        own(&|wanted| {
            for _ in 0..wanted.min(self.count as u64) {
                let offer = Arc::clone(&offer.0);
                // Without threads the launch is slower, and no less right.
                self.pool().inspect(|pool| pool.spawn(move || offer.read().map_or((), |job| job())));
            }
        });
    }

    /// Has a helper run the job once one is idle. With no helpers, it is never run.
    pub fn start(&self, job: impl FnOnce() + Send + 'static) {
        if let Some(pool) = (self.count > 0).then(|| self.pool()).flatten() {
            pool.spawn(job);
        }
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start =
            || ThreadPoolBuilder::new().num_threads(self.count).thread_name(|_| "warploom-blocks".into()).build().ok();
        self.pool.get_or_init(start).as_ref()
    }
}
