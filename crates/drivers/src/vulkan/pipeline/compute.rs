//! Compute pipelines.

use warploom_device::{Launch, Shape};
use warploom_spirv::Shader;

use super::kernel::{self, Compiled};
use super::shader::Stage;
use super::{Program, Recipe};
use crate::vulkan::device::Device;
use crate::vulkan::prelude::*;

pub struct Compute {
    pub stage: Compiled,
    block: [u32; 3],
    /// The offset of the first group's three numbers among the parameters.
    pub base_group: Option<usize>,
}

impl Compute {
    pub fn launch(&self, device: &Device, grid: [u32; 3], parameters: Vec<u8>) -> Result<Launch> {
        let shape = Shape { any_grid: true, ..Shape::new(grid, self.block) };
        Ok(Launch::new(&device.context, Arc::clone(&self.stage.kernel), shape, parameters)?)
    }
}

pub fn recipe(device: Arc<Device>, info: &vk::ComputePipelineCreateInfo) -> Result<Recipe> {
    if let Some(size) = info.stage.extension::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>() {
        let (asked, lanes) = (size.required_subgroup_size, device.card.chip().warp_width);
        require(asked == lanes, || format!("subgroups have {lanes} invocations, not {asked}"))?;
    }
    let (layout, stage) = (info.layout.get()?, Stage::new(&info.stage)?);
    let has_base_group = info.flags.contains(vk::PipelineCreateFlags::DISPATCH_BASE);
    Ok(Box::new(move |name| {
        let Shader { mut module, block, push_constant_bytes, base_group, bindings, .. } =
            kernel::translate(&device, &stage, has_base_group, |options| {
                warploom_spirv::compute_shader(&stage.binary, options)
            })?;
        if let Some(name) = name.or(stage.name.as_deref()) {
            module.functions[0].name = name.into();
        }
        let stage = Compiled::new(&device, &layout, module, push_constant_bytes, bindings)?;
        let compute = Compute { stage, block, base_group: base_group.map(|offset| offset as usize) };
        // Whatever would refuse each dispatch refuses the pipeline.
        compute.launch(&device, [1; 3], compute.stage.blank_parameters())?;
        Ok(Program::Compute(Arc::new(compute)))
    }))
}
