//! What a draw reads without a shader: its counts, its indices and its vertices' attributes.

use std::ops::Range;

use warploom_engine::memory::Memory;

use crate::shadow::Manner;
use crate::spots::Spot;
use crate::undefined::Gaps;
use crate::{Checker, Finding, Issue, Kind};

impl Checker {
    /// An attribute may have channels that no shader uses, so it is undefined only if all of it is.
    pub fn fetched(&self, issue: &Issue, memory: &Memory, draw: &str, ranges: &[Range<u64>]) {
        self.in_command(issue, |state, outlook| {
            let (call, gaps) = (outlook.call, &mut Gaps::default());
            for range in ranges {
                gaps.start_row(Some(range.start), range.end - range.start);
                state.touch(range.clone(), Manner::READ, outlook, memory, gaps);
                let Some(id) = gaps.spanning_row().filter(|_| !state.ledger.has_lost_writes) else { continue };
                state.ledger.note((Kind::UninitGlobal, call, call), 1, || {
                    let (object, hint) = (&state.objects[id], "write all the vertices and indices that are drawn");
                    let message =
                        format!("the draw {draw} reads {}, which nothing has written", object.locate(range.start));
                    Finding::new(Kind::UninitGlobal, message, state.spots.scene("submitted", call, None), hint)
                        .and(object.history(&state.spots))
                });
            }
        });
    }

    /// It reads an attribute of that location, or else an index, past the end of its buffer.
    pub fn fetch_overrun(&self, issue: &Issue, draw: &str, location: Option<u32>, element: u64) {
        self.in_given_call(issue.call.clone().unwrap_or_default(), |state, spot| {
            state.ledger.note((Kind::OobGlobal, spot, Spot(location.unwrap_or(u32::MAX))), 1, || {
                let what = location.map_or("the index buffer".into(), |it| format!("the buffer of attribute {it}"));
                let message = format!("the draw {draw} reads element {element} of {what}, which is past its end");
                let hint = "check the draw's counts and indices against the buffer's size, offset and stride";
                Finding::new(Kind::OobGlobal, message, state.spots.scene("submitted", spot, None), hint)
            });
        });
    }
}
