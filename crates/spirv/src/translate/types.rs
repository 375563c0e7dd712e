//! `OpType…`. A type without an explicit layout gets OpenCL C's.

use std::rc::Rc;

use rspirv::spirv::{AccessQualifier, CooperativeMatrixUse, Decoration, Dim, Op, Scope, StorageClass};
use warploom_ir::Type;
use warploom_ir::op::Geometry;

use super::Translator;
use crate::DESCRIPTOR_BYTES;
use crate::binary::{Id, Instruction};
use crate::emit::unsigned;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Image, Member, Shape, Spacing, Ty, is_buffer};

/// The specification's limit for structures.
const DEEPEST: u32 = 255;
const LARGEST: u64 = u32::MAX as u64;

impl Translator<'_> {
    pub(super) fn ty(&self, id: Id) -> Result<Rc<Ty>> {
        self.types.get(&id).cloned().map_or_else(|| invalid(format!("%{id} is not a type")), Ok)
    }

    pub(super) fn pointee(&self, pointer_type: Id) -> Result<Rc<Ty>> {
        self.pointees.get(&pointer_type).cloned().or_invalid("it needs a pointer")
    }

    pub(super) fn declare_type(&mut self, i: Instruction) -> Result {
        let id = if i.op == Op::TypeForwardPointer { i.operand(0)? } else { i.id };
        let shape = self.shape(i)?;
        self.signed_types.extend((i.op == Op::TypeInt && i.operands[1] != 0).then_some(id));
        let parts = match &shape {
            Shape::Vector(part, _) | Shape::Matrix(part, _) | Shape::Array { element: part, .. } => vec![part],
            Shape::Struct(members) => members.iter().map(|member| &member.ty).collect(),
            _ => Vec::new(),
        };
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        let (size, align, scalars) = self.measure(id, &shape);
        if depth > DEEPEST || size > LARGEST {
            return unsupported(format!("a type of 4 GiB or more, or that nests more than {DEEPEST} deep,"));
        }
        require(i.op != Op::TypeForwardPointer || !self.types.contains_key(&id), "the type is declared already")?;
        self.types.insert(id, Rc::new(Ty { id, shape, size, align, scalars: scalars.min(LARGEST), depth }));
        Ok(())
    }

    fn shape(&mut self, i: Instruction) -> Result<Shape> {
        let class = |word| StorageClass::from_u32(word).or_invalid("the storage class is unknown");
        Ok(match (i.op, i.operands) {
            (Op::TypeVoid | Op::TypeFunction, _) => Shape::Void,
            (Op::TypeBool, _) => Shape::Scalar(Type::Pred),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => Shape::Scalar(unsigned(bits)),
            (Op::TypeFloat, [16]) => Shape::Scalar(Type::F16),
            (Op::TypeFloat, [32]) => Shape::Scalar(Type::F32),
            (Op::TypeFloat, [64]) => Shape::Scalar(Type::F64),
            (Op::TypeVector, &[component, count @ (2..=4 | 8 | 16)]) => {
                let component = self.ty(component)?;
                require(matches!(component.shape, Shape::Scalar(_)), "a vector's components must be scalars")?;
                Shape::Vector(component, count)
            }
            (Op::TypeMatrix, &[column, count @ 2..=4]) => {
                let column = self.ty(column)?;
                let is_column =
                    matches!(column.shape, Shape::Vector(_, ..=4)) && column.number().is_some_and(Type::is_float);
                require(is_column, "a matrix's columns must be vectors of floats")?;
                Shape::Matrix(column, count)
            }
            (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
                let (element, length) = (self.ty(element)?, length.first().map(|&id| self.number(id)).transpose()?);
                require(length != Some(0), "an array's length cannot be 0")?;
                // Slang also gives strides to arrays of structures that have no offsets, by a packing of its own.
                // Zink gives them to arrays of descriptors, which have no layout.
                let has_layout = !self.lacks_offsets(&element) && !element.is_opaque();
                let given = self.outline.decoration(i.id, Decoration::ArrayStride).filter(|_| has_layout);
                let stride = given.map_or(element.size, u64::from);
                Shape::Array { element, length: length.unwrap_or(0), stride }
            }
            (Op::TypeStruct, members) => Shape::Struct(self.members(i.id, members)?),
            (Op::TypeForwardPointer, &[_, storage]) => Shape::Pointer(class(storage)?),
            (Op::TypePointer, &[storage, pointee]) => {
                self.pointees.insert(i.id, self.ty(pointee)?);
                let is_as_announced = |ty: &Rc<Ty>| matches!(ty.shape, Shape::Pointer(it) if it as u32 == storage);
                require(
                    self.types.get(&i.id).is_none_or(is_as_announced),
                    "it was announced with another storage class",
                )?;
                Shape::Pointer(class(storage)?)
            }
            (Op::TypeImage, _) => Shape::Image(self.image_type(i)?),
            (Op::TypeSampledImage, &[image]) => match self.ty(image)?.shape {
                Shape::Image(image) => Shape::Image(image),
                _ => return invalid("it needs an image type"),
            },
            (Op::TypeSampler | Op::TypeEvent, _) => Shape::Handle,
            (Op::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, role]) => {
                if self.number(scope)? != Scope::Subgroup as u64 {
                    return unsupported("a cooperative matrix whose scope is not the subgroup");
                }
                let role =
                    CooperativeMatrixUse::from_u32(self.number(role)? as u32).or_invalid("its use is unknown")?;
                let size = [self.number(rows)?, self.number(columns)?];
                Shape::Cooperative(self.cooperative_type(&*self.ty(element)?, size, role)?)
            }
            _ => return unsupported("this type"),
        })
    }

    fn members(&self, id: Id, types: &[Id]) -> Result<Vec<Member>> {
        let (mut members, mut end) = (Vec::new(), 0u64);
        for (index, &ty) in (0..).zip(types) {
            let decoration = |wanted| self.outline.decorations(id, Some(index), wanted).next().map(u64::from);
            let ty = self.ty(ty)?;
            let natural = if self.is_packed(id) { end } else { end.next_multiple_of(ty.align) };
            let (offset, stride) =
                (decoration(Decoration::Offset).unwrap_or(natural), decoration(Decoration::MatrixStride));
            let spacing = match decoration(Decoration::RowMajor).and(component_size(&ty)) {
                Some(size) => Spacing { columns: Some(size), components: stride },
                None => Spacing { columns: stride, components: None },
            };
            end = offset + ty.extent(spacing);
            members.push(Member { ty, offset, spacing, is_coherent: self.outline.is_coherent(id, Some(index)) });
        }
        Ok(members)
    }

    fn lacks_offsets(&self, ty: &Ty) -> bool {
        match &ty.shape {
            Shape::Array { element, .. } => self.lacks_offsets(element),
            Shape::Struct(_) => self.outline.decorations(ty.id, Some(0), Decoration::Offset).next().is_none(),
            _ => false,
        }
    }

    fn is_packed(&self, id: Id) -> bool {
        self.outline.decoration(id, Decoration::CPacked).is_some()
    }

    fn image_type(&self, i: Instruction) -> Result<Image> {
        let [channel, dimensions, _, layered, multisampled] = i.take()?;
        let (is_buffer, access) =
            (dimensions == Dim::DimBuffer as u32, i.operand(7).ok().and_then(AccessQualifier::from_u32));
        let (reads, writes) = (access != Some(AccessQualifier::WriteOnly), access != Some(AccessQualifier::ReadOnly));
        let is_attachment = dimensions == Dim::DimSubpassData as u32;
        let dimensions = match Dim::from_u32(dimensions).or_invalid("its dimensionality is unknown")? {
            Dim::Dim1D | Dim::DimBuffer => Some((1, false)),
            Dim::Dim2D | Dim::DimRect | Dim::DimSubpassData => Some((2, false)),
            Dim::Dim3D => Some((3, false)),
            Dim::DimCube => Some((3, true)),
            _ => None,
        };
        let geometry = dimensions.map(|(dimensions, cube)| Geometry { dimensions, cube, layered: layered != 0 });
        // Each instruction says what it reads the channels as.
        self.ty(channel)?;
        Ok(Image { geometry, is_buffer, is_multisampled: multisampled != 0, is_attachment, reads, writes })
    }

    /// The size, the alignment and the number of scalars.
    fn measure(&self, id: Id, shape: &Shape) -> (u64, u64, u64) {
        let scalar = |size| (size, size, 1);
        match shape {
            Shape::Void => (0, 1, 0),
            &Shape::Scalar(ty) => scalar(self.stored_type(ty).bytes().into()),
            &Shape::Vector(ref component, count) => {
                let size = component.size * u64::from(count.next_power_of_two());
                (size, size, count.into())
            }
            &Shape::Matrix(ref column, count) => {
                (column.size * u64::from(count), column.align, column.scalars * u64::from(count))
            }
            Shape::Array { element, length, stride } => (
                length.saturating_mul(element.stride_in_array(*stride, Spacing::default())),
                element.align,
                length.saturating_mul(element.scalars),
            ),
            Shape::Struct(members) => {
                let align = members.iter().map(|it| it.ty.align).max().filter(|_| !self.is_packed(id)).unwrap_or(1);
                let end = members.iter().map(|it| it.offset + it.ty.extent(it.spacing)).max().unwrap_or(0);
                (end.next_multiple_of(align), align, members.iter().map(|it| it.ty.scalars).sum())
            }
            &Shape::Pointer(class) if is_buffer(class) => (16, 8, 3),
            Shape::Image(_) | Shape::Handle if !self.outline.is_physical => scalar(DESCRIPTOR_BYTES.into()),
            Shape::Pointer(_) | Shape::Image(_) | Shape::Handle => scalar(8),
            Shape::Cooperative(matrix) => {
                let words = u64::from(matrix.length * matrix.element.bytes()).div_ceil(4);
                (4 * words, 4, words)
            }
        }
    }

    pub(super) fn stored_type(&self, ty: Type) -> Type {
        match ty {
            Type::Pred if self.outline.is_physical => Type::U8,
            Type::Pred => Type::U32,
            _ => ty,
        }
    }
}

/// Of a matrix, or of those in an array.
fn component_size(ty: &Ty) -> Option<u64> {
    match &ty.shape {
        Shape::Array { element, .. } => component_size(element),
        Shape::Matrix(..) => ty.number().map(|number| number.bytes().into()),
        _ => None,
    }
}
