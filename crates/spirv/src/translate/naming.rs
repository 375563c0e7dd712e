//! Tells a debugger where the named variables are, and what is in them.

use std::sync::Arc;

use warploom_ir::op::{AddressOp, Op};
use warploom_ir::source::{self, Home, Role, Scalar, SourceType, SourceVariable, TypeTable};
use warploom_ir::{Class, Type};

use super::Translator;
use super::pointer::{Origin, Pointer};
use super::values::Item;
use crate::binary::Id;
use crate::module::{Shape, Ty};

struct Described(source::Shape);

impl TypeTable for Described {
    fn shape(self: Arc<Self>, _: usize) -> source::Shape {
        self.0.clone()
    }
}

fn described(shape: source::Shape) -> SourceType {
    SourceType { table: Arc::new(Described(shape)), key: 0 }
}

impl Translator<'_> {
    /// The members of a block that has no name are variables themselves.
    pub(super) fn name_variable(&mut self, id: Id, item: &Item, role: Role) -> Vec<SourceVariable> {
        let Item::Pointer(pointer) = item else { return Vec::new() };
        let parts = match (self.outline.given_name(id, None), &pointer.pointee.shape) {
            // glslang's own, through which it passes arguments.
            (Some("param"), _) => Vec::new(),
            _ if matches!(pointer.origin, Origin::Descriptors(_)) => Vec::new(),
            (Some(name), _) => vec![(name, 0, &pointer.pointee)],
            (None, Shape::Struct(members)) => (0..)
                .zip(members)
                .filter(|(_, it)| it.spacing.columns.is_none())
                .filter_map(|(place, it)| {
                    Some((self.outline.given_name(pointer.pointee.id, Some(place))?, it.offset, &it.ty))
                })
                .collect(),
            (None, _) => Vec::new(),
        };
        let variable = |(name, offset, ty): (&str, u64, &std::rc::Rc<Ty>)| {
            let home = Some(Home::Register(self.hold_address(format!("{name}@{id}"), pointer, offset)));
            SourceVariable {
                name: name.into(),
                ty: described(source::Shape::Reference(self.source_type(ty))),
                home,
                role,
            }
        };
        parts.into_iter().map(variable).collect()
    }

    fn hold_address(&self, register: String, pointer: &Pointer, offset: u64) -> String {
        let (e, own) =
            (self.e, self.add(self.sum_of_terms(pointer, pointer.base), pointer.constant.wrapping_add(offset)));
        let own = e.resize(Type::U64, self.address_type(own), own);
        let generic = e.op(Op::Address(AddressOp::ToGeneric(pointer.space)), &[own], &[Class::Wide]);
        let name = Op::Name(e.builder().register(register.clone()));
        e.op(name, &generic, &[]);
        register
    }

    /// What has gaps between its elements is shown as unknown. So is a matrix in a buffer.
    fn source_type(&mut self, ty: &Ty) -> SourceType {
        if let Some(known) = self.source_types.get(&ty.id) {
            return known.clone();
        }
        let member = |name: &str, offset, ty| source::Member { name: name.into(), offset, bits: None, ty };
        let shape = match (&ty.shape, ty.elements(Default::default())) {
            (Shape::Scalar(Type::Pred), _) => source::Shape::Scalar(Scalar::Boolean, ty.size),
            (Shape::Scalar(number), _) if number.is_float() => source::Shape::Scalar(Scalar::Float, ty.size),
            (Shape::Scalar(_), _) if self.signed_types.contains(&ty.id) => {
                source::Shape::Scalar(Scalar::Signed, ty.size)
            }
            (Shape::Scalar(_), _) => source::Shape::Scalar(Scalar::Unsigned, ty.size),
            (&Shape::Vector(_, count @ ..=4), Some((component, stride))) => {
                let names = (0..count.into()).zip(["x", "y", "z", "w"]);
                let members = names.map(|(place, name)| member(name, place * stride, self.source_type(component)));
                source::Shape::Record { bytes: ty.size, members: members.collect() }
            }
            (_, Some((element, stride))) if stride == element.size => source::Shape::Array {
                element: self.source_type(element),
                lengths: vec![ty.scalars / element.scalars.max(1)],
            },
            (Shape::Struct(members), _) => {
                let members = (0..).zip(members).map(|(place, it)| {
                    let name =
                        self.outline.given_name(ty.id, Some(place)).map_or_else(|| format!("_{place}"), Into::into);
                    let is_plain = it.spacing.columns.is_none();
                    member(
                        &name,
                        it.offset,
                        if is_plain { self.source_type(&it.ty) } else { described(source::Shape::Unknown) },
                    )
                });
                source::Shape::Record { bytes: ty.size, members: members.collect() }
            }
            _ => source::Shape::Unknown,
        };
        self.source_types.entry(ty.id).or_insert(described(shape)).clone()
    }

    /// For a variable or a parameter of the function that is being translated.
    pub(super) fn name_own(&mut self, id: Id, role: Role) {
        let Some(item) = self.frame.items.get(&id).cloned() else { return };
        let variables = self.name_variable(id, &item, role);
        self.kernel.scopes.functions.entry(self.frame.start).or_default().variables.insert(id, variables);
    }
}
