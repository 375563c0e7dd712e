//! Carries out an image operation for one thread.

use std::slice::Iter;

use smallvec::SmallVec;
use warploom_ir::Type;
use warploom_ir::op::{Geometry, ImageOp, ImageQuery, Level, Sample, SurfaceAccess};

use super::sample::{Detail, Lookup, Texture};
use super::{Image, ImageError, Plane, Sampler, Texels, surface, texel};
use crate::FaultKind;
use crate::memory::{Memory, MemoryError};

pub type Arguments = SmallVec<[u64; 16]>;

/// The IR's list for one lane, without the handle, and then the gradients that the operation takes from its quad.
/// `together` are the lanes that take part, and `get` gives an argument of a lane by its place in the whole list.
pub fn arguments(op: ImageOp, count: usize, lane: u32, together: u64, get: impl Fn(usize, u32) -> u64) -> Arguments {
    let mut args = Arguments::from_iter((1..count).map(|place| get(place, lane)));
    let Some(geometry) = op.differenced() else { return args };
    for pair in [quad_pair(lane, 0, together), quad_pair(lane, 1, together)] {
        for place in (1 + usize::from(geometry.layered)..).take(geometry.dimensions.into()) {
            let ends = pair.map(|pair| pair.map(|lane| f32::from_bits(get(place, lane) as u32)));
            args.push(ends.map_or(0.0, |[from, to]| to - from).to_bits().into());
        }
    }
    args
}

/// The lanes whose difference is a quad's gradient along an axis of the screen.
#[inline(always)]
pub(super) fn quad_pair(lane: u32, axis: usize, together: u64) -> Option<[u32; 2]> {
    let (along, across) = (1 << axis, 2 >> axis);
    let whole =
        |first: u32| (together >> first & together >> (first | along) & 1 != 0).then_some([first, first | along]);
    whole(lane & !3).or(whole(lane & !3 | across))
}

/// `args` are as [`arguments`] gives them. `results` is the number of elements that a `SurfaceLoad` reads.
pub fn execute(
    op: ImageOp,
    (image, sampler): (&Image, Option<&Sampler>),
    memory: &Memory,
    args: &[u64],
    results: usize,
    touched: Option<&Texels>,
) -> Result<[u64; 4], ImageError> {
    let mut args = args.iter();
    let touch = |address: Option<u64>| {
        touched.inspect(|touched| touched.borrow_mut().extend(address));
        address
    };
    let position = |access: SurfaceAccess, args: &mut Iter<u64>| {
        let position = surface::position(access.geometry, args);
        touched.inspect(|_| _ = touch(surface::locate(access, image, position, 1).ok().flatten()));
        position
    };
    // Zero where there is no texel.
    let read = |found: Option<(&Plane, [u32; 3])>| -> Result<[u64; 4], MemoryError> {
        let Some((plane, place)) = found else { return Ok([0; 4]) };
        let texel = texel::read(memory, plane, image.format, place, touched)?;
        Ok(image.swizzle.apply(texel, image.format.one()).map(u64::from))
    };
    let misused = |message: &str| Err(ImageError { kind: FaultKind::IllegalInstruction, message: message.into() });
    match (op, sampler) {
        (ImageOp::Query(what), _) => Ok([query(what, image, sampler, word(&mut args)).into(), 0, 0, 0]),
        (ImageOp::Sample(how), Some(sampler)) => {
            let (texture, lookup) =
                (Texture { image, sampler, memory, touched }, lookup(how, sampler.short_offsets, &mut args));
            let channels = match how.gather {
                Some(channel) => texture.gather(&lookup, channel.into())?,
                None if image.buffer || how.coordinate != Type::F32 => texture.fetch(&lookup)?,
                None => texture.sample(&lookup)?,
            };
            Ok(channels.map(u64::from))
        }
        (ImageOp::Sample(how), None) if how.coordinate != Type::F32 && how.gather.is_none() => {
            Ok(read(find_whole(image, &lookup(how, false, &mut args)))?)
        }
        (ImageOp::QueryLevel(geometry), Some(sampler)) => {
            let (level, ty) = (Level::Implicit { biased: false, bounded: false }, Type::F32);
            let how =
                Sample { geometry, coordinate: ty, result: ty, level, offsets: false, gather: None, compare: false };
            let [level, detail] = Texture { image, sampler, memory, touched }.levels(&lookup(how, false, &mut args));
            Ok([level, detail, 0.0, 0.0].map(|level| level.to_bits().into()))
        }
        (ImageOp::Sample(_) | ImageOp::QueryLevel(_), None) => {
            misused("a texture fetch was given the handle of a surface, which has no sampler")
        }
        (ImageOp::TexelLoad(geometry), _) => Ok(read(image.find(0, surface::position(geometry, &mut args)))?),
        _ if op.writes() && image.format.compression.is_some() => misused("a compressed image cannot be written"),
        (ImageOp::TexelStore(geometry), _) => {
            if let Some(address) = touch(locate(image, geometry, &mut args)) {
                texel::write(memory, address, image.format, [(); 4].map(|()| word(&mut args)))?;
            }
            Ok([0; 4])
        }
        (ImageOp::TexelAddress(geometry), _) => Ok([locate(image, geometry, &mut args).unwrap_or(0), 0, 0, 0]),
        (_, Some(_)) => misused("a surface access was given the handle of a texture"),
        _ if image.format.compression.is_some() => misused("a compressed image cannot be a surface"),
        (ImageOp::SurfaceLoad(access), None) => {
            surface::load(access, image, memory, position(access, &mut args), results.min(4))
        }
        (ImageOp::SurfaceStore(access), None) => {
            let position = position(access, &mut args);
            surface::store(access, image, memory, position, args.as_slice()).map(|()| [0; 4])
        }
        (ImageOp::SurfaceReduce(op, access), None) => {
            let position = position(access, &mut args);
            surface::reduce(op, access, image, memory, position, args.next().copied().unwrap_or(0)).map(|()| [0; 4])
        }
    }
}

/// The address and the size of what [`execute`] would write.
pub fn written(op: ImageOp, image: &Image, args: &[u64]) -> Option<(u64, u64)> {
    let mut args = args.iter();
    match op {
        ImageOp::TexelStore(geometry) => Some((locate(image, geometry, &mut args)?, image.format.texel_bytes().into())),
        ImageOp::SurfaceStore(access) | ImageOp::SurfaceReduce(_, access) => {
            let position = surface::position(access.geometry, &mut args);
            let address = surface::locate(access, image, position, args.len()).ok()??;
            Some((address, u64::from(access.ty.bytes()) * args.len() as u64))
        }
        _ => None,
    }
}

fn locate(image: &Image, geometry: Geometry, args: &mut Iter<u64>) -> Option<u64> {
    image.locate(0, surface::position(geometry, args))
}

/// The texel at a lookup's whole coordinates and level.
fn find_whole<'a>(image: &'a Image, lookup: &Lookup) -> Option<(&'a Plane, [u32; 3])> {
    let mut place = [0, 0, lookup.layer.into()];
    place[..lookup.dimensions].copy_from_slice(&lookup.offset[..lookup.dimensions]);
    let level = if let Detail::Level(level) = lookup.detail { level as i64 } else { 0 };
    image.find(level.try_into().ok()?, place)
}

pub(super) fn word(args: &mut Iter<u64>) -> u32 {
    args.next().map_or(0, |&bits| bits as u32)
}

fn number(args: &mut Iter<u64>, ty: Type) -> f32 {
    let bits = word(args);
    let value = if ty == Type::F32 { f32::from_bits(bits) } else { bits as i32 as f32 };
    if value.is_nan() { 0.0 } else { value }
}

fn lookup(how: Sample, has_short_offsets: bool, args: &mut Iter<u64>) -> Lookup {
    let dimensions = usize::from(how.geometry.dimensions.min(3));
    let floats =
        |args: &mut Iter<u64>| [0, 1, 2].map(|axis| if axis < dimensions { number(args, Type::F32) } else { 0.0 });
    let integers = |args: &mut Iter<u64>| [0, 1, 2].map(|axis| if axis < dimensions { word(args) as i32 } else { 0 });
    let layer = if how.geometry.layered { word(args) } else { 0 };
    let (position, whole) =
        if how.coordinate == Type::F32 { (floats(args), [0; 3]) } else { ([0.0; 3], integers(args)) };
    let mut detail = match how.level {
        Level::Base | Level::Implicit { .. } => Detail::Level(0.0),
        Level::Explicit => Detail::Level(number(args, how.coordinate)),
        Level::Gradient | Level::BoundedGradient => Detail::Gradients([floats(args), floats(args)]),
    };
    let bias = if let Level::Implicit { biased: true, .. } = how.level { number(args, Type::F32) } else { 0.0 };
    let is_bounded = matches!(how.level, Level::Implicit { bounded: true, .. } | Level::BoundedGradient);
    let least_level = if is_bounded { number(args, Type::F32) } else { f32::NEG_INFINITY };
    let (steps, spare) = (if how.offsets { integers(args) } else { [0; 3] }, if has_short_offsets { 28 } else { 0 });
    let offset = [0, 1, 2].map(|axis| i64::from(whole[axis]) + i64::from(steps[axis] << spare >> spare));
    let depth_reference = how.compare.then(|| f32::from_bits(word(args)));
    if let Level::Implicit { .. } = how.level {
        detail = Detail::Gradients([floats(args), floats(args)]);
    }
    Lookup { dimensions, cube: how.geometry.cube, layer, position, detail, bias, least_level, offset, depth_reference }
}

fn query(what: ImageQuery, image: &Image, sampler: Option<&Sampler>, level: u32) -> u32 {
    let extent = image.levels.get(level as usize).map_or([0; 3], |plane| plane.extent);
    match what {
        ImageQuery::Width => extent[0],
        ImageQuery::Height => extent[1],
        ImageQuery::Depth => extent[2],
        ImageQuery::Layers if image.layered => extent[2] / if image.cube { 6 } else { image.samples },
        ImageQuery::Layers => 0,
        ImageQuery::Levels => image.levels.len() as u32,
        ImageQuery::Samples => image.samples,
        ImageQuery::NormalizedCoordinates => sampler.is_some_and(|sampler| sampler.normalized_coordinates).into(),
    }
}
