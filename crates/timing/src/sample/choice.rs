//! Whether a grid's first clusters can stand for all, by a survey of some of them and some of all.

use std::ops::Range;

use warploom_chip::Chip;

use super::miniature::Miniature;
use super::spread;
use super::survey::{Effort, Survey, Work};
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
        if all < FEWEST_WAVES * wave {
            return None;
        }
        let count = (wave / 8).clamp(SURVEYED.start, SURVEYED.end).min(all);
        let early = (count / 2).min(shortest);
        let places =
            (0..early).map(|it| spread(it, early, shortest)).chain((0..count).map(|it| spread(it, count, all)));
        let Some(survey) = Survey::of(chip, launch, places) else {
            // Clusters that wait for earlier ones do not end on their own.
            return launch.plain.may_poll().then_some(Self::First { fewest: 0 });
        };
        let (early, whole) = survey.efforts.split_at(early as usize);
        let [instructions, sectors] = [Work::Instructions, Work::Sectors].map(|work| Scatter::of(whole, work));
        let differs = |(work, _)| Scatter::of(whole, work).differs_from(&Scatter::of(early, work));
        if !Effort::default().into_iter().any(differs) {
            return Some(Self::First { fewest: instructions.clusters_needed() });
        }
        let issue_cycles = instructions.mean / f64::from(chip.sm_count * chip.timing.issue.schedulers);
        let dram_cycles = sectors.mean * SECTOR_BYTES as f64 / Dram::bytes_per_cycle(chip);
        // A miniature does not show what neighbours find in the L2, and leaves out clusters that may be waited for.
        let is_faithful = dram_cycles < issue_cycles / 2.0 && !launch.plain.may_poll();
        if !is_faithful {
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
