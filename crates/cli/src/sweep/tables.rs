//! The results as a table for the terminal, and as CSV.

use std::io::{self, Write};

use warploom_report::{duration, number_cell, text_cell};

use super::grid::{Grid, Point, without_repeats};
use super::results::{CYCLES, Metric, Outcome, TIME};
use super::slot::Slot;
use crate::columns::Columns;

/// Their places among the metrics. Those that the user asked for follow.
pub const CYCLES_INDEX: usize = 0;
pub const TIME_INDEX: usize = 1;

pub struct Results<'a> {
    pub grid: &'a Grid,
    pub metrics: Vec<Metric>,
    /// For each of the grid's points.
    pub slots: &'a [Slot],
    pub outcomes: Vec<Outcome>,
}

impl<'a> Results<'a> {
    pub fn read(grid: &'a Grid, slots: &'a [Slot], asked_for: &[Metric]) -> Self {
        let metrics = without_repeats([&[CYCLES, TIME].map(|name| Metric(name.into())), asked_for].concat());
        let outcomes = slots.iter().map(|slot| Outcome::of(slot, &metrics)).collect();
        Self { grid, metrics, slots, outcomes }
    }

    pub fn points(&self) -> impl Iterator<Item = (&Point, &Outcome)> + Clone {
        self.grid.points.iter().zip(&self.outcomes)
    }

    pub fn for_terminal(&self) -> String {
        let keys = ["GPU"].into_iter().chain(self.grid.axes[1..].iter().map(|axis| axis.key.as_str()));
        let asked_for = self.metrics[TIME_INDEX + 1..].iter().map(|Metric(name)| name.as_str());
        let heading = keys.chain(["LAUNCHES", "CYCLES", "TIME", "SPEEDUP"]).chain(asked_for).map(String::from);
        let heading: Vec<_> = heading.collect();
        let rows = self.points().map(|(point, outcome)| {
            let mut row: Vec<_> = self.grid.values(point).map(String::from).collect();
            row.push(if let Outcome::Done { launches, .. } = outcome {
                launches.to_string()
            } else {
                outcome.status().into()
            });
            let usual = [
                outcome.value(CYCLES_INDEX).map(number_cell),
                outcome.value(TIME_INDEX).map(duration),
                self.speedup(outcome).map(|speedup| format!("{speedup:.*}", if speedup < 0.1 { 4 } else { 2 })),
            ];
            let rounded = |metric| Some(number_cell((outcome.value(metric)? * 100.0).round() / 100.0));
            let cells = usual.into_iter().chain((TIME_INDEX + 1..self.metrics.len()).map(rounded));
            row.extend(cells.map(|cell| cell.unwrap_or("-".into())));
            row
        });
        let (labels, count) = (self.grid.axes.len(), heading.len());
        let table = Columns::new([heading].into_iter().chain(rows)).with_numbers(labels..count).folded(labels);
        table + if self.is_sampled() { "These figures are sampled.\n" } else { "" }
    }

    pub fn is_sampled(&self) -> bool {
        self.outcomes.iter().any(Outcome::is_sampled)
    }

    /// Over the first point that has a time.
    fn speedup(&self, outcome: &Outcome) -> Option<f64> {
        Some(self.outcomes.iter().find_map(|first| first.value(TIME_INDEX))? / outcome.value(TIME_INDEX)?)
    }

    /// A row for each point.
    pub fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let names = self.metrics.iter().map(|Metric(name)| name.as_str());
        csv.write_record(self.heading(["launches"].into_iter().chain(names).chain(["speedup", "sampled", "folder"])))?;
        for ((point, outcome), slot) in self.points().zip(self.slots) {
            let launches = if let Outcome::Done { launches, .. } = outcome { Some(*launches as f64) } else { None };
            let values = (0..self.metrics.len()).map(|metric| outcome.value(metric));
            let numbers = [launches].into_iter().chain(values).chain([self.speedup(outcome)]);
            let cells = numbers.map(|number| number.map(number_cell).unwrap_or_default());
            csv.write_record(self.row(
                point,
                outcome,
                cells.chain([u8::from(outcome.is_sampled()).to_string(), slot.name()]),
            ))?;
        }
        csv.flush()
    }

    /// A row for each launch, and one for each point that has none. Only one point's table is in memory at a time.
    pub fn write_launches(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        // A table with draws has more columns at its end.
        let headings = self.slots.iter().filter_map(Slot::launches).map(|table| table.heading);
        let heading = headings.max_by_key(|heading| heading.len()).unwrap_or_default();
        csv.write_record(self.heading(heading.iter()))?;
        for ((point, outcome), slot) in self.points().zip(self.slots) {
            let rows = slot.launches().map(|table| table.rows).filter(|rows| !rows.is_empty());
            for cells in rows.unwrap_or_else(|| vec![Default::default()]) {
                let cells = cells.iter().chain(std::iter::repeat("")).take(heading.len());
                csv.write_record(self.row(point, outcome, cells.map(String::from)))?;
            }
        }
        csv.flush()
    }

    fn heading<'n>(&'n self, middle: impl Iterator<Item = &'n str>) -> impl Iterator<Item = &'n str> {
        self.grid.axes.iter().map(|axis| axis.key.as_str()).chain(["status"]).chain(middle).chain(["cause"])
    }

    fn row(&self, point: &Point, outcome: &Outcome, middle: impl Iterator<Item = String>) -> Vec<String> {
        let start = self.grid.values(point).chain([outcome.status()]).map(text_cell);
        start.chain(middle).chain([text_cell(outcome.cause().unwrap_or_default())]).collect()
    }
}
