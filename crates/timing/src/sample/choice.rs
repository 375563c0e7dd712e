//! Whether a grid's first clusters can stand for all, by a survey of some of them and some of all.

use std::ops::Range;

use warploom_chip::Chip;

use super::miniature::Miniature;
use super::survey::{Effort, Survey, Work};
use super::{blocks_may_talk, spread};
use crate::address::SECTOR_BYTES;
use crate::front::Launch;
use crate::memory::Dram;
use crate::profile::volume;

/// A smaller grid is timed whole.
const FEWEST_WAVES: u64 = 8;
const SURVEYED: Range<u64> = 16..256;
/// The standard error that a mean over the timed clusters may have.
const PRECISION: f64 = 0.01;
const SHORTEST_SAMPLE_WAVES: u64 = 3;
const HEAVY_TAIL: u64 = 2;
/// The share of the pipes' time that may come from clusters' having different kinds of instructions.
const MOST_MIXING: f64 = 0.15;

/// The clusters that are timed. They are as many as all, less whole waves, so that they end in the same tail.
pub(super) enum Choice {
    /// The first ones, until their pace is steady.
    First {
        fewest: u64,
    },
    Miniature(Miniature),
}

struct Scatter {
    mean: f64,
    variance: f64,
    count: f64,
}

impl Scatter {
    fn of(efforts: &[Effort], work: Work) -> Self {
        let (count, values) = (efforts.len() as f64, || efforts.iter().map(move |effort| effort[work] as f64));
        // By the steps between neighbours, so that a trend along the grid does not count as noise.
        let steps = values().zip(values().skip(1)).map(|(a, b)| (a - b) * (a - b));
        Self {
            mean: values().sum::<f64>() / count,
            variance: steps.sum::<f64>() / (2.0 * (count - 1.0).max(1.0)),
            count,
        }
    }

    fn differs_from(&self, other: &Self) -> bool {
        let noise = (self.variance / self.count + other.variance / other.count).sqrt();
        (self.mean - other.mean).abs() > (PRECISION * self.mean).max(3.0 * noise)
    }

    fn clusters_needed(&self) -> u64 {
        (self.variance / (PRECISION * self.mean).powi(2)) as u64
    }
}

impl Choice {
    /// `None` if all should be timed. The chip holds `wave` clusters at once.
    pub fn new(chip: &Chip, launch: &Launch, wave: u64) -> Option<Self> {
        let (all, shortest) = (launch.clusters(), SHORTEST_SAMPLE_WAVES * wave);
        if all < FEWEST_WAVES * wave || blocks_may_talk(launch) {
            return None;
        }
        let count = (wave / 8).clamp(SURVEYED.start, SURVEYED.end).min(all);
        let early = (count / 2).min(shortest);
        let places =
            (0..early).map(|it| spread(it, early, shortest)).chain((0..count).map(|it| spread(it, count, all)));
        let mut efforts = Survey::of(chip, launch, places.chain([all - 1]))?.efforts;
        let last = efforts.pop()?;
        let (early, whole) = efforts.split_at(early as usize);
        // The last block is where programs put what is left over.
        if whole.iter().all(|effort| last[Work::Instructions] > HEAVY_TAIL * effort[Work::Instructions]) {
            return None;
        }
        let instructions = Scatter::of(whole, Work::Instructions);
        let differs = |(work, _)| Scatter::of(whole, work).differs_from(&Scatter::of(early, work));
        if !Effort::default().into_iter().any(differs) {
            return Some(Self::First { fewest: instructions.clusters_needed() });
        }
        if !suits_miniature(chip, whole, wave, launch) {
            return None;
        }
        // What a miniature misses is how clusters differ within one of its parts.
        let near = (0..count).map(|it| (spread(it, count, all) + (all / shortest / 3).max(1)) % all);
        let near = Survey::of(chip, launch, near)?.efforts;
        let steps = whole.iter().zip(&near).map(|(a, b)| a[Work::Instructions].abs_diff(b[Work::Instructions]) as f64);
        let variance = steps.map(|step| step * step).sum::<f64>() / (2.0 * count as f64);
        let needed = Scatter { variance, ..instructions }.clusters_needed();
        let untimed_waves = all.saturating_sub(needed.max(shortest)) / wave;
        let profile = Vec::from_iter(whole.iter().map(|effort| effort[Work::Instructions] as f64));
        let blocks = wave * launch.inputs.launch.cluster.map_or(1, volume);
        let miniature = Miniature::new(chip, [all - untimed_waves * wave, all], [wave, blocks], &profile);
        miniature.filter(|_| untimed_waves > 0).map(Self::Miniature)
    }
}

/// A miniature does not show what neighbours find in the L2. And it runs clusters side by side that the grid would not, so that
/// those which need different pipes would help each other.
fn suits_miniature(chip: &Chip, efforts: &[Effort], wave: u64, launch: &Launch) -> bool {
    let mean = |work| Scatter::of(efforts, work).mean;
    let issue_cycles = mean(Work::Instructions) / f64::from(chip.sm_count * chip.timing.issue.schedulers);
    let dram_cycles = mean(Work::Sectors) * SECTOR_BYTES as f64 / Dram::bytes_per_cycle(chip);
    let request = &launch.inputs.launch;
    let warps = volume(request.block).div_ceil(chip.warp_width.into()) * request.cluster.map_or(1, volume);
    let miss_cycles = f64::from(chip.timing.l2.latency_cycles) + chip.cycles_in(chip.timing.dram.latency_ns);
    let hides_misses = mean(Work::Loads) / warps as f64 * miss_cycles < issue_cycles * wave as f64;
    let usual = mean(Work::PipeTime) / mean(Work::Instructions);
    let unusual = efforts.iter().map(|it| (it[Work::PipeTime] as f64 - usual * it[Work::Instructions] as f64).abs());
    let mixing = unusual.sum::<f64>() / (mean(Work::PipeTime) * efforts.len() as f64);
    dram_cycles < issue_cycles / 2.0 && hides_misses && mixing <= MOST_MIXING
}
