//! Pipeline caches. Compiling is quick, so one holds nothing but its header.

use crate::vulkan::physical::properties::{DEVICE_ID, DRIVER_UUID, VENDOR_ID};
use crate::vulkan::prelude::*;

pub struct Cache;

object!(PipelineCache => Cache);

fn header() -> Vec<u8> {
    let (size, version) = (size_of::<vk::PipelineCacheHeaderVersionOne>(), vk::PipelineCacheHeaderVersion::ONE);
    let words = [size as u32, version.as_raw() as u32, VENDOR_ID, DEVICE_ID];
    words.into_iter().flat_map(u32::to_le_bytes).chain(DRIVER_UUID).collect()
}

commands!(
    fn vkCreatePipelineCache(
        _device: vk::Device,
        _info: &vk::PipelineCacheCreateInfo,
        _allocator: Allocator,
        cache: Out<vk::PipelineCache>,
    ) {
        cache.create(Cache)
    }

    fn vkDestroyPipelineCache(_device: vk::Device, cache: vk::PipelineCache, _allocator: Allocator) {
        cache.destroy()
    }

    fn vkGetPipelineCacheData(_device: vk::Device, cache: vk::PipelineCache, size: Out<usize>, data: OutList<u8>) {
        cache.get()?;
        let header = header();
        if !data.is_null() && size.get() < header.len() {
            size.set(0);
            return Err(Status::INCOMPLETE.into());
        }
        size.set(header.len());
        data.fill(header.len(), header);
        Ok(())
    }

    fn vkMergePipelineCaches(
        _device: vk::Device,
        into: vk::PipelineCache,
        count: u32,
        caches: List<vk::PipelineCache>,
    ) {
        into.get()?;
        for_each(caches, count, |cache| cache.get().map(drop))
    }
);
