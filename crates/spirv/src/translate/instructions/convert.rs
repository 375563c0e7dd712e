//! Conversions, and casts that keep the bits.

use rspirv::spirv::{Decoration, Op};
use warploom_ir::Type;
use warploom_ir::op::{Alu, Conversion, Rounding};

use crate::binary::Instruction;
use crate::emit::signed;
use crate::error::{OrInvalid, Result, require};
use crate::module::Shape;
use crate::translate::Translator;
use crate::translate::values::{Kind, Numbers};

/// In the order of their numbers.
pub(super) const ROUNDINGS: [Rounding; 4] = [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];

impl Translator<'_> {
    pub(super) fn conversion(&mut self, i: Instruction) -> Result {
        use Op::*;
        let (e, kind) = (self.e, |is_float| if is_float { Kind::Float } else { Kind::Integer });
        match i.op {
            Bitcast => return self.bitcast(i),
            QuantizeToF16 => {
                return self.map_reals(i, |[a]| {
                    let rounded = a.to(Type::F16).to(a.ty);
                    rounded.unless(rounded.abs().below(2f64.powi(-14)), a.like(0.0).with_sign_of(a))
                });
            }
            _ => {}
        }
        let source = self.numbers(i.operand(0)?, kind(matches!(i.op, ConvertFToU | ConvertFToS | FConvert)))?;
        let result = self.result_type(i, kind(matches!(i.op, ConvertSToF | ConvertUToF | FConvert)))?;
        let from = if matches!(i.op, ConvertSToF | SConvert | SatConvertSToU) { signed(source.ty) } else { source.ty };
        let to = if matches!(i.op, ConvertFToS | SConvert | SatConvertUToS) { signed(result) } else { result };
        let saturate = matches!(i.op, SatConvertSToU | SatConvertUToS)
            || self.outline.decoration(i.id, Decoration::SaturatedConversion).is_some();
        let rounding = self.outline.decoration(i.id, Decoration::FPRoundingMode);
        let rounding = *ROUNDINGS
            .get(rounding.unwrap_or((!to.is_float()).into()) as usize)
            .or_invalid("its rounding is unknown")?;
        let converted = source.values.into_iter().map(|value| match (from.is_float() || to.is_float(), saturate) {
            (true, _) => e.alu(Alu::Convert(Conversion { rounding, ..Conversion::plain(to, from) }), &[value]),
            (false, true) => e.alu(Alu::Convert(Conversion { saturate, ..Conversion::plain(to, from) }), &[value]),
            (false, false) => e.resize(to, from, value),
        });
        self.define_numbers(i, result, converted)
    }

    fn bitcast(&mut self, i: Instruction) -> Result {
        let (result, source) = (self.ty(i.ty)?, self.data(i.operand(0)?)?.ty);
        if let (Shape::Pointer(_), Shape::Pointer(_)) = (&result.shape, &source.shape) {
            return self.cast_pointer(i);
        }
        let to = result.number().or_invalid("its result must be a scalar or a vector")?;
        let Numbers { ty: from, values } = self.any_numbers(i.operand(0)?)?;
        let bits = values.len() as u32 * from.bits();
        require(![to, from].contains(&Type::Pred) && bits.is_multiple_of(to.bits()), "its types differ in size")?;
        self.define_numbers(i, to, self.e.regroup(&values, from.bits(), to.bits()))
    }
}
