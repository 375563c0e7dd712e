//! The table of breakpoints and watchpoints. It outlives a run.

use anyhow::{Context, Result};
use warploom_debug::{Breakpoint, Plan, Threads, Trigger};
use warploom_report::counted;

use super::command::Where;
use crate::check::source::shortened;

#[derive(Default)]
pub struct Breakpoints {
    entries: Vec<Entry>,
    last_number: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    Lasting,
    OneHit,
    /// Until the next stop, for any reason. The user is not told of it.
    Hidden,
}

pub struct Entry {
    pub breakpoint: Breakpoint,
    /// Like "at scan.cu:12".
    words: String,
    life: Life,
    pub is_enabled: bool,
    pub to_ignore: u32,
    hits: u64,
}

impl Entry {
    fn title(&self) -> String {
        let is_watch = matches!(self.breakpoint.trigger, Trigger::Access { .. });
        format!("{} {} {}", if is_watch { "Watchpoint" } else { "Breakpoint" }, self.breakpoint.number, self.words)
    }

    fn description(&self) -> String {
        let Breakpoint { threads: Threads { block, thread, pixel, vertex, instance, patch }, condition, .. } =
            &self.breakpoint;
        let points = [("block", block), ("thread", thread)]
            .map(|(what, point)| point.map(|[x, y, z]| format!("{what} ({x},{y},{z})")));
        let numbers = [("patch", patch), ("vertex", vertex), ("instance", instance)]
            .map(|(what, number)| number.map(|number| format!("{what} {number}")));
        let remarks = [
            pixel.map(|[x, y]| format!("pixel ({x},{y})")),
            condition.as_ref().map(|condition| format!("if {condition}")),
            (self.life == Life::OneHit).then(|| "once".into()),
            (!self.is_enabled).then(|| "disabled".into()),
            (self.hits > 0).then(|| format!("hit {}", counted(self.hits, "time"))),
            (self.to_ignore > 0).then(|| format!("ignoring {}", counted(self.to_ignore, "hit"))),
        ];
        Vec::from_iter([self.title()].into_iter().chain(points.into_iter().chain(numbers).chain(remarks).flatten()))
            .join(", ")
    }
}

impl Breakpoints {
    /// Returns what to tell the user.
    pub fn add(&mut self, trigger: Trigger, at: Where, life: Life) -> String {
        let words = match &trigger {
            Trigger::Launch => "at every kernel".into(),
            Trigger::Function(name) => format!("at {name}"),
            Trigger::Line { file: Some(file), line } => format!("at {}:{line}", shortened(file)),
            Trigger::Line { file: None, line } => format!("at line {line}"),
            Trigger::InputLine(line) => format!("at line {line} of the PTX or SPIR-V"),
            Trigger::Anywhere => "anywhere".into(),
            Trigger::Access { .. } => format!("on {}", at.place),
        };
        self.last_number += u32::from(life != Life::Hidden);
        let number = if life == Life::Hidden { 0 } else { self.last_number };
        let breakpoint = Breakpoint { number, trigger, threads: at.threads, condition: at.condition };
        let entry = Entry { breakpoint, words, life, is_enabled: true, to_ignore: 0, hits: 0 };
        let description = entry.description();
        self.entries.push(entry);
        description
    }

    pub fn get(&mut self, number: u32) -> Result<&mut Entry> {
        let entry = self.entries.iter_mut().find(|entry| entry.breakpoint.number == number);
        entry.with_context(|| format!("there is no breakpoint {number}"))
    }

    /// Without numbers, all.
    pub fn chosen(&mut self, numbers: &[u32]) -> Result<impl Iterator<Item = &mut Entry>> {
        numbers.iter().try_for_each(|&number| self.get(number).map(drop))?;
        Ok(self.entries.iter_mut().filter(|entry| numbers.is_empty() || numbers.contains(&entry.breakpoint.number)))
    }

    pub fn delete(&mut self, numbers: &[u32]) -> Result<()> {
        let doomed: Vec<_> = self.chosen(numbers)?.map(|entry| entry.breakpoint.number).collect();
        self.entries.retain(|entry| !doomed.contains(&entry.breakpoint.number));
        Ok(())
    }

    /// What to tell the user, unless the hit is ignored.
    pub fn hit(&mut self, number: u32, remark: &str) -> Option<String> {
        let entry = self.get(number).ok()?;
        entry.hits += 1;
        if entry.to_ignore > 0 {
            entry.to_ignore -= 1;
            return None;
        }
        let title = if entry.life == Life::Hidden { String::new() } else { entry.title() };
        self.entries.retain(|entry| entry.breakpoint.number != number || entry.life == Life::Lasting);
        Some(Vec::from_iter([title.as_str(), remark].into_iter().filter(|part| !part.is_empty())).join(": "))
    }

    pub fn drop_hidden(&mut self) {
        self.entries.retain(|entry| entry.life != Life::Hidden);
    }

    pub fn plan(&self) -> Plan {
        let enabled = self.entries.iter().filter(|entry| entry.is_enabled);
        Plan { breakpoints: enabled.map(|entry| entry.breakpoint.clone()).collect(), is_interrupted: false }
    }

    pub fn table(&self) -> String {
        if self.entries.is_empty() {
            "none".into()
        } else {
            Vec::from_iter(self.entries.iter().map(Entry::description)).join("\n")
        }
    }

    /// A place is looked up only as kernels run, so a misspelt one cannot be refused.
    pub fn missed(&self) -> impl Iterator<Item = String> {
        let is_at_place = |entry: &&Entry| !matches!(entry.breakpoint.trigger, Trigger::Access { .. });
        let missed = self.entries.iter().filter(is_at_place).filter(|entry| entry.is_enabled && entry.hits == 0);
        missed.map(|entry| {
            let title =
                if entry.life == Life::Hidden { format!("The stop {}", entry.words) } else { entry.description() };
            format!(
                "{title} was never hit: no kernel that ran has code there, or no such thread came to it \
                 (host code is not debugged, and lines need -G, -lineinfo or a shader's -g)"
            )
        })
    }
}
