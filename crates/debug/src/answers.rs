//! What a stopped warp is asked.

use std::fmt::Write;

use warploom_check::{Place, Thread};
use warploom_engine::observe::{self, each};
use warploom_ir::Space;
use warploom_ir::source::{Role, SourceVariable};

use crate::expression::{Expression, Result, Value};
use crate::view::{View, abridged};
use crate::{Format, Question, Reply, Threads, Watched};

const LATEST_REGISTERS: usize = 6;
const MOST_LEVELS: usize = 200;
const MOST_UNITS: u64 = 1 << 16;
/// Of the input, on either side of the next instruction.
const LISTING_REACH: u32 = 12;
const ROW_WIDTH: usize = 100;

impl View<'_> {
    pub(crate) fn answer(&mut self, question: Question) -> Result<Reply> {
        Ok(Reply::Text(match question {
            Question::Print(format, text) => self.evaluate(&text)?.show(self, format)?,
            Question::Lanes(format, text) => self.across_lanes(&Expression::parse(&text)?, format)?,
            Question::Examine { count, format, unit, address } => self.examine(count, format, unit, &address)?,
            Question::Registers(names) if names.is_empty() => self.latest_registers(LATEST_REGISTERS)?,
            Question::Registers(names) => {
                self.named_registers(names.iter().map(|name| name.trim_start_matches('$')))?
            }
            Question::AllRegisters => self.latest_registers(usize::MAX)?,
            Question::Locals => self.listed(Role::Local)?,
            Question::Arguments => {
                self.listed(Role::Parameter).or_else(|problem| self.raw_parameters().ok_or(problem))?
            }
            Question::Backtrace => self.backtrace(),
            Question::Warps => self.warps(),
            Question::Disassemble => self.disassembly(),
            Question::Frame(number) => return self.go_to_level(Some(number)),
            Question::Up(levels) => return self.go_to_level(self.level.number.checked_add_signed(levels)),
            Question::Lane(lane) => return self.go_to_lane(1_u64.checked_shl(lane).unwrap_or(0)),
            Question::Thread(threads) => return self.go_to_thread(threads),
            Question::Locate(text) => return self.locate(&text).map(Reply::Located),
            Question::Resume(_) => String::new(),
        }))
    }

    fn evaluate(&self, text: &str) -> Result<Value> {
        Expression::parse(text)?.evaluate(self)
    }

    fn across_lanes(&self, expression: &Expression, format: Option<Format>) -> Result<String> {
        let of_lane = |lane| {
            let view = View { lane, ..*self };
            expression.evaluate(&view)?.show(&view, format)
        };
        let values: Vec<_> = each(self.at.lanes()).map(|lane| (lane, of_lane(lane))).collect();
        if values.iter().all(|(_, value)| *value == values[0].1) {
            return values[0].1.clone().map(|value| format!("all active lanes: {value}"));
        }
        let mut cells = vec![".".to_owned(); self.width() as usize];
        values.into_iter().for_each(|(lane, value)| cells[lane as usize] = value.unwrap_or_else(|_| "-".into()));
        Ok(rows(&cells, |first| format!("lane {first:>2}")).join("\n"))
    }

    fn named_registers<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<String> {
        let mut text = String::new();
        for name in names {
            let values = self.across_lanes(&Expression::Name(format!("%{}", name.trim_start_matches('%'))), None)?;
            _ = writeln!(text, "{name:<7} {}", values.replace('\n', &format!("\n{:1$} ", "", name.len().max(7))));
        }
        Ok(text)
    }

    fn latest_registers(&self, most: usize) -> Result<String> {
        let registers = self.registers();
        let latest = registers[registers.len().saturating_sub(most)..].iter().map(|(name, _)| *name);
        if registers.is_empty() { Ok("no register has been written yet".into()) } else { self.named_registers(latest) }
    }

    fn examine(&self, count: u64, format: Option<Format>, unit: Option<u64>, address: &str) -> Result<String> {
        if count > MOST_UNITS {
            return Err(format!("at most {MOST_UNITS} values are shown at once"));
        }
        let pointer = self.evaluate(address)?;
        let (start, (own_format, own_unit)) = (pointer.as_address(self)?, pointer.element_format());
        let format = format.unwrap_or(own_format);
        let unit = unit.unwrap_or(if format == Format::Character { 1 } else { own_unit });
        let cell = |index| Value::unit_at(unit, start.wrapping_add(index * unit)).show(self, Some(format));
        let cells: Vec<_> = (0..count).map_while(|index| cell(index).ok()).collect();
        let mut lines = rows(&cells, |first| format!("{:#x}", start.wrapping_add(first as u64 * unit)));
        match (cells.len() as u64 != count).then(|| cell(cells.len() as u64)) {
            Some(Err(problem)) if cells.is_empty() => return Err(problem),
            rest => lines.extend(rest.and_then(Result::err)),
        }
        lines.splice(..0, self.whereabouts(start));
        Ok(lines.join("\n"))
    }

    fn whereabouts(&self, address: u64) -> Option<String> {
        match observe::resolve(Space::Generic, address, self.watcher.machine) {
            (Space::Cluster, offset) => Some(self.watcher.locate_shared(offset % (1 << observe::RANK_SHIFT))),
            (Space::Global, address) => {
                Some(self.watcher.locate_global(address).unwrap_or_else(|| "in no allocation".into()))
            }
            _ => None,
        }
    }

    fn listed(&self, role: Role) -> Result<String> {
        let variables = self.variables().ok_or("compile with -G to see the source's variables")?;
        let line = |variable: &SourceVariable| match self.value_of(variable).and_then(|value| value.show(self, None)) {
            Ok(value) => format!("{} = {value}", variable.name),
            Err(problem) => format!("{} = <{}>", variable.name, problem.rsplit("` ").next().unwrap_or_default()),
        };
        let lines: Vec<_> = variables.iter().filter(|variable| variable.role == role).map(line).collect();
        Ok(if lines.is_empty() { "none".into() } else { lines.join("\n") })
    }

    /// Without `-G` a kernel's parameters have only their sizes.
    fn raw_parameters(&self) -> Option<String> {
        let (parameters, base) =
            (&self.code.subject.code.signature.parameters, observe::base_of(Space::Param, self.watcher.machine));
        let line = |(index, parameter): (usize, &warploom_ir::Parameter)| {
            let unit = 1 << parameter.size.trailing_zeros().min(3);
            let words = Value::unit_at(unit, base + u64::from(parameter.offset));
            let words = if u64::from(parameter.size) == unit {
                words
            } else {
                words.repeated(u64::from(parameter.size) / unit).ok()?
            };
            Some(format!("parameter {index} = {}\n", words.show(self, Some(Format::Hexadecimal)).ok()?))
        };
        parameters.iter().enumerate().map(line).collect::<Option<_>>().filter(|_| self.level.frame.number == 0)
    }

    fn backtrace(&self) -> String {
        let mut text = String::new();
        for level in self.levels().take(MOST_LEVELS) {
            let (view, link) = (View { level, ..*self }, self.link(level));
            let parameters = view.variables().into_iter().flatten().filter(|variable| variable.role == Role::Parameter);
            let parameters = parameters.map(|variable| {
                let value = view
                    .value_of(&variable)
                    .ok()
                    .filter(Value::is_scalar)
                    .and_then(|value| value.show(&view, None).ok());
                format!("{}={}", variable.name, value.as_deref().unwrap_or("..."))
            });
            let mark = if level.number == self.level.number { '*' } else { ' ' };
            let parameters = Vec::from_iter(parameters).join(", ");
            _ = writeln!(
                text,
                "{mark} #{}  {} ({parameters}) at {}",
                level.number,
                abridged(&link.function),
                brief(&link.place)
            );
        }
        text.extend(
            self.levels().nth(MOST_LEVELS).map(|_| format!("and {} more", self.levels().count() - MOST_LEVELS)),
        );
        text
    }

    fn warps(&self) -> String {
        let mut text = String::new();
        for (number, warp) in (0..).zip(&self.block().warps) {
            let mut groups: Vec<(String, u64)> = Vec::new();
            for lane in each(self.launched(number)) {
                let state = match warp.sites[lane as usize].map(|site| self.code.chain(site)) {
                    _ if warp.exited >> lane & 1 != 0 => "ended".into(),
                    Some(chain) => format!("at {}", brief(&chain.links[chain.own.unwrap_or(0)].place)),
                    None => "not started".into(),
                };
                match groups.iter_mut().find(|(other, _)| *other == state) {
                    Some((_, lanes)) => *lanes |= 1 << lane,
                    None => groups.push((state, 1 << lane)),
                }
            }
            let mark = if number == self.at.warp() { '*' } else { ' ' };
            groups
                .iter()
                .for_each(|(state, lanes)| _ = writeln!(text, "{mark} warp {number:<2}  lanes {lanes:#010x}  {state}"));
        }
        text
    }

    fn disassembly(&self) -> String {
        let site = self.level.frame.site;
        let (function, own) = (self.code.function(site), self.code.input_line(site));
        let lines =
            self.code.input().input_lines(function, own.saturating_sub(LISTING_REACH).max(1)..=own + LISTING_REACH);
        let line = |(number, text): (u32, &str)| {
            format!(
                "{} {number:<5} {}\n",
                if number == own { "=>" } else { "  " },
                Vec::from_iter(text.split_whitespace()).join(" ")
            )
        };
        lines.into_iter().map(line).collect()
    }

    fn go_to_level(&mut self, number: Option<usize>) -> Result<Reply> {
        let level = number.and_then(|number| self.levels().nth(number));
        self.level = level.ok_or_else(|| format!("the frames are 0 to {}", self.levels().count() - 1))?;
        Ok(Reply::Moved(self.position()))
    }

    fn go_to_lane(&mut self, lanes: u64) -> Result<Reply> {
        let first = each(lanes & self.at.lanes()).chain(each(lanes & self.at.live())).next();
        self.lane =
            first.ok_or_else(|| format!("the warp's lanes that have not ended are {:#010x}", self.at.live()))?;
        Ok(Reply::Moved(self.position()))
    }

    fn go_to_thread(&mut self, threads: Threads) -> Result<Reply> {
        let launch = self.watcher.launch;
        for (what, point, [x, y, z]) in
            [("block has", threads.thread, launch.block), ("grid has", threads.block, launch.grid)]
        {
            if point.is_some_and(|point| point.iter().zip([x, y, z]).any(|(&index, size)| index >= size)) {
                return Err(format!("the {what} a size of ({x},{y},{z})"));
            }
        }
        match threads.lanes_among(self, self.launched(self.at.warp())) {
            0 => Err("that thread is in another warp; `advance` with the same words runs until it moves".into()),
            lanes => self.go_to_lane(lanes),
        }
    }

    fn locate(&self, text: &str) -> Result<Watched> {
        let value = self.evaluate(text)?;
        let (address, bytes) =
            value.extent().ok_or_else(|| format!("`{text}` is not in memory; watch an element, or `*POINTER`"))?;
        let (space, (format, unit)) =
            (observe::resolve(Space::Generic, address, self.watcher.machine).0, value.own_format());
        if space == Space::Param || bytes == 0 {
            return Err(format!("`{text}` is a parameter or has no size; watch an element, or `*POINTER@COUNT`"));
        }
        let owner: Option<(String, Thread)> =
            (space != Space::Global).then(|| (self.code.subject.code.name.clone(), self.thread()));
        Ok(Watched { address, bytes, owner, format, unit })
    }
}

fn brief(place: &Place) -> String {
    match place {
        Place::Source { file, line } => format!("{}:{line}", file.rsplit('/').next().unwrap_or(file)),
        Place::Input { line, text } => warploom_ir::Language::of_line(text).line(*line),
    }
}

/// In columns, a power of two in each row. `label` is given the index of a row's first.
fn rows(cells: &[String], label: impl Fn(usize) -> String) -> Vec<String> {
    let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    let per_row = 1 << (ROW_WIDTH / (width + 2)).clamp(1, 16).ilog2();
    let row = |(index, cells): (usize, &[String])| {
        format!("{}:", label(index * per_row))
            + &cells.iter().map(|cell| format!("  {cell:>width$}")).collect::<String>()
    };
    cells.chunks(per_row).enumerate().map(row).collect()
}
