//! The caches for instructions and for constants, and the second level that they share.

use warploom_chip::Chip;

use super::port::{Fill, Port};
use super::{Sm, Way};
use crate::address::{ALL_SECTORS, LINE_BYTES};
use crate::cache::Cache;
use crate::front::Running;
use crate::memory::{Purpose, Request};

const WAYS: u32 = 4;
/// The constant cache's lines are half as long as the others.
pub(super) const CONSTANT_LINE_BYTES: u64 = 64;

pub(super) struct Fetcher {
    instructions: Cache,
    constants: Cache,
    second_level: Cache,
    prefetched_lines: u64,
    /// What the second level adds to the first's latency.
    miss: u64,
}

/// The instruction that something is fetched for.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub launch: u16,
    pub address: u32,
    pub at: u64,
}

impl Fetcher {
    pub fn new(chip: &Chip) -> Self {
        let (instructions, constants) = (&chip.timing.instruction_cache, &chip.timing.constant_cache);
        let cache = |bytes: u32| Cache::new(bytes.max(LINE_BYTES as u32), WAYS).expect("it has a line");
        Self {
            instructions: cache(instructions.first_level_bytes),
            second_level: cache(instructions.size_bytes),
            constants: cache(constants.size_bytes * (LINE_BYTES / CONSTANT_LINE_BYTES) as u32),
            prefetched_lines: u64::from(instructions.prefetch_bytes) / LINE_BYTES,
            miss: constants.miss_cycles.saturating_sub(constants.latency_cycles).into(),
        }
    }

    pub fn reset(&mut self) {
        [&mut self.instructions, &mut self.constants, &mut self.second_level].into_iter().for_each(Cache::clear);
    }

    /// From the second level. Also says whether it had to be asked for.
    #[inline]
    fn line(&mut self, port: &mut Port, running: &mut Running, number: u64, cause: Cause) -> (Fill, bool) {
        if (running.code.start / LINE_BYTES..running.sent_code.0).contains(&number) {
            return (Fill::at(running.sent_code.1), false);
        }
        let (line, _) = self.second_level.get(number);
        let missed = line.present() == 0;
        if missed {
            let Cause { launch, address, at } = cause;
            line.add(ALL_SECTORS);
            line.fill = port
                .push(at, Request { line: number, sectors: ALL_SECTORS, purpose: Purpose::Fetch, launch, address })
                .request;
            running.unanswered += 1;
        }
        (Fill { cycle: 0, request: line.fill }, missed)
    }
}

impl Sm {
    /// Fetches the line of code at that offset. Missing it starts a stream of the following ones, and reaching it
    /// in order keeps that stream going.
    #[inline]
    pub(super) fn fetch_code(&mut self, running: &mut Running, offset: u64, in_order: bool, cause: Cause) -> Fill {
        let (fetcher, port) = (&mut self.fetcher, &mut self.ports[Way::Fetch as usize]);
        let (number, end) = ((running.code.start + offset) / LINE_BYTES, running.code.end.div_ceil(LINE_BYTES));
        let (line, _) = fetcher.instructions.get(number);
        if line.present() != 0 {
            return Fill { cycle: 0, request: line.fill };
        }
        let (fill, missed) = fetcher.line(port, running, number, cause);
        let furthest = number + fetcher.prefetched_lines;
        if missed || in_order {
            for ahead in if missed { number + 1 } else { furthest }..end.min(furthest + 1) {
                fetcher.line(port, running, ahead, cause);
            }
        }
        let (line, _) = fetcher.instructions.get(number);
        line.add(ALL_SECTORS);
        line.fill = fill.request;
        if in_order && fetcher.prefetched_lines > 0 { fill } else { fill.and(Fill::at(cause.at + fetcher.miss)) }
    }

    /// When the constant at that logical address is in the constant cache.
    #[inline]
    pub(super) fn fetch_constant(&mut self, running: &mut Running, address: u64, cause: Cause) -> Fill {
        let (fetcher, port) = (&mut self.fetcher, &mut self.ports[Way::Fetch as usize]);
        let number = address / CONSTANT_LINE_BYTES;
        let (line, _) = fetcher.constants.get(number);
        if line.present() != 0 {
            return Fill { cycle: 0, request: line.fill };
        }
        let (fill, _) = fetcher.line(port, running, address / LINE_BYTES, cause);
        let (line, _) = fetcher.constants.get(number);
        line.add(ALL_SECTORS);
        line.fill = fill.request;
        fill.and(Fill::at(cause.at + fetcher.miss))
    }
}
