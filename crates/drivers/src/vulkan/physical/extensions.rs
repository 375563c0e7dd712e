//! The extensions that are offered. Most have since become part of the core API.

use std::ffi::{CStr, c_char};

use warploom_chip::Feature;

use super::Card;
use crate::vulkan::prelude::*;

pub struct Extension {
    name: &'static CStr,
    version: u32,
    /// Between spaces, without their `vk` and their suffix.
    commands: &'static str,
}

impl Extension {
    pub fn has(&self, command: &str) -> bool {
        let vendor = self.name.to_str().ok().and_then(|name| name.split('_').nth(1)).unwrap_or_default();
        let stem = command.strip_prefix("vk").and_then(|rest| rest.strip_suffix(vendor));
        self.commands.split_whitespace().any(|own| Some(own) == stem)
    }
}

macro_rules! extensions {
    ($($vendor:ident::$name:ident $($commands:literal)?),* $(,)?) => {
        [$(Extension {
            name: ash::$vendor::$name::NAME,
            version: ash::$vendor::$name::SPEC_VERSION,
            commands: concat!($($commands)?),
        }),*]
    };
}

pub static OF_INSTANCES: [Extension; 12] = extensions![
    khr::device_group_creation "EnumeratePhysicalDeviceGroups",
    khr::external_fence_capabilities "GetPhysicalDeviceExternalFenceProperties",
    khr::external_memory_capabilities "GetPhysicalDeviceExternalBufferProperties",
    khr::external_semaphore_capabilities "GetPhysicalDeviceExternalSemaphoreProperties",
    khr::get_physical_device_properties2 "GetPhysicalDeviceFeatures2 GetPhysicalDeviceProperties2
        GetPhysicalDeviceFormatProperties2 GetPhysicalDeviceImageFormatProperties2 GetPhysicalDeviceMemoryProperties2
        GetPhysicalDeviceQueueFamilyProperties2 GetPhysicalDeviceSparseImageFormatProperties2",
    khr::surface "DestroySurface GetPhysicalDeviceSurfaceSupport GetPhysicalDeviceSurfaceCapabilities
        GetPhysicalDeviceSurfaceFormats GetPhysicalDeviceSurfacePresentModes",
    khr::get_surface_capabilities2 "GetPhysicalDeviceSurfaceCapabilities2 GetPhysicalDeviceSurfaceFormats2",
    khr::display "GetPhysicalDeviceDisplayProperties GetPhysicalDeviceDisplayPlaneProperties GetDisplayModeProperties
        GetDisplayPlaneSupportedDisplays CreateDisplayMode GetDisplayPlaneCapabilities CreateDisplayPlaneSurface",
    khr::wayland_surface "CreateWaylandSurface GetPhysicalDeviceWaylandPresentationSupport",
    khr::xcb_surface "CreateXcbSurface GetPhysicalDeviceXcbPresentationSupport",
    khr::xlib_surface "CreateXlibSurface GetPhysicalDeviceXlibPresentationSupport",
    ext::headless_surface "CreateHeadlessSurface",
];

static OF_DEVICES: &[Extension] = &extensions![
    khr::_16bit_storage,
    khr::_8bit_storage,
    khr::bind_memory2 "BindBufferMemory2 BindImageMemory2",
    khr::buffer_device_address "GetBufferDeviceAddress GetBufferOpaqueCaptureAddress
        GetDeviceMemoryOpaqueCaptureAddress",
    khr::cooperative_matrix "GetPhysicalDeviceCooperativeMatrixProperties",
    khr::copy_commands2 "CmdCopyBuffer2 CmdCopyImage2 CmdCopyBufferToImage2 CmdCopyImageToBuffer2 CmdBlitImage2
        CmdResolveImage2",
    khr::create_renderpass2 "CreateRenderPass2 CmdBeginRenderPass2 CmdNextSubpass2 CmdEndRenderPass2",
    khr::dedicated_allocation,
    khr::depth_stencil_resolve,
    khr::descriptor_update_template "CreateDescriptorUpdateTemplate DestroyDescriptorUpdateTemplate
        UpdateDescriptorSetWithTemplate",
    khr::device_group "CmdDispatchBase CmdSetDeviceMask GetDeviceGroupPeerMemoryFeatures",
    khr::draw_indirect_count "CmdDrawIndirectCount CmdDrawIndexedIndirectCount",
    khr::driver_properties,
    khr::dynamic_rendering "CmdBeginRendering CmdEndRendering",
    khr::format_feature_flags2,
    khr::get_memory_requirements2 "GetBufferMemoryRequirements2 GetImageMemoryRequirements2
        GetImageSparseMemoryRequirements2",
    khr::image_format_list,
    khr::imageless_framebuffer,
    khr::index_type_uint8,
    khr::load_store_op_none,
    khr::maintenance1 "TrimCommandPool",
    khr::maintenance2,
    khr::maintenance3 "GetDescriptorSetLayoutSupport",
    khr::maintenance4 "GetDeviceBufferMemoryRequirements GetDeviceImageMemoryRequirements
        GetDeviceImageSparseMemoryRequirements",
    khr::multiview,
    khr::push_descriptor "CmdPushDescriptorSet CmdPushDescriptorSetWithTemplate",
    khr::relaxed_block_layout,
    khr::sampler_mirror_clamp_to_edge,
    khr::separate_depth_stencil_layouts,
    khr::shader_atomic_int64,
    khr::shader_draw_parameters,
    khr::shader_float16_int8,
    khr::shader_float_controls,
    khr::shader_integer_dot_product,
    khr::shader_non_semantic_info,
    khr::shader_subgroup_extended_types,
    khr::shader_terminate_invocation,
    khr::spirv_1_4,
    khr::storage_buffer_storage_class,
    khr::swapchain "CreateSwapchain DestroySwapchain GetSwapchainImages AcquireNextImage AcquireNextImage2 QueuePresent
        GetDeviceGroupPresentCapabilities GetDeviceGroupSurfacePresentModes GetPhysicalDevicePresentRectangles",
    khr::swapchain_mutable_format,
    khr::synchronization2 "CmdSetEvent2 CmdResetEvent2 CmdWaitEvents2 CmdPipelineBarrier2 CmdWriteTimestamp2
        QueueSubmit2",
    khr::timeline_semaphore "GetSemaphoreCounterValue WaitSemaphores SignalSemaphore",
    khr::uniform_buffer_standard_layout,
    khr::variable_pointers,
    khr::vertex_attribute_divisor,
    khr::vulkan_memory_model,
    khr::zero_initialize_workgroup_memory,
    ext::extended_dynamic_state "CmdSetCullMode CmdSetFrontFace CmdSetPrimitiveTopology CmdSetViewportWithCount
        CmdSetScissorWithCount CmdBindVertexBuffers2 CmdSetDepthTestEnable CmdSetDepthWriteEnable CmdSetDepthCompareOp
        CmdSetDepthBoundsTestEnable CmdSetStencilTestEnable CmdSetStencilOp",
    ext::extended_dynamic_state2 "CmdSetRasterizerDiscardEnable CmdSetDepthBiasEnable CmdSetPrimitiveRestartEnable
        CmdSetPatchControlPoints CmdSetLogicOp",
    ext::host_query_reset "ResetQueryPool",
    ext::image_robustness,
    ext::index_type_uint8,
    ext::inline_uniform_block,
    ext::load_store_op_none,
    ext::memory_budget,
    ext::pipeline_creation_cache_control,
    ext::pipeline_creation_feedback,
    ext::private_data "CreatePrivateDataSlot DestroyPrivateDataSlot SetPrivateData GetPrivateData",
    ext::scalar_block_layout,
    ext::shader_atomic_float,
    ext::shader_demote_to_helper_invocation,
    ext::subgroup_size_control,
    ext::vertex_attribute_divisor,
    google::decorate_string,
    google::hlsl_functionality1,
    google::user_type,
];

pub fn all() -> impl Iterator<Item = &'static Extension> {
    OF_INSTANCES.iter().chain(OF_DEVICES)
}

pub fn of_devices(card: &Card) -> Vec<&'static Extension> {
    let conditions = [
        (ash::khr::cooperative_matrix::NAME, card.chip().has(Feature::Matrix)),
        (ash::khr::shader_atomic_int64::NAME, card.chip().has(Feature::GlobalAtomics64)),
        (ash::ext::shader_atomic_float::NAME, card.chip().has(Feature::GlobalAtomics)),
        (ash::khr::driver_properties::NAME, card.client.is_told_of_conformance()),
    ];
    OF_DEVICES.iter().filter(|extension| !conditions.contains(&(extension.name, false))).collect()
}

pub fn describe(
    offered: impl IntoIterator<Item = &'static Extension>,
    layer: *const c_char,
    count: Out<u32>,
    list: OutList<vk::ExtensionProperties>,
) -> Result {
    if !layer.is_null() {
        return Err(Status::ERROR_LAYER_NOT_PRESENT.into());
    }
    let described = offered.into_iter().flat_map(|extension| {
        vk::ExtensionProperties::default().spec_version(extension.version).extension_name(extension.name)
    });
    enumerate(count, list, described.collect())
}

pub fn enable(
    offered: impl IntoIterator<Item = &'static Extension> + Clone,
    names: &[*const c_char],
) -> Result<Vec<&'static Extension>> {
    let find = |name: String| {
        let found = offered.clone().into_iter().find(|extension| extension.name.to_bytes() == name.as_bytes());
        found.ok_or_else(|| Error { status: Status::ERROR_EXTENSION_NOT_PRESENT, ..unsupported(name) })
    };
    names.iter().map(|&name| find(text(name))).collect()
}
