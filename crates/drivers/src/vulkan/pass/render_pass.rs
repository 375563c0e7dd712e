//! Render passes, in either version. Images have one layout and subpasses run in order, so little of one is kept.

use vk::ImageAspectFlags as Aspect;

use crate::vulkan::physical::limits::COLOUR_ATTACHMENTS;
use crate::vulkan::prelude::*;

pub struct RenderPass {
    /// For each attachment, the aspects that are cleared when it is first used.
    pub cleared: Vec<Aspect>,
    subpasses: Vec<Subpass>,
}

object!(RenderPass => RenderPass);

/// An attachment's number, unless the place is unused.
pub type Reference = Option<usize>;

#[derive(Default)]
pub struct Subpass {
    pub view_mask: u32,
    inputs: Vec<Reference>,
    pub colours: Vec<Reference>,
    /// None, or one for each colour.
    pub resolves: Vec<Reference>,
    pub depth_stencil: Reference,
    pub depth_stencil_resolve: Reference,
    /// For depth, and for stencil.
    pub resolve_modes: [vk::ResolveModeFlags; 2],
}

impl Subpass {
    pub fn used(&self) -> impl Iterator<Item = usize> {
        let lists = [&self.inputs, &self.colours, &self.resolves].into_iter().flatten().copied();
        lists.chain([self.depth_stencil, self.depth_stencil_resolve]).flatten()
    }
}

impl RenderPass {
    fn new(cleared: Vec<Aspect>, subpasses: Vec<Subpass>) -> Result<Self> {
        require(!subpasses.is_empty(), || "a render pass needs a subpass".into())?;
        for (index, subpass) in subpasses.iter().enumerate() {
            let colours = subpass.colours.len();
            require(colours <= COLOUR_ATTACHMENTS as usize, || {
                format!("subpass {index} has {colours} colour attachments; the limit is {COLOUR_ATTACHMENTS}")
            })?;
            if let Some(absent) = subpass.used().find(|&used| used >= cleared.len()) {
                return Err(invalid(format!("subpass {index} uses attachment {absent} of {}", cleared.len())));
            }
        }
        Ok(Self { cleared, subpasses })
    }

    pub fn subpass(&self, index: u32) -> Result<&Subpass> {
        let subpass = self.subpasses.get(index as usize);
        subpass.ok_or_else(|| invalid(format!("the render pass has no subpass {index}")))
    }

    pub fn last_subpass(&self) -> u32 {
        self.subpasses.len() as u32 - 1
    }
}

fn cleared(load: vk::AttachmentLoadOp, stencil_load: vk::AttachmentLoadOp) -> Aspect {
    let of = |load, aspects| if load == vk::AttachmentLoadOp::CLEAR { aspects } else { Aspect::empty() };
    of(load, Aspect::COLOR | Aspect::DEPTH) | of(stencil_load, Aspect::STENCIL)
}

fn reference(attachment: u32) -> Reference {
    (attachment != vk::ATTACHMENT_UNUSED).then_some(attachment as usize)
}

/// What the two versions of a subpass's description have under the same names.
macro_rules! subpass {
    ($given:ident) => {
        Subpass {
            inputs: subpass!(@all list!($given.p_input_attachments, input_attachment_count)?),
            colours: subpass!(@all list!($given.p_color_attachments, color_attachment_count)?),
            resolves: match $given.p_resolve_attachments.is_null() {
                true => Vec::new(),
                false => subpass!(@all list!($given.p_resolve_attachments, color_attachment_count)?),
            },
            depth_stencil: optional!($given.p_depth_stencil_attachment)?.and_then(|it| reference(it.attachment)),
            ..Subpass::default()
        }
    };
    (@all $list:expr) => { $list.iter().map(|it| reference(it.attachment)).collect() };
}

commands!(
    fn vkCreateRenderPass(
        _device: vk::Device,
        info: &vk::RenderPassCreateInfo,
        _allocator: Allocator,
        pass: Out<vk::RenderPass>,
    ) {
        let multiview: vk::RenderPassMultiviewCreateInfo = info.extension().copied().unwrap_or_default();
        let (masks, mut subpasses) = (list!(multiview.p_view_masks, subpass_count)?, Vec::new());
        for (index, given) in list!(info.p_subpasses, subpass_count)?.iter().enumerate() {
            subpasses.push(Subpass { view_mask: masks.get(index).copied().unwrap_or(0), ..subpass!(given) });
        }
        let attachments = list!(info.p_attachments, attachment_count)?.iter();
        pass.create(RenderPass::new(
            attachments.map(|it| cleared(it.load_op, it.stencil_load_op)).collect(),
            subpasses,
        )?)
    }

    fn vkCreateRenderPass2(
        _device: vk::Device,
        info: &vk::RenderPassCreateInfo2,
        _allocator: Allocator,
        pass: Out<vk::RenderPass>,
    ) {
        let mut subpasses = Vec::new();
        for given in list!(info.p_subpasses, subpass_count)? {
            let resolve: vk::SubpassDescriptionDepthStencilResolve = given.extension().copied().unwrap_or_default();
            let resolved = optional!(resolve.p_depth_stencil_resolve_attachment)?;
            subpasses.push(Subpass {
                view_mask: given.view_mask,
                depth_stencil_resolve: resolved.and_then(|it| reference(it.attachment)),
                resolve_modes: [resolve.depth_resolve_mode, resolve.stencil_resolve_mode],
                ..subpass!(given)
            });
        }
        let attachments = list!(info.p_attachments, attachment_count)?.iter();
        pass.create(RenderPass::new(
            attachments.map(|it| cleared(it.load_op, it.stencil_load_op)).collect(),
            subpasses,
        )?)
    }

    fn vkDestroyRenderPass(_device: vk::Device, pass: vk::RenderPass, _allocator: Allocator) {
        pass.destroy()
    }

    fn vkGetRenderAreaGranularity(_device: vk::Device, pass: vk::RenderPass, granularity: Out<vk::Extent2D>) {
        pass.get().map(|_| granularity.set(vk::Extent2D { width: 1, height: 1 }))
    }
);
