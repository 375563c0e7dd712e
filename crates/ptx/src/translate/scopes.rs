//! What each name in a body stands for.

use rustc_hash::FxHashMap;
use warploom_ir::{BlockId, LocalId};

use super::Translator;
use super::instructions::special::is_special;
use super::parameters::Parameter;
use crate::link::Global;
use crate::source::{Result, invalid};
use crate::syntax::{Name, Signature, Ty, Variable};

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Register(Register),
    KernelParameter {
        offset: u32,
        element_bytes: u32,
    },
    /// Of a device function or of a call.
    Parameter(Parameter),
    Local {
        id: LocalId,
        element_bytes: u32,
    },
    Global(Global),
    Label(Option<BlockId>),
    BranchTargets(&'a [Name<'a>]),
    CallTargets(&'a [Name<'a>]),
    Prototype(&'a Signature),
}

#[derive(Clone, Copy)]
pub struct Register {
    pub ty: Ty,
    pub lanes: u32,
    /// The place of its declaration, and its number there.
    pub identity: (u32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Single(&'a str),
    /// The `%r` of `%r<9>`.
    Numbered(&'a str),
}

struct Declared<'a> {
    binding: Binding<'a>,
    /// Of a numbered range.
    count: u32,
    depth: usize,
}

#[derive(Default)]
pub struct Scopes<'a> {
    /// The innermost declaration of each name comes last.
    names: FxHashMap<Key<'a>, Vec<Declared<'a>>>,
    open: Vec<Vec<Key<'a>>>,
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.open.push(Vec::new());
    }

    pub fn close(&mut self) {
        for key in self.open.pop().unwrap_or_default() {
            self.names.get_mut(&key).and_then(Vec::pop);
        }
    }

    pub fn bind(&mut self, name: Name<'a>, binding: Binding<'a>) -> Result<()> {
        if name.text == "_" {
            return invalid(name.at, "`_` cannot be declared");
        }
        let clashes = self.find(name.text).is_some_and(|(_, depth)| depth == self.open.len());
        self.insert(Key::Single(name.text), name, binding, 1, clashes)
    }

    pub fn bind_register(&mut self, variable: &'a Variable) -> Result<Binding<'a>> {
        let name = Name { text: &variable.name, at: variable.at };
        let binding = Binding::Register(Register { ty: variable.ty, lanes: variable.lanes, identity: (name.at, 0) });
        let Some(count) = variable.numbered else { return self.bind(name, binding).map(|()| binding) };
        let key = Key::Numbered(name.text);
        let clashes = self.innermost_first(key).next().is_some_and(|declared| declared.depth == self.open.len());
        self.insert(key, name, binding, count, clashes).map(|()| binding)
    }

    fn insert(&mut self, key: Key<'a>, name: Name, binding: Binding<'a>, count: u32, clashes: bool) -> Result<()> {
        if clashes {
            return invalid(name.at, format!("`{}` is declared twice in one scope", name.text));
        }
        self.names.entry(key).or_default().push(Declared { binding, count, depth: self.open.len() });
        self.open.last_mut().expect("the function's own scope is open").push(key);
        Ok(())
    }

    fn innermost_first(&self, key: Key<'a>) -> impl Iterator<Item = &Declared<'a>> {
        self.names.get(&key).into_iter().flatten().rev()
    }

    /// The binding, and the depth of its scope.
    fn find(&self, name: &'a str) -> Option<(Binding<'a>, usize)> {
        let single = self.innermost_first(Key::Single(name)).next().map(|found| (found.binding, found.depth));
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let numbered = name[stem.len()..].parse().ok().and_then(|number: u32| {
            let mut found = self
                .innermost_first(Key::Numbered(stem))
                .find(|range| number < range.count)
                .map(|range| (range.binding, range.depth));
            if let Some((Binding::Register(register), _)) = &mut found {
                register.identity.1 = number;
            }
            found
        });
        numbered.into_iter().chain(single).max_by_key(|&(_, depth)| depth)
    }
}

impl<'a> Translator<'a> {
    pub(super) fn find(&self, name: &'a str) -> Option<Binding<'a>> {
        let inner = self.scopes.find(name).map(|(binding, _)| binding);
        inner.or_else(|| self.file.globals.get(name).copied().map(Binding::Global))
    }

    pub(super) fn lookup(&self, name: &'a str, at: u32) -> Result<Binding<'a>> {
        match self.find(name) {
            Some(binding) => Ok(binding),
            None if is_special(name) => {
                invalid(at, format!("`{name}` is a special register, which only `mov` and `cvt` can read"))
            }
            None => invalid(at, format!("`{name}` is not declared")),
        }
    }
}
