//! The shapes of the source's types.

use std::sync::Arc;

use warploom_ir::source::{Member, Scalar, Shape, SourceType, TypeTable};

use super::entries::{Dwarf, Entry, LONGEST_CHAIN};

/// nvcc describes a base class as a member whose name starts so.
const BASE_PREFIX: &str = "__b_";

impl TypeTable for Dwarf {
    fn shape(self: Arc<Self>, key: usize) -> Shape {
        let aliases =
            [gimli::DW_TAG_typedef, gimli::DW_TAG_const_type, gimli::DW_TAG_volatile_type, gimli::DW_TAG_restrict_type];
        let mut chain = std::iter::successors(self.get(key), |entry| self.get(entry.ty?)).take(LONGEST_CHAIN);
        let Some(entry) = chain.find(|entry| entry.tag.is_some_and(|tag| !aliases.contains(&tag))) else {
            return Shape::Unknown;
        };
        // No entry lies at offset 0, so it serves for `void`.
        let type_of = |entry: &Entry| SourceType { table: self.clone(), key: entry.ty.unwrap_or(0) };
        let member = |child: &Entry| {
            let name = child.name.clone().filter(|name| !name.starts_with(BASE_PREFIX)).unwrap_or_default();
            let end = child.bytes.saturating_mul(8).saturating_sub(child.bit_offset);
            let bits = (child.bit_size > 0).then(|| end.saturating_sub(child.bit_size)..end);
            let is_member = matches!(child.tag, Some(gimli::DW_TAG_member | gimli::DW_TAG_inheritance));
            is_member.then(|| Member { name, offset: child.number, bits, ty: type_of(child) })
        };
        let (bytes, children) = (entry.bytes, self.children(entry));
        match entry.tag {
            Some(gimli::DW_TAG_base_type) => Shape::Scalar(scalar(entry), bytes),
            // The toolkit's header wraps the bits in a struct.
            Some(_) if entry.name.as_deref() == Some("__half") => Shape::Scalar(Scalar::Float, 2),
            Some(gimli::DW_TAG_pointer_type) => entry
                .space
                .map_or_else(|| Shape::Pointer(type_of(entry)), |space| Shape::PointerInto(space, type_of(entry))),
            Some(gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type) => {
                Shape::Reference(type_of(entry))
            }
            Some(gimli::DW_TAG_array_type) => {
                Shape::Array { element: type_of(entry), lengths: children.map(|range| range.number).collect() }
            }
            Some(gimli::DW_TAG_enumeration_type) => {
                let names = children.filter_map(|child| Some((child.number.cast_signed(), child.name.clone()?)));
                Shape::Enumeration { bytes, names: names.collect() }
            }
            Some(gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type) => {
                Shape::Record { bytes, members: children.filter_map(member).collect() }
            }
            _ => Shape::Unknown,
        }
    }
}

fn scalar(entry: &Entry) -> Scalar {
    match entry.encoding {
        Some(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char) => Scalar::Signed,
        Some(gimli::DW_ATE_float) => Scalar::Float,
        Some(gimli::DW_ATE_boolean) => Scalar::Boolean,
        _ => Scalar::Unsigned,
    }
}
