use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warploom_engine::image::ChannelKind::{Float, UnsignedNormalized};
use warploom_engine::image::Swizzle;

use super::palette::{COUNT_BITS, texels};
use super::*;

const RGBA8: Format = Format::plain(UnsignedNormalized, 1, 4);
const D32: Format = Format::plain(Float, 4, 1);
const FORMATS: [Format; 9] = [
    RGBA8,
    D32,
    Format::plain(UnsignedNormalized, 1, 1),
    Format::plain(UnsignedNormalized, 2, 1),
    Format::plain(Float, 2, 4),
    Format::plain(Float, 4, 4),
    Format::packed(UnsignedNormalized, [5, 6, 5, 0], Swizzle::RGB),
    Format::packed(UnsignedNormalized, [10, 10, 10, 2], Swizzle::RGBA),
    Format::packed(UnsignedNormalized, [24, 0, 0, 0], Swizzle::R),
];

fn encode(tile: &Tile, format: Format) -> VecDeque<bool> {
    let Some(palette) = Palette::of(tile, format).filter(|it| it.bits() < bits_by_fields(tile, format)) else {
        return encode_fields(tile, format);
    };
    let (mut bits, distinct) = (VecDeque::from([true]), palette.texels.len());
    let mut put = |value: u128, width: u32| bits.extend((0..width).map(|bit| value >> bit & 1 == 1));
    put(distinct as u128 - 1, COUNT_BITS);
    palette.texels.iter().for_each(|it| put(it.0, palette.texel_bits));
    for texel in texels(tile, format) {
        let place = palette.texels.iter().position(|it| it.0 == texel).unwrap() as u128;
        put((place > 0).into(), 1);
        place.checked_sub(1).into_iter().for_each(|index| put(index, Palette::index_bits(distinct)));
    }
    bits
}

fn decode(mut bits: VecDeque<bool>, format: Format) -> Tile {
    if !bits.pop_front().unwrap() {
        return decode_fields(bits, format);
    }
    let mut take = |width: u32| (0..width).map(|bit| u128::from(bits.pop_front().unwrap()) << bit).sum::<u128>();
    let distinct = Vec::from_iter((0..=take(COUNT_BITS)).map(|_| take(8 * format.texel_bytes())));
    let index_bits = Palette::index_bits(distinct.len());
    tile_of(format, |_, _| distinct[if take(1) == 0 { 0 } else { 1 + take(index_bits) as usize }])
}

fn encode_fields(tile: &Tile, format: Format) -> VecDeque<bool> {
    let mut bits = VecDeque::from([false]);
    let mut put = |value: u32, width: u32| bits.extend((0..width).map(|bit| value >> bit & 1 == 1));
    for field in fields(format) {
        let values = field.values(tile, format);
        let columns = values.len() / TILE_ROWS as usize;
        match field.shortest(&values).0 {
            Coding::Deltas(width) => {
                let least = *values.iter().min().unwrap();
                [(0, 1), (least, field.bits), (width, width_of(field.bits))].into_iter().for_each(|it| put(it.0, it.1));
                values.iter().for_each(|value| put(value - least, width));
            }
            Coding::Plane { slopes, departures } => {
                put(1, 1);
                put(values[0], field.bits);
                [slopes, departures].into_iter().for_each(|width| put(width, width_of(field.bits)));
                for place in 1..values.len() {
                    let error = field.folded(values[place].wrapping_sub(predicted(&values, place, columns)));
                    put(error, if place == 1 || place == columns { slopes } else { departures });
                }
            }
        }
    }
    bits
}

fn decode_fields(mut bits: VecDeque<bool>, format: Format) -> Tile {
    let mut take = |width: u32| (0..width).map(|bit| u32::from(bits.pop_front().unwrap()) << bit).sum::<u32>();
    let columns = (TILE_ROW_BYTES / format.texel_bytes()) as usize;
    let mut texels = vec![0u128; columns * TILE_ROWS as usize];
    for field in fields(format) {
        let (is_plane, first, width) = (take(1) == 1, take(field.bits), take(width_of(field.bits)));
        let mut values = Vec::new();
        if is_plane {
            let departures = take(width_of(field.bits));
            values.push(first);
            for place in 1..texels.len() {
                let folded = take(if place == 1 || place == columns { width } else { departures });
                let error = folded >> 1 ^ (folded & 1).wrapping_neg();
                values.push(predicted(&values, place, columns).wrapping_add(error) & field.mask());
            }
        } else {
            values.extend(texels.iter().map(|_| first + take(width)));
        }
        texels.iter_mut().zip(values).for_each(|(texel, value)| *texel |= u128::from(value) << field.shift);
    }
    tile_of(format, |x, y| texels[y as usize * columns + x as usize])
}

fn tile_of(format: Format, mut texel: impl FnMut(u32, u32) -> u128) -> Tile {
    let (bytes, columns) = (format.texel_bytes() as usize, TILE_ROW_BYTES / format.texel_bytes());
    let texels = (0..columns * TILE_ROWS).map(|place| texel(place % columns, place / columns));
    Vec::from_iter(texels.flat_map(|texel| texel.to_le_bytes().into_iter().take(bytes))).try_into().unwrap()
}

fn noise(seed: u32) -> u32 {
    let mixed = (u64::from(seed) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    /// Each field is a plane with noise on it, both of any size. Some texels are replaced by a few others.
    #[test]
    fn the_sectors_that_a_tile_is_given_hold_all_of_it(
        format in prop::sample::select(&FORMATS[..]),
        planes in prop::array::uniform5((any::<[u32; 4]>(), 0..48u32, 0..64u32)),
        others in prop::collection::vec(any::<u128>(), 1..40),
        (spots, rarity) in (any::<u32>(), 0..12u32),
    ) {
        let tile = tile_of(format, |x, y| {
            if let spot = noise(spots ^ (32 * y + x)) && spot.trailing_zeros() >= rarity {
                return others[(spot >> 16) as usize % others.len()];
            }
            let each = fields(format).zip(planes).map(|(field, ([base, across, down, seed], gentle, quiet))| {
                let slope = |slope: u32| (i64::from(slope as i32) >> gentle) as u32;
                let plane = base.wrapping_add(x.wrapping_mul(slope(across))).wrapping_add(y.wrapping_mul(slope(down)));
                let noise = noise(seed ^ (32 * y + x)).checked_shr(quiet).unwrap_or(0);
                u128::from(plane.wrapping_add(noise) & field.mask()) << field.shift
            });
            each.sum()
        });
        let (coded, size) = (encode(&tile, format), sectors(&tile, format));
        prop_assert_eq!(coded.len(), coded_bits(&tile, format) as usize);
        prop_assert!(size == RAW || coded.len() <= 256 * usize::from(size));
        prop_assert_eq!(decode(coded, format), tile);
    }
}

#[test]
fn a_constant_of_any_format_fits_one_sector() {
    for format in FORMATS {
        let tile = tile_of(format, |_, _| 0xFEDC_BA98_7654_3210_0F1E_2D3C_4B5A_6978);
        assert!(sectors(&tile, format) == 1 && encode(&tile, format).len() <= 256, "{format:?}");
    }
}

#[test]
fn planes_and_gradients_shrink_and_noise_does_not() {
    let depths = tile_of(D32, |x, y| ((0.6 + 1.3e-4 * f64::from(x) - 7e-5 * f64::from(y)) as f32).to_bits().into());
    let gradient = tile_of(RGBA8, |x, y| u32::from_le_bytes([90 + x as u8 / 3, 40 + y as u8 / 2, 7, 255]).into());
    let opaque_noise = tile_of(RGBA8, |x, y| (noise(8 * y + x) | 0xFF00_0000).into());
    assert_eq!([sectors(&depths, D32), sectors(&gradient, RGBA8), sectors(&opaque_noise, RGBA8)], [1, 2, RAW]);
}

#[test]
fn a_few_pixels_on_a_background_take_few_sectors() {
    let size = |pixels: u32, colours: u32| {
        let colour = |place: u32| if place * 27 % 64 < pixels { noise(place % colours) } else { 0xFF4D_331A };
        sectors(&tile_of(RGBA8, |x, y| colour(8 * y + x).into()), RGBA8)
    };
    assert_eq!([size(30, 1), size(4, 64), size(11, 64), size(24, 64), size(40, 64)], [1, 1, 2, 4, RAW]);
}
