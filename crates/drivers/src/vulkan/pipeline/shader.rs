//! Shader modules, and what a pipeline's stage makes of one.

use warploom_spirv::Binary;

use crate::vulkan::prelude::*;

pub struct ShaderModule {
    /// A module that cannot be read fails the pipelines that use it, as that is where programs expect it.
    binary: Result<Arc<Binary>, String>,
    pub name: Mutex<Option<String>>,
}

object!(ShaderModule => ShaderModule);

pub struct Stage {
    pub binary: Arc<Binary>,
    pub name: Option<String>,
    pub entry: String,
    /// The bits of each specialisation constant, by its number.
    pub constants: Vec<(u32, u64)>,
}

impl Stage {
    pub fn new(info: &vk::PipelineShaderStageCreateInfo) -> Result<Self> {
        let module = info.module.get()?;
        let binary = module.binary.clone().map_err(invalid)?;
        let constants = optional!(info.p_specialization_info)?.map(constants).transpose()?.unwrap_or_default();
        Ok(Self { binary, name: module.name.lock().clone(), entry: text(info.p_name), constants })
    }
}

fn constants(info: &vk::SpecializationInfo) -> Result<Vec<(u32, u64)>> {
    // SAFETY: the program vouches for its data.
    let data = unsafe { items(info.p_data.cast::<u8>(), info.data_size, "p_data") }?;
    let constant = |&vk::SpecializationMapEntry { constant_id, offset, size }| {
        let bytes = data.get(offset as usize..).and_then(|rest| rest.get(..size)).filter(|_| size <= 8);
        let bytes = bytes.ok_or_else(|| {
            invalid(format!(
                "constant {constant_id} takes {size} bytes at offset {offset} of {} bytes of data",
                data.len()
            ))
        })?;
        Ok((constant_id, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    };
    list!(info.p_map_entries, map_entry_count)?.iter().map(constant).collect()
}

fn parse(code: &[u8]) -> Result<Arc<Binary>, String> {
    let (words, []) = code.as_chunks() else {
        return Err(format!("{} bytes are not whole words of SPIR-V", code.len()));
    };
    let words: Vec<_> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    Binary::parse(&words).map(Arc::new).map_err(|error| error.to_string())
}

commands!(
    fn vkCreateShaderModule(
        _device: vk::Device,
        info: &vk::ShaderModuleCreateInfo,
        _allocator: Allocator,
        module: Out<vk::ShaderModule>,
    ) {
        // SAFETY: the program vouches for its code, which it may have left unaligned.
        let code = unsafe { items(info.p_code.cast::<u8>(), info.code_size, "p_code") }?;
        module.create(ShaderModule { binary: parse(code), name: Mutex::default() })
    }

    fn vkDestroyShaderModule(_device: vk::Device, module: vk::ShaderModule, _allocator: Allocator) {
        module.destroy()
    }
);
