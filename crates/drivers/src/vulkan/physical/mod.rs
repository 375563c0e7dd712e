//! What a program can learn about a card before it uses it.

#[macro_use]
mod offers;

pub mod extensions;
pub mod features;
pub mod formats;
pub mod limits;
mod matrices;
pub mod properties;

use std::ffi::c_char;

use warploom_chip::Chip;

use super::boundary::entry::Commands;
use super::client::Client;
use super::device::Device;
use super::prelude::*;
use super::resource::memory;

pub const ALL: &[Commands] =
    &[COMMANDS, features::COMMANDS, formats::COMMANDS, matrices::COMMANDS, properties::COMMANDS];

pub struct Card {
    pub gpu: warploom_device::Device,
    pub client: Client,
}

object!(PhysicalDevice => Card);

impl Card {
    pub fn chip(&self) -> &Chip {
        self.gpu.chip()
    }

    pub fn queue_families(&self) -> Vec<vk::QueueFamilyProperties> {
        use vk::QueueFlags as Can;
        let family = |(queue_flags, queue_count)| vk::QueueFamilyProperties {
            queue_flags,
            queue_count,
            timestamp_valid_bits: 64,
            min_image_transfer_granularity: vk::Extent3D { width: 1, height: 1, depth: 1 },
        };
        [(Can::GRAPHICS | Can::COMPUTE | Can::TRANSFER, 16), (Can::TRANSFER, 2)].map(family).into()
    }
}

commands!(
    fn vkCreateDevice(
        card: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
        _allocator: Allocator,
        device: Out<vk::Device>,
    ) {
        device.create(Device::new(card.get()?, info)?)
    }

    fn vkEnumerateDeviceExtensionProperties(
        card: vk::PhysicalDevice,
        layer: *const c_char,
        count: Out<u32>,
        list: OutList<vk::ExtensionProperties>,
    ) {
        extensions::describe(extensions::of_devices(&*card.get()?), layer, count, list)
    }

    fn vkGetPhysicalDeviceQueueFamilyProperties(
        card: vk::PhysicalDevice,
        count: Out<u32>,
        list: OutList<vk::QueueFamilyProperties>,
    ) {
        enumerate(count, list, card.get()?.queue_families())
    }

    fn vkGetPhysicalDeviceQueueFamilyProperties2(
        card: vk::PhysicalDevice,
        count: Out<u32>,
        list: OutList<vk::QueueFamilyProperties2>,
    ) {
        let families = card.get()?.queue_families().into_iter();
        let wrapped = |family| vk::QueueFamilyProperties2::default().queue_family_properties(family);
        enumerate_into(count, list, families.map(wrapped).collect())
    }

    fn vkGetPhysicalDeviceMemoryProperties(card: vk::PhysicalDevice, answer: Out<vk::PhysicalDeviceMemoryProperties>) {
        card.get().map(|card| answer.set(memory::properties(&card.gpu)))
    }

    fn vkGetPhysicalDeviceMemoryProperties2(
        card: vk::PhysicalDevice,
        answer: &mut vk::PhysicalDeviceMemoryProperties2,
    ) {
        let gpu = &card.get()?.gpu;
        answer.memory_properties = memory::properties(gpu);
        answer.answer(memory::budget(gpu));
        Ok(())
    }

    /// No memory, fence or semaphore can be shared with another process or API.
    fn vkGetPhysicalDeviceExternalBufferProperties(
        _card: vk::PhysicalDevice,
        info: &vk::PhysicalDeviceExternalBufferInfo,
        answer: &mut vk::ExternalBufferProperties,
    ) {
        answer.external_memory_properties =
            vk::ExternalMemoryProperties::default().compatible_handle_types(info.handle_type);
        Ok(())
    }

    fn vkGetPhysicalDeviceExternalFenceProperties(
        _card: vk::PhysicalDevice,
        _info: &vk::PhysicalDeviceExternalFenceInfo,
        answer: &mut vk::ExternalFenceProperties,
    ) {
        answer.replace(Default::default());
        Ok(())
    }

    fn vkGetPhysicalDeviceExternalSemaphoreProperties(
        _card: vk::PhysicalDevice,
        _info: &vk::PhysicalDeviceExternalSemaphoreInfo,
        answer: &mut vk::ExternalSemaphoreProperties,
    ) {
        answer.replace(Default::default());
        Ok(())
    }

    fn vkGetPhysicalDeviceToolProperties(
        _card: vk::PhysicalDevice,
        count: Out<u32>,
        list: OutList<vk::PhysicalDeviceToolProperties>,
    ) {
        enumerate(count, list, Vec::new())
    }
);
