//! The two ways to describe new descriptors: lists of writes, and templates.

use vk::DescriptorType as Type;

use super::set::{Set, Source};
use crate::vulkan::prelude::*;

pub struct Template {
    entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    /// For pushed descriptors.
    pub bind_point: vk::PipelineBindPoint,
}

object!(DescriptorUpdateTemplate => Template);

impl Template {
    /// `data` is the program's, laid out as it said that it would be.
    pub fn apply(&self, set: &Set, data: &List<u8>) -> Result {
        require(!data.is_null(), || "`data` is null".into())?;
        self.entries.iter().try_for_each(|entry| {
            let start = data.raw().wrapping_add(entry.offset);
            // SAFETY: the program vouches for its data.
            let source = unsafe { Source::new(entry.descriptor_type, start, entry.stride) };
            set.write(entry.dst_binding, entry.dst_array_element, entry.descriptor_count, source)
        })
    }
}

pub fn apply(set: &Set, write: &vk::WriteDescriptorSet) -> Result {
    fn listed<T>(start: *const T) -> (*const u8, usize) {
        (start.cast(), size_of::<T>())
    }
    let (start, stride) = match write.descriptor_type {
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => listed(write.p_texel_buffer_view),
        Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER | Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC => {
            listed(write.p_buffer_info)
        }
        Type::INLINE_UNIFORM_BLOCK => {
            let block = write.extension::<vk::WriteDescriptorSetInlineUniformBlock>();
            let block = block.filter(|block| block.data_size == write.descriptor_count);
            listed(block.ok_or_else(|| invalid("an inline block comes with no data of its size"))?.p_data.cast::<u8>())
        }
        _ => listed(write.p_image_info),
    };
    // SAFETY: the program vouches for the list that goes with the type.
    let source = unsafe { Source::new(write.descriptor_type, start, stride) };
    set.write(write.dst_binding, write.dst_array_element, write.descriptor_count, source)
}

commands!(
    fn vkUpdateDescriptorSets(
        _device: vk::Device,
        write_count: u32,
        writes: List<vk::WriteDescriptorSet>,
        copy_count: u32,
        copies: List<vk::CopyDescriptorSet>,
    ) {
        for_each(writes, write_count, |write| apply(&*write.dst_set.get()?, write))?;
        for_each(copies, copy_count, Set::copy)
    }

    fn vkCreateDescriptorUpdateTemplate(
        _device: vk::Device,
        info: &vk::DescriptorUpdateTemplateCreateInfo,
        _allocator: Allocator,
        template: Out<vk::DescriptorUpdateTemplate>,
    ) {
        let entries = list!(info.p_descriptor_update_entries, descriptor_update_entry_count)?.to_vec();
        template.create(Template { entries, bind_point: info.pipeline_bind_point })
    }

    fn vkDestroyDescriptorUpdateTemplate(
        _device: vk::Device,
        template: vk::DescriptorUpdateTemplate,
        _allocator: Allocator,
    ) {
        template.destroy()
    }

    fn vkUpdateDescriptorSetWithTemplate(
        _device: vk::Device,
        set: vk::DescriptorSet,
        template: vk::DescriptorUpdateTemplate,
        data: List<u8>,
    ) {
        template.get()?.apply(&*set.get()?, &data)
    }
);
