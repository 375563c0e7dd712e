//! From IR to the interpreter's steps.

mod emit;
mod moves;
mod reach;
mod slots;
mod symbols;

use warploom_ir::{self as ir, Demangled, Function, FunctionId, TranslateError, TranslateErrorKind, passes};

use crate::float_env::DefaultFloatEnv;
use crate::{Kernel, Module, meaning};
use emit::Emitter;
use reach::Reach;
use symbols::{SharedLayout, StackLayout};

/// Translates a function and runs the passes that do not depend on which kernel calls it.
pub(crate) fn prepare(module: &ir::Module, id: FunctionId) -> Result<Function, TranslateError> {
    let mut function = module.bodies.translate(id)?;
    ir::validate(&function).map_err(|cause| {
        invalid(format!("internal error in {}: {cause}", Demangled(&module.functions[id.index()].name)))
    })?;
    passes::simplify(&mut function, meaning::evaluate);
    passes::remove_dead_code(&mut function);
    passes::fuse_multiply_add(&mut function);
    passes::lay_out(&mut function);
    Ok(function)
}

pub(crate) fn kernel(module: &Module, id: FunctionId) -> Result<Kernel, TranslateError> {
    let _environment = DefaultFloatEnv::enter();
    let declaration = &module.ir().functions[id.index()];
    let signature = declaration.kernel.clone();
    let signature = signature.ok_or_else(|| invalid(format!("{} is not a kernel", Demangled(&declaration.name))))?;
    let reach = Reach::from_kernel(module, id)?;
    let shared = SharedLayout::new(module, &reach)?;

    let mut emitter = Emitter::new(&module.machine);
    let mut stack_bytes = Vec::new();
    for (function, body) in &reach.functions {
        let name = &module.ir().functions[function.index()].name;
        match body {
            Ok(body) => {
                let stack = StackLayout::new(body, name)?;
                let mut body = symbols::resolve(body, module, &shared, &stack, *function == id);
                passes::simplify(&mut body, meaning::evaluate);
                passes::remove_dead_code(&mut body);
                debug_assert_eq!(ir::validate(&body), Ok(()));
                emitter.function(*function, name, &body, (*function == id).then(|| signature.parameter_bytes()));
                stack_bytes.push(stack.bytes);
            }
            Err(error) => {
                emitter.untranslated(*function, name, error);
                stack_bytes.push(0);
            }
        }
    }
    Ok(Kernel {
        name: declaration.name.clone(),
        signature,
        static_shared_bytes: shared.static_bytes,
        local_bytes: reach.deepest_stack(&stack_bytes),
        live_registers: emitter.live_registers,
        own_local_bytes: stack_bytes[0],
        dynamic_shared_start: shared.dynamic_start,
        code: emitter.finish(),
    })
}

fn invalid(message: String) -> TranslateError {
    TranslateError { kind: TranslateErrorKind::Invalid, message }
}
