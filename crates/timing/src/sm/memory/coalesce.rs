//! From a warp's addresses to the lines and sectors that it asks for.

use smallvec::SmallVec;
use warploom_chip::timing::Coalescing;

use crate::address::{ALL_SECTORS, LINE_BYTES, SECTOR_BYTES, Sectors, sector_count, widen};
use crate::sm::scheduler::each;

const HALF_WARP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Wanted {
    pub line: u64,
    pub sectors: Sectors,
    /// For an atomic: the most lanes that update one of its words.
    pub repeats: u8,
}

#[derive(Default)]
pub(super) struct Lines {
    pub all: Vec<Wanted>,
    /// Those before this one take no more sectors.
    open: usize,
    /// A bit for each open line, by a hash, which saves most searches.
    seen: u64,
}

impl Lines {
    pub fn clear(&mut self) {
        self.all.clear();
        self.close();
    }

    fn close(&mut self) {
        (self.open, self.seen) = (self.all.len(), 0);
    }

    /// An access is aligned and at most as long as a sector.
    #[inline]
    pub fn add(&mut self, address: u64) {
        let (line, sector) = (address / LINE_BYTES, 1 << (address % LINE_BYTES / SECTOR_BYTES));
        if let Some(last) = self.all[self.open..].last_mut().filter(|last| last.line == line) {
            last.sectors |= sector;
            return;
        }
        let bit = 1 << (line.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58);
        let known = (self.seen & bit != 0).then(|| self.all[self.open..].iter_mut().find(|wanted| wanted.line == line));
        match known.flatten() {
            Some(wanted) => wanted.sectors |= sector,
            None => self.all.push(Wanted { line, sectors: sector, repeats: 1 }),
        }
        self.seen |= bit;
    }

    /// For one of many, which shares a request only with the one before it.
    pub fn add_in_order(&mut self, address: u64) {
        (self.open, self.seen) = (self.all.len().saturating_sub(1), 0);
        self.add(address);
    }

    /// Where a line is asked for more than once, its requests share the updates evenly.
    pub fn count_repeats(&mut self, addresses: &[u64; 64], lanes: u64) {
        for (address, count) in repeated(addresses, lanes) {
            let is_home = |wanted: &Wanted| wanted.line == address / LINE_BYTES;
            let share = count.div_ceil(self.all.iter().filter(|wanted| is_home(wanted)).count().max(1) as u8);
            let homes = self.all.iter_mut().filter(|wanted| is_home(wanted));
            homes.for_each(|wanted| wanted.repeats = wanted.repeats.max(share));
        }
    }

    pub fn sectors(&self) -> u64 {
        self.all.iter().map(|wanted| u64::from(sector_count(wanted.sectors))).sum()
    }

    #[inline]
    pub fn coalesce(&mut self, rule: Coalescing, addresses: &[u64; 64], lanes: u64, bytes: u8) {
        self.clear();
        if rule == Coalescing::Sectors {
            let mut last = u64::MAX;
            let sectors = each(lanes).map(|lane| addresses[lane] / SECTOR_BYTES);
            return sectors
                .filter(|&it| std::mem::replace(&mut last, it) != it)
                .for_each(|it| self.add(it * SECTOR_BYTES));
        }
        for half in (0..64).step_by(HALF_WARP).map(|first| lanes & 0xFFFF << first).filter(|&half| half != 0) {
            let first = self.all.len();
            let together = rule == Coalescing::Segments || is_in_order(addresses, half, bytes.into());
            for lane in each(half) {
                self.add(addresses[lane]);
                if !together {
                    self.close();
                }
            }
            let least_bytes =
                if together && rule == Coalescing::InOrder { HALF_WARP as u32 * u32::from(bytes) } else { 0 };
            self.all[first..]
                .iter_mut()
                .for_each(|wanted| wanted.sectors = widen(segment(wanted.sectors), least_bytes));
            self.close();
        }
    }
}

/// The sectors that an access would fill if its lanes were packed.
#[inline]
pub(super) fn fewest_sectors(lanes: u64, bytes: u8) -> u64 {
    (u64::from(lanes.count_ones()) * u64::from(bytes)).div_ceil(SECTOR_BYTES)
}

/// Packs an access into as few of its `lines` as hold it. The first lane's place in its line chooses which, so that
/// accesses which walk through the same lines side by side still cover them all.
pub(super) fn pack(addresses: &mut [u64; 64], lanes: u64, bytes: u8, lines: &[Wanted]) {
    let (bytes, first) = (u64::from(bytes), addresses[lanes.trailing_zeros() as usize]);
    let mut numbers: SmallVec<[u64; 64]> = lines.iter().map(|wanted| wanted.line).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let size = (u64::from(lanes.count_ones()) * bytes).next_power_of_two().max(SECTOR_BYTES);
    let start = first % LINE_BYTES / bytes * size;
    for (rank, lane) in (0..).zip(each(lanes)) {
        let offset = start + rank * bytes;
        addresses[lane] = numbers[(offset / LINE_BYTES) as usize % numbers.len()] * LINE_BYTES + offset % LINE_BYTES;
    }
}

/// The addresses that several lanes name, each with how many do.
pub(super) fn repeated(addresses: &[u64; 64], lanes: u64) -> SmallVec<[(u64, u8); 32]> {
    let mut sorted: SmallVec<[u64; 64]> = each(lanes).map(|lane| addresses[lane]).collect();
    sorted.sort_unstable();
    sorted.chunk_by(u64::eq).filter(|same| same.len() > 1).map(|same| (same[0], same.len() as u8)).collect()
}

/// Whether each lane of a half-warp names its own word of one aligned segment.
fn is_in_order(addresses: &[u64; 64], half: u64, bytes: u64) -> bool {
    let start = |lane: usize| addresses[lane].wrapping_sub((lane % HALF_WARP) as u64 * bytes);
    let first = start(half.trailing_zeros() as usize);
    bytes >= 4 && first.is_multiple_of(HALF_WARP as u64 * bytes) && each(half).all(|lane| start(lane) == first)
}

/// The smallest aligned piece of a line that holds the sectors.
fn segment(sectors: Sectors) -> Sectors {
    match sectors {
        0b0001 | 0b0010 | 0b0100 | 0b1000 | 0b0011 | 0b1100 => sectors,
        _ => ALL_SECTORS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The requests and the bytes that a warp's words take.
    fn cost(rule: Coalescing, word: impl Fn(u64) -> u64) -> (usize, u64) {
        let mut lines = Lines::default();
        lines.coalesce(rule, &std::array::from_fn(|lane| 4096 + 4 * word(lane as u64)), u32::MAX.into(), 4);
        (lines.all.len(), lines.sectors() * SECTOR_BYTES)
    }

    #[test]
    fn the_first_chips_need_lanes_in_order_and_aligned() {
        assert_eq!(cost(Coalescing::InOrder, |lane| lane), (2, 128));
        assert_eq!(cost(Coalescing::InOrder, |lane| lane + 1), (32, 1024));
        assert_eq!(cost(Coalescing::InOrder, |lane| lane ^ 1), (32, 1024));
        assert_eq!(cost(Coalescing::InOrder, |_| 0), (32, 1024));
    }

    #[test]
    fn segments_take_any_order_and_shrink() {
        assert_eq!(cost(Coalescing::Segments, |lane| lane ^ 1), (2, 128));
        assert_eq!(cost(Coalescing::Segments, |lane| lane + 1), (3, 128 + 64 + 32));
        assert_eq!(cost(Coalescing::Segments, |_| 0), (2, 64));
    }

    #[test]
    fn only_the_line_of_a_contended_word_repeats() {
        let addresses = std::array::from_fn(|lane| if lane % 2 == 0 { 0 } else { 128 + 4 * lane as u64 });
        for (rule, expected) in [(Coalescing::Sectors, &[16, 1][..]), (Coalescing::Segments, &[8, 1, 8, 1])] {
            let mut lines = Lines::default();
            lines.coalesce(rule, &addresses, u32::MAX.into(), 4);
            lines.count_repeats(&addresses, u32::MAX.into());
            assert_eq!(lines.all.iter().map(|wanted| wanted.repeats).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn packed_columns_of_a_tile_cover_the_tile() {
        let (all, mut lines, mut covered) = (u32::MAX.into(), Lines::default(), std::collections::BTreeSet::new());
        for column in 0..32 {
            let mut addresses = std::array::from_fn(|row| 8192 * row as u64 + 4 * column);
            lines.coalesce(Coalescing::Sectors, &addresses, all, 4);
            pack(&mut addresses, all, 4, &lines.all);
            lines.coalesce(Coalescing::Sectors, &addresses, all, 4);
            assert_eq!((lines.all.len(), lines.sectors()), (1, fewest_sectors(all, 4)));
            covered.insert(lines.all[0].line);
        }
        assert!(covered.into_iter().eq((0..32).map(|row| 64 * row)));
    }

    #[test]
    fn sectors_are_asked_for_once_in_a_warp() {
        assert_eq!(cost(Coalescing::Sectors, |lane| lane + 1), (2, 160));
        assert_eq!(cost(Coalescing::Sectors, |lane| lane % 3 * 32), (3, 96));
        assert_eq!(cost(Coalescing::Sectors, |lane| lane * 16), (16, 1024));
    }
}
