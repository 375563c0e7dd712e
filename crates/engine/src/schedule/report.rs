//! Words a fault or a deadlock for the user.

use std::fmt::Write;

use warploom_ir::Demangled;

use super::Progress;
use super::block::Block;
use super::cluster::Cluster;
use crate::code::Code;
use crate::execute::{BARRIERS, Core, Group, Trouble, Wait, Warp};
use crate::observe::{Obstacle, Stuck};
use crate::run::unflatten;
use crate::{Fault, FaultKind};

const MOST_CALLERS: usize = 8;
const MOST_BLOCKS: usize = 4;

pub(crate) fn internal(cause: &str) -> Fault {
    Fault { kind: FaultKind::Internal, message: format!("internal error: {cause}") }
}

#[cold]
pub(crate) fn fault(core: &Core, warp: &Warp, group: Group, trouble: &Trouble) -> Fault {
    let run = core.run;
    let title = match trouble.kind {
        FaultKind::IllegalAddress => "illegal address",
        FaultKind::MisalignedAddress => "misaligned address",
        FaultKind::InvalidAddressSpace => "invalid address space",
        FaultKind::StackOverflow => "stack overflow",
        FaultKind::InvalidTarget => "invalid call or branch",
        FaultKind::IllegalInstruction => "illegal instruction",
        FaultKind::Trap => "trap",
        FaultKind::Unsupported => "unsupported code",
        FaultKind::Assert | FaultKind::Deadlock | FaultKind::Internal => "fault",
    };
    let thread = unflatten((warp.index * run.warp_width + trouble.lane).into(), run.launch.block);
    let culprit = match run.host.invocation(core.block.id[0], thread[0]) {
        Some(invocation) => invocation.to_string(),
        None => format!("thread {} of block {}", point(thread), point(core.block.id)),
    };
    let mut message = format!(
        "{title} in kernel {}: {}\n  by {culprit}\n  at {}",
        Demangled(&run.kernel.name),
        trouble.cause,
        place(&run.kernel.code, group.pc)
    );
    message += &callers(&run.kernel.code, warp, group, "  ");
    if trouble.kind == FaultKind::Trap && run.kernel.code.reads_environment && run.launch.environment == [0; 32] {
        message += "\n  (a kernel that synchronises its grid traps unless its launch is cooperative)";
    }
    if run.kernel.code.routines.iter().all(|routine| routine.positions.is_empty()) {
        _ = write!(message, "\n  ({})", run.kernel.code.routines[0].language.hint_for_lines());
    }
    Fault { kind: trouble.kind, message }
}

#[cold]
pub(crate) fn deadlock(core: &mut Core, clusters: &mut [Cluster], progress: Progress) -> Fault {
    let run = core.run;
    let mut message = format!("deadlock in kernel {}: no warp can move", Demangled(&run.kernel.name));
    let mut blocks = 0;
    for Cluster { blocks: members, shared, .. } in clusters.iter_mut() {
        for block in members.iter_mut().filter(|block| block.live != 0) {
            blocks += 1;
            if blocks <= MOST_BLOCKS {
                block.enter(core, shared);
                describe_block(core, block, &mut message);
            }
        }
    }
    if core.observer().is_some() {
        show_deadlock(core, clusters);
    }
    if blocks > MOST_BLOCKS {
        message += "\n  and more blocks";
    }
    if run.unclaimed() > 0 && progress == Progress::Spinning {
        let resident = run.launch.resident_blocks;
        _ = write!(message, "\n  the chip holds {resident} of the grid's blocks at once, so the rest cannot start");
    }
    Fault { kind: FaultKind::Deadlock, message }
}

fn show_deadlock(core: &mut Core, clusters: &mut [Cluster]) {
    let (code, mut stuck, mut seats) = (&core.run.kernel.code, Vec::new(), Vec::new());
    for (cluster, Cluster { blocks, shared, .. }) in clusters.iter_mut().enumerate() {
        for (rank, block) in blocks.iter_mut().enumerate() {
            block.enter(core, shared);
            for index in 0..block.warps.len() {
                for (group, wait, words) in waits_of(core, block, index) {
                    let steps = std::iter::once(group.pc).chain(block.warps[index].callers(group));
                    let on = match wait {
                        Wait::Turn if block.warps[index].failed_test.is_some() => Obstacle::Mbarrier,
                        Wait::Turn => Obstacle::Memory,
                        Wait::Members | Wait::Whole => Obstacle::Members,
                        Wait::Barrier | Wait::Cluster => Obstacle::Barrier,
                    };
                    let sites = steps.map(|step| code.site_of(step)).collect();
                    stuck.push(Stuck { block: block.id, warp: index as u32, lanes: group.lanes, sites, on, words });
                    seats.push((cluster, rank, group));
                }
            }
        }
    }
    core.observer().into_iter().for_each(|observer| observer.deadlocked(&stuck));
    if let Some((first, (cluster, rank, group))) = stuck.into_iter().zip(seats).min_by_key(|(stuck, _)| stuck.on) {
        let Cluster { blocks, shared, .. } = &mut clusters[cluster];
        blocks[rank].enter(core, shared);
        let trouble =
            Trouble { kind: FaultKind::Deadlock, lane: group.lanes.trailing_zeros(), cause: "no warp can move".into() };
        core.show_fault(&mut blocks[rank].warps[first.warp as usize], group, &trouble);
    }
}

/// Lists what each warp waits for, folding neighbours that agree.
fn describe_block(core: &mut Core, block: &mut Block, message: &mut String) {
    let waits: Vec<_> = (0..block.warps.len()).map(|index| (index, describe_warp(core, block, index))).collect();
    for alike in waits.chunk_by(|a, b| a.1 == b.1) {
        let warps = match alike {
            [first, .., last] => format!("warps {} to {}", first.0, last.0),
            _ => format!("warp {}", alike[0].0),
        };
        for wait in &alike[0].1 {
            _ = write!(message, "\n  block {}, {warps}, {wait}", point(block.id));
        }
    }
}

fn describe_warp(core: &mut Core, block: &mut Block, index: usize) -> Vec<String> {
    let (code, waits) = (&core.run.kernel.code, waits_of(core, block, index));
    let describe = |(group, _, what): (Group, Wait, String)| {
        let calls = callers(code, &block.warps[index], group, "    ");
        format!("lanes {:#010x}: {what} at {}{calls}", group.lanes, place(code, group.pc))
    };
    waits.into_iter().map(describe).collect()
}

/// Each of a warp's groups, with what it waits for.
fn waits_of(core: &mut Core, block: &mut Block, index: usize) -> Vec<(Group, Wait, String)> {
    let warp = &mut block.warps[index];
    let held = block.barriers.holding(warp.index).map(|(number, barrier)| {
        let expected = if barrier.expected == 0 { block.live.count_ones() } else { barrier.expected.into() };
        let place = if (number as u64) < BARRIERS {
            format!("barrier {number}")
        } else {
            "the commit of a warp group's products".into()
        };
        format!("waiting at {place}, which {} of {expected} warps have reached,", barrier.arrived)
    });
    // A warp that a barrier holds is ready for the step after it.
    let ready = warp.ready.iter().map(|&group| match held {
        Some(_) => (Group { pc: group.pc - 1, ..group }, Wait::Barrier),
        None => (group, Wait::Turn),
    });
    let groups: Vec<_> = ready.chain(warp.waiting.iter().copied()).collect();
    let describe = |(group, wait): (Group, Wait)| {
        let what = match wait {
            Wait::Turn => core
                .describe_awaited_mbarrier(warp)
                .unwrap_or_else(|| "spinning in a loop that nothing will end".into()),
            Wait::Whole => "waiting for the rest of the warp at a matrix instruction".into(),
            Wait::Cluster => "waiting at the cluster's barrier".into(),
            Wait::Members => format!(
                "waiting for lanes {:#010x} of the mask",
                core.missing_members(warp, group.lanes.trailing_zeros())
            ),
            Wait::Barrier => held.clone().unwrap_or_else(|| "waiting for the rest of the warp at a barrier".into()),
        };
        (group, wait, what)
    };
    groups.into_iter().map(describe).collect()
}

/// A line for each of the calls that led to a group.
fn callers(code: &Code, warp: &Warp, group: Group, indent: &str) -> String {
    let mut lines = String::new();
    for caller in warp.callers(group).take(MOST_CALLERS) {
        _ = write!(lines, "\n{indent}called from {}", place(code, caller));
    }
    if group.depth as usize > MOST_CALLERS {
        _ = write!(lines, "\n{indent}and {} more calls", group.depth as usize - MOST_CALLERS);
    }
    lines
}

fn point([x, y, z]: [u32; 3]) -> String {
    format!("({x},{y},{z})")
}

/// A step's source line with the calls that it was inlined at, or else its line in the module's text.
fn place(code: &Code, pc: u32) -> String {
    let (routine, location) = code.origins[pc as usize];
    let own = &code.routines[routine as usize];
    let position = |id: warploom_ir::PositionId| &own.positions[id.index()];
    let chain = std::iter::successors(location.source.map(position), |inner| inner.inlined_at.map(position));
    let lines: Vec<_> =
        chain.filter(|source| source.line > 0).map(|source| format!("{}:{}", source.file, source.line)).collect();
    let mut text = if lines.is_empty() { own.language.line(location.input_line) } else { lines.join(", inlined at ") };
    if routine > 0 {
        _ = write!(text, " in {}", Demangled(&own.name));
    }
    text
}
