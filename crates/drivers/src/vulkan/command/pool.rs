//! Command pools.

use rustc_hash::FxHashSet;

use super::{CommandBuffer, State};
use crate::vulkan::prelude::*;

#[derive(Default)]
pub struct Pool {
    buffers: Mutex<FxHashSet<vk::CommandBuffer>>,
}

object!(CommandPool => Pool);

impl Drop for Pool {
    fn drop(&mut self) {
        self.buffers.get_mut().drain().for_each(|buffer| _ = buffer.destroy());
    }
}

commands!(
    fn vkCreateCommandPool(
        _device: vk::Device,
        _info: &vk::CommandPoolCreateInfo,
        _allocator: Allocator,
        pool: Out<vk::CommandPool>,
    ) {
        pool.create(Pool::default())
    }

    fn vkDestroyCommandPool(_device: vk::Device, pool: vk::CommandPool, _allocator: Allocator) {
        pool.destroy()
    }

    fn vkResetCommandPool(_device: vk::Device, pool: vk::CommandPool, _flags: u32) {
        pool.get()?.buffers.lock().iter().try_for_each(|buffer| buffer.get().map(|buffer| buffer.reset()))
    }

    /// A pool keeps no memory of its own to give back.
    fn vkTrimCommandPool(_device: vk::Device, pool: vk::CommandPool, _flags: u32) {
        pool.get().map(drop)
    }

    fn vkAllocateCommandBuffers(
        device: vk::Device,
        info: &vk::CommandBufferAllocateInfo,
        buffers: OutList<vk::CommandBuffer>,
    ) {
        require(!buffers.is_null(), || "the list for the command buffers is null".into())?;
        let count = info.command_buffer_count as usize;
        buffers.fill(count, std::iter::repeat(vk::CommandBuffer::null()));
        let (device, pool) = (device.get()?, info.command_pool.get()?);
        let is_secondary = info.level == vk::CommandBufferLevel::SECONDARY;
        let new = || {
            Kind::create(CommandBuffer { device: Arc::clone(&device), is_secondary, state: Mutex::new(State::Initial) })
        };
        buffers.fill(count, std::iter::repeat_with(new).inspect(|&buffer| _ = pool.buffers.lock().insert(buffer)));
        Ok(())
    }

    fn vkFreeCommandBuffers(_device: vk::Device, pool: vk::CommandPool, count: u32, buffers: List<vk::CommandBuffer>) {
        let pool = pool.get()?;
        for_each(buffers, count, |buffer| {
            pool.buffers.lock().remove(buffer);
            buffer.destroy()
        })
    }
);
