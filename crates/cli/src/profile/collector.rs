//! Gathers the records of all profiled processes.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::sync::Arc;

use warploom_chip::Chip;
use warploom_records::{Damaged, Event, Finished, LeftOut, Process, Reader, Record, short_name};
use warploom_report::{Builder, Launch, Origin, Table, progress_line};

use crate::terminal::Terminal;

/// A frame may have thousands of draws.
const DRAWS_WITH_A_LINE: usize = 100;

pub struct Collector<'a> {
    chip: &'a Chip,
    log: Reader,
    terminal: Terminal,
    /// In the order of their first launches.
    sources: Vec<Source>,
    by_writer: HashMap<u64, usize>,
    selected: usize,
    left_out: BTreeSet<LeftOut>,
    was_refused: bool,
    was_over_limit: bool,
    is_damaged: bool,
    has_untimed_draws: bool,
    /// With clears and resolves.
    draws: usize,
}

struct Source {
    process: Process,
    /// Each finished launch's number and its place in the log, from which it is read again at the end.
    finished: Vec<(u64, u64)>,
    /// The places of its listings, its copies and its pictures.
    others: Vec<u64>,
    has_launched: bool,
}

impl<'a> Collector<'a> {
    pub fn new(chip: &'a Chip, log: Reader, terminal: Terminal) -> Self {
        let (sources, by_writer, selected, left_out) = Default::default();
        Self {
            chip,
            log,
            terminal,
            sources,
            by_writer,
            selected,
            left_out,
            was_refused: false,
            was_over_limit: false,
            is_damaged: false,
            has_untimed_draws: false,
            draws: 0,
        }
    }

    pub fn processes(&self) -> impl Iterator<Item = &Process> {
        self.sources.iter().map(|source| &source.process)
    }

    /// Takes in the records that are there now. Those that come meanwhile must not keep a signal waiting.
    pub fn catch_up(&mut self) -> io::Result<()> {
        let end = self.log.length()?;
        while self.log.offset() < end {
            let offset = self.log.offset();
            match self.log.read()? {
                Some(Ok(record)) => self.take(record, offset),
                Some(Err(Damaged)) => self.is_damaged = true,
                None => break,
            }
        }
        Ok(())
    }

    fn take(&mut self, Record { writer, event }: Record, offset: u64) {
        let mut source = self.by_writer.get(&writer).map(|&index| &mut self.sources[index]);
        if let Some(source) = &mut source {
            source.has_launched |= !matches!(event, Event::Moved { .. });
        }
        match event {
            Event::Began(process) => {
                self.by_writer.insert(writer, self.sources.len());
                self.sources.push(Source { process, finished: Vec::new(), others: Vec::new(), has_launched: false });
            }
            Event::Selected => self.selected += 1,
            Event::Empty => self.selected = self.selected.saturating_sub(1),
            Event::LeftOut(reason) => _ = self.left_out.insert(reason),
            Event::Refused => self.was_refused = true,
            Event::OverLimit => self.was_over_limit = true,
            Event::CannotDraw => self.has_untimed_draws = true,
            Event::Progress { launch, symbol, progress } => {
                self.terminal.show_progress(&progress_line(launch, &short_name(&symbol), progress));
            }
            Event::Listed(..) | Event::Moved { .. } | Event::Pictured(_) => {
                source.into_iter().for_each(|source| source.others.push(offset))
            }
            Event::Finished(record) => {
                let Some(Source { process, finished, .. }) = source else { return self.is_damaged = true };
                let Finished { launch: number, profile, .. } = *record;
                finished.push((number, offset));
                self.draws += usize::from(profile.draw.is_some());
                if profile.draw.is_some() && self.draws > DRAWS_WITH_A_LINE {
                    if self.draws == DRAWS_WITH_A_LINE + 1 {
                        self.terminal.say("further draws get no line here; the report and the files have them all");
                    }
                    return;
                }
                let kernel = &short_name(&profile.symbol);
                self.terminal.say(Launch {
                    process: &process.name,
                    number,
                    kernel,
                    profile: &profile,
                    chip: self.chip,
                });
            }
        }
    }

    /// Says what is missing. Gives the gaps that nobody asked for, and whether the profile may count as a success.
    pub fn conclude(&mut self) -> (Vec<String>, bool) {
        let finished: usize = self.sources.iter().map(|source| source.finished.len()).sum();
        let terminal = &mut self.terminal;
        terminal.erase_progress();
        if self.has_untimed_draws {
            let chip = &self.chip.name;
            terminal.say(format!("draws ran but were not timed, since {chip} lacks `graphics` or `timing.graphics`"));
        }
        match (self.selected, self.left_out.last()) {
            (0, None) if !self.was_refused && !self.was_over_limit && !self.has_untimed_draws => {
                terminal.say("no kernel was launched, so nothing was timed")
            }
            (_, None) => {}
            (0, Some(LeftOut::ByName)) => terminal.say("no launch matched --kernel, so nothing was timed"),
            (0, Some(LeftOut::ByPlace)) => terminal.say("no launch came after --launch-skip, so nothing was timed"),
            (_, Some(_)) => terminal.say("the launches that were not selected took no simulated time"),
        }
        let (lost, chip) = (self.selected.saturating_sub(finished), &self.chip.name);
        let unfinished = (lost > 0).then(|| format!("{lost} of {} selected launches did not finish", self.selected));
        let failures = [
            self.was_refused.then(|| format!("{chip} could not run a kernel")),
            self.was_over_limit.then(|| format!("{chip} refused a launch")),
            self.is_damaged.then(|| "a record was cut off; is the temporary folder full?".into()),
        ];
        unfinished.iter().for_each(|gap| terminal.say(gap));
        failures.iter().flatten().for_each(|gap| terminal.say(format!("the profile is incomplete, since {gap}")));
        self.put_in_order();
        ([unfinished].into_iter().chain(failures).flatten().collect(), !self.was_refused && !self.is_damaged)
    }

    /// A process that only copies comes last, so that the others' names do not depend on whether copies are recorded.
    fn put_in_order(&mut self) {
        let (launching, others): (Vec<_>, _) = self.sources.drain(..).partition(|source| source.has_launched);
        self.sources = in_order(launching).into_iter().chain(in_order(others)).collect();
        let mut namesakes = HashMap::new();
        for Source { process: Process { name, .. }, finished, .. } in &mut self.sources {
            if let count @ 2.. = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                *name += &format!("#{count}");
            }
            finished.sort_unstable();
        }
    }

    pub fn fold_into(&mut self, builder: &mut Builder) -> io::Result<()> {
        for source in &self.sources {
            let (process, mut listings) = (builder.add_process(source.process.name.clone()), HashMap::new());
            for &offset in source.others.iter().chain(source.finished.iter().map(|(_, offset)| offset)) {
                match read_again(&mut self.log, offset)? {
                    Event::Listed(id, listing) => {
                        _ = listings.insert(id, builder.add_listing(Arc::unwrap_or_clone(listing)))
                    }
                    Event::Moved { stream, moved } => builder.add_copy(Origin { process, stream }, moved),
                    Event::Pictured(picture) => builder.add_picture(process, picture),
                    Event::Finished(record) => {
                        let Finished { launch: number, stream, listing, profile, detail } = *record;
                        let (name, kernel) = (&source.process.name, &short_name(&profile.symbol));
                        let launch = Launch { process: name, number, kernel, profile: &profile, chip: self.chip };
                        // Its listing can be lost only with a damaged record, of which the user has been told.
                        if let Some(&listing) = listings.get(&listing) {
                            builder.add_launch(Origin { process, stream }, launch, listing, detail);
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub fn write_table(&mut self, out: impl Write) -> io::Result<()> {
        let mut table = if self.draws > 0 { Table::with_draws(out) } else { Table::new(out) }?;
        for Source { process: Process { name: process, .. }, finished, .. } in &self.sources {
            for &(number, offset) in finished {
                if let Event::Finished(record) = read_again(&mut self.log, offset)? {
                    let (kernel, profile) = (&short_name(&record.profile.symbol), &record.profile);
                    table.add(&Launch { process, number, kernel, profile, chip: self.chip })?;
                }
            }
        }
        table.finish()
    }
}

fn read_again(log: &mut Reader, offset: u64) -> io::Result<Event> {
    log.go_to(offset)?;
    let record = log.read()?.and_then(Result::ok);
    record.map(|record| record.event).ok_or_else(|| io::Error::other("the launches' records have been changed"))
}

/// Processes that run side by side race to their first launch. So one parent's children change places among
/// themselves, into the order in which it started them.
fn in_order(sources: Vec<Source>) -> Vec<Source> {
    let parents: Vec<_> = sources.iter().map(|source| source.process.parent).collect();
    let mut families: HashMap<_, Vec<_>> = HashMap::new();
    sources.into_iter().for_each(|source| families.entry(source.process.parent).or_default().push(source));
    for children in families.values_mut() {
        children.sort_by_key(|child| (child.process.birth, child.process.id));
        children.reverse();
    }
    parents.iter().filter_map(|parent| families.get_mut(parent)?.pop()).collect()
}
