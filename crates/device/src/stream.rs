//! A queue of commands that run in order, while the host goes on.

use crate::scheduler::{Lane, Scheduler};
use crate::{Batch, Command, Context, Result, Transfer};

/// A copy from the program's own memory into a busy stream is set aside up to this size, and waited for above it.
const MOST_STAGED_BYTES: u64 = 4 << 20;

/// Dropping it leaves its commands to finish.
#[derive(Clone)]
pub struct Stream {
    context: Context,
    lane: Lane,
}

impl Stream {
    pub(crate) fn new(context: &Context, lane: Lane) -> Self {
        Self { context: context.clone(), lane }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Never used for another stream in this process.
    pub fn id(&self) -> u64 {
        self.lane.stream
    }

    /// Returns at once, unless thousands of commands are queued here already.
    pub fn submit(&self, command: Command) {
        self.submit_all([command]);
    }

    /// Submits commands in order, for the simulated price of one call.
    pub fn submit_all(&self, commands: impl IntoIterator<Item = Command>) {
        for (index, command) in commands.into_iter().enumerate() {
            self.scheduler().submit(&self.context, self.lane, command, index == 0);
        }
    }

    /// The whole batch takes the place of one command.
    pub fn submit_batch(&self, batch: Batch) {
        self.scheduler().submit_batch(&self.context, self.lane, batch);
    }

    /// Submits a command and waits for it.
    pub fn run(&self, command: Command) -> Result {
        self.scheduler().run(&self.context, self.lane, command, true);
        self.context.catch_up()
    }

    /// Submits a copy, and returns once it has no more need of pageable memory.
    pub fn copy(&self, transfer: Transfer) -> Result {
        if transfer.target().is_pageable() {
            return self.run(Command::Copy(transfer.into()));
        }
        if !transfer.source().is_pageable() {
            self.submit(Command::Copy(transfer.into()));
        } else if transfer.bytes() <= MOST_STAGED_BYTES && self.scheduler().would_wait(self.lane) {
            self.submit(Command::Copy(transfer.staged(self.context.device())?.into()));
        } else {
            self.scheduler().run(&self.context, self.lane, Command::Copy(transfer.into()), false);
            self.context.catch_up()?;
        }
        Ok(())
    }

    /// Waits for its commands, and in the main stream also for those of the blocking streams.
    pub fn synchronize(&self) -> Result {
        self.scheduler().wait_for_lane(self.lane);
        self.context.catch_up()
    }

    /// Whether [`Stream::synchronize`] would have nothing to wait for.
    pub fn is_idle(&self) -> Result<bool> {
        if self.scheduler().is_busy(self.lane) {
            return Ok(false);
        }
        self.context.catch_up().map(|()| true)
    }

    fn scheduler(&self) -> &std::sync::Arc<Scheduler> {
        self.context.device().scheduler()
    }
}
