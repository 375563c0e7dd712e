//! `--sample` against the full run.

use std::collections::BTreeMap;

use super::assert_within;
use crate::support::{Build, Finish, Outcome, profile, scratch};

const CHIP: &str = "--set sm_count=2 --set gpc_count=1";
const CYCLES: &str = "gpc__cycles_elapsed.max";

type Row = BTreeMap<String, String>;

fn run(case: &str, options: &str) -> (Outcome, Vec<Row>) {
    let (folder, program) = (scratch(), Build::of("timing/large.cu").compile());
    let mut command = profile(&format!("{CHIP} {options} --csv table.csv"), program);
    let outcome = command.arg(case).current_dir(folder.path()).finish();
    let rows =
        csv::Reader::from_path(folder.path().join("table.csv")).unwrap().deserialize().map(Result::unwrap).collect();
    (outcome, rows)
}

/// Gives what the sampled run says, and which of its launches are marked.
#[track_caller]
fn compare(case: &str, options: &str, metrics: &[&str]) -> (String, Vec<bool>) {
    let [(whole, expected), (sampled, got)] = ["", "--sample"].map(|sample| run(case, &format!("{options} {sample}")));
    assert_eq!((&sampled.stdout, got.len()), (&whole.stdout, expected.len()), "{sampled}");
    assert!(expected.iter().all(|row| row["sampled"] == "0") && !whole.stderr.contains("sampled"), "{whole}");
    for (expected, got) in expected.iter().zip(&got) {
        for &metric in metrics {
            let [expected, got] = [expected, got].map(|row| row[metric].parse::<f64>().unwrap());
            assert_within(got / expected, 0.97..=1.03, &format!("{case}'s {metric}"));
        }
    }
    (sampled.stderr, got.iter().map(|row| row["sampled"] == "1").collect())
}

fn timed_blocks(said: &str) -> u32 {
    let (_, rest) = said.split_once("(sampled: ").unwrap_or_else(|| panic!("{said}"));
    rest.split_once(" of 805 blocks timed)").unwrap().0.parse().unwrap()
}

#[test]
fn a_few_waves_stand_for_a_grid_whether_its_blocks_are_alike_or_not() {
    for case in ["even", "rising"] {
        let (said, marks) =
            compare(case, "", &[CYCLES, "smsp__inst_executed.sum", "lts__t_sectors_srcunit_tex_op_write.sum"]);
        assert!(timed_blocks(&said) < 805 / 10 && marks == [true] && said.contains("launch 0, sampled"), "{said}");
    }
}

#[test]
fn writing_back_that_begins_late_is_counted() {
    let (said, _) = compare("stream", "--gpu gtx750ti", &[CYCLES, "dram__bytes_read.sum", "dram__bytes_write.sum"]);
    assert!(timed_blocks(&said) < 805 / 2, "{said}");
}

#[test]
fn a_grid_that_no_part_stands_for_is_timed_whole() {
    for case in ["chained", "heavy_tail", "two_pipes", "planes"] {
        assert_eq!(compare(case, "", &[CYCLES]).1, [false], "{case}");
    }
}

#[test]
fn launches_side_by_side_are_timed_whole() {
    assert_eq!(compare("side_by_side", "", &[CYCLES]).1, [false; 2]);
}

#[test]
fn the_hosts_memory_is_not_like_the_devices() {
    assert_eq!(compare("to_host", "", &[CYCLES]).1[3..6], [true, true, false]);
}

#[test]
fn caches_that_are_kept_cannot_be_sampled() {
    profile("--sample --cache-control none", "true").finish().exits(1).says("what is not timed leaves nothing");
}

#[test]
fn a_launch_is_timed_again_when_its_work_changes() {
    let (said, marks) = compare("repeated", "", &[CYCLES, "smsp__inst_executed.sum"]);
    assert!(marks.iter().filter(|&&is_sampled| is_sampled).count() > marks.len() * 2 / 3, "{said}");
    assert!(said.contains("(sampled: as an earlier launch)") && marks[24..26] == [false; 2], "{said}");
}

#[test]
fn a_sample_does_not_depend_on_threads() {
    let chip = "--set sm_count=4 --set gpc_count=2 --sample";
    let [one, two] = [1, 2].map(|threads| run("even", &format!("{chip} --threads {threads}")).1);
    assert_eq!((&one, one[0]["sampled"].as_str()), (&two, "1"));
}

#[test]
fn a_fault_in_a_block_that_is_not_timed_is_reported() {
    let (outcome, rows) = run("faulting", "--sample");
    outcome.says("illegal address in kernel faulting").says("of block (796,0,0)");
    assert!(rows.is_empty());
}
