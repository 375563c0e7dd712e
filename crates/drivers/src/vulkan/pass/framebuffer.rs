//! Framebuffers.

use crate::vulkan::prelude::*;
use crate::vulkan::resource::view::ImageView;

pub struct Framebuffer {
    /// One without images is given them as its pass begins.
    views: Option<Vec<Arc<ImageView>>>,
    pub layers: u32,
}

object!(Framebuffer => Framebuffer);

fn views(handles: &[vk::ImageView]) -> Result<Vec<Arc<ImageView>>> {
    handles.iter().map(|view| view.get()).collect()
}

impl Framebuffer {
    pub fn views(&self, begin: &vk::RenderPassBeginInfo) -> Result<Vec<Arc<ImageView>>> {
        let given: vk::RenderPassAttachmentBeginInfo = begin.extension().copied().unwrap_or_default();
        self.views.clone().map_or_else(|| views(list!(given.p_attachments, attachment_count)?), Ok)
    }
}

commands!(
    fn vkCreateFramebuffer(
        _device: vk::Device,
        info: &vk::FramebufferCreateInfo,
        _allocator: Allocator,
        framebuffer: Out<vk::Framebuffer>,
    ) {
        let has_images = !info.flags.contains(vk::FramebufferCreateFlags::IMAGELESS);
        let views = has_images.then(|| views(list!(info.p_attachments, attachment_count)?)).transpose()?;
        framebuffer.create(Framebuffer { views, layers: info.layers })
    }

    fn vkDestroyFramebuffer(_device: vk::Device, framebuffer: vk::Framebuffer, _allocator: Allocator) {
        framebuffer.destroy()
    }
);
