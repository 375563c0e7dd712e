//! What differs for wgpu, which would otherwise pass over the device.

use crate::vulkan::prelude::*;

#[derive(Clone, Copy)]
pub struct Client {
    is_wgpu: bool,
}

impl Client {
    pub fn of(application: Option<&vk::ApplicationInfo>) -> Self {
        Self { is_wgpu: application.is_some_and(|application| text(application.p_engine_name) == "wgpu-hal") }
    }

    /// wgpu hides a driver which says that it has passed no conformance tests. Before Vulkan 1.2 a driver need not say.
    pub fn is_told_of_conformance(self) -> bool {
        !self.is_wgpu
    }

    pub fn api_version(self) -> u32 {
        if self.is_told_of_conformance() { vk::API_VERSION_1_3 } else { vk::API_VERSION_1_1 }
    }
}
