//! Logical devices: each is a context of its card, with queues.

use std::time::Instant;

use warploom_device::Context;

use super::annotations::PrivateData;
use super::physical::extensions::{self, Extension};
use super::physical::{Card, features};
use super::prelude::*;
use super::queue::{Queue, Queues};
use super::resource::memory;
use crate::{checking, recording};

pub struct Device {
    pub card: Arc<Card>,
    pub context: Context,
    pub extensions: Vec<&'static Extension>,
    pub is_robust: bool,
    pub queues: Arc<Queues>,
    /// When timestamps were 0.
    pub epoch: Instant,
    pub private_data: PrivateData,
    /// By family and index.
    queue_handles: Vec<((u32, u32), vk::Queue)>,
}

object!(Device => Device);

impl Device {
    pub fn new(card: Arc<Card>, info: &vk::DeviceCreateInfo) -> Result<Self> {
        let names = list!(info.pp_enabled_extension_names, enabled_extension_count)?;
        let extensions = extensions::enable(extensions::of_devices(&card), names)?;
        let is_robust = features::enable(card.chip(), info)?.robust_buffer_access != 0;
        let (families, mut places) = (card.queue_families(), Vec::new());
        for asked in list!(info.p_queue_create_infos, queue_create_info_count)? {
            let (family, count) = (asked.queue_family_index, asked.queue_count);
            let offered = families.get(family as usize).map_or(0, |family| family.queue_count);
            require(count <= offered, || format!("queue family {family} has {offered} queues, not {count}"))?;
            places.extend((0..count).map(|index| (family, index)));
        }
        checking::use_words(&super::wording::OF_FINDINGS);
        let context = Context::new(&card.gpu);
        // Descriptors lie among a kernel's parameters, where a chip would keep them in a constant bank of their own.
        context.limits().parameter_bytes = u32::MAX;
        let queues = Arc::new(Queues::new(&context, places.len()));
        let handle = |index| Kind::create(Queue { all: Arc::clone(&queues), index });
        let queue_handles = places.into_iter().enumerate().map(|(index, place)| (place, handle(index))).collect();
        let (epoch, private_data) = (card.gpu.now(), PrivateData::default());
        Ok(Self { card, context, extensions, is_robust, queues, epoch, private_data, queue_handles })
    }

    pub fn gpu(&self) -> &warploom_device::Device {
        &self.card.gpu
    }

    /// Whether reports will name its kernels and show their source.
    pub fn is_observed(&self) -> bool {
        self.gpu().checker().is_some() || recording::is_on()
    }

    fn give_queue(&self, family: u32, index: u32, queue: Out<vk::Queue>) -> Result {
        let found = self.queue_handles.iter().find(|(place, _)| *place == (family, index));
        queue.set(found.map_or(vk::Queue::null(), |found| found.1));
        require(found.is_some(), || format!("the device was not created with queue {index} of family {family}"))
    }
}

commands!(
    fn vkDestroyDevice(handle: vk::Device, _allocator: Allocator) {
        let Some(device) = handle.get_if_any()? else { return Ok(()) };
        // A lost device is destroyed like any other.
        device.context.synchronize().ok();
        memory::free_what_is_left(&device.context);
        device.queue_handles.iter().try_for_each(|(_, queue)| queue.destroy())?;
        handle.destroy()
    }

    fn vkGetDeviceQueue(device: vk::Device, family: u32, index: u32, queue: Out<vk::Queue>) {
        device.get()?.give_queue(family, index, queue)
    }

    fn vkGetDeviceQueue2(device: vk::Device, info: &vk::DeviceQueueInfo2, queue: Out<vk::Queue>) {
        device.get()?.give_queue(info.queue_family_index, info.queue_index, queue)
    }

    fn vkDeviceWaitIdle(device: vk::Device) {
        device.get()?.queues.wait_until_idle(None)
    }

    /// A group has one device, so none has a peer.
    fn vkGetDeviceGroupPeerMemoryFeatures() {
        Err(invalid("a device has no peers"))
    }
);
