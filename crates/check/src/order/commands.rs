//! The order that streams, events and the host's waits give to commands.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use warploom_ir::stage::{Invocation, PACKET_LANES};

use super::Clock;
use crate::spots::{Spot, Spots};
use crate::{Call, Thread, Trail};

/// A command's place among the others. A *chain* is a row of commands, each before the next.
#[derive(Clone, Debug)]
pub struct Issue {
    pub chain: u64,
    /// For each chain, how many of its commands are before this one or are this one.
    pub clock: Clock,
    /// Absent for a command that touches no memory.
    pub call: Option<Call>,
}

impl Issue {
    /// A key that is no chain's. Its time is the number of the latest wait for a word of memory that is before the
    /// command. Who wrote that word is not known, so all that had started by the end of the wait counts as before.
    pub const AWAITS: u64 = u64::MAX;
}

/// For each thread of a graphics stage's launch, in order.
pub type Invocations = Vec<Option<Invocation>>;

#[derive(Clone)]
pub(crate) struct Grid {
    /// In clusters, each of `cluster` blocks.
    pub clusters: [u32; 3],
    pub cluster: [u32; 3],
    pub block: [u32; 3],
    /// They are forgotten when the launch ends, as a frame has millions.
    pub invocations: Option<Weak<Invocations>>,
}

impl Grid {
    pub fn blocks_per_cluster(&self) -> u32 {
        self.cluster.iter().product()
    }

    /// A block's agent, less that of the launch's first.
    pub fn number_of(&self, block: [u32; 3], rank: u32) -> u64 {
        let [x, y, z] = [0, 1, 2].map(|axis| u64::from(block[axis] / self.cluster[axis]));
        let cluster = x + u64::from(self.clusters[0]) * (y + u64::from(self.clusters[1]) * z);
        cluster * u64::from(self.blocks_per_cluster()) + u64::from(rank)
    }

    fn thread(&self, number: u32, thread: u32) -> Option<Thread> {
        let cluster = Thread::unflatten((number / self.blocks_per_cluster()).into(), self.clusters);
        let within = Thread::unflatten((number % self.blocks_per_cluster()).into(), self.cluster);
        let block = [0, 1, 2].map(|axis| cluster[axis] * self.cluster[axis] + within[axis]);
        Some(self.thread_of(block, thread)).filter(|it| it.invocation.is_some() == self.invocations.is_some())
    }

    pub fn thread_of(&self, block: [u32; 3], thread: u32) -> Thread {
        let of = |all: Arc<Invocations>| *all.get((block[0] * PACKET_LANES + thread) as usize)?;
        let invocation = self.invocations.as_ref().and_then(Weak::upgrade).and_then(of);
        Thread { block, thread: Thread::unflatten(thread.into(), self.block), invocation }
    }
}

pub(crate) struct Started {
    agents: Range<u32>,
    chain: u64,
    number: u32,
    pub call: Spot,
    pub grid: Option<Grid>,
}

impl Started {
    fn is_before(&self, clock: &Clock) -> bool {
        clock.get(self.chain) >= self.number
    }
}

/// A running command's view of the others.
pub(crate) struct Outlook {
    pub agents: Range<u32>,
    pub call: Spot,
    /// All lower agents are before it.
    pub floor: u32,
    clock: Clock,
    /// The agents of the command that was last asked about, and the answer.
    last_asked: Cell<(u32, u32, bool)>,
}

#[derive(Default)]
pub(crate) struct Commands {
    started: Vec<Started>,
    /// Those that no later one is known to follow.
    loose_ends: Vec<usize>,
    /// The latest that followed all the earlier ones.
    latest_total: Option<usize>,
    /// For each wait for a word, the first agent after its end.
    awaits: FxHashMap<u32, u32>,
}

impl Commands {
    fn next_agent(&self) -> u32 {
        self.started.last().map_or(0, |last| last.agents.end)
    }

    /// `None` if agents' numbers have run out.
    pub fn start(&mut self, issue: &Issue, grid: Option<Grid>, spots: &mut Spots) -> Option<Outlook> {
        let sizes = grid.iter().flat_map(|grid| grid.clusters.into_iter().chain(grid.cluster));
        let count = sizes.into_iter().try_fold(1, u32::checked_mul)?;
        let (agents, clock) = (self.next_agent()..self.next_agent().checked_add(count)?, issue.clock.clone());

        self.loose_ends.retain(|&index| !self.started[index].is_before(&clock));
        let total = self.latest_total.map(|index| &self.started[index]).filter(|total| total.is_before(&clock));
        let awaited = self.awaits.get(&clock.get(Issue::AWAITS)).copied().unwrap_or(0);
        let mut floor = total.map_or(0, |total| total.agents.end).max(awaited);
        if self.loose_ends.is_empty() {
            (floor, self.latest_total) = (agents.start, Some(self.started.len()));
        }
        self.loose_ends.push(self.started.len());

        let call = spots.number(Trail::Host(issue.call.clone().unwrap_or_default()));
        let (chain, number) = (issue.chain, clock.get(issue.chain));
        self.started.push(Started { agents: agents.clone(), chain, number, call, grid });
        Some(Outlook { agents, call, floor, clock, last_asked: Cell::default() })
    }

    pub fn end_await(&mut self, issue: &Issue) {
        self.awaits.insert(issue.clock.get(Issue::AWAITS), self.next_agent());
    }

    pub fn of(&self, agent: u32) -> &Started {
        &self.started[self.started.partition_point(|command| command.agents.end <= agent)]
    }

    /// `None` for a command that runs no kernel, and for a graphics stage that has ended.
    pub fn thread(&self, agent: u32, thread: u32) -> Option<Thread> {
        let command = self.of(agent);
        command.grid.as_ref()?.thread(agent - command.agents.start, thread)
    }

    /// Whether another command's agent is before a running command.
    #[inline]
    pub fn is_before(&self, agent: u32, outlook: &Outlook) -> bool {
        match outlook.last_asked.get() {
            _ if agent < outlook.floor => true,
            (start, end, answer) if (start..end).contains(&agent) => answer,
            _ => {
                let command = self.of(agent);
                let answer = command.is_before(&outlook.clock);
                outlook.last_asked.set((command.agents.start, command.agents.end, answer));
                answer
            }
        }
    }
}
