//! `warploom debug`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::check::cases;
use crate::support::{Build, Finish, Outcome, nvcc, scratch, warploom};

fn variables(flag: &str) -> PathBuf {
    Build::of("debug/variables.cu").flags([flag]).compile()
}

fn session(program: &Path, arguments: &[&str], commands: &[&str]) -> Outcome {
    let mut command = warploom();
    command.args(["debug", "--batch"]).args(commands.iter().flat_map(|command| ["--ex", command]));
    command.arg("--").arg(program).args(arguments).finish()
}

/// Each command's answer must have that text. Runs of blanks count as one.
#[track_caller]
pub fn converse(program: &Path, arguments: &[&str], steps: &[(&str, &str)]) -> Outcome {
    let outcome = session(program, arguments, &Vec::from_iter(steps.iter().map(|step| step.0)));
    let answers: Vec<_> = outcome.stdout.split("(warploom) ").skip(1).collect();
    assert_eq!(answers.len(), steps.len(), "{outcome}");
    for (answer, (command, expected)) in answers.into_iter().zip(steps) {
        let answer = Vec::from_iter(answer[command.len()..].split_whitespace()).join(" ");
        assert!(format!("^{answer}$").contains(expected), "`{command}` gave no {expected:?}: {outcome}");
    }
    outcome
}

#[test]
fn the_manuals_session_finds_the_missing_barrier() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    nvcc();
    let arguments = ["debug", "--allow", "*", "--batch", "-x", "examples/reverse.debug", "examples/reverse.cu"];
    let transcript = warploom().args(arguments).current_dir(&root).finish().success();
    assert!(
        transcript.contains("warp 3   lanes 0xffffffff  not started") && transcript.contains("127 now"),
        "{transcript}"
    );
    assert!(fs::read_to_string(root.join("docs/debug.md")).unwrap().contains(&transcript), "{transcript}");
}

#[test]
fn the_sources_variables_have_their_types_and_values() {
    let seed =
        "{{tag = 7}, position = {x = 1.0, y = 2.0, z = 3.0}, mass = 2.5, ids = {{0, 1}, {2, 9}}, low = 5, high = -3}";
    converse(&variables("-G"), &[], &[("start", "work at"), ("info args", seed)]);
    converse(
        &variables("-G"),
        &[],
        &[
            ("break 28 block 1 if t == 35 && i == 2", "Breakpoint 1"),
            ("run", "thread (35,0,0) of block (1,0,0), warp 1, lane 3"),
            ("info locals", "sum = 3.0"),
            ("print colour", "^Green$"),
            ("print big", "^-175000000000$"),
            ("print seed.tag + seed.ids[1][1] + counter", "^19$"),
            ("print weights", "^{1.0, 2.0, 3.0, 4.0}$"),
            ("print *(tile + t)@2", "^{17.5, 18.0}$"),
            ("print/x blockDim", "^{x = 0x40, y = 0x1, z = 0x1}$"),
            ("lanes t - 32", "lane 16: 16 17 18"),
            ("lanes i", "^all active lanes: 2$"),
            ("x/2f &tile[2]", "offset 8 of the 256-byte shared `tile`"),
            ("print out[63]", "^-315000000000.0$"),
            ("print out[127]", "^0.0?$"),
            ("lane 4", "thread (36,0,0)"),
            ("print colour", "^Red$"),
        ],
    );
}

#[test]
fn stepping_follows_both_sides_of_a_branch_and_calls() {
    converse(
        &variables("-G"),
        &[],
        &[
            ("tbreak 24 thread 33", ""),
            ("run", "24 tile[t] = t * 0.5f;"),
            ("next 2", "^26 float sum = 0;$"),
            ("info warps", "* warp 1 lanes 0xffffffff at variables.cu:26"),
            ("advance 30 thread 33", "30 if"),
            ("next", "active 0xaaaaaaaa] 31 sum += factorial"),
            ("step", "9 if (n < 2)"),
            ("step 2", "9 if (n < 2)"),
            (
                "backtrace",
                "* #0 factorial (n=2) at variables.cu:9 #1 factorial (n=3) at variables.cu:10 #2 work (out=0x",
            ),
            ("up 2", "31 sum += factorial"),
            ("print t", "^33$"),
            ("frame 1", "10 int below"),
            ("finish", "31 sum += factorial"),
            ("next", "active 0x55555555] 33 sum += scaled"),
            ("step", "scaled at"),
            ("next", "16 return product;"),
            ("backtrace", "* #0 scaled (x=10.0, by=2.5) at variables.cu:16 #1 work"),
            ("print product", "^25.0$"),
            ("next 2", "active 0xffffffff]"),
            ("continue", "The program has ended: no findings"),
        ],
    )
    .exits(0);
}

#[test]
fn a_kernel_stops_each_launch_once_and_a_line_each_warp() {
    converse(
        &variables("-lineinfo"),
        &[],
        &[
            ("break work", ""),
            ("break variables.cu:24", ""),
            ("break misspelt", ""),
            ("ignore 2 3", ""),
            ("run", "Breakpoint 1 at work"),
            ("info args", "parameter 0 = 0x"),
            ("continue", "block (1,0,0), warp 1"),
            ("info breakpoints", "Breakpoint 2 at variables.cu:24, hit 4 times"),
            ("info registers", "lane 0: 32 33 34"),
            ("stepi", "=> "),
            ("disable 2", ""),
            ("continue", "Breakpoint 1 at work"),
            ("continue", "Breakpoint 3 at misspelt was never hit"),
        ],
    );
}

#[test]
fn a_watchpoint_tells_who_wrote_or_read() {
    converse(
        &variables("-G"),
        &[],
        &[
            ("tbreak 19", ""),
            ("run", "21 int t"),
            ("watch *out@128 thread 2 block 1", ""),
            ("rwatch tile[5]", ""),
            ("continue", "it was read: 2.5 [work, thread (58,0,0) of block (0,0,0)"),
            (
                "continue",
                "element 66 was written: 0.0 before, -10000000000.0 now [work, thread (2,0,0) of block (1,0,0)",
            ),
        ],
    );
}

#[test]
fn a_finding_and_a_hang_stop_the_warp_that_has_them() {
    converse(
        &cases("races", "-G -g"),
        &["plain_update"],
        &[
            ("run", "error[race-global]"),
            ("print blockIdx.x", "^1$"),
            ("print *sum", "^1$"),
            ("continue", "The program has ended: 1 finding$"),
        ],
    )
    .exits(1);
    converse(
        &cases("meetings", "-lineinfo -g"),
        &["flag_behind_barrier"],
        &[("run", "error[deadlock]"), ("print $active", "^1$"), ("backtrace", "waiting")],
    )
    .exits(1);
}

#[test]
fn a_script_may_be_saved_in_any_way_and_its_mistakes_name_their_line() {
    let (folder, program) = (scratch(), variables("-G"));
    let file = folder.path().join("my script.txt");
    let with_script = |text: &str| {
        fs::write(&file, text).unwrap();
        warploom().args(["debug", "--batch", "-x"]).arg(&file).arg(&program).finish()
    };
    let clean = with_script("start\nprint counter\n").success();
    assert_eq!(with_script("\u{feff}# first\r\n\r\n  start\r\nprint counter # then\r\n").success(), clean);
    assert_eq!(warploom().arg("debug").arg(&program).stdin(File::open(&file).unwrap()).finish().success(), clean);
    assert_eq!(
        with_script("start\nfrobnicate").exits(1).says("my script.txt:2: `frobnicate` is not a command").stdout,
        ""
    );
    with_script("start\n\nprint nothing").exits(1).says("my script.txt:3: there is no `nothing` in scope");
    session(&program, &[], &["step"]).exits(1).says("no kernel is stopped");
    session(&variables("-lineinfo"), &[], &["start", "print t"]).exits(1).says("compile with -G");
}

#[test]
fn a_method_sees_its_members_and_a_failed_assertion_stops() {
    let program = Build::of("debug/functor.cu").flags(["-G"]).compile();
    let steps = [
        ("break Scale::operator()", "Breakpoint 1"),
        ("run", "Scale::operator() at"),
        ("print by", "^2.5$"),
        ("print offset - 6", "^-1$"),
        ("up", "apply at"),
        ("print data[3] + 1", "^1.0?$"),
        ("continue", "An assertion has failed [apply, thread (3,0,0)"),
        ("x/2 data + 3", "cannot read the memory"),
        ("advance 3", "functor.cu:3 was never hit"),
    ];
    converse(&program, &[], &steps);
}
