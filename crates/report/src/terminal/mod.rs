//! The report as text.

mod draw;
mod layout;
mod rows;

pub(crate) use draw::{shader_row, what};
pub use layout::Layout;
pub(crate) use layout::{BAD, BOLD, GOOD, Text};
pub(crate) use rows::{heading, rows, saving, versus_rows};

use warploom_ir::Language;

use crate::Saved;
use crate::analysis::{Analysis, Basis, Place, Share};
use crate::words::{LONGEST_NAME, counted, duration, percent, printable, ratio, shortened};
use layout::{DIM, NOTABLE};

/// The others get a line each, unless they are asked for by name.
const KERNELS_IN_FULL: usize = 12;
/// Past so many, draws get no line.
const DRAWS_IN_BRIEF: usize = 40;
const HOT_LINES: usize = 3;
const FINDINGS: usize = 3;

impl Saved {
    /// Empty if nothing was timed. `only` picks kernels by their symbols.
    pub fn report(&self, layout: Layout, only: Option<&dyn Fn(&str) -> bool>) -> String {
        let is_shown = |analysis: &Analysis| only.is_none_or(|only| only(&analysis.kernel.sum.symbol));
        let shown: Vec<_> = self.analyses().into_iter().filter(is_shown).collect();
        if shown.is_empty() {
            return String::new();
        }
        let mut by_time: Vec<_> = (0..shown.len()).collect();
        by_time.sort_by_key(|&place| std::cmp::Reverse(shown[place].kernel.sum.cycles));
        let (in_full, brief) =
            by_time.split_at_mut(if only.is_some() { shown.len() } else { KERNELS_IN_FULL.min(shown.len()) });
        in_full.sort_unstable();

        let (mut text, total) = (Text::new(layout), self.kernel_nanoseconds());
        let launches = self.kernels.iter().fold(0u64, |sum, kernel| sum.saturating_add(kernel.launches));
        let chip = format!("{} ({})", printable(&self.chip.name), printable(&self.chip.product));
        text.paragraph(BOLD, &format!("{} on {chip}: {}", counted(launches, "launch"), duration(total)));
        in_full.iter().for_each(|&place| self.describe(&shown[place], &mut text));
        if !brief.is_empty() {
            text.gap();
            let what = if self.has_draws() { "launches" } else { "kernels" };
            text.paragraph(
                BOLD,
                &format!("Shorter {what}, which `warploom report --kernel` shows in full from a saved profile"),
            );
            let (listed, rest): (Vec<_>, _) = (brief.iter().map(|&place| &shown[place]).enumerate())
                .partition(|(rank, analysis)| *rank < DRAWS_IN_BRIEF || analysis.draw.is_none());
            for (_, analysis) in listed {
                let (name, launches) = (shortened(analysis.name, LONGEST_NAME), counted(analysis.launches, "launch"));
                text.row(&duration(analysis.nanoseconds), &format!("{name}, {launches}. {}", analysis.bottleneck));
            }
            if !rest.is_empty() {
                let draws = rest.iter().fold(0u64, |sum, (_, it)| sum.saturating_add(it.launches));
                text.row(&duration(rest.iter().map(|(_, it)| it.nanoseconds).sum()), &counted(draws, "other draw"));
            }
        }
        if let Some(rows) = versus_rows(self) {
            text.gap();
            text.paragraph(BOLD, "CPU or GPU?");
            rows.iter().for_each(|(label, value)| text.row(label, value));
        }
        let notes = notes(&shown);
        if !notes.is_empty() {
            text.gap();
            notes.iter().for_each(|note| text.paragraph(DIM, note));
        }
        text.finish()
    }

    fn describe(&self, analysis: &Analysis, text: &mut Text) {
        text.gap();
        text.paragraph(BOLD, &format!("{} {}", shortened(analysis.name, LONGEST_NAME), heading(self, analysis.kernel)));
        let share = ratio(analysis.nanoseconds, self.kernel_nanoseconds());
        for (label, value) in rows(self, analysis, share) {
            text.styled_row(label, if label == "Bottleneck" { NOTABLE } else { Default::default() }, &value);
        }
        if let Some(draw) = &analysis.draw {
            for shader in &draw.shaders {
                let (label, value) = shader_row(shader);
                text.row(label, &value);
                hot_lines("", &shader.hot_lines, text);
            }
            if !draw.advice.is_empty() {
                text.row("To go on", &draw.advice.join(" "));
            }
            return;
        }
        hot_lines("Hot lines", &analysis.hot_lines, text);
        for (place, finding) in analysis.findings.iter().take(FINDINGS).enumerate() {
            let title = format!("{}{}: {}", finding.cause, finding.at(), saving(finding));
            text.styled_row(&format!("Finding {}", place + 1), NOTABLE, &title);
            text.row("", &format!("{} {}", finding.evidence, finding.advice));
        }
        if analysis.findings.is_empty() {
            text.styled_row("Findings", GOOD, "none");
        }
        analysis.remedy.as_ref().inspect(|remedy| text.row("To go on", remedy));
    }
}

fn hot_lines(label: &str, lines: &[Share<Place>], text: &mut Text) {
    for (place, line) in lines.iter().take(HOT_LINES).filter(|line| line.share >= 0.05).enumerate() {
        let value = format!("{:>4} {}  {}", percent(line.share), line.name, printable(line.of.text));
        text.cut_row(if place == 0 { label } else { "" }, &value);
    }
}

fn notes(shown: &[Analysis]) -> Vec<&'static str> {
    let is_unmeasured =
        |it: &Analysis| it.kernel.sum.what_if.is_none() && it.findings.iter().any(|it| it.basis == Basis::Estimated);
    let lacks_lines = |language| {
        let is_bare = |place: &Place| place.file.is_none() && Language::of_line(place.text) == language;
        shown.iter().any(|it| !it.hot_lines.is_empty() && it.hot_lines.iter().all(|line| is_bare(&line.of)))
    };
    let notes = [
        (
            shown.iter().any(is_unmeasured),
            "Savings are rough estimates. `profile --what-if` measures them, by simulating without each cost.",
        ),
        (
            shown.iter().any(|it| it.kernel.sum.timed_blocks.is_some()),
            "Sampled figures are extrapolated from the blocks and launches that were timed.",
        ),
        (
            shown.iter().any(|it| it.draw.is_some() && it.kernel.sum.what_if.is_some()),
            "--what-if does not apply to draws. To try another chip's rate, use --set.",
        ),
        (lacks_lines(Language::Ptx), "For source lines in place of PTX lines, compile with -lineinfo."),
        (
            lacks_lines(Language::Spirv),
            "SPIR-V lines are shown where a shader came without source lines; most compilers keep those with -g.",
        ),
    ];
    notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note).collect()
}
