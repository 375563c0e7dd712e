//! A finding at the user's own lines.

use std::collections::HashMap;
use std::fmt;

use warploom_check::{Finding, Kind, Place, Scene, Standing, Thread, Trail, is_library_file};
use warploom_records::short_name;
use warploom_report::printable;

use super::host_lines::HostLines;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Location {
    Source {
        file: String,
        line: u32,
    },
    /// In device code without line information.
    Ptx {
        line: u32,
        text: String,
    },
    /// In host code without it, like "main in ./program at 0x1234".
    Code(String),
}

impl From<Place> for Location {
    fn from(place: Place) -> Self {
        match place {
            Place::Source { file, line } => Self::Source { file, line },
            Place::Input { line, text } => Self::Ptx { line, text },
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source { file, line } => write!(f, "{}:{line}", printable(&super::source::shortened(file))),
            Self::Ptx { line, text } => f.write_str(&warploom_ir::Language::of_line(text).line(*line)),
            Self::Code(words) => f.write_str(&printable(words)),
        }
    }
}

/// One of the places that have a part in a bug.
#[derive(Clone, Debug)]
pub struct Part {
    pub label: String,
    pub kernel: Option<String>,
    pub thread: Option<Thread>,
    /// The API's function.
    pub call: Option<String>,
    pub location: Location,
    /// Innermost first.
    pub callers: Vec<Location>,
    /// It has source lines, and none of them is the user's.
    pub is_toolkits: bool,
}

impl Part {
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.location).chain(&self.callers)
    }

    /// Like "read by thread (0,0,0) of block (0,0,0) in kernel k".
    pub fn words(&self) -> String {
        let mut words = self.label.clone();
        match (&self.thread, &self.call) {
            (Some(thread), _) => words += &format!(": {thread}"),
            (None, Some(call)) => words += &format!(": {call}"),
            (None, None) => {}
        }
        words + &self.kernel.as_ref().map_or_else(String::new, |kernel| format!(", kernel {kernel}"))
    }
}

#[derive(Clone, Debug)]
pub struct Bug {
    pub kind: Kind,
    pub message: String,
    /// Where it takes effect, then the others.
    pub parts: Vec<Part>,
    pub hint: String,
    pub standing: Standing,
    pub count: u64,
}

pub type Identity = (Kind, Vec<Vec<Location>>);

impl Bug {
    /// The parts that say which bug it is: both sides of a race or of two barriers, else the first.
    pub fn sides(&self) -> &[Part] {
        &self.parts[..self.parts.len().min(if self.kind.is_race() || self.kind == Kind::Barrier { 2 } else { 1 })]
    }

    /// A line of a kernel is one place however it was reached. A call of the API is often in a helper that all share.
    pub fn identity(&self) -> Identity {
        let depth = |part: &Part| if part.call.is_some() { usize::MAX } else { 1 };
        let mut sides: Vec<_> =
            self.sides().iter().map(|part| part.locations().take(depth(part)).cloned().collect()).collect();
        sides.sort();
        (self.kind, sides)
    }

    /// For one of the same identity.
    pub fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        for side in other.sides() {
            let is_known = |part: &Part| part.locations().eq(side.locations());
            if !self.parts.iter().any(is_known) {
                self.parts.push(Part { label: format!("also {}", side.label), ..side.clone() });
            }
        }
    }
}

#[derive(Default)]
pub struct Locator {
    host: HostLines,
    is_library: HashMap<String, bool>,
}

impl Locator {
    pub fn locate(&mut self, Finding { kind, message, scenes, hint, standing }: Finding, count: u64) -> Bug {
        Bug { kind, message, parts: scenes.into_iter().map(|scene| self.part(scene)).collect(), hint, standing, count }
    }

    pub fn part(&mut self, Scene { label, thread, trail }: Scene) -> Part {
        let (kernel, call, mut locations) = match trail {
            Trail::Device { kernel, places } => (Some(kernel), None, places.into_iter().map(Location::from).collect()),
            Trail::Host(call) => {
                let locations = self.host.locations(&call);
                (call.kernel, Some(public_name(&call.name)).filter(|name| !name.is_empty()), locations)
            }
        };
        let mut is_users = |location: &Location| match location {
            Location::Source { file, .. } => {
                !*self.is_library.entry(file.clone()).or_insert_with(|| is_library_file(file))
            }
            _ => false,
        };
        let has_users = locations.iter().any(&mut is_users);
        let is_toolkits = !has_users && locations.iter().any(|location| matches!(location, Location::Source { .. }));
        if has_users {
            locations.retain(is_users);
        }
        locations.dedup();
        let location =
            if locations.is_empty() { Location::Code("an unknown place".into()) } else { locations.remove(0) };
        Part {
            label,
            kernel: kernel.as_deref().map(short_name),
            thread,
            call,
            location,
            callers: locations,
            is_toolkits,
        }
    }
}

/// An entry point as a program spells it.
fn public_name(name: &str) -> String {
    name.trim_start_matches('_').split('_').next().unwrap_or(name).into()
}
