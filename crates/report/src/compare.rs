//! Two profiles side by side.

use std::collections::HashMap;

use anstyle::Style;

use crate::analysis::Analysis;
use crate::terminal::{BAD, BOLD, GOOD, Text};
use crate::words::{LONGEST_NAME, bytes, duration, energy, figure, percent, printable, shortened};
use crate::{Layout, Saved};

const COLUMN: usize = 12;

/// A figure of a kernel, and how it is shown.
type Figure = (&'static str, fn(&Analysis) -> Option<f64>, fn(f64) -> String);

const FIGURES: [Figure; 11] = [
    ("Pixels/clk", |it| Some(it.draw.as_ref()?.pixels_per_cycle), figure),
    ("Texels/clk", |it| Some(it.draw.as_ref()?.texels_per_cycle).filter(|&rate| rate > 0.0), figure),
    ("Quad use", |it| it.draw.as_ref()?.quad_use, percent),
    ("Occupancy", |it| Some(it.occupancy.achieved), percent),
    ("Lane use", |it| Some(it.lane_use), percent),
    ("Coalescing", |it| it.coalescing, percent),
    ("Conflicts", |it| it.conflict_degree, |degree| format!("{degree:.1}-way")),
    ("L1 hits", |it| it.l1_hit_rate, percent),
    ("L2 hits", |it| it.l2_hit_rate, percent),
    ("DRAM GB/s", |it| Some(it.dram_gbps), figure),
    ("Power", |it| Some(it.energy.as_ref()?.estimated_watts), |watts| format!("{watts:.0} W")),
];

pub struct Comparison<'a> {
    profiles: [&'a Saved; 2],
    kernels: Vec<Pair<'a>>,
}

/// All launches of one name, in each profile.
struct Pair<'a> {
    name: String,
    sides: [Vec<Analysis<'a>>; 2],
}

impl Pair<'_> {
    fn total(&self, of: impl Fn(&Analysis) -> Option<f64>) -> [Option<f64>; 2] {
        self.sides.each_ref().map(|side| side.iter().filter_map(&of).reduce(|a, b| a + b))
    }

    fn nanoseconds(&self) -> [Option<f64>; 2] {
        self.total(|it| Some(it.nanoseconds))
    }

    /// Weighted by time.
    fn mean(&self, of: fn(&Analysis) -> Option<f64>) -> [Option<f64>; 2] {
        let (sums, weights) =
            (self.total(|it| Some(of(it)? * it.nanoseconds)), self.total(|it| of(it).map(|_| it.nanoseconds)));
        [0, 1].map(|side| Some(sums[side]? / weights[side]?))
    }
}

impl<'a> Comparison<'a> {
    /// Kernels are matched by name. If just one on each side has no match, it is taken to have been renamed.
    pub fn new(profiles: [&'a Saved; 2]) -> Self {
        let (mut kernels, mut places) = (Vec::<Pair>::new(), HashMap::new());
        for (side, profile) in profiles.iter().enumerate() {
            for analysis in profile.analyses() {
                let place = *places.entry(analysis.name).or_insert_with(|| {
                    kernels.push(Pair { name: shortened(analysis.name, LONGEST_NAME), sides: Default::default() });
                    kernels.len() - 1
                });
                kernels[place].sides[side].push(analysis);
            }
        }
        let lacking =
            |side: usize| Vec::from_iter((0..kernels.len()).filter(|&place| kernels[place].sides[side].is_empty()));
        if let (&[old], &[new]) = (&lacking(1)[..], &lacking(0)[..]) {
            let Pair { name, sides: [_, launches] } = kernels.remove(new);
            kernels[old].name += &format!(" -> {name}");
            kernels[old].sides[1] = launches;
        }
        Self { profiles, kernels }
    }

    /// `names` say which file is which.
    pub fn report(&self, names: [&str; 2], layout: Layout) -> String {
        let mut text = Text::new(layout);
        for ((label, name), profile) in ["A", "B"].into_iter().zip(names).zip(self.profiles) {
            text.paragraph(Style::new(), &printable(&format!("{label}: {name}, on {}", profile.chip.name)));
        }
        if self.profiles[0].chip != self.profiles[1].chip {
            text.paragraph(Style::new(), "The chips differ.");
        }
        for pair in &self.kernels {
            text.gap();
            text.paragraph(BOLD, &pair.name);
            cells(&mut text, "", Style::new(), ["A".into(), "B".into()], "");
            time_row(&mut text, pair.nanoseconds());
            let mut row = |label, values: [Option<f64>; 2], show: fn(f64) -> String| {
                if values != [None; 2] {
                    cells(&mut text, label, Style::new(), values.map(|value| value.map_or("-".into(), show)), "");
                }
            };
            row("Launches", pair.total(|it| Some(it.launches as f64)), |count| count.to_string());
            FIGURES.iter().for_each(|&(label, of, show)| row(label, pair.mean(of), show));
            row("DRAM", pair.total(|it| Some(it.draw.as_ref()?.dram_bytes)), bytes);
            row("Energy", pair.total(|it| Some(it.energy.as_ref()?.estimated_joules)), energy);
            for (label, side) in ["In A", "In B"].into_iter().zip(&pair.sides) {
                side.iter()
                    .max_by_key(|it| it.kernel.sum.cycles)
                    .inspect(|longest| text.row(label, &longest.bottleneck));
            }
        }
        text.gap();
        text.paragraph(BOLD, "All kernels");
        time_row(&mut text, self.totals());
        for (label, profile) in ["A", "B"].into_iter().zip(self.profiles) {
            if profile.kernels.iter().any(|kernel| kernel.sum.timed_blocks.is_some()) {
                text.paragraph(Style::new(), &format!("{label} is sampled."));
            }
        }
        text.paragraph(Style::new(), "Power and energy are estimates.");
        text.finish()
    }

    fn totals(&self) -> [Option<f64>; 2] {
        self.profiles.map(|profile| Some(profile.kernel_nanoseconds()).filter(|&time| time > 0.0))
    }

    /// Why B does not pass a gate of so many percent. A profile that may lack launches would look fast, so it fails.
    pub fn failures(&self, most_percent: f64) -> Vec<String> {
        let mut failures = Vec::new();
        for (label, profile) in ["A", "B"].into_iter().zip(self.profiles) {
            failures.extend(profile.kernels.is_empty().then(|| format!("{label} has no launch")));
            failures.extend(profile.gaps.iter().map(|gap| format!("{label} is incomplete: {}", printable(gap))));
        }
        let kernels = self.kernels.iter().map(|pair| (pair.name.as_str(), pair.nanoseconds()));
        for (name, times) in kernels.chain([("the sum of all kernels", self.totals())]) {
            // The allowance is for rounding alone.
            if let Some(change) = change(times).filter(|&change| change > most_percent + 1e-9) {
                failures.push(format!("{name} takes {}% longer in B, which is above {most_percent}%", figure(change)));
            }
        }
        failures
    }
}

/// In percent.
fn change([a, b]: [Option<f64>; 2]) -> Option<f64> {
    Some(100.0 * (b? / a? - 1.0))
}

fn time_row(text: &mut Text, times: [Option<f64>; 2]) {
    let (style, words) = match change(times) {
        Some(change) if change.abs() < 1e-9 => (Style::new(), "the same".into()),
        Some(change) if change > 0.0 => (BAD, format!("+{}%", figure(change))),
        Some(change) => (GOOD, format!("{}%, {} times as fast", figure(change), figure(100.0 / (100.0 + change)))),
        None => (Style::new(), String::new()),
    };
    cells(text, "Time", style, times.map(|time| time.map_or("-".into(), duration)), &words);
}

fn cells(text: &mut Text, label: &str, style: Style, [a, b]: [String; 2], rest: &str) {
    text.styled_row(label, style, format!("{a:COLUMN$}{b:COLUMN$}{rest}").trim_end());
}
