//! The calls that the compiler adds to a program's constructors and destructors. None reports failure.
//! Arguments after the last one that is declared here carry nothing that the device code itself does not say.

use super::context;
use super::prelude::*;
use super::registry::{self, BinaryHandle, Kind};
use crate::cuda::driver::enter_anytime as enter;
use crate::ffi::fork;

#[unsafe(no_mangle)]
pub extern "C" fn __cudaRegisterFatBinary(image: *const c_void) -> BinaryHandle {
    registry::add_binary(image)
}

/// Called before host code first touches a managed variable. Returns whether the variables are there.
#[unsafe(no_mangle)]
pub extern "C" fn __cudaInitModule(binary: BinaryHandle) -> bool {
    let Ok(binary) = registry::binary(binary) else { return false };
    let status = context::enter("__cudaInitModule", || binary.load().map(drop));
    binary.stand_in_for_managed_variables();
    status == CUresult::SUCCESS
}

entry_points!(
    /// Nothing is due, since loading waits for the first use.
    fn __cudaRegisterFatBinaryEnd(binary: BinaryHandle) {
        registry::binary(binary).map(drop)
    }

    fn __cudaUnregisterFatBinary(binary: BinaryHandle) {
        // A forked child runs its parent's exit handlers, and may have been forked with the registry locked.
        if fork::in_child() { Ok(()) } else { registry::remove_binary(binary) }
    }

    fn __cudaRegisterFunction(binary: BinaryHandle, stub: HostAddress, _unused: usize, name: *const c_char) {
        registry::binary(binary)?.add_symbol(stub, Kind::Kernel, name);
        Ok(())
    }

    fn __cudaRegisterVar(binary: BinaryHandle, stand_in: HostAddress, _unused: usize, name: *const c_char) {
        registry::binary(binary)?.add_symbol(stand_in, Kind::Variable, name);
        Ok(())
    }

    fn __cudaRegisterManagedVar(
        binary: BinaryHandle,
        slot: Out<CUdeviceptr>,
        _unused: usize,
        name: *const c_char,
        _is_extern: i32,
        bytes: usize,
    ) {
        registry::binary(binary)?.add_managed_variable(slot.raw(), bytes, name);
        Ok(())
    }

    /// The program asks once and ignores failure, so the stub's address serves as the handle and the launch reports.
    fn __cudaGetKernel(kernel: Out<HostAddress>, stub: HostAddress) {
        kernel.set(stub);
        Ok(())
    }
);
