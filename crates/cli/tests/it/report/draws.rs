//! What is shown of draws.

use std::fs;

use serde_json::json;

use super::browser::Browser;
use super::saved::assert_that_no_number_crashes;
use super::{items, json, number, within};
use crate::support::{Finish, scratch, source};
use crate::timing::draws::draw_in;
use crate::vulkan::harness::{caching_glsl, host};

const SCENE: &str = "width=160 height=120 layers=2 paint=gradient";
const FILES: &str = "--json a.json --csv a.csv --html a.html --trace a.trace";

#[test]
fn a_saved_profile_keeps_all_that_is_shown_of_draws() {
    let folder = scratch();
    let said = draw_in(folder.path(), &format!("profile --gpu gtx1080 {FILES}"), SCENE).exits(0).stderr;
    let text = within(folder.path(), "report a.json --csv b.csv --html b.html --trace b.trace").finish().success();
    assert!(said.contains(&text), "{said}");
    for part in
        ["gradient (draw on 160x120), launch 1", "38400 fragments and 0 helper lanes", "gradient.frag:10  colour ="]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    for kind in ["csv", "html", "trace"] {
        assert!(read(&format!("a.{kind}")) == read(&format!("b.{kind}")), "{kind}");
    }

    let mut table = csv::Reader::from_path(folder.path().join("a.csv")).unwrap();
    let (heading, rows) = (table.headers().unwrap().clone(), Vec::from_iter(table.records().map(Result::unwrap)));
    let column = |name| Vec::from_iter(rows.iter().map(|row| &row[heading.iter().position(|it| it == name).unwrap()]));
    assert_eq!([column("kind"), column("draw__pixels.sum")], [["clear", "draw"], ["0", "38400"]]);
    // The target fits the L2, and counts all the same.
    let [read_bytes, written, both] = ["dram__bytes_read.sum", "dram__bytes_write.sum", "draw__dram_bytes.sum"]
        .map(|name| column(name)[1].parse::<u32>().unwrap());
    assert!(written >= 160 * 120 * 4 / 8 && read_bytes + written == both, "{read_bytes} {written} {both}");
    let trace = json(&folder.path().join("a.trace"));
    let draws = items(&trace["traceEvents"]).iter().filter(|event| event["cat"] == "draw");
    assert_eq!(Vec::from_iter(draws.map(|event| number(&event["args"]["pixels"]))), [0.0, 38400.0]);
    assert!(within(folder.path(), "compare a.json a.json --fail-above 0").finish().success().contains("Pixels/clk"));
}

#[test]
fn rates_are_those_that_the_draw_has() {
    let scene = "width=160 height=120 paint=none depth=near";
    let said = draw_in(scratch().path(), "profile --gpu gtx1080", scene).exits(0).stderr;
    assert!(said.contains("pixels with no colour, of the raster engines' 64") && !said.contains("texels"), "{said}");
}

#[test]
fn no_number_of_a_draw_can_crash_what_shows_it() {
    let folder = scratch();
    draw_in(folder.path(), "profile --gpu gtx750ti --json a.json", "width=8 height=8").exits(0);
    assert_that_no_number_crashes(json(&folder.path().join("a.json")), "/kernels/1/sum/draw");
}

#[test]
fn a_frame_of_many_draws_stays_short() {
    let folder = scratch();
    let scene = "width=160 height=120 shape=scattered count=1500 draws=1500";
    let said =
        draw_in(folder.path(), "profile --gpu gtx1080 --csv a.csv", scene).exits(0).says("1501 launches on").stderr;
    assert!(said.lines().count() < 250, "{said}");
    assert_eq!(fs::read_to_string(folder.path().join("a.csv")).unwrap().lines().count(), 1 + 1501);
}

#[test]
fn a_sweep_takes_the_metrics_of_draws() {
    let folder = scratch();
    let mut sweep = within(folder.path(), "sweep --gpu gtx1080,mi100 --metric draw__fragments.sum --");
    let table =
        caching_glsl(&mut sweep).arg(host(&source("timing/draws.cpp"))).args(SCENE.split(' ')).finish().success();
    assert!(table.lines().any(|line| line.contains("gtx1080") && line.ends_with(" 38400")), "{table}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_the_frame_its_heat_and_the_units_that_draw() {
    let folder = scratch();
    draw_in(folder.path(), "profile --gpu gtx1080 --html a.html", "width=160 height=120 layers=2").exits(0);
    let mut page = Browser::open(&folder.path().join("a.html"));
    page.wait_for("$$('#frame canvas').length === 3 && $('#frame img').naturalWidth === 160");
    let copy =
        "(it) => { const to = new OffscreenCanvas(160, 120).getContext('2d'); to.drawImage(it, 0, 0); return to; }";
    let centres =
        format!("$$('#frame img, #frame canvas').map({copy}).map((it) => [...it.getImageData(80, 60, 1, 1).data])");
    // The colour; then the keys' for two fragments, for whole quads and for 8:1.
    let expected = json!([[51, 102, 153, 255], [46, 170, 130, 255], [37, 99, 190, 255], [37, 99, 190, 255]]);
    assert_eq!(page.evaluate(&centres), expected);
    let engines = "['PolyMorph', 'Raster', '8 ROPs'].map((name) => $$('.engine').filter((it) => it.title.startsWith(name)).length)";
    assert_eq!(page.evaluate(engines), json!([20, 4, 8]));

    page.click("#kernels tbody tr:nth-child(1) button");
    page.wait_for("$('#kernel').textContent === 'clear' && $('#frame-section').hidden");
    page.resize(380);
    page.click("#kernels tbody tr:nth-child(2) button");
    page.wait_for("!$('#frame-section').hidden && document.documentElement.scrollWidth <= 380");
    assert!(page.events.iter().all(|event| event["method"] != "Runtime.exceptionThrown"));
}
