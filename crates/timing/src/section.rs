//! SMs that one host thread runs, each through a whole window in its turn.

use slab::Slab;
use warploom_chip::Chip;

use crate::front::{Ideal, Running};
use crate::memory::Layout;
use crate::sm::{Arrival, NEVER, Outbox, Outcome, Scratch, Sm, Turn};
use crate::team::{Footprint, Order};

/// How many SMs ahead of its turn one's state is first asked for.
const PREFETCH_STAGES: usize = 3;

/// What SMs work with. A launch is there by its key.
pub(crate) struct Setting<'a> {
    pub chip: &'a Chip,
    pub ideal: Ideal,
    pub launches: &'a mut Slab<Running>,
    /// The end of the window.
    pub end: u64,
}

pub(crate) struct Section {
    /// In the order of their numbers.
    sms: Vec<Sm>,
    /// For each, the first cycle in which it has anything to do.
    wakes: Vec<u64>,
    /// The places of those that run in the present window, and how many of them have.
    awake: Vec<usize>,
    done: usize,
    pub scratch: Scratch,
    pub outbox: Outbox,
    /// For each request in the outbox, the cycle of its answer.
    pub answers: Vec<u64>,
    /// Kept while other sections run beside it.
    pub footprint: Option<Footprint>,
}

impl Section {
    pub fn new(chip: &Chip) -> Self {
        let (sms, wakes, awake, done, scratch, answers, footprint) = Default::default();
        let outbox = Outbox { layout: Layout::new(chip), sent: Vec::new(), departures: Vec::new(), stays: Vec::new() };
        Self { sms, wakes, awake, done, scratch, outbox, answers, footprint }
    }

    /// Each SM comes with its first cycle of work, and after those with lower numbers.
    pub fn extend(&mut self, sms: impl IntoIterator<Item = (Sm, u64)>) {
        for (sm, wake) in sms {
            self.sms.push(sm);
            self.wakes.push(wake);
        }
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (Sm, u64)> {
        self.sms.drain(..).zip(self.wakes.drain(..))
    }

    pub fn reset(&mut self) {
        self.sms.iter_mut().for_each(Sm::reset);
    }

    pub fn next_cycle(&self) -> u64 {
        self.wakes.iter().copied().min().unwrap_or(NEVER)
    }

    fn place_of(&self, sm: u32) -> usize {
        match self.sms.get(sm as usize) {
            Some(found) if found.number == sm => sm as usize,
            _ => self.sms.partition_point(|other| other.number < sm),
        }
    }

    pub fn expect(&mut self, sm: u32, arrival: Arrival) {
        let place = self.place_of(sm);
        self.wakes[place] = self.wakes[place].min(arrival.at);
        self.sms[place].expect(arrival);
    }

    pub fn open_window(&mut self, end: u64) {
        self.awake.extend((0..self.wakes.len()).filter(|&place| self.wakes[place] < end));
    }

    /// The first SM that has yet to run in the window.
    pub fn next_sm(&self) -> Option<u32> {
        self.awake.get(self.done).map(|&place| self.sms[place].number)
    }

    pub fn has_run(&self) -> bool {
        self.done > 0
    }

    pub fn run_next_sm(&mut self, setting: &mut Setting, order: Option<&dyn Order>) -> Outcome {
        for stage in 0..PREFETCH_STAGES {
            let ahead = self.awake.get(self.done + PREFETCH_STAGES - 1 - stage);
            ahead.inspect(|&&place| self.sms[place].prefetch(stage, setting.end));
        }
        self.done += 1;
        let end = setting.end;
        self.turn(setting, self.awake[self.done - 1], order).run(end)
    }

    /// Ends the window, once there are answers.
    pub fn settle(&mut self, setting: &mut Setting) {
        let mut answered = 0;
        for index in 0..std::mem::take(&mut self.done) {
            let place = self.awake[index];
            let sm = &mut self.sms[place];
            while let Some(sent) = self.outbox.sent.get(answered).filter(|sent| sent.sm == sm.number) {
                sm.answer(sent.way, &sent.request, self.answers[answered]);
                answered += 1;
            }
            self.wakes[place] = self.turn(setting, place, None).settle();
        }
        self.awake.clear();
        self.outbox.sent.clear();
    }

    /// Lets go the warps of an SM that waited for a cluster's barrier.
    pub fn release_cluster(&mut self, setting: &mut Setting, sm: u32, launch: u16, cluster: u32) -> Outcome {
        let place = self.place_of(sm);
        let mut turn = self.turn(setting, place, None);
        turn.release_cluster(launch, cluster)?;
        self.wakes[place] = turn.settle();
        Ok(())
    }

    /// In the last cycle of the window.
    fn turn<'a>(&'a mut self, setting: &'a mut Setting, place: usize, order: Option<&'a dyn Order>) -> Turn<'a> {
        let (sm, scratch, outbox) = (&mut self.sms[place], &mut self.scratch, &mut self.outbox);
        let witness = self.footprint.as_mut().zip(order).map(|(footprint, order)| footprint.witness(sm.number, order));
        let Setting { chip, ideal, launches, end } = setting;
        Turn { sm, chip, ideal: *ideal, launches, scratch, outbox, witness, now: *end - 1 }
    }
}
