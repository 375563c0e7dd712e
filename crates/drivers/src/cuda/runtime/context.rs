//! The implicit context. A call uses the thread's current context, and the device's primary one if there is none.

use parking_lot::Mutex;

use super::error;
use super::prelude::*;

/// The only device.
pub const DEVICE: CUdevice = 0;

/// The primary context, while the runtime holds a reference to it.
static PRIMARY: Mutex<CUcontext> = Mutex::new(CUcontext::NULL);

/// Runs the body of an entry point that needs a context.
pub fn enter(name: &'static str, body: impl FnOnce() -> Result) -> CUresult {
    error::enter(name, || current().and_then(|_| body()))
}

pub fn current() -> Result<CUcontext> {
    driver!(cuInit(0))?;
    let current: CUcontext = query!(cuCtxGetCurrent())?;
    if !current.is_null() && (current != *PRIMARY.lock() || primary_state()?.is_active) {
        return Ok(current);
    }
    bind_primary()
}

pub fn bind_primary() -> Result<CUcontext> {
    let primary = start_primary()?;
    driver!(cuCtxSetCurrent(primary))?;
    Ok(primary)
}

/// Also starts it again after a reset, whichever API did that.
pub fn start_primary() -> Result<CUcontext> {
    let mut primary = PRIMARY.lock();
    if primary.is_null() || !primary_state()?.is_active {
        let held = std::mem::replace(&mut *primary, query!(cuDevicePrimaryCtxRetain(DEVICE))?);
        if !held.is_null() {
            driver!(cuDevicePrimaryCtxRelease_v2(DEVICE))?;
        }
    }
    Ok(*primary)
}

pub struct PrimaryState {
    pub flags: u32,
    pub is_active: bool,
}

pub fn primary_state() -> Result<PrimaryState> {
    let (mut flags, mut active) = (0, 0);
    driver!(cuDevicePrimaryCtxGetState(DEVICE, &raw mut flags, &raw mut active))?;
    Ok(PrimaryState { flags, is_active: active != 0 })
}

same_as_driver! {
    cudaDeviceSynchronize = cuCtxSynchronize();
    cudaDeviceSetLimit = cuCtxSetLimit(limit: u32, value: usize);
    cudaDeviceGetLimit = cuCtxGetLimit(value: *mut usize, limit: u32);
    cudaDeviceGetCacheConfig = cuCtxGetCacheConfig(config: *mut u32);
    cudaDeviceSetCacheConfig = cuCtxSetCacheConfig(config: u32);
    cudaDeviceGetSharedMemConfig = cuCtxGetSharedMemConfig(config: *mut u32);
    cudaDeviceSetSharedMemConfig = cuCtxSetSharedMemConfig(config: u32);
    cudaDeviceGetStreamPriorityRange = cuCtxGetStreamPriorityRange(least: *mut i32, greatest: *mut i32);
    cudaCtxResetPersistingL2Cache = cuCtxResetPersistingL2Cache();
    cudaProfilerStart = cuProfilerStart();
    cudaProfilerStop = cuProfilerStop();
}
