//! `--json`, `warploom report` and `warploom compare`.

use std::fs;

use serde_json::Value;

use super::{json, profile_in, scenes, within};
use crate::support::{Finish, scratch, source};

/// Written by the first release of its format. It is never made anew.
const STORED: &str = "report/version_1.json";

#[test]
fn a_saved_profile_gives_the_same_files_again() {
    let folder = scratch();
    let files = |name| format!("--csv {name}.csv --html {name}.html --trace {name}.trace");
    profile_in(folder.path(), &format!("--what-if --versus-cpu --json a.json {}", files("a")), &scenes(), "streams");
    within(folder.path(), &format!("report a.json {}", files("b"))).finish().success();
    let read = |name: String| fs::read_to_string(folder.path().join(name)).unwrap();
    for kind in ["csv", "html", "trace"] {
        assert!(read(format!("a.{kind}")) == read(format!("b.{kind}")), "{kind}");
    }
    assert!(read("b.csv".into()).contains("\n'=scenes,0,spin,"));
    within(folder.path(), "report a.json --html a.json").finish().exits(1).says("is named twice");
    assert_eq!(json(&folder.path().join("a.json"))["version"], 1);
}

#[test]
fn a_profile_of_version_1_opens_whole() {
    let folder = scratch();
    let text = within(folder.path(), "report --csv a.csv --html a.html --trace a.trace")
        .arg(source(STORED))
        .finish()
        .success();
    for part in ["2 launches on gtx750ti", "spin <<<3x1x1, 64x1x1>>>", "x = x * x + round", "CPU or GPU?"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    let [mut stored, mut again] = [json(&source(STORED)), {
        let mut bytes = Vec::new();
        warploom_report::Saved::read(&source(STORED)).unwrap().write_json(&mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }];
    // These are worked out anew, and the chip's text has a format of its own.
    for key in ["report", "versus_cpu", "chip"] {
        (stored[key], again[key]) = (Value::Null, Value::Null);
    }
    assert!(stored == again);
}

#[test]
fn a_file_that_is_no_whole_profile_is_told_why() {
    let (folder, text) = (scratch(), fs::read_to_string(source(STORED)).unwrap());
    let show = |content: &str| {
        fs::write(folder.path().join("a.json"), content).unwrap();
        within(folder.path(), "report a.json").finish()
    };
    for (content, cause) in [
        (&text[..text.len() / 2], "it is cut off after"),
        ("", "it is cut off after 0 bytes"),
        (&text.replacen("\"version\":1", "\"version\":2", 1), "it has version 2, and this warploom reads version 1"),
        (&text.replace("\"listing\":0", "\"listing\":9"), "it is damaged: `kernels[0]`"),
        ("{\"traceEvents\":[]}", "it is not a file that `warploom profile --json` wrote"),
        ("process,launch\n", "it is not a file that `warploom profile --json` wrote"),
    ] {
        show(content).exits(1).says(&format!("cannot read the profile a.json: {cause}"));
    }
    let edited = format!("\u{feff}{:#}\r\n", json(&source(STORED))).replace('\n', "\r\n");
    assert_eq!(show(&edited).success(), show(&text).success());
}

#[test]
fn no_number_in_a_profile_can_crash_what_shows_it() {
    assert_that_no_number_crashes(json(&source(STORED)), "");
}

/// Of those in a part of a profile.
pub fn assert_that_no_number_crashes(mut stored: Value, part: &str) {
    fn numbers(value: &Value, path: String, found: &mut Vec<String>) {
        match value {
            Value::Number(_) => found.push(path),
            Value::Array(items) => {
                items.iter().take(4).enumerate().for_each(|(at, it)| numbers(it, format!("{path}/{at}"), found))
            }
            Value::Object(fields) => fields.iter().for_each(|(key, it)| numbers(it, format!("{path}/{key}"), found)),
            _ => {}
        }
    }
    let mut paths = Vec::new();
    stored["report"].take();
    numbers(stored.pointer(part).unwrap(), part.into(), &mut paths);
    let mut shown = 0;
    for (path, value) in paths.iter().flat_map(|path| [0, u32::MAX.into(), u64::MAX].map(|value| (path, value))) {
        let before = std::mem::replace(stored.pointer_mut(path).unwrap(), value.into());
        if let Ok(saved) = warploom_report::Saved::parse(&stored.to_string()) {
            shown += usize::from(!saved.report(Default::default(), None).is_empty());
            saved.write_page(&mut std::io::sink()).and(saved.write_trace(&mut std::io::sink())).unwrap();
            let mut table = warploom_report::Table::with_draws(std::io::sink()).unwrap();
            saved.launches().try_for_each(|launch| table.add(&launch)).unwrap();
        }
        *stored.pointer_mut(path).unwrap() = before;
    }
    assert!(shown > 90, "{shown}");
}

#[test]
fn the_gate_passes_the_same_profile_and_fails_a_slower_one() {
    let folder = scratch();
    for (name, arguments) in [("a", "spin 1000"), ("same", "spin 1000"), ("slow", "spin 1300"), ("empty", "none")] {
        profile_in(folder.path(), &format!("--json {name}"), &scenes(), arguments);
    }
    let compare = |words: &str| within(folder.path(), &format!("compare {words}")).finish();
    assert!(compare("a same --fail-above 0").success().contains("the same"));
    assert!(compare("slow a --fail-above 0").success().contains("times as fast"));
    compare("a slow").success();
    compare("a slow --fail-above 50%").success();
    compare("a slow --fail-above 5").exits(1).says("spin takes ").says("% longer in B, which is above 5%");
    compare("a empty --fail-above 5").exits(1).says("B has no launch");
    compare("a slow --fail-above -1").exits(2).says("not negative");
    compare("a absent").exits(1).says("cannot read the profile absent");
}

#[test]
fn a_launch_that_is_lost_does_not_look_fast() {
    let folder = scratch();
    profile_in(folder.path(), "--json whole", &scenes(), "spin 1000");
    for (scene, gap) in [("refused", "h100 refused a launch"), ("faulty", "1 of 2 selected launches did not finish")] {
        profile_in(folder.path(), "--json broken", &scenes(), scene).says(gap);
        within(folder.path(), "compare whole broken --fail-above 0")
            .finish()
            .exits(1)
            .says(&format!("B is incomplete: {gap}"));
        within(folder.path(), "sweep --gpu h100 --").arg(scenes()).arg(scene).finish().exits(1).says("h100 failed: ");
    }
}
