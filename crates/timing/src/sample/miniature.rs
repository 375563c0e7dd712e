//! A grid whose work varies along it is timed by one cluster from each of its equal parts.
//!
//! The chip then holds light and heavy clusters together. That shows how fast it works when it has enough to do, but not
//! how long the stretches take in which all clusters are light.

use std::ops::Range;

use warploom_chip::Chip;

use super::spread;

/// It is not used if those stretches add more than this share, since their time is only estimated.
const MOST_LIGHT_TIME: f64 = 0.06;
/// The chip is taken to be at its pace between these shares of the sample's instructions.
const AT_PACE: [f64; 2] = [0.15, 0.65];
/// Progress is noted whenever it has grown by one part in so many.
const RESOLUTION: u64 = 64;

pub(super) struct Miniature {
    pub timed: u64,
    all: u64,
    wave: u64,
    /// A cluster's instructions at even steps through the grid, each averaged over a wave.
    profile: Vec<f64>,
    /// The least that a cluster adds.
    floor_cycles: f64,
    /// Cycles, each with the instructions before it.
    progress: Vec<(u64, u64)>,
    latest: u64,
}

impl Miniature {
    /// `instructions` are those of clusters that are spread over the grid. A wave has so many clusters and blocks.
    pub fn new(chip: &Chip, [timed, all]: [u64; 2], [wave, blocks]: [u64; 2], instructions: &[f64]) -> Option<Self> {
        let launch = &chip.timing.launch;
        let wave_cycles =
            chip.cycles_in(blocks as f64 * launch.block_interval_ns).max(2.0 * f64::from(launch.block_latency_cycles));
        let in_a_wave = (instructions.len() as u64 * wave).div_ceil(all) as usize;
        let profile = instructions.chunks(in_a_wave).map(|part| part.iter().sum::<f64>() / part.len() as f64).collect();
        let miniature = Self {
            timed,
            all,
            wave,
            profile,
            latest: 0,
            floor_cycles: wave_cycles / wave as f64,
            progress: Vec::new(),
        };
        let fastest = 1.0 / f64::from(chip.sm_count * chip.timing.issue.schedulers);
        (miniature.light_share(fastest) <= MOST_LIGHT_TIME).then_some(miniature)
    }

    /// What the light stretches add, as a share of the time of all instructions.
    fn light_share(&self, cycles_per_instruction: f64) -> f64 {
        let cycles = || self.profile.iter().map(|instructions| instructions * cycles_per_instruction);
        cycles().map(|own| (self.floor_cycles - own).max(0.0)).sum::<f64>() / cycles().sum::<f64>()
    }

    pub fn place(&self, number: u64) -> u64 {
        spread(number, self.timed, self.all)
    }

    pub fn untimed(&self) -> Vec<Range<u64>> {
        let places = (0..self.timed).map(|number| self.place(number)).chain([self.all]);
        places.scan(0, |next, place| Some(std::mem::replace(next, place + 1)..place)).collect()
    }

    pub fn note_progress(&mut self, now: u64, issued: u64) {
        self.latest = now;
        if self.progress.last().is_none_or(|&(_, before)| issued > before + before / RESOLUTION) {
            self.progress.push((now, issued));
        }
    }

    pub fn forget_progress(&mut self) {
        self.progress.clear();
    }

    /// The cycles that so many more instructions add to the sample's.
    pub fn cycles_for(&self, more: f64, issued: u64) -> f64 {
        let [first, last] =
            AT_PACE.map(|share| self.progress.partition_point(|it| (it.1 as f64) < share * issued as f64));
        let last = last.min(self.progress.len() - 1);
        let [(start, before), (end, after)] = [first.min(last.saturating_sub(1)), last].map(|it| self.progress[it]);
        let pace = (end - start) as f64 / (after - before).max(1) as f64;
        // The sample's tail is that of the heaviest clusters in its last wave, which the grid may have left long before.
        let tail = ((self.latest - end) as f64 - (issued - after) as f64 * pace).max(0.0);
        let last_wave =
            &self.profile[self.profile.len() - (self.profile.len() as u64 * self.wave).div_ceil(self.timed) as usize..];
        let kept = last_wave[last_wave.len() - 1] / last_wave.iter().copied().fold(1.0, f64::max);
        more * pace * (1.0 + self.light_share(pace)) - tail * (1.0 - kept)
    }
}
