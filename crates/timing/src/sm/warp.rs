//! What an SM keeps for each warp.

use std::collections::VecDeque;

use warploom_engine::stepping::{Footing, Next, WarpId};

use super::Outcome;
use super::paths::Paths;
use super::port::Fill;
use super::watch::Tracer;
use crate::front::Running;
use crate::profile::{State, Tally};
use crate::program::Delay;

/// When a name's value is there, and what waiting for it counts as.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Ready(u64);

impl Ready {
    /// A load will write it, at a time that is not known yet.
    pub const PENDING: Self = Self(u64::MAX);

    pub fn new(cycle: u64, delay: Delay) -> Self {
        Self(cycle << 2 | delay as u64)
    }

    pub fn cycle(self) -> u64 {
        self.0 >> 2
    }

    /// As an index of [`Delay::STATES`].
    pub fn delay(self) -> usize {
        (self.0 & 3) as usize
    }
}

/// Why a warp is not with its scheduler.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Absence {
    #[default]
    None,
    /// It needs the result of a load whose time is not known yet.
    Operand,
    /// It has exited, and has such loads.
    Draining,
}

/// The work since the last commit, and the groups before.
#[derive(Default)]
pub(super) struct Groups {
    open: Fill,
    closed: VecDeque<Fill>,
}

impl Groups {
    pub fn add(&mut self, fill: Fill) {
        self.open = self.open.and(fill);
    }

    pub fn commit(&mut self) {
        self.closed.push_back(std::mem::take(&mut self.open));
    }

    /// Takes all groups but the latest.
    pub fn all_but(&mut self, pending: u32) -> Fill {
        self.closed.drain(..self.closed.len().saturating_sub(pending as usize)).fold(Fill::default(), Fill::and)
    }
}

/// What every instruction uses comes first.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Warp {
    /// The instruction that it issues next, and the end of that one's expansion.
    pub address: u32,
    pub end: u32,
    /// The engine's step for that expansion.
    pub step: u32,
    /// The engine has taken the steps before this one already.
    pub done_until: u32,
    /// The lines of code that it has fetched end here, and start one line earlier.
    pub fetched_until: u32,
    /// None for a guarded instruction that the warp's path steps over.
    pub lanes: u64,
    /// The lanes at its last instruction that had no guard.
    pub path_lanes: u64,
    /// Where the engine stands, if that is past the expansion. `None` after a barrier: the engine has to be asked.
    pub next: Option<Next>,
    /// Its cycles before this one have been given a state.
    pub since: u64,
    /// For how long its unit had been closed, in all, when it became ready.
    pub closed_before: u64,
    pub scoreboard: Vec<Ready>,
    pub id: WarpId,
    pub launch: u16,
    /// In the SM's table.
    pub block: u16,
    pub scheduler: u8,
    /// Among its scheduler's warps.
    pub seat: u8,
    pub absence: Absence,
    pub has_parameters: bool,
    /// Its loads whose time is not known yet.
    pub pending_loads: u32,
    /// When the last of the others ends, and its last store has passed the L1.
    pub accesses_end: u64,
    pub tracer: Option<Box<Tracer>>,
    pub footing: Footing,
    pub paths: Paths,
    /// By `Background`.
    pub background: [Groups; 3],
}

impl Warp {
    pub fn new(scheduler: u32, seat: u32) -> Self {
        Self { scheduler: scheduler as u8, seat: seat as u8, ..Self::default() }
    }

    /// Gives a state to its cycles before `until` that have none yet.
    #[inline]
    pub fn spend(&mut self, tally: &mut Tally, state: State, until: u64) {
        if until > self.since {
            tally.states[state] += until - self.since;
            if let Some(tracer) = &mut self.tracer {
                tracer.note(until - self.since, state, self.lanes, self.address);
            }
            self.since = until;
        }
    }

    /// Has the engine carry out its present instruction. Gives where it has stopped, if it has.
    #[inline(always)]
    pub fn take_step(&mut self, running: &mut Running, now: u64) -> Outcome<Option<Next>> {
        if self.step < self.done_until {
            let step = running.program.next_pauses[self.step as usize];
            self.next = Some(Next::At { step, lanes: self.lanes, done_until: self.done_until });
            return Ok(None);
        }
        self.next = Some(running.grid.advance(self.id, Some(self.step), now).map_err(|fault| (self.launch, fault))?);
        Ok(self.next.take_if(|next| !matches!(next, Next::At { .. })))
    }
}
