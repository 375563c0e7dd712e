//! A built program: a module on a device, and what its kernels take. It knows nothing of how it was compiled.

use serde::{Deserialize, Serialize};
use warploom_device::{self as device, Module};
use warploom_ir as ir;

use super::narrowed::Narrowed;
use crate::opencl::prelude::*;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KernelDescription {
    /// Also that of its function in the module.
    pub name: String,
    /// One for each of that function's parameters.
    pub arguments: Vec<ArgumentDescription>,
    pub required_size: Option<[u32; 3]>,
    /// As the source would spell them.
    pub attributes: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ArgumentDescription {
    pub kind: ArgumentKind,
    pub name: String,
    pub type_name: String,
    pub qualifiers: cl_kernel_arg_type_qualifier,
}

/// All but a value fill a parameter of eight bytes. A pointer is an address within its own space.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ArgumentKind {
    Value,
    Global,
    Constant,
    Local,
    Image { kind: cl_mem_object_type, reads: bool, writes: bool },
    Sampler,
}

pub struct Executable {
    pub kernels: Vec<Arc<KernelDescription>>,
    module: Module,
    /// The engine compiles each kernel once, but a profile also wants it lowered only once.
    compiled: Mutex<Vec<Option<Arc<device::Kernel>>>>,
}

impl Executable {
    pub fn new(card: &device::Device, module: ir::Module, kernels: &[KernelDescription]) -> Result<Self, String> {
        for KernelDescription { name, arguments, .. } in kernels {
            let signature =
                module.functions.iter().find(|function| function.name == *name).and_then(|it| it.kernel.as_ref());
            let fits = |(argument, parameter): (&ArgumentDescription, &ir::Parameter)| {
                argument.kind == ArgumentKind::Value || parameter.size == 8
            };
            if !signature.is_some_and(|it| {
                it.parameters.len() == arguments.len() && arguments.iter().zip(&it.parameters).all(fits)
            }) {
                return Err(format!("the code of kernel {name} does not have the parameters that it is said to"));
            }
        }
        let module = ir::Module { bodies: Box::new(Narrowed(module.bodies)), ..module };
        let module = Module::load(card, module).map_err(|error| error.to_string())?;
        let compiled = Mutex::new(vec![None; kernels.len()]);
        Ok(Self { kernels: kernels.iter().cloned().map(Arc::new).collect(), module, compiled })
    }

    /// `None` if it has no kernel of that name.
    pub fn kernel(&self, name: &str) -> Result<Option<(Arc<KernelDescription>, Arc<device::Kernel>)>> {
        let index = self.kernels.iter().position(|kernel| kernel.name == name);
        let Some((index, (function, _))) = index.zip(self.module.kernels().find(|kernel| kernel.1 == name)) else {
            return Ok(None);
        };
        let known = &mut self.compiled.lock()[index];
        let code = known.clone().map_or_else(|| self.module.compile(function, None), Ok)?;
        Ok(Some((Arc::clone(&self.kernels[index]), Arc::clone(known.insert(code)))))
    }

    /// Those of the program's variables in global memory.
    pub fn global_bytes(&self) -> u64 {
        self.module
            .variables()
            .filter(|(variable, _)| variable.space == ir::Space::Global)
            .map(|(variable, _)| variable.size)
            .sum()
    }
}
