//! `warploom profile`, and the commands that read what it saves.

mod collector;
mod outputs;
mod saved;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use warploom_chip::cpu::Cpu;
use warploom_records::{FOLDER_VARIABLE, Request, Selection};
use warploom_report::Builder;
use warploom_timing::Wishes;

use crate::arguments::{CacheControl, Profile, Timing};
use crate::child::{self, Child};
use crate::launch;
use crate::terminal::Terminal;
use collector::Collector;
use outputs::Outputs;
pub use saved::{Compare, Report, compare, report};

pub fn profile(options: Profile) -> Result<ExitCode> {
    options.timing.check()?;
    let chip = options.target.chip()?;
    let cpu = options.cpu.as_deref().map(Cpu::load).transpose()?.or_else(|| options.versus_cpu.then(Cpu::default));
    let program = Path::new(&options.target.command[0]);
    let mut outputs = Outputs::check(&options.files, options.json.as_deref(), Some(program))?;
    let keeps_launches = outputs.need_launches() || cpu.is_some();
    let mut command = launch::target(&options.target, &chip)?;

    let terminal = Terminal::new();
    let Timing { kernel, launch_skip, launch_count, cache_control, sample } = options.timing;
    let request = Request {
        chip: chip.to_toml(),
        selection: Selection { kernel, skip: launch_skip, count: launch_count },
        wishes: Wishes {
            cold_caches: cache_control == CacheControl::All,
            timelines: outputs.need_launches(),
            what_if: options.what_if,
            sample,
            cpu: cpu.clone(),
        },
        copies: keeps_launches,
        progress: terminal.shows_progress(),
    };
    let (log, _folder) = child::prepare_folder(&mut command, FOLDER_VARIABLE, |folder| request.save(folder))?;

    let mut collector = Collector::new(&chip, log, terminal);
    let mut child = Child::spawn(command)?;
    let status = loop {
        let ended = child.wait_briefly(collector.processes())?;
        collector.catch_up().context("cannot read the launches' records")?;
        if let Some(status) = ended {
            break status;
        }
    };
    let (mut gaps, is_complete) = collector.conclude();
    let is_complete = is_complete && (gaps.is_empty() || !options.strict);
    gaps.extend((status != 0).then(|| format!("the command ended with status {status}")));

    let words = options.target.command.iter().map(|word| word.to_string_lossy().into()).collect();
    let mut builder = Builder::new(words, chip.clone(), cpu, keeps_launches);
    collector.fold_into(&mut builder).context("cannot read the launches' records")?;
    let saved = builder.finish(gaps);
    Terminal::new().show_report(|layout| saved.report(layout, None));
    launch::warn_of_newer_sources(saved.source_files(), program);
    let table = outputs.table.take().map_or(Ok(()), |file| file.write(|out| collector.write_table(out)));
    table.and(outputs.write(&saved))?;
    Ok(if status == 0 && !is_complete { ExitCode::FAILURE } else { status.into() })
}
