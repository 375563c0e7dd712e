//! The commonest lookup in AVX2, eight lanes at a time and without leaving the registers: a linear filter over flat
//! images of four bytes.

use std::arch::x86_64::*;
use std::mem::transmute;

use warploom_ir::op::{ImageOp, Sample};

use super::locate::REACH;
use super::lookup::Lookups;
use super::{Prepared, Request, Row, Workspace};
use crate::image::sample::blending_scale;
use crate::image::{Addressing, ChannelKind, Component, Filter, Sampler, texel};

const WIDTH: usize = 8;
const MOST_LEVELS: usize = 2 * WIDTH;

/// What each level has, so that two permutations look it up.
pub struct Levels {
    extent: [[[u32; WIDTH]; 2]; 2],
    start: [[u32; WIDTH]; 2],
    row_pitch: [[u32; WIDTH]; 2],
    slice_pitch: [[u32; WIDTH]; 2],
}

impl Levels {
    /// `None` for an image or a sampler that is not for this path.
    pub fn new(image: &Prepared) -> Option<Self> {
        let (format, sampler, levels) = (image.view.image.format, image.sampler?, &image.levels);
        let has_colours = matches!(format.kind, ChannelKind::UnsignedNormalized | ChannelKind::Srgb)
            && (format.bits, format.compression) == ([8; 4], None);
        let is_plain = [sampler.mag_filter, sampler.min_filter] == [Filter::Linear; 2]
            && sampler.normalized_coordinates
            && sampler.addressing[..2].iter().all(|mode| matches!(mode, Addressing::Wrap | Addressing::Clamp));
        let is_flat = levels.len() <= MOST_LEVELS && levels.iter().all(|it| it.extent[2] == levels[0].extent[2]);
        // Past the last level, the last one stands in.
        let table = |of: &dyn Fn(&super::prepared::Level) -> u32| {
            [0, WIDTH].map(|first| std::array::from_fn(|place| of(&levels[(first + place).min(levels.len() - 1)])))
        };
        (has_colours && is_plain && is_flat && !image.view.image.buffer).then(|| Self {
            extent: [0, 1].map(|axis| table(&|level| level.extent[axis] as u32)),
            start: table(&|level| level.start),
            row_pitch: table(&|level| level.row_pitch),
            slice_pitch: table(&|level| level.slice_pitch),
        })
    }
}

pub fn takes(op: ImageOp) -> Option<Sample> {
    let ImageOp::Sample(how @ Sample { geometry, offsets: false, gather: None, compare: false, .. }) = op else {
        return None;
    };
    (geometry.dimensions == 2 && !geometry.cube && how.coordinate.is_float()).then_some(how)
}

/// As [`Prepared::execute`].
#[target_feature(enable = "avx2")]
pub unsafe fn sample(
    (image, table, sampler): (&Prepared, &Levels, &Sampler),
    how: Sample,
    request: &Request,
    room: &mut Workspace,
    results: &mut [Row; 4],
) -> u32 {
    let (lookups, found) = (Lookups::new(image, how, request), &mut room.footprints);
    lookups.cover(image, sampler, how, found);
    let (scale, mut done) = (blending_scale(image.view.image.format, false), request.lanes);
    let last_layer = _mm256_set1_epi32(image.levels[0].extent[2] - 1);
    for part in (0..4).filter(|part| (request.lanes >> (WIDTH * part)) as u8 != 0) {
        let floats = |row: &Row<f32>| _mm256_castsi256_ps(load(row, part));
        let any = |flags: __m256| _mm256_movemask_ps(flags) as u8 & (request.lanes >> (WIDTH * part)) as u8 != 0;
        let (level, weight, probes) = (load(&found.levels, part), floats(&found.weights), load(&found.probes, part));
        let layer = how.geometry.layered.then(|| _mm256_min_epu32(load(&lookups.layer, part), last_layer));
        let has_probe = |probe: i32| _mm256_castsi256_ps(_mm256_cmpgt_epi32(probes, _mm256_set1_epi32(probe)));
        let has_probes = any(has_probe(1));
        let steps = 1 + i32::from(any(_mm256_cmp_ps::<_CMP_GT_OQ>(weight, _mm256_setzero_ps())));
        let mut sums = [_mm256_setzero_ps(); 4];
        for probe in (0..).take_while(|&probe| probe == 0 || any(has_probe(probe))) {
            let mut position = [floats(&lookups.position[0]), floats(&lookups.position[1])];
            if has_probes {
                let places = _mm256_add_ps(_mm256_cvtepi32_ps(probes), _mm256_set1_ps(1.0));
                let share = _mm256_div_ps(_mm256_set1_ps((probe + 1) as f32), places);
                for (position, along) in position.iter_mut().zip(&found.gradients[0]) {
                    let moved = _mm256_mul_ps(_mm256_sub_ps(share, _mm256_set1_ps(0.5)), floats(along));
                    *position = _mm256_add_ps(*position, moved);
                }
            }
            let mut fields = [_mm256_setzero_ps(); 4];
            for step in 0..steps {
                let level = _mm256_min_epu32(_mm256_add_epi32(level, _mm256_set1_epi32(step)), splat(MOST_LEVELS - 1));
                let (x, y) =
                    (Side::new(image, table, 0, level, position[0]), Side::new(image, table, 1, level, position[1]));
                done &= !(u32::from(!(x.is_near & y.is_near)) << (WIDTH * part));
                let mut start = look_up(&table.start, level);
                if let Some(layer) = layer {
                    start = _mm256_add_epi32(start, _mm256_mullo_epi32(layer, look_up(&table.slice_pitch, level)));
                }
                let pitch = look_up(&table.row_pitch, level);
                // SAFETY: the sides and the layer lie within the level, which was translated.
                let rows = |side: usize| unsafe {
                    read(image.host, _mm256_add_epi32(start, _mm256_mullo_epi32(y.places[side], pitch)), x.places)
                };
                let blended = blend(image, [rows(0), rows(1)], x.weight, y.weight);
                for (field, blended) in fields.iter_mut().zip(blended) {
                    *field = if step == 0 { blended } else { mix(*field, blended, weight) };
                }
            }
            for (sum, field) in sums.iter_mut().zip(fields) {
                *sum = _mm256_add_ps(*sum, _mm256_and_ps(field, has_probe(probe)));
            }
        }
        let divisor = _mm256_mul_ps(_mm256_set1_ps(scale), _mm256_cvtepi32_ps(probes));
        for (result, source) in results.iter_mut().zip(image.sources) {
            let channel = match sums.get(source as usize) {
                Some(&sum) => _mm256_div_ps(sum, divisor),
                None => _mm256_set1_ps(u8::from(source == Component::One).into()),
            };
            result.as_chunks_mut().0[part] = words(_mm256_castps_si256(channel));
        }
    }
    done
}

/// Along one axis, the two texels around each lane's position.
struct Side {
    places: [__m256i; 2],
    /// That of the second, in 256ths.
    weight: __m256i,
    /// The lanes within reach. The others get some place in the level too.
    is_near: u8,
}

impl Side {
    #[target_feature(enable = "avx2")]
    #[inline]
    fn new(image: &Prepared, table: &Levels, axis: usize, level: __m256i, position: __m256) -> Self {
        let extent = look_up(&table.extent[axis], level);
        let (size, last) = (_mm256_cvtepi32_ps(extent), _mm256_sub_epi32(extent, splat(1)));
        let texels = _mm256_mul_ps(position, size);
        let distance = _mm256_andnot_ps(_mm256_set1_ps(-0.0), texels);
        let is_near = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(distance, _mm256_set1_ps(REACH as f32))) as u8;
        let floor = |value| _mm256_cvttps_epi32(_mm256_floor_ps(value));
        let steps =
            _mm256_srai_epi32::<1>(_mm256_sub_epi32(floor(_mm256_mul_ps(texels, _mm256_set1_ps(512.0))), splat(255)));
        let (first, wraps) = (_mm256_srai_epi32::<8>(steps), image.sampler.as_ref().map(|it| it.addressing[axis]));
        let (second, within) =
            (_mm256_add_epi32(first, splat(1)), |index| _mm256_min_epi32(_mm256_max_epi32(index, splat(0)), last));
        let places = match wraps {
            Some(Addressing::Wrap) if image.wraps_by_mask[axis] => {
                [_mm256_and_si256(first, last), _mm256_and_si256(second, last)]
            }
            Some(Addressing::Wrap) => {
                let turns = floor(_mm256_div_ps(_mm256_add_ps(_mm256_cvtepi32_ps(first), _mm256_set1_ps(0.5)), size));
                let first = within(_mm256_sub_epi32(first, _mm256_mullo_epi32(turns, extent)));
                [first, _mm256_andnot_si256(_mm256_cmpeq_epi32(first, last), _mm256_add_epi32(first, splat(1)))]
            }
            _ => [within(first), within(second)],
        };
        Self { places, weight: _mm256_and_si256(steps, splat(255)), is_near }
    }
}

/// The texels in two columns of each lane's row.
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn read(host: *const u8, rows: __m256i, [left, right]: [__m256i; 2]) -> [__m256i; 2] {
    let offsets = |columns| _mm256_add_epi32(rows, _mm256_slli_epi32::<2>(columns));
    let are_neighbours = _mm256_movemask_epi8(_mm256_cmpeq_epi32(_mm256_add_epi32(left, splat(1)), right)) == -1;
    // SAFETY: the caller vouches for the texels.
    unsafe {
        if !are_neighbours {
            return [gather(host, offsets(left)), gather(host, offsets(right))];
        }
        let offsets = spilled(offsets(left));
        let pair = |lane: usize| host.add(offsets(lane)).cast::<i64>().read_unaligned();
        let four =
            |lane| _mm256_castsi256_ps(_mm256_setr_epi64x(pair(lane), pair(lane + 1), pair(lane + 4), pair(lane + 5)));
        let (first, second) = (four(0), four(2));
        transmute([
            _mm256_shuffle_ps::<0b10_00_10_00>(first, second),
            _mm256_shuffle_ps::<0b11_01_11_01>(first, second),
        ])
    }
}

/// Plain loads are as fast as the instruction, and on some processors much faster.
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn gather(start: *const u8, offsets: __m256i) -> __m256i {
    let offsets = spilled(offsets);
    // SAFETY: the caller vouches for the words.
    let at = |lane: usize| unsafe { start.add(offsets(lane)).cast::<i32>().read_unaligned() };
    _mm256_setr_epi32(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7))
}

/// Lanes come out of memory faster than out of a vector, and volatile keeps them there.
#[target_feature(enable = "avx2")]
#[inline]
fn spilled(vector: __m256i) -> impl Fn(usize) -> usize {
    let lanes = words(vector);
    // SAFETY: it is a reference.
    move |lane| unsafe { (&raw const lanes[lane]).read_volatile() as usize }
}

/// Each field, times the format's [`blending_scale`].
#[target_feature(enable = "avx2")]
#[inline]
fn blend(image: &Prepared, [upper, lower]: [[__m256i; 2]; 2], x: __m256i, y: __m256i) -> [__m256; 4] {
    let fraction = |steps| _mm256_mul_ps(_mm256_cvtepi32_ps(steps), _mm256_set1_ps(1.0 / 256.0));
    let mut fields = [_mm256_setzero_ps(); 4];
    if image.view.image.format.kind == ChannelKind::Srgb {
        for (index, field) in fields.iter_mut().enumerate() {
            let is_curved = image.fields[index].is_some_and(|field| field.kind == ChannelKind::Srgb);
            let (curve, shift) = (texel::FROM_SRGB.as_ptr(), _mm_cvtsi32_si128(8 * index as i32));
            let decode = |texels| match _mm256_and_si256(_mm256_srl_epi32(texels, shift), splat(255)) {
                codes if is_curved => {
                    // SAFETY: the curve has a word for each code.
                    _mm256_castsi256_ps(unsafe { gather(curve.cast(), _mm256_slli_epi32::<2>(codes)) })
                }
                codes => _mm256_div_ps(_mm256_cvtepi32_ps(codes), _mm256_set1_ps(255.0)),
            };
            let across = |[left, right]: [__m256i; 2]| mix(decode(left), decode(right), fraction(x));
            *field = mix(across(upper), across(lower), fraction(y));
        }
        return fields;
    }
    // All of it is exact in integers. Rows are blended in halves of words, less 2 to the 15th, as the next step has signs.
    let both_halves = |low, high| _mm256_or_si256(low, _mm256_slli_epi32::<16>(high));
    let (x, y) = (both_halves(x, x), both_halves(_mm256_sub_epi32(splat(256), y), y));
    for first in 0..2 {
        let bytes = |texels| {
            if first == 0 { _mm256_and_si256(texels, splat(0x00ff_00ff)) } else { _mm256_srli_epi16::<8>(texels) }
        };
        let across = |[left, right]: [__m256i; 2]| {
            let change = _mm256_mullo_epi16(_mm256_sub_epi16(bytes(right), bytes(left)), x);
            _mm256_add_epi16(_mm256_add_epi16(_mm256_slli_epi16::<8>(bytes(left)), change), _mm256_set1_epi16(i16::MIN))
        };
        let down = |halves| {
            let sum = _mm256_add_epi32(_mm256_madd_epi16(halves, y), splat(1 << 23));
            _mm256_mul_ps(_mm256_cvtepi32_ps(sum), _mm256_set1_ps(1.0 / 65536.0))
        };
        let (upper, lower) = (across(upper), across(lower));
        fields[first] = down(_mm256_blend_epi16::<0xaa>(upper, _mm256_slli_epi32::<16>(lower)));
        fields[first + 2] = down(_mm256_blend_epi16::<0xaa>(_mm256_srli_epi32::<16>(upper), lower));
    }
    fields
}

#[target_feature(enable = "avx2")]
#[inline]
fn mix(first: __m256, second: __m256, weight: __m256) -> __m256 {
    _mm256_add_ps(first, _mm256_mul_ps(weight, _mm256_sub_ps(second, first)))
}

#[target_feature(enable = "avx2")]
#[inline]
fn look_up(table: &[[u32; WIDTH]; 2], levels: __m256i) -> __m256i {
    // SAFETY: any bits make a vector.
    let [low, high] = unsafe { transmute::<[[u32; WIDTH]; 2], [__m256; 2]>(*table) };
    let is_high = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(levels));
    _mm256_castps_si256(_mm256_blendv_ps(
        _mm256_permutevar8x32_ps(low, levels),
        _mm256_permutevar8x32_ps(high, levels),
        is_high,
    ))
}

#[target_feature(enable = "avx2")]
#[inline]
fn splat(value: usize) -> __m256i {
    _mm256_set1_epi32(value as i32)
}

#[target_feature(enable = "avx2")]
#[inline]
fn load<T>(row: &Row<T>, part: usize) -> __m256i {
    // SAFETY: a row is aligned, and its lanes are words or wider.
    unsafe { _mm256_load_si256(row[WIDTH * part..][..WIDTH].as_ptr().cast()) }
}

#[inline(always)]
fn words(vector: __m256i) -> [u32; WIDTH] {
    // SAFETY: any bits make words.
    unsafe { transmute(vector) }
}
