//! Each operation that is spelled in the host's instructions, on operands in each form that compiled code holds them in.

use warploom_engine::Launch;
use warploom_ir::op::*;
use warploom_ir::{Builder, Class, Flow, Space, Type, Value};

use super::{BLOCKS, Tiers};
use crate::support::*;

/// Of each operation in one kernel.
const TRIALS: usize = 24;
/// A thread has four operands for each trial, and then its result.
const SLOTS: usize = 5;
const RECORD_BYTES: usize = 8 * SLOTS * TRIALS;

fn operations() -> Vec<Alu> {
    use Type::*;
    let mut all = vec![Alu::Join, Alu::High];
    all.extend([Class::Pred, Class::Word, Class::Wide].map(Alu::Select));
    all.extend([IntOp::And, IntOp::Or, IntOp::Xor, IntOp::Not].map(|op| Alu::Int(op, Pred)));
    for ty in [U16, S16, U32, S32, U64, S64] {
        use IntOp::*;
        let ops =
            [Add, Sub, MulLow, MulHigh, MadLow, Div, Rem, Abs, Neg, Min, Max, And, Or, Xor, Not, ShiftLeft, ShiftRight];
        all.extend(ops.map(|op| Alu::Int(op, ty)));
        all.extend([MulWide, MadWide].map(|op| Alu::Int(op, ty)).into_iter().filter(|_| ty.bits() < 64));
        all.extend(
            [ExtractBits, InsertBits, CountOnes].map(|op| Alu::Int(op, ty)).into_iter().filter(|_| ty.bits() > 16),
        );
        let tests = [Comparison::Eq, Comparison::Ne, Comparison::Lt, Comparison::Le, Comparison::Gt, Comparison::Ge];
        all.extend(tests.map(|test| Alu::Compare { test, ty, ftz: false }));
    }
    for ty in [U32, S32] {
        let shapes = [DotShape::Four, DotShape::TwoLow, DotShape::TwoHigh];
        let dots = shapes.into_iter().flat_map(|shape| [false, true].map(|b_signed| IntOp::Dot { shape, b_signed }));
        all.extend(dots.chain([IntOp::Mul24Low]).map(|op| Alu::Int(op, ty)));
    }
    // These are spelled only if operands are constants, which few trials have.
    all.extend([IntOp::Permute(PermuteMode::Nibbles), IntOp::InsertBits].map(|op| Alu::Int(op, U32)).repeat(12));
    let integers = [U8, S8, U16, S16, U32, S32, U64, S64];
    for to in integers.into_iter().chain([F32, F64]) {
        all.extend(integers.into_iter().chain([F32, F64]).map(|from| Alu::Convert(Conversion::plain(to, from))));
    }
    for [first, second] in [[false, false], [false, true], [true, false], [true, true]] {
        all.push(Alu::Int(IntOp::Funnel { left: first, wrap: second }, U32));
        for rounding in [Rounding::NearestEven, Rounding::TowardZero, Rounding::Down, Rounding::Up] {
            let how = Conversion { rounding, ftz: first, saturate: second, ..Conversion::plain(F32, F32) };
            all.extend(
                [how, Conversion { whole: true, ..how }, Conversion { to: S32, ..how }, Conversion { to: U32, ..how }]
                    .map(Alu::Convert),
            );
        }
        all.extend(
            float_operations()
                .map(|op| Alu::Float(op, F32, FloatMode { ftz: first, saturate: second, ..FloatMode::PLAIN })),
        );
    }
    all.extend(float_operations().take(12).map(|op| Alu::Float(op, F64, FloatMode::PLAIN)));
    for (ty, ftz) in [(F32, false), (F32, true), (F64, false)] {
        use Comparison::*;
        let unordered = [EqUnordered, NeUnordered, LtUnordered, LeUnordered, GtUnordered, GeUnordered, Unordered];
        all.extend([Eq, Ne, Lt, Le, Gt, Ge, Ordered].into_iter().chain(unordered).map(|test| Alu::Compare {
            test,
            ty,
            ftz,
        }));
    }
    all
}

fn float_operations() -> impl Iterator<Item = FloatOp> {
    use {Approximation as A, FloatOp::*};
    let exact = [
        Add,
        Sub,
        Mul,
        Fma,
        Div,
        Reciprocal,
        Sqrt,
        Abs,
        Neg,
        CopySign,
        Min(Extremum::default()),
        Max(Extremum::default()),
    ];
    exact
        .into_iter()
        .chain([A::Reciprocal, A::Sqrt, A::ReciprocalSqrt, A::Div, A::DivFull, A::Exp2, A::Log2].map(Approximate))
}

/// Bits that are near an edge for some type, in the lower word or in both.
fn edgy(random: &mut Random) -> u64 {
    let float = |random: &mut Random, exponent_bits: u32, fraction_bits: u32| {
        let (top, noise) = ((1u64 << exponent_bits) - 1, random.bits());
        let exponent = random.pick(&[
            0,
            1,
            top / 4,
            top / 2 - 1,
            top / 2,
            top / 2 + 31,
            top / 2 + 32,
            top - 1,
            top,
            top,
            noise & top,
        ]);
        let fraction = random.pick(&[0, 0, 1, !0, noise >> 11]) & ((1 << fraction_bits) - 1);
        (noise >> 63 << exponent_bits | exponent) << fraction_bits | fraction
    };
    match random.below(8) {
        0 => random.bits(),
        1 => random.bits() % 70,
        2 => (random.bits() % 40).wrapping_neg(),
        3 => (1u64 << random.pick(&[7, 8, 15, 16, 31, 32, 63])).wrapping_sub(random.bits() % 3 * (random.bits() % 20)),
        4 | 5 => float(random, 11, 52),
        _ => float(random, 8, 23),
    }
}

struct Writer<'a> {
    builder: Builder,
    random: &'a mut Random,
    record: Value,
    thread: Value,
}

impl Writer<'_> {
    fn int(&mut self, op: IntOp, ty: Type, a: Value, bits: u64) -> Value {
        let b = self.builder.constant(if op == IntOp::MulWide { Class::Word } else { ty.class() }, bits);
        self.builder.alu(Alu::Int(op, ty), &[a, b])
    }

    /// The same in all lanes, in each row of the block, or in none.
    fn loaded(&mut self, ty: Type, offset: i32, sharing: usize) -> Value {
        let args = [
            special(&mut self.builder, Special::ThreadId(1)),
            self.builder.constant(Class::Word, RECORD_BYTES as u64),
            parameter(&mut self.builder),
        ];
        let of_row = self.builder.alu(Alu::Int(IntOp::MadWide, Type::U32), &args);
        load(&mut self.builder, Space::Global, ty, [args[2], of_row, self.record][sharing], offset)
    }

    fn operand(&mut self, class: Class, offset: i32) -> Value {
        let (ty, sharing) = (if class == Class::Wide { Type::U64 } else { Type::U32 }, self.random.below(2));
        match (class, self.random.below(9)) {
            (_, 0) => self.builder.constant(class, edgy(self.random)),
            (Class::Pred, _) => {
                let args = [self.operand(Class::Word, offset), self.operand(Class::Word, offset + 4)];
                self.builder.alu(Alu::Compare { test: Comparison::Lt, ty: Type::S32, ftz: false }, &args)
            }
            (_, 1 | 2) => self.loaded(ty, offset, sharing),
            (Class::Word, 3 | 4) => {
                let (base, alignment) =
                    (self.loaded(ty, offset, sharing), self.random.pick(&[!0, !0, !31, !127, 0xfe0, 0]));
                let (base, step) =
                    (self.int(IntOp::And, ty, base, alignment), self.random.pick(&[1, 1, 1, 2, 4, 12, !0, 1 << 27]));
                let rise = self.int(IntOp::MulLow, ty, self.thread, step);
                self.builder.alu(Alu::Int(IntOp::Add, ty), &[base, rise])
            }
            (Class::Word, 5) => {
                let args = [self.loaded(ty, offset, 2), self.builder.constant(class, 1f32.to_bits().into())];
                self.builder.alu(Alu::Float(FloatOp::Mul, Type::F32, FloatMode::PLAIN), &args)
            }
            (Class::Wide, 3..=5) => {
                let (index, base) = (self.operand(Class::Word, offset), self.loaded(ty, offset, sharing));
                let (signedness, scale) =
                    (self.random.pick(&[Type::U32, Type::S32]), self.random.pick(&[1, 4, 12, !3]));
                let scaled = self.int(IntOp::MulWide, signedness, index, scale);
                self.builder.alu(Alu::Int(IntOp::Add, ty), &[base, scaled])
            }
            _ => self.loaded(ty, offset, 2),
        }
    }
}

fn kernel(op: Alu, seed: u64) -> warploom_ir::Module {
    let mut builder = Builder::default();
    let [x, y, z, width, height] = [
        Special::ThreadId(0),
        Special::ThreadId(1),
        Special::ThreadId(2),
        Special::BlockSize(0),
        Special::BlockSize(1),
    ]
    .map(|which| special(&mut builder, which));
    let row = builder.alu(Alu::Int(IntOp::MadLow, Type::U32), &[z, height, y]);
    let own = builder.alu(Alu::Int(IntOp::MadLow, Type::U32), &[row, width, x]);
    let args = [own, builder.constant(Class::Word, RECORD_BYTES as u64), parameter(&mut builder)];
    let record = builder.alu(Alu::Int(IntOp::MadWide, Type::U32), &args);
    let mut writer = Writer { builder, random: &mut Random(seed), record, thread: x };
    let (classes, class) = op.signature();
    for start in (0..RECORD_BYTES as i32).step_by(8 * SLOTS) {
        let args: Vec<_> = (0..).zip(&classes).map(|(slot, &class)| writer.operand(class, start + 8 * slot)).collect();
        let (builder, ty) = (&mut writer.builder, if class == Class::Wide { Type::U64 } else { Type::U32 });
        let mut result = builder.alu(op, &args);
        if class == Class::Pred {
            let args = [result, builder.constant(Class::Word, 1), builder.constant(Class::Word, 0)];
            result = builder.alu(Alu::Select(Class::Word), &args);
        }
        store(builder, Space::Global, ty, record, start + 32, result);
    }
    writer.builder.terminate(Flow::Return, &[], &[]);
    module_of(vec![writer.builder.finish()], Vec::new())
}

#[test]
fn operations_give_the_same_bits() {
    let (mut tiers, random) = (Tiers::new(), &mut Random(7));
    let operands: Vec<u8> = (0..32 * RECORD_BYTES).flat_map(|_| edgy(random).to_le_bytes()).collect();
    for (seed, op) in (0..).zip(operations()) {
        let launch = Launch::new([1; 3], random.pick(&BLOCKS[..8]), Vec::new());
        let slots = launch.block.iter().product::<u32>() as usize * RECORD_BYTES / 8;
        let data = &operands[8 * random.below(operands.len() / 16)..][..8 * slots];
        let (outcomes, is_compiled) = tiers.run(|| kernel(op, seed), &launch, data);
        assert!(is_compiled);
        if outcomes[0] == outcomes[1] && outcomes[0].as_ref().is_ok_and(|written| written != data) {
            continue;
        }
        let [expected, got] = outcomes
            .map(|outcome| Vec::from_iter(outcome.unwrap().as_chunks().0.iter().map(|&it| u64::from_le_bytes(it))));
        for (expected, got) in expected.chunks(SLOTS).zip(got.chunks(SLOTS)) {
            assert!(expected == got, "{op:?}, seed {seed}, {:?}: {got:x?} is not {expected:x?}", launch.block);
        }
        panic!("{op:?} has written nothing");
    }
}
