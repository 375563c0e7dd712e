//! Draws with known results, wild ones and wrong ones, and the example.

use std::process::Command;

use super::harness::{caching_glsl, host, under, validated};
use super::misuse::{DEVICE_LOST, FEATURE_NOT_PRESENT, VALIDATION_FAILED};
use super::picture::Picture;
use crate::support::{Finish, example, scratch, source};

fn case(words: &str, program: &str, name: &str) -> Command {
    let mut command = under(words, &host(&source(&format!("vulkan/scenes/{program}.cpp"))));
    caching_glsl(&mut command).arg(name);
    command
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn what_lavapipe_cannot_judge_has_its_known_results() {
    case("run", "expectations", "known").finish().prints("ok\n");
    validated(&mut case("run", "expectations", "known")).finish().prints("ok\n");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn wild_geometry_comes_to_an_end_within_its_scissor() {
    case("run", "expectations", "wild").finish().prints("ok\n");
    case("profile --gpu gtx1080", "expectations", "wild").finish().exits(0).says("pipeline0");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn a_draw_is_named_after_its_pipeline_or_else_its_label() {
    let outcome = case("profile --gpu gtx1080", "expectations", "named").finish().exits(0);
    outcome.says("own-name").says("in-label").says("pipeline0");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn each_mistake_in_drawing_gives_an_error_and_names_its_cause() {
    for (name, status, cause) in [
        ("no-pass", VALIDATION_FAILED, "vkCmdDraw: no render pass has been begun"),
        ("open-pass", VALIDATION_FAILED, "vkEndCommandBuffer: a render pass has not been ended"),
        ("two-passes", VALIDATION_FAILED, "vkCmdBeginRendering: a render pass has been begun already"),
        ("no-vertices", VALIDATION_FAILED, "attribute 0 has vertex binding 0, which has no buffer"),
        ("no-indices", VALIDATION_FAILED, "vkCmdDrawIndexed: no index buffer is bound"),
        ("short-plans", VALIDATION_FAILED, "112 bytes at offset 0 run past the end of the 96-byte buffer"),
        ("unset-state", VALIDATION_FAILED, "state CULL_MODE is dynamic, and has not been set"),
        ("other-samples", VALIDATION_FAILED, "the pipeline has 4 samples, and an attachment has 1"),
        ("small-attachment", VALIDATION_FAILED, "reaches [192, 192, 1] and leaves an attachment of [8, 8, 1]"),
        ("adjacency", FEATURE_NOT_PRESENT, "the topology LINE_LIST_WITH_ADJACENCY is not supported"),
        ("no-vertex-shader", VALIDATION_FAILED, "the stages are [Fragment]; there must be one for vertices"),
        ("geometry-shader", FEATURE_NOT_PRESENT, "a shader for the stage GEOMETRY is not supported"),
        ("no-raster-state", VALIDATION_FAILED, "`p_rasterization_state` is null"),
        ("no-binding", VALIDATION_FAILED, "attribute 7 has the undescribed binding 3"),
        ("cut-blocks", VALIDATION_FAILED, "a box of [4, 4, 1] at [2, 0, 0] cuts through compressed blocks"),
        ("freed-target", DEVICE_LOST, "pipeline0"),
    ] {
        assert_eq!(case("run", "mistakes", name).finish().says(cause).success(), format!("{status}\n"), "{name}");
    }
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn check_finds_an_overrun_in_a_fragment_shader_at_its_line() {
    case("check", "mistakes", "overrun").finish().exits(1).says("palette.fragment").says("palette.frag:6");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn check_finds_vertices_that_are_missing_or_were_never_written() {
    case("check", "mistakes", "few-vertices").finish().exits(1).says("oob-global");
    case("check", "mistakes", "unwritten-vertices").finish().exits(1).says("uninit-global");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_example_draws_a_torus() {
    let folder = scratch();
    let (file, mut command) = (folder.path().join("torus.png"), under("run", &host(&example("vulkan/draw_torus.cpp"))));
    validated(caching_glsl(&mut command)).arg(&file).finish().prints("");
    let picture = Picture::read(&file);
    let background = picture.at(0, 0);
    assert_eq!(picture.at(320, 200), background, "the hole");
    assert!((0.3..0.5).contains(&picture.share(|pixel| pixel != background)));
    assert!((0.1..0.25).contains(&picture.share(|pixel| pixel[0] / 2 > pixel[2])), "half of its tiles are orange");

    let mut command = under("profile --gpu gtx1080", &host(&example("vulkan/draw_torus.cpp")));
    let report = caching_glsl(&mut command).arg(&file).finish().exits(0).stderr;
    assert!(
        report.contains("blit (32x32 at first), launch 0 and 5 like it") && !report.contains("join small draws"),
        "{report}"
    );
    assert_eq!(Picture::read(&file).share_apart(&picture, 0), 0.0);
}
