//! What differs for wgpu, which would otherwise pass over the device.
//!
//! wgpu hides a driver which says that it has passed no conformance tests. Before Vulkan 1.2 a driver need not say, so
//! wgpu is told of 1.1 while it looks a card over. It goes on to use a structure of 1.2 all the same, so whoever asks
//! later, such as a validation layer, gets the true version.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::vulkan::prelude::*;

/// What one card knows of it.
pub struct Client {
    is_wgpu: bool,
    /// From when the card is listed until its features are asked for.
    is_choosing: AtomicBool,
}

impl Client {
    pub fn of(application: Option<&vk::ApplicationInfo>) -> Self {
        let is_wgpu = application.is_some_and(|application| text(application.p_engine_name) == "wgpu-hal");
        Self { is_wgpu, is_choosing: AtomicBool::new(true) }
    }

    pub fn set_choosing(&self, is_choosing: bool) {
        self.is_choosing.store(is_choosing, Relaxed);
    }

    pub fn is_told_of_conformance(&self) -> bool {
        !self.is_wgpu
    }

    pub fn api_version(&self) -> u32 {
        if self.is_wgpu && self.is_choosing.load(Relaxed) { vk::API_VERSION_1_1 } else { vk::API_VERSION_1_3 }
    }
}
