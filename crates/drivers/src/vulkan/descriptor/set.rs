//! A set's descriptors, in the form that kernels take them.

use vk::DescriptorType as Type;
use warploom_device::memory::Kind as Place;
use warploom_device::{Buffer, Device as Gpu};
use warploom_spirv::BUFFER_ALIGNMENT;

use super::layout::{SetLayout, Slot};
use crate::vulkan::prelude::*;
use crate::vulkan::resource::memory;

/// It keeps nothing alive: a kernel that uses a destroyed view or freed memory faults.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    /// A buffer's address, or an image's handle.
    pub target: u64,
    pub range: u64,
    /// How far a dynamic offset may move it.
    pub room: u64,
}

pub struct Set {
    pub layout: Arc<SetLayout>,
    /// `None` until it is written.
    pub descriptors: Mutex<Vec<Option<Descriptor>>>,
    gpu: Gpu,
    _inline_blocks: Vec<Buffer>,
}

object!(DescriptorSet => Set);

/// The descriptions of some descriptors in the program's memory.
#[derive(Clone, Copy)]
pub struct Source {
    ty: Type,
    start: *const u8,
    stride: usize,
}

impl Source {
    /// # Safety
    /// A pointer that is not null has as many descriptions of that type as are written, `stride` bytes apart.
    pub unsafe fn new(ty: Type, start: *const u8, stride: usize) -> Self {
        Self { ty, start, stride: if ty == Type::INLINE_UNIFORM_BLOCK { 1 } else { stride } }
    }

    fn take<T>(&mut self) -> T {
        // SAFETY: `new` was promised this many, and `Set::write` has refused a null pointer.
        let description = unsafe { self.start.cast::<T>().read_unaligned() };
        self.start = self.start.wrapping_add(self.stride);
        description
    }

    fn next(&mut self, slot: &Slot, element: u32) -> Result<Descriptor> {
        let target = match slot.ty {
            _ if slot.is_buffer() => return buffer(self.take()),
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => self.take::<vk::BufferView>().get()?.handle(),
            ty => {
                let vk::DescriptorImageInfo { sampler, image_view, .. } = self.take();
                let sampler = match slot.immutable_samplers.get(element as usize) {
                    Some(immutable) => immutable.handle(),
                    None if matches!(ty, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) => sampler.get()?.handle(),
                    None => 0,
                };
                sampler | if ty == Type::SAMPLER { 0 } else { image_view.get()?.bound.handle() }
            }
        };
        Ok(Descriptor { target, ..Descriptor::default() })
    }
}

fn buffer(vk::DescriptorBufferInfo { buffer, offset, range }: vk::DescriptorBufferInfo) -> Result<Descriptor> {
    let buffer = buffer.get()?;
    let (target, range) = buffer.range(offset, range)?;
    check_offset(offset)?;
    Ok(Descriptor { target, range, room: buffer.size - offset - range })
}

pub fn check_offset(offset: u64) -> Result {
    require(offset.is_multiple_of(BUFFER_ALIGNMENT), || {
        format!("a buffer's offset of {offset} is not a multiple of {BUFFER_ALIGNMENT}")
    })
}

impl Set {
    pub fn new(gpu: &Gpu, layout: Arc<SetLayout>) -> Result<Self> {
        let (mut descriptors, mut inline_blocks) = (vec![None; layout.descriptors], Vec::new());
        for slot in &layout.slots {
            if slot.is_inline() {
                let block = Buffer::new(gpu, slot.elements.into(), Place::Device)?;
                memory::count_as_written(gpu, block.address());
                descriptors[slot.first] = Some(Descriptor { target: block.address(), range: block.size(), room: 0 });
                inline_blocks.push(block);
            } else if slot.ty == Type::SAMPLER {
                for (descriptor, sampler) in descriptors[slot.first..].iter_mut().zip(&slot.immutable_samplers) {
                    *descriptor = Some(Descriptor { target: sampler.handle(), ..Descriptor::default() });
                }
            }
        }
        Ok(Self { layout, descriptors: Mutex::new(descriptors), gpu: gpu.clone(), _inline_blocks: inline_blocks })
    }

    pub fn write(&self, binding: u32, element: u32, count: u32, mut source: Source) -> Result {
        require(count == 0 || !source.start.is_null(), || format!("the list of {:?} descriptors is null", source.ty))?;
        for (slot, mut elements) in self.layout.runs(binding, element, count)? {
            check_type(slot, source.ty)?;
            elements.try_for_each(|element| {
                let content = if slot.is_inline() {
                    Content::Byte(source.take())
                } else {
                    Content::Descriptor(Some(source.next(slot, element)?))
                };
                self.put(slot, element, content)
            })?;
        }
        Ok(())
    }

    pub fn copy(copy: &vk::CopyDescriptorSet) -> Result {
        let (from, to, count) = (copy.src_set.get()?, copy.dst_set.get()?, copy.descriptor_count);
        let runs = [
            from.layout.runs(copy.src_binding, copy.src_array_element, count)?,
            to.layout.runs(copy.dst_binding, copy.dst_array_element, count)?,
        ];
        let [sources, targets] =
            runs.map(|runs| runs.into_iter().flat_map(|(slot, elements)| elements.map(move |element| (slot, element))));
        for ((source, old), (target, new)) in sources.zip(targets) {
            check_type(target, source.ty)?;
            let mut content = from.take(source, old)?;
            if let (Content::Descriptor(Some(descriptor)), Some(sampler)) =
                (&mut content, target.immutable_samplers.get(new as usize))
            {
                descriptor.target = u64::from(descriptor.target as u32) | sampler.handle();
            }
            to.put(target, new, content)?;
        }
        Ok(())
    }

    fn take(&self, slot: &Slot, element: u32) -> Result<Content> {
        if !slot.is_inline() {
            return Ok(Content::Descriptor(self.descriptors.lock()[slot.first + element as usize]));
        }
        let mut byte = [0];
        self.gpu.memory().read(self.inline_address(slot, element), &mut byte)?;
        Ok(Content::Byte(byte[0]))
    }

    fn put(&self, slot: &Slot, element: u32, content: Content) -> Result {
        match content {
            Content::Descriptor(descriptor) => self.descriptors.lock()[slot.first + element as usize] = descriptor,
            Content::Byte(byte) => self.gpu.memory().write(self.inline_address(slot, element), &[byte])?,
        }
        Ok(())
    }

    fn inline_address(&self, slot: &Slot, byte: u32) -> u64 {
        self.descriptors.lock()[slot.first].unwrap_or_default().target + u64::from(byte)
    }
}

/// Of one element.
enum Content {
    Descriptor(Option<Descriptor>),
    Byte(u8),
}

fn check_type(slot: &Slot, given: Type) -> Result {
    require(slot.ty == given, || format!("binding {} is a {:?}, and is given a {given:?}", slot.binding, slot.ty))
}
