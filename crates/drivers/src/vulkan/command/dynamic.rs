//! The commands that set dynamic state.

use warploom_device::raster::Bias;

use super::Recording;
use crate::vulkan::pipeline::settings::{self, Face};
use crate::vulkan::prelude::*;
use crate::vulkan::resource::sampler::comparison;

fn set<T>(setting: &mut Option<T>, value: T) -> Result {
    *setting = Some(value);
    Ok(())
}

fn check_first(first: u32) -> Result {
    if first == 0 { Ok(()) } else { Err(unsupported(format!("viewport {first}"))) }
}

impl Recording {
    fn set_faces<T: Copy>(
        &mut self,
        mask: vk::StencilFaceFlags,
        of: fn(&mut Face) -> &mut Option<T>,
        value: T,
    ) -> Result {
        let faces = [vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK].into_iter().zip(&mut self.settings.faces);
        faces.filter(|(own, _)| mask.contains(*own)).try_for_each(|(_, face)| set(of(face), value))
    }
}

recorded!(
    fn vkCmdSetViewport(recording: _, first: u32, count: u32, viewports: List<vk::Viewport>) {
        check_first(first)?;
        recording.settings.set_viewports(viewports.items(count as usize)?)
    }

    fn vkCmdSetViewportWithCount(recording: _, count: u32, viewports: List<vk::Viewport>) {
        recording.settings.set_viewports(viewports.items(count as usize)?)
    }

    fn vkCmdSetScissor(recording: _, first: u32, count: u32, scissors: List<vk::Rect2D>) {
        check_first(first)?;
        recording.settings.set_scissors(scissors.items(count as usize)?)
    }

    fn vkCmdSetScissorWithCount(recording: _, count: u32, scissors: List<vk::Rect2D>) {
        recording.settings.set_scissors(scissors.items(count as usize)?)
    }

    fn vkCmdSetPrimitiveTopology(recording: _, topology: vk::PrimitiveTopology) {
        set(&mut recording.settings.topology, topology)
    }

    fn vkCmdSetPrimitiveRestartEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.restarts, is_on != 0)
    }

    fn vkCmdSetRasterizerDiscardEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.discards, is_on != 0)
    }

    fn vkCmdSetCullMode(recording: _, culled: vk::CullModeFlags) {
        set(&mut recording.settings.culled, culled)
    }

    fn vkCmdSetFrontFace(recording: _, front: vk::FrontFace) {
        set(&mut recording.settings.front, front)
    }

    fn vkCmdSetLineWidth(recording: _, width: f32) {
        set(&mut recording.settings.line_width, width)
    }

    fn vkCmdSetDepthBiasEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.is_biased, is_on != 0)
    }

    fn vkCmdSetDepthBias(recording: _, constant: f32, clamp: f32, slope: f32) {
        set(&mut recording.settings.bias, Bias { constant, slope, clamp })
    }

    fn vkCmdSetDepthTestEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.tests_depth, is_on != 0)
    }

    fn vkCmdSetDepthWriteEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.writes_depth, is_on != 0)
    }

    fn vkCmdSetDepthCompareOp(recording: _, op: vk::CompareOp) {
        set(&mut recording.settings.depth_test, comparison(op))
    }

    fn vkCmdSetDepthBoundsTestEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.tests_bounds, is_on != 0)
    }

    fn vkCmdSetDepthBounds(recording: _, least: f32, greatest: f32) {
        set(&mut recording.settings.bounds, [least, greatest])
    }

    fn vkCmdSetStencilTestEnable(recording: _, is_on: u32) {
        set(&mut recording.settings.tests_stencil, is_on != 0)
    }

    fn vkCmdSetStencilOp(
        recording: _,
        faces: vk::StencilFaceFlags,
        on_fail: vk::StencilOp,
        on_pass: vk::StencilOp,
        on_depth_fail: vk::StencilOp,
        test: vk::CompareOp,
    ) {
        let operations = settings::operations(test, [on_fail, on_pass, on_depth_fail])?;
        recording.set_faces(faces, |face| &mut face.operations, operations)
    }

    fn vkCmdSetStencilCompareMask(recording: _, faces: vk::StencilFaceFlags, mask: u32) {
        recording.set_faces(faces, |face| &mut face.compare_mask, mask as u8)
    }

    fn vkCmdSetStencilWriteMask(recording: _, faces: vk::StencilFaceFlags, mask: u32) {
        recording.set_faces(faces, |face| &mut face.write_mask, mask as u8)
    }

    fn vkCmdSetStencilReference(recording: _, faces: vk::StencilFaceFlags, reference: u32) {
        recording.set_faces(faces, |face| &mut face.reference, reference as u8)
    }

    fn vkCmdSetBlendConstants(recording: _, constants: &[f32; 4]) {
        set(&mut recording.settings.blend_constants, *constants)
    }
);
