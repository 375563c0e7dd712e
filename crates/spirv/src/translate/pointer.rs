//! Pointers, and the chains of indices that lead from one to another.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op, StorageClass};
use smallvec::SmallVec;
use warploom_ir::op::{AddressOp, IntOp, Op as IrOp};
use warploom_ir::{Class, Space, Type, Value};

use super::Translator;
use super::values::{Data, Item, Kind};
use crate::Bounds;
use crate::binary::{Id, Instruction};
use crate::emit::signed;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Shape, Spacing, Ty, is_buffer};

/// Its address is `base + constant`, plus each term's index times its stride.
#[derive(Clone)]
pub struct Pointer {
    pub ty: Rc<Ty>,
    pub pointee: Rc<Ty>,
    pub space: Space,
    pub base: Value,
    pub terms: SmallVec<[(Value, u64); 2]>,
    pub constant: u64,
    /// What the address less `constant` is known to be a multiple of.
    pub align: u64,
    pub spacing: Spacing,
    pub is_coherent: bool,
    /// Its scalars may not even be aligned to their own sizes.
    pub is_packed: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Other,
    /// It points among the parameters, at buffers' descriptors.
    Descriptors(Slot),
    /// `base` is the start of a buffer.
    Buffer(Buffer),
    /// It is null outside its image.
    Texel,
    /// It points into that one of a stage's variables, which lies in a patch's record.
    Record(usize),
}

#[derive(Clone, Copy)]
pub struct Buffer {
    /// A `Word`.
    pub bytes: Value,
    pub slot: Slot,
}

#[derive(Clone, Copy)]
pub struct Slot {
    /// As `Service::Overrun` takes it.
    pub number: u64,
    /// Nothing writes it, and it is no part of an array. So its `base` and `bytes` can be used in the prologue.
    pub is_fixed: bool,
}

impl Pointer {
    pub fn new(ty: Rc<Ty>, pointee: Rc<Ty>, space: Space, base: Value, align: u64) -> Self {
        let (terms, spacing, origin) = (SmallVec::new(), Spacing::default(), Origin::Other);
        Self {
            ty,
            pointee,
            space,
            base,
            terms,
            constant: 0,
            align,
            spacing,
            is_coherent: false,
            is_packed: false,
            origin,
        }
    }

    /// Moves it by so many times `stride`.
    pub fn step(&mut self, known: Option<u64>, index: Value, stride: u64) {
        match known {
            Some(index) => self.constant = self.constant.wrapping_add(index.wrapping_mul(stride)),
            None if stride == 0 => {}
            None => {
                self.terms.push((index, stride));
                self.align = self.align.min(1 << stride.trailing_zeros());
            }
        }
    }
}

impl Translator<'_> {
    pub(super) fn space_of(&self, class: StorageClass) -> Result<Space> {
        use StorageClass::*;
        Ok(match class {
            Function | Private | Input | Output => Space::Local,
            Workgroup => Space::Shared,
            Generic => Space::Generic,
            UniformConstant | PushConstant if !self.outline.is_physical => Space::Param,
            UniformConstant => Space::Constant,
            Uniform | StorageBuffer | PhysicalStorageBuffer | CrossWorkgroup | Image => Space::Global,
            _ => return unsupported(format!("the storage class {class:?}")),
        })
    }

    pub(super) fn new_pointer(&self, ty: Id, base: Value, align: u64) -> Result<Pointer> {
        let (pointee, ty) = (self.pointee(ty)?, self.ty(ty)?);
        let Shape::Pointer(class) = ty.shape else { return invalid("it needs a pointer") };
        let origin = if class == StorageClass::Image { Origin::Texel } else { Origin::Other };
        Ok(Pointer { origin, ..Pointer::new(ty, pointee, self.space_of(class)?, base, align) })
    }

    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let item = self.item(id)?;
        let mut pointer = self.as_pointer(item)?;
        pointer.is_coherent |= self.outline.is_coherent(id, None);
        Ok(pointer)
    }

    pub(super) fn as_pointer(&self, item: Item) -> Result<Pointer> {
        let Data { ty, values } = match item {
            Item::Pointer(pointer) => return Ok(pointer),
            Item::Data(data) => data,
        };
        self.pointee(ty.id)?;
        let mut pointer = self.new_pointer(ty.id, values[0], 1)?;
        if let [_, offset, bytes] = values[..] {
            pointer.terms.push((offset, 1));
            pointer.origin = Origin::Buffer(Buffer { bytes, slot: Slot { number: u64::MAX, is_fixed: false } });
        }
        Ok(pointer)
    }

    pub(super) fn pointer_as_data(&self, pointer: &Pointer) -> Result<Data> {
        let e = self.e;
        let whole = |start| self.add(self.sum_of_terms(pointer, start), pointer.constant);
        let values = match pointer.origin {
            Origin::Descriptors(_) => return unsupported("a variable pointer to an array of buffers"),
            Origin::Record(_) => return unsupported("a variable pointer to what a patch shares"),
            Origin::Buffer(buffer) => vec![pointer.base, whole(e.word(0)), buffer.bytes],
            _ => vec![e.resize(Type::U64, self.address_type(pointer.base), whole(pointer.base))],
        };
        require(e.classes(&values) == pointer.ty.classes()?, "a pointer has the wrong storage class")?;
        Ok(Data { ty: Rc::clone(&pointer.ty), values })
    }

    pub(super) fn address_type(&self, address: Value) -> Type {
        if self.e.class(address) == Class::Wide { Type::U64 } else { Type::U32 }
    }

    pub(super) fn add(&self, address: Value, bytes: u64) -> Value {
        if bytes == 0 { address } else { self.e.int_by(IntOp::Add, self.address_type(address), address, bytes) }
    }

    /// In the class of `start`.
    pub(super) fn sum_of_terms(&self, pointer: &Pointer, start: Value) -> Value {
        let e = self.e;
        pointer.terms.iter().fold(start, |sum, &(index, stride)| match (e.class(sum), e.class(index)) {
            (Class::Wide, Class::Word) if stride <= i32::MAX as u64 => {
                e.int(IntOp::MadWide, Type::S32, &[index, e.word(stride as u32), sum])
            }
            (Class::Wide, _) => {
                let index = e.resize(Type::U64, signed(self.address_type(index)), index);
                e.int(IntOp::Add, Type::U64, &[sum, e.int_by(IntOp::MulLow, Type::U64, index, stride)])
            }
            _ => {
                let index = e.resize(Type::U32, self.address_type(index), index);
                e.int(IntOp::MadLow, Type::U32, &[index, e.word(stride as u32), sum])
            }
        })
    }

    /// By a signed integer of any width.
    pub(super) fn step(&mut self, pointer: &mut Pointer, index: Id, stride: u64) -> Result {
        self.step_within(pointer, index, stride, None)
    }

    /// An index outside 0 to `last` becomes `last`.
    fn step_within(&mut self, pointer: &mut Pointer, index: Id, stride: u64, last: Option<u64>) -> Result {
        let (ty, index) = self.scalar(index, Kind::Integer)?;
        let index = self.e.extend(signed(ty), index);
        let index = last.map_or(index, |last| self.e.int_by(IntOp::Min, self.address_type(index), index, last));
        let known = self.e.known(index).map(|bits| if ty == Type::U64 { bits } else { bits as i32 as u64 });
        pointer.step(known, index, stride);
        Ok(())
    }

    pub(super) fn element_stride(&self, pointer: &Pointer) -> u64 {
        self.outline.decoration(pointer.ty.id, Decoration::ArrayStride).map_or(pointer.pointee.size, u64::from)
    }

    pub(super) fn access_chain(&mut self, i: Instruction) -> Result {
        let (mut pointer, mut indices) = (self.pointer(i.operand(0)?)?, i.from(1));
        if matches!(i.op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let stride = self.element_stride(&pointer);
            self.step(&mut pointer, i.operand(1)?, stride)?;
            indices = i.from(2);
        }
        for &index in indices {
            self.descend(&mut pointer, index)?;
        }
        let (ty, pointee) = (self.ty(i.ty)?, self.pointee(i.ty)?);
        require(
            ty.matches(&pointer.ty) && pointee.matches(&pointer.pointee),
            "its indices do not lead to the type that it names",
        )?;
        self.frame.items.insert(i.id, Item::Pointer(Pointer { ty, ..pointer }));
        Ok(())
    }

    fn descend(&mut self, pointer: &mut Pointer, index: Id) -> Result {
        let whole = Rc::clone(&pointer.pointee);
        let part = match &whole.shape {
            Shape::Struct(members) => {
                let member =
                    members.get(self.number(index)? as usize).or_invalid("an index is past the last member")?;
                pointer.constant = pointer.constant.wrapping_add(member.offset);
                pointer.spacing = member.spacing;
                pointer.is_coherent |= member.is_coherent;
                Rc::clone(&member.ty)
            }
            Shape::Cooperative(matrix) => {
                self.step(pointer, index, matrix.element.bytes().into())?;
                Rc::new(Ty::scalar(matrix.element))
            }
            _ => {
                let (element, stride) = whole.elements(pointer.spacing).or_invalid("it has too many indices")?;
                let is_descriptor = matches!(pointer.origin, Origin::Descriptors(_));
                // Compilers of HLSL evaluate both sides of `&&`, and so read outside arrays. Cards forgive that.
                let is_forgiven = pointer.space == Space::Local
                    && !self.outline.is_physical
                    && self.settings.bounds != Bounds::Reported;
                let last = whole.scalars.checked_div(element.scalars).and_then(|count| count.checked_sub(1));
                self.step_within(
                    pointer,
                    index,
                    if is_descriptor { element.descriptors() * u64::from(crate::DESCRIPTOR_BYTES) } else { stride },
                    last.filter(|_| is_forgiven),
                )?;
                Rc::clone(element)
            }
        };
        pointer.pointee = part;
        self.open_descriptor(pointer);
        Ok(())
    }

    /// The casts between pointers, which keep what is known of an address.
    pub(super) fn cast_pointer(&mut self, i: Instruction) -> Result {
        let (e, from) = (self.e, self.pointer(i.operand(0)?)?);
        let to = self.new_pointer(i.ty, from.base, from.align)?;
        let is_plain = |ty: &Ty| matches!(ty.shape, Shape::Pointer(class) if !is_buffer(class));
        require(is_plain(&from.ty) && is_plain(&to.ty), "a logical pointer cannot be cast")?;
        let address = self.pointer_as_data(&from)?.values;
        let convert = |op, class| e.op(IrOp::Address(op), &address, &[class])[0];
        let pointer = match (from.space, to.space) {
            (from_space, to_space) if from_space == to_space => Pointer { ty: to.ty, pointee: to.pointee, ..from },
            (space, Space::Generic) => {
                Pointer { base: convert(AddressOp::ToGeneric(space), Class::Wide), align: 1, ..to }
            }
            (Space::Generic, space) => {
                let mut base = convert(AddressOp::FromGeneric(space), Class::Wide);
                if i.op == Op::GenericCastToPtrExplicit {
                    base = e.select(convert(AddressOp::IsIn(space), Class::Pred), base, e.wide(0));
                }
                Pointer { base, align: 1, ..to }
            }
            _ => return invalid("a pointer cannot be cast to another storage class"),
        };
        self.frame.items.insert(i.id, Item::Pointer(pointer));
        Ok(())
    }
}
