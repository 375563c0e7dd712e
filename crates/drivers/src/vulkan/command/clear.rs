//! Commands that write given values: fills, updates and clears.

use warploom_device::{Command, Fill, Layout, Transfer};

use super::Recording;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::part::Part;

impl Recording {
    fn clear(&mut self, part: Part, value: vk::ClearValue) -> Result {
        let encoded = part.writable()?.encode(value).to_le_bytes();
        let texel = &encoded[..part.format.texel_bytes() as usize];
        let (layout, extent @ [row_bytes, rows, slices]) = (part.layout(), part.extent());
        let element = &texel[..texel.len().min(4)];
        let has_even_rows = slices == 1 || layout.slice_pitch == layout.row_pitch * rows;
        if has_even_rows && texel.chunks(4).all(|word| word == element) {
            let fill = Fill::new(self.gpu(), layout, [row_bytes / element.len() as u64, rows * slices], element)?;
            return self.work([Command::Fill(fill)]);
        }
        // The first row comes from the host, and the others from that.
        let row = Transfer::of_bytes(self.gpu(), layout.address, texel.repeat(part.plane.extent[0] as usize))?;
        self.work([Command::Copy(Arc::new(row)), self.transfer(layout, Layout::flat(layout.address), extent)?])
    }

    fn clear_image(&mut self, image: vk::Image, value: vk::ClearValue, ranges: &[vk::ImageSubresourceRange]) -> Result {
        let image = image.get()?;
        ranges.iter().try_for_each(|range| image.parts(range)?.into_iter().try_for_each(|part| self.clear(part, value)))
    }
}

recorded!(
    fn vkCmdFillBuffer(recording: _, buffer: vk::Buffer, offset: u64, size: u64, word: u32) {
        let (address, bytes) = buffer.get()?.range(offset, size)?;
        require(size == vk::WHOLE_SIZE || size.is_multiple_of(4), || format!("{size} bytes are not whole words"))?;
        let fill = Fill::new(recording.gpu(), Layout::flat(address), [bytes / 4, 1], &word.to_le_bytes())?;
        recording.work([Command::Fill(fill)])
    }

    fn vkCmdUpdateBuffer(recording: _, buffer: vk::Buffer, offset: u64, size: u64, data: List<u8>) {
        let (address, _) = buffer.get()?.range(offset, size)?;
        let transfer = Transfer::of_bytes(recording.gpu(), address, data.items(size as usize)?.to_vec())?;
        recording.work([Command::Copy(Arc::new(transfer))])
    }

    fn vkCmdClearColorImage(
        recording: _,
        image: vk::Image,
        _layout: i32,
        color: &vk::ClearColorValue,
        count: u32,
        ranges: List<vk::ImageSubresourceRange>,
    ) {
        recording.clear_image(image, vk::ClearValue { color: *color }, ranges.items(count as usize)?)
    }

    fn vkCmdClearDepthStencilImage(
        recording: _,
        image: vk::Image,
        _layout: i32,
        value: &vk::ClearDepthStencilValue,
        count: u32,
        ranges: List<vk::ImageSubresourceRange>,
    ) {
        let color = vk::ClearColorValue { uint32: [value.depth.to_bits(), value.stencil, 0, 0] };
        recording.clear_image(image, vk::ClearValue { color }, ranges.items(count as usize)?)
    }
);
