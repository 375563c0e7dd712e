//! The graphics pipeline on a GTX 1080. `timing/draws.cpp` lists what its arguments can ask for.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::assert_within;
use crate::support::{Finish, Outcome, scratch, source};
use crate::vulkan::harness::{caching_glsl, host, under};

const PIXELS: f64 = 64.0;
const TEXELS: f64 = 160.0;
const SMALL: &str = "width=200 height=150";

/// `warploom WORDS` on a scene, in a folder.
pub fn draw_in(folder: &Path, words: &str, scene: &str) -> Outcome {
    let mut command = under(words, &host(&source("timing/draws.cpp")));
    caching_glsl(&mut command).args(scene.split_whitespace()).current_dir(folder).finish()
}

struct Profiled {
    printed: String,
    saved: String,
    /// The report's entry for the longest draw.
    entry: Value,
}

impl Profiled {
    fn new(options: &str, scene: &str) -> Self {
        let (folder, chip) = (scratch(), if options.contains("--gpu") { "" } else { "--gpu gtx1080" });
        let printed = draw_in(folder.path(), &format!("profile {chip} {options} --json saved.json"), scene).success();
        let saved = fs::read_to_string(folder.path().join("saved.json")).unwrap();
        let report = serde_json::from_str::<Value>(&saved).unwrap()["report"].take();
        let draws = report.as_array().unwrap().iter().filter(|entry| entry["draw"]["kind"] == "draw");
        let entry = draws.max_by_key(|entry| entry["nanoseconds"].as_f64().unwrap() as u64).unwrap().clone();
        Self { printed, saved, entry }
    }

    fn figure(&self, name: &str) -> f64 {
        self.entry["draw"][name].as_f64().unwrap()
    }

    fn count(&self, name: &str) -> u64 {
        self.entry["draw"]["counts"][name].as_u64().unwrap()
    }

    fn advice(&self) -> &str {
        self.entry["draw"]["advice"][0].as_str().unwrap()
    }

    fn limit(&self) -> &str {
        self.entry["draw"]["limiting_stage"].as_str().unwrap()
    }

    /// Of the whole pass with its clears, by the program's own timestamps.
    fn cycles(&self) -> f64 {
        1.733 * self.printed.split_whitespace().last().unwrap().parse::<f64>().unwrap()
    }
}

#[test]
fn large_triangles_reach_the_rate_of_the_rops() {
    for (scene, pixels) in [
        ("width=1024 height=768", 1024 * 768),
        ("width=1000 height=700 shape=quad format=rgba16f", 1000 * 700),
        ("width=512 height=512 layers=3 depth=near paint=gradient", 3 * 512 * 512),
        ("width=320 height=240 draws=12 blend=1 shape=quad", 12 * 320 * 240),
    ] {
        let it = Profiled::new("", scene);
        assert_within(f64::from(pixels) / it.cycles(), 0.85 * PIXELS..=PIXELS, scene);
        assert_within(it.figure("pixels_per_cycle"), 0.85 * PIXELS..=PIXELS, scene);
        assert_eq!(it.limit(), "rops", "{scene}");
        assert!(it.advice().starts_with("Only covering fewer pixels"), "{scene}");
    }
}

#[test]
fn the_rate_follows_the_chips_rops_and_the_formats_width() {
    let scene = "width=512 height=512 layers=2";
    assert_within(Profiled::new("--set graphics.rops=32", scene).figure("pixels_per_cycle"), 28.0..=32.0, "32 ROPs");
    let wide = Profiled::new("", &format!("{scene} format=rgba16f blend=1"));
    assert_within(wide.figure("pixels_per_cycle"), 28.0..=32.0, "blending 8 bytes");
    assert!(wide.advice().contains("narrower formats"));
    let slow = Profiled::new("--set timing.graphics.raster.pixels_per_cycle=4", scene);
    assert_within(slow.figure("pixels_per_cycle"), 14.0..=16.0, "slow raster engines");
    assert_eq!(slow.limit(), "rasterisation");
}

#[test]
fn many_lookups_reach_the_rate_of_the_texture_units() {
    let it = Profiled::new("", "width=640 height=512 paint=textured");
    assert_within(f64::from(8 * 640 * 512) / it.cycles(), 0.85 * TEXELS..=TEXELS, "by the timestamps");
    assert_within(it.figure("texels_per_cycle"), 0.85 * TEXELS..=TEXELS, "by the report");
    assert_eq!(it.limit(), "texturing");
}

#[test]
fn a_loop_of_lookups_is_unrolled_and_gives_the_same_picture() {
    let it = Profiled::new("", "width=512 height=384 paint=guarded");
    assert_within(it.figure("texels_per_cycle"), 0.85 * TEXELS..=TEXELS, "32 lookups");
    let picture = |paint| {
        let printed = draw_in(scratch().path(), "run", &format!("{SMALL} format=rgba16f paint={paint}")).success();
        printed.lines().next().unwrap().to_owned()
    };
    assert_eq!(picture("guarded"), picture("rolled"));
}

#[test]
fn a_stages_own_code_lies_at_its_entry_points_line() {
    let it = Profiled::new("", SMALL);
    let line = &it.entry["draw"]["shaders"][1]["hot_lines"][0]["of"];
    assert!(line["file"].as_str().unwrap().ends_with("flat.frag") && line["line"] == 9, "{line}");
}

#[test]
fn a_tiles_warps_share_the_texels_that_they_fetch() {
    // There is a texel for each pixel. With its warps spread over both parts of the L1, a tile would fetch 157 sectors.
    let it = Profiled::new("", "width=256 height=256 layers=4 paint=textured");
    let saved: Value = serde_json::from_str(&it.saved).unwrap();
    let sectors = &saved["launches"][1]["profile"]["total"]["counts"]["l2_read_sectors"];
    assert_within(sectors.as_f64().unwrap() / (4.0 * 256.0), 100.0..=135.0, "sectors for a tile");
    assert_eq!(it.limit(), "texturing");

    let starved = Profiled::new("--set timing.l2.slice_per_cycle=8", "width=256 height=256 paint=textured");
    assert!(starved.limit() == "l2" && starved.advice().starts_with("Fetch fewer texels"), "{}", starved.entry);
}

#[test]
fn a_few_pixels_on_a_cleared_tile_cost_little() {
    let scene = "width=1920 height=1080 shape=scattered count=60000";
    let [on, off] = ["", "--set memory.compression=off"].map(|options| Profiled::new(options, scene));
    assert_eq!([on.limit(), off.limit()], ["set_up", "dram"]);
    assert_eq!(on.count("compressed_tiles"), on.count("stored_tiles"));
    assert!(off.advice().contains("triangles that lie near each other"), "{}", off.advice());
}

#[test]
fn tiny_triangles_are_bound_by_set_up() {
    let scene = "width=512 height=512 shape=scattered count=50000";
    let it = Profiled::new("", scene);
    assert!(it.entry["bottleneck"].as_str().unwrap().starts_with("Bound by set-up"), "{}", it.entry["bottleneck"]);
    assert_eq!([it.count("vertices"), it.count("primitives")], [150_000, 50_000]);
    assert_eq!(it.count("fragments") + it.count("helper_lanes"), 4 * it.count("quads"));
    assert_within(it.figure("quad_use"), 0.25..=0.5, "quad use");
    let slower = Profiled::new("--set timing.graphics.raster.primitives_per_cycle=0.25", scene);
    assert_within(slower.figure("primitives_per_cycle"), 0.7..=1.0, "a triangle in four cycles for each GPC");
}

#[test]
fn heavy_shading_is_bound_by_the_sms() {
    let scene = "width=384 height=256 paint=heavy";
    let (it, half) = (Profiled::new("", scene), Profiled::new("--set sm_count=8", scene));
    assert!(it.entry["bottleneck"].as_str().unwrap().starts_with("Bound by fragment shading on the SMs"));
    assert_within(half.cycles() / it.cycles(), 2.2..=2.5, "8 SMs in place of 20");
    let line = &it.entry["draw"]["shaders"][1]["hot_lines"][0]["of"];
    assert!(line["file"].as_str().unwrap().ends_with("heavy.frag") && line["line"] == 11, "{line}");
}

#[test]
fn compression_saves_most_on_flat_colour_and_nothing_on_noise() {
    const BYTES: f64 = 4.0 * 1024.0 * 768.0;
    let traffic = |paint: &str| {
        let [on, off] = ["", "--set memory.compression=off"].map(|options| Profiled::new(options, paint));
        assert_eq!(off.figure("dram_bytes"), off.figure("uncompressed_dram_bytes"));
        assert_within(off.figure("dram_bytes") / BYTES, 1.0..=1.01, paint);
        assert_within(on.figure("uncompressed_dram_bytes") / BYTES, 1.0..=1.01, paint);
        (on.figure("dram_bytes") / BYTES, off.cycles() / on.cycles(), off)
    };
    let (share, gain, off) = traffic("paint=flat");
    assert_within(share, 0.125..=0.13, "flat colour");
    assert!(gain > 2.0 && off.limit() == "dram", "{gain}");
    assert_within(traffic("paint=noise").0, 1.0..=1.01, "noise");
}

#[test]
fn a_target_that_is_sampled_stays_compressed() {
    let [on, off] = ["", "--set memory.compression=off"].map(|options| {
        let saved = Profiled::new(options, "width=256 height=256 paint=textured texture=drawn").saved;
        let report = serde_json::from_str::<Value>(&saved).unwrap()["report"].take();
        let sampling = report.as_array().unwrap().iter().find(|entry| entry["kernel"] == "textured").unwrap();
        sampling["draw"]["dram_bytes"].as_f64().unwrap()
    });
    assert!(on < off / 8.0, "{on} {off}");
}

#[test]
fn hidden_layers_cost_little() {
    let [near, hidden] =
        ["near", "hidden"].map(|it| Profiled::new("", &format!("{SMALL} paint=heavy layers=6 depth={it}")));
    assert_eq!(
        [near.count("early_kills"), hidden.count("early_kills"), hidden.count("z_cull_kills")],
        [0, 150_000, 150_000]
    );
    assert_within(near.cycles() / hidden.cycles(), 3.5..=6.0, "back to front over front to back");
}

#[test]
fn small_draws_overlap_unless_barriers_part_them() {
    let [free, parted] =
        [0, 1].map(|it| Profiled::new("", &format!("{SMALL} shape=scattered count=400 draws=200 barriers={it}")));
    assert_within(free.cycles() / 200.0, 64.0..=120.0, "a draw's cycles");
    assert!(parted.cycles() > 4.0 * free.cycles());
    let saved: Value = serde_json::from_str(&free.saved).unwrap();
    let times = saved["launches"].as_array().unwrap().iter().map(|it| it["profile"]["cycles"].as_f64().unwrap());
    assert_within(times.sum::<f64>() / free.cycles(), 0.99..=1.01, "the draws' times over the pass's");
}

#[test]
fn the_picture_is_that_of_run_and_the_cycles_never_differ() {
    for (chip, scene) in [
        ("gtx1080", "shape=scattered count=600 size=30 depth=near draws=30 paint=holes,gradient,none blend=1"),
        ("gtx1080", "shape=patches count=40 size=50 paint=gradient,textured draws=2 depth=near"),
        ("h100", "shape=scattered count=300 size=20 samples=4 depth=near paint=textured,holes draws=6"),
        ("g80", "shape=patches count=8 size=60 paint=gradient blend=1"),
    ] {
        let scene = &format!("{SMALL} {scene}");
        let [one, two] = [1, 2].map(|threads| Profiled::new(&format!("--gpu {chip} --threads {threads}"), scene));
        assert!(one.saved == two.saved && one.printed == two.printed, "{scene}");
        let run = draw_in(scratch().path(), &format!("run --gpu {chip}"), scene).success();
        assert_eq!(run.lines().next(), one.printed.lines().next(), "{scene}");
    }
}

#[test]
fn draws_that_are_not_timed_still_draw() {
    let (folder, scene) = (scratch(), &format!("{SMALL} draws=4 paint=gradient,holes blend=1"));
    let picture = |words: &str, note: &str| {
        let outcome = draw_in(folder.path(), words, scene).exits(0).says(note);
        outcome.stdout.lines().next().unwrap().to_owned()
    };
    let expected = picture("run", "");
    for (words, note) in [
        ("profile --gpu mi100", "draws ran but were not timed, since mi100 lacks"),
        ("profile --set timing.graphics=none", "draws ran but were not timed, since h100 lacks"),
        ("profile --kernel holes", "2 launches on h100"),
        ("profile --launch-skip 2 --launch-count 1", "launch 2: holes (draw on 200x150)"),
        ("profile --sample", "5 launches on h100"),
        ("profile --what-if --versus-cpu", "--what-if does not apply to draws"),
    ] {
        assert_eq!(picture(words, note), expected, "{words}");
    }
}

#[test]
fn a_fault_or_an_endless_loop_in_a_shader_ends_the_program() {
    for (paint, cause) in [("fault", "illegal address"), ("spin", "deadlock")] {
        let scene = format!("width=32 height=32 draws=3 paint=flat,{paint}");
        let outcome = draw_in(scratch().path(), "profile --gpu gtx1080", &scene);
        assert!(paint == "spin" || outcome.stderr.contains("by the fragment at ("), "{}", outcome.stderr);
        outcome
            .exits(1)
            .says(&format!("{cause} in kernel {paint}.fragment"))
            .says("3 of 4 selected launches did not finish");
    }
}
