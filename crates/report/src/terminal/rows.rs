//! The report's labelled rows. The page shows the same.

use warploom_timing::profile::Count::*;
use warploom_timing::profile::{DrawKind, Part, State};

use super::draw;
use crate::Saved;
use crate::analysis::{Analysis, Basis, Finding, Winner, is_compute};
use crate::saved::Kernel;
use crate::words::{counted, duration, energy, figure, percent, printable, ratio, size};

pub(super) type Rows = Vec<(&'static str, String)>;

const STALLS: usize = 3;
const UNITS_OF_ENERGY: usize = 3;

/// What follows a kernel's name.
pub fn heading(saved: &Saved, kernel: &Kernel) -> String {
    let (grid, block) = (size(kernel.sum.grid), size(kernel.sum.block));
    let process = if saved.processes.len() > 1 {
        format!("{} ", printable(&saved.processes[kernel.first.0]))
    } else {
        String::new()
    };
    let more = if kernel.launches > 1 { format!(" and {} like it", kernel.launches - 1) } else { String::new() };
    if let Some(own) = &kernel.sum.draw {
        let first = if own.kind == DrawKind::Blit && kernel.launches > 1 { " at first" } else { "" };
        return format!("({}{first}), {process}launch {}{more}", draw::what(own), kernel.first.1);
    }
    let grids = if kernel.grids_differ { ", with several grids" } else { "" };
    let sampled = if kernel.sum.timed_blocks.is_some() { ", sampled" } else { "" };
    format!("<<<{grid}, {block}>>>, {process}launch {}{more}{grids}{sampled}", kernel.first.1)
}

pub fn saving(finding: &Finding) -> String {
    let share = percent(finding.saving.min(0.99));
    match finding.basis {
        Basis::Measured => format!("{share} of the time, measured"),
        Basis::Estimated => format!("about {share} of the time"),
    }
}

/// `share` is the kernel's of all kernels' time.
pub fn rows(saved: &Saved, it: &Analysis, share: f64) -> Rows {
    let (kernel, all, chip, occupancy) = (it.kernel, saved.whole(it.kernel), &saved.chip, &it.occupancy);
    let mut time = duration(it.nanoseconds);
    if kernel.launches > 1 {
        let [shortest, longest] = [kernel.range.0, kernel.range.1].map(|cycles| duration(saved.nanoseconds(cycles)));
        let each = if shortest == longest { shortest } else { format!("{shortest} to {longest}") };
        time += &format!(" in {} of {each}", counted(kernel.launches, "launch"));
    }
    if saved.kernels.len() > 1 {
        let whose = if saved.has_draws() { "launches" } else { "kernels" };
        time += &format!(", {} of all {whose}' time", percent(share));
    }
    if let Some((drawing, own)) = all.drawing().zip(it.draw.as_ref()) {
        return [("Time", time)].into_iter().chain(draw::rows(drawing, it, own)).collect();
    }
    let busiest = |compute| {
        let part = it.busy.iter().find(|part| is_compute(part.of) == compute && part.of != Part::BlockScheduler);
        part.map_or("0% of peak".into(), |part| format!("{} of peak ({})", percent(part.share), part.name))
    };
    let flops = [
        ("FP32", it.fp32_gflops, chip.peak_fp32_gflops()),
        ("FP64", it.fp64_gflops, chip.peak_fp64_gflops()),
        ("tensor", it.tensor_gflops, it.tensor_peak_gflops),
    ];
    let flops = flops
        .iter()
        .filter(|rate| rate.1 > 0.0)
        .map(|(kind, rate, peak)| format!("; {kind} {} of {peak:.0} GFLOPS", figure(*rate)));
    let each = |kind, sectors, requests| {
        (all.count(requests) > 0.0)
            .then(|| format!("; {:.1} sectors a {kind}", all.count(sectors) / all.count(requests)))
    };
    let each =
        [each("load", GlobalLoadSectors, GlobalLoadRequests), each("store", GlobalStoreSectors, GlobalStoreRequests)];
    let rates = [("L1", it.l1_hit_rate), ("L2", it.l2_hit_rate)]
        .map(|(cache, rate)| Some(format!("{cache} {}", percent(rate?))));
    let stalls = it.stalls.iter().filter(|stall| stall.of != State::Selected).take(STALLS);

    let mut rows = vec![
        ("Time", time),
        ("Bottleneck", it.bottleneck.clone()),
        ("Compute", busiest(true) + &String::from_iter(flops)),
        (
            "Memory",
            format!(
                "{}; DRAM {} of {:.0} GB/s",
                busiest(false),
                figure(it.dram_gbps),
                chip.peak_gigabytes_per_second()
            ),
        ),
        (
            "Occupancy",
            format!(
                "{} achieved of {} possible, capped by {}; {} waves",
                percent(occupancy.achieved),
                percent(occupancy.theoretical),
                chip.in_own_terms(occupancy.capped_by.name()),
                figure(occupancy.waves)
            ),
        ),
        ("Divergence", format!("{} of lane use lost", percent(1.0 - it.lane_use))),
        (
            "Coalescing",
            it.coalescing.map_or("no global loads or stores".into(), |share| {
                format!("{} efficient{}", percent(share), String::from_iter(each.into_iter().flatten()))
            }),
        ),
        (
            "Banks",
            match it.conflict_degree {
                None => "no shared loads or stores".into(),
                Some(degree) if degree < 1.05 => "no conflicts".into(),
                Some(degree) => format!("{degree:.1}-way conflicts on average"),
            },
        ),
        ("Hit rates", listed(rates.into_iter().flatten())),
        ("Stalls", listed(stalls.map(|stall| format!("{} {}", stall.name, percent(stall.share))))),
    ];
    rows.extend(it.energy.as_ref().map(|used| {
        let units = used.by_unit.iter().take(UNITS_OF_ENERGY);
        let units =
            listed(units.map(|(unit, joules)| format!("{unit} {}", percent(ratio(*joules, used.estimated_joules)))));
        ("Energy", format!("estimated {} at {:.0} W: {units}", energy(used.estimated_joules), used.estimated_watts))
    }));
    if let Some(Ok(cpu)) = &kernel.sum.cpu {
        let (all, one, code) = (
            duration(cpu.all_cores_ns),
            duration(cpu.one_core_ns),
            if cpu.is_vectorised { "vector" } else { "scalar" },
        );
        rows.push(("On the CPU", format!("{all} as {code} code, or {one} on one core")));
    }
    if let Some(Err(reason)) = &kernel.sum.what_if {
        rows.push(("What if", format!("not measured, since {}", printable(reason))));
    }
    rows
}

pub fn versus_rows(saved: &Saved) -> Option<Rows> {
    let (cpu, it) = match (saved.cpu.as_ref()?, saved.versus()?) {
        (cpu, Ok(versus)) => (cpu, versus),
        (_, Err(reason)) => return Some(vec![("Winner", format!("unknown, since {}", printable(&reason)))]),
    };
    let times = |other: f64, own: f64| match own <= other {
        true => format!("{} times as fast", figure(ratio(other, own))),
        false => format!("{} times as slow", figure(ratio(own, other))),
    };
    let winner = match it.winner {
        Winner::Gpu => format!("the GPU, {}", times(it.cpu_ns, it.gpu_ns)),
        Winner::Cpu if it.kernels_ns < it.cpu_ns => {
            format!("the CPU, {}; without copies and launches the GPU would win", times(it.gpu_ns, it.cpu_ns))
        }
        Winner::Cpu => format!("the CPU, {}", times(it.gpu_ns, it.cpu_ns)),
    };
    let [gpu, kernels, copies, launches, all, one] =
        [it.gpu_ns, it.kernels_ns, it.copies_ns, it.launches_ns, it.cpu_ns, it.one_core_ns].map(duration);
    let is_less = it.gpu_ns < 0.999 * (it.kernels_ns + it.copies_ns + it.launches_ns);
    let overlap = if is_less { ", less their overlap" } else { "" };
    let limit = it.amdahl_limit.map_or("none".into(), |limit| {
        format!(
            "any number of cores is at most {} times as fast as one; the GPU is {} as one",
            figure(limit),
            times(it.one_core_ns, it.gpu_ns)
        )
    });
    Some(vec![
        ("Winner", winner),
        ("GPU", format!("{gpu}: kernels {kernels}, copies and fills {copies}, launches {launches}{overlap}")),
        (
            "CPU",
            format!(
                "{all}: kernels {}, fills and copies {}; {one} on one core",
                duration(it.cpu_ns - it.cpu_copies_ns),
                duration(it.cpu_copies_ns)
            ),
        ),
        ("Which CPU", format!("{}, {} at {} MHz", printable(&cpu.name), counted(cpu.cores, "core"), cpu.clock_mhz)),
        ("Serial", format!("{}% of the work is serial", figure(100.0 * it.serial_share))),
        ("Amdahl", limit),
    ])
}

pub(super) fn listed(items: impl Iterator<Item = String>) -> String {
    Some(Vec::from_iter(items).join(", ")).filter(|text| !text.is_empty()).unwrap_or("none".into())
}
