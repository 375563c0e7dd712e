//! Each vector path against the one-lane definition, on random images, samplers and operands.

use std::sync::Arc;

use fastrand::Rng;
use warploom_ir::op::{Geometry, Level};

use super::*;
use crate::execute::each;
use crate::image::*;
use crate::memory::{Kind, Memory};

const BYTES: usize = 1 << 18;

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn format(random: &mut Rng) -> Format {
    use ChannelKind::*;
    let signed = random.bool();
    let formats = [
        Format::plain(pick(random, &[UnsignedNormalized, Srgb]), 1, 4)
            .ordered(pick(random, &[Swizzle::RGBA, Swizzle::BGRA])),
        Format::plain(UnsignedNormalized, pick(random, &[1, 2]), pick(random, &[1, 2, 4])),
        Format::plain(
            pick(random, &[Signed, Unsigned, SignedNormalized]),
            pick(random, &[1, 2]),
            pick(random, &[1, 4]),
        ),
        Format::plain(Float, pick(random, &[2, 4]), pick(random, &[1, 2, 4])),
        Format::packed(Float, [11, 11, 10, 0], Swizzle::RGB),
        Format::packed(UnsignedNormalized, [10, 10, 10, 2], Swizzle::BGRA),
        Format::packed(UnsignedNormalized, [24, 0, 0, 0], Swizzle::R),
        Format::compressed(pick(random, &[Compression::Bc1, Compression::Bc3, Compression::Bc7])).of_kind(Srgb),
        Format::compressed(pick(random, &[Compression::Bc1Alpha, Compression::Bc2, Compression::Bc6 { signed }])),
        Format::compressed(pick(random, &[Compression::Bc4 { signed }, Compression::Bc5 { signed }])),
    ];
    pick(random, &formats)
}

fn image(random: &mut Rng, format: Format, geometry: Geometry, mut address: u64) -> Image {
    let mut extent: [u32; 3] =
        [0, 1, 2].map(|axis| if axis < geometry.dimensions { pick(random, &[1, 5, 8, 13, 16]) } else { 1 });
    let layers = if geometry.layered { 3 } else { 1 };
    if geometry.cube {
        extent = [extent[0], extent[0], 6 * layers];
    } else if geometry.layered {
        extent[2] = layers;
    }
    let level = |level: u32| {
        let shrinks = |axis| axis < 2 || geometry.dimensions == 3 && !geometry.cube;
        let extent = [0, 1, 2].map(|axis| if shrinks(axis) { (extent[axis] >> level).max(1) } else { extent[axis] });
        let [columns, rows] = [0, 1].map(|axis| u64::from(extent[axis].div_ceil(format.block_side())));
        let row_pitch = (columns + 1) * u64::from(format.texel_bytes());
        let plane = Plane { address, extent, row_pitch, slice_pitch: row_pitch * rows };
        address += plane.slice_pitch * u64::from(extent[2]);
        plane
    };
    let levels = (0..pick(random, &[1, 3, 5, 11])).map(level).collect();
    let swizzle = pick(random, &[Swizzle::RGBA, Swizzle::RGBA, Swizzle::ABGR, Swizzle::LUMINANCE]);
    Image { swizzle, layered: geometry.layered, cube: geometry.cube, ..Image::new(format, levels) }
}

fn sampler(random: &mut Rng) -> Sampler {
    use Addressing::*;
    let [mag_filter, min_filter, level_filter] = [(); 3].map(|()| pick(random, &[Filter::Nearest, Filter::Linear]));
    Sampler {
        addressing: [(); 3].map(|()| pick(random, &[Wrap, Clamp, Mirror, Border, MirrorOnce])),
        mag_filter,
        min_filter,
        level_filter,
        normalized_coordinates: random.u8(..8) > 0,
        border: [pick(random, &[0.0, 1.0, 0.3f32]).to_bits(); 4],
        whole_border: random.u8(..8) == 0,
        short_offsets: random.bool(),
        seamless_cubes: random.bool(),
        level_bias: pick(random, &[0.0, 0.7, -1.5, 6.0]),
        min_level: pick(random, &[0.0, 0.0, 1.25]),
        max_level: pick(random, &[0.25, 2.5, 1000.0, 1000.0]),
        anisotropy: pick(random, &[0.0, 1.0, 1.0, 2.5, 16.0]),
        depth_test: DepthTest { less: random.bool(), equal: random.bool(), greater: random.bool() },
    }
}

/// With its arguments.
fn operation(random: &mut Rng, geometry: Geometry) -> (ImageOp, Vec<Row>) {
    let is_whole = !geometry.cube && random.u8(..5) == 0;
    let implicit = Level::Implicit { biased: random.bool(), bounded: random.bool() };
    let levels = [Level::Base, Level::Explicit, Level::Gradient, Level::BoundedGradient, implicit, implicit];
    let how = Sample {
        geometry,
        coordinate: if is_whole { Type::S32 } else { Type::F32 },
        result: Type::F32,
        level: pick(random, &levels[..if is_whole { 2 } else { 6 }]),
        offsets: random.u8(..4) == 0,
        gather: (!is_whole && geometry.dimensions > 1 && random.u8(..8) == 0).then(|| random.u8(..4)),
        compare: !is_whole && random.u8(..6) == 0,
    };
    let mut rows = |count: usize, is_whole: bool| {
        let one = |_| {
            let (centre, spread) = (random.f32() * 2.0 - 0.5, pick(random, &[0.0, 0.05, 0.5, 4.0]));
            row(|_| match random.u8(..100) {
                0 => random.u32(..),
                1 => pick(random, &[f32::NAN, f32::INFINITY, -0.0, 1.0, 0.5, -3e4]).to_bits(),
                _ if is_whole => random.i32(-1..7) as u32,
                _ => (centre + spread * (random.f32() - 0.5)).to_bits(),
            })
        };
        Vec::from_iter((0..count).map(one))
    };
    let dimensions = usize::from(geometry.dimensions);
    let place = [rows(geometry.layered.into(), true), rows(dimensions, is_whole)].concat();
    let level = rows(how.level.arguments(geometry.dimensions), is_whole);
    let extras = [rows(if how.offsets { dimensions } else { 0 }, true), rows(how.compare.into(), false)].concat();
    if is_whole && random.bool() {
        return (ImageOp::TexelLoad(geometry), place);
    }
    (ImageOp::Sample(how), [place, level, extras].concat())
}

#[test]
fn a_row_gives_the_bits_of_its_lanes() {
    let (memory, random) = (Memory::new(1 << 22, false).unwrap(), &mut Rng::with_seed(9));
    let start = memory.allocate(2 * BYTES as u64, Kind::Device).unwrap();
    // In the second half no float is infinite or a NaN.
    let bytes = Vec::from_iter((0..2 * BYTES).map(|at| random.u8(..) & if at < BYTES { 0xff } else { 0xbb }));
    memory.write(start, &bytes).unwrap();
    let (mut asked, mut done, room) = (0, 0, &mut Workspace::default());
    for case in 0..12_000 {
        let (dimensions, cube) = pick(random, &[(1, false), (2, false), (2, false), (3, false), (3, true)]);
        let geometry = Geometry { dimensions, cube, layered: (dimensions < 3 || cube) && random.bool() };
        // A third have the colours and the filters that have a path of their own.
        let (is_common, kind) = (case % 3 == 0, pick(random, &[ChannelKind::UnsignedNormalized, ChannelKind::Srgb]));
        let order = pick(random, &[Swizzle::RGBA, Swizzle::ARGB, Swizzle::BGR]);
        let format = if is_common { Format::plain(kind, 1, 4).ordered(order) } else { format(random) };
        let image = image(random, format, geometry, start + (case % 2 * BYTES) as u64);
        let (op, rows) = operation(random, geometry);
        let needs_sampler = matches!(op, ImageOp::Sample(how) if how.coordinate == Type::F32);
        let sampler = (needs_sampler || random.u8(..4) == 0).then(|| sampler(random));
        let addressing = [(); 3].map(|()| pick(random, &[Addressing::Wrap, Addressing::Clamp]));
        let linear = |any| Sampler { addressing, mag_filter: Filter::Linear, min_filter: Filter::Linear, ..any };
        let sampler = if is_common { sampler.map(linear) } else { sampler };
        let named = Named { view: Arc::new(View { image, sampler: None }), sampler };
        let prepared = Prepared::new(&named, &memory).expect("all these formats have a row path");
        let together = if random.bool() { u32::MAX } else { random.u32(1..) };
        let lanes =
            if random.bool() { together } else { together & (random.u32(..) | together & together.wrapping_neg()) };
        let one_lane = |lane| {
            let get = |place: usize, lane: u32| rows[place - 1][lane as usize].into();
            let args = arguments(op, rows.len() + 1, lane, together.into(), get);
            execute(op, (&named.view.image, sampler.as_ref()), &memory, &args, 4, None).unwrap()
        };
        for path in Path::available() {
            let (request, mut results) =
                (Request { op, args: &Vec::from_iter(&rows), lanes, together }, [Row([7; LANES]); 4]);
            // SAFETY: the path is available, and the memory is the same.
            let made = unsafe { prepared.execute(path, &request, room, &mut results) };
            assert_eq!(made & !lanes, 0);
            for lane in each(made.into()) {
                let (own, expected) = (results.map(|row| u64::from(row[lane as usize])), one_lane(lane));
                assert_eq!(own, expected, "case {case}, lane {lane} on {path:?}: {op:?} {sampler:?} {:?}", named.view);
            }
            (asked, done) = (asked + lanes.count_ones(), done + made.count_ones());
        }
    }
    assert!(done > asked / 3 * 2, "rows took only {done} of {asked} lanes");
}
