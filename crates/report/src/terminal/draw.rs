//! The rows of a draw, a clear or a resolve. The page shows the same.

use warploom_timing::profile::Item::*;
use warploom_timing::profile::{DrawKind, Drawn, Stage, State};

use super::rows::{Rows, listed};
use crate::analysis::{Analysis, DrawAnalysis, Drawing, ShaderAnalysis};
use crate::words::{bytes, counted, figure, percent, ratio};

const STALLS: usize = 3;
const LEAST_RATE: f64 = 0.001;

/// Like `draw on 640x480 with 4 samples`.
pub(crate) fn what(draw: &Drawn) -> String {
    let [width, height, samples] = draw.target;
    let samples = if samples > 1 { format!(" with {samples} samples") } else { String::new() };
    match draw.kind {
        DrawKind::Draw if width == 0 => "draw with no target".into(),
        DrawKind::Draw => format!("draw on {width}x{height}{samples}"),
        DrawKind::Clear | DrawKind::Resolve | DrawKind::Blit => format!("{width}x{height}{samples}"),
    }
}

pub(crate) fn shader_row(shader: &ShaderAnalysis) -> (&'static str, String) {
    let label = match shader.stage {
        Stage::VertexShading => "Vertex",
        Stage::ControlShading => "Control",
        Stage::EvaluationShading => "Evaluation",
        _ => "Fragment",
    };
    let (packets, each) = (counted(shader.packets, "packet"), figure(shader.instructions_per_warp));
    (label, format!("shader on {packets}, {each} instructions a warp, {}", counted(shader.registers, "register")))
}

/// Leaves out what there is next to none of.
fn rates(it: Drawing, own: &DrawAnalysis) -> String {
    let (chip, pixels) = (it.all.chip, figure(own.pixels_per_cycle));
    let pixels = if own.shaders.iter().any(|shader| shader.stage == Stage::FragmentShading) {
        format!("{pixels} of {} pixels", chip.peak_pixels_per_cycle())
    } else {
        format!("{pixels} pixels with no colour, of the raster engines' {}", chip.rasterised_pixels_per_cycle())
    };
    let texels = (own.texels_per_cycle >= LEAST_RATE)
        .then(|| format!("{} of {} texels", figure(own.texels_per_cycle), chip.peak_texels_per_cycle()));
    let primitives =
        (own.primitives_per_cycle >= LEAST_RATE).then(|| format!("{} primitives", figure(own.primitives_per_cycle)));
    listed([Some(pixels), texels, primitives].into_iter().flatten())
}

/// All but the time, and the shaders'.
pub(super) fn rows(it: Drawing, analysis: &Analysis, own: &DrawAnalysis) -> Rows {
    let (chip, counts) = (it.all.chip, &it.draw.counts);
    let stages = own.stages.iter().filter(|stage| stage.share >= 0.005);
    let mut rows = vec![
        ("Bottleneck", analysis.bottleneck.clone()),
        ("Stages", listed(stages.map(|stage| format!("{} {}", stage.name, percent(stage.share))))),
    ];
    if own.kind == DrawKind::Draw {
        let patches = match counts[Patches] {
            0 => String::new(),
            patches => format!(", {} with {} more", counted(patches, "patch"), counts[TessellatedVertices]),
        };
        let primitives = counted(counts[Primitives], "primitive");
        let (culled, clipped) = (counts[CulledPrimitives], counts[ClippedPrimitives]);
        let used = own.quad_use.map(|used| format!(" ({} quad use)", percent(used))).unwrap_or_default();
        let [fragments, quads, helpers] = [(Fragments, "fragment"), (Quads, "quad"), (HelperLanes, "helper lane")]
            .map(|(item, noun)| counted(counts[item], noun));
        let (kills, z_cull) = (counted(counts[EarlyKills], "pixel"), counts[ZCullKills]);
        let stalls = analysis.stalls.iter().filter(|stall| stall.of != State::Selected).take(STALLS);
        rows.extend([
            (
                "Geometry",
                format!("{} vertices{patches}; {primitives}, {culled} culled, {clipped} clipped", counts[Vertices]),
            ),
            ("Fragments", format!("{fragments} and {helpers} in {quads}{used}")),
            ("Tests", format!("{kills} killed early, {z_cull} of them by Z-cull; {} passed", counts[Pixels])),
            ("A clock", rates(it, own)),
            ("Waits for", listed(stalls.map(|stall| format!("{} {}", stall.name, percent(stall.share))))),
        ]);
    }
    let (moved, whole) = (own.dram_bytes, own.uncompressed_dram_bytes);
    let tiles = match (counts[MarkedTiles], counts[StoredTiles]) {
        (0, 0) => String::new(),
        (0, stored) => format!("; {} of {} compressed", counts[CompressedTiles], counted(stored, "tile")),
        (marked, _) => format!("; {} only marked as cleared", counted(marked, "tile")),
    };
    let compression = match chip.memory.compression {
        true => format!(", or {} uncompressed: {} saved{tiles}", bytes(whole), percent(ratio(whole - moved, whole))),
        false => "; compression is off".into(),
    };
    rows.push(("DRAM", bytes(moved) + &compression));
    rows
}
