//! Which slots the scalars of an input or an output take.

use rspirv::spirv::{BuiltIn, Decoration};
use smallvec::SmallVec;
use warploom_ir::op::Comparison;
use warploom_ir::stage::{Interpolation, Slot, Where};
use warploom_ir::{Type, Value};

use crate::binary::{Id, Instruction};
use crate::emit::{Emitter, signed};
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Shape, Ty};
use crate::translate::Translator;

const MOST_LOCATIONS: u32 = 128;
const MOST_DISTANCES: u64 = 32;

/// One scalar.
#[derive(Clone)]
pub struct Part {
    pub ty: Type,
    pub offset: u64,
    /// One for each word.
    pub slots: SmallVec<[Slot; 2]>,
    pub interpolation: Interpolation,
}

/// What a variable's decorations say, and those of the members on the way to a part of it.
#[derive(Clone, Copy, Default)]
struct Qualifiers {
    builtin: Option<u32>,
    component: u32,
    is_second: bool,
    is_per_patch: bool,
    is_flat: bool,
    is_linear: bool,
    at: Option<Where>,
}

struct Walk<'a> {
    translator: &'a Translator<'a>,
    /// The next that is free.
    location: Option<u32>,
    parts: Vec<Part>,
}

impl Translator<'_> {
    pub(super) fn parts(&self, variable: Instruction, ty: &Ty, is_interpolated: bool) -> Result<Vec<Part>> {
        ty.count()?;
        let mut walk = Walk { translator: self, location: None, parts: Vec::new() };
        let qualifiers =
            walk.qualify(Qualifiers { is_flat: !is_interpolated, ..Default::default() }, variable.id, None);
        walk.add(ty, 0, qualifiers).map(|()| walk.parts)
    }

    /// Whether a variable has the decoration, or a member of the block that it is or is an array of.
    pub(super) fn is_decorated(&self, variable: Instruction, wanted: Decoration, operand: Option<u32>) -> bool {
        let has = |id, member| self.outline.decorations(id, member, wanted).any(|it| operand.is_none_or(|o| o == it));
        let mut ty = self.pointees.get(&variable.ty);
        while let Some(Shape::Array { element, .. }) = ty.map(|ty| &ty.shape) {
            ty = Some(element);
        }
        has(variable.id, None)
            || ty.is_some_and(|ty| match &ty.shape {
                Shape::Struct(members) => (0..members.len() as u32).any(|member| has(ty.id, Some(member))),
                _ => false,
            })
    }
}

impl Walk<'_> {
    fn qualify(&mut self, outer: Qualifiers, id: Id, member: Option<u32>) -> Qualifiers {
        let outline = self.translator.outline;
        let given = |wanted| outline.decorations(id, member, wanted).next();
        self.location = given(Decoration::Location).or(self.location);
        let at = given(Decoration::Sample).map(|_| Where::Sample);
        Qualifiers {
            builtin: given(Decoration::BuiltIn).or(outer.builtin),
            component: given(Decoration::Component).unwrap_or(0),
            is_second: outer.is_second || given(Decoration::Index) == Some(1),
            is_per_patch: outer.is_per_patch || given(Decoration::Patch).is_some(),
            is_flat: outer.is_flat || given(Decoration::Flat).is_some(),
            is_linear: outer.is_linear || given(Decoration::NoPerspective).is_some(),
            at: at.or(given(Decoration::Centroid).map(|_| Where::Centroid)).or(outer.at),
        }
    }

    fn add(&mut self, ty: &Ty, offset: u64, qualifiers: Qualifiers) -> Result {
        match (&ty.shape, ty.elements(Default::default()), qualifiers.builtin) {
            _ if ty.scalars == 0 => Ok(()),
            (.., Some(builtin)) => self.add_builtin(ty, offset, builtin, qualifiers),
            (Shape::Scalar(_), ..) => self.add_vector(ty, 1, offset, qualifiers),
            (Shape::Vector(component, count), ..) => self.add_vector(component, *count, offset, qualifiers),
            (Shape::Struct(members), ..) => (0..).zip(members).try_for_each(|(place, member)| {
                let qualifiers = self.qualify(qualifiers, ty.id, Some(place));
                self.add(&member.ty, offset + member.offset, qualifiers)
            }),
            (_, Some((element, stride)), _) => (0..ty.scalars / element.scalars)
                .try_for_each(|index| self.add(element, offset + index * stride, qualifiers)),
            _ => invalid("an input or an output must be made of numbers"),
        }
    }

    fn add_vector(&mut self, scalar: &Ty, count: u32, offset: u64, qualifiers: Qualifiers) -> Result {
        let location = self.location.or_invalid("an input or an output has no location")?;
        let ty = scalar.number().or_invalid("an input or an output must be made of numbers")?;
        let ty = if self.translator.signed_types.contains(&scalar.id) { signed(ty) } else { ty };
        require(qualifiers.component < 4, "a component must be below 4")?;
        let words = ty.bits().div_ceil(32);
        let end = location.saturating_add((qualifiers.component + count * words).div_ceil(4));
        if end > MOST_LOCATIONS {
            return unsupported(format!("a location of {MOST_LOCATIONS} or more"));
        }
        let slot = |word: u32| {
            let word = qualifiers.component + word;
            let (location, component) = ((location + word / 4) as u8, (word % 4) as u8);
            match qualifiers {
                Qualifiers { is_second: true, .. } => Slot::SecondColour(component),
                Qualifiers { is_per_patch: true, .. } => Slot::PerPatch { location, component },
                _ => Slot::User { location, component },
            }
        };
        self.parts.extend((0..count).map(|index| Part {
            ty,
            offset: offset + u64::from(index) * scalar.size,
            slots: (index * words..(index + 1) * words).map(slot).collect(),
            interpolation: qualifiers.interpolation(ty),
        }));
        self.location = Some(end);
        Ok(())
    }

    fn add_builtin(&mut self, ty: &Ty, start: u64, builtin: u32, qualifiers: Qualifiers) -> Result {
        use BuiltIn::*;
        let which = BuiltIn::from_u32(builtin).or_invalid("the built-in is unknown")?;
        let (slot, most): (fn(u8) -> Slot, u64) = match which {
            Position => (Slot::Position, 4),
            PointSize => (|_| Slot::PointSize, 1),
            ClipDistance => (Slot::ClipDistance, MOST_DISTANCES),
            CullDistance => (Slot::CullDistance, MOST_DISTANCES),
            VertexIndex => (|_| Slot::VertexIndex, 1),
            InstanceIndex => (|_| Slot::InstanceIndex, 1),
            BaseVertex => (|_| Slot::BaseVertex, 1),
            BaseInstance => (|_| Slot::BaseInstance, 1),
            DrawIndex => (|_| Slot::DrawIndex, 1),
            ViewIndex => (|_| Slot::ViewIndex, 1),
            PrimitiveId => (|_| Slot::PrimitiveId, 1),
            InvocationId => (|_| Slot::InvocationId, 1),
            PatchVertices => (|_| Slot::PatchVertices, 1),
            TessCoord => (Slot::TessCoord, 3),
            TessLevelOuter => (Slot::OuterLevel, 4),
            TessLevelInner => (Slot::InnerLevel, 2),
            FragCoord => (Slot::FragCoord, 4),
            FrontFacing => (|_| Slot::FrontFacing, 1),
            PointCoord => (Slot::PointCoord, 2),
            SampleId => (|_| Slot::SampleId, 1),
            SamplePosition => (Slot::SamplePosition, 2),
            SampleMask => (|_| Slot::SampleMask, 1),
            FragDepth => (|_| Slot::Depth, 1),
            _ => return unsupported(format!("the built-in {which:?}")),
        };
        require(ty.scalars <= most, "a built-in has too many elements")?;
        for (index, (ty, offset)) in (0..).zip(ty.leaves(Default::default())?) {
            require(matches!(ty, Type::Pred | Type::U32 | Type::F32), "a built-in is made of 32-bit numbers")?;
            let is_distance = matches!(which, ClipDistance | CullDistance);
            let interpolation = if is_distance { qualifiers.interpolation(ty) } else { Interpolation::Flat };
            self.parts.push(Part { ty, offset: start + offset, slots: [slot(index)][..].into(), interpolation });
        }
        Ok(())
    }
}

impl Qualifiers {
    fn interpolation(self, ty: Type) -> Interpolation {
        let at = self.at.unwrap_or(Where::Anywhere);
        match ty {
            Type::F16 | Type::F32 if !self.is_flat && self.is_linear => Interpolation::Linear(at),
            Type::F16 | Type::F32 if !self.is_flat => Interpolation::Perspective(at),
            _ => Interpolation::Flat,
        }
    }
}

/// A scalar as a packet holds it.
pub fn widen(e: &Emitter, ty: Type, value: Value) -> Vec<Value> {
    match ty {
        Type::Pred => vec![e.select(value, e.word(1), e.word(0))],
        Type::F16 => vec![e.convert(Type::F32, ty, value)],
        _ if ty.bits() == 64 => e.regroup(&[value], 64, 32),
        _ => vec![e.extend(ty, value)],
    }
}

pub fn narrow(e: &Emitter, ty: Type, words: &[Value]) -> Value {
    match ty {
        Type::Pred => e.compare_to(Comparison::Ne, Type::U32, words[0], 0),
        Type::F16 => e.convert(ty, Type::F32, words[0]),
        _ if ty.bits() == 64 => e.regroup(words, 32, 64)[0],
        _ => words[0],
    }
}
