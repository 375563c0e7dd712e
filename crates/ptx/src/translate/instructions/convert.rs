//! `cvt`.

use warploom_ir::Type;
use warploom_ir::op::{Alu, Conversion, IntOp, Rounding};

use super::float::ROUNDINGS;
use super::{FLOATS, HALVES, INTEGERS, Instruction, Translator, special};
use crate::source::Result;
use crate::syntax::Ty;
use crate::translate::operands::Fit;

const BYTES: &[Ty] = &[Ty::U8, Ty::S8];
const BYTE_PAIRS: &[Ty] = &[Ty::E4M3x2, Ty::E5M2x2];
const TO_WHOLE: &[(&str, Rounding)] =
    &[("rni", Rounding::NearestEven), ("rzi", Rounding::TowardZero), ("rmi", Rounding::Down), ("rpi", Rounding::Up)];

pub fn convert<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.flag("pack") {
        return pack_integers(t, i);
    }
    let to = i.ty(&[BYTES, INTEGERS, FLOATS, HALVES, BYTE_PAIRS, &[Ty::TF32]])?;
    let from = match to {
        Ty::F16x2 => i.ty(&[&[Ty::F32], BYTE_PAIRS]),
        Ty::BF16x2 | Ty::TF32 => i.ty(&[&[Ty::F32]]),
        Ty::E4M3x2 | Ty::E5M2x2 => i.ty(&[&[Ty::F32, Ty::F16x2]]),
        _ => i.ty(&[BYTES, INTEGERS, FLOATS, &[Ty::F16, Ty::BF16]]),
    }?;
    if to.ir().half().is_some() || BYTE_PAIRS.contains(&to) {
        return pair(t, i, to, from);
    }
    let conversion = scalar_modifiers(i, to, from)?;
    let [destination, source] = i.operands()?;
    let mut value = match special::read(t, source, from, true)? {
        Some(special) => special,
        None => t.read_fitting(source, from, Fit::OrWider)?,
    };
    if to.is_float() || from.is_float() || conversion.saturate || to.bits() != from.bits() || to.bits() < 32 {
        value = t.builder.alu(Alu::Convert(conversion), &[value]);
    }
    t.write_fitting(destination, to, Fit::OrWider, value)
}

fn scalar_modifiers(i: &mut Instruction, to: Ty, from: Ty) -> Result<Conversion> {
    let mut conversion = Conversion::plain(to.ir(), from.ir());
    if to == Ty::TF32 {
        conversion.rounding = i.choose(&[("rna", Rounding::NearestAway), ROUNDINGS[0], ROUNDINGS[1]])?;
        conversion.relu = conversion.rounding != Rounding::NearestAway && i.flag("relu");
        return Ok(Conversion { finite: i.flag("satfinite"), ..conversion });
    }
    if matches!((to, from), (Ty::F16 | Ty::BF16, Ty::F32)) {
        (conversion.relu, conversion.finite) = (i.flag("relu"), i.flag("satfinite"));
        if conversion.relu || conversion.finite {
            return Ok(Conversion { rounding: i.choose(&ROUNDINGS[..2])?, ..conversion });
        }
    }
    let has_bf16 = to == Ty::BF16 || from == Ty::BF16;
    let rounding = match (to.is_float(), from.is_float()) {
        (false, false) => None,
        (false, true) => Some(i.choose(TO_WHOLE)?),
        (true, true) if to == from => i.pick(TO_WHOLE).inspect(|_| conversion.whole = true),
        (true, true) if to.bits() >= from.bits() => has_bf16.then(|| i.pick(ROUNDINGS)).flatten(),
        (true, _) => Some(i.choose(ROUNDINGS)?),
    };
    let holds_every_value = match (to.is_signed(), from.is_signed()) {
        _ if to.is_float() || from.is_float() => false,
        (false, true) => false,
        (true, false) => to.bits() > from.bits(),
        _ => to.bits() >= from.bits(),
    };
    Ok(Conversion {
        rounding: rounding.unwrap_or_default(),
        ftz: (to == Ty::F32 || from == Ty::F32) && i.flag("ftz"),
        saturate: !holds_every_value && !has_bf16 && i.flag("sat"),
        ..conversion
    })
}

/// Two conversions at once. Of two operands, the first gives the upper half.
fn pair<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, to: Ty, from: Ty) -> Result<()> {
    let half = |ty: Ty| ty.ir().half().unwrap_or(ty.ir());
    let (to_bytes, from_bytes) = (BYTE_PAIRS.contains(&to), BYTE_PAIRS.contains(&from));
    let conversion = Conversion {
        rounding: i.choose(&ROUNDINGS[..if to_bytes || from_bytes { 1 } else { 2 }])?,
        relu: i.flag("relu"),
        finite: if to_bytes { i.require("satfinite").map(|()| true)? } else { !from_bytes && i.flag("satfinite") },
        ..Conversion::plain(half(to), half(from))
    };
    let (destination, halves) = if from == Ty::F32 {
        let [destination, upper, lower] = i.operands()?;
        (destination, t.read_each([lower, upper], from)?)
    } else {
        let [destination, both] = i.operands()?;
        let both = t.read_fitting(both, from, Fit::OrWider)?;
        (destination, t.unpack(from.bits() / 2, both))
    };
    let halves = halves.map(|half| t.builder.alu(Alu::Convert(conversion), &[half]));
    let mut packed = t.pack(to.bits() / 2, halves);
    if to_bytes {
        packed = t.convert(Type::U32, Type::U16, packed);
    }
    t.write_fitting(destination, to, Fit::OrWider, packed)
}

/// `cvt.pack`.
fn pack_integers<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.require("sat")?;
    let (signed, bits) = i.choose(&[
        ("u16", (false, 16)),
        ("s16", (true, 16)),
        ("u8", (false, 8)),
        ("s8", (true, 8)),
        ("u4", (false, 4)),
        ("s4", (true, 4)),
        ("u2", (false, 2)),
        ("s2", (true, 2)),
    ])?;
    i.require("s32")?;
    let types = if bits == 16 { &[Ty::S32; 2][..] } else { i.require("b32").map(|()| &[Ty::S32, Ty::S32, Ty::B32])? };
    let (destination, args) = t.sources(i, types)?;
    let least: i32 = if signed { -1 << (bits - 1) } else { 0 };
    let [upper, lower] = [args[0], args[1]].map(|value| {
        let value = t.int_with(IntOp::Max, Type::S32, value, least as u32);
        t.int_with(IntOp::Min, Type::S32, value, (least + (1 << bits) - 1) as u32)
    });
    let mut packed = lower;
    for (&field, position) in [upper].iter().chain(args.get(2)).zip([bits, 2 * bits]) {
        let args = [field, packed, t.word(position), t.word(32 - position)];
        packed = t.int(IntOp::InsertBits, Type::U32, &args);
    }
    t.write(destination, Ty::U32, packed)
}
