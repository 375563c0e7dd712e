//! From IR to the interpreter's steps.

mod emit;
mod moves;
mod reach;
mod slots;
mod symbols;

use std::sync::Arc;

use warploom_ir::{self as ir, Demangled, Function, FunctionId, TranslateError, TranslateErrorKind, passes};

use crate::float_env::DefaultFloatEnv;
use crate::observe::{FrameLayout, Layout};
use crate::{Kernel, Machine, Module, meaning};
use emit::Emitter;
pub(crate) use emit::MOST_HOISTED;
use reach::Reach;
use symbols::{SharedLayout, StackLayout};

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Running,
    /// Warps can pause at each instruction, and gaps lie between variables.
    Checking,
    /// The same, and the input's registers keep their names.
    Debugging,
}

/// Translates a function and runs the passes that do not depend on which kernel calls it.
pub(crate) fn prepare(module: &ir::Module, id: FunctionId, purpose: Purpose) -> Result<Function, TranslateError> {
    let mut function = match purpose {
        Purpose::Debugging => module.bodies.translate_with_names(id)?,
        _ => module.bodies.translate(id)?,
    };
    if purpose != Purpose::Running {
        passes::split_frames(&mut function);
    }
    ir::validate(&function).map_err(|cause| {
        invalid(format!("internal error in {}: {cause}", Demangled(&module.functions[id.index()].name)))
    })?;
    passes::simplify(&mut function, meaning::evaluate);
    passes::remove_dead_code(&mut function);
    passes::fuse_multiply_add(&mut function);
    passes::lay_out(&mut function);
    Ok(function)
}

pub(crate) fn kernel(module: &Module, id: FunctionId, purpose: Purpose) -> Result<Kernel, TranslateError> {
    let _environment = DefaultFloatEnv::enter();
    let declaration = &module.ir().functions[id.index()];
    let signature = declaration.kernel.clone();
    let signature = signature.ok_or_else(|| invalid(format!("{} is not a kernel", Demangled(&declaration.name))))?;
    let reach = Reach::from_kernel(module, id, purpose)?;
    let is_observed = purpose != Purpose::Running;
    let shared = SharedLayout::new(module, &reach, is_observed)?;
    let mut layout = Layout { shared: shared.placed(module), frames: Vec::new() };

    let (mut bodies, mut stack_bytes) = (Vec::new(), Vec::new());
    for (function, body) in &reach.functions {
        let name = module.ir().functions[function.index()].name.clone();
        let code = match body {
            Ok(body) => {
                let stack = StackLayout::new(body, &name, is_observed)?;
                layout.frames.extend(is_observed.then(|| stack.describe(body)));
                let mut body = symbols::resolve(body, module, &shared, &stack, *function == id);
                // Folding would replace the values whose roots are known.
                if !is_observed {
                    passes::simplify(&mut body, meaning::evaluate);
                    passes::remove_dead_code(&mut body);
                }
                debug_assert_eq!(ir::validate(&body), Ok(()));
                stack_bytes.push(stack.bytes);
                Ok(body)
            }
            Err(error) => {
                stack_bytes.push(0);
                layout.frames.extend(is_observed.then(FrameLayout::default));
                Err(error.clone())
            }
        };
        bodies.push(Body { id: *function, name, code });
    }
    let code = Emitter::new(&module.machine, is_observed).kernel(&bodies, &signature);
    Ok(Kernel {
        name: declaration.name.clone(),
        signature,
        static_shared_bytes: shared.static_bytes,
        local_bytes: reach.deepest_stack(&stack_bytes),
        own_local_bytes: stack_bytes[0],
        dynamic_shared_start: shared.dynamic_start,
        shared_gap_bytes: shared.gap_bytes,
        layout: Arc::new(layout),
        bodies,
        code,
        variants: Default::default(),
    })
}

/// One of a kernel's functions, with no symbol left in it.
pub(crate) struct Body {
    id: FunctionId,
    name: String,
    code: Result<Function, TranslateError>,
}

impl Kernel {
    /// The kernel's own function, then those that it can call. `None` stands for one that could not be translated.
    pub fn bodies(&self) -> Vec<Option<&Function>> {
        self.bodies.iter().map(|body| body.code.as_ref().ok()).collect()
    }

    #[inline]
    pub fn body(&self, routine: usize) -> Option<&Function> {
        self.bodies[routine].code.as_ref().ok()
    }

    /// Whether it reads memory in a way that could be waiting for another thread.
    pub fn may_poll(&self) -> bool {
        self.code.polls
    }

    /// Whether a step can run more than once in a thread.
    pub fn has_loop(&self) -> bool {
        self.code.loops
    }

    /// Which of the module's functions each of [`Kernel::bodies`] is.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.bodies.iter().map(|body| body.id)
    }

    /// The same kernel from rewritten bodies, which must be laid out. Each of their instructions has a
    /// [`Site`](crate::stepping::Site) at which a warp can pause.
    pub fn with_bodies(&self, machine: &Machine, rewritten: &[Option<&Function>]) -> Kernel {
        let bodies = self.bodies.iter().zip(rewritten).map(|(body, new)| {
            // Unchecked accesses to rows rest on this.
            assert_eq!(new.map_or(Ok(()), ir::validate), Ok(()), "in the rewritten {}", body.name);
            let code = new.map_or_else(|| body.code.clone(), |new| Ok(new.clone()));
            Body { id: body.id, name: body.name.clone(), code }
        });
        let bodies: Vec<_> = bodies.collect();
        let code = Emitter::new(machine, true).kernel(&bodies, &self.signature);
        Kernel {
            name: self.name.clone(),
            signature: self.signature.clone(),
            layout: Arc::clone(&self.layout),
            bodies,
            code,
            variants: Default::default(),
            ..*self
        }
    }
}

fn invalid(message: String) -> TranslateError {
    TranslateError { kind: TranslateErrorKind::Invalid, message }
}
