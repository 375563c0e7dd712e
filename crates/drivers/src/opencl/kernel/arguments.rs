//! Setting a kernel's arguments.

use smallvec::SmallVec;

use super::Kernel;
use crate::opencl::image::Sampler;
use crate::opencl::memory::Memory;
use crate::opencl::prelude::*;
use crate::opencl::program::ArgumentKind;

#[derive(Clone)]
pub enum Value {
    Bytes(SmallVec<[u8; 16]>),
    /// A kernel does not keep it alive.
    Memory(Handle<Memory>),
    /// So many bytes of local memory.
    Local(u64),
}

impl Kernel {
    fn value(&self, index: usize, size: usize, given: &List<u8>) -> Result<Value> {
        let argument = self.description.arguments.get(index).ok_or(CL_INVALID_ARG_INDEX)?;
        if argument.kind == ArgumentKind::Local {
            CL_INVALID_ARG_VALUE.unless(given.is_null())?;
            return CL_INVALID_ARG_SIZE.unless(size > 0).map(|()| Value::Local(size as u64));
        }
        let wanted = self.code[0].1.signature().parameters[index].size as usize;
        if size != wanted {
            let (kernel, name) = (&self.description.name, &argument.name);
            return Err(
                CL_INVALID_ARG_SIZE.because(format!("`{name}` of kernel {kernel} has {wanted} bytes, not {size}"))
            );
        }
        let is_buffer = matches!(argument.kind, ArgumentKind::Global | ArgumentKind::Constant);
        let bytes =
            if given.is_null() && is_buffer { &[0; 8] } else { given.items(size).map_err(|_| CL_INVALID_ARG_VALUE)? };
        let handle = bytes.try_into().map_or(0, usize::from_ne_bytes);
        match argument.kind {
            ArgumentKind::Sampler => {
                let sampler = Handle::<Sampler>::from_bits(handle).get()?;
                CL_INVALID_SAMPLER.unless(sampler.context == self.program.context)?;
                Ok(Value::Bytes(sampler.argument().to_le_bytes()[..].into()))
            }
            kind if kind == ArgumentKind::Value || is_buffer && handle == 0 => Ok(Value::Bytes(bytes.into())),
            kind => self
                .check_memory(&*Handle::<Memory>::from_bits(handle).get()?, kind)
                .map(|()| Value::Memory(Handle::from_bits(handle))),
        }
    }

    fn check_memory(&self, memory: &Memory, wanted: ArgumentKind) -> Result {
        CL_INVALID_MEM_OBJECT.unless(memory.context == self.program.context)?;
        let (found, flags) = (memory.image.as_ref().map(|image| image.kind()), memory.flags);
        let ArgumentKind::Image { kind, reads, writes } = wanted else {
            return CL_INVALID_MEM_OBJECT.unless(found.is_none());
        };
        CL_INVALID_MEM_OBJECT.unless(found == Some(kind))?;
        CL_INVALID_ARG_VALUE.unless((flags.kernel_may_read() || !reads) && (flags.kernel_may_write() || !writes))
    }

    /// What its arguments ask for so far.
    pub(super) fn local_argument_bytes(&self) -> u64 {
        let size = |value: &Option<Value>| if let Some(Value::Local(size)) = value { *size } else { 0 };
        self.arguments.lock().iter().map(size).fold(0, u64::saturating_add)
    }
}

calls! {
    fn clSetKernelArg(kernel: Handle<Kernel>, index: u32, size: usize, given: List<u8>) {
        let kernel = kernel.get()?;
        let value = kernel.value(index as usize, size, &given)?;
        kernel.arguments.lock()[index as usize] = Some(value);
        Ok(())
    }
}
