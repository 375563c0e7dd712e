//! Dispatches. Each takes its own copy of the push constants and descriptors that its shader uses.

use warploom_device::{Command, Launch};
use warploom_spirv::{Binding, DESCRIPTOR_BYTES};

use super::Recording;
use super::bind::BoundSet;
use crate::ffi::message;
use crate::vulkan::descriptor::set::Descriptor;
use crate::vulkan::physical::limits;
use crate::vulkan::pipeline::compute::fitting;
use crate::vulkan::prelude::*;

impl Recording {
    fn launch(&self, base: [u32; 3], grid: [u32; 3]) -> Result<Launch> {
        let pipeline = self.bound.pipeline.as_ref().ok_or_else(|| invalid("no compute pipeline is bound"))?;
        let (mut parameters, pushed) = (pipeline.blank_parameters(), pipeline.push_constant_bytes);
        parameters[..pushed].copy_from_slice(&self.bound.push_constants[..pushed]);
        match pipeline.base_group {
            Some(offset) => parameters[offset..][..12].copy_from_slice(base.map(u32::to_le_bytes).as_flattened()),
            None => require(base == [0; 3], || "the pipeline was not created with the flag DISPATCH_BASE".into())?,
        }
        for binding in &pipeline.bindings {
            let set = self.bound.sets.get(binding.set as usize).and_then(Option::as_ref);
            let set = set
                .ok_or_else(|| invalid(format!("the shader uses descriptor set {}, and none is bound", binding.set)))?;
            pass_descriptors(binding, set, &mut parameters[binding.offset as usize..])?;
        }
        pipeline.launch(&self.device, grid, parameters)
    }

    fn dispatch(&mut self, base: [u32; 3], grid: [u32; 3]) -> Result {
        let most = limits::group_counts(self.device.card.chip());
        let fits = |axis: usize| base[axis].checked_add(grid[axis]).is_some_and(|end| end <= most[axis]);
        require((0..3).all(fits), || format!("{grid:?} workgroups from {base:?} are over the limit of {most:?}"))?;
        if grid.contains(&0) {
            return Ok(());
        }
        self.work([Command::Launch(Arc::new(self.launch(base, grid)?))])
    }
}

fn pass_descriptors(binding: &Binding, bound: &BoundSet, parameters: &mut [u8]) -> Result {
    let slot = fitting(binding, bound.set.layout.slot(binding.binding))?;
    let descriptors = &bound.set.descriptors.lock()[slot.first..][..binding.count as usize];
    let name = || format!("binding {} of set {}", binding.binding, binding.set);
    // That is a mistake only if the shader comes to use it.
    if descriptors.iter().all(Option::is_none) {
        message::say_once(&format!("a dispatch's shader has {}, which was never written; it is null", name()));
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

recorded!(
    fn vkCmdDispatch(recording: _, x: u32, y: u32, z: u32) {
        recording.dispatch([0; 3], [x, y, z])
    }

    fn vkCmdDispatchBase(recording: _, base_x: u32, base_y: u32, base_z: u32, x: u32, y: u32, z: u32) {
        recording.dispatch([base_x, base_y, base_z], [x, y, z])
    }

    fn vkCmdDispatchIndirect(recording: _, buffer: vk::Buffer, offset: u64) {
        let (address, _) = buffer.get()?.range(offset, size_of::<vk::DispatchIndirectCommand>() as u64)?;
        let most = limits::group_counts(recording.device.card.chip());
        let launch = recording.launch([0; 3], [1; 3])?.with_grid_at(address, most);
        recording.work([Command::Launch(Arc::new(launch))])
    }
);
