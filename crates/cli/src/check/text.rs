//! A bug as a compiler would show it.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use warploom_ir::Language;
use warploom_report::{Layout, counted, printable};

use super::bug::{Bug, Location, Part};
use super::source::{Sources, shortened};

const MOST_CALLERS: usize = 6;

/// A template's arguments can fill a screen.
const LONGEST_LABEL: usize = 200;

pub fn render(bug: &Bug, sources: &mut Sources, layout: Layout) -> String {
    let mut groups = Vec::new();
    for (index, part) in bug.parts.iter().enumerate() {
        let mut words = printable(&part.words());
        if let Some((end, _)) = words.char_indices().nth(LONGEST_LABEL) {
            words.replace_range(end.., "...");
        }
        groups.push(if index == 0 {
            let title = Level::ERROR.primary_title(printable(&bug.message)).id(bug.kind.to_string());
            with_excerpt(Group::with_title(title), part, Some(words), sources)
        } else {
            with_excerpt(Group::with_title(Level::NOTE.secondary_title(words)), part, None, sources)
        });
    }
    let lacks = |is_bare: fn(&Location) -> bool| bug.parts.iter().any(|part| is_bare(&part.location));
    let remarks = [
        (bug.count > 1).then(|| Level::NOTE.message(format!("it happened {}", counted(bug.count, "time")))),
        bug.parts.iter().find_map(|part| {
            let Location::Ptx { text, .. } = &part.location else { return None };
            Some(Level::NOTE.message(Language::of_line(text).hint_for_lines()))
        }),
        lacks(|it| matches!(it, Location::Code(_)))
            .then(|| Level::NOTE.message("compile with -g to see the host's source lines")),
        Some(Level::HELP.message(&bug.hint)),
    ];
    let last = groups.pop().map(|last| last.elements(remarks.into_iter().flatten()));
    groups.extend(last);
    let renderer = if layout.has_colour { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(layout.width.unwrap_or(0).max(120)).render(&groups) + "\n"
}

fn with_excerpt<'a>(group: Group<'a>, part: &Part, label: Option<String>, sources: &mut Sources) -> Group<'a> {
    let excerpt = match &part.location {
        Location::Source { file, line } => {
            sources.line(file, *line).map(|text| (shortened(file), *line, text.to_owned()))
        }
        Location::Ptx { line, text } => Some((Language::of_line(text).name().into(), *line, text.clone())),
        Location::Code(_) => None,
    };
    let group = match excerpt.filter(|(.., text)| !text.trim().is_empty()) {
        Some((file, line, text)) => {
            let code = text.len() - text.trim_start().len()..text.trim_end().len();
            let mark = if label.is_some() { AnnotationKind::Primary } else { AnnotationKind::Context };
            let snippet = Snippet::source(text).path(printable(&file)).line_start(line as usize);
            group
                .element(snippet.annotation(mark.span(code)))
                .elements(label.map(|label| Level::NOTE.no_name().message(label)))
        }
        None => group
            .element(Origin::path(part.location.to_string()))
            .elements(label.map(|label| Level::NOTE.no_name().message(label))),
    };
    let callers = part.callers.iter().take(MOST_CALLERS);
    group.elements(callers.map(|caller| Level::NOTE.no_name().message(format!("called from {caller}"))))
}
