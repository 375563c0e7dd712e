//! `warploom sweep`.

mod attempt;
mod folder;
mod grid;
mod interruption;
mod job;
mod local;
mod options;
mod plots;
mod results;
mod slot;
mod slurm;
mod tables;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::destination::Destination;
use folder::{Folder, LAUNCHES, PLOTS, POINTS, SUMMARY, State};
use grid::Grid;
use interruption::Interruption;
use job::Job;
use local::Local;
use options::Executor;
pub use options::Options;
use results::Outcome;
use slot::{LOG, Slot};
use slurm::Slurm;
pub use slurm::{TASK_VERB, task};
use tables::Results;

pub fn sweep(options: Options) -> Result<ExitCode> {
    options.timing.check()?;
    let grid = Grid::new(&options.gpu, &options.set)?;
    match options.executor {
        Executor::Slurm => slurm::check_installed()?,
        Executor::Local => ensure!(options.sbatch.is_empty(), "--sbatch has no use without --executor slurm"),
    }
    let job = Job::new(&options, &grid)?;
    let (folder, earlier) = Folder::open(&options.output)?;
    let copy = options.csv.as_deref().map(Destination::check).transpose()?;

    let stop = Interruption::watch()?;
    let mut state = resume(job, &grid, &folder, earlier, &options, &stop)?;
    if let Some(status) = stop.exit_status() {
        return Ok(status.into());
    }
    let slots: Vec<_> = state.points.iter().map(|name| Slot::new(&folder, name)).collect();
    state.has_tasks = options.executor == Executor::Slurm;
    folder.save(&state)?;
    run(&options, &grid, &slots, &state.job, &folder, &stop)?;
    state.outputs = grid::without_repeats([state.outputs, state.job.new_files()].concat());
    // Cancelled tasks take a while to end.
    state.has_tasks &= stop.has_come();
    state.is_running = false;
    folder.save(&state)?;

    let results = Results::read(&grid, &slots, &options.metric);
    Destination::check(&folder.name.join(SUMMARY))?.write(|out| results.write_summary(out))?;
    for destination in [Destination::check(&folder.name.join(LAUNCHES))?].into_iter().chain(copy) {
        destination.write(|out| results.write_launches(out))?;
    }
    let plots = plots::write(&results, &folder.name.join(PLOTS))?;
    let is_stdout_taken = options.csv.is_some_and(|csv| csv.as_os_str() == "/dev/stdout");
    if !is_stdout_taken {
        crate::print(results.for_terminal())?;
    }
    let is_complete = conclude(&results, &folder, plots);
    Ok(stop.exit_status().unwrap_or(u8::from(!is_complete)).into())
}

/// The state of this sweep, once nothing of the earlier one is running.
fn resume(
    mut job: Job,
    grid: &Grid,
    folder: &Folder,
    earlier: Option<State>,
    options: &Options,
    stop: &Interruption,
) -> Result<State> {
    let same_command = earlier.as_ref().filter(|earlier| job.is_same_command(&earlier.job));
    let outputs = same_command.map_or(Vec::new(), |earlier| {
        let unrecorded = if earlier.is_running { earlier.job.new_files() } else { Vec::new() };
        grid::without_repeats([earlier.outputs.clone(), unrecorded].concat())
    });
    job.forget(&outputs);
    let points: Vec<_> = grid.points.iter().map(|point| Slot::name_for(&job, &point.chip)).collect();
    let (earlier, mut is_continued) = (earlier.as_ref(), false);
    if let Some(earlier) = earlier.filter(|_| !options.fresh) {
        if let Some(difference) = job.difference_from(&earlier.job) {
            say(format!("the last results in {} {difference}, and are not used", folder.name.display()));
        }
        for file in &outputs {
            say(format!("{} appeared during a sweep, so it is taken for the command's output", file.shown()));
        }
        let wanted: HashSet<_> = points.iter().collect();
        is_continued = earlier.points.iter().all(|name| wanted.contains(name));
    }
    if options.executor == Executor::Slurm || earlier.is_some_and(|earlier| earlier.has_tasks) {
        Slurm::new(folder, stop).settle(is_continued)?;
    }
    Ok(State::new(job, points, outputs))
}

/// Runs the points that have no result. Two that come to the same chip run once.
fn run(options: &Options, grid: &Grid, slots: &[Slot], job: &Job, folder: &Folder, stop: &Interruption) -> Result<()> {
    let (mut pending, mut labels) = (Vec::new(), HashMap::new());
    for (point, slot) in grid.points.iter().zip(slots) {
        let is_new = labels.insert(&slot.0, grid.label(&point.place, |_| true)).is_none();
        if is_new && (options.fresh || slot.launches().is_none()) {
            slot.prepare(job, &point.chip)?;
            pending.push(slot.clone());
        }
    }
    let (total, mut finished) = (labels.len(), labels.len() - pending.len());
    if finished > 0 {
        say(format!("{finished} of {total} points have results already, which --fresh would replace"));
    }
    let ended = |slot: &Slot| {
        finished += 1;
        say(format!(
            "[{finished}/{total}] {}: {}",
            labels[&slot.0],
            if slot.table().exists() { "ok" } else { "failed" }
        ));
    };
    match options.executor {
        _ if pending.is_empty() => Ok(()),
        Executor::Local => Local { jobs: options.jobs, threads: options.threads }.run(job, &pending, stop, ended),
        Executor::Slurm => Slurm::new(folder, stop).run(options, &pending, ended),
    }
}

/// Says what is missing and where the rest is, and gives whether every point has a result.
fn conclude(results: &Results, folder: &Folder, plots: usize) -> bool {
    for ((point, outcome), slot) in results.points().zip(results.slots) {
        let Some(cause) = outcome.cause() else { continue };
        let (label, log) =
            (results.grid.label(&point.place, |_| true), folder.name.join(POINTS).join(slot.name()).join(LOG));
        let place = if log.exists() { format!("\n  its log is {}", log.display()) } else { String::new() };
        say(format!("{label} failed: {cause}{place}"));
    }
    let count = |is_such: fn(&&Outcome) -> bool| results.outcomes.iter().filter(is_such).count();
    let failed = count(|outcome| matches!(outcome, Outcome::Failed { .. }));
    let unfinished = count(|outcome| matches!(outcome, Outcome::Unfinished));
    let empty = count(|outcome| matches!(outcome, Outcome::Done { launches: 0, .. }));
    for (count, words) in [
        (empty, "timed no launch; their logs say why"),
        (failed, "failed; the same command tries them again"),
        (unfinished, "did not finish; the same command resumes the sweep"),
    ] {
        if count > 0 {
            say(format!("{count} of {} points {words}", results.outcomes.len()));
        }
    }
    let plots = if plots == 0 { String::new() } else { format!(", and {plots} plots in {PLOTS}/") };
    say(format!("{} has {SUMMARY} and {LAUNCHES}{plots}", folder.name.display()));
    failed + unfinished == 0
}

/// A closed stream must not cost the results.
fn say(line: impl fmt::Display) {
    _ = writeln!(io::stderr(), "warploom: {line}");
}
