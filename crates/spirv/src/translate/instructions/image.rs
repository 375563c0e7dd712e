//! Images and samplers.

use rspirv::spirv::{ImageOperands, Op as SpirvOp};
use warploom_ir::op::{Geometry, ImageOp, ImageQuery, IntOp, Level, Op, Rounding, Sample};
use warploom_ir::{Class, Type, Value};

use crate::binary::{Id, Instruction};
use crate::emit::signed;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::Shape;
use crate::translate::Translator;
use crate::translate::values::{Data, Kind, Numbers};

/// `CL_R` and `CL_SNORM_INT8`, which SPIR-V numbers 0.
const FIRST_CHANNEL_ORDER: u64 = 0x10B0;
const FIRST_CHANNEL_TYPE: u64 = 0x10D0;

/// The optional operands that matter.
#[derive(Default)]
struct Extras {
    level: Option<Id>,
    gradients: Option<[Id; 2]>,
    offset: Option<Id>,
    /// One for each texel of a gather.
    four_offsets: Option<Id>,
}

impl Extras {
    fn read(operands: &[u32]) -> Result<Self> {
        use ImageOperands as Flags;
        let (flags, mut ids) = operands.split_first().map_or((0, [].iter()), |(&flags, ids)| (flags, ids.iter()));
        let flags = Flags::from_bits_retain(flags);
        if flags.intersects(Flags::BIAS | Flags::SAMPLE | Flags::MIN_LOD | Flags::OFFSETS) {
            return unsupported("one of its image operands");
        }
        let mut take = |flag| {
            flags.intersects(flag).then(|| ids.next().copied().or_invalid("it has too few operands")).transpose()
        };
        let (level, along_x, along_y) = (take(Flags::LOD)?, take(Flags::GRAD)?, take(Flags::GRAD)?);
        let (offset, four_offsets) = (take(Flags::CONST_OFFSET | Flags::OFFSET)?, take(Flags::CONST_OFFSETS)?);
        Ok(Self { level, gradients: along_x.zip(along_y).map(Into::into), offset, four_offsets })
    }
}

impl Translator<'_> {
    pub(super) fn image_operation(&mut self, i: Instruction) -> Result {
        use SpirvOp::*;
        let e = self.e;
        let Data { ty, values } = match i.op {
            ImageTexelPointer => {
                let pointer = self.pointer(i.operand(0)?)?;
                Data { values: self.load(&pointer)?, ty: pointer.pointee }
            }
            _ => self.data(i.operand(0)?)?,
        };
        let Shape::Image(image) = ty.shape else { return invalid("it needs an image") };
        let Some(geometry) = image.geometry else {
            return unsupported("an image with several samples, or an input attachment,");
        };
        let (handle, flat) =
            (values[0], if geometry.cube { Geometry { dimensions: 2, layered: true, cube: false } } else { geometry });
        let view = || e.int_by(IntOp::And, Type::U64, values[0], u32::MAX.into());
        // OpenCL's images carry their formats where a sampler would be.
        let handle = if self.outline.is_physical && i.op != ImageSampleExplicitLod { view() } else { handle };
        let values = match i.op {
            ImageQueryOrder | ImageQueryFormat => {
                let (place, first) =
                    if i.op == ImageQueryOrder { (2, FIRST_CHANNEL_ORDER) } else { (3, FIRST_CHANNEL_TYPE) };
                vec![e.int_by(IntOp::Sub, Type::U32, e.extend(Type::U16, e.regroup(&values, 64, 16)[place]), first)]
            }
            SampledImage => vec![e.int(
                IntOp::Or,
                Type::U64,
                &[handle, *self.data(i.operand(1)?)?.values.first().or_invalid("it needs a sampler")?],
            )],
            Image => vec![view()],
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels => return self.query_image(i, handle, geometry),
            ImageTexelPointer => {
                let place = self.coordinates(i.operand(1)?, flat, false)?.1;
                e.op(Op::Image(ImageOp::TexelAddress(flat)), &[vec![handle], place].concat(), &[Class::Wide]).to_vec()
            }
            ImageWrite => {
                let (place, Numbers { ty, values }) =
                    (self.coordinates(i.operand(1)?, flat, false)?.1, self.any_numbers(i.operand(2)?)?);
                require(ty != Type::Pred && ty.bits() <= 32, "a texel has channels of up to 32 bits")?;
                let channels = values
                    .into_iter()
                    .map(|value| e.convert(channel_type(ty), ty, value))
                    .chain([e.word(0); 3])
                    .take(4);
                e.op(
                    Op::Image(ImageOp::TexelStore(flat)),
                    &Vec::from_iter([handle].into_iter().chain(place).chain(channels)),
                    &[],
                );
                return Ok(());
            }
            ImageRead => {
                let place = self.coordinates(i.operand(1)?, flat, false)?.1;
                let channels =
                    e.op(Op::Image(ImageOp::TexelLoad(flat)), &[vec![handle], place].concat(), &[Class::Word; 4]);
                return self.define_texel(i, &channels);
            }
            _ => return self.sample(i, handle, geometry),
        };
        self.define(i, values)
    }

    fn define_texel(&mut self, i: Instruction, channels: &[Value]) -> Result {
        let (e, result) = (self.e, self.ty(i.ty)?);
        let ty = result.number().filter(|&ty| ty != Type::Pred).or_invalid("its result must be a texel")?;
        let channels = channels.iter().take(result.scalars as usize);
        self.define_numbers(i, ty, channels.map(|&channel| e.convert(ty, channel_type(ty), channel)))
    }

    /// `F32`s or `S32`s.
    fn words(&mut self, id: Id, count: u8) -> Result<(Type, Vec<Value>)> {
        let (e, Numbers { ty, values }) = (self.e, self.any_numbers(id)?);
        require(ty != Type::Pred && values.len() >= count.into(), "it has too few coordinates")?;
        let to = signed(channel_type(ty));
        Ok((
            to,
            values[..count.into()]
                .iter()
                .map(|&value| if ty == Type::U32 { value } else { e.convert(to, signed(ty), value) })
                .collect(),
        ))
    }

    /// The layer comes first. A projective position's divisor is left last.
    fn coordinates(&mut self, id: Id, geometry: Geometry, is_projective: bool) -> Result<(Type, Vec<Value>)> {
        let (ty, mut values) = self.words(id, geometry.dimensions + u8::from(geometry.layered || is_projective))?;
        if geometry.layered {
            values.rotate_right(1);
            if ty == Type::F32 {
                values[0] = self.e.real(ty, values[0]).to_integer(Type::U32, Rounding::NearestEven);
            } else if self.outline.is_physical {
                values[0] = self.e.int_by(IntOp::Max, ty, values[0], 0);
            }
        }
        Ok((ty, values))
    }

    fn sample(&mut self, i: Instruction, handle: Value, geometry: Geometry) -> Result {
        use SpirvOp::*;
        let e = self.e;
        let compare = matches!(i.op, ImageSampleDrefExplicitLod | ImageSampleProjDrefExplicitLod | ImageDrefGather);
        let is_projective = matches!(i.op, ImageSampleProjExplicitLod | ImageSampleProjDrefExplicitLod);
        let extras = Extras::read(i.from(2 + usize::from(compare || i.op == ImageGather)))?;
        let (coordinate, mut place) = self.coordinates(i.operand(1)?, geometry, is_projective)?;
        let mut reference = if compare { self.words(i.operand(2)?, 1)?.1 } else { Vec::new() };
        if let Some(divisor) = place.pop_if(|_| is_projective) {
            let divided = |value: &mut Value| *value = (e.real(Type::F32, *value) / e.real(Type::F32, divisor)).value;
            place.iter_mut().chain(&mut reference).for_each(divided);
        }
        let (level, detail) = match extras {
            Extras { level: Some(level), .. } => {
                let (ty, level) = self.words(level, 1)?;
                (Level::Explicit, vec![e.convert(coordinate, ty, level[0])])
            }
            Extras { gradients: Some([x, y]), .. } => (
                Level::Gradient,
                [self.words(x, geometry.dimensions)?.1, self.words(y, geometry.dimensions)?.1].concat(),
            ),
            _ => (Level::Base, Vec::new()),
        };
        let gather = match i.op {
            ImageGather => Some(self.number(i.operand(2)?)? as u8),
            _ => (i.op == ImageDrefGather).then_some(0),
        };
        let result = channel_type(self.ty(i.ty)?.number().unwrap_or(Type::F32));
        let sample = |offsets: &[Value]| {
            let how = Sample { geometry, coordinate, result, level, offsets: !offsets.is_empty(), gather, compare };
            e.op(
                Op::Image(ImageOp::Sample(how)),
                &[&[handle], &place[..], &detail, offsets, &reference].concat(),
                &[Class::Word; 4],
            )
        };
        let channels = match extras {
            // The last of a gather's texels is the one at the offset itself.
            Extras { four_offsets: Some(id), .. } => {
                self.data(id)?.values.chunks(2).map(|offset| sample(offset)[3]).collect()
            }
            Extras { offset: Some(id), .. } => sample(&self.words(id, geometry.dimensions)?.1),
            _ => sample(&[]),
        };
        self.define_texel(i, &channels)
    }

    fn query_image(&mut self, i: Instruction, handle: Value, geometry: Geometry) -> Result {
        let (e, ty) = (self.e, self.result_type(i, Kind::Integer)?);
        let level =
            if i.op == SpirvOp::ImageQuerySizeLod { self.integer_as(i.operand(1)?, Type::U32)? } else { e.word(0) };
        let sides = [ImageQuery::Width, ImageQuery::Height, ImageQuery::Depth];
        let sides = &sides[..if geometry.cube { 2 } else { geometry.dimensions.into() }];
        let asked = match i.op {
            SpirvOp::ImageQueryLevels => vec![ImageQuery::Levels],
            _ => sides.iter().copied().chain(geometry.layered.then_some(ImageQuery::Layers)).collect(),
        };
        let answer = |what| e.op(Op::Image(ImageOp::Query(what)), &[handle, level], &[Class::Word])[0];
        self.define_numbers(i, ty, asked.into_iter().map(|what| e.resize(ty, Type::U32, answer(what))))
    }
}

fn channel_type(ty: Type) -> Type {
    if ty.is_float() { Type::F32 } else { Type::U32 }
}
