//! Lossless compression of a tile. The model needs only the size, and the tests hold that to a coder and a decoder.
//!
//! Each field of the texels is coded by itself, in the shorter of two ways. *Deltas* from its least value suit colours,
//! and take no bits if it is constant. A *plane* through three texels, with each other's small departure from it, suits
//! depths and gradients. Or the texels are coded whole, as a *background* and the exceptions to it, which suits edges and
//! a few pixels on a cleared tile.

mod palette;

use smallvec::SmallVec;
use warploom_engine::image::Format;

use crate::address::SECTOR_BYTES;
use crate::tiles::{RAW, TILE_BYTES, TILE_ROW_BYTES, TILE_ROWS};
use palette::Palette;

pub(super) type Tile = [u8; TILE_BYTES as usize];

/// The ratios are 8:1, 4:1 and 2:1.
const SIZES: [u8; 3] = [1, 2, 4];

/// Bits of a texel, from the lowest.
#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    bits: u32,
}

/// With the widths of what it stores.
#[derive(Clone, Copy)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests' coder needs more than the length"))]
enum Coding {
    Deltas(u32),
    Plane { slopes: u32, departures: u32 },
}

/// The sectors that a tile takes.
pub(super) fn sectors(tile: &Tile, format: Format) -> u8 {
    let bytes = format.texel_bytes() as usize;
    if !bytes.is_power_of_two() {
        return RAW;
    }
    let is_constant = tile[bytes..] == tile[..tile.len() - bytes];
    let bits = if is_constant { 0 } else { coded_bits(tile, format) };
    SIZES.into_iter().find(|&size| u64::from(bits) <= 8 * SECTOR_BYTES * u64::from(size)).unwrap_or(RAW)
}

/// The first bit says whether it has a background.
fn coded_bits(tile: &Tile, format: Format) -> u32 {
    let by_fields = bits_by_fields(tile, format);
    1 + Palette::of(tile, format).map_or(by_fields, |palette| palette.bits().min(by_fields))
}

fn bits_by_fields(tile: &Tile, format: Format) -> u32 {
    fields(format).map(|field| field.shortest(&field.values(tile, format)).1).sum()
}

/// Padding is a field too.
fn fields(format: Format) -> impl Iterator<Item = Field> {
    let padding = 8 * format.texel_bytes() - format.bits.into_iter().map(u32::from).sum::<u32>();
    let widths = format.bits.into_iter().map(u32::from).chain([padding]).filter(|&bits| bits > 0);
    widths.scan(0, |shift, bits| Some(Field { shift: std::mem::replace(shift, *shift + bits), bits }))
}

fn width_of(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// What the plane through its neighbours above and to the left would give a texel. The first has none.
fn predicted(values: &[u32], place: usize, columns: usize) -> u32 {
    let along = |step: usize, index: usize| match index {
        1 => values[0],
        _ => values[place - step].wrapping_mul(2).wrapping_sub(values[place - 2 * step]),
    };
    match (place & (columns - 1), place >> columns.ilog2()) {
        (x, 0) => along(1, x),
        (0, y) => along(columns, y),
        _ => values[place - 1].wrapping_add(values[place - columns]).wrapping_sub(values[place - columns - 1]),
    }
}

impl Field {
    /// Row by row.
    fn values(self, tile: &Tile, format: Format) -> SmallVec<[u32; 64]> {
        let (bytes, first) = (format.texel_bytes() as usize, (self.shift / 8) as usize);
        let mut padded = [0; TILE_BYTES as usize + 8];
        padded[..tile.len()].copy_from_slice(tile);
        let word = |at: usize| u64::from_le_bytes(*padded[at..].first_chunk().unwrap_or(&[0; 8]));
        (first..tile.len()).step_by(bytes).map(|at| (word(at) >> (self.shift % 8)) as u32 & self.mask()).collect()
    }

    fn mask(self) -> u32 {
        u32::MAX >> (u32::BITS - self.bits)
    }

    /// A difference, modulo the field's range, with its sign in the lowest bit.
    fn folded(self, difference: u32) -> u32 {
        let signed = (difference << (u32::BITS - self.bits)) as i32 >> (u32::BITS - self.bits);
        (signed << 1 ^ signed >> 31) as u32
    }

    /// Also gives its length: a bit that says which it is, a whole value, the widths, and the rest.
    fn shortest(self, values: &[u32]) -> (Coding, u32) {
        let (count, columns) = (values.len() as u32, values.len() / TILE_ROWS as usize);
        let (least, most) = values.iter().fold((u32::MAX, 0), |(least, most), &it| (it.min(least), it.max(most)));
        let (heading, deltas) = (1 + self.bits + width_of(self.bits), width_of(most - least));
        let by_deltas = (Coding::Deltas(deltas), heading + count * deltas);
        if deltas <= 1 {
            return by_deltas;
        }
        let mut all = [0; 2];
        for place in 1..values.len() {
            let error = self.folded(values[place].wrapping_sub(predicted(values, place, columns)));
            all[usize::from(place != 1 && place != columns)] |= error;
        }
        let [slopes, departures] = all.map(width_of);
        let length = heading + width_of(self.bits) + 2 * slopes + (count - 3) * departures;
        std::cmp::min_by_key(by_deltas, (Coding::Plane { slopes, departures }, length), |&(_, length)| length)
    }
}

const _: () = assert!(TILE_ROW_BYTES >= 2 * 16, "a plane needs two texels in a row");

#[cfg(test)]
mod tests;
