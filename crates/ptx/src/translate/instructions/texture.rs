//! Texture fetches and queries.

use warploom_ir::op::{Geometry, ImageOp, ImageQuery, Level, Op, Sample};
use warploom_ir::{Class, Type, Value, Values};

use super::{Instruction, Translator, WORD_INTEGERS};
use crate::source::{Result, invalid, unsupported};
use crate::syntax::{Form, Operand, Ty};
use crate::translate::operands::Fit;

const fn geometry(dimensions: u8, layered: bool, cube: bool) -> Geometry {
    Geometry { dimensions, layered, cube }
}

pub const FLAT_GEOMETRIES: &[(&str, Geometry)] = GEOMETRIES.split_at(5).0;
const GEOMETRIES: &[(&str, Geometry)] = &[
    ("1d", geometry(1, false, false)),
    ("2d", geometry(2, false, false)),
    ("3d", geometry(3, false, false)),
    ("a1d", geometry(1, true, false)),
    ("a2d", geometry(2, true, false)),
    ("cube", geometry(3, false, true)),
    ("acube", geometry(3, true, true)),
];

fn handle<'a>(t: &mut Translator<'a>, operand: &Operand<'a>) -> Result<Value> {
    // This is what reports a reference, as opposed to an object.
    t.named(operand, None)?;
    t.read(operand, Ty::U64)
}

/// The first `types.len()` elements of a vector. Three are written as four.
fn leading<'a>(t: &mut Translator<'a>, vector: &Operand<'a>, types: &[Ty]) -> Result<Values> {
    let elements = t.elements(vector);
    if elements.len() < types.len() || !matches!(elements.len(), 1 | 2 | 4) {
        return invalid(vector.at, format!("expected a vector of {} elements", types.len().next_power_of_two()));
    }
    elements.iter().zip(types).map(|(element, &ty)| t.read(element, ty)).collect()
}

/// The handle, the layer and the coordinates of `[handle, {…}]`.
pub fn place<'a>(t: &mut Translator<'a>, operand: &Operand<'a>, geometry: Geometry, coordinate: Ty) -> Result<Values> {
    let (image, coordinates) = match &operand.form {
        Form::Bracket(parts) if parts.len() == 2 => (&parts[0], &parts[1]),
        Form::Bracket(parts) if parts.len() == 3 => return unsupported(parts[1].at, "a separate sampler"),
        _ => return invalid(operand.at, "expected `[handle, coordinates]`"),
    };
    let types =
        &[Ty::U32, coordinate, coordinate, coordinate][usize::from(!geometry.layered)..=geometry.dimensions.into()];
    let mut args = leading(t, coordinates, types)?;
    args.insert(0, handle(t, image)?);
    Ok(args)
}

/// `tex` and `tld4`.
pub fn sample<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.any_flag(&["2dms", "a2dms"]) {
        return i.unsupported();
    }
    let (gather, level) = match i.opcode() {
        "tld4" => (Some(i.choose(&[("r", 0), ("g", 1), ("b", 2), ("a", 3)])?), None),
        _ => (None, i.pick(&[("base", Level::Base), ("level", Level::Explicit), ("grad", Level::Gradient)])),
    };
    let (level, geometry) = (level.unwrap_or(Level::Base), i.choose(GEOMETRIES)?);
    if gather.is_some() && !geometry.cube && geometry.dimensions != 2 {
        return i.invalid("needs two dimensions or a cube");
    }
    let result = i.ty(&[WORD_INTEGERS, &[Ty::F32], if gather.is_some() { &[] } else { &[Ty::F16, Ty::F16x2] }])?;
    let coordinate = i.ty(&[&[Ty::F32], if gather.is_some() || geometry.cube { &[] } else { &[Ty::S32] }])?;
    i.require(if result == Ty::F16x2 { "v2" } else { "v4" })?;

    let level_count = level.arguments(1);
    let operands = i.counted_operands(2 + level_count, 4 + level_count)?;
    let (levels, extras) = operands[2..].split_at(level_count);
    let dimensions = usize::from(geometry.dimensions);
    let mut args = place(t, &operands[1], geometry, coordinate)?;
    for operand in levels {
        let types = if level == Level::Explicit { &[coordinate][..] } else { &[Ty::F32; 3][..dimensions] };
        args.extend(leading(t, operand, types)?);
    }
    match extras {
        [] => {}
        [.., last] if !matches!(last.form, Form::Vector(_)) && t.read(last, Ty::F32).is_ok() => {
            return unsupported(last.at, "a depth comparison");
        }
        [offsets] if !geometry.cube => args.extend(leading(t, offsets, &[Ty::S32; 3][..dimensions])?),
        [.., last] => return invalid(last.at, "this operand does not belong here"),
    }

    let channel = if result.is_float() { Type::F32 } else { result.ir() };
    let sample = Sample {
        geometry,
        coordinate: coordinate.ir(),
        result: channel,
        level,
        offsets: !extras.is_empty(),
        gather,
        compare: false,
    };
    let mut channels = t.builder.emit(Op::Image(ImageOp::Sample(sample)), &args, &[Class::Word; 4]);
    if matches!(result, Ty::F16 | Ty::F16x2) {
        channels = channels.iter().map(|&channel| t.convert(Type::F16, Type::F32, channel)).collect();
    }
    if result == Ty::F16x2 {
        channels = channels.chunks(2).map(|pair| t.pack(16, [pair[0], pair[1]])).collect();
    }
    // No texture is sparse, so every texel is resident.
    let ((destination, resident), always) = (operands[0].sides(), t.truth(true));
    t.write_vector(destination, result, Fit::Exact, &channels)?;
    t.write_optional(resident, Ty::Pred, always)
}

/// `txq` and `suq`.
pub fn query<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    const QUERIES: &[(&str, ImageQuery)] = &[
        ("width", ImageQuery::Width),
        ("height", ImageQuery::Height),
        ("depth", ImageQuery::Depth),
        ("array_size", ImageQuery::Layers),
        ("num_mipmap_levels", ImageQuery::Levels),
        ("num_samples", ImageQuery::Samples),
        ("normalized_coords", ImageQuery::NormalizedCoordinates),
    ];
    const OF_FORMATS_AND_SAMPLERS: &[&str] = &[
        "channel_data_type",
        "channel_order",
        "memory_layout",
        "force_unnormalized_coords",
        "filter_mode",
        "addr_mode_0",
        "addr_mode_1",
        "addr_mode_2",
    ];
    if i.any_flag(OF_FORMATS_AND_SAMPLERS) {
        return i.unsupported();
    }
    let (queries, count) = match i.opcode() {
        "suq" => (&QUERIES[..4], 2),
        _ if i.flag("level") => (&QUERIES[..3], 3),
        _ => (QUERIES, 2),
    };
    let (query, ty, operands) = (i.choose(queries)?, i.ty(&[&[Ty::B32]])?, i.counted_operands(count, count)?);
    let image = match &operands[1].form {
        Form::Bracket(parts) if parts.len() == 1 => handle(t, &parts[0])?,
        _ => return invalid(operands[1].at, "expected `[handle]`"),
    };
    let base = t.word(0);
    let level = operands.get(2).map_or(Ok(base), |level| t.read(level, Ty::S32))?;
    let answer = t.value(Op::Image(ImageOp::Query(query)), &[image, level], Class::Word);
    t.write(&operands[0], ty, answer)
}
