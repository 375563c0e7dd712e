//! `vload` and `vstore` in all their forms.

use rspirv::spirv::OpenclStd100Op as Cl;
use warploom_ir::Type;
use warploom_ir::op::{Alu, Conversion};

use crate::binary::Instruction;
use crate::error::{OrInvalid, Result, require};
use crate::translate::Translator;
use crate::translate::instructions::convert::ROUNDINGS;

impl Translator<'_> {
    pub(super) fn move_vector(&mut self, op: Cl, i: Instruction) -> Result {
        use Cl::*;
        let is_load = matches!(op, vloadn | vload_half | vload_halfn | vloada_halfn);
        let stored = (!is_load).then(|| self.any_numbers(i.operand(0)?)).transpose()?;
        let (ty, count) = match &stored {
            Some(stored) => (stored.ty, stored.values.len()),
            None => self
                .ty(i.ty)
                .and_then(|it| Ok((it.number().or_invalid("its result must be a vector")?, it.count()?)))?,
        };
        let [index, pointer] = Instruction { operands: i.from((!is_load).into()), ..i }.take()?;
        let (e, mut pointer) = (self.e, self.pointer(pointer)?);
        let element = if matches!(op, vloadn | vstoren) { ty } else { Type::F16 };
        require(
            pointer.pointee.number() == Some(element) && ty.is_float() == element.is_float(),
            "its pointer is to another type",
        )?;
        let room = if matches!(op, vloada_halfn | vstorea_halfn | vstorea_halfn_r) {
            count.next_power_of_two()
        } else {
            count
        };
        let bytes = u64::from(element.bytes());
        self.step(&mut pointer, index, room as u64 * bytes)?;
        let leaves = Vec::from_iter((0..count as u64).map(|place| (element, place * bytes)));
        let Some(stored) = stored else {
            let values = self.load_leaves(&pointer, &leaves)?;
            return self.define_numbers(i, ty, values.into_iter().map(|value| e.convert(ty, element, value)));
        };
        let rounding = *ROUNDINGS.get(i.operand(3).unwrap_or(0) as usize).or_invalid("its rounding is unknown")?;
        let narrowing = Alu::Convert(Conversion { rounding, ..Conversion::plain(element, ty) });
        let values =
            stored.values.into_iter().map(|value| if ty == element { value } else { e.alu(narrowing, &[value]) });
        self.store_leaves(&pointer, &leaves, &Vec::from_iter(values))
    }
}
