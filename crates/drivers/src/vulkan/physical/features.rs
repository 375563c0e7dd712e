//! The optional features that a chip has.

use std::fmt::Debug;

use ash::vk::TaggedStructure;
use warploom_chip::{Chip, Feature};

use super::offers::{Answering, Visitor};
use crate::vulkan::prelude::*;

fn original(chip: &Chip) -> vk::PhysicalDeviceFeatures {
    vk::PhysicalDeviceFeatures::default()
        .robust_buffer_access(true)
        .image_cube_array(true)
        .shader_image_gather_extended(true)
        .shader_storage_image_extended_formats(true)
        .shader_storage_image_read_without_format(true)
        .shader_storage_image_write_without_format(true)
        .shader_uniform_buffer_array_dynamic_indexing(true)
        .shader_sampled_image_array_dynamic_indexing(true)
        .shader_storage_buffer_array_dynamic_indexing(true)
        .shader_storage_image_array_dynamic_indexing(true)
        .shader_float64(chip.has(Feature::Fp64))
        .shader_int64(true)
        .shader_int16(true)
        .shader_resource_min_lod(true)
        .shader_storage_image_multisample(true)
        .full_draw_index_uint32(true)
        .independent_blend(true)
        .tessellation_shader(true)
        .sample_rate_shading(true)
        .dual_src_blend(true)
        .logic_op(true)
        .multi_draw_indirect(true)
        .draw_indirect_first_instance(true)
        .depth_clamp(true)
        .depth_bias_clamp(true)
        .fill_mode_non_solid(true)
        .depth_bounds(true)
        .wide_lines(true)
        .large_points(true)
        .alpha_to_one(true)
        .sampler_anisotropy(true)
        .texture_compression_bc(true)
        .occlusion_query_precise(true)
        .shader_tessellation_and_geometry_point_size(true)
        .shader_clip_distance(true)
        .shader_cull_distance(true)
        .variable_multisample_rate(true)
        .inherited_queries(true)
        .vertex_pipeline_stores_and_atomics(chip.has(Feature::GlobalAtomics))
        .fragment_stores_and_atomics(chip.has(Feature::GlobalAtomics))
}

fn later(chip: &Chip, visitor: &mut impl Visitor) {
    let [global, global_64, shared, shared_64, doubles] = [
        Feature::GlobalAtomics,
        Feature::GlobalAtomics64,
        Feature::SharedAtomics,
        Feature::SharedAtomics64,
        Feature::Fp64,
    ]
    .map(|feature| chip.has(feature));
    offer! { visitor, PhysicalDeviceVulkan11Features {} =
        PhysicalDevice16BitStorageFeatures {
            storage_buffer16_bit_access: true,
            uniform_and_storage_buffer16_bit_access: true,
            storage_push_constant16: true,
            storage_input_output16: true,
        },
        PhysicalDeviceVariablePointersFeatures { variable_pointers_storage_buffer: true, variable_pointers: true },
        PhysicalDeviceMultiviewFeatures { multiview: true, multiview_tessellation_shader: true },
        PhysicalDeviceProtectedMemoryFeatures {},
        PhysicalDeviceSamplerYcbcrConversionFeatures {},
        PhysicalDeviceShaderDrawParametersFeatures { shader_draw_parameters: true },
    }
    offer! { visitor,
        PhysicalDeviceVulkan12Features {
            sampler_mirror_clamp_to_edge: true,
            draw_indirect_count: true,
            subgroup_broadcast_dynamic_id: true,
        } =
        PhysicalDevice8BitStorageFeatures {
            storage_buffer8_bit_access: true,
            uniform_and_storage_buffer8_bit_access: true,
            storage_push_constant8: true,
        },
        PhysicalDeviceShaderAtomicInt64Features {
            shader_buffer_int64_atomics: global_64,
            shader_shared_int64_atomics: shared_64,
        },
        PhysicalDeviceShaderFloat16Int8Features { shader_float16: true, shader_int8: true },
        PhysicalDeviceScalarBlockLayoutFeatures { scalar_block_layout: true },
        PhysicalDeviceUniformBufferStandardLayoutFeatures { uniform_buffer_standard_layout: true },
        PhysicalDeviceShaderSubgroupExtendedTypesFeatures { shader_subgroup_extended_types: true },
        PhysicalDeviceHostQueryResetFeatures { host_query_reset: true },
        PhysicalDeviceTimelineSemaphoreFeatures { timeline_semaphore: true },
        PhysicalDeviceBufferDeviceAddressFeatures { buffer_device_address: true },
        PhysicalDeviceVulkanMemoryModelFeatures { vulkan_memory_model: true, vulkan_memory_model_device_scope: true },
        PhysicalDeviceDescriptorIndexingFeatures {},
        PhysicalDeviceImagelessFramebufferFeatures { imageless_framebuffer: true },
        PhysicalDeviceSeparateDepthStencilLayoutsFeatures { separate_depth_stencil_layouts: true },
    }
    offer! { visitor, PhysicalDeviceVulkan13Features {} =
        PhysicalDeviceImageRobustnessFeatures { robust_image_access: true },
        PhysicalDeviceInlineUniformBlockFeatures { inline_uniform_block: true },
        PhysicalDevicePipelineCreationCacheControlFeatures { pipeline_creation_cache_control: true },
        PhysicalDevicePrivateDataFeatures { private_data: true },
        PhysicalDeviceSubgroupSizeControlFeatures { subgroup_size_control: true, compute_full_subgroups: true },
        PhysicalDeviceSynchronization2Features { synchronization2: true },
        PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures { shader_zero_initialize_workgroup_memory: true },
        PhysicalDeviceShaderIntegerDotProductFeatures { shader_integer_dot_product: true },
        PhysicalDeviceMaintenance4Features { maintenance4: true },
        PhysicalDeviceShaderDemoteToHelperInvocationFeatures { shader_demote_to_helper_invocation: true },
        PhysicalDeviceShaderTerminateInvocationFeatures { shader_terminate_invocation: true },
        PhysicalDeviceTextureCompressionASTCHDRFeatures {},
        PhysicalDeviceDynamicRenderingFeatures { dynamic_rendering: true },
    }
    offer! { visitor,
        PhysicalDeviceExtendedDynamicStateFeaturesEXT { extended_dynamic_state: true },
        PhysicalDeviceExtendedDynamicState2FeaturesEXT { extended_dynamic_state2: true },
        PhysicalDeviceIndexTypeUint8FeaturesKHR { index_type_uint8: true },
        PhysicalDeviceVertexAttributeDivisorFeaturesKHR {
            vertex_attribute_instance_rate_divisor: true,
            vertex_attribute_instance_rate_zero_divisor: true,
        },
        PhysicalDeviceCooperativeMatrixFeaturesKHR { cooperative_matrix: chip.has(Feature::Matrix) },
        PhysicalDeviceShaderAtomicFloatFeaturesEXT {
            shader_buffer_float32_atomics: global,
            shader_buffer_float32_atomic_add: global,
            shader_buffer_float64_atomics: global_64 && doubles,
            shader_buffer_float64_atomic_add: global_64 && doubles,
            shader_shared_float32_atomics: shared,
            shader_shared_float32_atomic_add: shared,
            shader_shared_float64_atomics: shared_64 && doubles,
            shader_shared_float64_atomic_add: shared_64 && doubles,
            shader_image_float32_atomics: global,
            shader_image_float32_atomic_add: global,
        },
    }
}

/// Refuses features that the chip lacks, and gives those of Vulkan 1.0 that are asked for.
pub fn enable(chip: &Chip, info: &vk::DeviceCreateInfo) -> Result<vk::PhysicalDeviceFeatures> {
    // SAFETY: the program vouches for the pointer, which may be null.
    let plain = unsafe { info.p_enabled_features.as_ref() }.copied();
    let chained = info.extension::<vk::PhysicalDeviceFeatures2>().map(|features| features.features);
    let asked = plain.or(chained).unwrap_or_default();
    let mut request = Request { info, lacking: lacking(&asked, &original(chip)) };
    later(chip, &mut request);
    if request.lacking.is_empty() {
        return Ok(asked);
    }
    Err(Error::new(Status::ERROR_FEATURE_NOT_PRESENT, format!("{} lacks {}", chip.name, request.lacking.join(", "))))
}

struct Request<'a> {
    info: &'a vk::DeviceCreateInfo<'a>,
    lacking: Vec<String>,
}

impl Visitor for Request<'_> {
    fn visit<T: TaggedStructure + Debug>(&mut self, offer: T) {
        self.lacking.extend(self.info.extension().into_iter().flat_map(|asked: &T| lacking(asked, &offer)));
    }
}

/// The fields that are on in the first only. A structure's printed form names them, and has none of its padding.
fn lacking<T: Debug>(asked: &T, offered: &T) -> Vec<String> {
    let (asked, offered) = (format!("{asked:#?}"), format!("{offered:#?}"));
    let off = asked.lines().zip(offered.lines()).filter(|(asked, offered)| asked != offered);
    off.filter_map(|(_, offered)| Some(offered.trim().strip_suffix(": 0,")?.to_owned())).collect()
}

commands!(
    fn vkGetPhysicalDeviceFeatures(card: vk::PhysicalDevice, answer: Out<vk::PhysicalDeviceFeatures>) {
        card.get().map(|card| answer.set(original(card.chip())))
    }

    fn vkGetPhysicalDeviceFeatures2(card: vk::PhysicalDevice, answer: &mut vk::PhysicalDeviceFeatures2) {
        let card = card.get()?;
        card.client.set_choosing(false);
        answer.features = original(card.chip());
        later(card.chip(), &mut Answering(answer));
        Ok(())
    }
);
