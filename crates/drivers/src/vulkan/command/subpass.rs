//! Going through the subpasses of a render pass.

use rustc_hash::FxHashSet;
use vk::ImageAspectFlags as Aspect;
use warploom_device::raster::Sweep;

use super::Recording;
use super::rendering::clear;
use crate::vulkan::pass::render_pass::{Reference, RenderPass};
use crate::vulkan::pass::targets::Targets;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::view::ImageView;

pub struct Progress {
    pass: Arc<RenderPass>,
    subpass: u32,
    area: vk::Rect2D,
    layers: u32,
    views: Vec<Arc<ImageView>>,
    clear_values: Vec<vk::ClearValue>,
    /// The attachments' layers that earlier subpasses have used.
    loaded: FxHashSet<(usize, u32)>,
}

impl Progress {
    fn new(info: &vk::RenderPassBeginInfo) -> Result<Self> {
        let (pass, framebuffer) = (info.render_pass.get()?, info.framebuffer.get()?);
        let views = framebuffer.views(info)?;
        require(views.len() == pass.cleared.len(), || {
            format!("the render pass has {} attachments, and the framebuffer {}", pass.cleared.len(), views.len())
        })?;
        let clears = pass
            .cleared
            .iter()
            .zip(&views)
            .any(|(cleared, view)| view.attachment.iter().any(|part| cleared.contains(part.aspect)));
        let clear_values = if clears { list!(info.p_clear_values, clear_value_count)?.to_vec() } else { Vec::new() };
        let (area, layers) = (info.render_area, framebuffer.layers);
        Ok(Self { pass, subpass: 0, area, layers, views, clear_values, loaded: FxHashSet::default() })
    }

    fn targets(&self) -> Result<Targets> {
        let subpass = self.pass.subpass(self.subpass)?;
        let mut targets = Targets::new(self.area, self.layers, subpass.view_mask)?;
        let mut used = subpass.used().flat_map(|index| &self.views[index].attachment);
        used.try_for_each(|&part| targets.admit(part).map(drop))?;
        let part = |reference: Reference, aspect| self.views[reference?].aspect(aspect);
        targets.colours = subpass.colours.iter().map(|&colour| part(colour, Aspect::COLOR)).collect();
        for (&from, &to) in subpass.colours.iter().zip(&subpass.resolves) {
            targets.add_resolve(part(from, Aspect::COLOR), part(to, Aspect::COLOR), vk::ResolveModeFlags::AVERAGE)?;
        }
        let aspects = [Aspect::DEPTH, Aspect::STENCIL];
        [targets.depth, targets.stencil] = aspects.map(|aspect| part(subpass.depth_stencil, aspect));
        for (aspect, mode) in aspects.into_iter().zip(subpass.resolve_modes) {
            targets.add_resolve(
                part(subpass.depth_stencil, aspect),
                part(subpass.depth_stencil_resolve, aspect),
                mode,
            )?;
        }
        Ok(targets)
    }

    /// Each layer of an attachment is loaded by the first subpass that uses it.
    fn loads(&mut self, targets: &Targets) -> Result<Vec<Sweep>> {
        let mut sweeps = Vec::new();
        for index in self.pass.subpass(self.subpass)?.used() {
            for &layer in targets.layers.iter().filter(|&&layer| self.loaded.insert((index, layer))) {
                for part in
                    self.views[index].attachment.iter().filter(|it| self.pass.cleared[index].contains(it.aspect))
                {
                    let value = self.clear_values.get(index);
                    let value =
                        value.ok_or_else(|| invalid(format!("attachment {index} has no value to be cleared to")))?;
                    sweeps.extend(clear(part, layer, targets.area, *value));
                }
            }
        }
        Ok(sweeps)
    }
}

impl Recording {
    fn enter_subpass(&mut self, mut progress: Progress) -> Result {
        let targets = progress.targets()?;
        let clears = progress.loads(&targets)?;
        self.progress = Some(progress);
        self.take_up(targets, clears)
    }

    fn leave_subpass(&mut self) -> Result<Progress> {
        self.put_down()?;
        self.progress.take().ok_or_else(|| invalid("the pass was begun by vkCmdBeginRendering"))
    }

    fn next_subpass(&mut self) -> Result {
        let progress = self.leave_subpass()?;
        self.enter_subpass(Progress { subpass: progress.subpass + 1, ..progress })
    }

    fn end_render_pass(&mut self) -> Result {
        let Progress { pass, subpass, .. } = self.leave_subpass()?;
        require(subpass == pass.last_subpass(), || format!("subpass {subpass} is not the render pass's last"))
    }
}

recorded!(
    fn vkCmdBeginRenderPass(recording: _, info: &vk::RenderPassBeginInfo) {
        recording.enter_subpass(Progress::new(info)?)
    }

    fn vkCmdBeginRenderPass2(recording: _, info: &vk::RenderPassBeginInfo) {
        recording.enter_subpass(Progress::new(info)?)
    }

    fn vkCmdNextSubpass(recording: _) {
        recording.next_subpass()
    }

    fn vkCmdNextSubpass2(recording: _) {
        recording.next_subpass()
    }

    fn vkCmdEndRenderPass(recording: _) {
        recording.end_render_pass()
    }

    fn vkCmdEndRenderPass2(recording: _) {
        recording.end_render_pass()
    }
);
