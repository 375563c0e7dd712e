//! The limits of Vulkan 1.0.

use warploom_chip::Chip;
use warploom_device::raster::{
    LARGEST_LEVEL, LARGEST_PATCH, LARGEST_POINT, LONGEST_SIDE, MOST_DISTANCES, SUBPIXEL_BITS, WIDEST_LINE,
};
use warploom_spirv::BUFFER_ALIGNMENT;

use crate::vulkan::prelude::*;

pub const PUSH_CONSTANT_BYTES: u32 = 256;
pub const DESCRIPTOR_SETS: u32 = 32;
/// Of each type, for a pipeline. A dispatch copies those that its shader declares.
pub const DESCRIPTORS: u32 = 2048;
pub const INLINE_BLOCK_BYTES: u32 = 4096;
pub const COLOUR_ATTACHMENTS: u32 = 8;
/// Of attributes, and of the buffers that they come from.
pub const VERTEX_INPUTS: u32 = 32;
pub const ANISOTROPY: f32 = 16.0;
pub const SAMPLE_COUNTS: vk::SampleCountFlags = vk::SampleCountFlags::from_raw(1 | 4);
/// The components that one stage hands to the next, for a vertex or for a patch.
const VARYINGS: u32 = 128;
/// Both edges of a point or a line fall on subpixels.
const STEP_OF_SIZES: f32 = 2.0 / (1 << SUBPIXEL_BITS) as f32;

/// Programs work a view's bytes out in 32 bits, and a texel has up to 16.
pub fn texels_in_a_buffer(chip: &Chip) -> u32 {
    chip.texture.max_1d_linear.min(1 << 27)
}

/// The API's least, where an old chip has less.
pub fn group_counts(chip: &Chip) -> [u32; 3] {
    chip.grid.max_dim.map(|blocks| blocks.max(65535))
}

pub fn of(chip: &Chip) -> vk::PhysicalDeviceLimits {
    let (texture, surface) = (&chip.texture, &chip.surface);
    vk::PhysicalDeviceLimits {
        max_image_dimension1_d: texture.max_1d_layered[0].min(surface.max_1d_layered[0]),
        max_image_dimension2_d: texture.max_2d_layered[0].min(surface.max_2d_layered[0]),
        max_image_dimension3_d: texture.max_3d.into_iter().chain(surface.max_3d).min().unwrap_or(0),
        max_image_dimension_cube: texture.max_cubemap.min(surface.max_cubemap),
        max_image_array_layers: texture.max_2d_layered[2],
        max_texel_buffer_elements: texels_in_a_buffer(chip),
        max_uniform_buffer_range: chip.memory.constant_bytes,
        max_storage_buffer_range: u32::MAX,
        max_push_constants_size: PUSH_CONSTANT_BYTES,
        max_memory_allocation_count: u32::MAX,
        max_sampler_allocation_count: 1 << 20,
        buffer_image_granularity: 1,
        max_bound_descriptor_sets: DESCRIPTOR_SETS,
        max_per_stage_descriptor_samplers: DESCRIPTORS,
        max_per_stage_descriptor_uniform_buffers: DESCRIPTORS,
        max_per_stage_descriptor_storage_buffers: DESCRIPTORS,
        max_per_stage_descriptor_sampled_images: DESCRIPTORS,
        max_per_stage_descriptor_storage_images: DESCRIPTORS,
        max_per_stage_resources: DESCRIPTORS,
        max_descriptor_set_samplers: DESCRIPTORS,
        max_descriptor_set_uniform_buffers: DESCRIPTORS,
        max_descriptor_set_uniform_buffers_dynamic: DESCRIPTORS,
        max_descriptor_set_storage_buffers: DESCRIPTORS,
        max_descriptor_set_storage_buffers_dynamic: DESCRIPTORS,
        max_descriptor_set_sampled_images: DESCRIPTORS,
        max_descriptor_set_storage_images: DESCRIPTORS,
        max_compute_shared_memory_size: chip.block.shared_bytes,
        max_compute_work_group_count: group_counts(chip),
        max_compute_work_group_invocations: chip.block.max_threads,
        max_compute_work_group_size: chip.block.max_dim,
        sub_texel_precision_bits: 8,
        mipmap_precision_bits: 8,
        max_sampler_lod_bias: 15.0,
        max_sampler_anisotropy: ANISOTROPY,
        min_memory_map_alignment: 64,
        min_texel_buffer_offset_alignment: BUFFER_ALIGNMENT,
        min_uniform_buffer_offset_alignment: BUFFER_ALIGNMENT,
        min_storage_buffer_offset_alignment: BUFFER_ALIGNMENT,
        min_texel_offset: -8,
        max_texel_offset: 7,
        min_texel_gather_offset: -32,
        max_texel_gather_offset: 31,
        sampled_image_color_sample_counts: SAMPLE_COUNTS,
        sampled_image_integer_sample_counts: SAMPLE_COUNTS,
        sampled_image_depth_sample_counts: SAMPLE_COUNTS,
        sampled_image_stencil_sample_counts: SAMPLE_COUNTS,
        storage_image_sample_counts: SAMPLE_COUNTS,
        timestamp_compute_and_graphics: vk::TRUE,
        timestamp_period: 1.0,
        discrete_queue_priorities: 2,
        optimal_buffer_copy_offset_alignment: 1,
        optimal_buffer_copy_row_pitch_alignment: 1,
        non_coherent_atom_size: 64,
        ..for_drawing(texture.max_2d_layered[0].min(surface.max_2d_layered[0]), texture.max_2d_layered[2])
    }
}

fn for_drawing(side: u32, layers: u32) -> vk::PhysicalDeviceLimits {
    let side = side.min(LONGEST_SIDE);
    vk::PhysicalDeviceLimits {
        max_per_stage_descriptor_input_attachments: 8,
        max_descriptor_set_input_attachments: 8,
        max_vertex_input_attributes: VERTEX_INPUTS,
        max_vertex_input_bindings: VERTEX_INPUTS,
        max_vertex_input_attribute_offset: 2047,
        max_vertex_input_binding_stride: 2048,
        max_vertex_output_components: VARYINGS,
        max_tessellation_generation_level: LARGEST_LEVEL,
        max_tessellation_patch_size: LARGEST_PATCH,
        max_tessellation_control_per_vertex_input_components: VARYINGS,
        max_tessellation_control_per_vertex_output_components: VARYINGS,
        max_tessellation_control_per_patch_output_components: 120,
        max_tessellation_control_total_output_components: LARGEST_PATCH * VARYINGS,
        max_tessellation_evaluation_input_components: VARYINGS,
        max_tessellation_evaluation_output_components: VARYINGS,
        max_fragment_input_components: VARYINGS,
        max_fragment_output_attachments: COLOUR_ATTACHMENTS,
        max_fragment_dual_src_attachments: 1,
        max_fragment_combined_output_resources: DESCRIPTORS,
        sub_pixel_precision_bits: SUBPIXEL_BITS,
        max_draw_indexed_index_value: u32::MAX,
        max_draw_indirect_count: u32::MAX,
        max_viewports: 1,
        max_viewport_dimensions: [side; 2],
        viewport_bounds_range: [-2.0 * side as f32, 2.0 * side as f32 - 1.0],
        max_framebuffer_width: side,
        max_framebuffer_height: side,
        max_framebuffer_layers: layers,
        framebuffer_color_sample_counts: SAMPLE_COUNTS,
        framebuffer_depth_sample_counts: SAMPLE_COUNTS,
        framebuffer_stencil_sample_counts: SAMPLE_COUNTS,
        framebuffer_no_attachments_sample_counts: SAMPLE_COUNTS,
        max_color_attachments: COLOUR_ATTACHMENTS,
        max_sample_mask_words: 1,
        min_interpolation_offset: -0.5,
        max_interpolation_offset: 0.4375,
        sub_pixel_interpolation_offset_bits: 4,
        max_clip_distances: MOST_DISTANCES,
        max_cull_distances: MOST_DISTANCES,
        max_combined_clip_and_cull_distances: MOST_DISTANCES,
        point_size_range: [1.0, LARGEST_POINT],
        line_width_range: [1.0, WIDEST_LINE],
        point_size_granularity: STEP_OF_SIZES,
        line_width_granularity: STEP_OF_SIZES,
        strict_lines: vk::TRUE,
        standard_sample_locations: vk::TRUE,
        ..Default::default()
    }
}
