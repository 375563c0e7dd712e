//! What a graphics pipeline says of the fixed-function stages.
//!
//! A pointer to state that the pipeline cannot use may hold anything, so it is never followed.

use vk::DynamicState as Dynamic;
use warploom_device::raster::{LARGEST_PATCH, Logic, Polygons, Sampling, Topology};

use super::output::{self, Blending};
use super::settings::Settings;
use super::vertex_input::{self, Input};
use crate::vulkan::prelude::*;

#[derive(Clone)]
pub struct Fixed {
    pub settings: Settings,
    pub inputs: Vec<Input>,
    /// With tessellation, what primitives are.
    pub patches: Option<Topology>,
    pub polygons: Polygons,
    pub clamps_depth: bool,
    pub sampling: Sampling,
    pub logic: Option<Logic>,
    pub blending: Vec<Blending>,
}

/// Whether the pipeline's subpass has a colour attachment, and whether it has one for depth or stencil.
fn attachments(info: &vk::GraphicsPipelineCreateInfo) -> Result<(bool, bool)> {
    if let Some(pass) = info.render_pass.get_if_any()? {
        let subpass = pass.subpass(info.subpass)?;
        return Ok((subpass.colours.iter().any(Option::is_some), subpass.depth_stencil.is_some()));
    }
    let formats: vk::PipelineRenderingCreateInfo = info.extension().copied().unwrap_or_default();
    let has_any = |formats: &[vk::Format]| formats.iter().any(|&format| format != vk::Format::UNDEFINED);
    let colours = list!(formats.p_color_attachment_formats, color_attachment_count)?;
    Ok((has_any(colours), has_any(&[formats.depth_attachment_format, formats.stencil_attachment_format])))
}

fn patches(state: &vk::PipelineTessellationStateCreateInfo) -> Result<Topology> {
    let vertices = state.patch_control_points;
    require((1..=LARGEST_PATCH).contains(&vertices), || {
        format!("a patch has {vertices} control points; it needs 1 to {LARGEST_PATCH}")
    })?;
    let domain: vk::PipelineTessellationDomainOriginStateCreateInfo = state.extension().copied().unwrap_or_default();
    Ok(Topology::Patches {
        vertices,
        origin_is_lower: domain.domain_origin == vk::TessellationDomainOrigin::LOWER_LEFT,
    })
}

impl Fixed {
    pub fn new(info: &vk::GraphicsPipelineCreateInfo, tessellates: bool) -> Result<Self> {
        let dynamic = optional!(info.p_dynamic_state)?.copied().unwrap_or_default();
        let dynamic = list!(dynamic.p_dynamic_states, dynamic_state_count)?;
        let raster = pointee!(info.p_rasterization_state)?;
        let modes = [Polygons::Filled, Polygons::Edges, Polygons::Corners];
        let mut fixed = Self {
            settings: Settings::of_primitives(pointee!(info.p_input_assembly_state)?, raster),
            inputs: vertex_input::inputs(
                pointee!(info.p_vertex_input_state)?,
                dynamic.contains(&Dynamic::VERTEX_INPUT_BINDING_STRIDE),
            )?,
            patches: tessellates.then(|| patches(pointee!(info.p_tessellation_state)?)).transpose()?,
            polygons: choose(&modes, raster.polygon_mode.as_raw(), "polygon mode")?,
            clamps_depth: raster.depth_clamp_enable != 0,
            sampling: Sampling {
                samples: 1,
                mask: 1,
                shades_samples: false,
                alpha_to_coverage: false,
                alpha_to_one: false,
            },
            logic: None,
            blending: Vec::new(),
        };
        if raster.rasterizer_discard_enable == 0 || dynamic.contains(&Dynamic::RASTERIZER_DISCARD_ENABLE) {
            fixed.read_fragments(info, dynamic)?;
        }
        dynamic.iter().try_for_each(|&state| fixed.settings.make_dynamic(state))?;
        Ok(fixed)
    }

    fn read_fragments(&mut self, info: &vk::GraphicsPipelineCreateInfo, dynamic: &[Dynamic]) -> Result {
        let is_fixed = |states: [Dynamic; 2]| !states.iter().any(|state| dynamic.contains(state));
        if is_fixed([Dynamic::VIEWPORT, Dynamic::VIEWPORT_WITH_COUNT]) {
            let state = pointee!(info.p_viewport_state)?;
            self.settings.set_viewports(list!(state.p_viewports, viewport_count)?)?;
        }
        if is_fixed([Dynamic::SCISSOR, Dynamic::SCISSOR_WITH_COUNT]) {
            let state = pointee!(info.p_viewport_state)?;
            self.settings.set_scissors(list!(state.p_scissors, scissor_count)?)?;
        }
        self.sampling = output::sampling(pointee!(info.p_multisample_state)?)?;
        let (has_colours, has_tests) = attachments(info)?;
        let tests = if has_tests { optional!(info.p_depth_stencil_state)? } else { None };
        self.settings.set_tests(&tests.copied().unwrap_or_default());
        let blend = if has_colours { *pointee!(info.p_color_blend_state)? } else { Default::default() };
        self.settings.blend_constants = Some(blend.blend_constants);
        self.logic = output::logic(&blend)?;
        self.blending =
            list!(blend.p_attachments, attachment_count)?.iter().map(output::blending).collect::<Result<_>>()?;
        Ok(())
    }
}
