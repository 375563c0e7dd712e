//! The tags of a set-associative cache with sectors. Data stays in the engine's memory.

use strength_reduce::StrengthReducedU64;

use crate::address::{LINE_BYTES, Sectors};

const FEWEST_PRIME_SETS: u32 = 64;

/// Deals numbers out over buckets so that any run of consecutive ones is spread evenly.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    buckets: StrengthReducedU64,
    /// Each round starts at another bucket, so that strides are spread too.
    hashed: bool,
}

impl Spread {
    pub fn new(buckets: impl Into<u64>, hashed: bool) -> Self {
        Self { buckets: StrengthReducedU64::new(buckets.into().max(1)), hashed }
    }

    /// The bucket, and the number's place among those in it.
    #[inline]
    pub fn place(&self, number: u64) -> (usize, u64) {
        let (round, turn) = StrengthReducedU64::div_rem(number, self.buckets);
        let count = self.buckets.get();
        let bucket =
            turn + if self.hashed { ((round.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) * count) >> 32 } else { 0 };
        ((if bucket < count { bucket } else { bucket - count }) as usize, round)
    }
}

/// All zeros is an empty way.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
pub(crate) struct Line {
    /// The line's number plus one, above four bits each of dirty and present sectors.
    bits: u64,
    /// Says when the last of its sectors arrives, in the owner's terms.
    pub fill: u64,
}

impl Line {
    pub fn number(&self) -> u64 {
        (self.bits >> 8) - 1
    }

    /// Those that are on their way count too.
    pub fn present(&self) -> Sectors {
        self.bits as Sectors & 15
    }

    pub fn dirty(&self) -> Sectors {
        self.bits as Sectors >> 4
    }

    pub fn add(&mut self, sectors: Sectors) {
        self.bits |= u64::from(sectors);
    }

    pub fn write(&mut self, sectors: Sectors) {
        self.bits |= u64::from(sectors | sectors << 4);
    }

    #[inline]
    pub fn is(&self, number: u64) -> bool {
        self.bits >> 8 == number + 1
    }
}

/// It evicts the line that was used longest ago.
#[derive(Clone)]
pub(crate) struct Cache {
    /// Each set's ways, the latest first.
    lines: Vec<Line>,
    ways: usize,
    sets: Spread,
    /// The sets that hold anything, so that emptying a large cache costs no more than filling it did.
    used: Vec<u32>,
}

impl Cache {
    /// `None` if that is less than a line.
    pub fn new(bytes: u32, ways: u32) -> Option<Self> {
        Self::shape(bytes, ways).map(|(sets, ways)| Self::of_sets(sets, ways))
    }

    /// Its sets and ways.
    pub fn shape(bytes: u32, ways: u32) -> Option<(Spread, u32)> {
        let lines = bytes / LINE_BYTES as u32;
        let ways = ways.min(lines);
        Some((Spread::new(lines.checked_div(ways)?, true), ways))
    }

    /// One in which any range that fits has room, wherever it starts. It needs no hash to spread strides, because
    /// its sets are prime in number. A small cache would lose too much that way, and is an ordinary one.
    pub fn without_conflicts(bytes: u32, ways: u32) -> Option<Self> {
        let is_prime = |number: &u32| (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor));
        let sets = (FEWEST_PRIME_SETS..=bytes / LINE_BYTES as u32 / ways).rfind(is_prime);
        sets.map(|sets| Self::of_sets(Spread::new(sets, false), ways)).or_else(|| Self::new(bytes, ways))
    }

    fn of_sets(sets: Spread, ways: u32) -> Self {
        let ways = ways as usize;
        Self { lines: bytemuck::zeroed_vec(sets.buckets.get() as usize * ways), ways, sets, used: Vec::new() }
    }

    #[inline]
    pub fn set_of(&self, number: u64) -> u32 {
        self.sets.place(number).0 as u32
    }

    /// Finds a line or makes room for it, and also gives the one that had to go.
    #[inline]
    pub fn get(&mut self, number: u64) -> (&mut Line, Line) {
        self.get_in(self.set_of(number), number)
    }

    #[inline]
    pub fn get_in(&mut self, set: u32, number: u64) -> (&mut Line, Line) {
        let ways = &mut self.lines[set as usize * self.ways..][..self.ways];
        if ways[0].bits == 0 {
            self.used.push(set);
        }
        let (mut moving, mut found) = (ways[0], Line { bits: (number + 1) << 8, fill: 0 });
        for way in &mut ways[1..] {
            if moving.is(number) || moving.bits == 0 {
                break;
            }
            std::mem::swap(&mut moving, way);
        }
        if moving.is(number) {
            found = std::mem::take(&mut moving);
        }
        ways[0] = found;
        (&mut ways[0], moving)
    }

    /// Where a line is, if it is there. Asking does not count as a use.
    fn place_of(&self, set: u32, number: u64) -> Option<usize> {
        let first = set as usize * self.ways;
        (first..first + self.ways).find(|&place| self.lines[place].is(number))
    }

    pub fn peek(&self, set: u32, number: u64) -> Option<Line> {
        self.place_of(set, number).map(|place| self.lines[place])
    }

    /// Forgets some sectors of a line, also if they are dirty.
    pub fn discard(&mut self, set: u32, number: u64, sectors: Sectors) {
        if let Some(place) = self.place_of(set, number) {
            self.lines[place].bits &= !u64::from(sectors | sectors << 4);
        }
    }

    /// Makes the line of that set which was used last the next to go.
    pub fn demote(&mut self, set: u32) {
        let ways = &mut self.lines[set as usize * self.ways..][..self.ways];
        let held = ways.iter().take_while(|way| way.bits != 0).count();
        ways[..held].rotate_left(held.min(1));
    }

    /// The line of that set which was used last.
    #[inline]
    pub fn latest(&mut self, set: u32) -> &mut Line {
        &mut self.lines[set as usize * self.ways]
    }

    #[inline]
    pub fn prefetch(&self, set: u32) {
        let ways = &self.lines[set as usize * self.ways..][..self.ways];
        warploom_engine::prefetch(ways.as_ptr().addr(), size_of_val(ways));
        // The host's lines do not start with the set.
        warploom_engine::prefetch(ways.as_ptr_range().end.addr() - 1, 1);
    }

    /// Cleans the line of that set after which `age` others have been used, and gives it as it was.
    #[inline]
    pub fn clean(&mut self, set: u32, age: usize) -> Option<Line> {
        let line = self.lines[set as usize * self.ways..][..self.ways].get_mut(age)?;
        Some(std::mem::replace(line, Line { bits: line.bits & !0xF0, ..*line }))
    }

    pub fn clear(&mut self) {
        for set in self.used.drain(..) {
            self.lines[set as usize * self.ways..][..self.ways].fill(Line::default());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Says whether it was a hit.
    fn touch(cache: &mut Cache, number: u64) -> bool {
        let (line, _) = cache.get(number);
        let hit = line.present() != 0;
        line.add(1);
        hit
    }

    #[test]
    fn the_line_used_longest_ago_goes_with_its_dirty_sectors() {
        let mut cache = Cache::new(3 * 128, 3).unwrap();
        cache.get(7).0.write(0b0110);
        assert_eq!([8, 9, 8].map(|number| touch(&mut cache, number)), [false, false, true]);
        let (_, evicted) = cache.get(10);
        assert_eq!((evicted.number(), evicted.dirty()), (7, 0b0110));
        cache.clear();
        assert!(!touch(&mut cache, 8));
    }

    #[test]
    fn demoted_lines_stream_past_the_others() {
        let mut cache = Cache::new(3 * 128, 3).unwrap();
        assert_eq!([1, 2].map(|number| touch(&mut cache, number)), [false; 2]);
        for number in 10..20 {
            touch(&mut cache, number);
            cache.demote(0);
        }
        assert_eq!([1, 2, 19, 18].map(|number| touch(&mut cache, number)), [true, true, true, false]);
    }

    #[test]
    fn a_range_as_large_as_the_cache_fits_and_one_twice_as_large_never_hits() {
        for (lines, hits) in [(60, 60), (120, 0)] {
            let mut cache = Cache::new(60 * 128, 4).unwrap();
            (0..lines).for_each(|number| _ = touch(&mut cache, number));
            assert_eq!((0..lines).filter(|&number| touch(&mut cache, number)).count(), hits);
        }
    }

    #[test]
    fn prime_sets_hold_any_range_and_any_stride_that_fits() {
        for (start, stride) in [(0, 1), (40, 1), (7, 3), (0, 256)] {
            let mut cache = Cache::without_conflicts(300 * 128, 3).unwrap();
            let lines = || (0..97 * 3).map(|line| start + line * stride);
            lines().for_each(|number| _ = touch(&mut cache, number));
            assert!(lines().all(|number| touch(&mut cache, number)), "from {start} by {stride}");
        }
    }

    #[test]
    fn only_a_hash_spreads_a_stride_of_the_bucket_count() {
        let buckets = |hashed| {
            let spread = Spread::new(6u32, hashed);
            (0..60).fold(0u32, |seen, round| seen | 1 << spread.place(6 * round).0).count_ones()
        };
        assert_eq!((buckets(false), buckets(true)), (1, 6));
    }
}
