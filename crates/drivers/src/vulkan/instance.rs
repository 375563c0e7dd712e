//! Instances, and the cards that they find.

use std::ffi::c_char;

use super::client::Client;
use super::physical::{Card, extensions};
use super::prelude::*;

pub struct Instance {
    cards: Vec<vk::PhysicalDevice>,
}

object!(Instance => Instance);

impl Drop for Instance {
    fn drop(&mut self) {
        self.cards.iter().for_each(|card| _ = card.destroy());
    }
}

commands!(
    fn vkEnumerateInstanceVersion(version: Out<u32>) {
        version.set(vk::API_VERSION_1_3);
        Ok(())
    }

    fn vkEnumerateInstanceExtensionProperties(
        layer: *const c_char,
        count: Out<u32>,
        list: OutList<vk::ExtensionProperties>,
    ) {
        extensions::describe(&extensions::OF_INSTANCES, layer, count, list)
    }

    fn vkCreateInstance(info: &vk::InstanceCreateInfo, _allocator: Allocator, instance: Out<vk::Instance>) {
        extensions::enable(
            &extensions::OF_INSTANCES,
            list!(info.pp_enabled_extension_names, enabled_extension_count)?,
        )?;
        // SAFETY: the program vouches for the pointer, which may be null.
        let application = unsafe { info.p_application_info.as_ref() };
        let first = crate::device::open().map_err(|cause| Error::new(Status::ERROR_INITIALIZATION_FAILED, cause))?;
        let cards = (0..).map_while(|ordinal| first.sibling(ordinal));
        instance.create(Instance {
            cards: cards.map(|gpu| Kind::create(Card { gpu, client: Client::of(application) })).collect(),
        })
    }

    fn vkDestroyInstance(instance: vk::Instance, _allocator: Allocator) {
        instance.destroy()
    }

    fn vkEnumeratePhysicalDevices(instance: vk::Instance, count: Out<u32>, list: OutList<vk::PhysicalDevice>) {
        let cards = instance.get()?.cards.clone();
        cards.iter().try_for_each(|card| card.get().map(|card| card.client.set_choosing(true)))?;
        enumerate(count, list, cards)
    }

    fn vkEnumeratePhysicalDeviceGroups(
        instance: vk::Instance,
        count: Out<u32>,
        list: OutList<vk::PhysicalDeviceGroupProperties>,
    ) {
        let alone =
            |card: &_| vk::PhysicalDeviceGroupProperties::default().physical_devices(std::slice::from_ref(card));
        enumerate_into(count, list, instance.get()?.cards.iter().map(alone).collect())
    }
);
