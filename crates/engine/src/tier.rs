//! Which launches are compiled to the host's own code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use warploom_ir::analysis::invariance;
use warploom_ir::op::Op;
use warploom_native::{LANES, Program, Request};

use crate::compile::MOST_HOISTED;
use crate::execute::{TURN, updater};
use crate::run::Run;
use crate::vector::Path;

/// Compiling a step takes about as long as interpreting it for this many warps.
const WARPS_WORTH_COMPILING: u64 = 512;
/// What a warp counts for if the kernel has a loop.
const LOOP_WEIGHT: u64 = 16;
/// A kernel with a loop may run long on one warp. Up to this length, it costs too little to risk that.
const FEW_STEPS: usize = 256;
const MOST_VARIANTS: usize = 16;

/// Results are the same on all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Kernels are compiled once that seems to pay.
    Auto,
    Interpreter,
    /// Every kernel that can be is compiled.
    Compiler,
}

impl Tier {
    pub const NAMED: [(&str, Tier); 3] =
        [("auto", Tier::Auto), ("interpreter", Tier::Interpreter), ("compiler", Tier::Compiler)];
}

/// One kernel's code for each shape of block, the latest to be used last.
#[derive(Default)]
pub(crate) struct Variants(Mutex<Vec<Variant>>);

struct Variant {
    /// The block's size and that of its shared memory.
    shape: ([u32; 3], u32),
    /// The warps that it has been launched with, weighted.
    heat: u64,
    /// Once it has been tried. A kernel that is refused stays with the interpreter.
    code: Option<Option<Arc<Program>>>,
}

impl Variants {
    pub fn code_for(&self, run: &Run) -> Option<Arc<Program>> {
        let (machine, code) = (run.machine, &run.kernel.code);
        if machine.tier == Tier::Interpreter
            || machine.vector_path == Path::Portable
            || run.warp_width as usize != LANES
        {
            return None;
        }
        let warps = run.unclaimed().saturating_mul((run.blocks_per_cluster * run.warps_per_block).into());
        self.with(run, |variant| {
            variant.heat = variant.heat.saturating_add(warps.saturating_mul(if code.loops { LOOP_WEIGHT } else { 1 }));
            let is_hot = variant.heat >= WARPS_WORTH_COMPILING || code.loops && code.steps.len() <= FEW_STEPS;
            if variant.code.is_none() && (is_hot || machine.tier == Tier::Compiler) {
                variant.code = Some(compile(run).map(Arc::new));
            }
            variant.code.clone().flatten()
        })
    }

    pub fn learn_from(&self, run: &Run) {
        if run.has_long_loop.load(Relaxed) {
            self.with(run, |variant| variant.heat = u64::MAX);
        }
    }

    fn with<T>(&self, run: &Run, visit: impl FnOnce(&mut Variant) -> T) -> T {
        let (mut variants, shape) = (self.0.lock(), (run.launch.block, run.shared_bytes));
        let known = variants.iter().position(|variant| variant.shape == shape).map(|place| variants.remove(place));
        if variants.len() == MOST_VARIANTS {
            variants.remove(0);
        }
        let mut variant = known.unwrap_or(Variant { shape, heat: 0, code: None });
        let result = visit(&mut variant);
        variants.push(variant);
        result
    }
}

fn compile(run: &Run) -> Option<Program> {
    let (kernel, function) = (run.kernel, run.kernel.body(0)?);
    // The interpreter takes over at the first of these, and has the products' own vector code.
    if run.machine.tier == Tier::Auto
        && function.instructions().any(|instruction| matches!(instruction.op, Op::Matrix(_)))
    {
        return None;
    }
    let _environment = crate::float_env::DefaultFloatEnv::enter();
    let request = Request {
        function,
        varies: &invariance(function, kernel.signature.parameter_bytes(), MOST_HOISTED),
        block: run.launch.block,
        shared_bytes: run.shared_bytes,
        stack_bytes: kernel.own_local_bytes,
        polls: kernel.code.polls,
        turn: TURN,
        updater,
    };
    // A fault of the compiler's costs speed alone.
    catch_unwind(AssertUnwindSafe(|| Program::compile(&request))).ok()?.ok()
}
