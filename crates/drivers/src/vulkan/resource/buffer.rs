//! Buffers.

use super::memory::{self, Placement};
use crate::vulkan::boundary::entry::{Commands, enter};
use crate::vulkan::prelude::*;

pub struct Buffer {
    pub size: u64,
    placement: Placement,
}

object!(Buffer => Buffer);

impl Buffer {
    /// The address and the length of a range that lies within it.
    pub fn range(&self, offset: u64, bytes: u64) -> Result<(u64, u64)> {
        let bytes = memory::within(offset, bytes, self.size, "buffer")?;
        Ok((self.placement.address("buffer")? + offset, bytes))
    }
}

fn bind(buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> Result {
    let buffer = buffer.get()?;
    buffer.placement.bind(memory, offset, buffer.size).map(drop)
}

commands!(
    fn vkCreateBuffer(
        _device: vk::Device,
        info: &vk::BufferCreateInfo,
        _allocator: Allocator,
        buffer: Out<vk::Buffer>,
    ) {
        if !info.flags.is_empty() {
            return Err(unsupported(format!("a buffer with the flags {:?}", info.flags)));
        }
        require(info.size > 0 && info.size != vk::WHOLE_SIZE, || format!("a buffer cannot have {} bytes", info.size))?;
        buffer.create(Buffer { size: info.size, placement: Placement::default() })
    }

    fn vkDestroyBuffer(_device: vk::Device, buffer: vk::Buffer, _allocator: Allocator) {
        buffer.destroy()
    }

    fn vkGetBufferMemoryRequirements(_device: vk::Device, buffer: vk::Buffer, answer: Out<vk::MemoryRequirements>) {
        buffer.get().map(|buffer| answer.set(memory::requirements(buffer.size)))
    }

    fn vkGetBufferMemoryRequirements2(
        _device: vk::Device,
        info: &vk::BufferMemoryRequirementsInfo2,
        answer: &mut vk::MemoryRequirements2,
    ) {
        memory::answer_requirements(answer, info.buffer.get()?.size)
    }

    fn vkGetDeviceBufferMemoryRequirements(
        _device: vk::Device,
        info: &vk::DeviceBufferMemoryRequirements,
        answer: &mut vk::MemoryRequirements2,
    ) {
        memory::answer_requirements(answer, pointee!(info.p_create_info)?.size)
    }

    fn vkBindBufferMemory(_device: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) {
        bind(buffer, memory, offset)
    }

    fn vkBindBufferMemory2(_device: vk::Device, count: u32, infos: List<vk::BindBufferMemoryInfo>) {
        for_each(infos, count, |info| bind(info.buffer, info.memory, info.memory_offset))
    }
);

/// These give an address in place of a status, and 0 when they fail.
pub const ADDRESSES: Commands = &[
    ("vkGetBufferDeviceAddress", vkGetBufferDeviceAddress as *const ()),
    ("vkGetBufferOpaqueCaptureAddress", opaque_capture_address as *const ()),
    ("vkGetDeviceMemoryOpaqueCaptureAddress", opaque_capture_address as *const ()),
];

unsafe extern "system" fn vkGetBufferDeviceAddress(_: vk::Device, info: Option<&vk::BufferDeviceAddressInfo>) -> u64 {
    let mut address = 0;
    _ = enter("vkGetBufferDeviceAddress", || {
        (address, _) = info.ok_or_else(|| invalid("`info` is null"))?.buffer.get()?.range(0, 0)?;
        Ok(())
    });
    address
}

extern "system" fn opaque_capture_address() -> u64 {
    _ = enter("vkGet…OpaqueCaptureAddress", || Err(unsupported("capturing and replaying addresses")));
    0
}
