//! An SM's way to the interconnect: requests leave in order, so many may be under way, and data comes back in order.

use std::collections::VecDeque;

use warploom_chip::Chip;

use super::NEVER;
use crate::address::sector_count;
use crate::memory::{Purpose, Request, sector_time};
use crate::profile::State;
use crate::server::{Busy, Server};

/// When data is there: not before `cycle`, nor before the answer to a request. Those are numbered from 1; 0 is none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fill {
    pub cycle: u64,
    pub request: u64,
}

impl Fill {
    pub fn at(cycle: u64) -> Self {
        Self { cycle, request: 0 }
    }

    pub fn and(self, other: Self) -> Self {
        Self { cycle: self.cycle.max(other.cycle), request: self.request.max(other.request) }
    }
}

/// What has to be told of a fill once its cycle is known.
#[derive(Clone, Copy)]
pub(super) enum Waiter {
    /// The names that the instruction at this address writes.
    Load { slot: usize, address: u32 },
    /// A warp that can do nothing meanwhile.
    Warp { slot: usize, state: State },
    /// By the copy unit's number for it.
    BulkCopy(usize),
}

struct Unsent {
    /// It cannot leave before this, which frees the place that it needs.
    after: Fill,
    /// When it leaves, at best.
    leaves: u64,
    request: Request,
}

pub(super) struct Port {
    unsent: VecDeque<Unsent>,
    unsent_time: Busy,
    /// How many requests have been queued and answered.
    queued: u64,
    answered: u64,
    /// The cycles of the latest answers, by their request's number.
    answers: Vec<u64>,
    most_under_way: u64,
    /// The last request of each of the latest loads that made any, oldest first. There are always as many as may be
    /// under way.
    loads: VecDeque<u64>,
    link: Server,
    /// The link as it will be if nothing holds the unsent requests up.
    backlog: Server,
    request: Busy,
    written_sector: Busy,
    last_data: u64,
    last_write: u64,
    pub waiters: Vec<(Fill, Waiter)>,
    /// It has had answers since the waiters were last looked at.
    pub has_news: bool,
}

impl Port {
    pub fn new(chip: &Chip) -> Self {
        let (interconnect, most) = (&chip.timing.interconnect, chip.timing.l1.max_misses);
        Self {
            unsent: VecDeque::new(),
            unsent_time: Busy::default(),
            queued: 0,
            answered: 0,
            answers: vec![0; most.next_power_of_two() as usize],
            most_under_way: most.into(),
            loads: vec![0; chip.timing.l1.max_loads as usize].into(),
            link: Server::default(),
            backlog: Server::default(),
            request: Busy::of(interconnect.request_cycles),
            written_sector: sector_time(interconnect.sm_write_per_cycle),
            last_data: 0,
            last_write: 0,
            waiters: Vec::new(),
            has_news: false,
        }
    }

    pub fn reset(&mut self) {
        (self.queued, self.answered, self.last_data, self.last_write) = (0, 0, 0, 0);
        (self.link, self.backlog) = Default::default();
        self.loads.iter_mut().for_each(|request| *request = 0);
    }

    /// The cycle in which it will have sent all that it holds, at best.
    pub fn backlog(&self) -> u64 {
        self.backlog.free()
    }

    #[inline]
    pub fn push(&mut self, at: u64, request: Request) -> Fill {
        let busy = self.time_of(&request);
        let leaves = self.backlog.start(at, busy);
        self.unsent_time = self.unsent_time.plus(busy);
        self.queued += 1;
        let oldest_load = if request.purpose == Purpose::Load { self.loads[0] } else { 0 };
        let after = Fill { cycle: at, request: self.queued.saturating_sub(self.most_under_way).max(oldest_load) };
        self.unsent.push_back(Unsent { after, leaves, request });
        Fill { cycle: at, request: self.queued }
    }

    /// Whether a store can go with one of the `latest` requests, which writes the same sectors and is still waiting.
    #[inline]
    pub fn covers(&self, at: u64, store: &Request, latest: u32) -> bool {
        let waiting = self.unsent.iter().rev().take(latest as usize).take_while(|unsent| unsent.leaves > at);
        let other = waiting.map(|unsent| &unsent.request).find(|other| other.line == store.line);
        other.is_some_and(|other| other.purpose == Purpose::Store && store.sectors & !other.sectors == 0)
    }

    /// Notes that the latest request was the last of a warp-wide load.
    #[inline]
    pub fn end_load(&mut self) {
        self.loads.pop_front();
        self.loads.push_back(self.queued);
    }

    /// Sends what can leave before cycle `end`.
    pub fn send(&mut self, end: u64, mut send: impl FnMut(u64, Request)) {
        while let Some(at) = self.departure().filter(|&at| at < end)
            && let Some(Unsent { request, .. }) = self.unsent.pop_front()
        {
            let busy = self.time_of(&request);
            self.unsent_time = self.unsent_time.less(busy);
            send(self.link.start(at, busy), request);
        }
    }

    pub fn answer(&mut self, purpose: Purpose, done: u64) {
        let done = match purpose {
            Purpose::Fence => done.max(self.last_write),
            _ if purpose.brings_data() => done.max(self.last_data),
            _ => done,
        };
        if purpose.brings_data() {
            self.last_data = done;
        }
        if purpose.carries_data() {
            self.last_write = self.last_write.max(done);
        }
        self.answered += 1;
        let place = self.place(self.answered);
        self.answers[place] = done;
        self.has_news = true;
    }

    /// When the next request leaves. All that were sent have their answers, and none leaves before `now`.
    pub fn next_due(&mut self, now: u64) -> u64 {
        let Some(at) = self.departure() else { return NEVER };
        self.backlog = Server::default();
        self.backlog.serve(at.max(now), self.unsent_time);
        at
    }

    /// The fill's cycle, if it is known.
    #[inline]
    pub fn cycle_of(&self, fill: Fill) -> Option<u64> {
        Some(self.answer_to(fill.request)?.max(fill.cycle))
    }

    /// An answer that is no longer remembered came before a later request could leave.
    #[inline]
    fn answer_to(&self, request: u64) -> Option<u64> {
        let age = self.answered.checked_sub(request)?;
        Some(if request == 0 || age >= self.most_under_way { 0 } else { self.answers[self.place(request)] })
    }

    fn place(&self, request: u64) -> usize {
        request as usize & (self.answers.len() - 1)
    }

    /// When the first of the unsent requests can leave, if that is known.
    #[inline]
    fn departure(&self) -> Option<u64> {
        Some(self.cycle_of(self.unsent.front()?.after)?.max(self.link.free()))
    }

    #[inline]
    fn time_of(&self, request: &Request) -> Busy {
        let sectors = if request.purpose.carries_data() { sector_count(request.sectors) } else { 0 };
        self.request.max(self.written_sector.times(sectors))
    }
}
