//! Images. With either tiling their texels lie in rows: each aspect's levels in turn, and each level's layers.

use std::ops::Range;

use warploom_device::image::{Format, Plane};

use super::format;
use super::memory::{self, Placement};
use super::part::Part;
use crate::vulkan::physical::{Card, formats};
use crate::vulkan::prelude::*;

/// Each level starts on a line of the caches.
const LEVEL_ALIGNMENT: u64 = 128;

pub struct Image {
    pub is_3d: bool,
    pub samples: u32,
    aspects: Vec<Aspect>,
    pub bytes: u64,
    pub placement: Placement,
}

object!(Image => Image);

struct Aspect {
    mask: vk::ImageAspectFlags,
    format: Format,
    /// Their addresses count from the image's start.
    levels: Vec<Plane>,
}

impl Image {
    pub fn new(card: &Card, info: &vk::ImageCreateInfo) -> Result<Self> {
        let &vk::ImageCreateInfo { format, image_type: ty, tiling, usage, flags, mip_levels, array_layers, .. } = info;
        let asked = vk::PhysicalDeviceImageFormatInfo2 { format, ty, tiling, usage, flags, ..Default::default() };
        let samples = info.samples.as_raw();
        let has_samples = |limits: &vk::ImageFormatProperties| {
            samples.is_power_of_two() && limits.sample_counts.contains(info.samples)
        };
        let Some(limits) = formats::image_limits(card, &asked).filter(has_samples) else {
            let what = format!("an image of {format:?} with {samples} samples for {usage:?} ({flags:?})");
            return Err(Error { status: Status::ERROR_FORMAT_NOT_SUPPORTED, ..unsupported(what) });
        };
        let (vk::Extent3D { width, height, depth }, most) = (info.extent, limits.max_extent);
        let most_levels = if samples > 1 { 1 } else { width.max(height).max(depth).max(1).ilog2() + 1 };
        let sizes = [width, height, depth, array_layers, mip_levels];
        let most = [most.width, most.height, most.depth, limits.max_array_layers, most_levels];
        require(sizes.iter().zip(most).all(|(size, most)| (1..=most).contains(size)), || {
            format!("an image's width, height, depth, layers and levels of {sizes:?} are 0 or over {most:?}")
        })?;
        let mut bytes = 0u64;
        let mut plane = |format: Format, level: u32| {
            let [width, height, depth] = [width, height, depth].map(|size| (size >> level).max(1));
            let [columns, rows] = [width, height].map(|size| size.div_ceil(format.block_side()));
            let row_pitch = u64::from(columns) * u64::from(format.texel_bytes());
            let (slice_pitch, address) = (row_pitch * u64::from(rows), bytes.next_multiple_of(LEVEL_ALIGNMENT));
            let slices = depth * array_layers * samples;
            bytes = address + slice_pitch * u64::from(slices);
            Plane { address, extent: [width, height, slices], row_pitch, slice_pitch }
        };
        let aspect = |(mask, format)| Aspect {
            mask,
            format,
            levels: (0..mip_levels).map(|level| plane(format, level)).collect(),
        };
        let aspects = format::aspects(format).into_iter().map(aspect).collect();
        Ok(Self { is_3d: ty == vk::ImageType::TYPE_3D, samples, aspects, bytes, placement: Placement::default() })
    }

    /// Whole levels at their offsets: those of the first aspect in the mask, and then of the second.
    fn unplaced(&self, mask: vk::ImageAspectFlags, levels: Range<u32>) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for aspect in self.aspects.iter().filter(|aspect| mask.intersects(aspect.mask)) {
            let planes = aspect.levels.get(levels.start as usize..levels.end as usize).unwrap_or_default();
            parts.extend(planes.iter().map(|&plane| Part {
                aspect: aspect.mask,
                format: aspect.format,
                plane,
                samples: self.samples,
            }));
        }
        require(!parts.is_empty(), || format!("the image has no levels {levels:?} of the aspect {mask:?}"))?;
        Ok(parts)
    }

    /// The count may be `VK_REMAINING_MIP_LEVELS`.
    pub fn levels(&self, mask: vk::ImageAspectFlags, first: u32, count: u32) -> Result<Vec<Part>> {
        let all = self.aspects[0].levels.len() as u32;
        let end = if count == vk::REMAINING_MIP_LEVELS { all } else { first.saturating_add(count) };
        let (start, mut parts) = (self.placement.address("image")?, self.unplaced(mask, first..end)?);
        parts.iter_mut().for_each(|part| part.plane.address += start);
        Ok(parts)
    }

    /// The one layer of a 3D image is all of its slices.
    pub fn parts(&self, range: &vk::ImageSubresourceRange) -> Result<Vec<Part>> {
        let levels = self.levels(range.aspect_mask, range.base_mip_level, range.level_count)?.into_iter();
        levels
            .map(|part| if self.is_3d { Ok(part) } else { part.layers(range.base_array_layer, range.layer_count) })
            .collect()
    }

    /// Some layers of one level, for each aspect in the mask.
    pub fn layers(&self, layers: &vk::ImageSubresourceLayers) -> Result<Vec<Part>> {
        let &vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer, layer_count } = layers;
        self.parts(&vk::ImageSubresourceRange {
            aspect_mask,
            base_mip_level: mip_level,
            level_count: 1,
            base_array_layer,
            layer_count,
        })
    }

    /// The same, cut to a box. Only a 3D image heeds its third axis.
    pub fn boxes(
        &self,
        layers: &vk::ImageSubresourceLayers,
        at: vk::Offset3D,
        size: vk::Extent3D,
    ) -> Result<Vec<Part>> {
        let cut = |part: Part| {
            let (z, depth) = if self.is_3d { (at.z, size.depth) } else { (0, part.plane.extent[2]) };
            part.cut([at.x, at.y, z].map(i64::from), [size.width, size.height, depth])
        };
        self.layers(layers)?.into_iter().map(cut).collect()
    }
}

fn bind(device: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) -> Result {
    let image = image.get()?;
    memory::count_as_written(device.get()?.gpu(), image.placement.bind(memory, offset, image.bytes)?);
    Ok(())
}

/// No image is sparse.
fn no_sparse_requirements(count: Out<u32>) -> Result {
    count.set(0);
    Ok(())
}

commands!(
    fn vkCreateImage(device: vk::Device, info: &vk::ImageCreateInfo, _allocator: Allocator, image: Out<vk::Image>) {
        image.create(Image::new(&device.get()?.card, info)?)
    }

    fn vkDestroyImage(_device: vk::Device, image: vk::Image, _allocator: Allocator) {
        image.destroy()
    }

    fn vkGetImageSubresourceLayout(
        _device: vk::Device,
        image: vk::Image,
        which: &vk::ImageSubresource,
        answer: Out<vk::SubresourceLayout>,
    ) {
        let image = image.get()?;
        let level = image.unplaced(which.aspect_mask, which.mip_level..which.mip_level.saturating_add(1))?[0];
        let Plane { address, extent, row_pitch, slice_pitch } =
            if image.is_3d { level } else { level.layers(which.array_layer, 1)? }.plane;
        let (offset, size) = (address, slice_pitch * u64::from(extent[2]));
        answer.set(vk::SubresourceLayout {
            offset,
            size,
            row_pitch,
            array_pitch: slice_pitch,
            depth_pitch: slice_pitch,
        });
        Ok(())
    }

    fn vkGetImageMemoryRequirements(_device: vk::Device, image: vk::Image, answer: Out<vk::MemoryRequirements>) {
        image.get().map(|image| answer.set(memory::requirements(image.bytes)))
    }

    fn vkGetImageMemoryRequirements2(
        _device: vk::Device,
        info: &vk::ImageMemoryRequirementsInfo2,
        answer: &mut vk::MemoryRequirements2,
    ) {
        memory::answer_requirements(answer, info.image.get()?.bytes)
    }

    fn vkGetDeviceImageMemoryRequirements(
        device: vk::Device,
        info: &vk::DeviceImageMemoryRequirements,
        answer: &mut vk::MemoryRequirements2,
    ) {
        memory::answer_requirements(answer, Image::new(&device.get()?.card, pointee!(info.p_create_info)?)?.bytes)
    }

    fn vkGetImageSparseMemoryRequirements(_device: vk::Device, _image: vk::Image, count: Out<u32>) {
        no_sparse_requirements(count)
    }

    fn vkGetImageSparseMemoryRequirements2(_device: vk::Device, _info: *const c_void, count: Out<u32>) {
        no_sparse_requirements(count)
    }

    fn vkGetDeviceImageSparseMemoryRequirements(_device: vk::Device, _info: *const c_void, count: Out<u32>) {
        no_sparse_requirements(count)
    }

    fn vkBindImageMemory(device: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) {
        bind(device, image, memory, offset)
    }

    fn vkBindImageMemory2(device: vk::Device, count: u32, infos: List<vk::BindImageMemoryInfo>) {
        for_each(infos, count, |info| {
            let shared: vk::BindImageMemorySwapchainInfoKHR = info.extension().copied().unwrap_or_default();
            let Some(chain) = shared.swapchain.get_if_any()? else {
                return bind(device, info.image, info.memory, info.memory_offset);
            };
            let image = info.image.get()?;
            image.placement.place_in(&chain.image(shared.image_index)?.1, 0, image.bytes).map(drop)
        })
    }
);
