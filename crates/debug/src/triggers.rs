//! Whether a breakpoint stops a warp at an instruction.

use std::path::Path;

use warploom_check::Place;
use warploom_engine::observe::{self, RANK_SHIFT, each};
use warploom_ir::Space;
use warploom_ir::op::Op;
use warploom_ir::stage::Invocation;

use crate::code_map::Link;
use crate::expression::{Expression, Memory, Result, Value};
use crate::view::View;
use crate::{Breakpoint, Threads, Trigger, Watched};

pub(crate) struct Hit {
    pub number: u32,
    pub lane: u32,
    pub remark: String,
}

/// A lane's access to watched memory, which is told once it has been made.
pub(crate) struct Sighting {
    pub lane: u32,
    address: u64,
    old: Option<String>,
}

impl Threads {
    pub(crate) fn lanes_among(&self, view: &View, lanes: u64) -> u64 {
        let is_chosen = |&lane: &u32| self.includes(&View { lane, ..*view });
        let lanes = if self.block.is_none_or(|block| block == view.at.block()) { lanes } else { 0 };
        each(lanes).filter(is_chosen).fold(0, |all, lane| all | 1 << lane)
    }

    fn includes(&self, view: &View) -> bool {
        fn fits<T: PartialEq>(wanted: Option<T>, own: Option<T>) -> bool {
            wanted.is_none() || wanted == own
        }
        let Self { block, thread, pixel, vertex, instance, patch } = *self;
        if *self == (Self { block, ..Self::default() }) {
            return true;
        }
        let own = view.thread();
        let work = match own.invocation {
            Some(Invocation::Fragment(at)) => Self { pixel: Some(at), ..Self::default() },
            Some(Invocation::Vertex { index, instance }) => {
                Self { vertex: Some(index), instance: Some(instance), ..Self::default() }
            }
            Some(Invocation::Control { index, patch }) => {
                Self { vertex: Some(index).filter(|_| self.patch.is_some()), patch: Some(patch), ..Self::default() }
            }
            Some(Invocation::Evaluation { patch }) => Self { patch: Some(patch), ..Self::default() },
            None => Self::default(),
        };
        fits(thread, Some(own.thread))
            && fits(vertex, work.vertex)
            && fits(instance, work.instance)
            && fits(patch, work.patch)
            && fits(pixel, work.pixel)
            && !(pixel.is_some() && view.is_helper())
    }
}

/// A function may be named without its scopes or its template's arguments.
fn is_named(function: &str, name: &str) -> bool {
    let function = function.replace("<unnamed>::", "");
    let ends_so =
        |form: &str| form.strip_suffix(name).is_some_and(|scopes| scopes.is_empty() || scopes.ends_with("::"));
    ends_so(&function) || function.match_indices('<').any(|(at, _)| ends_so(&function[..at]))
}

fn is_on_line(link: &Link, wanted_file: Option<&str>, wanted: u32) -> bool {
    match &link.place {
        Place::Source { file, line } => *line == wanted && wanted_file.is_none_or(|end| Path::new(file).ends_with(end)),
        Place::Input { line, .. } => *line == wanted && wanted_file.is_none(),
    }
}

impl Breakpoint {
    /// For any but a watchpoint. `is_new_input_line` says that the lanes come from another instruction of the input.
    pub(crate) fn hit(&self, view: &View, is_new_input_line: bool) -> Option<Hit> {
        let (View { code, at, .. }, site) = (*view, view.at.site());
        let entering = |is_inside: &dyn Fn(&[Link]) -> bool| {
            let was_inside = |&lane: &u32| {
                view.warp().previous_site(at, lane).is_some_and(|site| is_inside(code.chain(site).own_links()))
            };
            let lanes = if is_inside(code.chain(site).own_links()) { at.lanes() } else { 0 };
            each(lanes).filter(was_inside).fold(lanes, |others, lane| others & !(1 << lane))
        };
        let all_if = |condition: bool| if condition { at.lanes() } else { 0 };
        let lanes = match &self.trigger {
            Trigger::Launch => all_if(at.frame() == 0 && code.starts_function(site)),
            Trigger::Function(name) => {
                let is_own = || {
                    code.symbol(site) == name
                        || code.chain(site).links.last().is_some_and(|link| is_named(&link.function, name))
                };
                let is_inlined = |links: &[Link]| links.iter().rev().skip(1).any(|link| is_named(&link.function, name));
                all_if(code.starts_function(site) && is_own()) | entering(&is_inlined)
            }
            Trigger::Line { file, line } => {
                let is_on_it = |link: &Link| is_on_line(link, file.as_deref(), *line);
                all_if(code.starts_function(site) && code.head(site).is_some_and(is_on_it))
                    | entering(&|links| links.iter().any(is_on_it))
            }
            Trigger::InputLine(line) => all_if(is_new_input_line && code.input_line(site) == *line),
            Trigger::Anywhere => all_if(
                !code.is_implicit(site) && !code.instruction(site).is_some_and(|it| matches!(it.op, Op::Name(_))),
            ),
            Trigger::Access { .. } => 0,
        };
        self.first_that_holds(view, self.threads.lanes_among(view, lanes))
    }

    /// A condition that cannot be worked out stops the warp.
    pub(crate) fn first_that_holds(&self, view: &View, lanes: u64) -> Option<Hit> {
        let condition = self.condition.as_deref().filter(|_| lanes != 0).map(Expression::parse);
        each(lanes).find_map(|lane| {
            let view = View { lane, ..view.at_own_level() };
            let holds = |parsed: &Result<Expression>| parsed.as_ref()?.evaluate(&view)?.is_true(&view);
            let remark = match condition.as_ref().map_or(Ok(true), holds) {
                Ok(holds) => holds.then(String::new)?,
                Err(problem) => format!("its condition fails: {problem}"),
            };
            Some(Hit { number: self.number, lane, remark })
        })
    }

    /// Before the instruction is executed.
    pub(crate) fn sightings(&self, view: &View) -> Vec<Sighting> {
        let Trigger::Access { watched, reads, writes } = &self.trigger else { return Vec::new() };
        let touches = view.code.subject.touches(view.at.site()).iter();
        let mut found = Vec::new();
        for touch in touches.filter(|touch| (*reads && touch.reads()) || (*writes && touch.writes())) {
            for lane in each(self.threads.lanes_among(view, view.at.lanes() & touch.lanes)) {
                let view = View { lane, ..*view };
                let Some(address) = watched.element_in(&view, touch.space, touch.extent(view.at, lane)) else {
                    continue;
                };
                found.push(Sighting { lane, address, old: touch.writes().then(|| watched.shown(&view, address)) });
            }
        }
        found
    }
}

impl Watched {
    /// The first of its elements that an access meets, at the address that the accessing lane has for it.
    fn element_in(&self, view: &View, space: Space, (address, bytes): (u64, u64)) -> Option<u64> {
        let machine = view.watcher.machine;
        let ((space, address), (own_space, start)) =
            (observe::resolve(space, address, machine), observe::resolve(Space::Generic, self.address, machine));
        let within = |address: u64| if space == Space::Cluster { address % (1 << RANK_SHIFT) } else { address };
        let is_owners = self.owner.as_ref().is_none_or(|(kernel, owner)| {
            let rank = observe::rank_named(address, view.at.seat().rank);
            let is_blocks = || view.blocks.get(rank as usize).is_some_and(|block| block.id == owner.block);
            *kernel == view.code.subject.code.name
                && if space == Space::Cluster { is_blocks() } else { view.thread() == *owner }
        });
        let (first, start) = (within(address), within(start));
        let meets = first < start.saturating_add(self.bytes) && start < first.saturating_add(bytes);
        let element = start + first.saturating_sub(start) / self.unit * self.unit;
        let generic = observe::base_of(space, machine).wrapping_add(address - first).wrapping_add(element);
        (space == own_space && is_owners && meets).then_some(generic)
    }

    fn shown(&self, memory: &dyn Memory, address: u64) -> String {
        Value::unit_at(self.unit, address).show(memory, Some(self.format)).unwrap_or_else(|_| "unreadable".into())
    }

    pub(crate) fn tell(&self, view: &View, Sighting { lane, address, old }: &Sighting) -> String {
        let new = self.shown(&View { lane: *lane, ..*view }, *address);
        let offset = address.wrapping_sub(self.address);
        let index = if self.owner.is_some() { offset % (1 << RANK_SHIFT) } else { offset } / self.unit;
        let element = if self.bytes > self.unit { format!("element {index}") } else { "it".into() };
        match old {
            Some(old) => format!("{element} was written: {old} before, {new} now"),
            None => format!("{element} was read: {new}"),
        }
    }
}
