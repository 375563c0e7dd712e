//! Kernels.

mod arguments;
mod info;
mod launch;
mod range;

use std::sync::atomic::Ordering;

use warploom_device as device;

pub use arguments::clSetKernelArg;
pub use info::*;
pub use launch::*;

use super::prelude::*;
use super::program::{KernelDescription, Program};
use arguments::Value;

pub struct Kernel {
    program: Ref<Program>,
    description: Arc<KernelDescription>,
    /// For each device that its program is built for, of which there is at least one.
    code: Vec<(Handle<Device>, Arc<device::Kernel>)>,
    /// `None` until it is set.
    arguments: Mutex<Vec<Option<Value>>>,
}

impl Kind for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;

    fn end(&mut self, _: Handle<Self>) {
        self.program.kernels.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Kernel {
    fn named(program: &Ref<Program>, name: &str) -> Result<Self> {
        let (description, _) = program.executable()?.kernel(name)?.ok_or(CL_INVALID_KERNEL_NAME)?;
        let mut code = Vec::new();
        for (device, build) in &program.builds {
            let Some(executable) = build.lock().executable.clone() else { continue };
            let same = executable.kernel(name)?.filter(|(own, _)| *own == description);
            code.push((device.handle(), same.ok_or(CL_INVALID_KERNEL_DEFINITION)?.1));
        }
        let arguments = Mutex::new(vec![None; description.arguments.len()]);
        Ok(Self { program: Arc::clone(program), description, code, arguments })
    }

    fn create(self) -> Handle<Self> {
        self.program.kernels.fetch_add(1, Ordering::Relaxed);
        Object::create(self).handle()
    }

    /// A null device stands for the only one.
    fn code_for(&self, device: Handle<Device>) -> Option<&Arc<device::Kernel>> {
        let is_implied = device.is_null() && self.code.len() == 1;
        self.code.iter().find(|(own, _)| is_implied || *own == device).map(|(_, code)| code)
    }
}

counted!(Kernel, clRetainKernel, clReleaseKernel);

calls! {
    fn clCreateKernel(program: Handle<Program>, name: Option<&CStr>) -> Handle<Kernel> {
        let program = program.get()?;
        Ok(Kernel::named(&program, &name.ok_or(CL_INVALID_VALUE)?.to_string_lossy())?.create())
    }

    fn clCreateKernelsInProgram(program: Handle<Program>, room: u32, kernels: OutList<Handle<Kernel>>, count: Option<Out<u32>>) {
        let program = program.get()?;
        let all = &program.executable()?.kernels;
        if !kernels.is_null() {
            CL_INVALID_VALUE.unless(room as usize >= all.len())?;
            let made = all.iter().map(|kernel| Kernel::named(&program, &kernel.name)).collect::<Result<Vec<_>>>()?;
            kernels.fill(room as usize, made.into_iter().map(Kernel::create));
        }
        count.inspect(|count| count.set(all.len() as u32));
        Ok(())
    }

    fn clCloneKernel(kernel: Handle<Kernel>) -> Handle<Kernel> {
        let kernel = kernel.get()?;
        let arguments = Mutex::new(kernel.arguments.lock().clone());
        Ok(Kernel { arguments, ..Kernel::named(&kernel.program, &kernel.description.name)? }.create())
    }
}
