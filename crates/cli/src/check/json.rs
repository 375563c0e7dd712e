//! `--json`.

use std::io::{self, Write};

use serde::Serialize;
use warploom_check::Kind;

use super::bug::{Bug, Location, Part};
use super::collector::Outcome;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    suppressed: usize,
    status: u8,
}

#[derive(Serialize)]
struct Finding<'a> {
    kind: Kind,
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    count: u64,
    hint: &'a str,
    related: Vec<Place<'a>>,
}

#[derive(Default, Serialize)]
struct Place<'a> {
    label: &'a str,
    kernel: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ptx_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<&'a str>,
}

fn at<'a>(location: &'a Location, label: &'a str) -> Place<'a> {
    match location {
        Location::Source { file, line } => Place { label, file: Some(file), line: Some(*line), ..Place::default() },
        Location::Ptx { line, .. } => Place { label, ptx_line: Some(*line), ..Place::default() },
        Location::Code(_) => Place { label, ..Place::default() },
    }
}

fn places(part: &Part) -> impl Iterator<Item = Place<'_>> {
    let own = Place {
        kernel: part.kernel.as_deref(),
        block: part.thread.map(|it| it.block),
        thread: part.thread.map(|it| it.thread),
        invocation: part.thread.and_then(|it| it.invocation).map(|it| it.to_string()),
        call: part.call.as_deref(),
        ..at(&part.location, &part.label)
    };
    let callers = part.callers.iter().filter(|caller| !matches!(caller, Location::Code(_)));
    std::iter::once(own).chain(callers.map(|caller| at(caller, "called from")))
}

fn finding(bug: &Bug) -> Option<Finding<'_>> {
    let mut places = bug.parts.iter().flat_map(places);
    let Bug { kind, message, count, hint, .. } = bug;
    Some(Finding { kind: *kind, message, place: places.next()?, count: *count, hint, related: places.collect() })
}

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let findings = outcome.bugs.iter().filter_map(finding).collect();
    let document = Document { version: VERSION, findings, suppressed: outcome.suppressed, status: outcome.status };
    writeln!(out, "{}", serde_json::to_string_pretty(&document)?)
}
