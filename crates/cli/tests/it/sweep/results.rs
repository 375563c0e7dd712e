//! The points of a sweep, and its tables and plots.

use std::fs;

use super::{OUTPUT, Site, column, program};
use crate::support::{Build, Finish, profile};

fn plots(site: &Site) -> Vec<String> {
    let files = fs::read_dir(site.path(OUTPUT).join("plots")).unwrap();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_combination_has_what_profile_gives() {
    let (site, selection) = (Site::new(), "--kernel scale --launch-skip 0 --launch-count 2 --cache-control none");
    let grid = "--gpu g80,fermi --set sm_count=1 --set SM-count=4 --set clocks.core_mhz=1GHz,500 --csv copy.csv";
    let table =
        site.sweep(&format!("{grid} {selection} --metric smsp__inst_executed.sum")).arg(program()).finish().success();
    let launches = site.result("launches.csv");
    assert_eq!(fs::read_to_string(site.path("copy.csv")).unwrap(), launches);

    let points = ["g80", "fermi"].map(|gpu| ["1", "4"].map(|sms| ["1GHz", "500"].map(|clock| [gpu, sms, clock])));
    let (mut rows, mut lines) = (launches.lines().skip(1), table.lines().skip(1));
    for [gpu, sms, clock] in points.concat().concat() {
        let options =
            format!("--gpu {gpu} --set sm_count={sms} --set clocks.core_mhz={clock} {selection} --csv /dev/stdout");
        let alone = profile(&options, program()).finish().success();
        let alone = &alone[alone.find("process,").unwrap()..];
        for row in alone.lines().skip(1) {
            assert_eq!(rows.next().unwrap(), format!("{gpu},{sms},{clock},ok,{row},"));
        }
        let sum = |name| column(alone, name).iter().map(|cell| cell.parse::<u64>().unwrap()).sum::<u64>().to_string();
        let cells: Vec<_> = lines.next().unwrap().split_whitespace().collect();
        assert_eq!(cells[..5], [gpu, sms, clock, "2", &sum("gpc__cycles_elapsed.max")]);
        assert_eq!(cells[8], sum("smsp__inst_executed.sum"));
    }
    assert_eq!((rows.next(), lines.next()), (None, None));
    assert_eq!(plots(&site).len(), 3 * 2);
    let plot = site.result("plots/time-by-sm_count.svg");
    assert!(plot.contains("fermi clocks.core_mhz=500") && plot.matches("<circle").count() == 8 + 4, "{plot}");
}

#[test]
fn sampled_figures_are_marked() {
    for (option, is_sampled) in [("", false), ("--sample", true)] {
        let (site, program) = (Site::new(), Build::of("timing/large.cu").compile());
        let mut sweep = site.sweep(&format!("--set gpc_count=1 --set sm_count=1,2 {option}"));
        let table = sweep.arg(program).arg("repeated").finish().success();
        assert_eq!(site.column("summary.csv", "sampled"), [if is_sampled { "1" } else { "0" }; 2]);
        assert_eq!(
            [table, site.result("plots/time-by-sm_count.svg")].map(|it| it.contains("sampled")),
            [is_sampled; 2]
        );
    }
}

#[test]
fn lists_keep_their_commas_and_equal_chips_run_once() {
    let site = Site::new();
    let options = "--set block.max_dim=[256,256,64],[512,8,8] --set memory.l2_bytes=1MiB,1024KiB";
    let table = site.scripted(options).env("COLUMNS", "50").finish().success();
    assert!(table.lines().all(|line| line.len() <= 50), "{table}");
    assert_eq!(site.column("summary.csv", "block.max_dim"), ["[256,256,64]", "[256,256,64]", "[512,8,8]", "[512,8,8]"]);
    assert_eq!((site.statuses(), site.ran()), (vec!["ok".to_owned(); 4], vec![5, 5]));
}

#[test]
fn points_run_side_by_side() {
    let site = Site::new();
    ["hold-1", "hold-2", "hold-3"].iter().for_each(|name| site.write(name, ""));
    let mut sweep = site.start(&mut site.scripted("--set sm_count=1,2,3,4 --jobs 3"));
    (1..=3).for_each(|point| _ = site.held(point));
    assert_eq!(site.ran(), [1, 2, 3]);
    site.scripted("").finish().exits(1).says("another sweep is running in");
    ["hold-1", "hold-2", "hold-3"].iter().for_each(|name| site.remove(name));
    assert!(sweep.wait().unwrap().success(), "{}", site.said());
}

#[test]
fn a_chip_that_cannot_run_the_kernel_fails_alone() {
    let site = Site::new();
    let outcome = site.sweep("--gpu fermi,gtx750ti").arg(crate::chips::program()).arg("shuffle").finish().exits(1);
    outcome.says("fermi failed: exit status 1: cannot launch kernel shuffle(): it needs warp shuffles");
    assert_eq!(site.column("launches.csv", "status"), ["failed", "ok"]);
    assert!(site.result("plots/time-by-gpu.svg").contains("no result"));
}

#[test]
fn a_failures_cause_is_the_commands_last_word() {
    let site = Site::new();
    let outcome = site.sweep("--gpu g80 sh -c").arg("\"$0\"; echo wrong sum; exit 5").arg(program()).finish();
    outcome.exits(1).says("g80 failed: exit status 5: wrong sum\n");
    assert_eq!(site.column("summary.csv", "cause"), ["exit status 5: wrong sum"]);
}

#[test]
fn names_stay_text() {
    let site = Site::new();
    site.write("a,b.toml", "extends = 'g80'\nname = '=1+1<script>&'");
    site.sweep("--gpu a,b.toml --gpu g80").arg(program()).finish().success();
    assert_eq!(site.column("summary.csv", "gpu"), ["'=1+1<script>&", "g80"]);
    let bars = site.result("plots/time-by-gpu.svg");
    site.sweep("--gpu a,b.toml --gpu g80 --set sm_count=16,8").arg(program()).finish().success();
    assert_eq!(plots(&site), ["cycles-by-sm_count.svg", "time-by-sm_count.svg"]);
    for plot in [bars, site.result("plots/time-by-sm_count.svg")] {
        assert!(plot.contains("=1+1&lt;script&gt;&amp;") && !plot.contains("<script"), "{plot}");
    }
}

#[test]
fn a_command_with_no_launch_is_pointed_out() {
    let site = Site::new();
    site.sweep("--gpu g80").arg("true").finish().says("1 of 1 points timed no launch").success();
    assert_eq!((site.column("summary.csv", "launches"), plots(&site)), (vec!["0".into()], vec![]));
}

#[test]
fn what_would_fail_later_is_refused_before_any_point_runs() {
    let site = Site::new();
    let many = |key| format!("--set {key}={}", (1..=101).map(|it| it.to_string()).collect::<Vec<_>>().join(","));
    for (options, status, words) in [
        ("--gpu h1000", 1, "unknown GPU `h1000`"),
        ("--set sm_count=1,0", 1, "at gtx750ti sm_count=0: --set sm_count=0: `sm_count` is 0"),
        ("--set sm_cuont=1", 1, "the nearest valid key is `sm_count`"),
        ("--set sm_count", 1, "--set sm_count: write it as key=values"),
        ("--set sm_count=1,,2", 1, "a value is empty"),
        ("--set block.max_dim=[1,2", 1, "brackets do not match"),
        (&format!("{} {}", many("sm_count"), many("gpc_count")), 1, "10201 points; the limit is 10000"),
        ("--csv absent/a.csv", 1, "cannot write absent/a.csv"),
        ("--sbatch=--time=1", 1, "--executor slurm"),
        ("--jobs 0", 2, "--jobs"),
        ("--metric dram", 2, "any of dram__bytes_read.sum, dram__bytes_write.sum"),
    ] {
        site.scripted(options).finish().exits(status).says(words);
    }
    site.scripted("--executor slurm").env("PATH", site.path("")).finish().exits(1).says("there is no `sbatch` on PATH");
    site.sweep("./absent").finish().exits(127).says("cannot run `./absent`");
    site.write("broken.cu", "nonsense");
    site.sweep("broken.cu").finish().exits(1).says("broken.cu did not compile");

    site.write(&format!("{OUTPUT}/summary.csv"), "mine");
    site.scripted("").finish().exits(1).says("has `summary.csv`, and no sweep's sweep.json");
    for (state, words) in [("{\"version\": 2}", "it has version 2"), ("{\"vers", "cannot resume from")] {
        site.write(&format!("{OUTPUT}/sweep.json"), state);
        site.scripted("").finish().exits(1).says(words);
    }
    assert_eq!((site.ran(), site.result("summary.csv")), (vec![], "mine".into()));
}
