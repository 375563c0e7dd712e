//! Dynamic rendering, and what it shares with subpasses: taking up attachments, clearing them and resolving them.

use vk::ImageAspectFlags as Aspect;
use warploom_device::Command;
use warploom_device::raster::{Area, Sweep};

use super::Recording;
use crate::vulkan::pass::targets::{self, Targets};
use crate::vulkan::physical::limits::COLOUR_ATTACHMENTS;
use crate::vulkan::prelude::*;
use crate::vulkan::queue::Operation;
use crate::vulkan::resource::part::Part;

pub fn clear(part: &Part, layer: u32, area: Area, value: vk::ClearValue) -> Option<Sweep> {
    (!area.is_empty()).then(|| Sweep::Clear { target: part.target(layer), area, bits: part.encode(value) })
}

impl Recording {
    pub(super) fn sweep(&mut self, sweeps: Vec<Sweep>) -> Result {
        self.work(sweeps.into_iter().map(|sweep| Command::Sweep(Arc::new(sweep))))
    }

    pub(super) fn take_up(&mut self, targets: Targets, clears: Vec<Sweep>) -> Result {
        require(self.targets.is_none() && !self.continues_pass, || "a render pass has been begun already".into())?;
        self.targets = Some(targets);
        self.add(Operation::Barrier)?;
        self.sweep(clears)
    }

    pub(super) fn put_down(&mut self) -> Result {
        let targets = self.targets()?;
        self.sweep(if targets.area.is_empty() { Vec::new() } else { targets.resolves.clone() })?;
        self.targets = None;
        self.add(Operation::Barrier)
    }

    fn clear_attachment(&mut self, which: &vk::ClearAttachment, rectangle: &vk::ClearRect) -> Result {
        let targets = self.targets()?;
        let colour = targets.colours.get(which.color_attachment as usize).copied().flatten();
        let (first, count) = (rectangle.base_array_layer as usize, rectangle.layer_count as usize);
        let layers = if targets.has_views { Some(targets.views()) } else { targets.layers.get(first..first + count) };
        let layers = layers.ok_or_else(|| invalid(format!("the pass does not have {count} layers from {first}")))?;
        let area = targets::area(rectangle.rect).within(targets.area);
        let parts = [colour, targets.depth, targets.stencil].into_iter().flatten();
        let sweeps = parts
            .filter(|part| which.aspect_mask.contains(part.aspect))
            .flat_map(|part| layers.iter().filter_map(move |&layer| clear(&part, layer, area, which.clear_value)));
        self.sweep(sweeps.collect())
    }
}

/// The start of dynamic rendering, as far as it has been read.
struct Beginning {
    flags: vk::RenderingFlags,
    targets: Targets,
    clears: Vec<Sweep>,
}

impl Beginning {
    fn part(&self, view: vk::ImageView, aspect: Aspect) -> Result<Option<Part>> {
        let Some(view) = view.get_if_any()? else { return Ok(None) };
        let part =
            view.aspect(aspect).ok_or_else(|| invalid(format!("the {aspect:?} attachment lacks that aspect")))?;
        self.targets.admit(part).map(Some)
    }

    fn attach(&mut self, info: Option<&vk::RenderingAttachmentInfo>, aspect: Aspect) -> Result<Option<Part>> {
        let Some(info) = info else { return Ok(None) };
        let Some(part) = self.part(info.image_view, aspect)? else { return Ok(None) };
        if info.load_op == vk::AttachmentLoadOp::CLEAR && !self.flags.contains(vk::RenderingFlags::RESUMING) {
            let Targets { area, layers, .. } = &self.targets;
            self.clears.extend(layers.iter().filter_map(|&layer| clear(&part, layer, *area, info.clear_value)));
        }
        if !info.resolve_mode.is_empty() && !self.flags.contains(vk::RenderingFlags::SUSPENDING) {
            let resolved = self.part(info.resolve_image_view, aspect)?;
            self.targets.add_resolve(Some(part), resolved, info.resolve_mode)?;
        }
        Ok(Some(part))
    }
}

recorded!(
    fn vkCmdBeginRendering(recording: _, info: &vk::RenderingInfo) {
        let count = info.color_attachment_count;
        require(count <= COLOUR_ATTACHMENTS, || {
            format!("{count} colour attachments; the limit is {COLOUR_ATTACHMENTS}")
        })?;
        let layers = if info.view_mask == 0 { info.layer_count } else { 1 };
        let targets = Targets::new(info.render_area, layers, info.view_mask)?;
        let mut beginning = Beginning { flags: info.flags, targets, clears: Vec::new() };
        for colour in list!(info.p_color_attachments, color_attachment_count)? {
            let part = beginning.attach(Some(colour), Aspect::COLOR)?;
            beginning.targets.colours.push(part);
        }
        beginning.targets.depth = beginning.attach(optional!(info.p_depth_attachment)?, Aspect::DEPTH)?;
        beginning.targets.stencil = beginning.attach(optional!(info.p_stencil_attachment)?, Aspect::STENCIL)?;
        recording.take_up(beginning.targets, beginning.clears)
    }

    fn vkCmdEndRendering(recording: _) {
        require(recording.progress.is_none(), || "the pass was begun by vkCmdBeginRenderPass".into())?;
        recording.put_down()
    }

    fn vkCmdClearAttachments(
        recording: _,
        count: u32,
        attachments: List<vk::ClearAttachment>,
        rectangle_count: u32,
        rectangles: List<vk::ClearRect>,
    ) {
        let attachments = attachments.items(count as usize)?.to_vec();
        let rectangles = rectangles.items(rectangle_count as usize)?.to_vec();
        recording.in_pass(move |recording| {
            let mut pairs = attachments.iter().flat_map(|which| rectangles.iter().map(move |place| (which, place)));
            pairs.try_for_each(|(which, rectangle)| recording.clear_attachment(which, rectangle))
        })
    }
);
