//! A warp at one instruction, as one of its lanes sees it from one level of its call stack.

use warploom_check::{Thread, Watcher};
use warploom_engine::observe::{self, Frame, Moment};
use warploom_ir::source::{Home, Scalar, Shape, SourceVariable};
use warploom_ir::stage::HELPER_REGISTER;
use warploom_ir::{Class, Space};
use warploom_records::short_name;

use crate::Position;
use crate::code_map::{CodeMap, Link};
use crate::expression::{Memory, Result, Scope, Value, pointer_to};
use crate::warps::{Block, Register, Warp};

/// A register with such a value is shown as a pointer.
const ADDRESSES: std::ops::Range<u64> = 1 << 40..1 << 48;
const LONGEST_NAME: usize = 100;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub watcher: &'a Watcher<'a>,
    pub code: &'a CodeMap<'a>,
    pub at: &'a Moment<'a>,
    /// The warp's cluster.
    pub blocks: &'a [Block],
    pub lane: u32,
    pub level: Level,
}

/// A frame, and which link of its instruction's chain.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub number: usize,
    pub frame: Frame,
    pub link: usize,
}

impl<'a> View<'a> {
    pub fn new(watcher: &'a Watcher, code: &'a CodeMap, at: &'a Moment, blocks: &'a [Block]) -> Self {
        let frame = Frame { number: at.frame(), routine: code.site(at.site()).routine, site: at.site() };
        Self {
            watcher,
            code,
            at,
            blocks,
            lane: at.lanes().trailing_zeros(),
            level: Level { number: 0, frame, link: 0 },
        }
    }

    pub fn block(&self) -> &'a Block {
        &self.blocks[self.at.seat().rank as usize]
    }

    pub fn warp(&self) -> &'a Warp {
        &self.block().warps[self.at.warp() as usize]
    }

    pub fn thread(&self) -> Thread {
        self.watcher.thread(self.at, self.lane)
    }

    pub fn is_helper(&self) -> bool {
        let flag = self.thread().invocation.and_then(|_| self.register(HELPER_REGISTER, None));
        flag.is_some_and(|flag| flag.is_true(self) == Ok(true))
    }

    pub fn width(&self) -> u32 {
        self.watcher.machine.config.warp_width
    }

    /// The lanes that a warp of the block starts with.
    pub fn launched(&self, warp: u32) -> u64 {
        self.watcher.launched(warp)
    }

    /// Innermost first.
    pub fn levels(&self) -> impl Iterator<Item = Level> {
        let links = self
            .at
            .frames()
            .flat_map(|frame| (0..self.code.chain(frame.site).links.len()).map(move |link| (frame, link)));
        links.enumerate().map(|(number, (frame, link))| Level { number, frame, link })
    }

    /// The same from the innermost level that is the user's own.
    pub fn at_own_level(self) -> Self {
        let own = self.levels().find(|level| self.code.chain(level.frame.site).own == Some(level.link));
        Self { level: own.unwrap_or(self.level), ..self }
    }

    pub fn link(&self, level: Level) -> &'a Link {
        &self.code.chain(level.frame.site).links[level.link]
    }

    pub fn position(&self) -> Position {
        let (kernel, Link { function, place }) =
            (short_name(&self.code.subject.code.name), self.link(self.level).clone());
        let (lanes, idle) = (self.at.lanes(), if self.at.lanes() >> self.lane & 1 == 0 { " (not active)" } else { "" });
        let (kernel, function) = (abridged(&kernel), abridged(&function));
        let role = if self.is_helper() { " (a helper)" } else { "" };
        let focus = format!(
            "{kernel}, {}{role}, warp {}, lane {}{idle}, active {lanes:#010x}",
            self.thread(),
            self.at.warp(),
            self.lane
        );
        Position { focus, function, place, input: self.code.subject.input_place(self.level.frame.site) }
    }

    /// `None` if the build does not describe them.
    pub fn variables(&self) -> Option<Vec<SourceVariable>> {
        self.code.scopes(self.level.frame.site).into_iter().nth(self.level.link).map(|scope| scope.variables)
    }

    /// Those that some lane of the frame has written, the latest last.
    pub fn registers(&self) -> Vec<(&'a str, &'a Register)> {
        let names = self.code.body(self.level.frame.site).map_or(&[][..], |body| &body.registers);
        let written = self
            .warp()
            .registers(self.level.frame.number)
            .filter(|(_, register)| register.written & self.at.lanes() != 0);
        let mut named: Vec<_> =
            written.filter_map(|(number, register)| Some((names.get(number)?.as_str(), register))).collect();
        named.sort_by_key(|(_, register)| register.age);
        named
    }

    /// As a value of that shape, or else of the one that compilers' names for registers suggest.
    fn register(&self, name: &str, shape: Option<Shape>) -> Option<Value> {
        let name = name.trim_start_matches('%');
        let (_, register) = self.registers().into_iter().rfind(|(own, _)| own.trim_start_matches('%') == name)?;
        let shape = shape.unwrap_or(match (register.class, name.trim_end_matches(char::is_numeric)) {
            (Class::Pred, _) => Shape::Scalar(Scalar::Boolean, 1),
            (Class::Word, "f") => Shape::Scalar(Scalar::Float, 4),
            (Class::Word, "rs") => Shape::Scalar(Scalar::Signed, 2),
            (Class::Word, _) => Shape::Scalar(Scalar::Signed, 4),
            (Class::Wide, "fd") => Shape::Scalar(Scalar::Float, 8),
            (Class::Wide, _) if ADDRESSES.contains(&register.values[self.lane as usize]) => pointer_to(Shape::Unknown),
            (Class::Wide, _) => Shape::Scalar(Scalar::Signed, 8),
        });
        let is_undefined = register.undefined >> self.lane & 1 != 0;
        let value = Value { is_undefined, ..Value::of_bits(shape, register.values[self.lane as usize]) };
        (register.written >> self.lane & 1 != 0).then_some(value)
    }

    pub fn value_of(&self, SourceVariable { name, ty, home, .. }: &SourceVariable) -> Result<Value> {
        let (subject, frame) = (self.code.subject, self.level.frame);
        let generic = |space, offset: u64| self.base_of(space).wrapping_add(offset);
        let address = match home {
            None => None,
            Some(Home::Constant(bits)) => return Value::of_bits(ty.shape(), *bits).followed(self),
            Some(Home::Register(register)) => {
                let held = self.register(register, Some(ty.shape()));
                return held.ok_or_else(|| format!("`{name}` has no value yet"))?.followed(self);
            }
            Some(Home::Parameters(offset)) => Some(generic(Space::Param, *offset)),
            Some(Home::Variable(id, offset)) => {
                let shared = subject.code.layout().shared.iter().find(|(other, _)| other == id);
                let start = shared.map(|(_, placed)| generic(Space::Shared, placed.start.into()));
                start.or_else(|| subject.module.address(*id)).map(|start| start.wrapping_add(*offset))
            }
            Some(Home::Stack(local, offset)) => {
                let locals = self.code.body(frame.site).into_iter().flat_map(|body| &body.locals);
                let parts = locals.zip(&subject.code.layout().frames[frame.routine].locals);
                let part = parts
                    .filter(|(part, _)| part.name == *local && u64::from(part.offset) <= *offset)
                    .max_by_key(|(part, _)| part.offset);
                part.map(|(part, placed)| {
                    let start = self.at.frame_start(frame, self.lane) + placed.start;
                    generic(Space::Local, u64::from(start).wrapping_add(offset - u64::from(part.offset)))
                })
            }
        };
        Value::at(ty.shape(), address.ok_or_else(|| format!("`{name}` is not kept here"))?).followed(self)
    }
}

/// A library's templates have names of many hundred letters.
pub(crate) fn abridged(function: &str) -> String {
    match function.split_once('<').zip(function.rsplit_once('>')).filter(|_| function.len() > LONGEST_NAME) {
        Some(((head, _), (_, tail))) => format!("{head}<...>{tail}"),
        None => function.into(),
    }
}

impl Memory for View<'_> {
    fn base_of(&self, space: Space) -> u64 {
        observe::base_of(space, self.watcher.machine)
    }

    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        // The gaps between objects hold no values.
        let (space, resolved) = observe::resolve(Space::Generic, address, self.watcher.machine);
        (space != Space::Global || self.watcher.locate_global(resolved).is_some())
            && self.at.peek(Space::Generic, address, self.lane, into)
    }

    fn is_undefined(&self, address: u64) -> bool {
        self.watcher.is_undefined(self.at, self.lane, address)
    }
}

impl Scope for View<'_> {
    fn find(&self, name: &str) -> Result<Value> {
        let (launch, variables) = (self.watcher.launch, self.variables());
        if let Some(variable) = variables.iter().flatten().find(|variable| variable.name == name) {
            return self.value_of(variable);
        }
        match name {
            "threadIdx" => Ok(Value::point(self.thread().thread)),
            "blockIdx" => Ok(Value::point(self.at.block())),
            "blockDim" => Ok(Value::point(launch.block)),
            "gridDim" => Ok(Value::point(launch.grid)),
            "warpSize" => Ok(Value::integer(self.width().into(), 4, true)),
            "$lane" => Ok(Value::integer(self.lane.into(), 4, true)),
            "$warp" => Ok(Value::integer(self.at.warp().into(), 4, true)),
            "$active" => Ok(Value::integer(self.at.lanes().into(), 8, false)),
            _ if name.starts_with(['$', '%']) => self
                .register(&name[1..], None)
                .ok_or_else(|| format!("this thread has written no register `{name}` in this function")),
            _ => match self.code.input().source_global(self.code.function(self.level.frame.site), name) {
                Some(variable) => self.value_of(&variable),
                None if variables.is_none() => {
                    Err(format!("there is no `{name}`: compile with -G to see the source's variables"))
                }
                None => Err(format!("there is no `{name}` in scope")),
            },
        }
    }
}
