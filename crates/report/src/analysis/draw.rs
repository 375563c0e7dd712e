//! What limits a draw, a clear or a resolve, and its figures.

use serde::Serialize;
use warploom_timing::profile::Count::{DramOwedBytes, DramPaidBytes, DramReadBytes, DramSavedBytes};
use warploom_timing::profile::Item::{self, *};
use warploom_timing::profile::{Count, DrawKind, Drawn, Shaded, Stage};

use super::lines::Lines;
use super::{HOT_LINES, Place, Share, ranked};
use crate::draw_columns::key;
use crate::saved::Kernel;
use crate::words::{bytes, percent, ratio};
use crate::{Launch, Saved};

/// A stage that is this busy is what limits a draw.
const SATURATED: f64 = 0.6;
/// Of stages that are this near to the busiest, the last holds the others up.
const AS_BUSY: f64 = 0.97;
/// But a unit that is this busy would gain little from faster memory.
const NEAR_PEAK: f64 = 0.85;

#[derive(Serialize)]
pub(crate) struct DrawAnalysis<'a> {
    pub kind: DrawKind,
    pub limiting_stage: Stage,
    /// The share of the time in which each stage is busy, the greatest first.
    pub stages: Vec<Share<Stage>>,
    pub counts: serde_json::Value,
    /// The share of shaded lanes that are not helpers. Absent if there are none.
    pub quad_use: Option<f64>,
    pub pixels_per_cycle: f64,
    pub texels_per_cycle: f64,
    pub primitives_per_cycle: f64,
    pub dram_bytes: f64,
    pub uncompressed_dram_bytes: f64,
    pub shaders: Vec<ShaderAnalysis<'a>>,
    pub advice: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct ShaderAnalysis<'a> {
    pub stage: Stage,
    pub packets: u64,
    pub registers: u32,
    pub instructions_per_warp: f64,
    /// Of its own warps' cycles.
    pub hot_lines: Vec<Share<Place<'a>>>,
}

pub(crate) fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Distribution => "the primitive distributor",
        Stage::VertexFetch => "vertex fetch",
        Stage::VertexShading => "vertex shading",
        Stage::ControlShading => "control shading",
        Stage::Tessellation => "tessellation",
        Stage::EvaluationShading => "evaluation shading",
        Stage::SetUp => "set-up",
        Stage::Rasterisation => "rasterisation",
        Stage::FragmentShading => "fragment shading",
        Stage::Texturing => "the texture units",
        Stage::Rops => "the ROPs",
        Stage::L2 => "the L2 and the interconnect",
        Stage::Dram => "DRAM",
        Stage::Pcie => "PCIe",
    }
}

/// A launch that is no kernel.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub all: Launch<'a>,
    pub draw: &'a Drawn,
}

/// The stage that limits it, and that stage's share of the time.
pub(crate) enum Limit {
    Busy(Stage, f64),
    /// The shader's warps fill the SMs, and mostly wait.
    Waiting(Stage, f64),
    /// It is only the busiest.
    Latency(Stage, f64),
}

impl<'a> Launch<'a> {
    pub(crate) fn drawing(&self) -> Option<Drawing<'a>> {
        Some(Drawing { all: *self, draw: self.profile.draw.as_deref()? })
    }
}

impl Drawing<'_> {
    pub fn count(&self, item: Item) -> f64 {
        self.draw.counts[item] as f64
    }

    pub fn per_cycle(&self, count: f64) -> f64 {
        ratio(count, self.all.profile.cycles as f64)
    }

    pub fn share(&self, cycles: u64) -> f64 {
        self.per_cycle(cycles as f64).min(1.0)
    }

    pub fn dram_bytes(&self) -> f64 {
        self.all.count(DramReadBytes) + self.all.dram_written()
    }

    pub fn uncompressed_dram_bytes(&self) -> f64 {
        self.dram_bytes() + self.all.count(DramSavedBytes)
    }

    /// All shaders share the SMs, so the greatest stands for them together.
    pub fn limit(&self) -> Limit {
        let (mut stages, shaders) = (self.draw.stages, &self.draw.shaders);
        if let Some(greatest) = shaders.iter().map(|shader| shader.stage).max_by_key(|&stage| stages[stage]) {
            let parts = self.all.profile.busy.iter().filter(|(part, _)| part.runs_shaders());
            stages[greatest] = parts.fold(stages[greatest], |most, (_, &cycles)| most.max(cycles));
        }
        let least = AS_BUSY * stages.values().copied().max().unwrap_or(0) as f64;
        let is_unit_at_peak = |&(stage, cycles): &(Stage, u64)| {
            !matches!(stage, Stage::L2 | Stage::Dram | Stage::Pcie) && self.share(cycles) >= NEAR_PEAK
        };
        let busiest = stages.into_iter().filter(|it| it.1 as f64 >= least);
        let (stage, cycles) = busiest.max_by_key(is_unit_at_peak).unwrap_or((Stage::Distribution, 0));
        let room = |it: &Shaded| f64::from(it.warps_per_sm) * f64::from(self.all.chip.sm_count);
        let fullness = |it: &Shaded| ratio(self.per_cycle(it.warp_cycles as f64), room(it));
        match shaders.iter().max_by(|one, other| fullness(one).total_cmp(&fullness(other))) {
            _ if self.share(cycles) >= SATURATED => Limit::Busy(stage, self.share(cycles)),
            Some(fullest) if shaders.iter().map(fullness).sum::<f64>() >= SATURATED => {
                Limit::Waiting(fullest.stage, self.share(stages[fullest.stage]))
            }
            _ => Limit::Latency(stage, self.share(cycles)),
        }
    }

    pub fn limiting_stage(&self) -> Stage {
        let (Limit::Busy(stage, _) | Limit::Waiting(stage, _) | Limit::Latency(stage, _)) = self.limit();
        stage
    }

    /// `wait` is what warps wait for most.
    pub(super) fn bottleneck(&self, wait: &str) -> String {
        let (stage, name) = (self.limiting_stage(), stage_name(self.limiting_stage()));
        let place = if self.draw.shaders.iter().any(|shader| shader.stage == stage) { " on the SMs" } else { "" };
        let held = self.all.count(DramOwedBytes) - self.all.count(DramPaidBytes);
        match self.limit() {
            Limit::Busy(Stage::Dram, share) if share < NEAR_PEAK && 5.0 * held > self.dram_bytes() => format!(
                "Bound by DRAM, {} busy: it has little to do until {} of writes have filled the L2.",
                percent(share),
                bytes(held)
            ),
            Limit::Busy(_, share) => format!("Bound by {name}{place}, {} busy.", percent(share)),
            Limit::Waiting(_, share) => {
                format!(
                    "Bound by {name}{place}, which are full and {} busy: warps wait most for {wait}.",
                    percent(share)
                )
            }
            Limit::Latency(_, share) => {
                format!("Latency-bound: the busiest stage is {name}, at {} of the time.", percent(share))
            }
        }
    }

    pub(super) fn quad_use(&self) -> Option<f64> {
        (self.count(Quads) > 0.0).then(|| self.count(Fragments) / (4.0 * self.count(Quads)))
    }
}

impl Saved {
    pub(super) fn draw_analysis<'a>(&'a self, kernel: &'a Kernel, it: Drawing<'a>) -> DrawAnalysis<'a> {
        let shader = |shader: &Shaded| {
            let lines = Lines::within(self, kernel, shader.rows.0..shader.rows.1);
            let whole: f64 = lines.all().map(|(_, tally)| it.all.heat(tally)).sum();
            let shares = lines.all().map(|(place, tally)| (place, place.to_string(), ratio(it.all.heat(tally), whole)));
            let instructions: f64 = lines.all().map(|(_, tally)| tally.counts[Count::Instructions] as f64).sum();
            ShaderAnalysis {
                stage: shader.stage,
                packets: shader.packets,
                registers: shader.registers,
                instructions_per_warp: ratio(instructions, shader.packets as f64 * f64::from(it.all.warps_per_block())),
                hot_lines: ranked(shares).into_iter().take(HOT_LINES).collect(),
            }
        };
        DrawAnalysis {
            kind: it.draw.kind,
            limiting_stage: it.limiting_stage(),
            stages: ranked(it.draw.stages.iter().map(|(of, &cycles)| (of, stage_name(of).into(), it.share(cycles)))),
            counts: it.draw.counts.iter().map(|(item, &count)| (key(item), count)).collect(),
            quad_use: it.quad_use(),
            pixels_per_cycle: it.per_cycle(it.count(Pixels)),
            texels_per_cycle: it.per_cycle(it.all.count(Count::FilteredTexels)),
            primitives_per_cycle: it.per_cycle(it.count(Primitives)),
            dram_bytes: it.dram_bytes(),
            uncompressed_dram_bytes: it.uncompressed_dram_bytes(),
            shaders: it.draw.shaders.iter().map(shader).collect(),
            advice: it.advice(kernel.launches),
        }
    }
}
