//! The module's variables, with the addresses in their initial values.

use rustc_hash::FxHashMap;
use warploom_ir::{self as ir, Relocation, RelocationTarget, Space, VariableId};

use super::program::{Entry, File, Global};
use crate::Error;
use crate::source::{Cause, Problem, Result, invalid, unsupported};
use crate::syntax::{InitialAddress, Linkage, StateSpace, Variable};

#[derive(Default)]
pub struct Variables<'a> {
    /// Each with its file, and the variables of its function if it is in one.
    declared: Vec<(usize, &'a Variable, &'a [Variable])>,
}

fn space(variable: &Variable) -> Space {
    match variable.space {
        StateSpace::Shared => Space::Shared,
        StateSpace::Const => Space::Constant,
        _ => Space::Global,
    }
}

impl<'a> Variables<'a> {
    /// Adds a definition, or a declaration for which there is none.
    pub fn add(&mut self, file: usize, variable: &'a Variable, siblings: Option<&'a [Variable]>) -> Global {
        if variable.opaque {
            return Global::Opaque;
        }
        if variable.linkage == Linkage::Extern && variable.space != StateSpace::Shared {
            return Global::Undefined;
        }
        self.declared.push((file, variable, siblings.unwrap_or_default()));
        let id = VariableId::new(self.declared.len() - 1);
        Global::Variable { id, space: space(variable), element_bytes: variable.element_bytes() }
    }

    /// Also marks the functions whose addresses the variables hold.
    pub fn finish(
        self,
        files: &[File],
        globals: &[FxHashMap<String, Global>],
        function_variables: &[FxHashMap<(u32, String), Global>],
        functions: &mut [Entry],
    ) -> Result<Vec<ir::Variable>, Error> {
        let convert = |(file, variable, siblings): (usize, &Variable, &[Variable])| {
            let relocate = |address: &InitialAddress| {
                let sibling = siblings.iter().rfind(|other| other.name == address.name && other.at <= variable.at);
                let global = match sibling {
                    Some(sibling) => function_variables[file].get(&(sibling.at, sibling.name.clone())),
                    None => globals[file].get(&address.name),
                };
                if let Some(Global::Function(id)) = global {
                    functions[id.index()].address_taken = true;
                }
                relocation(address, global.copied()).map_err(|problem| files[file].source.error(&problem, None))
            };
            let dynamic = variable.linkage == Linkage::Extern;
            Ok(ir::Variable {
                name: variable.name.clone(),
                space: space(variable),
                size: if dynamic { 0 } else { variable.size },
                align: variable.align.into(),
                dynamic,
                managed: variable.managed,
                initial: variable.initial.clone(),
                relocations: variable.addresses.iter().map(relocate).collect::<Result<_, _>>()?,
            })
        };
        self.declared.into_iter().map(convert).collect()
    }
}

fn relocation(address: &InitialAddress, global: Option<Global>) -> Result<Relocation> {
    let &InitialAddress { ref name, at, generic, addend, offset, bytes, shift } = address;
    let target = match global {
        Some(Global::Function(id)) => RelocationTarget::Function(id),
        Some(Global::Variable { space: Space::Shared, .. }) => {
            return invalid(at, "a shared variable's address cannot be an initial value");
        }
        Some(Global::Variable { id, .. }) if generic => RelocationTarget::GenericVariable(id),
        Some(Global::Variable { id, .. }) => RelocationTarget::Variable(id),
        Some(Global::Opaque) => return unsupported(at, "a texture, sampler or surface reference"),
        Some(Global::Undefined) => {
            return Err(Problem::new(Cause::Undefined, at, format!("`{name}` is declared, and defined in no PTX")));
        }
        None => return invalid(at, format!("`{name}` is not declared")),
    };
    Ok(Relocation { offset, bytes, shift, target, addend })
}
