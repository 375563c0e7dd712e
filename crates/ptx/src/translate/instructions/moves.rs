//! `mov`: copies, addresses, packing and unpacking.

use warploom_ir::Values;

use super::{BITS, FLOATS, INTEGERS, Instruction, Translator, special};
use crate::source::{Result, invalid};
use crate::syntax::{Form, Operand, Ty};
use crate::translate::operands::{Fit, lanes_of};

pub fn mov<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (lanes, ty) = (i.lanes(), i.ty(&[&[Ty::Pred, Ty::B128], BITS, INTEGERS, FLOATS])?);
    let [destination, source] = i.operands()?;
    if let Form::Sink = destination.form {
        return invalid(destination.at, "expected a register");
    }
    if lanes > 1 {
        let values = vector(t, source, ty, lanes)?;
        return t.write_vector(destination, ty, Fit::Exact, &values);
    }
    let (to_parts, from_parts) = (t.elements(destination).len(), t.elements(source).len());
    if to_parts != 1 {
        let part = part_type(destination, ty, to_parts)?;
        let (mut values, mut bits) = (scalar(t, source, ty)?, ty.bits().min(64));
        while bits > part.bits() {
            bits /= 2;
            values = values.iter().flat_map(|&value| t.unpack(bits, value)).collect();
        }
        return t.write_vector(destination, part, Fit::Exact, &values);
    }
    let values = if from_parts != 1 {
        let part = part_type(source, ty, from_parts)?;
        let (mut values, mut bits) = (vector(t, source, part, from_parts)?, part.bits());
        while bits < ty.bits().min(64) {
            values = values.chunks(2).map(|pair| t.pack(bits, [pair[0], pair[1]])).collect();
            bits *= 2;
        }
        values
    } else {
        scalar(t, source, ty)?
    };
    t.write_vector(destination, ty, Fit::Exact, &values)
}

fn part_type(vector: &Operand, whole: Ty, parts: usize) -> Result<Ty> {
    match (whole.is_bits() && matches!(parts, 2 | 4)).then(|| Ty::of_bits(whole.bits() / parts as u32)) {
        Some(Some(part)) => Ok(part),
        _ => invalid(vector.at, format!("a `{whole}` cannot be split into {parts} parts")),
    }
}

fn scalar<'a>(t: &mut Translator<'a>, source: &Operand<'a>, ty: Ty) -> Result<Values> {
    if let Some(special) = special::read(t, source, ty, false)? {
        return Ok([special][..].into());
    }
    if !ty.is_float()
        && matches!(ty.bits(), 32 | 64)
        && let Some(named) = t.named(source, Some(ty.class()))?
    {
        return Ok([t.displace(named.address.base, named.address.offset)][..].into());
    }
    t.read_vector(source, ty, 1, Fit::Exact)
}

fn vector<'a>(t: &mut Translator<'a>, source: &Operand<'a>, ty: Ty, lanes: usize) -> Result<Values> {
    let elements = match source.plain_name() {
        Some(name) if lanes == 4 && t.find(name).is_none() => lanes_of(name, source.at, lanes),
        _ => t.counted_elements(source, lanes)?,
    };
    let mut values = Values::new();
    for element in &elements {
        values.extend(scalar(t, element, ty)?);
    }
    Ok(values)
}
