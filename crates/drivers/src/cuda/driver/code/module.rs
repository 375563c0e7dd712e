//! Modules: code and variables loaded in one context.

use std::ffi::CString;

use rustc_hash::FxHashMap;
use warploom_device as device;
use warploom_ir::{FunctionId, Variable};
use warploom_ptx::{BuildInfo, Image, Linked};

use super::function::{FUNCTIONS, Function};
use super::logs::Logs;
use super::{image_at, image_in_file, link};
use crate::cuda::driver::context::Context;
use crate::cuda::driver::prelude::*;

const LAZY_LOADING: u32 = 2;

pub(super) static MODULES: Table<kind::Module, Arc<Module>> = Table::new();

pub(super) struct Module {
    pub handle: CUmodule,
    pub context: CUcontext,
    pub code: device::Module,
    pub info: BuildInfo,
    kernels: FxHashMap<CString, FunctionId>,
    /// The handles that have been asked for.
    functions: Mutex<FxHashMap<FunctionId, CUfunction>>,
}

impl Module {
    pub fn load(context: &Context, linked: Linked) -> Result<Arc<Self>> {
        let code = device::Module::load(context.work.device(), linked.module)?;
        let kernels = code.kernels().filter_map(|(id, name)| Some((CString::new(name).ok()?, id))).collect();
        let (handle, functions) = (CUmodule::fresh(), Mutex::default());
        let module = Arc::new(Self { handle, context: context.handle, code, info: linked.info, kernels, functions });
        MODULES.insert_as(handle, Arc::clone(&module));
        Ok(module)
    }

    fn get(handle: CUmodule) -> Result<Arc<Self>> {
        Ok(MODULES.get(handle).ok_or(CUresult::INVALID_HANDLE)?)
    }

    /// Launches that are queued keep the code and its variables until they have run.
    pub fn unload(handle: CUmodule) -> Option<()> {
        for function in MODULES.remove(handle)?.functions.lock().values() {
            FUNCTIONS.remove(*function);
        }
        Some(())
    }

    pub fn function(self: &Arc<Self>, name: &CStr) -> Result<CUfunction> {
        let &id = self.kernels.get(name).ok_or(CUresult::NOT_FOUND)?;
        Ok(*self.functions.lock().entry(id).or_insert_with(|| Function::create(self, id, name)))
    }

    pub fn variable(&self, name: &CStr) -> Result<(&Variable, CUdeviceptr)> {
        Ok(self
            .code
            .variables()
            .find(|(variable, _)| variable.name.as_bytes() == name.to_bytes())
            .ok_or(CUresult::NOT_FOUND)?)
    }
}

pub(super) fn give_variable(
    found: (&Variable, CUdeviceptr),
    address: Option<Out<CUdeviceptr>>,
    size: Option<Out<usize>>,
) -> Result {
    CUresult::INVALID_VALUE.unless(address.is_some() || size.is_some())?;
    address.inspect(|address| address.set(found.1));
    size.inspect(|size| size.set(found.0.size as usize));
    Ok(())
}

fn load(module: Out<CUmodule>, image: impl FnOnce() -> Result<Image>) -> Result {
    let context = Context::current()?;
    module.set(Module::load(&context, link(&image()?)?)?.handle);
    Ok(())
}

entry_points!(
    fn cuModuleLoad(module: Out<CUmodule>, path: &CStr) {
        load(module, || image_in_file(path))
    }

    #[also(cuModuleLoadFatBinary)]
    fn cuModuleLoadData(module: Out<CUmodule>, image: *const c_void) {
        load(module, || image_at(image))
    }

    fn cuModuleLoadDataEx(
        module: Out<CUmodule>,
        image: *const c_void,
        count: u32,
        options: List<u32>,
        values: OutList<*mut c_void>,
    ) {
        Logs::new(count, &options, &values)?.record(|| load(module, || image_at(image)))
    }

    fn cuModuleUnload(module: CUmodule) {
        CUresult::INVALID_HANDLE.unless(Module::unload(module).is_some())
    }

    fn cuModuleGetLoadingMode(mode: Out<u32>) {
        mode.set(LAZY_LOADING);
        Ok(())
    }

    fn cuModuleGetFunction(function: Out<CUfunction>, module: CUmodule, name: &CStr) {
        function.set(Module::get(module)?.function(name)?);
        Ok(())
    }

    fn cuModuleGetFunctionCount(count: Out<u32>, module: CUmodule) {
        Module::get(module).map(|module| count.set(module.kernels.len() as u32))
    }

    fn cuModuleEnumerateFunctions(functions: OutList<CUfunction>, capacity: u32, module: CUmodule) {
        let module = Module::get(module)?;
        CUresult::INVALID_VALUE.unless(!functions.is_null())?;
        let mut kernels: Vec<_> = module.kernels.iter().collect();
        kernels.sort_by_key(|(_, id)| **id);
        functions.fill(capacity as usize, kernels.into_iter().flat_map(|(name, _)| module.function(name)));
        Ok(())
    }

    fn cuModuleGetGlobal_v2(
        address: Option<Out<CUdeviceptr>>,
        size: Option<Out<usize>>,
        module: CUmodule,
        name: &CStr,
    ) {
        give_variable(Module::get(module)?.variable(name)?, address, size)
    }
);
