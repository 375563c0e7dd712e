//! `warploom run x.cu`.

use std::fs;
use std::path::Path;

use crate::support::{Finish, nvcc, run, scratch};

const PROGRAM: &str = r#"#include <cstdio>
#include "the answer.h"
#pragma message "compiling"
__global__ void say(int count) { printf("%d with %d arguments\n", ANSWER, count); }
int main(int argc, char **argv) {
    say<<<1, 1>>>(argc - 1);
    return cudaDeviceSynchronize() + 3;
}
"#;

fn fetch_compiler() {
    nvcc().arg("--version").finish().success();
}

#[test]
fn a_file_is_compiled_once_for_each_state_of_its_inputs() {
    fetch_compiler();
    let folder = scratch();
    let (name, header) = ("it's a $(file), `too`.CU", folder.path().join("the answer.h"));
    let save = |text: &str| fs::write(folder.path().join(name), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    // What the program prints, and whether it was compiled for this run.
    let attempt = |flags: &str| {
        let outcome = run(name).args(["--gpu", "x"]).env("NVCC_APPEND_FLAGS", flags).current_dir(&folder).finish();
        let outcome = outcome.exits(3);
        (outcome.stdout, outcome.stderr.contains("compiling"))
    };
    save(PROGRAM).unwrap();
    fs::write(&header, "#ifndef ANSWER\n#define ANSWER 41\n#endif\n").unwrap();

    let mut racers =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(|| attempt(""))).map(|it| it.join().unwrap()));
    racers.sort();
    assert_eq!(racers, [false, false, true].map(|compiled| ("41 with 2 arguments\n".to_owned(), compiled)));

    fs::write(&header, "#ifndef ANSWER\n#define ANSWER 42\n#endif\n").unwrap();
    assert_eq!(attempt(""), ("42 with 2 arguments\n".into(), true));
    save(&PROGRAM.replace("with", "from")).unwrap();
    assert_eq!(attempt(""), ("42 from 2 arguments\n".into(), true));
    assert_eq!(attempt("-DANSWER=7"), ("7 from 2 arguments\n".into(), true));
    assert_eq!(attempt(""), ("42 from 2 arguments\n".into(), false));

    save("syntax error\n").unwrap();
    let outcome = run(name).env("NVCC_APPEND_FLAGS", "").current_dir(&folder).finish().exits(1);
    assert_eq!(outcome.says(".CU(1): error").says("did not compile").stdout, "");
}

#[test]
fn a_fault_is_reported_with_its_line() {
    fetch_compiler();
    run(crate::support::source("loading/wild_store.cu")).finish().exits(1).says("wild_store.cu:4");
}

#[test]
fn the_examples_run() {
    fetch_compiler();
    let example = |name| run(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name));
    assert!(example("vector_add.cu").finish().success().ends_with("132 SMs\n1000000 of 1000000 sums are right\n"));
    example("count_primes.cu").arg("10000").finish().prints("1229 primes below 10000\n");
}
