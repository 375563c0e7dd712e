//! What a kernel's counts mean. The terminal, the page and the JSON all show this.

mod advice;
mod bottleneck;
mod draw;
mod draw_advice;
mod energy;
mod estimates;
mod findings;
mod lines;
mod names;
mod occupancy;
mod versus;

use serde::Serialize;
use warploom_timing::profile::Count::*;
use warploom_timing::profile::{Part, State};

pub(crate) use draw::{DrawAnalysis, Drawing, Limit, ShaderAnalysis, stage_name};
pub(crate) use energy::Energy;
pub(crate) use findings::{Basis, Finding};
pub(crate) use lines::Place;
pub(crate) use names::{is_compute, state_name};
pub(crate) use occupancy::Occupancy;
pub(crate) use versus::{Versus, Winner};

use crate::saved::Kernel;
use crate::words::ratio;
use crate::{Launch, Saved};
use lines::Lines;

const HOT_LINES: usize = 10;

#[derive(Serialize)]
pub(crate) struct Analysis<'a> {
    #[serde(skip)]
    pub kernel: &'a Kernel,
    #[serde(rename = "kernel")]
    pub name: &'a str,
    pub launches: u64,
    /// Of all its launches together.
    pub nanoseconds: f64,
    pub bottleneck: String,
    /// What would ease the bottleneck, if no finding does.
    pub remedy: Option<String>,
    /// The greatest saving first.
    pub findings: Vec<Finding<'a>>,
    /// The share of the time in which each part is busy, here and below the greatest first.
    pub busy: Vec<Share<Part>>,
    /// Of the warps' cycles.
    pub stalls: Vec<Share<State>>,
    pub hot_lines: Vec<Share<Place<'a>>>,
    pub occupancy: Occupancy,
    /// The share of lanes that are not idle through divergence.
    pub lane_use: f64,
    /// These are absent where there is no such access. The share of global sectors that packed accesses would need.
    pub coalescing: Option<f64>,
    /// The passes through shared memory's banks, over the fewest possible.
    pub conflict_degree: Option<f64>,
    pub l1_hit_rate: Option<f64>,
    pub l2_hit_rate: Option<f64>,
    pub fp32_gflops: f64,
    pub fp64_gflops: f64,
    pub tensor_gflops: f64,
    /// For the kernel's own mix of types, or without any for dense FP16.
    pub tensor_peak_gflops: f64,
    pub dram_gbps: f64,
    pub energy: Option<Energy>,
    /// If it is no kernel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw: Option<DrawAnalysis<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Share<T> {
    pub of: T,
    pub name: String,
    pub share: f64,
}

/// A kernel's counts, and what is asked of them more than once.
struct Facts<'a> {
    all: Launch<'a>,
    kernel: &'a Kernel,
    lines: Lines<'a>,
    occupancy: Occupancy,
}

impl Saved {
    pub(crate) fn analyses(&self) -> Vec<Analysis<'_>> {
        self.kernels.iter().map(|kernel| self.analysis(kernel)).collect()
    }

    pub(crate) fn analysis<'a>(&'a self, kernel: &'a Kernel) -> Analysis<'a> {
        let all = self.whole(kernel);
        let facts = Facts { all, kernel, lines: Lines::of(self, kernel), occupancy: Occupancy::of(all) };
        let (drawing, nanoseconds) = (all.drawing(), all.nanoseconds());
        let mut findings = if drawing.is_some() { Vec::new() } else { facts.findings() };
        for text in findings.iter_mut().flat_map(|it| [&mut it.cause, &mut it.evidence, &mut it.advice]) {
            *text = self.chip.in_own_terms(text);
        }
        let busy = ranked(kernel.sum.busy.iter().map(|(part, &cycles)| {
            (part, names::part_name(part).into(), ratio(cycles as f64, kernel.sum.cycles as f64).min(1.0))
        }));
        let name = if drawing.is_some() { names::shader_state_name } else { state_name };
        let stalls =
            ranked(kernel.sum.total.states.iter().map(|(state, _)| (state, name(state).into(), facts.share(&[state]))));
        let mut hot_lines = ranked(
            facts
                .lines
                .all()
                .map(|(place, tally)| (place, place.to_string(), ratio(all.heat(tally), all.heat(&kernel.sum.total)))),
        );
        hot_lines.truncate(HOT_LINES);
        let rate = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let (sectors, passes) = (
            all.sum(&[GlobalLoadSectors, GlobalStoreSectors]),
            all.sum(&[SharedLoadWavefronts, SharedStoreWavefronts]),
        );
        let wait = stalls.iter().find(|stall| !matches!(stall.of, State::Selected | State::NotSelected));
        let (bottleneck, remedy) = match drawing {
            Some(drawing) => (drawing.bottleneck(wait.map_or("their turn", |wait| &wait.name)), None),
            None => facts.bottleneck(&busy, &stalls, &findings),
        };
        Analysis {
            kernel,
            name: &kernel.name,
            launches: kernel.launches,
            nanoseconds,
            bottleneck: self.chip.in_own_terms(&bottleneck),
            remedy: remedy.map(|remedy| self.chip.in_own_terms(remedy)),
            findings,
            busy,
            stalls,
            hot_lines,
            lane_use: 1.0 - facts.idle_share(),
            coalescing: rate(sectors - all.count(GlobalExcessSectors), sectors),
            conflict_degree: rate(passes, passes - all.sum(&[SharedLoadConflicts, SharedStoreConflicts])),
            l1_hit_rate: rate(all.count(L1SectorHits), all.l1_sectors()),
            l2_hit_rate: rate(all.count(L2SectorHits), all.count(L2Sectors)),
            fp32_gflops: ratio(all.count(Fp32Flops), nanoseconds),
            fp64_gflops: ratio(all.count(Fp64Flops), nanoseconds),
            tensor_gflops: ratio(all.count(MatrixFlops), nanoseconds),
            tensor_peak_gflops: all.chip.peak_matrix_gflops()
                * rate(all.count(MatrixFlops), all.count(MatrixHalfFlops)).unwrap_or(1.0),
            dram_gbps: ratio(all.sum(&[DramReadBytes, DramWriteBytes]), nanoseconds),
            energy: Energy::of(all).filter(|_| drawing.is_none()),
            draw: drawing.map(|drawing| self.draw_analysis(kernel, drawing)),
            occupancy: facts.occupancy,
        }
    }
}

/// Without those of no share.
fn ranked<T>(shares: impl Iterator<Item = (T, String, f64)>) -> Vec<Share<T>> {
    let mut shares: Vec<_> =
        shares.filter(|it| it.2 > 0.0).map(|(of, name, share)| Share { of, name, share }).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}

impl Facts<'_> {
    /// Of the warps' cycles.
    fn share(&self, states: &[State]) -> f64 {
        ratio(states.iter().map(|&state| self.all.cycles_in(state)).sum(), self.all.warp_cycles())
    }

    fn idle_share(&self) -> f64 {
        ratio(self.all.count(IdleLanes), self.all.sum(&[IdleLanes, EnabledThreadInstructions]))
    }

    /// The share of the time that is not the fixed cost of a launch.
    fn working_share(&self) -> f64 {
        let overhead = self.all.chip.launch_overhead_cycles() * self.kernel.launches as f64;
        (1.0 - ratio(overhead, self.kernel.sum.cycles as f64)).max(0.0)
    }
}
