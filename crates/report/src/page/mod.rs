//! One page that needs nothing else. It carries the profile as JSON, and its scripts draw one kernel at a time.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value, json};
use warploom_timing::profile::Count::*;
use warploom_timing::profile::{SECTOR_BYTES, State, Tally};

use crate::Saved;
use crate::analysis::{Analysis, state_name};
use crate::saved::Kernel;
use crate::terminal::{heading, rows, saving, shader_row, versus_rows};
use crate::words::{duration, ratio};

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const PLOTLY: &str = include_str!(concat!(env!("OUT_DIR"), "/plotly.html"));
const SCRIPTS: [&str; 7] = [
    include_str!("common.js"),
    include_str!("diagram.js"),
    include_str!("frame.js"),
    include_str!("charts.js"),
    include_str!("code.js"),
    include_str!("timeline.js"),
    include_str!("main.js"),
];

impl Saved {
    pub fn write_page(&self, out: &mut dyn Write) -> io::Result<()> {
        let (head, rest) = TEMPLATE.split_once("<!--style-->").expect("the template has a place for it");
        let (body, end) = rest.split_once("<!--scripts-->").expect("the template has a place for them");
        // With no `<` in it, a user's text cannot end the element.
        let data = self.page_data().to_string().replace('<', "\\u003c");
        let (body, scripts) = (self.chip.in_own_terms(body), SCRIPTS.join("\n"));
        write!(out, "{head}<style>{STYLE}</style>{body}<script id=\"data\" type=\"application/json\">{data}</script>")?;
        write!(out, "{PLOTLY}<script>\"use strict\";\n{scripts}</script>{end}")
    }

    fn page_data(&self) -> Value {
        let chip = &self.chip;
        let states = Tally::default()
            .states
            .into_iter()
            .map(|(state, _)| (json!(state).as_str().unwrap_or_default().into(), state_name(state).into()));
        let listings = self.listings.iter().map(|listing| {
            let rows = listing.rows.iter().map(|row| {
                let place = self.sources.place(listing, row);
                let file = place.and_then(|(file, _)| listing.files.iter().position(|known| known == file));
                json!([row.line, row.text, file, place.map(|(_, line)| line)])
            });
            json!({"files": listing.files, "rows": Vec::from_iter(rows)})
        });
        let launches =
            self.launches.iter().map(|it| json!([it.kernel, it.launch, self.nanoseconds(it.profile.cycles)]));
        let pictures =
            BTreeSet::from_iter(self.kernels.iter().filter_map(|kernel| self.picture_of(kernel))).into_iter();
        json!({
            "command": self.command.join(" "),
            "gaps": self.gaps,
            "time": duration(self.kernel_nanoseconds()),
            "chip": {
                "name": chip.name,
                "product": chip.product,
                "gpc_of_sm": Vec::from_iter((0..chip.sm_count).map(|sm| chip.gpc_of(sm))),
                "sms_per_tpc": chip.sms_per_tpc,
                "warp_width": chip.warp_width,
                "rops": chip.graphics.as_ref().map(|graphics| graphics.rops),
                "l2": (chip.memory.l2_bytes > 0).then(|| warploom_chip::in_largest_unit(chip.memory.l2_bytes)),
                "memory": warploom_chip::in_largest_unit(chip.memory.global_bytes),
                "fp32_gflops": chip.peak_fp32_gflops(),
                "fp64_gflops": chip.peak_fp64_gflops(),
                "gbps": chip.peak_gigabytes_per_second(),
            },
            "words": serde_json::Map::from_iter(["warp", "SM", "GPC"].map(|it| (it.into(), chip.in_own_terms(it).into()))),
            "states": serde_json::Map::from_iter(states),
            "versus": versus_rows(self),
            "kernels": Vec::from_iter(self.analyses().iter().map(|analysis| self.kernel_data(analysis))),
            "launches": Vec::from_iter(launches),
            "listings": Vec::from_iter(listings),
            "sources": self.sources.all(),
            "pictures": serde_json::Map::from_iter(pictures.map(|place| (place.to_string(), json!(self.pictures[place].1)))),
        })
    }

    /// The place of the one that its first draw went into.
    fn picture_of(&self, kernel: &Kernel) -> Option<usize> {
        let wanted = (kernel.first.0, kernel.sum.draw.as_ref()?.picture?);
        self.pictures.iter().position(|(process, picture)| (*process, picture.number) == wanted)
    }

    fn kernel_data(&self, analysis: &Analysis) -> Value {
        let (kernel, all) = (analysis.kernel, self.whole(analysis.kernel));
        let share = ratio(analysis.nanoseconds, self.kernel_nanoseconds());
        let heat = kernel.detail.rows.iter().map(|(row, tally)| {
            let stall =
                tally.states.iter().filter(|&(state, _)| state != State::Selected).max_by_key(|&(_, cycles)| cycles);
            let stall = stall.filter(|&(_, &cycles)| cycles > 0).map(|(state, _)| state);
            json!([
                row,
                rounded(ratio(all.heat(tally), all.heat(&kernel.sum.total))),
                tally.counts[Instructions],
                stall
            ])
        });
        let sms =
            kernel.sum.active_cycles.iter().map(|&cycles| rounded(ratio(cycles as f64, kernel.sum.cycles as f64)));
        let sectors = |count| all.count(count) * SECTOR_BYTES as f64;
        let units = all.drawing().map(|it| {
            let shares = |units: &[u64]| Vec::from_iter(units.iter().map(|&cycles| rounded(it.share(cycles))));
            let [geometry, raster, rops] = [&it.draw.geometry_engines, &it.draw.raster_engines, &it.draw.rop_groups];
            json!({"geometry": shares(geometry), "raster": shares(raster), "rops": shares(rops)})
        });
        let shaders = analysis.draw.iter().flat_map(|draw| &draw.shaders).map(shader_row);
        json!({
            "analysis": analysis,
            "heading": heading(self, kernel),
            "first": kernel.first.1,
            "time": duration(analysis.nanoseconds),
            "share": share,
            "rows": Vec::from_iter(rows(self, analysis, share).into_iter().chain(shaders)),
            "units": units,
            "picture": self.picture_of(kernel),
            "savings": Vec::from_iter(analysis.findings.iter().map(|it| [it.at(), saving(it)])),
            "sms": Vec::from_iter(sms),
            "traffic": {
                "l1": all.l1_sectors() * SECTOR_BYTES as f64,
                "shared": all.sum(&[SharedLoadWavefronts, SharedStoreWavefronts, SharedAtomicWavefronts]),
                "l2_read": sectors(CrossbarReadSectors),
                "l2_written": sectors(CrossbarWriteSectors) + sectors(ExportedSectors),
                "dram_read": all.count(DramReadBytes),
                "dram_written": all.dram_written(),
                "host": sectors(HostSectors),
            },
            "curves": analysis.draw.is_none().then(|| self.curves(analysis)),
            "listing": kernel.listing,
            "heat": Vec::from_iter(heat),
            "warps": kernel.detail.warps,
        })
    }

    /// Theoretical occupancy as each of a block's needs changes: the name, the kernel's own value, and the steps.
    fn curves(&self, Analysis { occupancy, .. }: &Analysis) -> Value {
        let (chip, own) = (&self.chip, occupancy.needs);
        let curve = |name, own: f64, values: &mut dyn Iterator<Item = u32>, at: &dyn Fn(u32) -> f64| {
            let mut points: Vec<_> = values.map(|value| (value, rounded(at(value)))).collect();
            let last = points.last().copied();
            points.dedup_by_key(|&mut (_, occupancy)| occupancy);
            points.extend(last);
            json!({"name": name, "own": own, "points": points})
        };
        let (width, kib) = (chip.warp_width, chip.block.shared_opt_in_bytes >> 10);
        json!([
            curve(
                "threads in a block",
                own.threads.into(),
                &mut (width..=chip.block.max_threads).step_by(width as usize),
                &|threads| { occupancy.with(chip, |needs| needs.threads = threads) }
            ),
            curve(
                "registers of a thread",
                own.registers_per_thread.into(),
                &mut (1..=chip.thread.max_registers),
                &|registers| { occupancy.with(chip, |needs| needs.registers_per_thread = registers) }
            ),
            curve("KiB of shared memory", own.shared_bytes as f64 / 1024.0, &mut (0..=kib), &|kib| {
                occupancy.with(chip, |needs| needs.shared_bytes = u64::from(kib) << 10)
            }),
        ])
    }
}

/// Shares need no more digits, and the page has very many.
fn rounded(share: f64) -> f64 {
    (share * 1e5).round() / 1e5
}
