//! Programs that keep to the rules.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::harness::{Dispatch, cases, host, spirv, under, validated};
use crate::support::{Finish, example, scratch};

const PROGRAMS: [&str; 3] = ["dispatches", "images", "queues"];

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_validation_layer_has_nothing_to_say() {
    PROGRAMS.into_iter().for_each(|name| validated(&mut cases("run", name)).finish().prints("ok\n"));
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_programs_also_pass_when_they_are_checked_or_timed() {
    for name in PROGRAMS {
        assert_eq!(cases("check", name).finish().success(), "ok\n");
        let timed = cases("profile --gpu gtx1080", name).finish().exits(0);
        assert!(timed.stdout.starts_with("ok\n") && !timed.stderr.contains("did not finish"), "{timed}");
    }
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn the_oldest_chip_takes_any_legal_dispatch() {
    cases("run --gpu g80", "dispatches").finish().prints("ok\n");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn vulkaninfo_shows_what_each_chip_has() {
    for (chip, lanes, has_doubles, has_matrices) in
        [("g80", 32, false, false), ("gtx1080", 32, true, false), ("mi100", 64, true, true)]
    {
        let output = under(&format!("run --gpu {chip}"), Path::new("vulkaninfo")).finish().success();
        let text = Vec::from_iter(output.split_whitespace()).join(" ");
        for fact in
            [format!("(warploom {chip})"), format!("subgroupSize = {lanes}"), format!("shaderFloat64 = {has_doubles}")]
        {
            assert!(text.contains(&fact), "no {fact:?} in {output}");
        }
        assert_eq!(text.contains("VK_KHR_cooperative_matrix"), has_matrices, "{output}");
        assert_eq!(text.matches("deviceName =").count(), 1, "{output}");
    }
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn each_card_is_a_device_of_its_own() {
    let output = under("run --devices 2", Path::new("vulkaninfo")).arg("--summary").finish().success();
    let uuids: Vec<_> = output.lines().filter(|line| line.contains("deviceUUID")).collect();
    assert!(matches!(uuids[..], [first, second] if first != second), "{output}");
}

/// The specification's own list, as the headers' package has it.
#[test]
#[ignore = "needs Vulkan's packages"]
fn every_command_of_the_core_is_found() {
    let header = fs::read_to_string("/usr/include/vulkan/vulkan_core.h").unwrap();
    let core = &header[..header.find("#define VK_KHR_surface").unwrap()];
    let core = core.split("#define VK_VERSION_1_4").next().unwrap();
    let declared = core.split("VKAPI_CALL ").skip(1).filter_map(|rest| rest.split_once('('));
    let of_devices = declared.filter(|(_, rest)| {
        ["VkDevice ", "VkQueue ", "VkCommandBuffer "].iter().any(|handle| rest.trim_start().starts_with(handle))
    });
    let names: Vec<_> = of_devices.map(|(name, _)| name).collect();
    assert!(names.len() > 180, "{names:?}");
    // An extension that is not enabled has no commands.
    let absent = ["vkCmdPipelineBarrier2KHR", "vkCreateSwapchainKHR"];
    assert_eq!(
        Vec::from_iter(cases("run", "misuse").arg("absent").args(names).args(absent).finish().success().lines()),
        absent
    );
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn subgroups_are_as_wide_as_the_chips_warps() {
    for (chip, lanes) in [("h100", 32), ("mi100", 64)] {
        let dispatch = Dispatch::glsl("subgroups.comp").buffer([0; 128]);
        dispatch.finish(&format!("run --gpu {chip}")).prints("");
        assert_eq!(dispatch.words(0), Vec::from_iter((0..128).map(|thread| 1000 * lanes + thread % lanes + 1)));
    }
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn robust_access_reads_zero_and_drops_writes() {
    let dispatch =
        Dispatch::glsl("scale.comp").options("--robust --groups 60000,1,1 --push 7").buffer([1, 2]).buffer([0; 5]);
    dispatch.finish("run").prints("");
    assert_eq!(dispatch.words(1), [8, 9, 7, 7, 7]);
}

#[test]
#[ignore = "needs Vulkan's packages, and slangc on the PATH"]
fn the_directcompute_example_is_right_from_either_compiler() {
    let (shader, folder) = (example("vulkan/particles.hlsl"), scratch());
    let by_slang = folder.path().join("particles.spv");
    let flags = "-profile cs_5_0+spirv_1_3 -target spirv -entry main -O0 -g1 -o".split(' ');
    Command::new("slangc").arg(&shader).args(flags).arg(&by_slang).finish().success();
    let (program, expected) =
        (host(&example("vulkan/particles.cpp")), "7624 of 10000 particles stay in the box: right\n");
    let by_glslang = spirv(&shader, "-D -S comp -e main --auto-map-bindings");
    // Debian's layer is older than the number that Slang has for its language.
    validated(under("run", &program).arg(&by_glslang)).finish().prints(expected);
    for (verb, compiled) in [("run", &by_slang), ("check", &by_slang), ("check", &by_glslang)] {
        assert_eq!(under(verb, &program).arg(compiled).finish().success(), expected);
    }
}
