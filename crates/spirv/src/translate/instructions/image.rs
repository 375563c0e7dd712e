//! Images and samplers.

use rspirv::spirv::Op as SpirvOp;
use warploom_ir::op::{Geometry, ImageOp, ImageQuery, IntOp, Op, Rounding};
use warploom_ir::stage::{Interpolation, Slot};
use warploom_ir::{Class, Type, Value};

use super::sample::Extras;
use crate::binary::{Id, Instruction};
use crate::emit::signed;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Image, Shape};
use crate::translate::Translator;
use crate::translate::values::{Data, Kind, Numbers};

/// `CL_R` and `CL_SNORM_INT8`, which SPIR-V numbers 0.
const FIRST_CHANNEL_ORDER: u64 = 0x10B0;
const FIRST_CHANNEL_TYPE: u64 = 0x10D0;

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
            return unsupported("an image of this dimensionality");
        };
        let view = || e.int_by(IntOp::And, Type::U64, values[0], u32::MAX.into());
        // OpenCL's images carry their formats where a sampler would be.
        let handle = if self.outline.is_physical && i.op != ImageSampleExplicitLod { view() } else { values[0] };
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
            SpirvOp::Image => vec![view()],
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples => {
                return self.query_image(i, handle, geometry);
            }
            ImageQueryLod => {
                self.require_fragment()?;
                let geometry = Geometry { layered: false, ..geometry };
                let place = [vec![handle], self.words(i.operand(1)?, geometry.dimensions)?.1].concat();
                let levels = e.op(Op::Image(ImageOp::QueryLevel(geometry)), &place, &[Class::Word; 2]);
                return self.define_texel(i, &levels);
            }
            ImageTexelPointer => {
                let (flat, place) = self.texel_place(handle, image, i.operand(1)?, i.operand(2).ok())?;
                e.op(Op::Image(ImageOp::TexelAddress(flat)), &place, &[Class::Wide]).to_vec()
            }
            ImageWrite => {
                let (flat, mut args) =
                    self.texel_place(handle, image, i.operand(1)?, Extras::read(i.from(3))?.sample)?;
                let Numbers { ty, values } = self.any_numbers(i.operand(2)?)?;
                require(ty != Type::Pred && ty.bits() <= 32, "a texel has channels of up to 32 bits")?;
                let channels = values
                    .into_iter()
                    .map(|value| e.convert(channel_type(ty), ty, value))
                    .chain([e.word(0); 3])
                    .take(4);
                args.extend(channels);
                self.unless_helper(&[], || e.op(Op::Image(ImageOp::TexelStore(flat)), &args, &[]).to_vec());
                return Ok(());
            }
            ImageRead | ImageFetch if i.op == ImageRead || image.is_multisampled => {
                let (flat, place) = self.texel_place(handle, image, i.operand(1)?, Extras::read(i.from(2))?.sample)?;
                let channels = e.op(Op::Image(ImageOp::TexelLoad(flat)), &place, &[Class::Word; 4]);
                return self.define_texel(i, &channels);
            }
            _ => return self.sample(i, handle, geometry),
        };
        self.define(i, values)
    }

    /// The arguments that name one texel, or one sample of it, with the handle first.
    fn texel_place(
        &mut self,
        handle: Value,
        image: Image,
        id: Id,
        sample: Option<Id>,
    ) -> Result<(Geometry, Vec<Value>)> {
        const SLICES: Geometry = Geometry { dimensions: 2, layered: true, cube: false };
        let (e, mut flat) = (self.e, image.geometry.filter(|geometry| !geometry.cube).unwrap_or(SLICES));
        let mut place = self.coordinates(id, flat, false)?.1;
        let mut layer = flat.layered.then(|| place.remove(0));
        if image.is_attachment {
            self.require_fragment()?;
            for (axis, offset) in (0..).zip(&mut place) {
                let own = e.real(Type::F32, self.read_row(Slot::FragCoord(axis), Interpolation::Flat)?);
                *offset = e.int(IntOp::Add, Type::U32, &[own.to_integer(Type::S32, Rounding::TowardZero), *offset]);
            }
            // It is 0 without multiview, and with it an attachment has a layer for each view.
            layer = Some(self.read_row(Slot::ViewIndex, Interpolation::Flat)?);
        }
        if image.is_multisampled {
            let sample = self.integer_as(sample.or_invalid("it needs a sample's number")?, Type::U32)?;
            let count =
                || e.op(Op::Image(ImageOp::Query(ImageQuery::Samples)), &[handle, e.word(0)], &[Class::Word])[0];
            layer = Some(layer.map_or(sample, |layer| e.int(IntOp::MadLow, Type::U32, &[layer, count(), sample])));
        }
        flat.layered = layer.is_some();
        Ok((flat, [handle].into_iter().chain(layer).chain(place).collect()))
    }

    pub(super) fn define_texel(&mut self, i: Instruction, channels: &[Value]) -> Result {
        let (e, result) = (self.e, self.ty(i.ty)?);
        let ty = result.number().filter(|&ty| ty != Type::Pred).or_invalid("its result must be a texel")?;
        let channels = channels.iter().take(result.scalars as usize);
        self.define_numbers(i, ty, channels.map(|&channel| e.convert(ty, channel_type(ty), channel)))
    }

    /// `F32`s or `S32`s.
    pub(super) fn words(&mut self, id: Id, count: u8) -> Result<(Type, Vec<Value>)> {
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
    pub(super) fn coordinates(
        &mut self,
        id: Id,
        geometry: Geometry,
        is_projective: bool,
    ) -> Result<(Type, Vec<Value>)> {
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

    fn query_image(&mut self, i: Instruction, handle: Value, geometry: Geometry) -> Result {
        let (e, ty) = (self.e, self.result_type(i, Kind::Integer)?);
        let level =
            if i.op == SpirvOp::ImageQuerySizeLod { self.integer_as(i.operand(1)?, Type::U32)? } else { e.word(0) };
        let sides = [ImageQuery::Width, ImageQuery::Height, ImageQuery::Depth];
        let sides = &sides[..if geometry.cube { 2 } else { geometry.dimensions.into() }];
        let asked = match i.op {
            SpirvOp::ImageQueryLevels => vec![ImageQuery::Levels],
            SpirvOp::ImageQuerySamples => vec![ImageQuery::Samples],
            _ => sides.iter().copied().chain(geometry.layered.then_some(ImageQuery::Layers)).collect(),
        };
        let answer = |what| e.op(Op::Image(ImageOp::Query(what)), &[handle, level], &[Class::Word])[0];
        self.define_numbers(i, ty, asked.into_iter().map(|what| e.resize(ty, Type::U32, answer(what))))
    }
}

pub(super) fn channel_type(ty: Type) -> Type {
    if ty.is_float() { Type::F32 } else { Type::U32 }
}
