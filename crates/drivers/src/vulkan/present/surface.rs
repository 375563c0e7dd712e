//! Surfaces, and what swapchains they take.

use super::window::Window;
use crate::vulkan::boundary::entry::Commands;
use crate::vulkan::physical::{Card, limits};
use crate::vulkan::prelude::*;

pub const FORMATS: [vk::Format; 4] =
    [vk::Format::B8G8R8A8_UNORM, vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_UNORM, vk::Format::R8G8B8A8_SRGB];
pub const MOST_IMAGES: u32 = 16;
/// Stands for a size that the swapchain decides.
const ANY_SIZE: vk::Extent2D = vk::Extent2D { width: u32::MAX, height: u32::MAX };

pub enum Surface {
    OfAnySize,
    Display(vk::Extent2D),
    Window(Window),
}

object!(SurfaceKHR => Surface);

impl Surface {
    pub fn size(&self) -> Result<Option<vk::Extent2D>> {
        match self {
            Self::OfAnySize => Ok(None),
            Self::Display(size) => Ok(Some(*size)),
            Self::Window(window) => window.size().map(Some),
        }
    }

    fn capabilities(&self, card: &Card) -> Result<vk::SurfaceCapabilitiesKHR> {
        use vk::ImageUsageFlags as Use;
        let (size, side) = (self.size()?, limits::of(card.chip()).max_framebuffer_width);
        let square = |side| vk::Extent2D { width: side, height: side };
        Ok(vk::SurfaceCapabilitiesKHR {
            min_image_count: 2,
            max_image_count: MOST_IMAGES,
            current_extent: size.unwrap_or(ANY_SIZE),
            min_image_extent: square(1),
            max_image_extent: square(side),
            max_image_array_layers: 1,
            supported_transforms: vk::SurfaceTransformFlagsKHR::IDENTITY,
            current_transform: vk::SurfaceTransformFlagsKHR::IDENTITY,
            supported_composite_alpha: vk::CompositeAlphaFlagsKHR::OPAQUE,
            supported_usage_flags: Use::TRANSFER_SRC
                | Use::TRANSFER_DST
                | Use::SAMPLED
                | Use::STORAGE
                | Use::COLOR_ATTACHMENT
                | Use::INPUT_ATTACHMENT,
        })
    }
}

fn formats() -> impl Iterator<Item = vk::SurfaceFormatKHR> {
    FORMATS.into_iter().map(|format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR })
}

/// Each takes the description of one kind of surface.
macro_rules! creating {
    ($($name:ident($info:ident: $type:ident) => $surface:expr,)*) => {
        commands!(@in CREATING
            $(fn $name(_instance: vk::Instance, $info: &vk::$type, _allocator: Allocator, surface: Out<vk::SurfaceKHR>) {
                surface.create($surface)
            })*

            fn vkDestroySurfaceKHR(_instance: vk::Instance, surface: vk::SurfaceKHR, _allocator: Allocator) {
                surface.destroy()
            }
        );
    };
}

creating!(
    vkCreateHeadlessSurfaceEXT(_info: HeadlessSurfaceCreateInfoEXT) => Surface::OfAnySize,
    vkCreateWaylandSurfaceKHR(_info: WaylandSurfaceCreateInfoKHR) => Surface::OfAnySize,
    vkCreateDisplayPlaneSurfaceKHR(info: DisplaySurfaceCreateInfoKHR) => Surface::Display(info.image_extent),
    vkCreateXcbSurfaceKHR(info: XcbSurfaceCreateInfoKHR) =>
        Window::of_xcb(info.connection, info.window).map_or(Surface::OfAnySize, Surface::Window),
    vkCreateXlibSurfaceKHR(info: XlibSurfaceCreateInfoKHR) =>
        Window::of_xlib(info.dpy, info.window as u32).map_or(Surface::OfAnySize, Surface::Window),
);

/// These give a truth in place of a status.
pub const SUPPORT: Commands = &[
    ("vkGetPhysicalDeviceWaylandPresentationSupportKHR", always as *const ()),
    ("vkGetPhysicalDeviceXcbPresentationSupportKHR", always as *const ()),
    ("vkGetPhysicalDeviceXlibPresentationSupportKHR", always as *const ()),
];

extern "system" fn always() -> vk::Bool32 {
    vk::TRUE
}

commands!(
    fn vkGetPhysicalDeviceSurfaceSupportKHR(
        _card: vk::PhysicalDevice,
        _family: u32,
        surface: vk::SurfaceKHR,
        answer: Out<vk::Bool32>,
    ) {
        surface.get().map(|_| answer.set(vk::TRUE))
    }

    fn vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
        card: vk::PhysicalDevice,
        surface: vk::SurfaceKHR,
        answer: Out<vk::SurfaceCapabilitiesKHR>,
    ) {
        surface.get()?.capabilities(&*card.get()?).map(|capabilities| answer.set(capabilities))
    }

    fn vkGetPhysicalDeviceSurfaceCapabilities2KHR(
        card: vk::PhysicalDevice,
        info: &vk::PhysicalDeviceSurfaceInfo2KHR,
        answer: &mut vk::SurfaceCapabilities2KHR,
    ) {
        answer.surface_capabilities = info.surface.get()?.capabilities(&*card.get()?)?;
        answer.answer(vk::SurfaceProtectedCapabilitiesKHR::default());
        Ok(())
    }

    fn vkGetPhysicalDeviceSurfaceFormatsKHR(
        _card: vk::PhysicalDevice,
        _surface: vk::SurfaceKHR,
        count: Out<u32>,
        list: OutList<vk::SurfaceFormatKHR>,
    ) {
        enumerate(count, list, formats().collect())
    }

    fn vkGetPhysicalDeviceSurfaceFormats2KHR(
        _card: vk::PhysicalDevice,
        _info: &vk::PhysicalDeviceSurfaceInfo2KHR,
        count: Out<u32>,
        list: OutList<vk::SurfaceFormat2KHR>,
    ) {
        enumerate_into(count, list, formats().map(|it| vk::SurfaceFormat2KHR::default().surface_format(it)).collect())
    }

    /// In each mode, every image is presented at once.
    fn vkGetPhysicalDeviceSurfacePresentModesKHR(
        _card: vk::PhysicalDevice,
        _surface: vk::SurfaceKHR,
        count: Out<u32>,
        list: OutList<vk::PresentModeKHR>,
    ) {
        use vk::PresentModeKHR as Mode;
        enumerate(count, list, vec![Mode::FIFO, Mode::FIFO_RELAXED, Mode::MAILBOX, Mode::IMMEDIATE])
    }

    fn vkGetPhysicalDevicePresentRectanglesKHR(
        _card: vk::PhysicalDevice,
        surface: vk::SurfaceKHR,
        count: Out<u32>,
        list: OutList<vk::Rect2D>,
    ) {
        enumerate(count, list, vec![surface.get()?.size()?.unwrap_or(ANY_SIZE).into()])
    }
);
