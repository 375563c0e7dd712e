//! Who a card and its driver are, and the limits that later versions added.

use std::ffi::c_char;

use warploom_chip::{Chip, Feature};
use warploom_spirv::BUFFER_ALIGNMENT;

use super::Card;
use super::limits::{self, DESCRIPTORS, INLINE_BLOCK_BYTES, SAMPLE_COUNTS};
use super::offers::{Answering, Visitor};
use crate::vulkan::prelude::*;

/// Neither a PCI vendor nor one that Khronos has numbered, so that no program takes a vendor's own paths.
pub const VENDOR_ID: u32 = 0;
pub const DEVICE_ID: u32 = 0;
pub const DRIVER_UUID: [u8; 16] = *b"warploom vulkan\0";
const INLINE_BLOCKS: u32 = 32;
const SUBGROUP_STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::COMPUTE.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

fn terminated<const N: usize>(text: &str) -> [c_char; N] {
    let mut bytes = text.bytes().take(N - 1);
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char)
}

fn original(card: &Card) -> vk::PhysicalDeviceProperties {
    let chip = card.chip();
    let [major, minor, patch] =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")]
            .map(|part| part.parse().unwrap_or(0));
    vk::PhysicalDeviceProperties {
        api_version: card.client.api_version(),
        driver_version: vk::make_api_version(0, major, minor, patch),
        vendor_id: VENDOR_ID,
        device_id: DEVICE_ID,
        device_type: vk::PhysicalDeviceType::DISCRETE_GPU,
        device_name: terminated(&format!("{} (warploom {})", chip.product, chip.name)),
        pipeline_cache_uuid: DRIVER_UUID,
        limits: limits::of(chip),
        sparse_properties: Default::default(),
    }
}

fn subgroup_operations(chip: &Chip) -> vk::SubgroupFeatureFlags {
    use vk::SubgroupFeatureFlags as Can;
    let exchanges = Can::ARITHMETIC | Can::BALLOT | Can::SHUFFLE | Can::SHUFFLE_RELATIVE | Can::CLUSTERED | Can::QUAD;
    // Even the vote on whether all are equal exchanges values.
    if chip.has(Feature::Votes) && chip.has(Feature::Shuffles) {
        Can::BASIC | Can::VOTE | exchanges
    } else {
        Can::BASIC
    }
}

fn later(card: &Card, visitor: &mut impl Visitor) {
    let (chip, compute) = (card.chip(), vk::ShaderStageFlags::COMPUTE);
    offer! { visitor,
        PhysicalDeviceVulkan11Properties {
            subgroup_size: chip.warp_width,
            subgroup_supported_stages: SUBGROUP_STAGES,
            subgroup_supported_operations: subgroup_operations(chip),
        } =
        PhysicalDeviceIDProperties { device_uuid: chip.uuid(card.gpu.ordinal()), driver_uuid: DRIVER_UUID },
        PhysicalDeviceMaintenance3Properties {
            max_per_set_descriptors: DESCRIPTORS,
            max_memory_allocation_size: chip.memory.global_bytes,
        },
        PhysicalDevicePointClippingProperties {
            point_clipping_behavior: vk::PointClippingBehavior::USER_CLIP_PLANES_ONLY,
        },
        PhysicalDeviceMultiviewProperties { max_multiview_view_count: u32::BITS, max_multiview_instance_index: u32::MAX },
        PhysicalDeviceProtectedMemoryProperties {},
    }
    let choices = vk::ResolveModeFlags::SAMPLE_ZERO | vk::ResolveModeFlags::MIN | vk::ResolveModeFlags::MAX;
    let driver_info = concat!("warploom ", env!("CARGO_PKG_VERSION"));
    offer! { visitor,
        PhysicalDeviceVulkan12Properties { framebuffer_integer_color_sample_counts: SAMPLE_COUNTS } =
        PhysicalDeviceDriverProperties { driver_name: terminated("warploom"), driver_info: terminated(driver_info) },
        PhysicalDeviceFloatControlsProperties {
            denorm_behavior_independence: vk::ShaderFloatControlsIndependence::NONE,
            rounding_mode_independence: vk::ShaderFloatControlsIndependence::NONE,
        },
        PhysicalDeviceTimelineSemaphoreProperties { max_timeline_semaphore_value_difference: u64::MAX },
        // Nothing can be updated after it is bound, but these limits hold for all other descriptors too.
        PhysicalDeviceDescriptorIndexingProperties {
            max_per_stage_descriptor_update_after_bind_samplers: DESCRIPTORS,
            max_per_stage_descriptor_update_after_bind_uniform_buffers: DESCRIPTORS,
            max_per_stage_descriptor_update_after_bind_storage_buffers: DESCRIPTORS,
            max_per_stage_descriptor_update_after_bind_sampled_images: DESCRIPTORS,
            max_per_stage_descriptor_update_after_bind_storage_images: DESCRIPTORS,
            max_per_stage_descriptor_update_after_bind_input_attachments: DESCRIPTORS,
            max_per_stage_update_after_bind_resources: DESCRIPTORS,
            max_descriptor_set_update_after_bind_samplers: DESCRIPTORS,
            max_descriptor_set_update_after_bind_uniform_buffers: DESCRIPTORS,
            max_descriptor_set_update_after_bind_uniform_buffers_dynamic: DESCRIPTORS,
            max_descriptor_set_update_after_bind_storage_buffers: DESCRIPTORS,
            max_descriptor_set_update_after_bind_storage_buffers_dynamic: DESCRIPTORS,
            max_descriptor_set_update_after_bind_sampled_images: DESCRIPTORS,
            max_descriptor_set_update_after_bind_storage_images: DESCRIPTORS,
            max_descriptor_set_update_after_bind_input_attachments: DESCRIPTORS,
        },
        PhysicalDeviceDepthStencilResolveProperties {
            supported_depth_resolve_modes: choices | vk::ResolveModeFlags::AVERAGE,
            supported_stencil_resolve_modes: choices,
            independent_resolve_none: true,
            independent_resolve: true,
        },
        PhysicalDeviceSamplerFilterMinmaxProperties {},
    }
    offer! { visitor,
        PhysicalDeviceVulkan13Properties { max_inline_uniform_total_size: INLINE_BLOCKS * INLINE_BLOCK_BYTES } =
        PhysicalDeviceSubgroupSizeControlProperties {
            min_subgroup_size: chip.warp_width,
            max_subgroup_size: chip.warp_width,
            max_compute_workgroup_subgroups: chip.block.max_threads / chip.warp_width,
            required_subgroup_size_stages: compute,
        },
        PhysicalDeviceInlineUniformBlockProperties {
            max_inline_uniform_block_size: INLINE_BLOCK_BYTES,
            max_per_stage_descriptor_inline_uniform_blocks: INLINE_BLOCKS,
            max_per_stage_descriptor_update_after_bind_inline_uniform_blocks: INLINE_BLOCKS,
            max_descriptor_set_inline_uniform_blocks: INLINE_BLOCKS,
            max_descriptor_set_update_after_bind_inline_uniform_blocks: INLINE_BLOCKS,
        },
        PhysicalDeviceTexelBufferAlignmentProperties {
            storage_texel_buffer_offset_alignment_bytes: BUFFER_ALIGNMENT,
            uniform_texel_buffer_offset_alignment_bytes: BUFFER_ALIGNMENT,
        },
        PhysicalDeviceMaintenance4Properties { max_buffer_size: chip.memory.global_bytes },
        PhysicalDeviceShaderIntegerDotProductProperties {},
    }
    offer! { visitor,
        PhysicalDeviceSubgroupProperties {
            subgroup_size: chip.warp_width,
            supported_stages: SUBGROUP_STAGES,
            supported_operations: subgroup_operations(chip),
        },
        PhysicalDeviceVertexAttributeDivisorPropertiesEXT { max_vertex_attrib_divisor: u32::MAX },
        PhysicalDeviceVertexAttributeDivisorPropertiesKHR {
            max_vertex_attrib_divisor: u32::MAX,
            supports_non_zero_first_instance: true,
        },
        PhysicalDevicePushDescriptorPropertiesKHR { max_push_descriptors: DESCRIPTORS },
        PhysicalDeviceCooperativeMatrixPropertiesKHR { cooperative_matrix_supported_stages: compute },
    }
}

commands!(
    fn vkGetPhysicalDeviceProperties(card: vk::PhysicalDevice, answer: Out<vk::PhysicalDeviceProperties>) {
        card.get().map(|card| answer.set(original(&card)))
    }

    fn vkGetPhysicalDeviceProperties2(card: vk::PhysicalDevice, answer: &mut vk::PhysicalDeviceProperties2) {
        let card = card.get()?;
        answer.properties = original(&card);
        later(&card, &mut Answering(answer));
        Ok(())
    }
);
