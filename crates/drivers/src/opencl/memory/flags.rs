//! The flags of a memory object.

use crate::opencl::prelude::*;

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_MEMORY: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl Flags {
    pub fn new(bits: cl_mem_flags) -> Result<Self> {
        let are_known = bits & !(KERNEL_ACCESS | HOST_ACCESS | HOST_MEMORY) == 0;
        let clash = [KERNEL_ACCESS, HOST_ACCESS].iter().any(|group| (bits & group).count_ones() > 1)
            || bits & CL_MEM_USE_HOST_PTR != 0 && bits & HOST_MEMORY != CL_MEM_USE_HOST_PTR;
        CL_INVALID_VALUE.unless(are_known && !clash)?;
        Ok(Self(if bits == 0 { CL_MEM_READ_WRITE } else { bits }))
    }

    /// For an object within this one, which may ask for less access and inherits the rest.
    pub fn narrowed(self, bits: cl_mem_flags) -> Result<Self> {
        Self::new(bits)?;
        let [kernel, host] =
            [KERNEL_ACCESS, HOST_ACCESS].map(|group| group & if bits & group == 0 { self.0 } else { bits });
        let narrow = Self(kernel | host | self.0 & HOST_MEMORY);
        let rights = [Self::kernel_may_read, Self::kernel_may_write, Self::host_may_read, Self::host_may_write];
        CL_INVALID_VALUE.unless(bits & HOST_MEMORY == 0 && rights.iter().all(|has| has(self) || !has(narrow)))?;
        Ok(narrow)
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    pub fn has(self, any_of: cl_mem_flags) -> bool {
        self.0 & any_of != 0
    }

    pub fn kernel_may_read(self) -> bool {
        !self.has(CL_MEM_WRITE_ONLY)
    }

    pub fn kernel_may_write(self) -> bool {
        !self.has(CL_MEM_READ_ONLY)
    }

    pub fn host_may_read(self) -> bool {
        !self.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    pub fn host_may_write(self) -> bool {
        !self.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    /// A pointer must come with just those flags that use one.
    pub fn check_pointer(self, pointer: *mut c_void) -> Result {
        CL_INVALID_HOST_PTR.unless(self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != pointer.is_null())
    }
}
