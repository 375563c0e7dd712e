//! The commands of the core API that refuse: drawing, and what belongs to features that are not offered.

use crate::vulkan::prelude::*;

/// They read no argument but the command buffer, so one signature serves each kind.
macro_rules! refusing {
    ($($name:ident: $what:literal,)* ; $($recorded:ident),* $(,)?) => {
        commands!(
            $(fn $name() { Err(unsupported($what)) })*

            /// The program may go on to destroy whatever is in the list.
            fn vkCreateGraphicsPipelines(
                _device: vk::Device,
                _cache: vk::PipelineCache,
                count: u32,
                _infos: *const c_void,
                _allocator: Allocator,
                pipelines: OutList<vk::Pipeline>,
            ) {
                pipelines.fill(count as usize, std::iter::repeat(vk::Pipeline::null()));
                Err(unsupported("drawing"))
            }
        );
        recorded!($(fn $recorded(_recording: _) { Err(unsupported("drawing")) })*);
    };
}

refusing!(
    vkCreateRenderPass2: "drawing",
    vkQueueBindSparse: "sparse memory",
    vkCreateSamplerYcbcrConversion: "Y'CbCr conversion",
    vkDestroySamplerYcbcrConversion: "Y'CbCr conversion",
    ;
    vkCmdDraw,
    vkCmdDrawIndexed,
    vkCmdDrawIndirect,
    vkCmdDrawIndexedIndirect,
    vkCmdDrawIndirectCount,
    vkCmdDrawIndexedIndirectCount,
    vkCmdBindIndexBuffer,
    vkCmdBindVertexBuffers,
    vkCmdBindVertexBuffers2,
    vkCmdClearAttachments,
    vkCmdResolveImage,
    vkCmdResolveImage2,
    vkCmdBeginQuery,
    vkCmdEndQuery,
    vkCmdBeginRenderPass2,
    vkCmdNextSubpass2,
    vkCmdEndRenderPass2,
    vkCmdBeginRendering,
    vkCmdEndRendering,
);
