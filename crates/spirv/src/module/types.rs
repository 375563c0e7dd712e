//! Types: the scalars that each has, and where those lie in memory.

use std::rc::Rc;

use rspirv::spirv::{CooperativeMatrixUse, StorageClass};
use warploom_ir::op::Geometry;
use warploom_ir::{Class, Type};

use crate::binary::Id;
use crate::error::{OrInvalid, Result, require, unsupported};

/// Of a value. A variable may have more.
const MOST_SCALARS: u64 = 1 << 16;

pub struct Ty {
    pub id: Id,
    pub shape: Shape,
    pub size: u64,
    pub align: u64,
    pub scalars: u64,
    /// How deep other types nest in it.
    pub depth: u32,
}

pub enum Shape {
    /// It has no values.
    Void,
    /// Integers are unsigned here, since each instruction says how it reads them.
    Scalar(Type),
    Vector(Rc<Ty>, u32),
    /// Of columns.
    Matrix(Rc<Ty>, u32),
    /// A length of 0 is known only when the kernel runs.
    Array {
        element: Rc<Ty>,
        length: u64,
        stride: u64,
    },
    Struct(Vec<Member>),
    Pointer(StorageClass),
    /// With or without a sampler.
    Image(Image),
    /// A sampler or an event.
    Handle,
    Cooperative(Cooperative),
}

pub struct Member {
    pub ty: Rc<Ty>,
    pub offset: u64,
    pub spacing: Spacing,
    pub is_coherent: bool,
}

/// How the matrix at a place, or a column of it, is spread. The default is its type's own way.
#[derive(Clone, Copy, Default)]
pub struct Spacing {
    pub columns: Option<u64>,
    pub components: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Image {
    /// `None` for a dimensionality that is not supported.
    pub geometry: Option<Geometry>,
    pub is_buffer: bool,
    pub is_multisampled: bool,
    /// It is read at the fragment's own pixel.
    pub is_attachment: bool,
    pub reads: bool,
    pub writes: bool,
}

/// A matrix that is spread over a subgroup. Its scalars are words of packed elements.
#[derive(Clone, Copy, PartialEq)]
pub struct Cooperative {
    pub element: Type,
    pub rows: u32,
    pub columns: u32,
    pub role: CooperativeMatrixUse,
    /// The elements in each lane.
    pub length: u32,
}

pub struct Part<'a> {
    pub ty: &'a Ty,
    /// Among the whole's scalars.
    pub start: usize,
    /// If the last index goes on into a cooperative matrix: that element's type and place.
    pub element: Option<(Type, usize)>,
}

/// A pointer into a buffer is the buffer's address, an offset, and the buffer's size.
pub fn is_buffer(class: StorageClass) -> bool {
    matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
}

impl Ty {
    /// One that the module has not declared.
    pub fn scalar(ty: Type) -> Self {
        Self {
            id: 0,
            shape: Shape::Scalar(ty),
            size: ty.bytes().into(),
            align: ty.bytes().into(),
            scalars: 1,
            depth: 0,
        }
    }

    /// How many a variable of this type takes.
    pub fn descriptors(&self) -> u64 {
        match &self.shape {
            Shape::Array { element, length, .. } => element.descriptors().saturating_mul(*length).min(u32::MAX.into()),
            _ => 1,
        }
    }

    /// An image, a sampler or an event, or an array of them.
    pub fn is_opaque(&self) -> bool {
        match &self.shape {
            Shape::Array { element, .. } => element.is_opaque(),
            shape => matches!(shape, Shape::Image(_) | Shape::Handle),
        }
    }

    /// Each scalar's type and offset.
    pub fn leaves(&self, spacing: Spacing) -> Result<Vec<(Type, u64)>> {
        let mut leaves = Vec::with_capacity(self.count()?);
        self.add_leaves(0, spacing, &mut leaves);
        Ok(leaves)
    }

    pub fn count(&self) -> Result<usize> {
        if self.scalars > MOST_SCALARS {
            return unsupported(format!("a value of more than {MOST_SCALARS} scalars"));
        }
        Ok(self.scalars as usize)
    }

    pub fn classes(&self) -> Result<Vec<Class>> {
        Ok(self.leaves(Spacing::default())?.into_iter().map(|(ty, _)| ty.class()).collect())
    }

    fn add_leaves(&self, start: u64, spacing: Spacing, leaves: &mut Vec<(Type, u64)>) {
        let parts = match &self.shape {
            _ if self.scalars == 0 => 0,
            Shape::Scalar(ty) => return leaves.push((*ty, start)),
            Shape::Pointer(class) if is_buffer(*class) => {
                return leaves.extend([(Type::U64, start), (Type::U32, start + 8), (Type::U32, start + 12)]);
            }
            Shape::Cooperative(_) => return leaves.extend((0..self.scalars).map(|word| (Type::U32, start + 4 * word))),
            Shape::Void | Shape::Pointer(_) | Shape::Image(_) | Shape::Handle => {
                return leaves.push((Type::U64, start));
            }
            Shape::Vector(_, count) | Shape::Matrix(_, count) => (*count).into(),
            Shape::Array { length, .. } => *length,
            Shape::Struct(members) => {
                return members.iter().for_each(|it| it.ty.add_leaves(start + it.offset, it.spacing, leaves));
            }
        };
        if let Some((element, stride)) = self.elements(spacing) {
            (0..parts).for_each(|index| element.add_leaves(start + index * stride, spacing, leaves));
        }
    }

    /// The bytes that it spans.
    pub fn extent(&self, spacing: Spacing) -> u64 {
        let Shape::Matrix(column, columns) = &self.shape else { return self.size };
        let by_rows = spacing.components.map(|stride| stride * column.scalars);
        by_rows.or(spacing.columns.map(|stride| stride * u64::from(*columns))).unwrap_or(self.size)
    }

    /// The type of the parts of a vector, a matrix or an array, and the bytes from one to the next.
    pub fn elements(&self, spacing: Spacing) -> Option<(&Rc<Ty>, u64)> {
        match &self.shape {
            Shape::Vector(component, _) => Some((component, spacing.components.unwrap_or(component.size))),
            Shape::Matrix(column, _) => Some((column, spacing.columns.unwrap_or(column.size))),
            Shape::Array { element, stride, .. } => Some((element, element.stride_in_array(*stride, spacing))),
            _ => None,
        }
    }

    /// Matrices that are spread in their type's own way may need more than the stride that their array declares.
    pub fn stride_in_array(&self, declared: u64, spacing: Spacing) -> u64 {
        let mut innermost = self;
        while let Shape::Array { element, .. } = &innermost.shape {
            innermost = element;
        }
        match (&innermost.shape, spacing.columns) {
            (Shape::Matrix(..), None) => declared.max(self.size),
            _ => declared,
        }
    }

    /// The part that the indices lead to, and where it lies.
    pub fn part(&self, indices: &[u32]) -> Result<Part<'_>> {
        let (mut whole, mut before) = (self, 0);
        for (depth, &index) in (1..).zip(indices) {
            let (part, skipped) = match &whole.shape {
                Shape::Cooperative(matrix) if depth == indices.len() => {
                    // A shader cannot know the length, so an index past it may stand in code that is never reached.
                    let element = Some((matrix.element, index.min(matrix.length - 1) as usize));
                    return Ok(Part { ty: whole, start: before, element });
                }
                Shape::Struct(members) => {
                    let member = members.get(index as usize).or_invalid("an index is past the last member")?;
                    (&member.ty, members[..index as usize].iter().map(|member| member.ty.scalars).sum())
                }
                _ => {
                    let (element, _) = whole.elements(Spacing::default()).or_invalid("it has too many indices")?;
                    (element, u64::from(index) * element.scalars)
                }
            };
            require(skipped + part.scalars <= whole.scalars, "an index is past the last element")?;
            (whole, before) = (part, before + skipped as usize);
        }
        Ok(Part { ty: whole, start: before, element: None })
    }

    /// Whether a value of one can stand for the other. Compilers mix up the signedness of integers, and that changes nothing.
    pub fn matches(&self, other: &Ty) -> bool {
        match (&self.shape, &other.shape) {
            _ if self.id == other.id && self.id != 0 => true,
            (Shape::Scalar(_), Shape::Scalar(_)) | (Shape::Vector(..), Shape::Vector(..)) => {
                (self.number(), self.scalars) == (other.number(), other.scalars)
            }
            (Shape::Image(_), Shape::Image(_)) => true,
            (Shape::Pointer(own), Shape::Pointer(other)) => own == other,
            (Shape::Cooperative(own), Shape::Cooperative(other)) => own == other,
            _ => false,
        }
    }

    /// What arithmetic sees it as made of.
    pub fn number(&self) -> Option<Type> {
        match &self.shape {
            Shape::Scalar(ty) => Some(*ty),
            Shape::Vector(part, _) | Shape::Matrix(part, _) => part.number(),
            Shape::Cooperative(matrix) => Some(matrix.element),
            Shape::Pointer(class) if !is_buffer(*class) => Some(Type::U64),
            _ => None,
        }
    }
}
