//! Heaps and allocations.

use std::sync::OnceLock;

use vk::MemoryPropertyFlags as Is;
use warploom_device::memory::Kind as Place;
use warploom_device::{Context, Device as Gpu};
use warploom_spirv::BUFFER_ALIGNMENT;

use crate::vulkan::prelude::*;

const VISIBLE: u32 = Is::HOST_VISIBLE.as_raw() | Is::HOST_COHERENT.as_raw();
/// Those of a card whose whole memory the host can map. The first visible one is the card's own, so a program that
/// takes it for everything still runs at the speed of DRAM.
const TYPES: [(Is, Place); 3] = [
    (Is::DEVICE_LOCAL, Place::Device),
    (Is::from_raw(Is::DEVICE_LOCAL.as_raw() | VISIBLE), Place::Device),
    (Is::from_raw(Is::HOST_CACHED.as_raw() | VISIBLE), Place::Pinned),
];
/// Of every buffer and image, so that a warp's accesses fall into lines as they would on a card.
const ALIGNMENT: u64 = 256;

pub struct Memory {
    context: u64,
    allocation: warploom_device::Buffer,
    is_visible: bool,
}

object!(DeviceMemory => Memory);

/// Where a buffer or an image lies, once it is bound. It does not keep the memory from being freed.
#[derive(Default)]
pub struct Placement(OnceLock<u64>);

impl Placement {
    pub fn bind(&self, memory: vk::DeviceMemory, offset: u64, bytes: u64) -> Result<u64> {
        self.place_in(&memory.get()?.allocation, offset, bytes)
    }

    pub fn place_in(&self, allocation: &warploom_device::Buffer, offset: u64, bytes: u64) -> Result<u64> {
        within(offset, bytes, allocation.size(), "memory")?;
        require(offset.is_multiple_of(BUFFER_ALIGNMENT), || {
            format!("offset {offset} is not aligned to {ALIGNMENT} bytes")
        })?;
        let address = allocation.address() + offset;
        self.0.set(address).map(|()| address).map_err(|_| invalid("it is bound to memory already"))
    }

    pub fn address(&self, what: &str) -> Result<u64> {
        self.0.get().copied().ok_or_else(|| invalid(format!("the {what} is not bound to memory")))
    }
}

/// Refuses a range that leaves something of `size` bytes. Gives its length, which `VK_WHOLE_SIZE` leaves open.
pub fn within(offset: u64, bytes: u64, size: u64, what: &str) -> Result<u64> {
    let bytes = if bytes == vk::WHOLE_SIZE { size.saturating_sub(offset) } else { bytes };
    require(offset.checked_add(bytes).is_some_and(|end| end <= size), || {
        format!("{bytes} bytes at offset {offset} run past the end of the {size}-byte {what}")
    })?;
    Ok(bytes)
}

pub fn requirements(bytes: u64) -> vk::MemoryRequirements {
    let size = bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(u64::MAX);
    vk::MemoryRequirements { size, alignment: ALIGNMENT, memory_type_bits: (1 << TYPES.len()) - 1 }
}

pub fn answer_requirements(answer: &mut vk::MemoryRequirements2, bytes: u64) -> Result {
    answer.memory_requirements = requirements(bytes);
    answer.answer(vk::MemoryDedicatedRequirements::default());
    Ok(())
}

/// For memory that is written in ways that a checker does not see.
pub fn count_as_written(gpu: &Gpu, address: u64) {
    gpu.checker().inspect(|checker| checker.count_as_written(address));
}

pub fn free_what_is_left(context: &Context) {
    for memory in vk::DeviceMemory::table().remove_where(|memory| memory.context == context.id()) {
        context.device().checker().inspect(|checker| checker.leaked(memory.allocation.address()));
    }
}

/// The card's, and the host's.
fn heap_bytes(gpu: &Gpu) -> [u64; 2] {
    // SAFETY: these only read constants of the system.
    let host = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
    [gpu.chip().memory.global_bytes, host as u64]
}

pub fn properties(gpu: &Gpu) -> vk::PhysicalDeviceMemoryProperties {
    let types =
        TYPES.map(|(property_flags, place)| vk::MemoryType { property_flags, heap_index: place.is_on_host().into() });
    let [own, host] = heap_bytes(gpu).map(|size| vk::MemoryHeap::default().size(size));
    let heaps = [own.flags(vk::MemoryHeapFlags::DEVICE_LOCAL), host];
    vk::PhysicalDeviceMemoryProperties::default().memory_types(&types).memory_heaps(&heaps)
}

pub fn budget(gpu: &Gpu) -> vk::PhysicalDeviceMemoryBudgetPropertiesEXT<'static> {
    let (mut budget, sizes) = (vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default(), heap_bytes(gpu));
    budget.heap_budget[..2].copy_from_slice(&sizes);
    budget.heap_usage[..2].copy_from_slice(&[sizes[0] - gpu.free_bytes(), gpu.memory().host_bytes()]);
    budget
}

fn check_ranges(count: u32, ranges: List<vk::MappedMemoryRange>) -> Result {
    for_each(ranges, count, |range| range.memory.get().map(drop))
}

commands!(
    fn vkAllocateMemory(
        device: vk::Device,
        info: &vk::MemoryAllocateInfo,
        _allocator: Allocator,
        memory: Out<vk::DeviceMemory>,
    ) {
        let (device, index, size) = (device.get()?, info.memory_type_index, info.allocation_size);
        let &(flags, place) =
            TYPES.get(index as usize).ok_or_else(|| invalid(format!("there is no memory type {index}")))?;
        require(size > 0, || "an allocation cannot be empty".into())?;
        let heap = heap_bytes(device.gpu())[usize::from(place.is_on_host())];
        if size > heap {
            return Err(Error::new(
                Status::ERROR_OUT_OF_DEVICE_MEMORY,
                format!("{size} bytes are more than the heap's {heap}"),
            ));
        }
        let allocation = warploom_device::Buffer::new(device.gpu(), size, place)?;
        let is_visible = flags.contains(Is::HOST_VISIBLE);
        if let Some(checker) = device.gpu().checker().filter(|_| is_visible) {
            checker.shared_with_host(allocation.address());
        }
        memory.create(Memory { context: device.context.id(), allocation, is_visible })
    }

    fn vkFreeMemory(_device: vk::Device, memory: vk::DeviceMemory, _allocator: Allocator) {
        memory.destroy()
    }

    fn vkMapMemory(
        _device: vk::Device,
        memory: vk::DeviceMemory,
        offset: u64,
        size: u64,
        _flags: u32,
        pointer: Out<*mut c_void>,
    ) {
        let Memory { allocation, is_visible, .. } = &*memory.get()?;
        if !is_visible {
            return Err(Error::new(Status::ERROR_MEMORY_MAP_FAILED, "the memory's type is not visible to the host"));
        }
        let bytes = within(offset, size, allocation.size(), "memory")?;
        pointer.set(allocation.device().memory().translate(allocation.address() + offset, bytes, true)?.cast());
        Ok(())
    }

    /// A mapping is the memory itself, so there is nothing to undo, to flush or to fetch.
    fn vkUnmapMemory(_device: vk::Device, memory: vk::DeviceMemory) {
        memory.get().map(drop)
    }

    fn vkFlushMappedMemoryRanges(_device: vk::Device, count: u32, ranges: List<vk::MappedMemoryRange>) {
        check_ranges(count, ranges)
    }

    fn vkInvalidateMappedMemoryRanges(_device: vk::Device, count: u32, ranges: List<vk::MappedMemoryRange>) {
        check_ranges(count, ranges)
    }

    fn vkGetDeviceMemoryCommitment(_device: vk::Device, memory: vk::DeviceMemory, bytes: Out<u64>) {
        memory.get().map(|memory| bytes.set(memory.allocation.size()))
    }
);
