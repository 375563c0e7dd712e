use fastrand::Rng;
use warploom_engine::image::ChannelKind::{Float, Signed, SignedNormalized, Srgb, Unsigned, UnsignedNormalized};
use warploom_engine::image::{DepthTest, Format, Swizzle};
use warploom_raster::stage::Interpolation;
use warploom_raster::*;

use crate::scene::{ADD, ALWAYS, FLOATS, Scene, Vertex, between};

const LESS: DepthTest = DepthTest { less: true, equal: false, greater: false };

fn whole(depth: f32, colour: [f32; 4]) -> [Vertex; 3] {
    [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| [[x, y, depth, 1.0], colour])
}

fn first_texel(scene: &Scene, target: Target) -> u128 {
    let bytes = scene.download::<u8>(target.plane.address, target.format.texel_bytes() as usize);
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

#[test]
fn each_format_is_written_and_blended_as_a_texture_would_hold_it() {
    let formats = [
        Format::plain(UnsignedNormalized, 1, 4).ordered(Swizzle::BGRA),
        Format::plain(UnsignedNormalized, 1, 1),
        Format::plain(UnsignedNormalized, 2, 4),
        Format::plain(Srgb, 1, 4),
        Format::plain(Srgb, 1, 2),
        Format::plain(SignedNormalized, 1, 2),
        Format::plain(Float, 2, 4),
        Format::plain(Float, 2, 1),
        Format::plain(Float, 4, 2),
        Format::packed(UnsignedNormalized, [5, 6, 5, 0], Swizzle::BGR),
        Format::packed(UnsignedNormalized, [10, 10, 10, 2], Swizzle::RGBA),
        Format::packed(Float, [11, 11, 10, 0], Swizzle::RGB),
    ];
    let (random, mut scene) = (&mut Rng::with_seed(5), Scene::new([3, 3], 1, 1));
    scene.interpolation = Interpolation::Flat;
    for format in formats {
        let (target, mut expected) = (scene.target(format), 0);
        for round in 0..400 {
            let (colour, writes) = ([(); 4].map(|()| between(random, -0.1, 1.1)), [(); 4].map(|()| random.u8(..5) > 0));
            let share = Factor { term: Term::ConstantAlpha, is_inverted: false };
            let blend = (round % 2 == 1).then_some([Equation { source: share, destination: share, ..ADD }; 2]);
            (*scene.colour(), scene.draw.blend_constants) = (Colour { target, blend, writes }, [0.0, 0.0, 0.0, 0.4142]);
            scene.draw(&whole(0.5, colour));
            let old = format.decode(expected).map(f32::from_bits);
            let [least, most] = match format.kind {
                Float => [f32::MIN, f32::MAX],
                kind => [-f32::from(kind == SignedNormalized), 1.0],
            };
            expected = format.encode(std::array::from_fn(|it| match blend {
                _ if !writes[it] => old[it].to_bits(),
                Some(_) => (colour[it].clamp(least, most) * 0.4142 + old[it] * 0.4142).to_bits(),
                None => colour[it].to_bits(),
            }));
            assert_eq!(first_texel(&scene, target), expected, "{format:?}, round {round}");
        }
    }
}

#[test]
fn a_clear_and_a_draw_round_a_tie_alike() {
    let mut scene = Scene::new([1, 1], 1, 1);
    let target = scene.target(Format::plain(UnsignedNormalized, 1, 4));
    (scene.colour().target, scene.interpolation) = (target, Interpolation::Flat);
    let colour = [0.1, 0.3, 0.5, 0.7];
    scene.draw(&whole(0.5, colour));
    assert_eq!(first_texel(&scene, target), target.format.encode(colour.map(f32::to_bits)));
}

#[test]
fn logical_operations_follow_their_tables() {
    let mut scene = Scene::new([2, 2], 1, 1);
    scene.interpolation = Interpolation::Flat;
    for (table, expected) in [(1, 0b1000), (6, 0b0110), (7, 0b1110), (4, 0b0010), (12, 0xF3)] {
        let target = scene.target(Format::plain(Unsigned, 1, 1));
        scene.sweep(Sweep::Clear { target, area: target.area(), bits: 0b1010 });
        (scene.colour().target, scene.draw.logic) = (target, Some(Logic(table)));
        scene.draw(&whole(0.5, [f32::from_bits(0b1100); 4]));
        assert_eq!(first_texel(&scene, target), expected);
    }
}

#[test]
fn the_nearest_fragment_wins_whether_tests_are_early_or_late() {
    for (kind, bits, tests_late) in
        [(UnsignedNormalized, 16, false), (UnsignedNormalized, 24, true), (Float, 32, false)]
    {
        let mut scene = Scene::new([5, 3], 4, 1);
        let target = scene.depth_target(kind, bits);
        scene.sweep(Sweep::Clear { target, area: target.area(), bits: target.format.encode([1f32.to_bits(); 4]) });
        (scene.draw.depth, scene.tests_late) =
            (Some(Depth { target, test: LESS, writes: true, bounds: None }), tests_late);
        let layers = [(0.7, 1.0), (0.8, 2.0), (0.25, 4.0), (0.25, 8.0), (-0.1, 16.0)];
        scene.draw(layers.map(|(depth, colour)| whole(depth, [colour; 4])).as_flattened());
        assert_eq!(scene.take(), [[5.0; 4]; 60]);
        assert_eq!(first_texel(&scene, target), target.format.encode([0.25f32.to_bits(); 4]));

        scene.draw.setup.bias = Some(Bias { constant: -1.0, ..Bias::default() });
        scene.draw(&whole(0.25, [1.0; 4]));
        scene.draw.depth.as_mut().unwrap().bounds = Some([0.3, 1.0]);
        scene.draw(&whole(0.1, [2.0; 4]));
        assert_eq!(scene.take(), [[1.0; 4]; 60], "{bits} bits");
    }
}

#[test]
fn each_outcome_of_the_stencil_test_has_its_operation() {
    let mut scene = Scene::new([3, 1], 1, 1);
    let (stencil, depth) = (scene.target(Format::plain(Unsigned, 1, 1)), scene.depth_target(Float, 32));
    let clear =
        |x: u32, target, bits| scene.sweep(Sweep::Clear { target, area: Area { from: [x, 0], to: [3, 1] }, bits });
    clear(0, stencil, 0xF1);
    clear(1, stencil, 0xFF);
    clear(2, depth, 1f32.to_bits().into());
    let front = StencilFace {
        test: LESS,
        reference: 0x25,
        compare_mask: 0x0F,
        write_mask: 0x7F,
        on_fail: StencilOp::Replace,
        on_depth_fail: StencilOp::DecrementAndClamp,
        on_pass: StencilOp::IncrementAndWrap,
    };
    scene.draw.stencil = Some(Stencil { target: stencil, front, back: StencilFace { test: ALWAYS, ..front } });
    scene.draw.depth = Some(Depth { target: depth, test: LESS, writes: false, bounds: None });
    scene.draw(&whole(0.5, [1.0; 4]));
    assert_eq!(scene.texels::<u8>(stencil), [0xA5, 0xFE, 0x80]);
    assert_eq!(scene.take(), [[0.0; 4], [0.0; 4], [1.0; 4]]);
}

#[test]
fn a_resolve_joins_the_samples_of_its_area_alone() {
    let mut scene = Scene::new([5, 5], 4, 1);
    (scene.interpolation, scene.draw.sampling.alpha_to_coverage) = (Interpolation::Flat, true);
    let white = [1.0, 1.0, 1.0, 0.5];
    let cases = [
        (FLOATS, white, Resolution::Mean, 0.5f32.to_bits()),
        (Format::plain(Srgb, 1, 4), white, Resolution::Mean, 188),
        (Format::plain(UnsignedNormalized, 1, 1), white, Resolution::Least, 0),
        (Format::plain(Signed, 4, 1), [-1.0, 0.0, 0.0, 0.5], Resolution::Greatest, 0),
        (Format::plain(Unsigned, 4, 1), [-1.0, 0.0, 0.0, 0.5], Resolution::Mean, (-1f32).to_bits()),
    ];
    for (format, colour, mode, expected) in cases {
        let (from, mut to) = (scene.target(format), scene.target(format));
        (scene.colour().target, to.plane.extent[2]) = (from, 1);
        scene.draw(&whole(0.5, colour));
        scene.sweep(Sweep::Clear { target: to, area: to.area(), bits: 7 });
        scene.sweep(Sweep::Resolve { from, to, area: Area { from: [1, 1], to: [4, 2] }, corner: [0, 3], mode });
        for (x, y) in (0..25).map(|it| (it % 5, it / 5)) {
            let pixel =
                Target { plane: warploom_engine::image::Plane { address: to.address([x, y], 0), ..to.plane }, ..to };
            let red = first_texel(&scene, pixel) as u32 & u32::MAX >> (32 - format.bits[0]);
            assert_eq!(red, if x < 3 && y == 3 { expected } else { 7 }, "{format:?} at {x}, {y}");
        }
    }
}
