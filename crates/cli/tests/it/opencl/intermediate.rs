//! Programs from SPIR-V, which Khronos's translator makes of the same sources.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{kernels, on};
use crate::support::{Finish, scratch, source};

fn translated(name: &str, options: &str, folder: &Path) -> PathBuf {
    let [bitcode, spirv] = ["bc", "spv"].map(|extension| folder.join(name).with_extension(extension));
    let mut clang = Command::new("clang-15");
    clang.args("-c -emit-llvm -target spir64 -Xclang -no-opaque-pointers -gline-tables-only -fgnu89-inline".split(' '));
    clang.args(options.split(' ')).arg(source(&format!("opencl/{name}"))).arg("-o").arg(&bitcode).finish().success();
    Command::new("llvm-spirv-15").arg(bitcode).arg("-o").arg(&spirv).finish().success();
    spirv
}

#[test]
#[ignore = "needs OpenCL, clang-15 and llvm-spirv-15"]
fn spirv_does_what_its_source_does() {
    let folder = scratch();
    for (name, options) in [
        ("language.cl", "-cl-std=CL1.2"),
        ("features.cl", "-cl-std=CL3.0 -DWIDTH=32"),
        ("printing.cl", "-cl-std=CL1.2"),
    ] {
        let expected = kernels("run", name, options).finish().success();
        // The translator cannot take all that LLVM's optimiser makes.
        for (level, verb) in [("-O0", "check"), (if name == "features.cl" { "-O0" } else { "-O2" }, "run")] {
            let spirv = translated(name, &format!("{options} {level}"), folder.path());
            assert_eq!(kernels(verb, spirv, "").finish().success(), expected, "{name} at {level}");
        }
    }
}

#[test]
#[ignore = "needs OpenCL, clang-15 and llvm-spirv-15"]
fn spirv_takes_every_kind_of_argument_and_can_be_specialised() {
    let folder = scratch();
    let outcome =
        on("run", "intermediate").arg(translated("arguments.cl", "-cl-std=CL2.0 -O2", folder.path())).finish();
    assert_eq!(outcome.says("this is not SPIR-V").success(), "ok\n");
}
