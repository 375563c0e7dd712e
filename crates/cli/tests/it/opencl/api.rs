//! The calls, as programs that test themselves make them.

use std::fs;

use super::{kernels, on};
use crate::support::{Finish, scratch};

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn buffers_events_and_images_work_under_every_verb() {
    for program in ["memory", "events", "images"] {
        on("run", program).finish().prints("ok\n");
        assert_eq!(on("profile --gpu gtx1080", program).finish().success(), "ok\n");
        on("check", program).finish().exits(0).says("warploom: no findings\n");
    }
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn programs_are_built_saved_and_linked() {
    let folder = scratch();
    fs::create_dir(folder.path().join("with space")).unwrap();
    fs::write(folder.path().join("with space/seven.h"), "#define SEVEN 7\r\n").unwrap();
    let mut command = on("run", "programs");
    command.current_dir(&folder).env("XDG_CACHE_HOME", folder.path().join("an \"odd\" cache, é"));
    assert_eq!(command.finish().says("`-o` is not an option of OpenCL C").success(), "ok\n");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn bad_input_gets_its_error_and_a_message() {
    let outcome = on("run", "errors").finish().says("clCreatePipe is not implemented");
    let outcome =
        outcome.says("a work-group of 48 does not divide the range of 64").says("illegal address in kernel k");
    assert_eq!(outcome.says("/program.cl:2\n").success(), "ok\n");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn two_devices_share_a_context() {
    on("run --devices 2", "two_devices").finish().prints("ok\n");
    on("check --devices 2 --allow leak", "two_devices").finish().exits(0);
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn a_missing_compiler_is_named_with_its_packages() {
    for variable in ["WARPLOOM_CLANG", "WARPLOOM_LIBCLC"] {
        let outcome = kernels("run", "printing.cl", "").env(variable, "/no/such/file").finish();
        outcome.exits(1).says("apt install clang-19 libclc-19").says(variable);
    }
}
