//! A fragment's inputs at other places than they are declared for.

use rspirv::spirv::GlslStd450Op as Glsl;
use warploom_ir::op::Comparison;
use warploom_ir::stage::{Interpolation, Slot, Where};
use warploom_ir::{Type, Value};

use super::derivatives::differences;
use crate::binary::Instruction;
use crate::emit::Real;
use crate::error::{OrInvalid, Result, require};
use crate::translate::Translator;
use crate::translate::pointer::Pointer;
use crate::translate::values::Kind;

/// What a copy of an input holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    At(Where),
    /// How it changes over a pixel along that axis, once it is divided by w if it has perspective.
    Slope(usize),
}

impl<'a> Translator<'a> {
    pub(in crate::translate) fn interpolate(&mut self, op: Glsl, i: Instruction) -> Result {
        self.require_fragment()?;
        let (e, ty, pointer) = (self.e, self.result_type(i, Kind::Float)?, self.pointer(i.operand(0)?)?);
        require(self.ty(i.ty)?.matches(&pointer.pointee), "its pointer is to another type")?;
        let packet = self.packet()?;
        let input = packet.varyings.iter().position(|it| it.pointer.base == pointer.base && !it.is_output);
        let (input, samples) = (input.or_invalid("it needs a pointer to an input")?, packet.samples);
        let first = packet.varyings[input].parts.iter().find(|part| part.offset == pointer.constant);
        let interpolation = first.map_or(Interpolation::Flat, |part| part.interpolation);
        let read = |t: &mut Self, version| {
            let base = t.version(input, version)?;
            t.load(&Pointer { base, ..pointer.clone() })
        };
        let values = match op {
            _ if interpolation == Interpolation::Flat => self.load(&pointer)?,
            Glsl::InterpolateAtCentroid => read(self, Version::At(Where::Centroid))?,
            Glsl::InterpolateAtSample => {
                let wanted = self.integer_as(i.operand(1)?, Type::U32)?;
                let mut values = read(self, Version::At(Where::OfSample(0)))?;
                for sample in 1..samples {
                    let is_wanted = e.compare_to(Comparison::Eq, Type::U32, wanted, sample.into());
                    let others = read(self, Version::At(Where::OfSample(sample as u8)))?;
                    values
                        .iter_mut()
                        .zip(others)
                        .for_each(|(value, other)| *value = e.select(is_wanted, other, *value));
                }
                values
            }
            // A value over w is linear on the screen, and so is 1 over w.
            _ => {
                let offset = self.reals(i.operand(1)?)?;
                require(offset.len() == 2, "its offset must have two components")?;
                let moved =
                    |[centre, x, y]: [Real<'a>; 3]| centre + x * offset[0].to(Type::F32) + y * offset[1].to(Type::F32);
                let weights = self.in_prologue(|t| {
                    let (weight, team) = (t.weight(interpolation)?, t.team());
                    let [x, y] = [0, 1].map(|axis| differences(team, axis, true, &[weight])[0]);
                    Ok([weight, x, y])
                })?;
                let centres = read(self, Version::At(Where::Centre))?;
                let (xs, ys) = (read(self, Version::Slope(0))?, read(self, Version::Slope(1))?);
                let each = |place: usize| {
                    let [centre, x, y] = [&centres, &xs, &ys].map(|values| e.real(ty, values[place]).to(Type::F32));
                    (moved([centre * weights[0], x, y]) / moved(weights)).to(ty).value
                };
                (0..centres.len()).map(each).collect()
            }
        };
        self.define_numbers(i, ty, values)
    }

    /// What makes an input at the pixel's centre linear on the screen.
    fn weight(&mut self, interpolation: Interpolation) -> Result<Real<'a>> {
        let e = self.e;
        Ok(match interpolation {
            Interpolation::Perspective(_) => {
                e.real(Type::F32, self.read_row(Slot::FragCoord(3), Interpolation::Linear(Where::Centre))?)
            }
            _ => e.literal(Type::F32, 1.0),
        })
    }

    /// The address of that copy of the input. It is made in the prologue, where quads are still whole.
    fn version(&mut self, input: usize, version: Version) -> Result<Value> {
        let (e, packet) = (self.e, self.packet()?);
        let (pointer, parts) = (packet.varyings[input].pointer.clone(), packet.varyings[input].parts.clone());
        if let Some(known) = packet.versions.iter().find(|known| (known.0, known.1) == (pointer.base, version)) {
            return Ok(known.2);
        }
        let id = packet.varyings[input].id;
        self.in_prologue(|t| {
            let base = t.stack_space(t.outline.name(id), pointer.pointee.size, pointer.align);
            t.packet()?.versions.push((pointer.base, version, base));
            let copy = Pointer { base, ..pointer };
            let axis = match version {
                Version::At(at) => return t.fill(&copy, &parts, |declared| moved_to(declared, at)).map(|()| base),
                Version::Slope(axis) => axis,
            };
            let team = t.team();
            for part in parts.iter().filter(|part| part.interpolation != Interpolation::Flat) {
                let centre = e.real(Type::F32, t.read_row(part.slots[0], moved_to(part.interpolation, Where::Centre))?);
                let slope = differences(team, axis, true, &[centre * t.weight(part.interpolation)?])[0].to(part.ty);
                t.store_leaves(&copy, &[(part.ty, part.offset)], &[slope.value])?;
            }
            Ok(base)
        })
    }
}

fn moved_to(declared: Interpolation, at: Where) -> Interpolation {
    match declared {
        Interpolation::Flat => declared,
        Interpolation::Perspective(_) => Interpolation::Perspective(at),
        Interpolation::Linear(_) => Interpolation::Linear(at),
    }
}
