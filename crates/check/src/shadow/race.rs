//! Words a race.

use super::{Manner, Mark};
use crate::checker::State;
use crate::ledger::Key;
use crate::objects::ObjectId;
use crate::order::{BlockOrder, Distance};
use crate::spots::Spot;
use crate::{Finding, Kind, Words};

#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub agent: u32,
    pub thread: u32,
    pub spot: Spot,
    pub manner: Manner,
    pub is_in_flight: bool,
}

impl Side {
    pub fn new(mark: &Mark, thread: u32) -> Self {
        let is_in_flight = mark.time == BlockOrder::IN_FLIGHT || BlockOrder::is_helper(thread);
        Self { agent: mark.agent, thread, spot: mark.spot, manner: mark.manner, is_in_flight }
    }
}

pub(crate) struct Race {
    pub kind: Kind,
    pub old: Side,
    pub new: Side,
    pub distance: Distance,
    /// In global memory.
    pub object: Option<ObjectId>,
    /// Of a hand-over: where the old side signalled, and where the new one looked.
    pub flag: Option<[Spot; 2]>,
    /// The old side has fenced before it signalled.
    pub is_released: bool,
}

impl Race {
    fn hint(&self, words: &Words) -> String {
        let [old, new] = [self.old.manner, self.new.manner];
        let Words { barrier, warp_barrier, fence, .. } = words;
        match (self.kind, self.distance) {
            (Kind::RaceStream, _) => words.order_commands.into(),
            (Kind::MissingFence, _) if self.is_released => {
                format!("the signal has its fence; the side that sees it needs a {fence} too, before it goes on")
            }
            (Kind::MissingFence, _) => format!(
                "put a {fence} before the signal and another after it is seen, with a scope that holds both threads"
            ),
            _ if self.old.is_in_flight && old.writes() => {
                "wait for the asynchronous copy, and only then synchronise with its readers".into()
            }
            _ if self.old.is_in_flight => {
                "wait for the wgmma or the copy that reads this memory, and only then let it be written".into()
            }
            _ if self.new.is_in_flight => {
                "synchronise with the other access before the copy or the wgmma is started".into()
            }
            (_, Distance::Warp) if old.writes() && new.writes() => "let one thread write, or use an atomic".into(),
            (_, Distance::Warp) => format!(
                "a warp's lanes need not run in step: put a {warp_barrier} between the two, or a {barrier} if other \
                 warps take part; an update of one place by many needs an atomic"
            ),
            (_, Distance::Block) if old.writes() && new.writes() => {
                format!("let one thread write, use an atomic, or put a {barrier} between the two")
            }
            (_, Distance::Block) => format!("put a {barrier} between the two"),
            _ if old.is_strong() && new.is_strong() => {
                "an atomic's scope must hold both threads; use a wider one".into()
            }
            (Kind::RaceShared, _) => "put a cluster.sync() between the two".into(),
            _ => "blocks run in no order: use atomics for both accesses, a second buffer, or a second launch".into(),
        }
    }

    pub fn key(&self) -> Key {
        (self.kind, self.old.spot.min(self.new.spot), self.old.spot.max(self.new.spot))
    }
}

impl State {
    /// For one that the ledger does not know. `place` is like "offset 8 of the 256-byte allocation".
    pub fn report_race(&mut self, race: &Race, place: &str) {
        let Race { kind, old, new, .. } = *race;
        let words = self.ledger.words();
        let party = match race.distance {
            _ if old.is_in_flight && old.manner.writes() => "an asynchronous copy",
            _ if old.is_in_flight => "a wgmma or a copy that is still running",
            Distance::Before | Distance::Warp => "another lane of the warp",
            Distance::Block => "another warp of the block",
            Distance::Cluster | Distance::Launch => "another block",
            Distance::Device if old.manner.has(Manner::COMMAND) => &format!("a copy or fill {}", words.unordered),
            Distance::Device => &format!("a kernel {}", words.unordered),
        };
        let (access, other) = (new.manner.noun(), old.manner.noun());
        let message = format!("{access} at {place} races with the {other} by {party}");
        let scene = |label: &str, side: Side| {
            self.spots.scene(
                label,
                side.spot,
                Some(side.thread)
                    .filter(|&it| !BlockOrder::is_helper(it))
                    .and_then(|it| self.commands.thread(side.agent, it)),
            )
        };
        let flag = race.flag.into_iter().flat_map(|spots| ["signalled", "signal read"].into_iter().zip(spots));
        let launches = [("this kernel is launched", new), ("the other kernel is launched", old)];
        let launches = launches.map(|(label, side)| (label, self.commands.of(side.agent)));
        let launches = launches.into_iter().filter(|(_, command)| kind == Kind::RaceStream && command.grid.is_some());
        let places = flag.chain(launches.map(|(label, command)| (label, command.call)));
        let finding = Finding::new(kind, message, scene(access, new), race.hint(words))
            .and([scene(&format!("the other {other}"), old)])
            .and(places.map(|(label, spot)| self.spots.scene(label, spot, None)))
            .and(race.object.into_iter().flat_map(|id| self.objects[id].history(&self.spots)));
        self.ledger.note(race.key(), 1, || finding);
    }
}
