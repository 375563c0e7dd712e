//! What limits a kernel, in one sentence, and what is left to do when no flaw explains it.

use warploom_timing::profile::Count::*;
use warploom_timing::profile::{Count, Flaw, Part, State};

use super::{Facts, Finding, Share, is_compute};
use crate::words::percent;

/// A part that is this busy is what limits a kernel.
const SATURATED: f64 = 0.6;
const IDLE: f64 = 0.25;
/// A finding that saves this much is named with the bottleneck.
const DECISIVE: f64 = 0.2;

impl Facts<'_> {
    pub(super) fn bottleneck(
        &self,
        busy: &[Share<Part>],
        stalls: &[Share<State>],
        findings: &[Finding],
    ) -> (String, Option<&'static str>) {
        let working = self.working_share();
        if working < 0.5 {
            let sentence = format!(
                "Launch overhead: starting and ending the launch takes {} of its time.",
                percent(1.0 - working)
            );
            return (sentence, Some("Do more in each launch, or fuse this kernel with its neighbours."));
        }
        let top = findings.first().filter(|finding| finding.saving >= DECISIVE);
        let cause = top.map(|finding| format!("; the main cause is {}{}", finding.cause, finding.at()));
        match busy.first() {
            Some(part) if part.share / working >= SATURATED => {
                let bound = match part.of {
                    Part::BlockScheduler => "Launch",
                    part if is_compute(part) => "Compute",
                    _ => "Memory",
                };
                let (counts, remedy) = relief(part.of);
                let user = self.lines.worst(|tally| tally.sum(counts)).filter(|(_, tally)| tally.sum(counts) > 0);
                let end =
                    cause.or(user.map(|(place, _)| format!("; its greatest user is {place}"))).unwrap_or_default();
                let busy = match part.share {
                    share if share >= SATURATED => format!("{} busy", percent(share)),
                    share => format!("{} busy once the launch has started", percent((share / working).min(1.0))),
                };
                let sentence = format!("{bound}-bound by {}, {busy}{end}.", part.name);
                (sentence, top.is_none().then_some(remedy))
            }
            part if top.is_some_and(|top| top.kind == Flaw::FewThreads)
                && part.is_none_or(|part| part.share < IDLE) =>
            {
                (format!("Most of the chip is idle{}.", cause.unwrap_or_default()), None)
            }
            part => {
                let stall = stalls.iter().find(|stall| !matches!(stall.of, State::Selected | State::NotSelected));
                let place = stall.and_then(|stall| self.lines.worst(|tally| tally.states[stall.of]));
                let sentence = format!(
                    "Latency-bound: no part is over {} busy, and warps wait most for {}{}.",
                    percent(part.map_or(0.0, |part| part.share).max(0.01)),
                    stall.map_or("their turn", |stall| &stall.name),
                    cause.or(place.map(|(place, _)| format!(", at {place}"))).unwrap_or_default(),
                );
                (sentence, stall.filter(|_| findings.is_empty()).map(|stall| shorter_wait(stall.of)))
            }
        }
    }
}

/// The counts that show who uses a part, and how to use it less.
fn relief(part: Part) -> (&'static [Count], &'static str) {
    match part {
        Part::Issue => (
            &[Instructions],
            "Run fewer instructions: unroll loops, give a thread several elements, and avoid dividing by a variable.",
        ),
        Part::Fp32 => (&[Fp32Lanes], "Only less arithmetic, or half precision, can make it much faster."),
        Part::Fp64 => (&[Fp64Lanes], "Use float where it is exact enough. A literal like 0.5 is a double; write 0.5f."),
        Part::Integer => {
            (&[IntegerLanes], "Simplify the integer arithmetic: use 32-bit indexes, and avoid dividing by a variable.")
        }
        Part::Special => (
            &[SpecialLanes],
            "Use fewer divisions, roots, exponentials and conversions: compute each once, and keep the result.",
        ),
        Part::Matrix => (
            &[MatrixHalfFlops],
            "Only narrower types or sparse matrices, and on Hopper wgmma in place of mma, can make it much faster.",
        ),
        Part::Attributes => (&[], "Pass fewer values from one shader to the next."),
        Part::Barriers => (&[], "Do more work between barriers."),
        Part::SharedMemory => (
            &[SharedLoadWavefronts, SharedStoreWavefronts, SharedAtomicWavefronts],
            "Keep reused values in registers, as by giving each thread several results.",
        ),
        Part::L1 => (
            &[GlobalLoadSectors, GlobalStoreSectors, LocalLoadSectors, LocalStoreSectors],
            "Make fewer and wider accesses, and keep reused values in registers.",
        ),
        Part::Texture => {
            (&[TextureRequests], "Fetch fewer texels, or read data that needs no filter with plain loads.")
        }
        Part::Constants => (&[], "Let all lanes of a warp read the same constant, or move the table to shared memory."),
        Part::Crossbar | Part::L2 => {
            (&[CrossbarReadSectors, CrossbarWriteSectors], "Keep what a block reads more than once in shared memory.")
        }
        Part::Atomics => (&[AtomicWaitCycles], "Combine values within the block before the atomic."),
        Part::Dram => (
            &[DramReadBytes, DramWriteBytes],
            "Only moving fewer bytes can make it much faster: use smaller types, or fuse kernels that share data.",
        ),
        Part::Pcie => (&[HostSectors], "Copy data that is used more than once to device memory."),
        Part::BlockScheduler => (&[], "Launch fewer blocks, and give each more work."),
    }
}

fn shorter_wait(state: State) -> &'static str {
    match state {
        State::Barrier => "Use fewer barriers or smaller blocks, and give a block's warps equal work between them.",
        State::Membar => "Use fewer fences, or a narrower scope.",
        State::NoInstruction | State::BranchResolving => "Make the hot code shorter and straighter.",
        State::Sleeping | State::Misc => "Take sleeps, printf and malloc out of the code that is timed.",
        _ => "Give each thread several independent chains of work, so that one can go on while another waits.",
    }
}
