//! Descriptor pools. They count sets, and have room for any descriptors.

use rustc_hash::FxHashSet;

use super::set::Set;
use crate::vulkan::prelude::*;

pub struct Pool {
    most_sets: usize,
    sets: Mutex<FxHashSet<vk::DescriptorSet>>,
}

object!(DescriptorPool => Pool);

impl Pool {
    fn clear(&self) {
        self.sets.lock().drain().for_each(|set| _ = set.destroy());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.clear();
    }
}

commands!(
    fn vkCreateDescriptorPool(
        _device: vk::Device,
        info: &vk::DescriptorPoolCreateInfo,
        _allocator: Allocator,
        pool: Out<vk::DescriptorPool>,
    ) {
        pool.create(Pool { most_sets: info.max_sets as usize, sets: Mutex::default() })
    }

    fn vkDestroyDescriptorPool(_device: vk::Device, pool: vk::DescriptorPool, _allocator: Allocator) {
        pool.destroy()
    }

    fn vkResetDescriptorPool(_device: vk::Device, pool: vk::DescriptorPool, _flags: u32) {
        pool.get().map(|pool| pool.clear())
    }

    fn vkAllocateDescriptorSets(
        device: vk::Device,
        info: &vk::DescriptorSetAllocateInfo,
        handles: OutList<vk::DescriptorSet>,
    ) {
        let layouts = list!(info.p_set_layouts, descriptor_set_count)?;
        require(!handles.is_null(), || "the list for the sets is null".into())?;
        handles.fill(layouts.len(), std::iter::repeat(vk::DescriptorSet::null()));
        let (device, pool) = (device.get()?, info.descriptor_pool.get()?);
        let mut owned = pool.sets.lock();
        if owned.len() + layouts.len() > pool.most_sets {
            return Err(Status::ERROR_OUT_OF_POOL_MEMORY.into());
        }
        let sets = layouts.iter().map(|layout| Set::new(device.gpu(), layout.get()?)).collect::<Result<Vec<_>>>()?;
        handles.fill(sets.len(), sets.into_iter().map(Kind::create).inspect(|&set| _ = owned.insert(set)));
        Ok(())
    }

    fn vkFreeDescriptorSets(_device: vk::Device, pool: vk::DescriptorPool, count: u32, sets: List<vk::DescriptorSet>) {
        let pool = pool.get()?;
        for_each(sets, count, |set| {
            pool.sets.lock().remove(set);
            set.destroy()
        })
    }
);
