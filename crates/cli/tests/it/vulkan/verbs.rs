//! `check`, `profile` and `debug` on shaders.

use std::fs;

use super::harness::{Dispatch, cases, host, spirv};
use crate::check::findings;
use crate::debug::converse;
use crate::support::{Finish, scratch, source};

fn with_bug(number: u32) -> Dispatch {
    Dispatch::glsl("bugs.comp").options(&format!("--push {number}")).buffer(0..64)
}

/// Of the line of `bugs.comp` that ends with that comment.
fn line(comment: &str) -> usize {
    let text = fs::read_to_string(source("vulkan/bugs.comp")).unwrap();
    1 + text.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap()
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn a_race_and_wild_accesses_are_found_at_their_lines() {
    for (bug, kind, comments) in [
        (1, "race-shared", &["written", "races"][..]),
        (2, "oob-global", &["reads past the end"]),
        (3, "oob-global", &["writes past the end"]),
    ] {
        let dispatch = with_bug(bug);
        let arguments = Vec::from_iter(dispatch.arguments().map(|argument| argument.to_str().unwrap()));
        let (outcome, found) = findings(&[], &Dispatch::program(), &arguments);
        assert_eq!(Vec::from_iter(found.iter().map(|finding| &finding["kind"])), [kind], "{outcome}");
        comments
            .iter()
            .fold(outcome.exits(1), |outcome, comment| outcome.says(&format!("bugs.comp:{}", line(comment))));
    }
    let sound = with_bug(0);
    sound.finish("check").success();
    assert_eq!(sound.words(0), Vec::from_iter((0..64).rev()));
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn findings_quote_the_source_in_the_module_when_its_file_is_gone() {
    let folder = scratch();
    let file = folder.path().join("gone.comp");
    fs::copy(source("vulkan/bugs.comp"), &file).unwrap();
    let dispatch = Dispatch::of(&spirv(&file, "")).options("--push 1").buffer(0..64);
    fs::remove_file(file).unwrap();
    dispatch
        .finish("check")
        .exits(1)
        .says(&format!("gone.comp:{}", line("races")))
        .says("uint mirrored = tile[63 - t];");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn a_profile_names_the_pipeline_and_its_lines() {
    let dispatch = Dispatch::glsl("stream.comp").options("--groups 64,1,1").buffer(0..1 << 16).buffer(vec![0; 1 << 16]);
    dispatch.finish("profile --gpu mi100").exits(0).says("stream").says("stream.comp:7").says("wavefront");
    assert_eq!(dispatch.words(1), dispatch.words(0));
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn timestamps_show_the_cards_memory_at_its_speed_and_the_hosts_across_the_bus() {
    let output = cases("profile --gpu gtx1080", "bandwidth").finish().success();
    let rates: Vec<f64> = output.lines().take(3).map(|line| line.parse().unwrap()).collect();
    assert!(rates[..2].iter().all(|rate| (180.0..320.0).contains(rate)) && rates[2] < 32.0, "{output}");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_debugger_stops_at_a_shaders_line() {
    let dispatch = with_bug(0);
    let arguments = Vec::from_iter(dispatch.arguments().map(|argument| argument.to_str().unwrap()));
    let place = format!("break bugs.comp:{}", line("races"));
    let steps = [
        (place.as_str(), "Breakpoint 1"),
        ("run", "uint mirrored = tile[63 - t];"),
        ("next", "if (bug == 2) mirrored"),
    ];
    converse(&Dispatch::program(), &arguments, &steps);
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_debugger_shows_a_shaders_variables() {
    let dispatch = Dispatch::glsl("named.comp").buffer(10..15);
    let arguments = Vec::from_iter(dispatch.arguments().map(|argument| argument.to_str().unwrap()));
    let steps = [
        ("break named.comp:9", "Breakpoint 1"),
        ("run", "return product;"),
        ("print product", "-30"),
        ("info args", "by = -3"),
        ("print tile", "{11, 12, 13, 14}"),
        ("print rest[2] + gl_LocalInvocationID.x", "13"),
        ("backtrace", "scaled"),
        ("up", "pair.both.y += scaled(i);"),
        ("print pair", "{part = 0.5, both = {x = -1, y = 2}}"),
        ("print i", "-3"),
    ];
    converse(&Dispatch::program(), &arguments, &steps);
}

fn debug_draw(scene: &str, steps: &[(&str, &str)]) {
    let arguments = Vec::from_iter("width=16 height=16".split(' ').chain(scene.split(' ')));
    converse(&host(&source("timing/draws.cpp")), &arguments, steps);
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_debugger_follows_a_fragment_shader_from_its_first_line() {
    let steps = [
        ("tbreak noise.fragment", "Breakpoint 1"),
        ("run", "10 uint h ="),
        ("advance noise.frag:10 if gl_FragCoord.x == 5.5 && gl_FragCoord.y == 9.5", "the fragment at (5,9)"),
        // The shader reads neither.
        ("print gl_FragCoord.z > 0.4 && gl_FragCoord.w == 1", "true"),
        ("next", "11 for (int i"),
        ("info locals", "h = 589829"),
        ("next", "12 colour ="),
        ("print i", "^2$"),
    ];
    debug_draw("paint=noise", &steps);
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_debugger_stops_at_one_vertex_or_pixel_whatever_the_shader_reads() {
    let steps = [
        ("break flat.vert:8 vertex 4 instance 1", "vertex 4, instance 1"),
        ("run", "vertex 4 of instance 1"),
        ("print place", "{x = 1.0, y = 1.0}"),
        ("kill", ""),
        ("delete", ""),
        // Both triangles shade its quad, but only one covers it.
        ("break flat.frag:10 pixel 6,8", "pixel (6,8)"),
        ("run", "the fragment at (6,8), warp"),
        ("continue", "the fragment at (6,8), warp"),
        ("continue", "picture"),
    ];
    debug_draw("shape=quad layers=2", &steps);
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_debugger_stops_at_one_patch() {
    let steps = [
        ("tbreak flat.control patch 21 vertex 2", "patch 21"),
        ("run", "invocation 2 of patch 21"),
        ("tbreak flat.evaluation patch 30", "patch 30"),
        ("continue", "a vertex of patch 30"),
    ];
    debug_draw("shape=patches count=40", &steps);
}
