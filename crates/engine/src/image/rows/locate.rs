//! Which plane each lane reads, and where in it.

use std::hint::select_unpredictable as either;

use super::prepared::Level;
use super::{Prepared, Row, mask, row};
use crate::image::{Addressing, detail};
use crate::vector::{LANES, Unit};

/// Beyond this many texels from the origin, `f32`s no longer wrap an index exactly.
pub const REACH: i32 = 1 << 19;

#[derive(Default)]
pub struct Planes {
    pub extent: [Row<i32>; 3],
    start: Row,
    row_pitch: Row,
    slice_pitch: Row,
}

impl Planes {
    /// Each of `lanes`, of which there is at least one, gets its level. The others get some level.
    ///
    /// # Safety
    /// The host must have the unit.
    #[inline(always)]
    pub unsafe fn choose<U: Unit>(&mut self, image: &Prepared, levels: &Row<i32>, lanes: u32) {
        let mut left = lanes;
        while left != 0 {
            let number = levels[left.trailing_zeros() as usize % LANES];
            let (level, chosen) = (image.levels[number as usize], row(|lane| mask(levels[lane] == number)));
            if left == lanes {
                self.put(level, |_| true);
            } else {
                self.put(level, |lane| (chosen[lane] as i32) < 0);
            }
            // SAFETY: the caller's promise.
            left &= !unsafe { U::pack(&chosen) };
        }
    }

    #[inline(always)]
    fn put(&mut self, level: Level, is_chosen: impl Fn(usize) -> bool + Copy) {
        #[inline(always)]
        fn put<T: Copy + Default>(values: &mut Row<T>, value: T, is_chosen: impl Fn(usize) -> bool) {
            *values = row(|lane| either(is_chosen(lane), value, values[lane]));
        }
        for axis in 0..3 {
            put(&mut self.extent[axis], level.extent[axis], is_chosen);
        }
        put(&mut self.start, level.start, is_chosen);
        put(&mut self.row_pitch, level.row_pitch, is_chosen);
        put(&mut self.slice_pitch, level.slice_pitch, is_chosen);
    }

    #[inline(always)]
    pub fn row_offset(&self, lane: usize, row: u32, slice: u32) -> u32 {
        self.start[lane] + slice * self.slice_pitch[lane] + row * self.row_pitch[lane]
    }
}

/// Moves each index into its extent. `Border` moves it as `Clamp` does.
#[inline(always)]
pub fn address(mode: Addressing, wraps_by_mask: bool, index: &Row<i32>, extent: &Row<i32>) -> Row {
    let remainder = |index: i32, period: i32| {
        index.wrapping_sub(detail::floor((index as f32 + 0.5) / period as f32).wrapping_mul(period))
    };
    let within = |lane: usize, index: i32| index.max(0).min(extent[lane] - 1) as u32;
    match mode {
        Addressing::Wrap if wraps_by_mask => row(|lane| (index[lane] & (extent[lane] - 1)) as u32),
        Addressing::Wrap => row(|lane| within(lane, remainder(index[lane], extent[lane]))),
        Addressing::Mirror => row(|lane| {
            let period = extent[lane].wrapping_mul(2);
            let within_pair = remainder(index[lane], period);
            within(lane, within_pair.min(period.wrapping_sub(1).wrapping_sub(within_pair)))
        }),
        Addressing::MirrorOnce => row(|lane| within(lane, index[lane].max(!index[lane]))),
        Addressing::Clamp | Addressing::Border => row(|lane| within(lane, index[lane])),
    }
}
