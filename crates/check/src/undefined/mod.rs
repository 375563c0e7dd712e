//! Values that nobody gave: read from memory that was never written, or shuffled from a lane that took no part.
//!
//! They are followed bit by bit through registers and byte by byte through memory, and reported, at the line that
//! first read them, once they decide something or reach the host.

mod gaps;
mod rules;
mod taints;

use rustc_hash::FxHashMap;

pub(crate) use gaps::{Gaps, is_shaped_like_padding};
pub(crate) use rules::{only_moves, undefined_bits};
pub(crate) use taints::{Taint, Taints};

use crate::checker::State;
use crate::spots::Spot;
use crate::{Finding, Kind, Scene, Thread};

/// Where an undefined value came from, and in its lowest bit whether it may be a struct's padding that has only been
/// moved about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin(u32);

impl Origin {
    pub fn may_be_padding(self) -> bool {
        self.0 & 1 != 0
    }

    #[must_use]
    pub fn as_padding(self, may_be: bool) -> Self {
        Self(self.0 & !1 | u32::from(may_be))
    }
}

/// The first time that a line gave an undefined value.
pub(crate) struct Source {
    pub thread: Option<Thread>,
    /// Like "a read at offset 8 of the 256-byte allocation, which nothing has written".
    pub words: String,
    pub allocated: Option<Spot>,
}

#[derive(Default)]
pub(crate) struct Origins {
    sources: Vec<(Kind, Spot, Source)>,
    numbers: FxHashMap<(Kind, Spot), Origin>,
}

impl Origins {
    pub fn find(&self, kind: Kind, spot: Spot) -> Option<Origin> {
        self.numbers.get(&(kind, spot)).copied()
    }

    pub fn number(&mut self, kind: Kind, spot: Spot, describe: impl FnOnce() -> Source) -> Origin {
        *self.numbers.entry((kind, spot)).or_insert_with(|| {
            self.sources.push((kind, spot, describe()));
            Origin((self.sources.len() as u32 - 1) << 1)
        })
    }
}

impl State {
    /// `effect` is like "decides a branch".
    pub fn report_undefined(&mut self, origin: Origin, effect: &str, spot: Spot, thread: Option<Thread>) {
        let &(kind, from, ref source) = &self.origins.sources[origin.0 as usize >> 1];
        let fill = self.ledger.words().fill;
        self.ledger.note((kind, from, from), 1, || {
            let (label, hint) = match kind {
                Kind::WarpMask => {
                    ("shuffled", "let all lanes take part, or leave out what comes from those that do not".into())
                }
                Kind::UninitShared => ("read", "shared memory starts undefined: write all of it that is read".into()),
                _ => ("read", format!("new device memory is undefined: write it first, or clear it with {fill}")),
            };
            let message = format!("{}; the value {effect}", source.words);
            let allocated: Option<Scene> = source.allocated.map(|spot| self.spots.scene("allocated", spot, None));
            Finding::new(kind, message, self.spots.scene(label, from, source.thread), hint)
                .and([self.spots.scene(format!("the value {effect}"), spot, thread)])
                .and(allocated)
        });
    }
}
