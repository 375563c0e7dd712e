//! However many host threads simulate a launch, nothing that it shows differs.

use std::fs;

use crate::support::{Build, Finish, profile, scratch};

/// What the program prints, what the command says, and the saved profile.
fn all_output(threads: u32, arguments: &[&str]) -> [String; 3] {
    let (folder, program) = (scratch(), Build::of("timing/meetings.cu").compile());
    let options = format!("--threads {threads} --set sm_count=12 --set gpc_count=2 --json saved.json");
    let outcome = profile(&options, program).args(arguments).current_dir(folder.path()).finish();
    // The program and the command both write there, in no fixed order.
    let mut said = Vec::from_iter(outcome.stderr.lines());
    said.sort_unstable();
    [outcome.stdout, said.join("\n"), fs::read_to_string(folder.path().join("saved.json")).unwrap()]
}

#[test]
fn atomics_waits_and_races_come_out_as_on_one_thread() {
    let expected = all_output(1, &[]);
    assert_eq!(expected[0].lines().count(), 5, "{}", expected[1]);
    for threads in [2, 3, 6] {
        assert!(all_output(threads, &[]) == expected, "on {threads} threads");
    }
}

#[test]
fn so_does_a_fault() {
    let expected = all_output(1, &["faulting"]);
    assert!(expected[1].contains("illegal address in kernel faulting"), "{}", expected[1]);
    assert_eq!(all_output(2, &["faulting"])[..2], expected[..2]);
}

#[test]
fn a_hang_on_another_threads_sm_is_found() {
    let [_, said, _] = all_output(6, &["stuck"]);
    assert!(said.contains("deadlock in kernel stuck"), "{said}");
}
