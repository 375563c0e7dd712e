//! What SPIR-V's instructions mean.

use std::fs;

use warploom_spirv::{Binary, Bounds, Options, compute_shader};

use super::harness::{Dispatch, spirv};
use crate::support::{scratch, source};

/// One of the shaders that include `expect.glsl`.
fn expecting(name: &str) -> Dispatch {
    Dispatch::glsl(name).buffer([0; 66]).buffer(0..256)
}

#[track_caller]
fn assert_holds(dispatch: impl Fn() -> Dispatch, ways: &[&str]) {
    for way in ways {
        let dispatch = dispatch();
        dispatch.finish(way).exits(0);
        let verdicts = dispatch.words(0);
        let lines = std::collections::BTreeSet::from_iter(verdicts[2..].iter().filter(|&&line| line > 0));
        assert!(verdicts[0] == 0 && verdicts[1] > 0, "{way}: lines {lines:?} fail");
    }
}

const WAYS: [&str; 4] = ["run", "check", "profile", "run --gpu mi100"];

#[test]
#[ignore = "needs Vulkan's loader and glslang"]
fn the_language_works_under_each_verb() {
    let options = "--groups 1,2,3 --constant 0=20 --constant 1=3 --constant 2=1 --push 7 --push 8 --push 9 --uniform";
    assert_holds(|| expecting("language.comp").options(options).buffer(0..32), &WAYS);
    assert_holds(|| expecting("language.comp").options("--robust").options(options).buffer(0..32), &["run"]);
}

#[test]
#[ignore = "needs Vulkan's loader and glslang"]
fn types_have_8_to_64_bits() {
    assert_holds(|| expecting("widths.comp").buffer([0; 8]).options("--address 1"), &WAYS);
}

#[test]
#[ignore = "needs Vulkan's loader and glslang"]
fn subgroups_work_with_any_lanes_missing() {
    assert_holds(|| expecting("lanes.comp"), &WAYS);
}

#[test]
#[ignore = "needs glslang"]
fn damaged_spirv_is_refused_or_gives_sound_code() {
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    let rounds = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    let save_source = &|_: &str, _: &str| None;
    let options = Options {
        entry: "main",
        constants: &[],
        lanes: 64,
        bounds: Bounds::Reported,
        has_base_group: true,
        save_source,
    };
    for name in ["widths", "lanes", "language", "sample"] {
        let bytes = fs::read(spirv(&source(&format!("vulkan/{name}.comp")), "--target-env vulkan1.2 -g0")).unwrap();
        let whole = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        for _ in 0..rounds {
            let (mut words, place) = (whole.clone(), below(whole.len()));
            words[place] =
                [below(whole[3] as usize) as u32, words[place] ^ 1 << below(5), whole[below(whole.len())]][below(3)];
            if let Ok(shader) = Binary::parse(&words).and_then(|binary| compute_shader(&binary, &options)) {
                let body = shader.module.bodies.translate(warploom_ir::FunctionId(0)).unwrap();
                assert_eq!(warploom_ir::validate(&body), Ok(()), "{name} with word {place} as {}", words[place]);
            }
        }
    }
}

type Reference = fn(f64, f64) -> f64;

/// Each is of an `x` between -1 and 1, and a `y` between -4 and 4.
const FUNCTIONS: [(&str, Reference); 22] = [
    ("sin(y)", |_, y| y.sin()),
    ("cos(y)", |_, y| y.cos()),
    ("tan(x)", |x, _| x.tan()),
    ("asin(x)", |x, _| x.asin()),
    ("acos(x)", |x, _| x.acos()),
    ("atan(y)", |_, y| y.atan()),
    ("atan(y, x)", |x, y| y.atan2(x)),
    ("sinh(y)", |_, y| y.sinh()),
    ("cosh(y)", |_, y| y.cosh()),
    ("tanh(y)", |_, y| y.tanh()),
    ("asinh(y)", |_, y| y.asinh()),
    ("acosh(y + 5.5)", |_, y| (y + 5.5).acosh()),
    ("atanh(x)", |x, _| x.atanh()),
    ("pow(x + 2, y)", |x, y| (x + 2.0).powf(y)),
    ("exp(y)", |_, y| y.exp()),
    ("log(y + 5)", |_, y| (y + 5.0).ln()),
    ("inversesqrt(y + 5)", |_, y| (y + 5.0).sqrt().recip()),
    ("fract(y) + ceil(x) + trunc(y)", |x, y| y - y.floor() + x.ceil() + y.trunc()),
    ("mix(y, 3, x) + step(x, y)", |x, y| y + (3.0 - y) * x + f64::from(y >= x)),
    ("smoothstep(-2, 2, y)", |_, y| {
        let t = ((y + 2.0) / 4.0).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }),
    ("radians(y) * sign(x)", |x, y| y.to_radians() * x.signum()),
    ("length(vec2(x, y))", f64::hypot),
];

#[test]
#[ignore = "needs Vulkan's loader and glslang"]
fn elementary_functions_are_good_to_a_few_digits_in_a_million() {
    const POINTS: usize = 256;
    let stores = String::from_iter(FUNCTIONS.iter().map(|(text, _)| format!("at += {POINTS}, values[at] = {text};\n")));
    let folder = scratch();
    let file = folder.path().join("functions.comp");
    let start = "#version 450\nlayout(local_size_x = 256) in;\nlayout(binding = 0) buffer B { float values[]; };\n\
                 void main() { uint at = gl_LocalInvocationIndex; float x = values[at], y = values[at += 256];\n";
    fs::write(&file, format!("{start}{stores}}}")).unwrap();
    let point = |index: usize| (index % POINTS) as f32 / 128.0 - 0.997;
    let inputs = (0..POINTS).map(point).chain((0..POINTS).map(|index| 4.0 * point(37 * index)));
    let dispatch =
        Dispatch::of(&spirv(&file, "")).buffer(inputs.map(f32::to_bits).chain([0; POINTS * FUNCTIONS.len()]));
    dispatch.finish("run").exits(0);
    let values = Vec::from_iter(dispatch.words(0).into_iter().map(|bits| f64::from(f32::from_bits(bits))));
    for ((text, reference), results) in FUNCTIONS.iter().zip(values.chunks(POINTS).skip(2)) {
        for ((&x, &y), found) in values.iter().zip(&values[POINTS..]).zip(results) {
            let wanted = reference(x, y);
            assert!(
                (found - wanted).abs() <= 2e-6 * wanted.abs().max(1.0),
                "{text} is {found}, not {wanted}, at {x}, {y}"
            );
        }
    }
}
