//! The columns that a table has only if there are draws in it. A kernel's cells in them are 0.

use serde::Serialize;
use warploom_timing::profile::{Count, Drawn};

use crate::Launch;
use crate::analysis::Drawing;

type Column = (&'static str, fn(&Drawing) -> f64);

const OTHERS: [Column; 5] = [
    ("draw__texels.sum", |it| it.all.count(Count::FilteredTexels)),
    ("draw__pixels.per_cycle", |it| it.per_cycle(it.count(warploom_timing::profile::Item::Pixels))),
    ("draw__texels.per_cycle", |it| it.per_cycle(it.all.count(Count::FilteredTexels))),
    ("draw__dram_bytes.sum", |it| it.dram_bytes()),
    ("draw__uncompressed_dram_bytes.sum", |it| it.uncompressed_dram_bytes()),
];

/// As a saved profile spells it.
pub(crate) fn key(of: impl Serialize) -> String {
    serde_json::json!(of).as_str().unwrap_or_default().into()
}

pub fn draw_metric_names() -> impl Iterator<Item = String> {
    let Drawn { counts, stages, .. } = Drawn::default();
    let counts = counts.into_iter().map(|(item, _)| format!("draw__{}.sum", key(item)));
    let stages = stages.into_iter().map(|(stage, _)| format!("draw__{}_busy.pct", key(stage)));
    counts.chain(OTHERS.map(|(name, _)| name.into())).chain(stages)
}

impl Launch<'_> {
    /// Its kind and its limiting stage, then those of [`draw_metric_names`].
    pub(crate) fn draw_cells(&self) -> ([String; 2], Vec<f64>) {
        let Some(it) = self.drawing() else {
            return (["kernel".into(), String::new()], draw_metric_names().map(|_| 0.0).collect());
        };
        let counts = it.draw.counts.values().map(|&count| count as f64);
        let stages = it.draw.stages.values().map(|&cycles| 100.0 * it.share(cycles));
        let values = counts.chain(OTHERS.map(|(_, value)| value(&it))).chain(stages);
        ([key(it.draw.kind), key(it.limiting_stage())], values.collect())
    }
}
