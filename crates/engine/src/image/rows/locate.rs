//! Which plane each lane reads, and where in it.

use std::hint::select_unpredictable as either;

use super::{Prepared, Row, mask, row};
use crate::image::{Addressing, detail};
use crate::vector::{LANES, Unit};

/// Beyond this many texels from the origin, `f32`s no longer wrap an index exactly.
pub const REACH: i32 = 1 << 19;

pub struct Planes {
    pub extent: [Row<i32>; 3],
    pub start: Row,
    pub row_pitch: Row,
    pub slice_pitch: Row,
}

impl Planes {
    /// Each of `lanes`, of which there is at least one, gets its level. The others get some level.
    ///
    /// # Safety
    /// The host must have the unit.
    #[inline(always)]
    pub unsafe fn of<U: Unit>(image: &Prepared, levels: &Row<i32>, lanes: u32) -> Self {
        let next = |left: u32| {
            let number = levels[left.trailing_zeros() as usize % LANES];
            let chosen = row(|lane| mask(levels[lane] == number));
            // SAFETY: the caller's promise.
            (image.levels[number as usize], chosen, left & !unsafe { U::pack(&chosen) })
        };
        let (level, _, mut left) = next(lanes);
        let mut planes = Self {
            extent: [[level.extent[0]; LANES], [level.extent[1]; LANES], [level.extent[2]; LANES]],
            start: [level.start; LANES],
            row_pitch: [level.row_pitch; LANES],
            slice_pitch: [level.slice_pitch; LANES],
        };
        while left != 0 {
            let (level, chosen, rest) = next(left);
            #[inline(always)]
            fn put<T: Copy + Default>(values: &mut Row<T>, chosen: &Row, value: T) {
                *values = row(|lane| either((chosen[lane] as i32) < 0, value, values[lane]));
            }
            for axis in 0..3 {
                put(&mut planes.extent[axis], &chosen, level.extent[axis]);
            }
            put(&mut planes.start, &chosen, level.start);
            put(&mut planes.row_pitch, &chosen, level.row_pitch);
            put(&mut planes.slice_pitch, &chosen, level.slice_pitch);
            left = rest;
        }
        planes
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
