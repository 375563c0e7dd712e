//! The source's variables, for a debugger. A register of each one's own holds its generic address.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use warploom_ir::source::{SourceScope, SourceVariable};

use crate::binary::Id;

#[derive(Default)]
pub struct Scopes {
    /// By the number of each one's first instruction.
    pub functions: BTreeMap<u32, Scope>,
    pub globals: Vec<SourceVariable>,
    /// The number of the first instruction that uses an id. SPIR-V declares all of a function's variables at its start.
    pub first_uses: FxHashMap<Id, u32>,
}

#[derive(Default)]
pub struct Scope {
    pub name: String,
    /// The numbers of the instructions that call it.
    pub calls: FxHashSet<u32>,
    pub variables: BTreeMap<Id, Vec<SourceVariable>>,
}

impl Scopes {
    /// It goes on to the callers for as long as there is only one.
    pub fn at(&self, line: u32) -> Vec<SourceScope> {
        let around = |line| self.functions.range(..=line).next_back().map(|(_, scope)| (line, scope));
        let caller =
            |&(_, scope): &(u32, &Scope)| around(*scope.calls.iter().next().filter(|_| scope.calls.len() == 1)?);
        std::iter::successors(around(line), caller)
            .take(self.functions.len())
            .map(|(line, scope)| self.describe(scope, line))
            .collect()
    }

    /// Of variables with one name, the one that came into use last hides the others.
    fn describe(&self, scope: &Scope, line: u32) -> SourceScope {
        let since = |id| self.first_uses.get(id).copied().filter(|&first| first <= line);
        let mut variables = Vec::from_iter(
            scope.variables.iter().flat_map(|(id, all)| all.iter().map(move |it| (since(id), it.clone()))),
        );
        variables.sort_by_key(|(since, _)| std::cmp::Reverse(*since));
        let mut seen = FxHashSet::default();
        let visible = variables.into_iter().filter(|(since, it)| {
            (since.is_some() || it.role == warploom_ir::source::Role::Parameter) && seen.insert(it.name.clone())
        });
        SourceScope { function: scope.name.clone(), call: None, variables: visible.map(|(_, it)| it).collect() }
    }
}
