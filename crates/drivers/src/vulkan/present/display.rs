//! One display with one plane, for programs that present without a window system.

use ash::vk::Handle;

use crate::vulkan::physical::limits;
use crate::vulkan::prelude::*;

/// Programs tend to take the first.
const SIZES: [(u32, u32); 3] = [(1280, 720), (1920, 1080), (640, 480)];
const MILLIHERTZ: u32 = 60_000;

passed_by_value!(vk::DisplayKHR, vk::DisplayModeKHR);

fn display() -> vk::DisplayKHR {
    Handle::from_raw(1)
}

/// A mode is never destroyed, so its handle is simply its size.
fn mode(vk::Extent2D { width, height }: vk::Extent2D) -> vk::DisplayModeKHR {
    Handle::from_raw(u64::from(width) << 32 | u64::from(height))
}

fn size_of_mode(mode: vk::DisplayModeKHR) -> vk::Extent2D {
    vk::Extent2D { width: (mode.as_raw() >> 32) as u32, height: mode.as_raw() as u32 }
}

commands!(
    fn vkGetPhysicalDeviceDisplayPropertiesKHR(
        _card: vk::PhysicalDevice,
        count: Out<u32>,
        list: OutList<vk::DisplayPropertiesKHR>,
    ) {
        let (width, height) = SIZES[0];
        let properties = vk::DisplayPropertiesKHR::default()
            .display(display())
            .display_name(c"warploom")
            .physical_resolution(vk::Extent2D { width, height })
            // In millimetres.
            .physical_dimensions(vk::Extent2D { width: width / 4, height: height / 4 })
            .supported_transforms(vk::SurfaceTransformFlagsKHR::IDENTITY);
        enumerate(count, list, vec![properties])
    }

    fn vkGetPhysicalDeviceDisplayPlanePropertiesKHR(
        _card: vk::PhysicalDevice,
        count: Out<u32>,
        list: OutList<vk::DisplayPlanePropertiesKHR>,
    ) {
        enumerate(count, list, vec![vk::DisplayPlanePropertiesKHR::default().current_display(display())])
    }

    fn vkGetDisplayPlaneSupportedDisplaysKHR(
        _card: vk::PhysicalDevice,
        _plane: u32,
        count: Out<u32>,
        list: OutList<vk::DisplayKHR>,
    ) {
        enumerate(count, list, vec![display()])
    }

    fn vkGetDisplayModePropertiesKHR(
        _card: vk::PhysicalDevice,
        _display: vk::DisplayKHR,
        count: Out<u32>,
        list: OutList<vk::DisplayModePropertiesKHR>,
    ) {
        let modes = SIZES.map(|(width, height)| vk::Extent2D { width, height }).map(|visible_region| {
            let parameters = vk::DisplayModeParametersKHR { visible_region, refresh_rate: MILLIHERTZ };
            vk::DisplayModePropertiesKHR { display_mode: mode(visible_region), parameters }
        });
        enumerate(count, list, modes.into())
    }

    fn vkCreateDisplayModeKHR(
        card: vk::PhysicalDevice,
        _display: vk::DisplayKHR,
        info: &vk::DisplayModeCreateInfoKHR,
        _allocator: Allocator,
        answer: Out<vk::DisplayModeKHR>,
    ) {
        let (size, most) = (info.parameters.visible_region, limits::of(card.get()?.chip()).max_framebuffer_width);
        if ![size.width, size.height].iter().all(|side| (1..=most).contains(side)) {
            let cause = format!("a mode of {} by {} pixels; each side needs 1 to {most}", size.width, size.height);
            return Err(Error::new(Status::ERROR_INITIALIZATION_FAILED, cause));
        }
        answer.set(mode(size));
        Ok(())
    }

    fn vkGetDisplayPlaneCapabilitiesKHR(
        _card: vk::PhysicalDevice,
        mode: vk::DisplayModeKHR,
        _plane: u32,
        answer: Out<vk::DisplayPlaneCapabilitiesKHR>,
    ) {
        let size = size_of_mode(mode);
        answer.set(vk::DisplayPlaneCapabilitiesKHR {
            supported_alpha: vk::DisplayPlaneAlphaFlagsKHR::OPAQUE,
            min_src_extent: size,
            max_src_extent: size,
            min_dst_extent: size,
            max_dst_extent: size,
            ..Default::default()
        });
        Ok(())
    }
);
