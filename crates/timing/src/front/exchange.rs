//! Takes a window's requests to the memory system, in the order of their cycles, and within a cycle of their SMs.

use std::ops::Range;

use slab::Slab;
use smallvec::SmallVec;
use warploom_chip::Chip;

use super::Running;
use crate::memory::{MemorySystem, Purpose};
use crate::section::Section;
use crate::sm::Sent;

/// A request's tags are asked for so many requests ahead.
const PREFETCH_DISTANCE: usize = 8;

pub(super) struct Exchange {
    /// For each cycle of the window, its requests. They are copied, since another core's cache is quick to read only in order.
    by_cycle: Vec<Vec<(Sent, u32)>>,
    /// For the requests of one section after another.
    answers: Vec<u64>,
}

impl Exchange {
    pub fn new(window: u64) -> Self {
        Self { by_cycle: vec![Vec::new(); window as usize], answers: Vec::new() }
    }

    pub fn answer(
        &mut self,
        (chip, memory, launches): (&Chip, &mut MemorySystem, &mut Slab<Running>),
        sections: &mut [&mut Section],
        start: u64,
    ) {
        let cycles = self.sort(sections, start);
        let by_cycle = self.by_cycle.get_mut(cycles).unwrap_or_default();
        let mut ahead = by_cycle.iter().flatten().skip(PREFETCH_DISTANCE);
        for (Sent { at, sm, request, place, .. }, index) in by_cycle.iter().flatten() {
            ahead.next().inspect(|(sent, _)| memory.prefetch(sent.sm as usize, &sent.request, sent.place));
            let running = &mut launches[request.launch.into()];
            let tally = &mut running.tallies[request.address as usize];
            let done = memory.answer(*sm as usize, start.max(*at), request, *place, tally);
            self.answers[*index as usize] = done;
            running.unanswered -= 1;
            if let Purpose::Atomic { updates, .. } = request.purpose {
                running.load.note_atomic(chip, request.line, updates);
            }
            if request.purpose.carries_data() {
                running.last_end = running.last_end.max(done);
            }
        }
        by_cycle.iter_mut().for_each(Vec::clear);
        let mut answers = &self.answers[..];
        for section in sections {
            section.answers.clear();
            section.answers.extend(answers.split_off(..section.outbox.sent.len()).unwrap_or_default());
        }
    }

    /// Gives the cycles that have any. Each section's requests are in the order of their SMs.
    fn sort(&mut self, sections: &[&mut Section], start: u64) -> Range<usize> {
        let (mut cycles, mut count) = (self.by_cycle.len()..0, 0);
        let mut streams: SmallVec<[(&[Sent], u32); 16]> = SmallVec::new();
        for section in sections {
            streams.push((&section.outbox.sent, count));
            count += section.outbox.sent.len() as u32;
        }
        self.answers.resize(count as usize, 0);
        while let Some((left, index)) = streams.iter_mut().filter(|it| !it.0.is_empty()).min_by_key(|it| it.0[0].sm) {
            let sm = left[0].sm;
            while let [sent, rest @ ..] = *left
                && sent.sm == sm
            {
                let cycle = sent.at.saturating_sub(start) as usize;
                self.by_cycle[cycle].push((*sent, *index));
                (*left, *index) = (rest, *index + 1);
                cycles = cycles.start.min(cycle)..cycles.end.max(cycle + 1);
            }
        }
        cycles
    }
}
