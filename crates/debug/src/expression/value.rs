//! A value of the source's, with its type and where it is kept.

use std::sync::Arc;

use warploom_ir::Type;
use warploom_ir::op::{Alu, Conversion};
use warploom_ir::source::{Member, Scalar, Shape, SourceType, TypeTable};

use super::{Memory, Result};
use crate::Format;

/// Types that nest deeper are damaged, or of no use to a reader.
pub(super) const DEEPEST_TYPE: u32 = 24;

#[derive(Clone)]
pub(crate) struct Value {
    pub shape: Shape,
    pub storage: Storage,
    /// It comes from memory that nothing wrote.
    pub is_undefined: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Storage {
    /// At a generic address.
    Memory(u64),
    Bits(u128),
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

/// The table of one type.
struct Only(Shape);

impl TypeTable for Only {
    fn shape(self: Arc<Self>, _: usize) -> Shape {
        self.0.clone()
    }
}

fn type_of(shape: Shape) -> SourceType {
    SourceType { table: Arc::new(Only(shape)), key: 0 }
}

pub(crate) fn pointer_to(shape: Shape) -> Shape {
    Shape::Pointer(type_of(shape))
}

/// What a pointer points at, or an array's element or row.
pub(super) fn element_of(shape: &Shape) -> Option<Shape> {
    match shape {
        Shape::Array { element, lengths } if lengths.len() > 1 => {
            Some(Shape::Array { element: element.clone(), lengths: lengths[1..].into() })
        }
        Shape::Array { element, .. } | Shape::Pointer(element) => Some(element.shape()),
        _ => None,
    }
}

/// A shape, then its elements if it is an array, and so on.
fn rows_of(shape: &Shape) -> impl Iterator<Item = Shape> {
    let inner = |shape: &Shape| element_of(shape).filter(|_| matches!(shape, Shape::Array { .. }));
    std::iter::successors(Some(shape.clone()), inner).take(DEEPEST_TYPE as usize)
}

pub(super) fn size_of(shape: &Shape) -> u64 {
    let factor = |shape| match shape {
        Shape::Scalar(_, bytes) | Shape::Enumeration { bytes, .. } | Shape::Record { bytes, .. } => bytes,
        Shape::Pointer(_) | Shape::PointerInto(..) | Shape::Reference(_) => 8,
        Shape::Array { lengths, .. } => lengths.first().copied().unwrap_or(0),
        Shape::Unknown => 1,
    };
    rows_of(shape).map(factor).fold(1, u64::saturating_mul)
}

fn format_of(shape: &Shape) -> (Format, u64) {
    match rows_of(shape).last() {
        Some(Shape::Scalar(Scalar::Float, bytes @ 1..=8)) => (Format::Float, bytes),
        Some(Shape::Scalar(Scalar::Signed, bytes @ 1..=8) | Shape::Enumeration { bytes: bytes @ 1..=8, .. }) => {
            (Format::Signed, bytes)
        }
        Some(Shape::Scalar(_, bytes @ 1..=8)) => (Format::Unsigned, bytes),
        Some(Shape::Pointer(_)) => (Format::Hexadecimal, 8),
        _ => (Format::Hexadecimal, 4),
    }
}

fn low_bits(bits: u128, count: u64) -> u128 {
    bits & !u128::MAX.unbounded_shl(count.min(128) as u32)
}

pub(super) fn signed(bits: u128, count: u64) -> i128 {
    let unused = 128 - count.clamp(1, 128);
    (bits << unused).cast_signed() >> unused
}

fn convert(to: Type, from: Type, bits: u64) -> u64 {
    warploom_meaning::evaluate(Alu::Convert(Conversion::plain(to, from)), [bits, 0, 0, 0])
}

pub(super) fn float_of(bits: u128, bytes: u64) -> f64 {
    match bytes {
        2 => f64::from_bits(convert(Type::F64, Type::F16, bits as u64)),
        4 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

impl Value {
    pub fn at(shape: Shape, address: u64) -> Self {
        Self { shape, storage: Storage::Memory(address), is_undefined: false }
    }

    pub fn unit_at(bytes: u64, address: u64) -> Self {
        Self::at(Shape::Scalar(Scalar::Unsigned, bytes), address)
    }

    pub fn of_bits(shape: Shape, bits: impl Into<u128>) -> Self {
        Self { shape, storage: Storage::Bits(bits.into()), is_undefined: false }
    }

    pub fn integer(number: i128, bytes: u64, is_signed: bool) -> Self {
        Self::of_bits(
            Shape::Scalar(if is_signed { Scalar::Signed } else { Scalar::Unsigned }, bytes),
            number.cast_unsigned(),
        )
    }

    pub fn float(number: f64, bytes: u64) -> Self {
        let bits = match bytes {
            2 => convert(Type::F16, Type::F64, number.to_bits()),
            4 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        };
        Self::of_bits(Shape::Scalar(Scalar::Float, bytes), bits)
    }

    pub(super) fn boolean(truth: bool) -> Self {
        Self::of_bits(Shape::Scalar(Scalar::Boolean, 1), truth)
    }

    /// Like `threadIdx`.
    pub fn point(coordinates: [u32; 3]) -> Self {
        let member = |(name, offset): (&str, u64)| Member {
            name: name.into(),
            offset,
            bits: None,
            ty: type_of(Shape::Scalar(Scalar::Unsigned, 4)),
        };
        let bits = coordinates.iter().rev().fold(0, |bits: u128, &coordinate| bits << 32 | u128::from(coordinate));
        Self::of_bits(Shape::Record { bytes: 12, members: [("x", 0), ("y", 4), ("z", 8)].map(member).into() }, bits)
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.shape, Shape::Array { .. } | Shape::Record { .. } | Shape::Unknown)
    }

    /// Its address and its size, if it is in memory.
    pub fn extent(&self) -> Option<(u64, u64)> {
        if let Storage::Memory(address) = self.storage { Some((address, size_of(&self.shape))) } else { None }
    }

    /// Whether it, or what it was computed from, has a byte that nothing wrote.
    pub(super) fn lacks_value(&self, memory: &dyn Memory) -> bool {
        let extent = self.extent().filter(|_| self.is_scalar());
        let mut bytes =
            extent.into_iter().flat_map(|(start, size)| (0..size.min(16)).map(move |at| start.wrapping_add(at)));
        self.is_undefined || bytes.any(|address| memory.is_undefined(address))
    }

    /// How the smallest parts of it are shown, and their size.
    pub fn own_format(&self) -> (Format, u64) {
        format_of(&self.shape)
    }

    /// The same of what it points at.
    pub fn element_format(&self) -> (Format, u64) {
        format_of(&element_of(&self.shape).unwrap_or(Shape::Unknown))
    }

    pub(super) fn bits(&self, memory: &dyn Memory) -> Result<u128> {
        let (size, mut bytes) = (size_of(&self.shape).min(16), [0; 16]);
        match self.storage {
            Storage::Bits(bits) => Ok(low_bits(bits, 8 * size)),
            Storage::Memory(address) if memory.read(address, &mut bytes[..size as usize]) => {
                Ok(u128::from_le_bytes(bytes))
            }
            Storage::Memory(address) => Err(format!("cannot read the memory at {address:#x}")),
        }
    }

    /// An array stands for its address.
    pub(super) fn number(&self, memory: &dyn Memory) -> Result<Number> {
        Ok(match (&self.shape, self.storage) {
            (Shape::Array { .. }, Storage::Memory(address)) => Number::Integer(address.into()),
            (Shape::Scalar(Scalar::Float, bytes), _) => Number::Float(float_of(self.bits(memory)?, *bytes)),
            (Shape::Scalar(Scalar::Signed, bytes) | Shape::Enumeration { bytes, .. }, _) => {
                Number::Integer(signed(self.bits(memory)?, bytes.saturating_mul(8)))
            }
            _ if self.is_scalar() => Number::Integer(self.bits(memory)?.cast_signed()),
            _ => return Err("a number is needed, and this is a struct or has no known type".into()),
        })
    }

    pub(super) fn whole(&self, memory: &dyn Memory) -> Result<i128> {
        if let Number::Integer(number) = self.number(memory)? {
            Ok(number)
        } else {
            Err("a whole number is needed".into())
        }
    }

    pub fn as_address(&self, memory: &dyn Memory) -> Result<u64> {
        self.whole(memory).map(|number| number as u64)
    }

    pub fn is_true(&self, memory: &dyn Memory) -> Result<bool> {
        Ok(!matches!(self.number(memory)?, Number::Integer(0) | Number::Float(0.0)))
    }

    /// A reference stands for what it refers to, and a pointer into a space for its generic address.
    pub fn followed(self, memory: &dyn Memory) -> Result<Self> {
        match &self.shape {
            Shape::Reference(target) => Ok(Self::at(target.shape(), self.as_address(memory)?)),
            Shape::PointerInto(space, target) => {
                let address = (self.bits(memory)? as u64).wrapping_add(memory.base_of(*space));
                Ok(Self {
                    is_undefined: self.lacks_value(memory),
                    ..Self::of_bits(Shape::Pointer(target.clone()), address)
                })
            }
            _ => Ok(self),
        }
    }

    /// It and those that follow it in memory, as an array.
    pub fn repeated(self, count: u64) -> Result<Self> {
        let (address, _) = self.extent().ok_or("only what is in memory can be repeated")?;
        Ok(Self::at(Shape::Array { element: type_of(self.shape), lengths: vec![count] }, address))
    }

    pub(super) fn part(&self, shape: Shape, offset: u64) -> Self {
        let storage = match self.storage {
            Storage::Memory(address) => Storage::Memory(address.wrapping_add(offset)),
            Storage::Bits(bits) => Storage::Bits(bits.unbounded_shr(8 * offset.min(16) as u32)),
        };
        Self { shape, storage, ..*self }
    }

    pub(super) fn member(&self, member: &Member, memory: &dyn Memory) -> Result<Self> {
        let whole = self.part(member.ty.shape(), member.offset);
        let Some(field) = &member.bits else { return whole.followed(memory) };
        let (bits, count) = (whole.bits(memory)?.unbounded_shr(field.start.min(128) as u32), field.end - field.start);
        let is_signed = matches!(whole.shape, Shape::Scalar(Scalar::Signed, _));
        let bits = if is_signed { signed(bits, count).cast_unsigned() } else { low_bits(bits, count) };
        // C promotes a narrow field to `int`.
        let is_promoted = count < 32 && matches!(whole.shape, Shape::Scalar(Scalar::Unsigned, _));
        let is_undefined = whole.lacks_value(memory);
        let shape = if is_promoted { Shape::Scalar(Scalar::Signed, 4) } else { whole.shape };
        Ok(Self { is_undefined, ..Self::of_bits(shape, bits) })
    }
}
