//! The layouts of descriptor sets and of pipelines.

use std::ops::Range;

use vk::DescriptorType as Type;
use warploom_device::BoundView;

use crate::vulkan::physical::limits::{DESCRIPTOR_SETS, INLINE_BLOCK_BYTES};
use crate::vulkan::prelude::*;

/// A set may be larger than any one shader can use, up to this.
const MOST_DESCRIPTORS: u64 = 1 << 20;

pub struct SetLayout {
    /// By binding. None is empty.
    pub slots: Vec<Slot>,
    pub descriptors: usize,
    pub dynamic_offsets: usize,
}

object!(DescriptorSetLayout => SetLayout);

pub struct Slot {
    pub binding: u32,
    pub ty: Type,
    /// An inline block's are its bytes.
    pub elements: u32,
    /// The place of its first descriptor in the set, and of its first dynamic offset.
    pub first: usize,
    pub first_offset: usize,
    pub immutable_samplers: Vec<Arc<BoundView>>,
}

impl Slot {
    pub fn is_inline(&self) -> bool {
        self.ty == Type::INLINE_UNIFORM_BLOCK
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self.ty, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.ty, Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER) || self.is_dynamic() || self.is_inline()
    }

    pub fn descriptors(&self) -> usize {
        if self.is_inline() { 1 } else { self.elements as usize }
    }
}

pub struct PipelineLayout {
    sets: Vec<Option<Arc<SetLayout>>>,
}

object!(PipelineLayout => PipelineLayout);

impl PipelineLayout {
    pub fn set(&self, number: u32) -> Result<&Arc<SetLayout>> {
        let set = self.sets.get(number as usize).and_then(Option::as_ref);
        set.ok_or_else(|| invalid(format!("the pipeline's layout has no set {number}")))
    }
}

impl SetLayout {
    fn new(info: &vk::DescriptorSetLayoutCreateInfo) -> Result<Self> {
        let mut bindings: Vec<_> =
            list!(info.p_bindings, binding_count)?.iter().filter(|it| it.descriptor_count > 0).collect();
        bindings.sort_by_key(|binding| binding.binding);
        if let Some(chained) = info.extension::<vk::DescriptorSetLayoutBindingFlagsCreateInfo>()
            && let Some(flags) = list!(chained.p_binding_flags, binding_count)?.iter().find(|flags| !flags.is_empty())
        {
            return Err(unsupported(format!("a binding with the flags {flags:?}")));
        }
        let mut layout = Self { slots: Vec::new(), descriptors: 0, dynamic_offsets: 0 };
        bindings.into_iter().try_for_each(|binding| layout.add(binding))?;
        Ok(layout)
    }

    fn add(&mut self, described: &vk::DescriptorSetLayoutBinding) -> Result {
        let &vk::DescriptorSetLayoutBinding { binding, descriptor_type: ty, descriptor_count: elements, .. } =
            described;
        require(self.slots.last().is_none_or(|last| last.binding != binding), || {
            format!("binding {binding} comes twice")
        })?;
        let most = match ty {
            Type::INLINE_UNIFORM_BLOCK => INLINE_BLOCK_BYTES.into(),
            _ if (Type::SAMPLER..=Type::INPUT_ATTACHMENT).contains(&ty) => {
                MOST_DESCRIPTORS.saturating_sub(self.descriptors as u64)
            }
            _ => return Err(unsupported(format!("a descriptor of type {ty:?}"))),
        };
        require(u64::from(elements) <= most, || {
            format!("binding {binding} has {elements} elements; the limit is {most}")
        })?;
        let has_samplers =
            matches!(ty, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) && !described.p_immutable_samplers.is_null();
        let samplers = if has_samplers { list!(described.p_immutable_samplers, descriptor_count)? } else { &[] };
        let immutable_samplers = samplers.iter().map(|sampler| sampler.get()).collect::<Result<_>>()?;
        let slot = Slot {
            binding,
            ty,
            elements,
            first: self.descriptors,
            first_offset: self.dynamic_offsets,
            immutable_samplers,
        };
        self.descriptors += slot.descriptors();
        self.dynamic_offsets += if slot.is_dynamic() { slot.descriptors() } else { 0 };
        self.slots.push(slot);
        Ok(())
    }

    /// Whether the two were defined alike.
    pub fn is_like(&self, other: &Self) -> bool {
        let outline = |slot: &Slot| {
            (slot.binding, slot.ty, slot.elements, Vec::from_iter(slot.immutable_samplers.iter().map(Arc::as_ptr)))
        };
        self.slots.iter().map(outline).eq(other.slots.iter().map(outline))
    }

    pub fn slot(&self, binding: u32) -> Option<&Slot> {
        self.slots.binary_search_by_key(&binding, |slot| slot.binding).ok().map(|index| &self.slots[index])
    }

    /// The elements that an update reaches. What is left over at a binding's end goes on into the next.
    pub fn runs(&self, binding: u32, element: u32, count: u32) -> Result<Vec<(&Slot, Range<u32>)>> {
        require(count == 0 || self.slot(binding).is_some(), || format!("the set has no binding {binding}"))?;
        let (mut skipped, mut left, mut runs) = (element, count, Vec::new());
        for slot in self.slots.iter().skip_while(|slot| slot.binding < binding) {
            let start = skipped.min(slot.elements);
            let taken = left.min(slot.elements - start);
            (skipped, left) = (skipped - start, left - taken);
            runs.extend((taken > 0).then_some((slot, start..start + taken)));
            if left == 0 {
                break;
            }
        }
        require(left == 0, || format!("{count} elements from {element} of binding {binding} run past the set's end"))?;
        Ok(runs)
    }
}

commands!(
    fn vkCreateDescriptorSetLayout(
        _device: vk::Device,
        info: &vk::DescriptorSetLayoutCreateInfo,
        _allocator: Allocator,
        layout: Out<vk::DescriptorSetLayout>,
    ) {
        layout.create(SetLayout::new(info)?)
    }

    fn vkDestroyDescriptorSetLayout(_device: vk::Device, layout: vk::DescriptorSetLayout, _allocator: Allocator) {
        layout.destroy()
    }

    fn vkGetDescriptorSetLayoutSupport(
        _device: vk::Device,
        info: &vk::DescriptorSetLayoutCreateInfo,
        answer: &mut vk::DescriptorSetLayoutSupport,
    ) {
        answer.supported = SetLayout::new(info).is_ok().into();
        answer.answer(vk::DescriptorSetVariableDescriptorCountLayoutSupport::default());
        Ok(())
    }

    fn vkCreatePipelineLayout(
        _device: vk::Device,
        info: &vk::PipelineLayoutCreateInfo,
        _allocator: Allocator,
        layout: Out<vk::PipelineLayout>,
    ) {
        let count = info.set_layout_count;
        require(count <= DESCRIPTOR_SETS, || format!("{count} descriptor sets; the limit is {DESCRIPTOR_SETS}"))?;
        let sets = list!(info.p_set_layouts, set_layout_count)?.iter().map(|set| set.get_if_any());
        layout.create(PipelineLayout { sets: sets.collect::<Result<_>>()? })
    }

    fn vkDestroyPipelineLayout(_device: vk::Device, layout: vk::PipelineLayout, _allocator: Allocator) {
        layout.destroy()
    }
);
