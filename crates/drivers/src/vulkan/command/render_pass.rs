//! Render passes in which nothing is drawn. Libraries clear images with them.

use crate::vulkan::prelude::*;
use crate::vulkan::queue::Operation;
use crate::vulkan::resource::view::ImageView;

pub struct RenderPass {
    /// For each attachment, the aspects that are cleared when the pass begins.
    cleared: Vec<vk::ImageAspectFlags>,
}

object!(RenderPass => RenderPass);

pub struct Framebuffer {
    attachments: Vec<Arc<ImageView>>,
    layers: u32,
}

object!(Framebuffer => Framebuffer);

/// An attachment that no subpass uses is not loaded.
fn is_used(attachment: u32, subpasses: &[vk::SubpassDescription]) -> Result<bool> {
    for subpass in subpasses {
        let depth = if subpass.p_depth_stencil_attachment.is_null() {
            None
        } else {
            Some(pointee!(subpass.p_depth_stencil_attachment)?)
        };
        let colours = list!(subpass.p_color_attachments, color_attachment_count)?;
        let inputs = list!(subpass.p_input_attachments, input_attachment_count)?;
        if colours.iter().chain(inputs).chain(depth).any(|used| used.attachment == attachment) {
            return Ok(true);
        }
    }
    Ok(false)
}

commands!(
    fn vkCreateRenderPass(
        _device: vk::Device,
        info: &vk::RenderPassCreateInfo,
        _allocator: Allocator,
        pass: Out<vk::RenderPass>,
    ) {
        use vk::ImageAspectFlags as Aspect;
        let (subpasses, mut cleared) = (list!(info.p_subpasses, subpass_count)?, Vec::new());
        for (index, attachment) in (0..).zip(list!(info.p_attachments, attachment_count)?) {
            let is_used = is_used(index, subpasses)?;
            let of =
                |load, aspects| if is_used && load == vk::AttachmentLoadOp::CLEAR { aspects } else { Aspect::empty() };
            cleared.push(
                of(attachment.load_op, Aspect::COLOR | Aspect::DEPTH) | of(attachment.stencil_load_op, Aspect::STENCIL),
            );
        }
        pass.create(RenderPass { cleared })
    }

    fn vkDestroyRenderPass(_device: vk::Device, pass: vk::RenderPass, _allocator: Allocator) {
        pass.destroy()
    }

    fn vkGetRenderAreaGranularity(_device: vk::Device, pass: vk::RenderPass, granularity: Out<vk::Extent2D>) {
        pass.get().map(|_| granularity.set(vk::Extent2D { width: 1, height: 1 }))
    }

    fn vkCreateFramebuffer(
        _device: vk::Device,
        info: &vk::FramebufferCreateInfo,
        _allocator: Allocator,
        framebuffer: Out<vk::Framebuffer>,
    ) {
        if !info.flags.is_empty() {
            return Err(unsupported("a framebuffer without images"));
        }
        let attachments = list!(info.p_attachments, attachment_count)?.iter().map(|view| view.get());
        framebuffer.create(Framebuffer { attachments: attachments.collect::<Result<_>>()?, layers: info.layers })
    }

    fn vkDestroyFramebuffer(_device: vk::Device, framebuffer: vk::Framebuffer, _allocator: Allocator) {
        framebuffer.destroy()
    }
);

/// Adds the commands whose state only a draw would read.
macro_rules! with_state {
    ([$($name:ident),* $(,)?] $($others:tt)*) => { recorded!($(fn $name(_recording: _) { Ok(()) })* $($others)*); };
}

with_state! {
    [
        vkCmdSetViewport, vkCmdSetScissor, vkCmdSetLineWidth, vkCmdSetDepthBias, vkCmdSetBlendConstants,
        vkCmdSetDepthBounds, vkCmdSetStencilCompareMask, vkCmdSetStencilWriteMask, vkCmdSetStencilReference,
        vkCmdSetCullMode, vkCmdSetFrontFace, vkCmdSetPrimitiveTopology, vkCmdSetViewportWithCount,
        vkCmdSetScissorWithCount, vkCmdSetDepthTestEnable, vkCmdSetDepthWriteEnable, vkCmdSetDepthCompareOp,
        vkCmdSetDepthBoundsTestEnable, vkCmdSetStencilTestEnable, vkCmdSetStencilOp, vkCmdSetRasterizerDiscardEnable,
        vkCmdSetDepthBiasEnable, vkCmdSetPrimitiveRestartEnable, vkCmdNextSubpass,
    ]

    fn vkCmdBeginRenderPass(recording: _, info: &vk::RenderPassBeginInfo) {
        let (pass, framebuffer) = (info.render_pass.get()?, info.framebuffer.get()?);
        let vk::Rect2D { offset, extent } = info.render_area;
        recording.add(Operation::Barrier)?;
        for (index, (&cleared, view)) in pass.cleared.iter().zip(&framebuffer.attachments).enumerate() {
            for part in view.attachment.iter().filter(|part| cleared.contains(part.aspect)) {
                let value = list!(info.p_clear_values, clear_value_count)?.get(index);
                let value = value.ok_or_else(|| invalid(format!("attachment {index} has no value to be cleared to")))?;
                let size = [extent.width, extent.height, framebuffer.layers];
                recording.clear(part.cut([offset.x.into(), offset.y.into(), 0], size)?, *value)?;
            }
        }
        Ok(())
    }

    fn vkCmdEndRenderPass(recording: _) {
        recording.add(Operation::Barrier)
    }
}
