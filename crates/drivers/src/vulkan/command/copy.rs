//! Copies between buffers and images, and resolves. Each command has a later twin whose regions can be extended.

use warploom_device::raster::Resolution;
use warploom_device::{Command, Layout, Region, Transfer};

use super::Recording;
use crate::vulkan::pass::targets;
use crate::vulkan::prelude::*;

/// A region in its first form, from the twin that has the same fields.
macro_rules! plain {
    ($type:ident { $($field:ident),* } from $region:expr) => { &vk::$type { $($field: $region.$field),* } };
}

#[derive(Clone, Copy)]
enum Toward {
    Image,
    Buffer,
}

impl Recording {
    pub(super) fn transfer(&self, target: Layout, source: Layout, extent: [u64; 3]) -> Result<Command> {
        let transfer = Transfer::new(self.gpu(), Region::allocated(target), Region::allocated(source), extent)?;
        Ok(Command::Copy(Arc::new(transfer)))
    }

    fn copy_buffer(&mut self, source: vk::Buffer, target: vk::Buffer, region: &vk::BufferCopy) -> Result {
        let (from, bytes) = source.get()?.range(region.src_offset, region.size)?;
        let (to, _) = target.get()?.range(region.dst_offset, bytes)?;
        self.work([self.transfer(Layout::flat(to), Layout::flat(from), [bytes, 1, 1])?])
    }

    fn copy_image(&mut self, source: vk::Image, target: vk::Image, region: &vk::ImageCopy) -> Result {
        let sources = source.get()?.boxes(&region.src_subresource, region.src_offset, region.extent)?;
        let (target, mut extent) = (target.get()?, region.extent);
        let level = target.layers(&region.dst_subresource)?[0];
        let [from, to] = [&sources[0], &level].map(|part| part.format.block_side());
        if from != to {
            // A compressed block is a texel of the other image. Those at a level's edge may reach over it.
            let vk::Offset3D { x, y, .. } = region.dst_offset;
            for (size, start, whole) in
                [(&mut extent.width, x, level.plane.extent[0]), (&mut extent.height, y, level.plane.extent[1])]
            {
                *size = (size.div_ceil(from) * to).min(whole.saturating_sub(start as u32));
            }
        }
        let targets = target.boxes(&region.dst_subresource, region.dst_offset, extent)?;
        let [read, written] = [&sources, &targets].map(|parts| Vec::from_iter(parts.iter().map(|part| part.extent())));
        require(read == written, || format!("{read:?} cannot be copied to {written:?} (bytes, rows, layers)"))?;
        let mut pairs = targets.iter().zip(&sources);
        pairs.try_for_each(|(to, from)| self.work([self.transfer(to.layout(), from.layout(), to.extent())?]))
    }

    fn resolve(&mut self, source: vk::Image, target: vk::Image, region: &vk::ImageResolve) -> Result {
        let sources = source.get()?.boxes(&region.src_subresource, region.src_offset, region.extent)?;
        let targets = target.get()?.boxes(&region.dst_subresource, region.dst_offset, region.extent)?;
        // Sweeps are told of whole levels, and of an area in them.
        let (from, to) =
            (source.get()?.layers(&region.src_subresource)?, target.get()?.layers(&region.dst_subresource)?);
        let layers = sources[0].layer_count();
        require(layers == targets[0].layer_count(), || format!("{layers} layers are resolved into another number"))?;
        let (vk::Offset3D { x, y, .. }, vk::Extent3D { width, height, .. }) = (region.src_offset, region.extent);
        let area = targets::area(vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } });
        let corner = [region.dst_offset.x as u32, region.dst_offset.y as u32];
        let sweeps = (0..layers).map(|layer| targets::resolve(&from[0], &to[0], layer, area, corner, Resolution::Mean));
        self.sweep(sweeps.collect::<Result<_>>()?)
    }

    fn copy_texels(
        &mut self,
        toward: Toward,
        buffer: vk::Buffer,
        image: vk::Image,
        region: &vk::BufferImageCopy,
    ) -> Result {
        let [part] = image.get()?.boxes(&region.image_subresource, region.image_offset, region.image_extent)?[..]
        else {
            return Err(invalid("a copy between a buffer and an image takes one aspect at a time"));
        };
        require(part.samples == 1, || "a multisampled image cannot be copied to or from a buffer".into())?;
        let ([width, height, _], extent) = (part.plane.extent, part.extent());
        let [row_length, rows] = [(region.buffer_row_length, width), (region.buffer_image_height, height)]
            .map(|(given, tight)| if given == 0 { tight } else { given });
        require(row_length >= width && rows >= height, || {
            format!("{width} by {height} texels do not fit the buffer's {row_length} by {rows}")
        })?;
        let [row_length, rows] = [row_length, rows].map(|texels| texels.div_ceil(part.format.block_side()));
        let row_pitch = u64::from(row_length) * u64::from(part.format.texel_bytes());
        let mut in_buffer = Layout { address: 0, row_pitch, slice_pitch: row_pitch.saturating_mul(rows.into()) };
        // One less than the largest, which would ask for the whole buffer.
        (in_buffer.address, _) = buffer.get()?.range(region.buffer_offset, in_buffer.span(extent).min(u64::MAX - 1))?;
        let (target, source) = match toward {
            Toward::Image => (part.layout(), in_buffer),
            Toward::Buffer => (in_buffer, part.layout()),
        };
        self.work([self.transfer(target, source, extent)?])
    }

    fn copy_texels_2(
        &mut self,
        toward: Toward,
        buffer: vk::Buffer,
        image: vk::Image,
        regions: &[vk::BufferImageCopy2],
    ) -> Result {
        regions.iter().try_for_each(|region| {
            let region = plain!(BufferImageCopy {
                buffer_offset, buffer_row_length, buffer_image_height, image_subresource, image_offset, image_extent
            } from region);
            self.copy_texels(toward, buffer, image, region)
        })
    }
}

recorded!(
    fn vkCmdCopyBuffer(
        recording: _,
        source: vk::Buffer,
        target: vk::Buffer,
        count: u32,
        regions: List<vk::BufferCopy>,
    ) {
        for_each(regions, count, |region| recording.copy_buffer(source, target, region))
    }

    fn vkCmdCopyBuffer2(recording: _, info: &vk::CopyBufferInfo2) {
        list!(info.p_regions, region_count)?.iter().try_for_each(|region| {
            let region = plain!(BufferCopy { src_offset, dst_offset, size } from region);
            recording.copy_buffer(info.src_buffer, info.dst_buffer, region)
        })
    }

    fn vkCmdCopyImage(
        recording: _,
        source: vk::Image,
        _source_layout: i32,
        target: vk::Image,
        _target_layout: i32,
        count: u32,
        regions: List<vk::ImageCopy>,
    ) {
        for_each(regions, count, |region| recording.copy_image(source, target, region))
    }

    fn vkCmdCopyImage2(recording: _, info: &vk::CopyImageInfo2) {
        list!(info.p_regions, region_count)?.iter().try_for_each(|region| {
            let region =
                plain!(ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent } from region);
            recording.copy_image(info.src_image, info.dst_image, region)
        })
    }

    fn vkCmdResolveImage(
        recording: _,
        source: vk::Image,
        _source_layout: i32,
        target: vk::Image,
        _target_layout: i32,
        count: u32,
        regions: List<vk::ImageResolve>,
    ) {
        for_each(regions, count, |region| recording.resolve(source, target, region))
    }

    fn vkCmdResolveImage2(recording: _, info: &vk::ResolveImageInfo2) {
        list!(info.p_regions, region_count)?.iter().try_for_each(|region| {
            let region =
                plain!(ImageResolve { src_subresource, src_offset, dst_subresource, dst_offset, extent } from region);
            recording.resolve(info.src_image, info.dst_image, region)
        })
    }

    fn vkCmdCopyBufferToImage(
        recording: _,
        buffer: vk::Buffer,
        image: vk::Image,
        _layout: i32,
        count: u32,
        regions: List<vk::BufferImageCopy>,
    ) {
        for_each(regions, count, |region| recording.copy_texels(Toward::Image, buffer, image, region))
    }

    fn vkCmdCopyBufferToImage2(recording: _, info: &vk::CopyBufferToImageInfo2) {
        recording.copy_texels_2(Toward::Image, info.src_buffer, info.dst_image, list!(info.p_regions, region_count)?)
    }

    fn vkCmdCopyImageToBuffer(
        recording: _,
        image: vk::Image,
        _layout: i32,
        buffer: vk::Buffer,
        count: u32,
        regions: List<vk::BufferImageCopy>,
    ) {
        for_each(regions, count, |region| recording.copy_texels(Toward::Buffer, buffer, image, region))
    }

    fn vkCmdCopyImageToBuffer2(recording: _, info: &vk::CopyImageToBufferInfo2) {
        recording.copy_texels_2(Toward::Buffer, info.dst_buffer, info.src_image, list!(info.p_regions, region_count)?)
    }
);
