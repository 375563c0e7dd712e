pub use std::ffi::{CStr, c_void};
pub use std::ptr::{null, null_mut};

pub use warploom_drivers::cuda::driver::*;

pub const DEFAULT_STREAM: CUstream = CUstream::NULL;
pub const KERNELS: &str = concat!(include_str!("kernels.ptx"), "\0");

/// A current context with the test kernels in it.
pub struct Fixture {
    pub context: CUcontext,
    pub module: CUmodule,
}

impl Fixture {
    pub fn new() -> Self {
        ok!(cuInit(0));
        // Or one test's capture would forbid another's allocations.
        ok!(cuThreadExchangeStreamCaptureMode(&mut 1));
        Self::in_context(get!(|context| cuCtxCreate_v4(context, null(), 0, 0)))
    }

    pub fn primary() -> Self {
        ok!(cuInit(0));
        let context = get!(|context| cuDevicePrimaryCtxRetain(context, 0));
        ok!(cuCtxSetCurrent(context));
        Self::in_context(context)
    }

    fn in_context(context: CUcontext) -> Self {
        Self { context, module: get!(|module| cuModuleLoadData(module, KERNELS.as_ptr().cast())) }
    }

    pub fn function(&self, name: &CStr) -> CUfunction {
        get!(|function| cuModuleGetFunction(function, self.module, name.as_ptr()))
    }

    pub fn launch(&self, name: &CStr, stream: CUstream, address: CUdeviceptr, value: u64) {
        assert_eq!(launch(self.function(name), stream, address, value), CUresult::SUCCESS);
    }
}

/// One thread of a kernel that takes an address and a value, as all the test kernels do.
pub fn launch(function: CUfunction, stream: CUstream, mut address: CUdeviceptr, mut value: u64) -> CUresult {
    let mut arguments = [(&raw mut address).cast(), (&raw mut value).cast()];
    code!(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut()))
}

pub fn upload<T>(values: &[T]) -> CUdeviceptr {
    let address = get!(|address| cuMemAlloc_v2(address, size_of_val(values)));
    ok!(cuMemcpyHtoD_v2(address, values.as_ptr().cast(), size_of_val(values)));
    address
}

pub fn download<T: Copy>(address: CUdeviceptr) -> T {
    get!(|value| cuMemcpyDtoH_v2(<*mut T>::cast(value), address, size_of::<T>()))
}

pub fn stream(flags: u32) -> CUstream {
    get!(|stream| cuStreamCreate(stream, flags))
}

pub fn event() -> CUevent {
    get!(|event| cuEventCreate(event, 0))
}
