//! The debugger's commands, with gdb's names.

use anyhow::{Context, Result, anyhow, bail, ensure};
use warploom_debug::{Format, Motion, Question, Threads, Trigger, check_syntax};
use warploom_report::printable;

/// A word stands for the first of these that starts with it.
const NAMES: [&str; 37] = [
    "run",
    "continue",
    "step",
    "next",
    "break",
    "delete",
    "frame",
    "info",
    "list",
    "print",
    "quit",
    "help",
    "x",
    "up",
    "kill",
    "thread",
    "watch",
    "advance",
    "awatch",
    "backtrace",
    "catch",
    "condition",
    "display",
    "disable",
    "disassemble",
    "down",
    "enable",
    "exit",
    "finish",
    "ignore",
    "lane",
    "lanes",
    "rwatch",
    "start",
    "stepi",
    "tbreak",
    "undisplay",
];
const ALIASES: [(&str, &str); 8] = [
    ("bt", "backtrace"),
    ("dis", "disable"),
    ("where", "backtrace"),
    ("si", "stepi"),
    ("ni", "stepi"),
    ("nexti", "stepi"),
    ("until", "advance"),
    ("cuda", "thread"),
];
const TOPICS: [&str; 8] =
    ["breakpoints", "locals", "args", "registers", "all-registers", "warps", "threads", "watchpoints"];

#[derive(Debug, PartialEq)]
pub enum Command {
    Run,
    Start,
    Go(Motion, u32),
    Advance(Where),
    Break {
        at: Where,
        is_temporary: bool,
    },
    /// The place's text is the expression.
    Watch {
        at: Where,
        reads: bool,
        writes: bool,
    },
    /// Without numbers, all.
    Delete(Vec<u32>),
    Enable(Vec<u32>, bool),
    Ignore(u32, u32),
    Condition(u32, Option<String>),
    Breakpoints,
    Ask(Question),
    Display(Option<Format>, String),
    Undisplay,
    List(Option<u32>),
    Help,
    Kill,
    Quit,
}

#[derive(Debug, Default, PartialEq)]
pub struct Where {
    pub place: String,
    /// For `catch`, which has no place.
    pub is_any_launch: bool,
    pub threads: Threads,
    pub condition: Option<String>,
}

impl Command {
    pub fn parse(line: &str) -> Result<Self> {
        let line = line.trim();
        let (word, rest) = line.split_at(line.find(|letter: char| !letter.is_alphabetic()).unwrap_or(line.len()));
        let (word, rest) = (word.to_lowercase(), rest.trim());
        let alias = ALIASES.iter().find(|(alias, _)| *alias == word).map(|(_, name)| *name);
        let name = alias.or_else(|| completed(&word, &NAMES));
        ensure!(word != "set", "there is no `set`: values cannot be changed, and there are no settings");
        let name = name.with_context(|| format!("`{}` is not a command; `help` lists them", printable(line)))?;
        let bare =
            |command| if rest.is_empty() { Ok(command) } else { Err(anyhow!("`{name}` takes nothing after it")) };
        let count = || if rest.is_empty() { Ok(1) } else { number(rest) };
        let numbers = || rest.split([' ', ',']).filter(|word| !word.is_empty()).map(number).collect::<Result<Vec<_>>>();
        let (first, others) =
            rest.split_once(char::is_whitespace).map_or((rest, ""), |(first, others)| (first, others.trim()));
        Ok(match name {
            "run" if !rest.is_empty() => {
                bail!("the program's arguments and redirections go on warploom's command line")
            }
            "run" => Self::Run,
            "start" => bare(Self::Start)?,
            "continue" => Self::Go(Motion::Continue, count()?),
            "step" => Self::Go(Motion::Step, count()?),
            "next" => Self::Go(Motion::Next, count()?),
            "stepi" => Self::Go(Motion::Instruction, count()?),
            "finish" => bare(Self::Go(Motion::Finish, 1))?,
            "advance" if rest.is_empty() => bail!("`advance` needs a line, a function or a thread"),
            "advance" => Self::Advance(Where::parse(rest)?),
            "break" | "tbreak" => Self::Break { at: Where::parse(rest)?, is_temporary: name == "tbreak" },
            "catch" => {
                ensure!(first.eq_ignore_ascii_case("launch"), "there is only `catch launch`");
                Self::Break { at: Where { is_any_launch: true, ..Where::parse(others)? }, is_temporary: false }
            }
            "watch" | "rwatch" | "awatch" => {
                let at = Where::parse(rest.strip_prefix("-l ").unwrap_or(rest))?;
                expression(&at.place)?;
                Self::Watch { at, reads: name != "watch", writes: name != "rwatch" }
            }
            "delete" => Self::Delete(numbers()?),
            "disable" | "enable" => Self::Enable(numbers()?, name == "enable"),
            "ignore" => Self::Ignore(number(first)?, number(others)?),
            "condition" => {
                Self::Condition(number(first)?, (!others.is_empty()).then(|| expression(others)).transpose()?)
            }
            "info" => info(first, others)?,
            "print" | "lanes" | "display" | "x" => look(name, rest)?,
            "undisplay" => bare(Self::Undisplay)?,
            "backtrace" => bare(Self::Ask(Question::Backtrace))?,
            "disassemble" => bare(Self::Ask(Question::Disassemble))?,
            "frame" | "thread" | "lane" if rest.is_empty() => Self::Ask(Question::Up(0)),
            "frame" => Self::Ask(Question::Frame(number(rest)? as usize)),
            "up" => Self::Ask(Question::Up(count()? as isize)),
            "down" => Self::Ask(Question::Up(-(count()? as isize))),
            "lane" => Self::Ask(Question::Lane(number(rest)?)),
            "thread" => {
                let at = Where::parse(&if rest.starts_with(char::is_alphabetic) {
                    rest.into()
                } else {
                    format!("thread {rest}")
                })?;
                ensure!(at.place.is_empty() && at.condition.is_none(), "write it like `thread 3,1 block 2`");
                Self::Ask(Question::Thread(at.threads))
            }
            "list" => Self::List((!rest.is_empty()).then(|| number(rest)).transpose()?),
            "help" => Self::Help,
            "kill" => bare(Self::Kill)?,
            _ => bare(Self::Quit)?,
        })
    }

    /// At an empty line.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::Go(..) | Self::List(None))
    }
}

fn completed(word: &str, names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| !word.is_empty() && name.starts_with(word))
}

fn number(text: &str) -> Result<u32> {
    text.trim().parse().map_err(|_| anyhow!("a whole number is needed, not `{}`", printable(text)))
}

fn expression(text: &str) -> Result<String> {
    check_syntax(text).map(|()| text.trim().into()).map_err(|problem| anyhow!(printable(&problem)))
}

fn info(topic: &str, names: &str) -> Result<Command> {
    Ok(Command::Ask(match completed(&topic.to_lowercase(), &TOPICS) {
        Some("breakpoints" | "watchpoints") => return Ok(Command::Breakpoints),
        Some("locals") => Question::Locals,
        Some("args") => Question::Arguments,
        Some("registers") => Question::Registers(names.split_whitespace().map(String::from).collect()),
        Some("all-registers") => Question::AllRegisters,
        Some(_) => Question::Warps,
        None => bail!("`info` takes one of {}", TOPICS.join(", ")),
    }))
}

/// `rest` is like "/4xw p".
fn look(name: &str, rest: &str) -> Result<Command> {
    let (letters, text) = match rest.strip_prefix('/') {
        Some(rest) => rest.split_at(rest.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(rest.len())),
        None => ("", rest),
    };
    let (digits, letters) =
        letters.split_at(if name == "x" { letters.find(char::is_alphabetic).unwrap_or(letters.len()) } else { 0 });
    let (mut format, mut unit) = (None, None);
    for letter in letters.to_lowercase().chars() {
        match (letter, "bhwg".find(letter).filter(|_| name == "x")) {
            (_, Some(index)) => unit = Some(1 << index),
            ('d', _) => format = Some(Format::Signed),
            ('u', _) => format = Some(Format::Unsigned),
            ('x' | 'a', _) => format = Some(Format::Hexadecimal),
            ('t', _) => format = Some(Format::Binary),
            ('f', _) => format = Some(Format::Float),
            ('c', _) => format = Some(Format::Character),
            _ => bail!("`{letter}` is not a format; there are d, u, x, t, f and c"),
        }
    }
    let text = expression(text)?;
    Ok(match name {
        "print" => Command::Ask(Question::Print(format, text)),
        "lanes" => Command::Ask(Question::Lanes(format, text)),
        "display" => Command::Display(format, text),
        _ => {
            let count = if digits.is_empty() { 1 } else { number(digits)?.into() };
            Command::Ask(Question::Examine { count, format, unit, address: text })
        }
    })
}

/// What stands before and after the last word that is this one.
fn around<'a>(text: &'a str, keyword: &str) -> Option<(&'a str, &'a str)> {
    let is_word = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + keyword.len()..]);
        (at == 0 || before.ends_with(char::is_whitespace)) && after.starts_with([' ', '\t', '('])
    };
    let at = text.to_ascii_lowercase().rmatch_indices(keyword).map(|(at, _)| at).find(is_word)?;
    Some((text[..at].trim(), text[at + keyword.len()..].trim()))
}

fn point<const AXES: usize>(text: &str) -> Result<[u32; AXES]> {
    let numbers = text.trim_matches(['(', ')']).split(',').map(number).collect::<Result<Vec<_>>>()?;
    ensure!(
        numbers.len() <= AXES,
        "`{}` has more than {} coordinates",
        printable(text),
        if AXES == 2 { "two" } else { "three" }
    );
    Ok(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0)))
}

impl Where {
    fn parse(text: &str) -> Result<Self> {
        let (mut text, condition) = around(text, "if").map_or((text, None), |(before, after)| (before, Some(after)));
        let mut threads = Threads::default();
        let last = |text| {
            // A shader's words are also common names of variables.
            let is_meant = |word: &str, after: &str| {
                matches!(word, "block" | "thread") || after.starts_with(|it: char| it.is_ascii_digit() || it == '(')
            };
            ["block", "thread", "pixel", "vertex", "instance", "patch"]
                .into_iter()
                .filter_map(|word| Some((word, around(text, word).filter(|(_, after)| is_meant(word, after))?)))
                .max_by_key(|(_, parts)| parts.0.len())
        };
        while let Some((word, (before, after))) = last(text) {
            match word {
                "block" => threads.block = Some(point(after)?),
                "thread" => threads.thread = Some(point(after)?),
                "pixel" => threads.pixel = Some(point(after)?),
                "vertex" => threads.vertex = Some(number(after)?),
                "instance" => threads.instance = Some(number(after)?),
                _ => threads.patch = Some(number(after)?),
            }
            text = before;
        }
        Ok(Self {
            place: text.into(),
            is_any_launch: false,
            threads,
            condition: condition.map(expression).transpose()?,
        })
    }

    /// `None` if no place is given. A bare line is one of `default_file`.
    pub fn trigger(&self, default_file: Option<&str>) -> Result<Option<Trigger>> {
        let unquoted = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
        let place = unquoted(&self.place);
        Ok(Some(match place.rsplit_once(':').filter(|(file, _)| !file.ends_with(':')) {
            _ if self.is_any_launch => Trigger::Launch,
            _ if place.is_empty() => return Ok(None),
            Some((file, line)) => {
                Trigger::Line { file: Some(unquoted(file).trim_start_matches("./").into()), line: number(line)? }
            }
            None if place.starts_with('*') => Trigger::InputLine(number(&place[1..])?),
            None if place.starts_with(|letter: char| letter.is_ascii_digit()) => {
                Trigger::Line { file: default_file.map(String::from), line: number(&place)? }
            }
            None if place.ends_with("operator()") => Trigger::Function(place),
            None if place.starts_with(['+', '-']) => bail!("give the line's own number, not its distance"),
            None => Trigger::Function(place.trim_end_matches("()").into()),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gdbs_short_forms_are_the_full_commands() {
        for (short, full) in [
            ("c", "continue"),
            ("s 2", "step 2"),
            ("n", "next"),
            ("b 3", "break 3"),
            ("tb k", "tbreak k"),
            ("d 1", "delete 1"),
            ("i r", "info registers"),
            ("i b", "info breakpoints"),
            ("p/x t", "print /x t"),
            ("dis 1", "disable 1"),
            ("fin", "finish"),
            ("disas", "disassemble"),
            ("BT", "backtrace"),
            ("l", "list"),
            ("cuda block 1 thread 2", "thread (2, 0, 0) block 1,0"),
        ] {
            assert_eq!(Command::parse(short).unwrap(), Command::parse(full).unwrap());
        }
    }

    #[test]
    fn a_shaders_words_choose_invocations_and_may_still_be_names() {
        let at = Where::parse("scene.vertex vertex 7 instance 2").unwrap();
        assert_eq!((at.place.as_str(), at.threads.vertex, at.threads.instance), ("scene.vertex", Some(7), Some(2)));
        let at = Where::parse("pixel [1] pixel (3, 4)").unwrap();
        assert_eq!((at.place.as_str(), at.threads.pixel), ("pixel [1]", Some([3, 4])));
        assert!(Where::parse("5 pixel 1,2,3").unwrap_err().to_string().contains("more than two"));
    }

    #[test]
    fn a_place_may_have_spaces_threads_and_a_condition() {
        let at = Where::parse("my kernels/thread.cu:12 block (1,2) thread 3 if block == 4").unwrap();
        assert_eq!(
            at.trigger(None).unwrap(),
            Some(Trigger::Line { file: Some("my kernels/thread.cu".into()), line: 12 })
        );
        assert_eq!(at.threads, Threads { block: Some([1, 2, 0]), thread: Some([3, 0, 0]), ..Threads::default() });
        assert_eq!(at.condition.as_deref(), Some("block == 4"));
        assert_eq!(
            Where::parse("ns::k<4>").unwrap().trigger(None).unwrap(),
            Some(Trigger::Function("ns::k<4>".into()))
        );
    }
}
