//! What later dispatches and draws will use: a pipeline, descriptor sets and push constants.

use warploom_spirv::{Binding, DESCRIPTOR_BYTES};

use super::Recording;
use crate::ffi::message;
use crate::vulkan::descriptor::set::{self, Descriptor, Set};
use crate::vulkan::descriptor::update;
use crate::vulkan::physical::limits::{DESCRIPTOR_SETS, PUSH_CONSTANT_BYTES};
use crate::vulkan::pipeline::Program;
use crate::vulkan::pipeline::kernel::{Compiled, fitting};
use crate::vulkan::prelude::*;
use crate::vulkan::resource::memory;

/// At one bind point.
pub struct Bound<Pipeline> {
    pub pipeline: Option<Arc<Pipeline>>,
    pub resources: Resources,
}

pub struct Resources {
    sets: [Option<BoundSet>; DESCRIPTOR_SETS as usize],
    push_constants: [u8; PUSH_CONSTANT_BYTES as usize],
}

struct BoundSet {
    set: Arc<Set>,
    dynamic_offsets: Vec<u32>,
    /// It is the command buffer's own.
    is_pushed: bool,
}

impl<Pipeline> Default for Bound<Pipeline> {
    fn default() -> Self {
        Self { pipeline: None, resources: Resources { sets: Default::default(), push_constants: [0; _] } }
    }
}

impl Resources {
    /// Each dispatch and draw takes its own copy of the push constants and descriptors that a shader uses.
    pub fn parameters(&self, stage: &Compiled) -> Result<Vec<u8>> {
        let (mut parameters, pushed) = (stage.blank_parameters(), stage.push_constant_bytes);
        parameters[..pushed].copy_from_slice(&self.push_constants[..pushed]);
        for binding in &stage.bindings {
            let set = self.sets.get(binding.set as usize).and_then(Option::as_ref);
            let set = set
                .ok_or_else(|| invalid(format!("the shader uses descriptor set {}, and none is bound", binding.set)))?;
            pass_descriptors(binding, set, &mut parameters[binding.offset as usize..])?;
        }
        Ok(parameters)
    }
}

fn pass_descriptors(binding: &Binding, bound: &BoundSet, parameters: &mut [u8]) -> Result {
    let slot = fitting(binding, bound.set.layout.slot(binding.binding))?;
    let descriptors = &bound.set.descriptors.lock()[slot.first..][..binding.count as usize];
    let name = || format!("binding {} of set {}", binding.binding, binding.set);
    // That is a mistake only if the shader comes to use it.
    if descriptors.iter().all(Option::is_none) {
        message::say_once(&format!("a shader has {}, which was never written; it is null", name()));
    }
    for (element, (descriptor, place)) in
        descriptors.iter().zip(parameters.chunks_mut(DESCRIPTOR_BYTES as usize)).enumerate()
    {
        let Some(Descriptor { target, range, room }) = *descriptor else { continue };
        let offset = if slot.is_dynamic() { bound.dynamic_offsets[slot.first_offset + element].into() } else { 0 };
        require(offset <= room, || {
            format!("a dynamic offset of {offset} moves {} past the end of its buffer", name())
        })?;
        place.copy_from_slice([target + offset, range].map(u64::to_le_bytes).as_flattened());
    }
    Ok(())
}

impl Recording {
    fn set_place(&mut self, point: vk::PipelineBindPoint, number: u32) -> Result<&mut Option<BoundSet>> {
        let resources = match point {
            vk::PipelineBindPoint::COMPUTE => &mut self.compute.resources,
            vk::PipelineBindPoint::GRAPHICS => &mut self.graphics.resources,
            _ => return Err(unsupported(format!("the bind point {point:?}"))),
        };
        let place = resources.sets.get_mut(number as usize);
        place.ok_or_else(|| invalid(format!("there is no set {number}; the limit is {DESCRIPTOR_SETS} sets")))
    }

    /// It keeps what was pushed to it before.
    fn pushed_set(
        &mut self,
        point: vk::PipelineBindPoint,
        layout: vk::PipelineLayout,
        number: u32,
    ) -> Result<Arc<Set>> {
        let (layout, device) = (layout.get()?.set(number)?.clone(), Arc::clone(&self.device));
        require(layout.dynamic_offsets == 0, || "dynamic buffers cannot be pushed".into())?;
        let place = self.set_place(point, number)?;
        let kept = place.take().filter(|bound| bound.is_pushed && bound.set.layout.is_like(&layout));
        let set = kept.map_or_else(|| Set::new(device.gpu(), layout).map(Arc::new), |bound| Ok(bound.set))?;
        *place = Some(BoundSet { set: Arc::clone(&set), dynamic_offsets: Vec::new(), is_pushed: true });
        Ok(set)
    }
}

recorded!(
    fn vkCmdBindPipeline(recording: _, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        match (point, pipeline.get()?.program()) {
            (vk::PipelineBindPoint::COMPUTE, Program::Compute(it)) => recording.compute.pipeline = Some(it),
            (vk::PipelineBindPoint::GRAPHICS, Program::Graphics(it)) => recording.graphics.pipeline = Some(it),
            _ => return Err(invalid(format!("the pipeline is not for the bind point {point:?}"))),
        }
        Ok(())
    }

    fn vkCmdBindDescriptorSets(
        recording: _,
        point: vk::PipelineBindPoint,
        _layout: vk::PipelineLayout,
        first: u32,
        count: u32,
        sets: List<vk::DescriptorSet>,
        offset_count: u32,
        offsets: List<u32>,
    ) {
        let mut offsets = offsets.items(offset_count as usize)?;
        offsets.iter().try_for_each(|&offset| set::check_offset(offset.into()))?;
        let miscounted = || invalid(format!("the sets do not have {offset_count} dynamic buffers"));
        for (index, set) in (0..).zip(sets.items(count as usize)?) {
            let set = set.get()?;
            let dynamic_offsets = offsets.split_off(..set.layout.dynamic_offsets).ok_or_else(miscounted)?.to_vec();
            *recording.set_place(point, first.saturating_add(index))? =
                Some(BoundSet { set, dynamic_offsets, is_pushed: false });
        }
        if offsets.is_empty() { Ok(()) } else { Err(miscounted()) }
    }

    fn vkCmdPushConstants(
        recording: _,
        _layout: vk::PipelineLayout,
        stages: u32,
        offset: u32,
        size: u32,
        values: List<u8>,
    ) {
        memory::within(offset.into(), size.into(), PUSH_CONSTANT_BYTES.into(), "push constants")?;
        let values = values.items(size as usize)?;
        for (own, resources) in [
            (vk::ShaderStageFlags::COMPUTE, &mut recording.compute.resources),
            (vk::ShaderStageFlags::ALL_GRAPHICS, &mut recording.graphics.resources),
        ] {
            if vk::ShaderStageFlags::from_raw(stages).intersects(own) {
                resources.push_constants[offset as usize..][..values.len()].copy_from_slice(values);
            }
        }
        Ok(())
    }

    fn vkCmdPushDescriptorSetKHR(
        recording: _,
        point: vk::PipelineBindPoint,
        layout: vk::PipelineLayout,
        number: u32,
        count: u32,
        writes: List<vk::WriteDescriptorSet>,
    ) {
        let set = recording.pushed_set(point, layout, number)?;
        for_each(writes, count, |write| update::apply(&set, write))
    }

    fn vkCmdPushDescriptorSetWithTemplateKHR(
        recording: _,
        template: vk::DescriptorUpdateTemplate,
        layout: vk::PipelineLayout,
        number: u32,
        data: List<u8>,
    ) {
        let template = template.get()?;
        template.apply(&*recording.pushed_set(template.bind_point, layout, number)?, &data)
    }
);
