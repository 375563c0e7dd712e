//! Expected values are worked out by hand from the formulas of the CUDA programming guide and of Vulkan.

use warploom_ir::Type;
use warploom_ir::op::{AtomicOp, Geometry, ImageOp, ImageQuery, Level, Outside, Sample, SurfaceAccess};

use super::*;
use crate::memory::{Kind, Memory};

const FLOAT: Format = Format::plain(ChannelKind::Float, 4, 1);

struct Fixture {
    memory: Memory,
    view: View,
}

impl Fixture {
    /// The levels lie one after another in `bytes`.
    fn new(format: Format, extents: &[[u32; 3]], bytes: &[u8], sampler: Option<Sampler>) -> Self {
        let memory = Memory::new(1 << 20, false).unwrap();
        let mut next = memory.allocate(bytes.len() as u64, Kind::Device).unwrap();
        memory.write(next, bytes).unwrap();
        let plane = |&extent: &[u32; 3]| {
            let row_pitch = u64::from(extent[0] * format.texel_bytes());
            let plane = Plane { address: next, extent, row_pitch, slice_pitch: row_pitch * u64::from(extent[1]) };
            next += plane.slice_pitch * u64::from(extent[2]);
            plane
        };
        let levels = extents.iter().map(plane).collect();
        Self { memory, view: View { image: Image::new(format, levels), sampler } }
    }

    /// Each texel holds ten times its place in memory, counting from 1.
    fn counting(extents: &[[u32; 3]], sampler: Sampler) -> Self {
        let bytes: Vec<u8> = (1..=64).flat_map(|place| (10.0 * place as f32).to_le_bytes()).collect();
        Self::new(FLOAT, extents, &bytes, Some(sampler))
    }

    fn run(&self, op: ImageOp, args: &[u64], results: usize) -> Result<[u64; 4], FaultKind> {
        execute(op, (&self.view.image, self.view.sampler.as_ref()), &self.memory, args, results, None)
            .map_err(|error| error.kind)
    }

    fn sample(&self, how: Sample, args: &[f32]) -> [f32; 4] {
        let args: Vec<u64> = args.iter().map(|arg| arg.to_bits().into()).collect();
        self.run(ImageOp::Sample(how), &args, 4).unwrap().map(|bits| f32::from_bits(bits as u32))
    }

    fn at(&self, position: &[f32]) -> f32 {
        self.sample(plain(position.len() as u8), position)[0]
    }
}

fn plain(dimensions: u8) -> Sample {
    let geometry = Geometry { dimensions, layered: false, cube: false };
    Sample {
        geometry,
        coordinate: Type::F32,
        result: Type::F32,
        level: Level::Base,
        offsets: false,
        gather: None,
        compare: false,
    }
}

/// An integer among float arguments.
fn integer(value: i32) -> f32 {
    f32::from_bits(value as u32)
}

fn linear() -> Sampler {
    Sampler { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Sampler::default() }
}

#[test]
fn address_modes_place_texels_outside_the_image() {
    for (mode, expected) in [
        (Addressing::Clamp, [10.0, 10.0, 40.0, 40.0]),
        (Addressing::Wrap, [30.0, 40.0, 10.0, 20.0]),
        (Addressing::Mirror, [20.0, 10.0, 40.0, 30.0]),
        (Addressing::Border, [7.0; 4]),
    ] {
        let sampler = Sampler {
            addressing: [mode; 3],
            normalized_coordinates: true,
            border: [7f32.to_bits(); 4],
            ..Sampler::default()
        };
        let texture = Fixture::counting(&[[4, 1, 1]], sampler);
        assert_eq!([-0.3, -0.1, 1.0, 1.3].map(|x| texture.at(&[x])), expected, "{mode:?}");
    }
    let in_texels = Fixture::counting(&[[4, 1, 1]], Sampler { addressing: [Addressing::Wrap; 3], ..linear() });
    assert_eq!([5.5, f32::INFINITY, f32::MIN, f32::NAN].map(|x| in_texels.at(&[x])), [40.0, 40.0, 10.0, 10.0]);
}

#[test]
fn linear_weights_have_eight_bits() {
    let texture = Fixture::counting(&[[2, 2, 2]], linear());
    assert_eq!(texture.at(&[0.6]), 10.0 + 10.0 * 26.0 / 256.0);
    assert_eq!(texture.at(&[0.75, 1.0]), 22.5);
    assert_eq!(texture.at(&[1.0, 1.0, 1.25]), 55.0);
}

#[test]
fn gathers_offsets_and_layers_pick_their_texels() {
    let texture = Fixture::counting(&[[3, 2, 2]], Sampler::default());
    assert_eq!(texture.sample(Sample { gather: Some(0), ..plain(2) }, &[1.0, 1.0]), [40.0, 50.0, 20.0, 10.0]);
    assert_eq!(texture.sample(Sample { offsets: true, ..plain(2) }, &[0.5, 1.5, integer(2), integer(-1)])[0], 30.0);
    let layered = Sample { geometry: Geometry { dimensions: 2, layered: true, cube: false }, ..plain(2) };
    assert_eq!([0, 1, 9].map(|layer| texture.sample(layered, &[integer(layer), 1.5, 0.5])[0]), [20.0, 80.0, 80.0]);
}

#[test]
fn a_direction_picks_a_face_of_the_cube() {
    let texture = Fixture::counting(&[[2, 2, 12]], Sampler::default());
    let cube = Sample { geometry: Geometry { dimensions: 3, layered: true, cube: true }, ..plain(3) };
    let directions = [[2., 1., 1.], [-2., 1., 1.], [1., 2., 1.], [1., -2., 1.], [1., 1., 2.], [1., 1., -2.]];
    let at = |layer, [x, y, z]: [f32; 3]| texture.sample(cube, &[integer(layer), x, y, z])[0];
    assert_eq!(directions.map(|direction| at(0, direction)), [10.0, 60.0, 120.0, 140.0, 180.0, 210.0]);
    assert_eq!(at(1, directions[0]), 250.0);
}

#[test]
fn levels_follow_the_argument_or_the_gradients() {
    let levels = [[4, 1, 1], [2, 1, 1], [1, 1, 1]];
    let sampler =
        Sampler { normalized_coordinates: true, level_filter: Filter::Linear, max_level: 9.0, ..Sampler::default() };
    let explicit =
        |texture: &Fixture, level| texture.sample(Sample { level: Level::Explicit, ..plain(1) }, &[0.1, level])[0];
    let texture = Fixture::counting(&levels, sampler);
    assert_eq!([-1.0, 0.25, 1.0, 5.0].map(|level| explicit(&texture, level)), [10.0, 20.0, 50.0, 70.0]);
    assert_eq!(texture.sample(Sample { level: Level::Gradient, ..plain(1) }, &[0.1, 0.25, -0.5])[0], 50.0);
    assert_eq!(texture.run(ImageOp::Query(ImageQuery::Width), &[1], 1), Ok([2, 0, 0, 0]));
    let biased = Sampler { level_filter: Filter::Nearest, level_bias: 0.5, max_level: 1.0, ..sampler };
    let texture = Fixture::counting(&levels, biased);
    assert_eq!([-0.1, 0.1, 2.0].map(|level| explicit(&texture, level)), [10.0, 50.0, 50.0]);
}

#[test]
fn channels_are_decoded_by_their_format() {
    let read = |kind, channel_bytes| {
        let format = Format::plain(kind, channel_bytes, 4 / channel_bytes);
        Fixture::new(format, &[[1, 1, 1]], &[0x80, 0x7f, 0x00, 0xbc], Some(linear())).sample(plain(1), &[0.5])
    };
    assert_eq!(read(ChannelKind::Signed, 1).map(|channel| channel.to_bits() as i32), [-128, 127, 0, -68]);
    assert_eq!(read(ChannelKind::SignedNormalized, 1), [-1.0, 1.0, 0.0, -68.0 / 127.0]);
    assert_eq!(read(ChannelKind::UnsignedNormalized, 2), [32640.0 / 65535.0, 48128.0 / 65535.0, 0.0, 1.0]);
    assert_eq!(read(ChannelKind::Float, 2)[1], -1.0);
    let [red, _, _, alpha] = read(ChannelKind::Srgb, 1);
    assert!((red - 0.21586).abs() < 1e-5 && alpha == 188.0 / 255.0);
}

#[test]
fn a_buffer_gives_zero_outside() {
    let mut texture = Fixture::counting(&[[3, 1, 1]], linear());
    texture.view.image.buffer = true;
    let by_index = Sample { coordinate: Type::S32, ..plain(1) };
    assert_eq!([-1, 0, 2, 3].map(|index| texture.sample(by_index, &[integer(index)])[0]), [0.0, 10.0, 30.0, 0.0]);
}

#[test]
fn surfaces_trap_clamp_or_drop_what_is_outside() {
    let surface = Fixture::new(FLOAT, &[[2, 2, 1]], &Vec::from_iter(0..16), None);
    let access = |outside| SurfaceAccess { geometry: plain(2).geometry, ty: Type::U16, outside };
    let load = |outside, x, y| surface.run(ImageOp::SurfaceLoad(access(outside)), &[x, y], 2);
    assert_eq!(load(Outside::Trap, 4, 1), Ok([0x0d0c, 0x0f0e, 0, 0]));
    assert_eq!(load(Outside::Trap, 8, 0), Err(FaultKind::IllegalAddress));
    assert_eq!(load(Outside::Zero, 2, 0), Err(FaultKind::MisalignedAddress));
    assert_eq!(load(Outside::Zero, 0, 2), Ok([0; 4]));
    assert_eq!(load(Outside::Clamp, 12, u32::MAX.into()), Ok([0x0504, 0x0706, 0, 0]));

    surface.run(ImageOp::SurfaceStore(access(Outside::Clamp)), &[0, 5, 0x1_aaaa, 0xbbbb], 0).unwrap();
    surface.run(ImageOp::SurfaceStore(access(Outside::Zero)), &[0, 5, 1, 2], 0).unwrap();
    let words = SurfaceAccess { ty: Type::U32, ..access(Outside::Trap) };
    surface.run(ImageOp::SurfaceReduce(AtomicOp::Add, words), &[0, 1, 0x6000], 0).unwrap();
    assert_eq!(load(Outside::Trap, 0, 1), Ok([0x0aaa, 0xbbbc, 0, 0]));
    assert_eq!(surface.run(ImageOp::Sample(plain(1)), &[0], 4), Err(FaultKind::IllegalInstruction));
}

#[test]
fn packed_and_reordered_texels_go_both_ways() {
    use ChannelKind::{Float, SharedExponent, SignedNormalized, Srgb, UnsignedNormalized};
    for (format, bits, channels) in [
        (Format::packed(UnsignedNormalized, [5, 6, 5, 0], Swizzle::BGR), 0xf820, [1.0, 1.0 / 63.0, 0.0, 1.0]),
        (Format::packed(UnsignedNormalized, [24, 0, 0, 0], Swizzle::R), 0xff_ffff, [1.0, 0.0, 0.0, 1.0]),
        (Format::packed(Float, [11, 11, 10, 0], Swizzle::RGB), 0x3c0 | 0x420 << 11 | 0x1c0 << 22, [1.0, 3.0, 0.5, 1.0]),
        (Format::packed(SharedExponent, [9, 9, 9, 5], Swizzle::RGB), 256 | 64 << 9 | 17 << 27, [2.0, 0.5, 0.0, 1.0]),
        (Format::plain(Srgb, 1, 4).ordered(Swizzle::ARGB), 0xff00_0033, [0.0, 0.0, 1.0, 0.2]),
        (Format::plain(SignedNormalized, 1, 1).ordered(Swizzle::INTENSITY), 0x81, [-1.0; 4]),
        (Format::plain(Float, 4, 3), 0x4000_0000 << 64, [0.0, 0.0, 2.0, 1.0]),
    ] {
        assert_eq!(format.decode(bits).map(f32::from_bits), channels, "{format:?}");
        assert_eq!(format.encode(channels.map(f32::to_bits)), bits, "{format:?}");
    }
    let grey = Format::plain(Srgb, 1, 1);
    assert!((0..256).all(|code| grey.encode(grey.decode(code)) == code));
    let wild = [2.0, -1.0, f32::NAN, 0.5].map(f32::to_bits);
    assert_eq!(Format::plain(UnsignedNormalized, 1, 4).encode(wild), 0x8000_00ff);
    assert_eq!(Format::plain(ChannelKind::Signed, 1, 2).encode([300, -300i32 as u32, 0, 0]), 0x807f);
}

#[test]
fn texels_are_reached_without_a_sampler() {
    let bgra = Format::plain(ChannelKind::Unsigned, 1, 4).ordered(Swizzle::BGRA);
    let image = Fixture::new(bgra, &[[2, 1, 2], [1, 1, 2]], &Vec::from_iter(0..24), None);
    let geometry = Geometry { dimensions: 1, layered: true, cube: false };
    image.run(ImageOp::TexelStore(geometry), &[1, 0, 50, 60, 70, 999], 0).unwrap();
    image.run(ImageOp::TexelStore(geometry), &[0, 2, 1, 1, 1, 1], 0).unwrap();
    let load = |layer, x| image.run(ImageOp::TexelLoad(geometry), &[layer, x], 4).unwrap();
    assert_eq!([load(1, 0), load(0, 1), load(2, 0)], [[50, 60, 70, 255], [6, 5, 4, 7], [0; 4]]);
    let address = |x| image.run(ImageOp::TexelAddress(geometry), &[1, x], 1).unwrap()[0];
    assert_eq!([address(1), address(2)], [image.view.image.levels[0].address + 12, 0]);
    let fetch = ImageOp::Sample(Sample { geometry, coordinate: Type::S32, level: Level::Explicit, ..plain(1) });
    assert_eq!([1, 2].map(|level| image.run(fetch, &[1, 0, level], 4).unwrap()), [[22, 21, 20, 23], [0; 4]]);
}

#[test]
fn a_border_is_cut_to_the_format_and_swizzled() {
    let sampler = Sampler { addressing: [Addressing::Border; 3], border: [7f32.to_bits(); 4], ..Sampler::default() };
    let mut texture = Fixture::counting(&[[1, 1, 1]], sampler);
    texture.view.image.swizzle = Swizzle::ABGR;
    assert_eq!(texture.sample(plain(1), &[2.0]), [1.0, 0.0, 0.0, 7.0]);
    texture.view.sampler = Some(Sampler { whole_border: true, ..sampler });
    assert_eq!(texture.sample(plain(1), &[2.0]), [7.0; 4]);
}

#[test]
fn the_detail_picks_the_filter_and_depths_are_tested_before_it() {
    let depth_test = DepthTest { less: true, ..DepthTest::default() };
    let sampler = Sampler { min_filter: Filter::Nearest, max_level: 0.25, depth_test, ..linear() };
    let texture = Fixture::counting(&[[2, 2, 1]], sampler);
    let explicit = Sample { level: Level::Explicit, ..plain(1) };
    assert_eq!([0.0, 1.0].map(|level| texture.sample(explicit, &[0.75, level])[0]), [12.5, 10.0]);
    let compared = Sample { compare: true, ..plain(2) };
    assert_eq!(texture.sample(compared, &[1.0, 1.0, 15.0])[0], 0.75);
    assert_eq!(texture.sample(Sample { gather: Some(0), ..compared }, &[1.0, 1.0, 30.0]), [0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_seamless_filter_reaches_the_next_face() {
    let cube = Sample { geometry: Geometry { dimensions: 3, layered: false, cube: true }, ..plain(3) };
    let on_edge = |seamless_cubes| {
        Fixture::counting(&[[2, 2, 6]], Sampler { seamless_cubes, ..linear() }).sample(cube, &[1.0, 0.5, 1.0])[0]
    };
    assert_eq!([on_edge(false), on_edge(true)], [180.0, (180.0 + 10.0) / 2.0]);
    let texture = Fixture::counting(&[[2, 2, 6]], Sampler { seamless_cubes: true, ..linear() });
    assert!((texture.sample(cube, &[1.0; 3])[0] - (180.0 + 10.0 + 120.0) / 3.0).abs() < 1e-4);
}

#[test]
fn a_handle_joins_a_view_and_a_sampler() {
    let images = Images::default();
    let view = images.insert(Fixture::new(FLOAT, &[[1, 1, 1]], &[0; 4], None).view);
    let addressing = |handle| images.get(handle).map(|named| named.sampler.map(|sampler| sampler.addressing[0]));
    let fixed = u64::from(Sampler::fixed_number(true, Filter::Linear, Addressing::Border)) << 32;
    let own = images.insert_sampler(Sampler { addressing: [Addressing::MirrorOnce; 3], ..linear() });
    assert_eq!((fixed >> 32, own >> 32), (16, 17));
    assert_eq!(addressing(view | fixed), Some(Some(Addressing::Border)));
    assert_eq!(addressing(view | own), Some(Some(Addressing::MirrorOnce)));
    images.remove(own);
    assert_eq!([view, view | own, fixed].map(addressing), [Some(None), None, None]);
}

#[test]
fn a_bias_and_a_least_level_move_an_implicit_level() {
    let sampler = Sampler { normalized_coordinates: true, level_bias: -20.0, max_level: 9.0, ..Sampler::default() };
    let texture = Fixture::counting(&[[4, 1, 1], [2, 1, 1], [1, 1, 1]], sampler);
    let how = Sample { level: Level::Implicit { biased: true, bounded: true }, ..plain(1) };
    let at = |bias, least, gradient| texture.sample(how, &[0.1, bias, least, 0.0, gradient])[0];
    assert_eq!([at(20.0, 0.0, 0.25), at(21.0, 0.0, 0.25), at(20.0, 2.0, 0.25)], [10.0, 50.0, 70.0]);
    // The sum of the biases is cut to -15.
    assert_eq!(at(0.0, 0.0, 16384.0), 50.0);
    for step in (1..400).map(|step| 1.03f32.powi(step) / 40.0) {
        let levels = texture.run(ImageOp::QueryLevel(how.geometry), &[0, step.to_bits().into(), 0], 2).unwrap();
        let expected = (4.0 * step).log2() - 15.0;
        assert!((f32::from_bits(levels[1] as u32) - expected).abs() < 2e-4, "{step}");
        assert_eq!(f32::from_bits(levels[0] as u32), expected.round().clamp(0.0, 2.0), "{step}");
    }
}

#[test]
fn probes_lie_along_the_longer_gradient_at_a_finer_level() {
    let at = |anisotropy, gradients: [f32; 4]| {
        let sampler = Sampler { normalized_coordinates: true, max_level: 9.0, anisotropy, ..Sampler::default() };
        let mut texture = Fixture::counting(&[[8, 2, 1], [4, 1, 1], [2, 1, 1]], sampler);
        texture.view.image.levels[0].extent[1] = 1;
        let spike = texture.view.image.levels[0].address + 4 * 4;
        texture.memory.write(spike, &90f32.to_le_bytes()).unwrap();
        texture.sample(Sample { level: Level::Gradient, ..plain(2) }, &[&[0.45, 0.5][..], &gradients].concat())[0]
    };
    // Four texels by one, around 3.6: the probes are at 2.4, 3.2, 4.0 and 4.8, or with two, at 1.47 and 2.13 of level 1.
    let (wide, tall) = ([0.5, 0.0, 0.0, 1.0], [0.0, 1.0, -0.5, 0.0]);
    assert_eq!([at(16.0, wide), at(16.0, tall)], [(30.0 + 40.0 + 90.0 + 90.0) / 4.0; 2]);
    assert_eq!([at(2.0, wide), at(1.0, wide)], [(180.0 + 190.0) / 2.0, 210.0]);
    assert_eq!(at(16.0, [0.125, 0.0, 0.0, 0.01]), 40.0);
}

#[test]
fn a_constant_is_blended_to_itself_and_an_infinity_stays_one() {
    let of = |texels: [f32; 2], x| {
        Fixture::new(FLOAT, &[[2, 1, 1]], &texels.map(f32::to_le_bytes).concat(), Some(linear())).at(&[x])
    };
    assert!((0..256).all(|step| of([0.1; 2], 0.5 + step as f32 / 256.0) == 0.1));
    assert_eq!([of([f32::INFINITY, 1.0], 1.0), of([1.0, f32::INFINITY], 0.5)], [f32::INFINITY, 1.0]);
    assert_eq!(of([f32::MAX, f32::MIN], 1.0), 0.0);
}

#[test]
fn compressed_texels_come_from_their_blocks() {
    // Red and blue ends, then the indices 0 to 3 in each row. The second block's ends are swapped, which makes 3 clear.
    let blocks = [[0x00, 0xf8, 0x1f, 0x00, 0xe4, 0xe4, 0xe4, 0xe4], [0x1f, 0x00, 0x00, 0xf8, 0, 0xe4, 0, 0]].concat();
    let compressed = |compression, bytes: &[u8]| {
        let mut texture = Fixture::new(Format::compressed(compression), &[[2, 1, 1]], bytes, Some(linear()));
        texture.view.image.levels[0].extent = [3, 6, 1];
        texture.view.image.levels[0].row_pitch /= 2;
        texture
    };
    let texture = compressed(Compression::Bc1Alpha, &blocks);
    assert_eq!(texture.sample(plain(2), &[2.5, 3.5]), [2.0 / 3.0, 0.0, 1.0 / 3.0, 1.0]);
    assert_eq!(texture.sample(plain(2), &[0.5, 4.0]), [0.5, 0.0, 0.5, 1.0]);
    let last = |compression| {
        let mut texture = compressed(compression, &blocks);
        texture.view.image.levels[0].extent[0] = 4;
        texture.sample(plain(2), &[3.5, 5.5])
    };
    assert_eq!([last(Compression::Bc1Alpha), last(Compression::Bc1)], [[0.0; 4], [0.0, 0.0, 0.0, 1.0]]);
    let signed = compressed(Compression::Bc4 { signed: true }, &[0x7f, 0x80, 0b1_000, 0, 0, 0, 0, 0].repeat(2));
    assert_eq!([0.5, 1.5].map(|x| signed.at(&[x, 0.5])), [1.0, -1.0]);
    assert_eq!(texture.run(ImageOp::TexelStore(plain(2).geometry), &[0; 6], 0), Err(FaultKind::IllegalInstruction));
}
