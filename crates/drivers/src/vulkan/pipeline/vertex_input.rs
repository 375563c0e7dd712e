//! Where a pipeline finds its vertices' attributes.

use warploom_device::image::Format;

use crate::vulkan::physical::limits::VERTEX_INPUTS;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::format;

#[derive(Clone, Copy)]
pub struct Input {
    pub location: u32,
    pub format: Format,
    pub is_scaled: bool,
    pub binding: usize,
    pub offset: u32,
    /// Unless it comes with the buffer.
    pub stride: Option<u32>,
    /// For an attribute of instances.
    pub divisor: Option<u32>,
}

pub fn inputs(state: &vk::PipelineVertexInputStateCreateInfo, has_dynamic_strides: bool) -> Result<Vec<Input>> {
    let bindings = list!(state.p_vertex_binding_descriptions, vertex_binding_description_count)?;
    let divided: vk::PipelineVertexInputDivisorStateCreateInfoKHR = state.extension().copied().unwrap_or_default();
    let divisors = list!(divided.p_vertex_binding_divisors, vertex_binding_divisor_count)?;
    let input = |&vk::VertexInputAttributeDescription { location, binding, format, offset }| {
        require(location.max(binding) < VERTEX_INPUTS, || {
            format!("attribute {location} has binding {binding}; both must be less than {VERTEX_INPUTS}")
        })?;
        let described = bindings.iter().find(|it| it.binding == binding);
        let described =
            described.ok_or_else(|| invalid(format!("attribute {location} has the undescribed binding {binding}")))?;
        let (format, is_scaled) =
            format::of_vertices(format).ok_or_else(|| unsupported(format!("an attribute of {format:?}")))?;
        let divisor = divisors.iter().find(|it| it.binding == binding).map_or(1, |it| it.divisor);
        Ok(Input {
            location,
            format,
            is_scaled,
            binding: binding as usize,
            offset,
            stride: (!has_dynamic_strides).then_some(described.stride),
            divisor: (described.input_rate == vk::VertexInputRate::INSTANCE).then_some(divisor),
        })
    };
    list!(state.p_vertex_attribute_descriptions, vertex_attribute_description_count)?.iter().map(input).collect()
}
