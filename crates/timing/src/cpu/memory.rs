//! A CPU's three levels of cache and its DRAM. They last from one launch to the next.

use warploom_chip::cpu::Cpu;

use super::core::{Ring, later};
use crate::address::LINE_BYTES;
use crate::cache::Cache;

pub(super) const CPU_LINE_BYTES: u64 = 64;

struct Private {
    l1: Cache,
    l2: Cache,
    misses: Ring,
    /// When the way from the L2, from the L3 and from DRAM is free.
    links: [f64; 3],
}

pub(super) struct Memory {
    cores: Vec<Private>,
    l3: Cache,
    l3_bytes: u64,
    /// For the L2, the L3 and DRAM: the cycles until a line is there, and those that it takes on the way.
    levels: [(f64, f64); 3],
    misses: u32,
    pub dram_bytes: u64,
    /// A line's `fill` counts from here, so that earlier launches' lie in the past.
    origin: u64,
}

/// One line's access.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub line: u64,
    pub writes: bool,
    /// It follows a stride, so the prefetcher has asked for it in time.
    pub is_foreseen: bool,
}

impl Memory {
    pub fn new(cpu: &Cpu) -> Self {
        let cache = |kib: u32, ways| {
            let lines = u64::from(kib) * 1024 / CPU_LINE_BYTES;
            Cache::new((lines * LINE_BYTES) as u32, ways).expect("it has a line")
        };
        let private = || Private {
            l1: cache(cpu.l1.kib, cpu.l1.ways),
            l2: cache(cpu.l2.kib, cpu.l2.ways),
            misses: Ring::new(cpu.core.misses),
            links: [0.0; 3],
        };
        let (line, per_ns) = (CPU_LINE_BYTES as f64, cpu.clock_mhz / 1e3);
        let [l2, l3] = [cpu.l2, cpu.l3].map(|level| (level.cycles, line / level.bytes_per_cycle));
        Self {
            cores: (0..cpu.cores).map(|_| private()).collect(),
            l3: cache(cpu.l3.kib, cpu.l3.ways),
            l3_bytes: u64::from(cpu.l3.kib) * 1024,
            levels: [l2, l3, (cpu.memory.latency_ns * per_ns, line / cpu.memory.core_gbps * per_ns)],
            misses: cpu.core.misses,
            dram_bytes: 0,
            origin: 0,
        }
    }

    /// Leaves the end of a range in the L3.
    pub fn pass_through(&mut self, start: u64, bytes: u64) {
        let first = (start + bytes.saturating_sub(self.l3_bytes)) / CPU_LINE_BYTES;
        (first..(start + bytes).div_ceil(CPU_LINE_BYTES)).for_each(|line| self.l3.get(line).0.add(1));
    }

    /// After a launch that took so many cycles, the cores' clocks start again.
    pub fn restart(&mut self, cycles: f64) {
        (self.origin, self.dram_bytes) = (self.origin + 2 * cycles as u64 + (1 << 20), 0);
        self.cores.iter_mut().for_each(|core| (core.misses, core.links) = (Ring::new(self.misses), [0.0; 3]));
    }

    /// Gives when a load has its data, or a store a place to wait in.
    #[inline]
    pub fn access(&mut self, core: usize, touch: Touch, dispatch: f64, start: f64) -> f64 {
        let (own, number) = (&mut self.cores[core], touch.line);
        let (line, _) = own.l1.get(number);
        let (is_hit, is_first_write) = (line.present() != 0, touch.writes && line.dirty() == 0);
        if touch.writes {
            line.write(1)
        } else {
            line.add(1)
        }
        if is_hit && !is_first_write {
            return if touch.writes { start } else { line.fill.saturating_sub(self.origin) as f64 };
        }
        let (second, _) = own.l2.get(number);
        let (mut level, mut written_back) = (0, false);
        if second.present() == 0 || is_first_write {
            let (third, evicted) = self.l3.get(number);
            level = if second.present() != 0 { 0 } else { 1 + usize::from(third.present() == 0) };
            written_back = evicted.dirty() != 0;
            if touch.writes { third.write(1) } else { third.add(1) }
        }
        second.add(1);
        let transfers = u64::from(level == 2) + u64::from(written_back);
        self.dram_bytes += transfers * CPU_LINE_BYTES;
        if is_hit {
            return start;
        }
        own.links[2] += f64::from(written_back) * self.levels[2].1;
        let (latency, interval) = self.levels[level];
        let link = &mut own.links[level];
        let (sent, done);
        if touch.is_foreseen {
            // The prefetcher runs ahead by as many lines as can be on their way.
            *link = later(*link, dispatch - f64::from(self.misses) * interval) + interval;
            (sent, done) = (later(start, *link), later(start, *link));
        } else {
            *link = later(*link, dispatch) + interval;
            sent = later(start, own.misses.oldest());
            done = later(sent + latency, *link);
            own.misses.push(done);
        }
        line.fill = self.origin + done as u64;
        if touch.writes { sent } else { done }
    }
}
