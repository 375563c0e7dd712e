//! What must be known of a whole body before its first statement is translated.

use rustc_hash::FxHashSet;
use warploom_ir::{BlockId, Builder};

use super::instructions::{self, Effect};
use crate::syntax::{Form, Name, Statement};

pub struct Plan<'a> {
    /// For each statement, the first of the blocks that it starts. They are numbered in the order of the text.
    pub blocks: Vec<Option<BlockId>>,
    /// The labels of each scope, in the order in which the scopes open. One that nothing jumps to starts no block.
    pub labels: Vec<Vec<(Name<'a>, Option<BlockId>)>>,
    /// A parameter with one of these names needs a place in memory.
    pub addressed: FxHashSet<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn new(statements: &[Statement<'a>], builder: &mut Builder) -> Self {
        let (targets, addressed) = names_used(statements);
        let mut plan = Self { blocks: Vec::with_capacity(statements.len()), labels: vec![Vec::new()], addressed };
        let (mut scope, mut outer) = (0, Vec::new());
        for statement in statements {
            let count = match statement {
                Statement::Label(label) => usize::from(targets.contains(label.text)),
                Statement::Instruction(instruction) => {
                    match (instructions::find(instruction.opcode.text), instruction.guard) {
                        (Some((_, Effect::Impure | Effect::Leaves)), Some(_)) => 2,
                        (Some((_, Effect::Leaves | Effect::Branches)), _) => 1,
                        _ => 0,
                    }
                }
                _ => 0,
            };
            let first = (0..count).map(|_| builder.block()).min();
            plan.blocks.push(first);
            match statement {
                Statement::Label(label) => plan.labels[scope].push((*label, first)),
                Statement::Open => {
                    outer.push(std::mem::replace(&mut scope, plan.labels.len()));
                    plan.labels.push(Vec::new());
                }
                Statement::Close => scope = outer.pop().expect("the parser pairs braces"),
                _ => {}
            }
        }
        plan
    }
}

/// The names that are jumped to, and those whose address may be taken.
fn names_used<'a>(statements: &[Statement<'a>]) -> (FxHashSet<&'a str>, FxHashSet<&'a str>) {
    let (mut targets, mut addressed) = (FxHashSet::default(), FxHashSet::default());
    for statement in statements {
        match statement {
            Statement::BranchTargets(_, labels) => targets.extend(labels.iter().map(|label| label.text)),
            Statement::Instruction(instruction) => {
                for operand in &instruction.operands {
                    match (instruction.opcode.text, &operand.form) {
                        ("bra", Form::Name(label)) => targets.insert(label.name),
                        ("mov" | "cvta", Form::Name(reference)) => addressed.insert(reference.name),
                        (_, Form::Element(array, _)) => addressed.insert(*array),
                        _ => continue,
                    };
                }
            }
            _ => {}
        }
    }
    (targets, addressed)
}
