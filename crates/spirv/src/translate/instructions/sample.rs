//! Reads through the texture unit.

use rspirv::spirv::{ImageOperands, Op as SpirvOp};
use warploom_ir::op::{Geometry, ImageOp, Level, Op, Sample};
use warploom_ir::{Class, Type, Value};

use super::image::channel_type;
use crate::binary::{Id, Instruction};
use crate::error::{OrInvalid, Result, unsupported};
use crate::translate::Translator;

/// The optional operands that matter.
#[derive(Default)]
pub struct Extras {
    bias: Option<Id>,
    level: Option<Id>,
    gradients: Option<[Id; 2]>,
    offset: Option<Id>,
    /// One for each texel of a gather.
    four_offsets: Option<Id>,
    pub sample: Option<Id>,
    least_level: Option<Id>,
}

impl Extras {
    pub fn read(operands: &[u32]) -> Result<Self> {
        use ImageOperands as Flags;
        let (flags, mut ids) = operands.split_first().map_or((0, [].iter()), |(&flags, ids)| (flags, ids.iter()));
        let flags = Flags::from_bits_retain(flags);
        if flags.intersects(Flags::OFFSETS) {
            return unsupported("one of its image operands");
        }
        let mut take = |flag| {
            flags.intersects(flag).then(|| ids.next().copied().or_invalid("it has too few operands")).transpose()
        };
        let bias = take(Flags::BIAS)?;
        let (level, along_x, along_y) = (take(Flags::LOD)?, take(Flags::GRAD)?, take(Flags::GRAD)?);
        let (offset, four_offsets) = (take(Flags::CONST_OFFSET | Flags::OFFSET)?, take(Flags::CONST_OFFSETS)?);
        let (sample, least_level) = (take(Flags::SAMPLE)?, take(Flags::MIN_LOD)?);
        let gradients = along_x.zip(along_y).map(Into::into);
        Ok(Self { bias, level, gradients, offset, four_offsets, sample, least_level })
    }
}

impl Translator<'_> {
    pub(super) fn sample(&mut self, i: Instruction, handle: Value, geometry: Geometry) -> Result {
        use SpirvOp::*;
        let e = self.e;
        let (is_implicit, is_projective, compare) = match i.op {
            ImageSampleImplicitLod => (true, false, false),
            ImageSampleDrefImplicitLod => (true, false, true),
            ImageSampleProjImplicitLod => (true, true, false),
            ImageSampleProjDrefImplicitLod => (true, true, true),
            ImageSampleProjExplicitLod => (false, true, false),
            ImageSampleProjDrefExplicitLod => (false, true, true),
            ImageSampleDrefExplicitLod | ImageDrefGather => (false, false, true),
            _ => (false, false, false),
        };
        let extras = Extras::read(i.from(2 + usize::from(compare || i.op == ImageGather)))?;
        let (coordinate, mut place) = self.coordinates(i.operand(1)?, geometry, is_projective)?;
        let mut reference = if compare { self.words(i.operand(2)?, 1)?.1 } else { Vec::new() };
        if let Some(divisor) = place.pop_if(|_| is_projective) {
            let divided = |value: &mut Value| *value = (e.real(Type::F32, *value) / e.real(Type::F32, divisor)).value;
            place.iter_mut().chain(&mut reference).for_each(divided);
        }
        let mut optional = |id: Option<Id>| id.map_or(Ok(Vec::new()), |id| self.words(id, 1).map(|words| words.1));
        let (bias, least) = (optional(extras.bias)?, optional(extras.least_level)?);
        let (level, detail) = match extras {
            _ if is_implicit => {
                self.require_fragment()?;
                (Level::Implicit { biased: !bias.is_empty(), bounded: !least.is_empty() }, [bias, least].concat())
            }
            Extras { bias: Some(_), .. } => return unsupported("a bias without an implicit level"),
            Extras { level: Some(level), .. } => {
                let (ty, level) = self.words(level, 1)?;
                (Level::Explicit, vec![e.convert(coordinate, ty, level[0])])
            }
            Extras { gradients: Some([x, y]), .. } => (
                if least.is_empty() { Level::Gradient } else { Level::BoundedGradient },
                [self.words(x, geometry.dimensions)?.1, self.words(y, geometry.dimensions)?.1, least].concat(),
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
}
