//! Which plots a sweep gets, and what is in each.

mod draw;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::folder;
use super::grid::GPU;
use super::tables::{CYCLES_INDEX, Results, TIME_INDEX};

struct Plot {
    title: String,
    /// What is measured, with its unit.
    quantity: String,
    axis: String,
    /// The places along the axis.
    marks: Vec<String>,
    series: Vec<Series>,
}

#[derive(Clone)]
struct Series {
    label: String,
    /// One for each mark.
    values: Vec<Option<f64>>,
}

/// Replaces the plots in `folder`, and gives their number. Each metric has one along every key that varies, with a line
/// for each combination of the others. If no key varies, it has one of bars.
pub fn write(results: &Results, folder: &Path) -> Result<usize> {
    let axes = &results.grid.axes;
    let mut along: Vec<_> = (GPU + 1..axes.len()).filter(|&axis| axes[axis].values.len() > 1).collect();
    along.extend(along.is_empty().then_some(GPU));
    folder::empty(folder)?;
    let mut count = 0;
    for (metric, axis) in (0..results.metrics.len()).flat_map(|metric| along.iter().map(move |&axis| (metric, axis))) {
        let (stem, quantity, scale) = quantity(results, metric);
        let quantity = quantity + if results.is_sampled() { ", sampled" } else { "" };
        let all = series(results, axis, |index| Some(results.outcomes[index].value(metric)? / scale));
        let key = &axes[axis].key;
        let fixed = results.grid.label(&results.grid.points[0].place, |it| it != axis && axes[it].values.len() == 1);
        let title =
            format!("{stem} by {}{}{fixed}", key.replace("gpu", "GPU"), if fixed.is_empty() { "" } else { ": " });
        for (page, series) in all.chunks(draw::COLOURS.len()).enumerate() {
            let (marks, series) = (axes[axis].values.clone(), series.to_vec());
            let plot = Plot { title: title.clone(), quantity: quantity.clone(), axis: key.clone(), marks, series };
            let number = if page == 0 { String::new() } else { format!("-{}", page + 1) };
            let path = folder.join(format!("{}-by-{key}{number}.svg", stem.to_lowercase()));
            let svg = if axis == GPU { draw::bars(&plot) } else { draw::lines(&plot) };
            folder::write(&path, svg.with_context(|| format!("cannot draw {}", path.display()))?)?;
            count += 1;
        }
    }
    Ok(count)
}

/// A metric's short name, its name on an axis, and the size of the unit there.
fn quantity(results: &Results, metric: usize) -> (String, String, f64) {
    match metric {
        CYCLES_INDEX => ("Cycles".into(), "cycles".into(), 1.0),
        TIME_INDEX => {
            let longest = results.outcomes.iter().filter_map(|outcome| outcome.value(metric)).fold(0.0, f64::max);
            let unit = [(1e9, "s"), (1e6, "ms")].into_iter().find(|&(size, _)| longest >= size);
            let (size, unit) = unit.unwrap_or((1e3, "µs"));
            ("Time".into(), format!("time ({unit})"), size)
        }
        _ => (results.metrics[metric].0.clone(), results.metrics[metric].0.clone(), 1.0),
    }
}

/// Those that have any value. `value` takes a point's index.
fn series(results: &Results, axis: usize, value: impl Fn(usize) -> Option<f64>) -> Vec<Series> {
    let (grid, mut by_others) = (results.grid, BTreeMap::new());
    for (index, point) in grid.points.iter().enumerate() {
        let Some(value) = value(index) else { continue };
        let others = [&point.place[..axis], &point.place[axis + 1..]].concat();
        let series = by_others.entry(others).or_insert_with(|| Series {
            label: grid.label(&point.place, |other| other != axis && grid.axes[other].values.len() > 1),
            values: vec![None; grid.axes[axis].values.len()],
        });
        series.values[point.place[axis]] = Some(value);
    }
    by_others.into_values().collect()
}
