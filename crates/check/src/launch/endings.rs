//! Launches that end early: in a fault or a deadlock, or because the command is stopped.

use std::time::{Duration, Instant};

use warploom_engine::FaultKind;
use warploom_engine::observe::{Moment, Obstacle, Stuck};

use super::Watcher;
use crate::spots::Spot;
use crate::{Finding, Kind};

pub(super) const MASK_HINT: &str =
    "the mask must name just the lanes that take part: take it from a __ballot_sync() of the condition";

/// Of the different places at which warps are stuck.
const MOST_PLACES: usize = 16;

/// Says when a long launch is to tell where it is: after a second, and ever more rarely.
pub(super) struct Pulse {
    start: Instant,
    next: Duration,
    turns: u32,
    pub is_due: bool,
    pub has_reported: bool,
}

impl Default for Pulse {
    fn default() -> Self {
        Self { start: Instant::now(), next: Duration::from_secs(1), turns: 0, is_due: false, has_reported: false }
    }
}

impl Pulse {
    pub fn beat(&mut self) {
        self.turns = self.turns.wrapping_add(1);
        if self.turns.is_multiple_of(8) && self.start.elapsed() > self.next {
            (self.next, self.is_due) = (self.next * 5 / 4, true);
        }
    }
}

impl Watcher<'_> {
    #[cold]
    pub(super) fn report_whereabouts(&mut self, at: &Moment) {
        (self.pulse.is_due, self.pulse.has_reported) = (false, true);
        let (spot, thread) = (self.spot(at), self.thread(at, at.lanes().trailing_zeros()));
        self.state.ledger.reporter.running(Some(self.state.spots.scene("last seen", spot, Some(thread))));
    }

    pub(super) fn report_fault(&mut self, at: &Moment, lane: u32, fault: FaultKind, cause: &str) {
        let (kind, hint) = match fault {
            _ if !fault.is_bug() => return,
            FaultKind::Deadlock => return,
            FaultKind::StackOverflow => (Kind::OobLocal, "end the recursion sooner, or give threads more stack"),
            _ => (Kind::Fault, "this ends the launch, and all later work of its context"),
        };
        let (spot, thread) = (self.spot(at), self.thread(at, lane));
        let state = &mut *self.state;
        state.ledger.note((kind, spot, spot), 1, || {
            Finding::new(kind, cause, state.spots.scene("faults", spot, Some(thread)), hint)
        });
    }

    pub(super) fn report_deadlock(&mut self, stuck: &[Stuck]) {
        let mut places: Vec<(Spot, &Stuck, u64)> = Vec::new();
        for group in stuck {
            let spot = self.spot_of(group.sites[..].into());
            match places.iter_mut().find(|(other, first, _)| *other == spot && first.on == group.on) {
                Some((.., warps)) => *warps += 1,
                None => places.push((spot, group, 1)),
            }
        }
        // Those at a barrier only wait for the others.
        places.sort_by_key(|(_, group, _)| group.on);
        let Some(&(spot, first, count)) = places.first() else { return };
        let (kind, message, hint) = match first.on {
            // A bad copy has been left out, and its bytes with it.
            Obstacle::Mbarrier if self.strays > 0 => return,
            Obstacle::Mbarrier => (
                Kind::Deadlock,
                "no warp can move: an mbarrier's phase will not complete",
                "its count must equal the arrivals of each phase, its expected bytes those that are copied, and a wait's parity that of the phase",
            ),
            Obstacle::Memory => (
                Kind::Deadlock,
                "no warp can move: a loop waits for something that will not happen",
                "whoever is to end the loop must get there first: not behind a barrier, nor in a block that cannot start",
            ),
            Obstacle::Members => {
                (Kind::WarpMask, "no warp can move: a mask names lanes that wait elsewhere", MASK_HINT)
            }
            Obstacle::Barrier => (
                Kind::Deadlock,
                "no warp can move: a barrier waits for threads that will not come",
                "check each barrier's number and its count of threads",
            ),
        };
        let scenes = places.iter().take(MOST_PLACES).map(|&(spot, group, warps)| {
            let thread = group.warp * self.warp_width + group.lanes.trailing_zeros();
            let thread = self.grid.thread_of(group.block, thread);
            let others = if warps > 1 { format!(" ({warps} warps)") } else { String::new() };
            self.state.spots.scene(format!("{}{others}", group.words.trim_end_matches(',')), spot, Some(thread))
        });
        let (started, blocks) =
            (self.started_blocks, self.launch.grid.iter().map(|&size| u64::from(size)).product::<u64>());
        let mut message = message.to_owned();
        if first.on == Obstacle::Memory && started < blocks {
            message += &format!("; {} of the grid's {blocks} blocks have no room to start", blocks - started);
        }
        let finding =
            Finding { kind, message, scenes: scenes.collect(), hint: hint.into(), standing: crate::Standing::Certain };
        self.state.ledger.note((kind, spot, spot), count, || finding);
    }
}
