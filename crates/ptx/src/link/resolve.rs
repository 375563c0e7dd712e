//! Chooses one definition for each name.

use std::collections::hash_map;

use rustc_hash::FxHashMap;
use warploom_ir::{self as ir, Demangled, FunctionId, RelocationTarget, VariableId};

use super::program::{Body, Entry, File, Global, Program};
use super::variables::Variables;
use crate::source::{Cause, Problem};
use crate::syntax::{Function, Linkage, StateSpace, Variable};
use crate::{Error, translate};

/// A name, with the file if only that one sees it.
type Key<'a> = (Option<usize>, &'a str);

/// A top-level declaration.
#[derive(Clone, Copy)]
struct Item<'a> {
    file: usize,
    name: &'a str,
    at: u32,
    linkage: Linkage,
    what: What<'a>,
}

#[derive(Clone, Copy)]
enum What<'a> {
    Variable(&'a Variable),
    /// With its index in the file.
    Function(usize, &'a Function),
}

impl<'a> Item<'a> {
    fn key(&self) -> Key<'a> {
        (Some(self.file).filter(|_| self.linkage == Linkage::Private), self.name)
    }

    fn is_definition(&self) -> bool {
        match self.what {
            What::Variable(_) => self.linkage != Linkage::Extern,
            What::Function(_, function) => function.body.is_some(),
        }
    }

    /// Of two definitions, the one with the higher rank is kept.
    fn rank(&self) -> u64 {
        match (self.linkage, self.what) {
            (Linkage::Weak, _) => 0,
            (Linkage::Common, What::Variable(variable)) => variable.size,
            _ => u64::MAX,
        }
    }
}

fn items(files: &[File]) -> impl Iterator<Item = Item<'_>> {
    files.iter().enumerate().flat_map(|(file, File { unit, .. })| {
        let variables = unit.variables.iter().map(move |variable @ Variable { name, at, linkage, .. }| Item {
            file,
            name,
            at: *at,
            linkage: *linkage,
            what: What::Variable(variable),
        });
        variables.chain(unit.functions.iter().enumerate().map(move |(index, function)| Item {
            file,
            name: &function.name,
            at: function.at,
            linkage: function.linkage,
            what: What::Function(index, function),
        }))
    })
}

struct Resolver<'a> {
    files: &'a [File],
    table: FxHashMap<Key<'a>, Global>,
    functions: Vec<Entry>,
    variables: Variables<'a>,
}

pub fn resolve(mut files: Vec<File>, without_ptx: Option<Error>) -> Result<(Program, Vec<ir::Variable>), Error> {
    let mut resolver =
        Resolver { files: &files, table: FxHashMap::default(), functions: Vec::new(), variables: Variables::default() };
    for item in resolver.definitions()? {
        resolver.add(item);
    }
    resolver.aliases()?;
    let globals = resolver.declarations()?;
    let function_variables = resolver.function_variables();
    let Resolver { mut functions, variables, .. } = resolver;
    let variables = variables.finish(&files, &globals, &function_variables, &mut functions)?;
    for ((file, globals), function_variables) in files.iter_mut().zip(globals).zip(function_variables) {
        (file.globals, file.function_variables) = (globals, function_variables);
    }
    let call_tables =
        variables.iter().zip(0..).filter_map(|(variable, id)| match variable.relocations.first()?.target {
            RelocationTarget::Function(first) => Some((VariableId(id), first)),
            _ => None,
        });
    let mut program = Program { files, functions, call_tables: call_tables.collect(), without_ptx };
    for id in program.ids() {
        let (file, function) = program.function(id);
        let mentions = function.body.iter().flat_map(|body| &body.mentions);
        for global in mentions.filter_map(|name| file.globals.get(name).copied()).collect::<Vec<_>>() {
            if let Global::Function(taken) = global {
                program.functions[taken.index()].address_taken = true;
            }
        }
    }
    Ok((program, variables))
}

impl<'a> Resolver<'a> {
    fn error(&self, file: usize, at: u32, message: String) -> Error {
        self.files[file].source.error(&Problem::new(Cause::Invalid, at, message), None)
    }

    fn find(&self, file: usize, name: &'a str) -> Option<Global> {
        self.table.get(&(Some(file), name)).or_else(|| self.table.get(&(None, name))).copied()
    }

    /// The definitions that are kept, in the order of the text.
    fn definitions(&self) -> Result<Vec<Item<'a>>, Error> {
        let (mut kept, mut places, mut in_file) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for item in items(self.files).filter(Item::is_definition) {
            let twice = |earlier: Item| {
                let line = self.files[earlier.file].source.line(earlier.at);
                let other = if earlier.file == item.file { "" } else { " of another file" };
                let message = format!("`{}` is already defined, on line {line}{other}", Demangled(item.name));
                Err(self.error(item.file, item.at, message))
            };
            if let Some(earlier) = in_file.insert((item.file, item.name), item) {
                return twice(earlier);
            }
            match places.entry(item.key()) {
                hash_map::Entry::Vacant(place) => {
                    place.insert(kept.len());
                    kept.push(item);
                }
                hash_map::Entry::Occupied(place) => match &mut kept[*place.get()] {
                    earlier if earlier.rank().min(item.rank()) == u64::MAX => return twice(*earlier),
                    earlier if item.rank() > earlier.rank() => *earlier = item,
                    _ => {}
                },
            }
        }
        Ok(kept)
    }

    fn add(&mut self, item: Item<'a>) -> Global {
        let global = match item.what {
            What::Variable(variable) => self.variables.add(item.file, variable, None),
            What::Function(index, function) => {
                let body = match function.body {
                    Some(_) => Body::Defined,
                    None => translate::service(item.name).map_or(Body::Missing, Body::Service),
                };
                self.functions.push(Entry { file: item.file, index, body, address_taken: false });
                Global::Function(FunctionId::new(self.functions.len() - 1))
            }
        };
        // Each file's view of dynamic shared memory may have its own type and alignment.
        let is_dynamic = matches!(item.what, What::Variable(variable) if variable.space == StateSpace::Shared);
        let key = if is_dynamic && !item.is_definition() { (Some(item.file), item.name) } else { item.key() };
        self.table.insert(key, global);
        global
    }

    fn aliases(&mut self) -> Result<(), Error> {
        for (file, File { unit, .. }) in self.files.iter().enumerate().filter(|(_, file)| !file.unit.aliases.is_empty())
        {
            let declared = unit.functions.iter().filter(|function| function.body.is_none());
            let declared: FxHashMap<_, _> = declared.map(|function| (&function.name, function.linkage)).collect();
            for alias in &unit.aliases {
                let (Some(&linkage), Some(target @ Global::Function(_))) =
                    (declared.get(&alias.name), self.find(file, &alias.target))
                else {
                    return Err(self.error(
                        file,
                        alias.at,
                        "`.alias` takes a declared function and a defined one".into(),
                    ));
                };
                self.table.entry((Some(file).filter(|_| linkage == Linkage::Private), &alias.name)).or_insert(target);
            }
        }
        Ok(())
    }

    /// What each file's names stand for.
    fn declarations(&mut self) -> Result<Vec<FxHashMap<String, Global>>, Error> {
        let mut globals = vec![FxHashMap::default(); self.files.len()];
        for item in items(self.files) {
            let global = self.find(item.file, item.name).unwrap_or_else(|| self.add(item));
            if matches!(global, Global::Function(_)) != matches!(item.what, What::Function(..)) {
                return Err(self.error(
                    item.file,
                    item.at,
                    format!("`{}` is both a function and a variable", item.name),
                ));
            }
            globals[item.file].insert(item.name.to_owned(), global);
        }
        Ok(globals)
    }

    fn function_variables(&mut self) -> Vec<FxHashMap<(u32, String), Global>> {
        let mut found = vec![FxHashMap::default(); self.files.len()];
        for &Entry { file, index, .. } in &self.functions {
            let siblings = self.files[file].unit.functions[index].body.as_ref().map_or(&[][..], |body| &body.variables);
            for variable in siblings {
                let elsewhere = self.find(file, &variable.name).filter(|_| variable.linkage == Linkage::Extern);
                let global = elsewhere.unwrap_or_else(|| self.variables.add(file, variable, Some(siblings)));
                found[file].insert((variable.at, variable.name.clone()), global);
            }
        }
        found
    }
}
