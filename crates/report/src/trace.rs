//! The Trace Event Format, which Perfetto opens: a track for each stream, and for each place for a block on an SM.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};
use warploom_timing::Route;
use warploom_timing::profile::{BlockStay, Item};

use crate::Saved;
use crate::analysis::{Drawing, stage_name};
use crate::words::size;

/// What is shown side by side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// `None` is the default stream.
    Stream(Option<u64>),
    Sm(u32),
}

struct Slice<'a> {
    start: u64,
    cycles: u64,
    name: &'a str,
    what: What<'a>,
}

enum What<'a> {
    Kernel(&'a crate::saved::Record),
    /// With its launch's number.
    Draw(u64, Drawing<'a>),
    Copy {
        bytes: u64,
    },
    Block {
        launch: u64,
        number: u64,
    },
}

impl Saved {
    pub fn write_trace(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let mut separator = "";
        write!(out, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
        let mut write = |event: Value| writeln!(out, "{}{event}", std::mem::replace(&mut separator, ","));
        let (mut track, mut streams, mut last_pid) = (2 * self.processes.len(), 0, 0);
        for ((process, group), mut slices) in self.slices() {
            let is_sm = matches!(group, Group::Sm(_));
            let pid = 2 * process + 1 + usize::from(is_sm);
            if std::mem::replace(&mut last_pid, pid) != pid {
                let tracks = self.chip.in_own_terms(if is_sm { "blocks on SMs" } else { "streams" });
                let name = format!("{}: {tracks}", self.processes[process]);
                write(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}))?;
                streams = 0;
            }
            let name = match group {
                Group::Stream(None) => "default stream".into(),
                Group::Stream(Some(_)) => {
                    streams += 1;
                    format!("stream {streams}")
                }
                Group::Sm(sm) => self.chip.in_own_terms(&format!("SM {sm}")),
            };
            // Slices of one track must not overlap, so each goes to the first that is free.
            let mut free_from = Vec::new();
            slices.sort_by_key(|slice| slice.start);
            for slice in slices {
                let lane = free_from.iter().position(|&free| free <= slice.start).unwrap_or(free_from.len());
                let tid = track + 1 + lane;
                if lane == free_from.len() {
                    free_from.push(0);
                    write(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}))?;
                }
                let end = slice.start.saturating_add(slice.cycles);
                free_from[lane] = end;
                // In whole nanoseconds, so that no rounding makes neighbours overlap.
                let [start, end] = [slice.start, end].map(|cycle| self.nanoseconds(cycle).round());
                let (category, args) = slice.what.describe();
                write(
                    json!({"ph": "X", "name": slice.name, "cat": category, "pid": pid, "tid": tid, "ts": start / 1e3, "dur": (end - start) / 1e3, "args": args}),
                )?;
            }
            track += free_from.len();
        }
        writeln!(out, "]}}").and_then(|()| out.flush())
    }

    fn slices(&self) -> BTreeMap<(usize, Group), Vec<Slice<'_>>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let mut add = |process, group, slice| groups.entry((process, group)).or_default().push(slice);
        for record in &self.launches {
            let (process, profile, name) = (record.origin.process, &record.profile, self.launch(record).kernel);
            let what = self.launch(record).drawing().map_or(What::Kernel(record), |it| What::Draw(record.launch, it));
            let kernel = Slice { start: profile.start, cycles: profile.cycles, name, what };
            add(process, Group::Stream(record.origin.stream), kernel);
            for &BlockStay(number, sm, start, end) in &profile.blocks {
                let what = What::Block { launch: record.launch, number };
                add(
                    process,
                    Group::Sm(sm),
                    Slice { start: profile.start.saturating_add(start), cycles: end - start, name, what },
                );
            }
        }
        for copy in &self.copies {
            let name = match copy.moved.route {
                Route::ToDevice => "copy to device",
                Route::ToHost => "copy to host",
                Route::WithinDevice => "copy within device",
                Route::Fill => "fill",
            };
            let slice = Slice {
                start: copy.moved.start,
                cycles: copy.moved.cycles,
                name,
                what: What::Copy { bytes: copy.moved.bytes },
            };
            add(copy.origin.process, Group::Stream(copy.origin.stream), slice);
        }
        groups
    }
}

impl What<'_> {
    fn describe(&self) -> (&'static str, Value) {
        match *self {
            Self::Kernel(record) => {
                let profile = &record.profile;
                let (grid, block, blocks) = (size(profile.grid), size(profile.block), profile.blocks.len());
                (
                    "kernel",
                    json!({"launch": record.launch, "grid": grid, "block": block, "cycles": profile.cycles, "sampled": profile.timed_blocks.is_some(), "blocks in this trace": blocks}),
                )
            }
            Self::Draw(launch, it) => {
                let (cycles, counts) = (it.all.profile.cycles, &it.draw.counts);
                (
                    "draw",
                    json!({"launch": launch, "cycles": cycles, "limiting stage": stage_name(it.limiting_stage()), "primitives": counts[Item::Primitives], "pixels": counts[Item::Pixels]}),
                )
            }
            Self::Copy { bytes } => ("copy", json!({"bytes": bytes})),
            Self::Block { launch, number } => ("block", json!({"launch": launch, "block": number})),
        }
    }
}
