//! Which commands are unfinished, and what each waits for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_check::Issue;

use super::precedence::Precedence;
use super::timeline::Timeline;
use crate::{Batch, Command, Context, Draw};

/// A stream's submitter may be ahead of it by between one and two times this many commands.
const STRIDE: u32 = 4096;

/// Commands are numbered in the order of their submission, and wait only for lower numbers.
pub(crate) type Ticket = u64;
pub(super) type Tickets = SmallVec<[Ticket; 4]>;

/// How a stream is ordered against the others of its context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Rank {
    /// Every stream waits for it.
    Gate,
    Main,
    Blocking,
    Independent,
    /// It waits for every stream.
    Trailing,
}

impl Rank {
    pub(super) const ALL: [Self; 5] = [Self::Gate, Self::Main, Self::Blocking, Self::Independent, Self::Trailing];
}

/// A stream, as the scheduler knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lane {
    pub context: u64,
    pub rank: Rank,
    pub stream: u64,
}

impl Lane {
    /// Whether a command here waits for all the earlier ones in `other`.
    pub(super) fn follows(self, other: Lane) -> bool {
        self == other || self.others_followed().contains(&other)
    }

    pub(super) fn others_followed(self) -> RangeInclusive<Lane> {
        let last = match self.rank {
            Rank::Gate | Rank::Independent => Rank::Gate,
            Rank::Blocking => Rank::Main,
            Rank::Main => Rank::Blocking,
            Rank::Trailing => Rank::Independent,
        };
        Lane { rank: Rank::Gate, stream: 0, ..self }..=Lane { rank: last, stream: u64::MAX, ..self }
    }
}

/// Enough draws to keep all threads busy, and few enough to stay in the host's cache.
const MOST_OVERLAPPING: usize = 256;

pub(super) struct Task {
    /// Taken when it starts.
    pub work: Option<(Context, Command)>,
    pub lane: Lane,
    /// It is part of a batch, so it need not follow the tasks before it.
    pub in_batch: bool,
    /// A host thread sleeps until it is finished.
    pub awaited: bool,
    /// On a timeline: the cycle before which it cannot start, and once it is ready, that of its end.
    pub cycle: u64,
    /// On a checked device.
    pub issue: Option<Box<Issue>>,
    blockers: u32,
    followers: SmallVec<[Ticket; 2]>,
}

/// The end of a lane that has unfinished tasks.
#[derive(Default)]
struct Tail {
    last: Ticket,
    /// The task that ended the previous stride, and how many have come since.
    milestone: Ticket,
    since_milestone: u32,
}

#[derive(Default)]
pub(super) struct Tasks {
    pub unfinished: FxHashMap<Ticket, Task>,
    /// Those that could start and have not.
    pub ready: BTreeSet<Ticket>,
    pub last_ticket: Ticket,
    /// If there is one, a task takes its simulated time between its blockers' end and being ready.
    pub timeline: Option<Timeline>,
    /// On a checked device.
    pub precedence: Option<Precedence>,
    tails: BTreeMap<Lane, Tail>,
}

impl Tasks {
    /// What a new command in this lane would wait for.
    pub fn ahead_of(&self, lane: Lane) -> Tickets {
        let others = self.tails.range(lane.others_followed()).filter(|(other, _)| **other != lane);
        others.chain(self.tails.get_key_value(&lane)).map(|(_, tail)| tail.last).collect()
    }

    /// What synchronising with a lane waits for. The context's own lanes speak for those that they follow.
    pub fn outstanding(&self, lane: Lane) -> Tickets {
        match lane.rank {
            Rank::Blocking | Rank::Independent => self.tails.get(&lane).map(|tail| tail.last).into_iter().collect(),
            Rank::Gate | Rank::Main | Rank::Trailing => self.ahead_of(lane),
        }
    }

    pub fn all_tails(&self) -> Tickets {
        self.tails.values().map(|tail| tail.last).collect()
    }

    /// Returns an earlier task that the submitter should wait for, lest the queue grow without bound.
    pub fn append(&mut self, context: &Context, lane: Lane, command: Command, is_new_call: bool) -> Option<Ticket> {
        self.timeline.iter_mut().filter(|_| is_new_call).for_each(Timeline::note_call);
        let ticket = self.insert(context, lane, command, self.ahead_of(lane), false);
        self.extend_tail(lane, ticket, 1)
    }

    /// As [`Tasks::append`]. One more task joins the batch's branches.
    pub fn append_batch(&mut self, context: &Context, lane: Lane, batch: Batch) -> Option<Ticket> {
        self.timeline.iter_mut().for_each(Timeline::note_call);
        let ahead = self.ahead_of(lane);
        let first = self.last_ticket + 1;
        let count = batch.steps.len() as u32;
        for (command, after) in batch.steps {
            let after =
                if after.is_empty() { ahead.clone() } else { after.iter().map(|step| first + step.0 as u64).collect() };
            self.insert(context, lane, command, after, true);
        }
        let ends = (first..=self.last_ticket).filter(|ticket| self.unfinished[ticket].followers.is_empty());
        let join = self.insert(context, lane, Command::Nothing, ends.chain(ahead).collect(), false);
        self.extend_tail(lane, join, count + 1)
    }

    /// Returns whether a host thread sleeps on the task.
    pub fn finish(&mut self, ticket: Ticket) -> bool {
        let task = self.unfinished.remove(&ticket).expect("a task finishes once");
        for follower in task.followers {
            let next = self.unfinished.get_mut(&follower).expect("it has not started");
            next.cycle = next.cycle.max(task.cycle);
            next.blockers -= 1;
            if next.blockers == 0 {
                self.unblock(follower);
            }
        }
        if self.tails[&task.lane].last == ticket {
            self.tails.remove(&task.lane);
        }
        task.awaited
    }

    fn insert(
        &mut self,
        context: &Context,
        lane: Lane,
        command: Command,
        mut after: Tickets,
        in_batch: bool,
    ) -> Ticket {
        self.last_ticket += 1;
        let ticket = self.last_ticket;
        match &command {
            Command::Record(event) => event.submitted(ticket),
            Command::Wait(event) => after.extend(event.ticket()),
            _ => {}
        }
        let issue = self.precedence.as_mut().map(|precedence| {
            let steps = after.iter().filter_map(|ticket| self.unfinished.get(ticket)).filter(|task| task.in_batch);
            let steps: Vec<_> = steps.filter_map(|task| task.issue.as_deref()).collect();
            Box::new(precedence.issue(lane, &command, &steps, in_batch))
        });
        let mut blockers = 0;
        for earlier in after {
            if let Some(blocker) = self.unfinished.get_mut(&earlier) {
                blocker.followers.push(ticket);
                blockers += 1;
            }
        }
        let cycle = self.timeline.as_mut().map_or(0, |timeline| timeline.note_submission(ticket, &command));
        // What only keeps something alive has no need of simulated time, and should not keep it for longer than it must.
        if blockers == 0 && matches!(command, Command::Hold(_)) {
            self.ready.insert(ticket);
        } else if blockers == 0 {
            self.unblock(ticket);
        }
        let work = Some((context.clone(), command));
        let task = Task { work, lane, in_batch, awaited: false, cycle, issue, blockers, followers: SmallVec::new() };
        self.unfinished.insert(ticket, task);
        ticket
    }

    /// The task after one in its lane, if it waits for nothing else.
    pub fn next_in_line(&self, ticket: Ticket) -> Option<Ticket> {
        let task = &self.unfinished[&ticket];
        let is_next = |next: &Task| next.lane == task.lane && next.blockers == 1 && !next.in_batch;
        task.followers.iter().copied().find(|follower| is_next(&self.unfinished[follower]))
    }

    /// Takes the draws that may overlap with a task's, and leaves their tasks nothing to do. A checker or a timeline
    /// needs each by itself.
    pub fn take_overlapping(&mut self, mut ticket: Ticket, command: &Command) -> Vec<Arc<Draw>> {
        let mut taken = Vec::new();
        let (Command::Draw(first), None, None) = (command, &self.timeline, &self.precedence) else { return taken };
        while taken.len() < MOST_OVERLAPPING
            && let Some(next) = self.next_in_line(ticket)
            && let Some((_, command)) = self.unfinished.get_mut(&next).and_then(|task| task.work.as_mut())
            && let Command::Draw(draw) = command
            && first.may_overlap(draw)
        {
            taken.push(Arc::clone(draw));
            (*command, ticket) = (Command::Nothing, next);
        }
        taken
    }

    /// Makes ready all that only the timeline holds up.
    pub fn forget_timeline(&mut self) {
        self.timeline = None;
        let unblocked = self.unfinished.iter().filter(|(_, task)| task.blockers == 0 && task.work.is_some());
        self.ready.extend(unblocked.map(|(ticket, _)| ticket));
    }

    fn unblock(&mut self, ticket: Ticket) {
        match &mut self.timeline {
            Some(timeline) => timeline.unblocked.push(ticket),
            None => _ = self.ready.insert(ticket),
        }
    }

    fn extend_tail(&mut self, lane: Lane, ticket: Ticket, added: u32) -> Option<Ticket> {
        let tail = self.tails.entry(lane).or_default();
        tail.last = ticket;
        tail.since_milestone += added;
        (tail.since_milestone >= STRIDE).then(|| {
            tail.since_milestone = 0;
            std::mem::replace(&mut tail.milestone, ticket)
        })
    }
}
