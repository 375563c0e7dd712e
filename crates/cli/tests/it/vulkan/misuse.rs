//! Programs that break the rules.

use super::harness::cases;
use crate::support::Finish;

const OUT_OF_DEVICE_MEMORY: i32 = -2;
pub const DEVICE_LOST: i32 = -4;
pub const FEATURE_NOT_PRESENT: i32 = -8;
pub const VALIDATION_FAILED: i32 = -1000011001;

#[test]
#[ignore = "needs Vulkan's packages"]
fn each_mistake_gives_an_error_and_names_its_cause() {
    for (case, status, cause) in [
        ("not-spirv", VALIDATION_FAILED, "vkCreateComputePipelines: this is not SPIR-V"),
        ("cut-spirv", VALIDATION_FAILED, "SPIR-V"),
        ("no-entry", VALIDATION_FAILED, "no compute shader named \"other\""),
        ("other-layout", VALIDATION_FAILED, "uses binding 2 of set 0, which the set's layout lacks"),
        ("stale-buffer", VALIDATION_FAILED, "is not a VkBuffer, or was destroyed"),
        ("stale-commands", VALIDATION_FAILED, "is not a VkCommandBuffer, or was destroyed"),
        ("null-pointer", VALIDATION_FAILED, "vkCreateFence: `info` is null"),
        ("null-pipeline", VALIDATION_FAILED, "vkCmdBindPipeline: a VkPipeline is null"),
        (
            "past-the-end",
            VALIDATION_FAILED,
            "vkCmdFillBuffer: 64 bytes at offset 32 run past the end of the 64-byte buffer",
        ),
        ("no-texel", VALIDATION_FAILED, "a buffer's view of 0 bytes has no texel"),
        ("unended", VALIDATION_FAILED, "vkQueueSubmit: a command buffer has not been recorded and ended"),
        ("no-set", VALIDATION_FAILED, "vkCmdDispatch: the shader uses descriptor set 0, and none is bound"),
        ("unwritten", DEVICE_LOST, "binding 1 of set 0, which was never written"),
        ("many-groups", VALIDATION_FAILED, "[1, 1048576, 1] workgroups from [0, 0, 0] are over the limit"),
        ("many-indirect-groups", DEVICE_LOST, "has a grid of [1, 1, 4294967295]; the limit is"),
        ("too-much-memory", OUT_OF_DEVICE_MEMORY, "are more than the heap's"),
        ("lacking-feature", FEATURE_NOT_PRESENT, "h100 lacks sampler_filter_minmax\n"),
        ("draw", VALIDATION_FAILED, "vkCmdDraw: no graphics pipeline is bound"),
    ] {
        assert_eq!(cases("run", "misuse").arg(case).finish().says(cause).success(), format!("{status}\n"), "{case}");
    }
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn check_finds_refused_calls_missing_barriers_and_leaks() {
    cases("check", "misuse").arg("past-the-end").finish().exits(1).says("api-error").says("misuse.cpp:");
    cases("check", "misuse")
        .arg("no-barrier")
        .finish()
        .exits(1)
        .says("race-stream")
        .says("scale.comp:10")
        .says("put a pipeline barrier");
    cases("check", "misuse").arg("no-barrier-for-the-grid").finish().exits(1).says("race-stream");
    cases("check", "misuse").arg("leak").finish().says("the 1000-byte allocation is never freed");
    cases("run", "misuse").arg("no-barrier").finish().prints("0\n");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn check_finds_a_race_on_texels() {
    let outcome = cases("check", "misuse").arg("racing-texels").finish().exits(1);
    outcome.says("race-global").says("write at offset 16 of").says("shift.comp:8").says("shift.comp:9");
}
