//! OpenCL C's `printf`, whose arguments say what they are.

use std::ffi::c_int;

use warploom_ir::op::PrintedValue;

use super::{Arguments, Conversion, MAX_FIELD, Read, Value, string};

/// The text, and what `printf` returns: 0, or -1 if the arguments run out. Texts lie at offsets from `constants`.
pub fn format_described<E>(constants: u64, format: u64, start: u64, read: &mut Read<E>) -> Result<(Vec<u8>, u32), E> {
    let format = string(constants.wrapping_add(format), MAX_FIELD, read)?;
    let mut arguments = Arguments { start, offset: 0, count: 0, read };
    let (mut text, mut rest) = (Vec::new(), &format[..]);
    while let Some((&byte, after)) = rest.split_first() {
        let Some((conversion, after)) = (byte == b'%').then(|| Conversion::parse(after, true)).flatten() else {
            text.push(byte);
            rest = after;
            continue;
        };
        let Some(piece) = apply(&conversion, constants, &mut arguments)? else { return Ok((text, u32::MAX)) };
        text.extend(piece);
        rest = after;
    }
    Ok((text, 0))
}

fn apply<E>(conversion: &Conversion, constants: u64, arguments: &mut Arguments<E>) -> Result<Option<Vec<u8>>, E> {
    if conversion.letter == b'%' {
        return Ok(Some(b"%".into()));
    }
    let mut amounts = [0, -1];
    for (amount, written) in amounts.iter_mut().zip([Some(conversion.width), conversion.precision]) {
        if written.is_some_and(|written| written == b"*")
            && PrintedValue::from_word(arguments.take(4)? as u32).is_none()
        {
            return Ok(None);
        }
        *amount = written.map_or(Ok(*amount), |written| arguments.amount(written))?;
    }
    let Some(kind) = PrintedValue::from_word(arguments.take(4)? as u32) else { return Ok(None) };
    let (size, [width, precision]) = (u64::from(kind.element_bytes), amounts);
    let whole = size * u64::from(kind.elements.next_power_of_two());
    arguments.offset = arguments.offset.next_multiple_of(whole);
    let (end, mut elements) = (arguments.offset + whole, Vec::new());
    for _ in 0..kind.elements {
        let bits = arguments.take(size)?;
        let unused = if b"di".contains(&conversion.letter) { 64 - 8 * size } else { 0 };
        let integer = ((bits << unused) as i64 >> unused) as u64;
        let value = match (conversion.letter, conversion.size) {
            (b's', _) => Value::Text(string(constants.wrapping_add(bits), MAX_FIELD, arguments.read)?),
            _ if conversion.takes_float() && kind.is_float && size == 4 => {
                Value::Float(f32::from_bits(bits as u32).into())
            }
            _ if conversion.takes_float() => Value::Float(f64::from_bits(bits)),
            (b'c', _) | (_, b"h" | b"hh") => Value::Int(integer as c_int),
            _ => Value::Long(integer),
        };
        elements.push(conversion.show(width, precision, value));
    }
    arguments.offset = end;
    Ok(Some(elements.join(&b',')))
}
