//! Commands that touch memory without a kernel: copies, fills, and allocations in a stream's order.

use std::ops::Range;

use warploom_engine::memory::Memory;
use warploom_ir::op::Scope;

use crate::checker::State;
use crate::objects::ObjectId;
use crate::order::{Distance, Outlook, Viewpoint};
use crate::shadow::{Manner, Mark, Race, Side, lines_of};
use crate::spots::Spot;
use crate::undefined::Gaps;
use crate::{Checker, Finding, Issue, Kind};

/// The rows of a copy or a fill.
pub struct Rows<I> {
    pub bytes: u64,
    /// Each row's address in the source and in the target, where the device has that memory.
    pub addresses: I,
}

impl Checker {
    pub(crate) fn in_command(&self, issue: &Issue, work: impl FnOnce(&mut State, &Outlook)) {
        let state = &mut *self.state.lock();
        if let Some(outlook) = state.start_command(issue, None) {
            work(state, &outlook);
        }
        state.ledger.pass_on_counts();
    }

    /// A fill is a copy from nowhere.
    pub fn copy(&self, issue: &Issue, memory: &Memory, rows: Rows<impl Iterator<Item = [Option<u64>; 2]>>) {
        self.in_command(issue, |state, outlook| {
            let mut gaps = Gaps::default();
            for [source, target] in rows.addresses {
                gaps.start_row(source, rows.bytes);
                if let Some(source) = source {
                    state.touch(source..source + rows.bytes, Manner::READ, outlook, memory, &mut gaps);
                }
                if let Some(target) = target {
                    state.touch(target..target + rows.bytes, Manner::WRITE, outlook, memory, &mut gaps);
                }
                state.pass_on_gaps(&gaps, target, outlook.call);
            }
        });
    }

    /// A launch is about to take its grid from memory.
    pub fn read_grid(&self, issue: &Issue, memory: &Memory, words: Range<u64>) {
        self.in_command(issue, |state, outlook| {
            state.touch(words, Manner::READ, outlook, memory, &mut Gaps::default())
        });
    }

    /// A stream signals through a word of memory.
    pub fn store(&self, issue: &Issue, memory: &Memory, word: Range<u64>) {
        let manner = Manner::strong(Scope::System).with(Manner::WRITE, true);
        self.in_command(issue, |state, outlook| state.touch(word, manner, outlook, memory, &mut Gaps::default()));
    }

    pub fn awaited(&self, issue: &Issue) {
        self.state.lock().commands.end_await(issue);
    }

    /// From here on in its stream, an allocation may be used.
    pub fn claim(&self, issue: &Issue, address: u64) {
        self.in_command(issue, |state, outlook| {
            let Some(id) = state.objects.holding(address) else { return };
            state.objects[id].birth = Some(outlook.agents.start);
            for (agent, spot) in std::mem::take(&mut state.objects[id].users) {
                state.report_unordered_use(id, (agent, spot), outlook.call, "allocation");
            }
        });
    }

    /// From here on in its stream, an allocation is free.
    pub fn give_up(&self, issue: &Issue, address: u64) {
        self.in_command(issue, |state, outlook| {
            let Some(id) = state.objects.holding(address) else { return };
            for (agent, spot) in std::mem::take(&mut state.objects[id].users) {
                if !state.commands.is_before(agent, outlook) {
                    state.report_unordered_use(id, (agent, spot), outlook.call, "free");
                }
            }
            state.objects.free(address, outlook.call);
        });
    }

    /// A call names a range that leaves its allocation.
    pub fn range_refused(&self, memory: &Memory, address: u64, bytes: u64, writes: bool) {
        self.reporter.call_explained();
        self.in_call(|state, spot| state.report_stray_range(memory, address, bytes, writes, spot));
    }
}

impl State {
    pub fn start_command(&mut self, issue: &Issue, grid: Option<crate::order::Grid>) -> Option<Outlook> {
        let outlook = self.commands.start(issue, grid, &mut self.spots);
        match &outlook {
            // All that was released is before this command anyway.
            Some(outlook) if outlook.floor == outlook.agents.start => self.signals = Default::default(),
            Some(_) => {}
            None => {
                let spot = self.spots.number(crate::Trail::Host(issue.call.clone().unwrap_or_default()));
                self.ledger.note((Kind::Fault, spot, spot), 1, || {
                    let message = format!("this is not checked: a process may have {} blocks and copies", u32::MAX);
                    let scene = self.spots.scene("submitted", spot, None);
                    Finding::new(Kind::Fault, message, scene, "check a smaller problem")
                });
            }
        }
        outlook
    }

    pub fn touch(
        &mut self,
        mut range: Range<u64>,
        manner: Manner,
        outlook: &Outlook,
        memory: &Memory,
        gaps: &mut Gaps,
    ) {
        let mark = Mark::of_command(outlook.agents.start, outlook.call, manner.with(Manner::COMMAND, true));
        // Mappings may lie end to end.
        while !range.is_empty() {
            let Some(id) = self.objects.holding(range.start) else {
                return self.report_stray_range(
                    memory,
                    range.start,
                    range.end - range.start,
                    manner.writes(),
                    outlook.call,
                );
            };
            self.note_use(id, outlook, outlook.call);
            let (end, mut suspects) = (range.end.min(self.objects[id].range().end), Vec::new());
            for (start, bytes) in lines_of(range.start..end) {
                let viewpoint =
                    Viewpoint { commands: &self.commands, outlook, warp: None, blocks_per_cluster: 1, room: 0 };
                let line = self.objects[id].shadow.line(start);
                line.record(start, Mark { bytes, ..mark }, &viewpoint, &mut suspects);
                if manner.writes() {
                    line.undefined &= !bytes;
                } else if line.undefined & bytes != 0 {
                    gaps.add(id, start, line.undefined & bytes);
                }
                for suspect in suspects.drain(..) {
                    let byte = (suspect.old.bytes & bytes).trailing_zeros();
                    let old = Side::new(&suspect.old, suspect.old.threads_at(byte).start);
                    let (kind, new, distance) = (Kind::RaceStream, Side::new(&mark, 0), Distance::Device);
                    let race = Race { kind, old, new, distance, object: Some(id), flag: None, is_released: false };
                    if !self.ledger.count_again(race.key(), 1) {
                        self.report_race(&race, &self.objects[id].locate(start + u64::from(byte)));
                    }
                }
            }
            range.start = end;
        }
    }

    /// To be told of at least a command's first access to an object.
    pub fn note_use(&mut self, id: ObjectId, outlook: &Outlook, spot: Spot) {
        let (object, agent) = (&mut self.objects[id], outlook.agents.start);
        if object.users.last().is_some_and(|last| last.0 == agent) {
            return;
        }
        object.users.retain(|&(other, _)| other != agent && !self.commands.is_before(other, outlook));
        object.users.push((agent, spot));
        if let Some(birth) = object.birth.filter(|&birth| !self.commands.is_before(birth, outlook)) {
            self.report_unordered_use(id, (agent, spot), self.commands.of(birth).call, "allocation");
        }
    }

    fn report_unordered_use(&mut self, id: ObjectId, (agent, spot): (u32, Spot), call: Spot, event: &str) {
        let unordered = self.ledger.words().unordered;
        self.ledger.note((Kind::RaceStream, spot.min(call), spot.max(call)), 1, || {
            let message = format!("a use of {} races with its {event} {unordered}", self.objects[id]);
            let command = self.commands.of(agent);
            let launch = command.grid.as_ref().map(|_| self.spots.scene("this kernel is launched", command.call, None));
            let hint = "use it in the stream that allocates and frees it, or order the two streams with events";
            Finding::new(Kind::RaceStream, message, self.spots.scene("used", spot, None), hint)
                .and([self.spots.scene(format!("its {event}"), call, None)])
                .and(launch)
        });
    }

    fn report_stray_range(&mut self, memory: &Memory, address: u64, bytes: u64, writes: bool, spot: Spot) {
        let stray = self.objects.diagnose(address, None, memory.device_addresses());
        self.ledger.has_lost_writes = true;
        let words = self.ledger.words();
        self.ledger.note((stray.kind, spot, spot), 1, || {
            let verb = if writes { "write" } else { "read" };
            stray.finding(&format!("{verb} of {bytes} bytes"), self.spots.scene(verb, spot, None), &self.spots, words)
        });
    }
}
