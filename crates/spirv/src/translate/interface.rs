//! How a shader's push constants and descriptors lie among its kernel's parameters.

use rspirv::spirv::{Decoration, StorageClass};
use warploom_ir::op::{Access, IntOp, MemoryOp, Op};
use warploom_ir::{Class, Space, Type, Value, VariableId};

use super::Translator;
use super::pointer::{Buffer, Origin, Pointer, Slot};
use crate::binary::Instruction;
use crate::error::{OrInvalid, Result, unsupported};
use crate::module::{Shape, is_buffer};
use crate::{BUFFER_ALIGNMENT, Binding, BindingKind, DESCRIPTOR_BYTES};

const MOST_BYTES: u64 = 1 << 24;

#[derive(Default)]
pub struct Interface {
    pub bindings: Vec<Binding>,
    pub bytes: u32,
    pub(super) base_group: Option<u32>,
    pub(super) zeros: Option<VariableId>,
}

impl Interface {
    pub(super) fn reserve(&mut self, bytes: u64, align: u64) -> Result<u32> {
        let start = u64::from(self.bytes).next_multiple_of(align);
        if start + bytes > MOST_BYTES {
            return unsupported(format!("a kernel with more than {MOST_BYTES} bytes of parameters and descriptors"));
        }
        self.bytes = (start + bytes) as u32;
        Ok(start as u32)
    }
}

impl Translator<'_> {
    /// Gives their size.
    pub fn place_push_constants(&mut self) -> Result<u32> {
        let pushed =
            self.declared.values().filter(|variable| variable.operands[0] == StorageClass::PushConstant as u32);
        let ends = pushed.map(|variable| self.pointee(variable.ty)?.leaves(Default::default()));
        let leaves = ends.collect::<Result<Vec<_>>>()?.concat();
        let bytes =
            leaves.into_iter().map(|(ty, offset)| offset + u64::from(self.stored_type(ty).bytes())).max().unwrap_or(0);
        self.interface.reserve(bytes.next_multiple_of(4), 1).map(|_| self.interface.bytes)
    }

    pub fn place_base_group(&mut self) -> Result<u32> {
        let offset = self.interface.reserve(12, 4)?;
        Ok(*self.interface.base_group.insert(offset))
    }

    pub(super) fn parameter(&self, ty: Type, address: Value, offset: u32) -> Value {
        self.e.op(Op::Memory(MemoryOp::Load(Access::plain(Space::Param, ty, offset as i32))), &[address], &[ty.class()])
            [0]
    }

    pub(super) fn descriptor_variable(&mut self, i: Instruction, class: StorageClass) -> Result<Pointer> {
        let (pointee, decoration) = (self.pointee(i.ty)?, |wanted| self.outline.decoration(i.id, wanted));
        let set = decoration(Decoration::DescriptorSet).or_invalid("a resource has no descriptor set")?;
        let binding = decoration(Decoration::Binding).or_invalid("a resource has no binding")?;
        let (count, kind) =
            (pointee.descriptors() as u32, if is_buffer(class) { BindingKind::Buffer } else { BindingKind::Image });
        if count == 0 {
            return unsupported("an array of descriptors whose length the shader does not give");
        } else if kind == BindingKind::Image && !pointee.is_opaque() {
            return crate::error::invalid("a uniform must be in a block, unless it is an image or a sampler");
        }
        let is_same = |it: &&Binding| (it.set, it.binding, it.count, it.kind) == (set, binding, count, kind);
        let offset = match self.interface.bindings.iter().find(is_same) {
            Some(known) => known.offset,
            None => {
                let offset =
                    self.interface.reserve(u64::from(count) * u64::from(DESCRIPTOR_BYTES), DESCRIPTOR_BYTES.into())?;
                self.interface.bindings.push(Binding { set, binding, count, kind, offset });
                offset
            }
        };
        let mut pointer = self.new_pointer(i.ty, self.e.word(offset), DESCRIPTOR_BYTES.into())?;
        if kind == BindingKind::Buffer {
            let is_fixed =
                class == StorageClass::Uniform && self.outline.decoration(pointee.id, Decoration::Block).is_some();
            pointer.origin = Origin::Descriptors(Slot { number: u64::from(set) << 32 | u64::from(binding), is_fixed });
            self.open_descriptor(&mut pointer);
        }
        Ok(pointer)
    }

    /// A pointer that has come to one buffer's descriptor goes on to the buffer.
    pub(super) fn open_descriptor(&self, pointer: &mut Pointer) {
        let Origin::Descriptors(slot) = pointer.origin else { return };
        if matches!(pointer.pointee.shape, Shape::Array { .. }) {
            return;
        }
        let (e, descriptor) = (self.e, self.add(self.sum_of_terms(pointer, pointer.base), pointer.constant));
        let bytes = e.int_by(IntOp::Min, Type::U64, self.parameter(Type::U64, descriptor, 8), u32::MAX.into());
        pointer.origin = Origin::Buffer(Buffer { bytes: e.resize(Type::U32, Type::U64, bytes), slot });
        (pointer.base, pointer.constant, pointer.align) =
            (self.parameter(Type::U64, descriptor, 0), 0, BUFFER_ALIGNMENT);
        pointer.terms.clear();
    }

    /// The address of as many as one access can read.
    pub(super) fn zeros(&mut self) -> Value {
        let zeros = match self.interface.zeros {
            Some(zeros) => zeros,
            None => self.allocate("zeros".into(), Space::Global, super::access::WIDEST, super::access::WIDEST),
        };
        self.interface.zeros = Some(zeros);
        self.address_of(zeros, Class::Wide)
    }
}
