//! Dispatches.

use warploom_device::{Command, Launch};

use super::Recording;
use crate::vulkan::physical::limits;
use crate::vulkan::prelude::*;

impl Recording {
    fn launch(&self, base: [u32; 3], grid: [u32; 3]) -> Result<Launch> {
        let pipeline = self.compute.pipeline.as_ref().ok_or_else(|| invalid("no compute pipeline is bound"))?;
        let mut parameters = self.compute.resources.parameters(&pipeline.stage)?;
        match pipeline.base_group {
            Some(offset) => parameters[offset..][..12].copy_from_slice(base.map(u32::to_le_bytes).as_flattened()),
            None => require(base == [0; 3], || "the pipeline was not created with the flag DISPATCH_BASE".into())?,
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
