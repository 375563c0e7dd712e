//! Kernels: how they are named, their attributes, and their occupancy.

use super::launch::cudaLaunchConfig_t;
use super::prelude::*;
use super::registry;

#[repr(C)]
pub struct cudaFuncAttributes {
    sizes: [usize; SIZE_FIELDS.len()],
    numbers: [i32; NUMBER_FIELDS.len()],
    reserved: [i32; 16],
}

const SIZE_FIELDS: [u32; 3] =
    [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES];

const NUMBER_FIELDS: [u32; 13] = [
    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
    CU_FUNC_ATTRIBUTE_NUM_REGS,
    CU_FUNC_ATTRIBUTE_PTX_VERSION,
    CU_FUNC_ATTRIBUTE_BINARY_VERSION,
    CU_FUNC_ATTRIBUTE_CACHE_MODE_CA,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
    CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
    CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
];

/// The function in the current context that a host stub, a kernel's handle or a function's handle names.
pub fn resolve(kernel: HostAddress) -> Result<CUfunction> {
    if let Some(registered) = registry::kernel(kernel) {
        return query!(cuKernelGetFunction(registered?));
    }
    let function = CUfunction::from_bits(kernel);
    query!(cuKernelGetFunction(function.cast()))
        .or_else(|_| query!(cuFuncGetModule(function)).map(|_| function))
        .map_err(|_| CUresult::INVALID_DEVICE_FUNCTION.into())
}

/// The inverse of [`resolve`].
pub fn host_address(function: CUfunction) -> HostAddress {
    let is_wanted = |kernel| query!(cuKernelGetFunction(kernel)).is_ok_and(|found| found == function);
    registry::find_kernel(is_wanted).unwrap_or(function.bits())
}

entry_points!(
    fn cudaGetKernel(out: Out<CUkernel>, stub: HostAddress) {
        out.set(registry::kernel(stub).ok_or(CUresult::INVALID_DEVICE_FUNCTION)??);
        Ok(())
    }

    fn cudaGetFuncBySymbol(out: Out<CUfunction>, kernel: HostAddress) {
        out.set(resolve(kernel)?);
        Ok(())
    }

    fn cudaFuncGetAttributes(out: Out<cudaFuncAttributes>, kernel: HostAddress) {
        let function = resolve(kernel)?;
        let mut attributes = cudaFuncAttributes { sizes: [0; _], numbers: [0; _], reserved: [0; _] };
        for (field, attribute) in attributes.sizes.iter_mut().zip(SIZE_FIELDS) {
            *field = query!(cuFuncGetAttribute(attribute, function))? as usize;
        }
        for (field, attribute) in attributes.numbers.iter_mut().zip(NUMBER_FIELDS) {
            *field = query!(cuFuncGetAttribute(attribute, function))?;
        }
        out.set(attributes);
        Ok(())
    }

    fn cudaFuncSetAttribute(kernel: HostAddress, attribute: u32, value: i32) {
        driver!(cuFuncSetAttribute(resolve(kernel)?, attribute, value))
    }

    fn cudaFuncSetCacheConfig(kernel: HostAddress, config: u32) {
        driver!(cuFuncSetCacheConfig(resolve(kernel)?, config))
    }

    fn cudaFuncSetSharedMemConfig(kernel: HostAddress, config: u32) {
        driver!(cuFuncSetSharedMemConfig(resolve(kernel)?, config))
    }

    fn cudaFuncGetName(name: *mut *const c_char, kernel: HostAddress) {
        driver!(cuFuncGetName(name, resolve(kernel)?))
    }

    fn cudaFuncGetParamInfo(kernel: HostAddress, index: usize, offset: *mut usize, bytes: *mut usize) {
        driver!(cuFuncGetParamInfo(resolve(kernel)?, index, offset, bytes))
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut i32,
        kernel: HostAddress,
        threads: i32,
        bytes: usize,
    ) {
        driver!(cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, resolve(kernel)?, threads, bytes))
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: *mut i32,
        kernel: HostAddress,
        threads: i32,
        bytes: usize,
        flags: u32,
    ) {
        driver!(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, resolve(kernel)?, threads, bytes, flags))
    }

    fn cudaOccupancyAvailableDynamicSMemPerBlock(bytes: *mut usize, kernel: HostAddress, blocks: i32, threads: i32) {
        driver!(cuOccupancyAvailableDynamicSMemPerBlock(bytes, resolve(kernel)?, blocks, threads))
    }

    fn cudaOccupancyMaxPotentialClusterSize(blocks: *mut i32, kernel: HostAddress, config: &cudaLaunchConfig_t) {
        driver!(cuOccupancyMaxPotentialClusterSize(blocks, resolve(kernel)?, &config.for_driver()))
    }

    fn cudaOccupancyMaxActiveClusters(clusters: *mut i32, kernel: HostAddress, config: &cudaLaunchConfig_t) {
        driver!(cuOccupancyMaxActiveClusters(clusters, resolve(kernel)?, &config.for_driver()))
    }
);
