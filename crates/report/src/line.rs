//! What a terminal is told of a launch.

use std::fmt;

use warploom_timing::profile::Progress;

use crate::Launch;
use crate::analysis::{Limit, stage_name};
use crate::terminal::what;
use crate::words::{LONGEST_NAME, duration, printable, shortened, size};

const LONGEST_NAME_IN_PROGRESS: usize = 20;

impl fmt::Display for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { process, number, kernel, profile, chip } = *self;
        write!(f, "{} launch {number}: {}", printable(process), shortened(kernel, LONGEST_NAME))?;
        match &profile.draw {
            Some(draw) => write!(f, " ({}) ", what(draw))?,
            None => write!(f, " <<<{}, {}>>> ", size(profile.grid), size(profile.block))?,
        }
        write!(f, "{} cycles, {} on {}", profile.cycles, duration(self.nanoseconds()), chip.name)?;
        match self.drawing().map(|drawing| drawing.limit()) {
            Some(Limit::Busy(stage, _) | Limit::Waiting(stage, _)) => write!(f, ", bound by {}", stage_name(stage))?,
            Some(Limit::Latency(stage, _)) => write!(f, ", bound by latency, then by {}", stage_name(stage))?,
            None => {}
        }
        match profile.timed_blocks {
            None => Ok(()),
            Some(0) => write!(f, " (sampled: as an earlier launch)"),
            Some(timed) => write!(f, " (sampled: {timed} of {} blocks timed)", profile.block_count()),
        }
    }
}

pub fn progress_line(number: u64, kernel: &str, progress: Progress) -> String {
    let Progress { finished_blocks, blocks, cycles, again } = progress;
    let kernel = shortened(kernel, LONGEST_NAME_IN_PROGRESS);
    let again = if again { " again" } else { "" };
    let done =
        if blocks == 0 { format!("{finished_blocks} packets") } else { format!("{finished_blocks}/{blocks} blocks") };
    format!("launch {number}{again}: {kernel}, {done}, {cycles} cycles")
}
