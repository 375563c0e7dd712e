//! A module loaded on a machine.

use std::sync::Arc;

use warploom_ir::{self as ir, FunctionId, TranslateError, VariableId};

use crate::Machine;
use crate::memory::MemoryError;

/// Its variables are freed when it is dropped, so it must outlive the launches of its kernels.
pub struct Module {
    ir: ir::Module,
}

impl Module {
    /// Allocates and initialises the variables.
    pub fn load(_machine: Arc<Machine>, ir: ir::Module) -> Result<Self, MemoryError> {
        Ok(Self { ir })
    }

    pub fn ir(&self) -> &ir::Module {
        &self.ir
    }

    /// The generic address of a global or constant variable.
    pub fn address(&self, _variable: VariableId) -> Option<u64> {
        None
    }

    /// Compiles a kernel and all it can call, on first use.
    pub fn kernel(&self, _function: FunctionId) -> Result<Arc<Kernel>, TranslateError> {
        Err(TranslateError {
            kind: ir::TranslateErrorKind::Unsupported,
            message: "compiling is not implemented".into(),
        })
    }
}

pub struct Kernel {
    pub name: String,
    pub signature: ir::KernelSignature,
    pub static_shared_bytes: u32,
    /// Each thread's stack, as far as it is known before the launch.
    pub local_bytes: u32,
    /// The most 32-bit values that are alive at once: an estimate of the registers that a chip would need.
    pub live_registers: u32,
}
