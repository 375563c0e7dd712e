//! What later dispatches will use: a pipeline, descriptor sets and push constants.

use super::Recording;
use crate::vulkan::descriptor::set::{self, Set};
use crate::vulkan::descriptor::update;
use crate::vulkan::physical::limits::{DESCRIPTOR_SETS, PUSH_CONSTANT_BYTES};
use crate::vulkan::pipeline::compute::Compiled;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::memory;

pub struct Bound {
    pub pipeline: Option<Arc<Compiled>>,
    pub sets: [Option<BoundSet>; DESCRIPTOR_SETS as usize],
    pub push_constants: [u8; PUSH_CONSTANT_BYTES as usize],
}

pub struct BoundSet {
    pub set: Arc<Set>,
    pub dynamic_offsets: Vec<u32>,
    /// It is the command buffer's own.
    is_pushed: bool,
}

impl Default for Bound {
    fn default() -> Self {
        Self { pipeline: None, sets: Default::default(), push_constants: [0; _] }
    }
}

impl Recording {
    fn set_place(&mut self, point: vk::PipelineBindPoint, number: u32) -> Result<&mut Option<BoundSet>> {
        check_point(point)?;
        let place = self.bound.sets.get_mut(number as usize);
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

fn check_point(point: vk::PipelineBindPoint) -> Result {
    if point == vk::PipelineBindPoint::COMPUTE { Ok(()) } else { Err(unsupported("drawing")) }
}

recorded!(
    fn vkCmdBindPipeline(recording: _, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        check_point(point)?;
        recording.bound.pipeline = Some(pipeline.get()?.compiled());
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
        if vk::ShaderStageFlags::from_raw(stages).contains(vk::ShaderStageFlags::COMPUTE) {
            let values = values.items(size as usize)?;
            recording.bound.push_constants[offset as usize..][..values.len()].copy_from_slice(values);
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
