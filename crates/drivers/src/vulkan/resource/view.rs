//! The views through which shaders reach images and the texels of buffers.

use warploom_device::BoundView;
use warploom_device::image::{self, Component, Plane, Swizzle, View};

use super::format;
use super::part::Part;
use crate::vulkan::device::Device;
use crate::vulkan::physical::limits;
use crate::vulkan::prelude::*;

pub struct ImageView {
    pub bound: BoundView,
    /// Its first level in each of the image's aspects. As an attachment it has them all, whichever it names.
    pub attachment: Vec<Part>,
}

impl ImageView {
    pub fn aspect(&self, aspect: vk::ImageAspectFlags) -> Option<Part> {
        self.attachment.iter().copied().find(|part| part.aspect == aspect)
    }
}

object!(ImageView => ImageView);
object!(BufferView => BoundView);

fn swizzle(mapping: vk::ComponentMapping) -> Result<Swizzle> {
    let mut swizzle = Swizzle::RGBA;
    for (component, asked) in swizzle.0.iter_mut().zip([mapping.r, mapping.g, mapping.b, mapping.a]) {
        let [red, green, blue, alpha] = Swizzle::RGBA.0;
        *component =
            choose(&[*component, Component::Zero, Component::One, red, green, blue, alpha], asked.as_raw(), "swizzle")?;
    }
    Ok(swizzle)
}

fn image_view(device: &Device, info: &vk::ImageViewCreateInfo) -> Result<ImageView> {
    use vk::ImageViewType as Type;
    let (whole, range, ty) = (info.image.get()?, &info.subresource_range, info.view_type);
    let mut parts = Vec::new();
    for level in whole.levels(!vk::ImageAspectFlags::empty(), range.base_mip_level, range.level_count)? {
        // Other views of a 3D image take its slices for layers.
        let mut part =
            if ty == Type::TYPE_3D { level } else { level.layers(range.base_array_layer, range.layer_count)? };
        if part.aspect == vk::ImageAspectFlags::COLOR {
            let seen = format::of_images(info.format).filter(|seen| seen.texel_bytes() == part.format.texel_bytes());
            let seen = seen.filter(|seen| seen.block_side() <= part.format.block_side());
            let seen =
                seen.ok_or_else(|| invalid(format!("the image's texels cannot be seen as {:?}", info.format)))?;
            // Each compressed block may be seen as one texel.
            let side = part.format.block_side() / seen.block_side();
            part.plane.extent[..2].iter_mut().for_each(|size| *size = size.div_ceil(side));
            part.format = seen;
        }
        parts.push(part);
    }
    let aspects: Vec<_> = parts.chunk_by(|one, other| one.aspect == other.aspect).collect();
    let levels = aspects.iter().find(|levels| range.aspect_mask.contains(levels[0].aspect));
    let levels = levels.ok_or_else(|| invalid(format!("the image has no aspect {:?}", range.aspect_mask)))?;
    let (cube, layers) = (matches!(ty, Type::CUBE | Type::CUBE_ARRAY), levels[0].layer_count());
    require(!cube || layers.is_multiple_of(6), || format!("{layers} layers are not the faces of cubes"))?;
    let image = image::Image {
        swizzle: swizzle(info.components)?,
        layered: matches!(ty, Type::TYPE_1D_ARRAY | Type::TYPE_2D_ARRAY | Type::CUBE_ARRAY),
        cube,
        samples: whole.samples,
        ..image::Image::new(levels[0].format, levels.iter().map(|part| part.plane).collect())
    };
    let bound = BoundView::new(&device.context, View { image, sampler: None });
    Ok(ImageView { bound, attachment: aspects.iter().map(|levels| levels[0]).collect() })
}

fn buffer_view(device: &Device, info: &vk::BufferViewCreateInfo) -> Result<BoundView> {
    let format = format::colour(info.format).ok_or_else(|| unsupported(format!("a buffer of {:?}", info.format)))?;
    let (address, bytes) = info.buffer.get()?.range(info.offset, info.range)?;
    let (texels, most) = (bytes / u64::from(format.texel_bytes()), limits::texels_in_a_buffer(device.card.chip()));
    // The rest of a buffer may be less than a texel.
    require(texels > 0 || info.range == vk::WHOLE_SIZE, || format!("a buffer's view of {bytes} bytes has no texel"))?;
    require(texels <= most.into(), || format!("a buffer's view has {texels} texels; the limit is {most}"))?;
    let plane = Plane { address, extent: [texels as u32, 1, 1], row_pitch: bytes, slice_pitch: bytes };
    let image = image::Image { buffer: true, ..image::Image::new(format, vec![plane]) };
    Ok(BoundView::new(&device.context, View { image, sampler: None }))
}

commands!(
    fn vkCreateImageView(
        device: vk::Device,
        info: &vk::ImageViewCreateInfo,
        _allocator: Allocator,
        view: Out<vk::ImageView>,
    ) {
        view.create(image_view(&*device.get()?, info)?)
    }

    fn vkDestroyImageView(_device: vk::Device, view: vk::ImageView, _allocator: Allocator) {
        view.destroy()
    }

    fn vkCreateBufferView(
        device: vk::Device,
        info: &vk::BufferViewCreateInfo,
        _allocator: Allocator,
        view: Out<vk::BufferView>,
    ) {
        view.create(buffer_view(&*device.get()?, info)?)
    }

    fn vkDestroyBufferView(_device: vk::Device, view: vk::BufferView, _allocator: Allocator) {
        view.destroy()
    }
);
