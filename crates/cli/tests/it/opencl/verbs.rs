//! Findings, the debugger and reports point into OpenCL C.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{compiled, kernels, on};
use crate::support::{Finish, profile, scratch, source};

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn each_bug_is_found_at_its_line_and_its_cure_is_silent() {
    let (text, folder) = (fs::read_to_string(source("opencl/bugs.cl")).unwrap(), scratch());
    let marks = Vec::from_iter(
        text.lines()
            .zip(1..)
            .filter_map(|(line, number)| Some((line.split_once(";  // ")?.1.split_once(": ")?, number))),
    );
    assert_eq!(marks.len(), 6);
    for ((kernel, kind), line) in marks {
        let mut command = kernels("check --json findings.json", source("opencl/bugs.cl"), "");
        let outcome = command.arg(kernel).current_dir(&folder).finish().exits(1).says("warploom: 1 finding\n");
        let document: Value = serde_json::from_slice(&fs::read(folder.path().join("findings.json")).unwrap()).unwrap();
        let finding = &document["findings"][0];
        let mut places = std::iter::once(finding).chain(finding["related"].as_array().unwrap());
        let is_there =
            |place: &Value| place["line"] == line && place["file"].as_str().unwrap().ends_with("opencl/bugs.cl");
        assert!(finding["kind"] == kind && places.any(is_there), "no {kind} at line {line}: {outcome}");
    }
    kernels("check", "bugs.cl", "").finish().says("or a barrier() if").says("400-byte shared `tile`");
    kernels("check", "bugs.cl", "-DFIXED").finish().exits(0).says("warploom: no findings\n");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn source_from_no_file_is_quoted_and_a_leak_has_its_call() {
    on("check", "errors").finish().says("/program.cl:2:").says("x[i] = 1;");
    on("check --devices 2", "two_devices").finish().says("never freed").says("clCreateBuffer");
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn the_debugger_has_the_sources_lines_and_variables() {
    let folder = scratch();
    let commands =
        "break stepping.cl:10\nrun\nlane 5\ninfo locals\nprint shared[2]\nstep\nbacktrace\ndelete\ncontinue\n";
    fs::write(folder.path().join("commands"), commands).unwrap();
    let transcript =
        kernels("debug --batch -x commands", source("opencl/stepping.cl"), "").current_dir(&folder).finish().success();
    for expected in
        ["i = 5\ncorner = {5.0, 1.0, 2.0, 3.0}\n", "shared[2]\n3\n", "scaled (x=5.0, by=3) at stepping.cl:2", "ok\n"]
    {
        assert!(transcript.contains(expected), "no {expected:?} in {transcript}");
    }
}

#[test]
#[ignore = "needs OpenCL: clang-19, libclc-19 and ocl-icd-opencl-dev"]
fn wavefronts_lose_lanes_that_warps_keep() {
    let (example, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/opencl/branches.c"), scratch());
    let on_chip = |chip| {
        let mut command = profile(&format!("--gpu {chip} --html page.html"), compiled(&example));
        let outcome = command.arg(example.with_extension("cl")).current_dir(&folder).finish().exits(0);
        assert!(outcome.stdout.ends_with("the branches give 2 and 4\n"), "{outcome}");
        outcome.says("branches.cl:8  for (int round")
    };
    on_chip("a100").says("Divergence  0% of lane use lost").says(" SMs");
    let wide = on_chip("mi100").says("Divergence  49% of lane use lost").says("branch divergence at branches.cl:5");
    let report = wide.says("Lanes of a wavefront part").says(" compute units").stderr;
    assert!(!report.replace("warploom", "").contains("warp") && !report.contains("SM"), "{report}");
    assert!(
        fs::read_to_string(folder.path().join("page.html"))
            .unwrap()
            .contains("<h3>The wavefronts of one compute unit</h3>")
    );
}
