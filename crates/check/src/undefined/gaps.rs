//! The undefined bytes that a copy reads.

use std::ops::Range;

use crate::checker::State;
use crate::objects::ObjectId;
use crate::spots::Spot;
use crate::{Finding, Kind};

/// No type is aligned to more.
const WIDEST_ALIGNMENT: u64 = 16;

/// Padding recurs within this many bytes, unless the copy is of one struct, which is taken to be at most `ONE_STRUCT`.
const LONGEST_PERIOD: u64 = 1024;
const ONE_STRUCT: u64 = 64;

/// Whether a run of undefined bytes, which follows a defined one, could be there to align what comes next.
pub(crate) fn is_shaped_like_padding(run: &Range<u64>) -> bool {
    let length = run.end - run.start;
    length < WIDEST_ALIGNMENT && run.end.is_multiple_of((length + 1).next_power_of_two())
}

/// Those of one row.
#[derive(Default)]
pub(crate) struct Gaps {
    row: Range<u64>,
    runs: Vec<(ObjectId, Range<u64>)>,
}

impl Gaps {
    pub fn start_row(&mut self, source: Option<u64>, bytes: u64) {
        self.row = source.map_or(0..0, |start| start..start + bytes);
        self.runs.clear();
    }

    /// Lines must come in order.
    pub fn add(&mut self, object: ObjectId, line: u64, mut bytes: u64) {
        while bytes != 0 {
            let first = bytes.trailing_zeros();
            let run = line + u64::from(first)..line + u64::from(first + (bytes >> first).trailing_ones());
            bytes &= bytes.wrapping_add(1 << first);
            match self.runs.last_mut() {
                Some((same, last)) if *same == object && last.end == run.start => last.end = run.end,
                _ => self.runs.push((object, run)),
            }
        }
    }

    /// The object of a gap that is the whole row.
    pub fn spanning_row(&self) -> Option<ObjectId> {
        self.runs.first().filter(|(_, run)| *run == self.row).map(|&(id, _)| id)
    }

    /// The last element of an array, left out, has the shape of padding too. But it does not recur.
    fn is_padding(&self, index: usize) -> bool {
        let run = &self.runs[index].1;
        let length = run.end - run.start;
        let is_near = |(_, other): &&(ObjectId, Range<u64>)| other.start.abs_diff(run.start) <= LONGEST_PERIOD;
        let (before, after) =
            (self.runs[..index].iter().rev().take_while(is_near), self.runs[index + 1..].iter().take_while(is_near));
        let alike = before.chain(after).filter(|(_, other)| other.end - other.start == length);
        let period = alike.map(|(_, other)| other.start.abs_diff(run.start)).min();
        // Every other element left out leaves no room for the wider member that would need such padding.
        let recurs = period.is_some_and(|period| period > 2 * length);
        let is_whole_element = length.is_multiple_of(4) && self.row.end - self.row.start > ONE_STRUCT;
        run.start > self.row.start && is_shaped_like_padding(run) && (recurs || !is_whole_element)
    }
}

impl State {
    /// Makes the same bytes undefined in a copy's target, or reports them if the host can read that.
    pub fn pass_on_gaps(&mut self, gaps: &Gaps, target: Option<u64>, call: Spot) {
        let is_on_device = |state: &Self, id: ObjectId| !state.objects[id].is_shared_with_host;
        let target = target.filter(|&start| self.objects.holding(start).is_some_and(|id| is_on_device(self, id)));
        for (index, (id, run)) in gaps.runs.iter().enumerate() {
            let (mut never_written, mut origins) = (None, Vec::new());
            let mut holder = target.and_then(|start| self.objects.holding(start));
            for address in run.clone() {
                let Some(origin) = self.objects[*id].shadow.undefined(address).or(target.map(|_| None)) else {
                    continue;
                };
                match (target.map(|start| start + (address - gaps.row.start)), origin) {
                    (Some(copy), _) => {
                        holder =
                            holder.filter(|&id| self.objects[id].holds(copy, 1)).or_else(|| self.objects.holding(copy));
                        holder.inspect(|&id| self.objects[id].shadow.undefine(copy, origin));
                    }
                    (None, None) => _ = never_written.get_or_insert(address),
                    (None, Some(origin)) if origin.may_be_padding() || origins.contains(&origin) => {}
                    (None, Some(origin)) => origins.push(origin),
                }
            }
            for origin in origins {
                self.report_undefined(origin, "is copied to the host", call, None);
            }
            let is_news =
                || !self.ledger.has_lost_writes && !self.objects[*id].is_row_padding(run) && !gaps.is_padding(index);
            if let Some(address) = never_written.filter(|_| is_news()) {
                self.report_never_written(*id, address..run.end, call);
            }
        }
    }

    fn report_never_written(&mut self, id: ObjectId, run: Range<u64>, call: Spot) {
        self.ledger.note((Kind::UninitGlobal, call, call), 1, || {
            let (object, bytes) = (&self.objects[id], run.end - run.start);
            let message = format!(
                "{bytes} bytes at {} are copied to the host, and nothing has written them",
                object.locate(run.start)
            );
            let hint = "check that the launch covers all of the output, or copy only the part that it writes";
            Finding::new(Kind::UninitGlobal, message, self.spots.scene("copied", call, None), hint)
                .and(object.history(&self.spots))
        });
    }
}
