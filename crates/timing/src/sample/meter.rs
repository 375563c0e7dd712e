//! Follows a large grid as it is dealt, ends it once its pace is known, and scales what it has counted.
//!
//! A launch that writes slows down when the L2 begins to write back, which may be many waves in. So once the pace before
//! that is known, the L2 is made to begin at once, and the waves that are not timed are shared between the two paces.

use std::ops::Range;

use warploom_chip::Chip;

use super::choice::Choice;
use super::pace::{Reading, Stretch};
use super::scale::scale;
use crate::front::Launch;
use crate::memory::{Dram, L2};
use crate::profile::{Count, State, Tally};

/// Writing back is timed unless it could add no more than this share to the time.
const NEGLIGIBLE_WRITES: f64 = 0.04;
/// With DRAM in use for more than this share of the time, waves vary, and at least so many cycles are averaged.
const BUSY_DRAM: (f64, f64) = (0.45, 10_000.0);

pub(crate) struct Meter {
    all: u64,
    wave: u64,
    choice: Choice,
    dram_bytes_per_cycle: f64,
    dealt: u64,
    has_ended: bool,
    /// The first is from the first cluster. Then there is one for each half wave, from when the chip is full.
    readings: Vec<Reading>,
    /// The reading at which the L2 was made to write back, and the cycles of an instruction before that.
    haste: Option<(usize, f64)>,
    /// The first reading of the steady pace.
    steady_from: usize,
}

impl Meter {
    /// `None` if all should be timed. The chip holds `wave` clusters at once.
    pub fn new(chip: &Chip, launch: &Launch, wave: u64) -> Option<Self> {
        Some(Self {
            all: launch.clusters(),
            wave,
            choice: Choice::new(chip, launch, wave)?,
            dram_bytes_per_cycle: Dram::bytes_per_cycle(chip),
            dealt: 0,
            has_ended: false,
            readings: Vec::new(),
            haste: None,
            steady_from: 0,
        })
    }

    /// For when the launch starts again.
    pub fn restarted(mut self) -> Self {
        if let Choice::Miniature(miniature) = &mut self.choice {
            miniature.forget_progress();
        }
        Self { dealt: 0, has_ended: false, readings: Vec::new(), haste: None, ..self }
    }

    pub fn timed(&self) -> u64 {
        self.dealt
    }

    pub fn has_hastened(&self) -> bool {
        self.haste.is_some()
    }

    /// Whether the launch could still go on as if it had never been sampled.
    pub fn has_changed_nothing(&self) -> bool {
        matches!(self.choice, Choice::First { .. }) && self.haste.is_none() && !self.has_ended
    }

    /// The place in the grid of the next cluster to be dealt.
    pub fn next_place(&self) -> u64 {
        match &self.choice {
            Choice::First { .. } => self.dealt,
            Choice::Miniature(miniature) => miniature.place(self.dealt),
        }
    }

    pub fn untimed(&self) -> Vec<Range<u64>> {
        match &self.choice {
            Choice::First { .. } => Vec::from_iter(std::iter::once(self.dealt..self.all)),
            Choice::Miniature(miniature) => miniature.untimed(),
        }
    }

    /// To be told of each window's end.
    pub fn note_progress(&mut self, now: u64, issued: u64) {
        if let Choice::Miniature(miniature) = &mut self.choice {
            miniature.note_progress(now, issued);
        }
    }

    /// Says whether that cluster is the last.
    pub fn note_dealt(&mut self, l2: &mut L2, read: impl Fn(&L2) -> Reading) -> bool {
        self.readings.extend((self.dealt == 0).then(|| read(l2)));
        self.dealt += 1;
        let left = (self.all - self.dealt) % self.wave;
        let halves = [0, self.wave / 2].into_iter().filter(|&half| half == left && self.dealt >= self.wave);
        self.readings.extend(halves.map(|_| read(l2)));
        let fewest = match &self.choice {
            Choice::Miniature(miniature) => return self.dealt == miniature.timed,
            &Choice::First { fewest } => fewest,
        };
        if left != 0 && left != self.wave / 2 || self.dealt < fewest {
            return false;
        }
        let Some(from) = self.find_steady_pace() else { return false };
        self.steady_from = from;
        let steady = self.stretch_from(from);
        if self.haste.is_none() && self.will_write_back(steady, l2) {
            l2.hasten_writing_back(self.stretch_from(0).new_lines() as u64);
            self.haste = Some((self.readings.len() - 1, steady.cycles_per_instruction()));
            self.steady_from = self.readings.len() - 1;
            return false;
        }
        let dram_bytes = steady.count(Count::DramReadBytes) + steady.count(Count::DramWriteBytes);
        // More than the bus can carry means that its queues are still filling.
        let load = dram_bytes / (self.dram_bytes_per_cycle * steady.cycles());
        self.has_ended = left == 0 && load <= 1.0 && (load < BUSY_DRAM.0 || steady.cycles() >= BUSY_DRAM.1);
        self.has_ended
    }

    fn stretch_from(&self, reading: usize) -> Stretch<'_> {
        Stretch(&self.readings[reading], &self.readings[self.readings.len() - 1])
    }

    /// Compares whole waves at the two ends of the latest readings, and gives where the whole waves among those start.
    fn find_steady_pace(&self) -> Option<usize> {
        let (first, last) = (self.haste.map_or(1, |(reading, _)| reading + 1), self.readings.len() - 1);
        let length = last.checked_sub(first).filter(|&length| length >= 3).map(|length| (length * 3 / 4).max(3))?;
        let part = (length / 2 / 2 * 2).max(2);
        let earlier = Stretch(&self.readings[last - length], &self.readings[last - length + part]);
        earlier.goes_on_in(self.stretch_from(last - part)).then_some(last - length / 2 * 2)
    }

    /// The share of the clusters that are left which would run before the L2 writes back.
    fn share_before_writing_back(&self, so_far: Stretch, room: u64) -> f64 {
        let lines_to_come = so_far.new_lines() / self.dealt as f64 * (self.all - self.dealt) as f64;
        ((room as f64 - so_far.new_lines()) / lines_to_come.max(1.0)).clamp(0.0, 1.0)
    }

    fn will_write_back(&self, steady: Stretch, l2: &L2) -> bool {
        let share = 1.0 - self.share_before_writing_back(self.stretch_from(0), l2.turnover.dirty_room);
        let held = steady.dirtied_bytes() - steady.count(Count::DramWriteBytes);
        let room = self.dram_bytes_per_cycle * steady.cycles();
        let load = (steady.count(Count::DramReadBytes) + steady.dirtied_bytes()) / room / BUSY_DRAM.0;
        // While DRAM has time to spare, writes seldom get in the way, and only of warps that wait for loads.
        let exposure = if load > 1.0 { 1.0 } else { load * (2.0 * steady.share_of(State::LongScoreboard)).min(1.0) };
        held > steady.dirtied_bytes() / 4.0 && share * exposure * held > NEGLIGIBLE_WRITES * room
    }

    /// Scales what the timed clusters have counted to the whole grid. Gives that factor, and the cycles to add.
    pub fn extrapolate(&self, tallies: &mut [Tally], end: &Reading) -> (f64, i64) {
        let (factor, whole) = (self.all as f64 / self.dealt as f64, Stretch(&self.readings[0], end));
        let steady = if let Choice::First { .. } = self.choice { self.stretch_from(self.steady_from) } else { whole };
        let more = (self.all - self.dealt) as f64 * whole.issued() / self.dealt as f64;
        let cycles = match &self.choice {
            Choice::First { .. } => more * steady.cycles_per_instruction() - self.lost_to_haste(steady, end, more),
            Choice::Miniature(miniature) => miniature.cycles_for(more, end.issued),
        };
        scale(tallies, factor, whole, (steady, more / steady.issued()));
        (factor, cycles as i64)
    }

    /// The cycles that are counted at the steady pace, and would not have been needed before the L2 began to write back.
    fn lost_to_haste(&self, steady: Stretch, end: &Reading, more: f64) -> f64 {
        let Some((reading, before)) = self.haste else { return 0.0 };
        let until_haste = Stretch(&self.readings[0], &self.readings[reading]);
        let lines_left = (end.turnover.dirty_room as f64 - until_haste.new_lines()).max(0.0);
        let since = Stretch(&self.readings[reading], end).issued();
        let early = (lines_left / steady.new_lines().max(1.0) * steady.issued()).min(since + more);
        early * (steady.cycles_per_instruction() - before)
    }
}
