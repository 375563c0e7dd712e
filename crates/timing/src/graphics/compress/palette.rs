//! Codes a tile as its distinct texels, a bit for each place that says whether it has the commonest, and for each other
//! place which it has.

use smallvec::SmallVec;
use warploom_engine::image::Format;

use super::{Tile, width_of};

/// With more, it would not halve a tile of texels of 4 bytes.
const MOST_TEXELS: usize = 1 << COUNT_BITS;
pub(super) const COUNT_BITS: u32 = 5;

pub(super) struct Palette {
    /// Each with how many places have it. The background is the first.
    pub texels: SmallVec<[(u128, u32); MOST_TEXELS]>,
    pub texel_bits: u32,
}

pub(super) fn texels(tile: &Tile, format: Format) -> impl Iterator<Item = u128> {
    let texel = |bytes: &[u8]| bytes.iter().rfold(0, |texel, &byte| texel << 8 | u128::from(byte));
    tile.chunks_exact(format.texel_bytes() as usize).map(texel)
}

impl Palette {
    /// `None` if too many of its texels differ.
    pub fn of(tile: &Tile, format: Format) -> Option<Self> {
        let mut distinct = SmallVec::<[(u128, u32); MOST_TEXELS]>::new();
        for texel in texels(tile, format) {
            match distinct.iter().rposition(|known| known.0 == texel) {
                Some(place) => distinct[place].1 += 1,
                None if distinct.len() == MOST_TEXELS => return None,
                None => distinct.push((texel, 1)),
            }
        }
        let commonest = (0..distinct.len()).max_by_key(|&place| distinct[place].1)?;
        distinct.swap(0, commonest);
        Some(Self { texels: distinct, texel_bits: 8 * format.texel_bytes() })
    }

    /// Of an exception's number among the texels that are not the background.
    pub fn index_bits(distinct: usize) -> u32 {
        width_of(distinct.saturating_sub(2) as u32)
    }

    pub fn bits(&self) -> u32 {
        let (distinct, places) = (self.texels.len(), self.texels.iter().map(|it| it.1).sum::<u32>());
        let exceptions = places - self.texels[0].1;
        COUNT_BITS + distinct as u32 * self.texel_bits + places + exceptions * Self::index_bits(distinct)
    }
}
