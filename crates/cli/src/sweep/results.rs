//! What the points gave.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::str::FromStr;

use csv::StringRecord;
use warploom_report::{draw_metric_names, metric_names, printable};

use super::slot::Slot;

pub const CYCLES: &str = "gpc__cycles_elapsed.max";
pub const TIME: &str = "gpu__time_duration.sum";
const LOG_BYTES_SEARCHED: u64 = 1 << 20;
const LONGEST_EXCERPT: usize = 300;

/// The table of one point's profile.
pub struct Launches {
    pub heading: StringRecord,
    pub rows: Vec<StringRecord>,
}

/// A column of that table.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Metric(pub String);

pub enum Outcome {
    /// With a value for each metric, unless no launch was timed.
    Done {
        launches: usize,
        is_sampled: bool,
        values: Option<Vec<f64>>,
    },
    Failed {
        cause: String,
    },
    Unfinished,
}

impl Launches {
    /// None if it is not there, or is damaged.
    pub fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok().filter(|text| text.ends_with('\n'))?;
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let heading = reader.headers().ok().filter(|heading| heading.iter().any(|name| name == TIME))?.clone();
        Some(Self { heading, rows: reader.records().collect::<Result<_, _>>().ok()? })
    }

    /// Counts are added up. Anything else is averaged over time.
    fn value(&self, Metric(name): &Metric) -> f64 {
        if name.ends_with(".sum") || [CYCLES, "sm__cycles_active.avg"].contains(&name.as_str()) {
            return self.column(name).sum();
        }
        let weighted: f64 = self.column(name).zip(self.column(TIME)).map(|(value, time)| value * time).sum();
        weighted / self.column(TIME).sum::<f64>()
    }

    fn column(&self, name: &str) -> impl Iterator<Item = f64> {
        let index = self.heading.iter().position(|column| column == name);
        self.rows.iter().filter_map(move |row| row.get(index?)?.parse().ok())
    }
}

impl FromStr for Metric {
    type Err = String;

    /// A part of a name is enough, if only one has it.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut matches: Vec<_> = metric_names().filter(|name| name.contains(text)).collect();
        if matches.is_empty() {
            matches.extend(draw_metric_names().filter(|name| name.contains(text)));
        }
        match matches.as_slice() {
            [] => Err("no column of `profile --csv` has that in its name".into()),
            [name] => Ok(Self(name.clone())),
            names if names.iter().any(|name| name == text) => Ok(Self(text.into())),
            names => Err(format!("it could be any of {}", names.join(", "))),
        }
    }
}

impl Outcome {
    pub fn of(slot: &Slot, metrics: &[Metric]) -> Self {
        if let Some(table) = slot.launches() {
            let values = (!table.rows.is_empty()).then(|| metrics.iter().map(|metric| table.value(metric)).collect());
            let is_sampled = table.column("sampled").any(|mark| mark != 0.0);
            return Self::Done { launches: table.rows.len(), is_sampled, values };
        }
        let Some(how) = slot.failure() else { return Self::Unfinished };
        let excerpt = telling_line(&slot.log()).map(|line| format!(": {line}"));
        Self::Failed { cause: printable(&(how + &excerpt.unwrap_or_default())) }
    }

    pub fn status(&self) -> &'static str {
        match self {
            Self::Done { .. } => "ok",
            Self::Failed { .. } => "failed",
            Self::Unfinished => "unfinished",
        }
    }

    pub fn is_sampled(&self) -> bool {
        matches!(self, Self::Done { is_sampled: true, .. })
    }

    pub fn cause(&self) -> Option<&str> {
        if let Self::Failed { cause } = self { Some(cause) } else { None }
    }

    /// Of the metric at this index.
    pub fn value(&self, metric: usize) -> Option<f64> {
        let Self::Done { values, .. } = self else { return None };
        Some(values.as_ref()?[metric]).filter(|value| value.is_finite())
    }
}

/// The first line that speaks of trouble, else the last that the command itself wrote.
fn telling_line(log: &Path) -> Option<String> {
    const TROUBLE: [&str; 10] =
        ["error", "cannot ", "fail", "illegal ", "misaligned ", "assert", "deadlock", "fault", "not found", "panic"];
    let (mut file, mut bytes) = (File::open(log).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(LOG_BYTES_SEARCHED))).ok()?;
    file.read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    // A launch's line and the closing report can have any word, in a kernel's name or a line of source.
    let begins_report = |line: &str| {
        let words = line.trim_start_matches(|c: char| c.is_ascii_digit());
        words.starts_with(" launch on ") || words.starts_with(" launches on ")
    };
    let lines = text.lines().take_while(|line| !begins_report(line));
    let lines = lines.filter(|line| !line.contains(" <<<") && !line.contains(" cycles, ") && !line.trim().is_empty());
    let is_trouble = |line: &&str| {
        let line = line.to_lowercase().replace("default", "");
        TROUBLE.iter().any(|word| line.contains(word))
    };
    let line =
        lines.clone().find(is_trouble).or_else(|| lines.filter(|line| !line.starts_with("warploom: ")).last())?;
    Some(line.trim_start_matches("warploom: ").trim().chars().take(LONGEST_EXCERPT).collect())
}
