//! A module loaded on a machine.

use std::sync::{Arc, OnceLock};

use warploom_ir::{self as ir, FunctionId, RelocationTarget, Space, TranslateError, VariableId};

use crate::code::Code;
use crate::memory::{Kind, MemoryError};
use crate::observe::Layout;
use crate::{Machine, Purpose, address, compile};

type Lazy<T> = OnceLock<Result<Arc<T>, TranslateError>>;

/// Its variables are freed when it is dropped, so it must outlive the launches of its kernels.
pub struct Module {
    pub(crate) machine: Arc<Machine>,
    ir: ir::Module,
    addresses: Vec<Option<u64>>,
    bodies: Vec<Lazy<ir::Function>>,
    kernels: Vec<Lazy<Kernel>>,
}

impl Module {
    /// Allocates and initialises the variables.
    pub fn load(machine: Arc<Machine>, ir: ir::Module) -> Result<Self, MemoryError> {
        let bodies = ir.functions.iter().map(|_| Lazy::new()).collect();
        let kernels = ir.functions.iter().map(|_| Lazy::new()).collect();
        let mut module = Self { machine, ir, addresses: Vec::new(), bodies, kernels };
        for variable in &module.ir.variables {
            let kind = match variable.space {
                Space::Constant => Some(Kind::Constant),
                Space::Global if variable.managed => Some(Kind::Managed),
                Space::Global => Some(Kind::Device),
                _ => None,
            };
            let allocate = |kind| module.machine.memory.allocate_zeroed(variable.size, variable.align, kind);
            module.addresses.push(kind.map(allocate).transpose()?);
        }
        for (variable, address) in module.ir.variables.iter().zip(&module.addresses) {
            address.map(|address| module.initialise(variable, address)).transpose()?;
        }
        Ok(module)
    }

    fn initialise(&self, variable: &ir::Variable, start: u64) -> Result<(), MemoryError> {
        let memory = &self.machine.memory;
        memory.write(start, &variable.initial)?;
        for relocation in &variable.relocations {
            let target = match relocation.target {
                RelocationTarget::Variable(variable) => self.address_in_space(variable),
                RelocationTarget::GenericVariable(variable) => self.address(variable),
                RelocationTarget::Function(function) => Some(address::of_function(function)),
            };
            // Only shared variables have no address yet, and front ends refuse those in initialisers.
            let value = target.unwrap_or(0).wrapping_add_signed(relocation.addend) >> relocation.shift;
            memory.write(start + relocation.offset, &value.to_le_bytes()[..relocation.bytes.into()])?;
        }
        Ok(())
    }

    pub fn ir(&self) -> &ir::Module {
        &self.ir
    }

    /// The generic address of a global or constant variable.
    pub fn address(&self, variable: VariableId) -> Option<u64> {
        *self.addresses.get(variable.index())?
    }

    pub(crate) fn address_in_space(&self, variable: VariableId) -> Option<u64> {
        Some(
            self.address(variable)? - address::base_of(self.ir.variables[variable.index()].space, &self.machine.memory),
        )
    }

    /// Compiles a kernel and all it can call, on first use.
    pub fn kernel(&self, function: FunctionId) -> Result<Arc<Kernel>, TranslateError> {
        self.kernels[function.index()]
            .get_or_init(|| compile::kernel(self, function, Purpose::Running).map(Arc::new))
            .clone()
    }

    /// Compiles a kernel anew.
    pub fn kernel_for(&self, function: FunctionId, purpose: Purpose) -> Result<Kernel, TranslateError> {
        compile::kernel(self, function, purpose)
    }

    pub(crate) fn body(&self, function: FunctionId, purpose: Purpose) -> Result<Arc<ir::Function>, TranslateError> {
        let prepare = || compile::prepare(&self.ir, function, purpose).map(Arc::new);
        if purpose == Purpose::Running { self.bodies[function.index()].get_or_init(prepare).clone() } else { prepare() }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        for &address in self.addresses.iter().flatten() {
            // A program that freed a variable's address itself has left nothing to free.
            self.machine.memory.free(address).ok();
        }
    }
}

pub struct Kernel {
    pub name: String,
    pub signature: ir::KernelSignature,
    pub static_shared_bytes: u32,
    /// Each thread's stack, as far as it is known before the launch.
    pub local_bytes: u32,
    /// The stack that the kernel's own variables take.
    pub(crate) own_local_bytes: u32,
    pub(crate) dynamic_shared_start: u32,
    /// What the gaps between shared variables add up to, which the kernel is not told of.
    pub(crate) shared_gap_bytes: u32,
    pub(crate) layout: Arc<Layout>,
    pub(crate) bodies: Vec<compile::Body>,
    pub(crate) code: Code,
    pub(crate) variants: crate::tier::Variants,
}
