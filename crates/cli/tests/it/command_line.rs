//! The command's own behaviour, with programs that use no CUDA.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Finish, WARPLOOM, run, scratch, script, warploom};

fn shell(script: &str) -> Command {
    let mut command = run("sh");
    command.args(["-c", script]);
    command
}

#[test]
fn streams_and_exit_status_pass_through() {
    let folder = scratch();
    fs::write(folder.path().join("input"), "in\n").unwrap();
    let input = fs::File::open(folder.path().join("input")).unwrap();
    let outcome = shell("cat; echo out; echo err >&2; exit 42").stdin(input).finish().exits(42);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("in\nout\n", "err\n"));
}

#[test]
fn arguments_after_the_command_are_its_own() {
    let arguments = ["%s|", "--gpu", "a b", "", "--", "--install-nvcc", "--help"];
    let expected = "--gpu|a b||--|--install-nvcc|--help|";
    run("printf").args(arguments).finish().prints(expected);
    warploom().args(["run", "printf"]).args(arguments).finish().prints(expected);
}

#[test]
fn a_signal_reaches_the_command_and_its_death_is_seen() {
    let mut child = shell("echo ready; exec sleep 600").stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    // SAFETY: the call touches no memory, and the process is our child.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn a_closed_pipe_still_ends_its_writer() {
    shell("yes | head -n 1").finish().prints("y\n");
}

#[test]
fn a_command_that_cannot_start_has_a_shells_exit_status() {
    let folder = scratch();
    let in_folder = |program| run(program).current_dir(&folder).finish();
    fs::write(folder.path().join("data"), "").unwrap();
    fs::create_dir(folder.path().join("folder.cu")).unwrap();
    script(&folder.path().join("tool"), "true");

    in_folder("./absent").exits(127).says("warploom: cannot run `./absent`: No such file");
    in_folder("absent.cu").exits(127).says("cannot run `absent.cu`");
    in_folder("tool").exits(127).says("write `./tool`");
    in_folder("./data").exits(126).says("Permission denied");
    in_folder("folder.cu").exits(126).says("is a directory");
}

#[test]
fn options_reach_the_libraries() {
    let show = ["--", "sh", "-c", "echo $WARPLOOM_GPU $WARPLOOM_THREADS"];
    warploom().arg("run").args(show).finish().prints("h100\n");
    warploom().args(["run", "--gpu", "H100", "--threads", "3"]).args(show).finish().prints("h100 3\n");
    warploom().arg("run").args(show).env("WARPLOOM_THREADS", "5").finish().prints("h100 5\n");
}

#[test]
fn bad_options_are_named() {
    let with = |options: &[&str]| warploom().args(options).finish();
    with(&["run", "--gpu", "h1000", "true"]).exits(1).says("unknown GPU `h1000`").says("h100");
    with(&["gpus", "h1000"]).exits(1).says("unknown GPU `h1000`");
    for count in ["0", "many", "99999"] {
        with(&["run", "--threads", count, "true"]).exits(2).says("--threads");
    }
    with(&["run"]).exits(2).says("COMMAND");
    with(&[]).exits(2).says("Usage");
}

#[test]
fn gpus_lists_and_describes() {
    let list = warploom().arg("gpus").finish().success();
    assert!(list.lines().any(|line| line.starts_with("h100 ") && line.ends_with("(default)")), "{list}");
    assert!(warploom().args(["gpus", "h100"]).finish().success().contains("132 at 1980 MHz"));

    let json = warploom().args(["gpus", "h100", "--json"]).finish().success();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&json["version"], &json["gpus"][0]["sm_count"]), (&1.into(), &132.into()));
}

#[test]
fn the_users_search_paths_are_kept_and_gain_no_empty_entry() {
    let ours = warploom().arg("libdir").finish().success();
    let show = |path| shell("echo \"$LD_LIBRARY_PATH\"").env("LD_LIBRARY_PATH", path).finish();
    show("").prints(&ours);
    show("/theirs").prints(&format!("{}:/theirs\n", ours.trim_end()));
}

#[test]
fn a_run_inside_a_run_has_one_audit_library() {
    let auditors = run(WARPLOOM).args(["run", "printenv", "LD_AUDIT"]).finish().success();
    assert_eq!(auditors.matches("libwarploom_audit.so").count(), 1);
}

#[test]
fn a_copy_of_the_executable_unpacks_its_libraries_and_mends_them() {
    let folder = scratch();
    let copy = folder.path().join("warploom");
    Command::new("cp").arg(WARPLOOM).arg(&copy).finish().success();
    let libdir = || Command::new(&copy).arg("libdir").env("XDG_CACHE_HOME", folder.path().join("a cache")).finish();

    let found =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(libdir)).map(|it| it.join().unwrap().success()));
    assert!(found.iter().all(|path| *path == found[0]));
    let driver = Path::new(found[0].trim_end()).join("libcuda.so.1");
    fs::remove_file(&driver).unwrap();
    libdir().success();
    assert!(fs::read(driver).unwrap().starts_with(b"\x7fELF"));
}

#[test]
fn a_home_that_cannot_hold_the_cache_is_done_without() {
    let folder = scratch();
    let mut command = warploom();
    command.arg("libdir").env_remove("XDG_CACHE_HOME").env("HOME", "/dev/null").env("TMPDIR", folder.path());
    assert!(Path::new(&command.finish().success()).starts_with(folder.path()));
}

#[test]
fn a_cache_folder_that_cannot_serve_is_named() {
    run("true").env("XDG_CACHE_HOME", "/dev/null").finish().exits(1).says("/dev/null").says("XDG_CACHE_HOME");
    run("true").env("XDG_CACHE_HOME", scratch().path().join("a:b")).finish().exits(1).says("has a `:`");
}
