//! Implicit levels in whole warps, where lanes have different images and some have left.

use warploom_engine::image::{ChannelKind, Format, Image, Plane, Sampler, View};
use warploom_engine::memory::Kind;
use warploom_ir::op::{Alu, Comparison, Geometry, ImageOp, Level, Op, Sample};
use warploom_ir::{Builder, Class, Flow, Space, Type};

use crate::support::*;

const THREADS: u32 = 128;

/// A thread's record is a handle and two coordinates. Unless the handle is 0, red and green take the coordinates' place.
fn kernel() -> warploom_ir::Module {
    let mut builder = Builder::default();
    let record = own_record(&mut builder, 16);
    let [handle, x, y] = [(Type::U64, 0), (Type::F32, 8), (Type::F32, 12)]
        .map(|(ty, at)| load(&mut builder, Space::Global, ty, record, at));
    let (zero, stay, leave) = (builder.constant(Class::Wide, 0), builder.block(), builder.block());
    let has_image = builder.alu(Alu::Compare { test: Comparison::Ne, ty: Type::U64, ftz: false }, &[handle, zero]);
    builder.terminate(Flow::Branch, &[has_image], &[stay, leave]);
    builder.switch_to(leave);
    builder.terminate(Flow::Return, &[], &[]);
    builder.switch_to(stay);
    let how = Sample {
        geometry: Geometry { dimensions: 2, layered: false, cube: false },
        coordinate: Type::F32,
        result: Type::U32,
        level: Level::Implicit { biased: false, bounded: false },
        offsets: false,
        gather: None,
        compare: false,
    };
    let texel = builder.emit(Op::Image(ImageOp::Sample(how)), &[handle, x, y], &[Class::Word; 4]);
    store(&mut builder, Space::Global, Type::U32, record, 8, texel[0]);
    store(&mut builder, Space::Global, Type::U32, record, 12, texel[1]);
    builder.terminate(Flow::Return, &[], &[]);
    module_of(vec![builder.finish()], Vec::new())
}

#[test]
fn each_lane_reads_its_own_image_at_its_quads_level() {
    for machine in every_machine() {
        // Red is the image's number, and green the level's. Texels of three bytes are read lane by lane.
        let handles = [2, 3, 4].map(|channels: u8| {
            let levels = (0..4).map(|level| {
                let (side, address) = (8 >> level, machine.memory.allocate(256, Kind::Device).unwrap());
                machine.memory.write(address, &[channels, level, 0, 0][..channels.into()].repeat(64)).unwrap();
                Plane { address, extent: [side, side, 1], row_pitch: 8 * u64::from(channels), slice_pitch: 0 }
            });
            let image = Image::new(Format::plain(ChannelKind::Unsigned, 1, channels), levels.collect());
            let sampler = Sampler { normalized_coordinates: true, max_level: 9.0, ..Sampler::default() };
            machine.images.insert(View { image, sampler: Some(sampler) })
        });
        let mut random = Random(3);
        let (mut data, mut expected) = (Vec::new(), Vec::new());
        for quad in 0..THREADS / 4 {
            let (level, gone) = (random.below(4) as u32, if quad < 16 { 4 } else { random.below(6) });
            for corner in 0..4 {
                let image = random.below(3);
                let place = [corner & 1, corner >> 1].map(|steps| (steps << level) as f32 / 8.0).map(f32::to_bits);
                let (handle, texel) =
                    if corner == gone { (0, place) } else { (handles[image], [image as u32 + 2, level]) };
                data.extend([&handle.to_le_bytes()[..], place.map(u32::to_le_bytes).as_flattened()].concat());
                expected.extend([&handle.to_le_bytes()[..], texel.map(u32::to_le_bytes).as_flattened()].concat());
            }
        }
        run(&machine, kernel(), grid(1, THREADS), &mut data).unwrap();
        assert_eq!(data, expected);
    }
}
