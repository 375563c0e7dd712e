//! The arguments of OpenCL's kernels.

use rspirv::spirv::{Decoration, FunctionParameterAttribute, Op, SamplerAddressingMode};
use warploom_ir::op::IntOp;
use warploom_ir::{Parameter, Space, Type, Value};

use super::Translator;
use super::constants::fixed_sampler;
use super::pointer::Pointer;
use super::values::{Data, Item};
use crate::binary::{Id, Instruction};
use crate::error::{OrInvalid, Result, invalid};
use crate::module::{Image, Shape};
use crate::{Argument, ArgumentKind};

impl Translator<'_> {
    /// Loads them, and describes each in `declared`.
    pub fn arguments(&mut self, function: Id, declared: &mut Vec<(Argument, Parameter)>) -> Result<Vec<Item>> {
        let code = self.outline.functions.get(&function).or_invalid("a kernel's function is not defined")?;
        self.interface.bytes = 0;
        let parameters = code.iter().filter(|it| it.op == Op::FunctionParameter);
        parameters.map(|&i| self.argument(i, declared).map_err(|error| i.blame(error))).collect()
    }

    fn argument(&mut self, i: Instruction, declared: &mut Vec<(Argument, Parameter)>) -> Result<Item> {
        let (ty, name, is_copy) = (self.ty(i.ty)?, self.outline.name(i.id), self.is_by_value(i.id));
        let kind = match ty.shape {
            _ if is_copy => ArgumentKind::Value,
            Shape::Pointer(class) => match self.space_of(class)? {
                Space::Local | Space::Generic => {
                    return invalid("a kernel cannot take a pointer of this storage class");
                }
                space => ArgumentKind::Pointer(space),
            },
            Shape::Image(Image { geometry, is_buffer, reads, writes, .. }) => ArgumentKind::Image {
                geometry: geometry.or_invalid("a kernel cannot take this image")?,
                is_buffer,
                reads,
                writes,
            },
            Shape::Handle => ArgumentKind::Sampler,
            _ => ArgumentKind::Value,
        };
        let pointee = if is_copy { self.pointee(i.ty)? } else { ty.clone() };
        let (offset, size) = (self.interface.reserve(pointee.size, pointee.align)?, pointee.size as u32);
        let place = Pointer::new(ty.clone(), pointee, Space::Param, self.e.word(offset), 1);
        let item = match kind {
            _ if is_copy => Item::Pointer(place),
            ArgumentKind::Sampler => {
                let bits = self.load(&place)?[0];
                Item::Data(Data { ty, values: vec![self.sampler_from(bits)] })
            }
            _ => Item::Data(Data { ty, values: self.load(&place)? }),
        };
        declared.push((Argument { name: name.clone(), kind }, Parameter { name, offset, size }));
        Ok(item)
    }

    /// From the bits of OpenCL C's constants: 1 for normalized coordinates, twice the addressing mode, 32 for a linear filter.
    fn sampler_from(&self, bits: Value) -> Value {
        let (e, bits) = (self.e, self.e.resize(Type::U32, Type::U64, bits));
        let field =
            |shift, mask| e.int_by(IntOp::And, Type::U32, e.int_by(IntOp::ShiftRight, Type::U32, bits, shift), mask);
        let modes = Vec::from_iter(
            (0..).map_while(SamplerAddressingMode::from_u32).map(|mode| e.word(fixed_sampler(mode, 0, 0))),
        );
        let others = e.int(IntOp::Or, Type::U32, &[field(0, 1), field(4, 2)]);
        e.regroup(&[e.word(0), e.int(IntOp::Add, Type::U32, &[self.pick(&modes, field(1, 7)), others])], 32, 64)[0]
    }

    fn is_by_value(&self, parameter: Id) -> bool {
        let mut attributes = self.outline.decorations(parameter, None, Decoration::FuncParamAttr);
        attributes.any(|it| it == FunctionParameterAttribute::ByVal as u32)
    }

    /// A function gets its own copy of what is passed by value.
    pub(super) fn passed(&mut self, parameter: Instruction, argument: Item) -> Result<Item> {
        if !self.is_by_value(parameter.id) {
            return Ok(argument);
        }
        let from = self.as_pointer(argument)?;
        let (pointee, name) = (self.pointee(parameter.ty)?, self.outline.name(parameter.id));
        let align = pointee.align.max(4);
        let to = self.new_pointer(parameter.ty, self.stack_space(name, pointee.size, align), align)?;
        let is_packed = pointee.align == 1;
        let values = self.load(&Pointer { pointee, is_packed, ..from })?;
        self.store(&Pointer { is_packed, ..to.clone() }, &values).map(|()| Item::Pointer(to))
    }
}
