//! What can be done with each format, and how large its images may be.

use vk::FormatFeatureFlags2 as Can;
use warploom_chip::Feature;
use warploom_device::image::ChannelKind;

use super::{Card, limits};
use crate::vulkan::prelude::*;
use crate::vulkan::resource::format;

/// With images of either tiling, which lie alike, and with buffers.
fn features(card: &Card, format: vk::Format) -> (Can, Can) {
    let when = |condition, features| if condition { features } else { Can::empty() };
    let of_vertices = when(format::of_vertices(format).is_some(), Can::VERTEX_BUFFER);
    let Some(&(aspect, texel)) = format::aspects(format).first() else { return (Can::empty(), of_vertices) };
    if texel.compression.is_some() {
        let sampled = Can::SAMPLED_IMAGE | Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::BLIT_SRC;
        return (sampled | Can::TRANSFER_SRC | Can::TRANSFER_DST, Can::empty());
    }
    let is_colour = aspect == vk::ImageAspectFlags::COLOR;
    let is_stored = is_colour && !matches!(texel.kind, ChannelKind::Srgb | ChannelKind::SharedExponent);
    let has_atomics = matches!(format, vk::Format::R32_UINT | vk::Format::R32_SINT | vk::Format::R32_SFLOAT)
        && card.chip().has(Feature::GlobalAtomics);
    let unformatted = Can::STORAGE_READ_WITHOUT_FORMAT | Can::STORAGE_WRITE_WITHOUT_FORMAT;
    let attachment = if is_colour { Can::COLOR_ATTACHMENT } else { Can::DEPTH_STENCIL_ATTACHMENT };
    let of_images = Can::SAMPLED_IMAGE
        | Can::TRANSFER_SRC
        | Can::TRANSFER_DST
        | when(texel.is_float(), Can::SAMPLED_IMAGE_FILTER_LINEAR)
        | when(aspect == vk::ImageAspectFlags::DEPTH, Can::SAMPLED_IMAGE_DEPTH_COMPARISON)
        | when(is_stored, Can::STORAGE_IMAGE | unformatted)
        | when(has_atomics, Can::STORAGE_IMAGE_ATOMIC)
        | Can::BLIT_SRC
        | Can::BLIT_DST
        | when(is_colour && texel.is_float(), Can::COLOR_ATTACHMENT_BLEND)
        | attachment;
    let of_buffers = of_vertices
        | when(is_colour, Can::UNIFORM_TEXEL_BUFFER)
        | when(is_stored, Can::STORAGE_TEXEL_BUFFER | unformatted)
        | when(has_atomics, Can::STORAGE_TEXEL_BUFFER_ATOMIC);
    // As on a card, texels of three equal channels are only fetched from buffers.
    if texel.texel_bytes().is_power_of_two() {
        (of_images, of_buffers)
    } else {
        (Can::empty(), of_vertices | Can::UNIFORM_TEXEL_BUFFER)
    }
}

fn original(card: &Card, format: vk::Format) -> vk::FormatProperties {
    let (of_images, of_buffers) = features(card, format);
    let [images, buffer_features] =
        [of_images, of_buffers].map(|flags| vk::FormatFeatureFlags::from_raw(flags.as_raw() as u32 & i32::MAX as u32));
    vk::FormatProperties { linear_tiling_features: images, optimal_tiling_features: images, buffer_features }
}

/// `None` if there can be no such image.
pub fn image_limits(card: &Card, info: &vk::PhysicalDeviceImageFormatInfo2) -> Option<vk::ImageFormatProperties> {
    use vk::{ImageCreateFlags as Flag, ImageUsageFlags as Use};
    let (can, _) = features(card, info.format);
    let attachment = Can::COLOR_ATTACHMENT | Can::DEPTH_STENCIL_ATTACHMENT;
    let needs = [
        (Use::STORAGE, Can::STORAGE_IMAGE),
        (Use::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
        (Use::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
        (Use::INPUT_ATTACHMENT, attachment),
    ];
    let is_usable = info.flags.contains(Flag::EXTENDED_USAGE)
        || needs.into_iter().all(|(usage, needed)| !info.usage.contains(usage) || can.intersects(needed));
    let known = Flag::MUTABLE_FORMAT
        | Flag::CUBE_COMPATIBLE
        | Flag::ALIAS
        | Flag::BLOCK_TEXEL_VIEW_COMPATIBLE
        | Flag::TYPE_2D_ARRAY_COMPATIBLE
        | Flag::EXTENDED_USAGE;
    let is_shared =
        info.extension().is_some_and(|it: &vk::PhysicalDeviceExternalImageFormatInfo| !it.handle_type.is_empty());
    let limits = limits::of(card.chip());
    let (side, layers) = (limits.max_image_dimension2_d, limits.max_image_array_layers);
    let ([width, height, depth], max_array_layers) = match info.ty {
        _ if can.is_empty() || !is_usable || !known.contains(info.flags) || is_shared => return None,
        vk::ImageType::TYPE_1D => ([limits.max_image_dimension1_d, 1, 1], layers),
        vk::ImageType::TYPE_2D => ([side, side, 1], layers),
        vk::ImageType::TYPE_3D => ([limits.max_image_dimension3_d; 3], 1),
        _ => return None,
    };
    let has_samples = info.ty == vk::ImageType::TYPE_2D
        && info.tiling == vk::ImageTiling::OPTIMAL
        && can.intersects(attachment)
        && !info.flags.contains(Flag::CUBE_COMPATIBLE);
    Some(vk::ImageFormatProperties {
        max_extent: vk::Extent3D { width, height, depth },
        max_mip_levels: width.max(1).ilog2() + 1,
        max_array_layers,
        sample_counts: if has_samples { limits::SAMPLE_COUNTS } else { vk::SampleCountFlags::TYPE_1 },
        max_resource_size: card.chip().memory.global_bytes.max(1 << 31),
    })
}

fn answer_limits(
    card: vk::PhysicalDevice,
    info: &vk::PhysicalDeviceImageFormatInfo2,
    give: impl FnOnce(vk::ImageFormatProperties),
) -> Result {
    let limits = image_limits(&*card.get()?, info);
    give(limits.unwrap_or_default());
    limits.map(drop).ok_or(Status::ERROR_FORMAT_NOT_SUPPORTED.into())
}

commands!(
    fn vkGetPhysicalDeviceFormatProperties(
        card: vk::PhysicalDevice,
        format: vk::Format,
        answer: Out<vk::FormatProperties>,
    ) {
        card.get().map(|card| answer.set(original(&card, format)))
    }

    fn vkGetPhysicalDeviceFormatProperties2(
        card: vk::PhysicalDevice,
        format: vk::Format,
        answer: &mut vk::FormatProperties2,
    ) {
        let card = card.get()?;
        let (of_images, of_buffers) = features(&card, format);
        answer.format_properties = original(&card, format);
        let tiled = vk::FormatProperties3::default().linear_tiling_features(of_images);
        answer.answer(tiled.optimal_tiling_features(of_images).buffer_features(of_buffers));
        Ok(())
    }

    fn vkGetPhysicalDeviceImageFormatProperties(
        card: vk::PhysicalDevice,
        format: vk::Format,
        ty: vk::ImageType,
        tiling: vk::ImageTiling,
        usage: vk::ImageUsageFlags,
        flags: vk::ImageCreateFlags,
        answer: Out<vk::ImageFormatProperties>,
    ) {
        let info = vk::PhysicalDeviceImageFormatInfo2 { format, ty, tiling, usage, flags, ..Default::default() };
        answer_limits(card, &info, |limits| answer.set(limits))
    }

    fn vkGetPhysicalDeviceImageFormatProperties2(
        card: vk::PhysicalDevice,
        info: &vk::PhysicalDeviceImageFormatInfo2,
        answer: &mut vk::ImageFormatProperties2,
    ) {
        answer.answer(vk::ExternalImageFormatProperties::default());
        answer_limits(card, info, |limits| answer.image_format_properties = limits)
    }

    /// No image can be sparse.
    fn vkGetPhysicalDeviceSparseImageFormatProperties(
        _card: vk::PhysicalDevice,
        _format: vk::Format,
        _type: vk::ImageType,
        _samples: u32,
        _usage: vk::ImageUsageFlags,
        _tiling: vk::ImageTiling,
        count: Out<u32>,
        list: OutList<vk::SparseImageFormatProperties>,
    ) {
        enumerate(count, list, Vec::new())
    }

    fn vkGetPhysicalDeviceSparseImageFormatProperties2(
        _card: vk::PhysicalDevice,
        _info: &vk::PhysicalDeviceSparseImageFormatInfo2,
        count: Out<u32>,
        list: OutList<vk::SparseImageFormatProperties2>,
    ) {
        enumerate(count, list, Vec::new())
    }
);
