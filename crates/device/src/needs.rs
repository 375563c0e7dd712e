//! What a kernel needs that its chip lacks.

use std::collections::{HashMap, HashSet};

use warploom_chip::{Chip, Feature};
use warploom_engine as engine;
use warploom_ir::op::{
    Alu, BulkCopy, BulkForm, CachePolicy, Collective, Conversion, FloatOp, MatrixOp, MemoryOp, Op, Special,
};
use warploom_ir::{Class, Function, Instruction, Location, Space, Type, Value};

/// How many lanes a mask of one word can name.
const WORD_LANES: u32 = 32;

/// The first thing in the kernel, or in what it can call, that the chip cannot do, as the end of a sentence.
pub(crate) fn first_unmet(code: &engine::Kernel, chip: &Chip) -> Option<String> {
    // The lanes of a graphics stage exchange values for derivatives, even on a chip that offers kernels no shuffles.
    let reads_packet =
        |it: &Instruction| matches!(it.op, Op::Memory(MemoryOp::Load(at)) if at.cache == CachePolicy::Packet);
    let is_stage = || code.bodies().into_iter().flatten().any(|body| body.instructions().any(reads_packet));
    let exchanges = [Feature::Shuffles, Feature::Votes];
    let is_granted = !exchanges.iter().all(|&feature| chip.has(feature)) && is_stage();
    let has = |feature| chip.has(feature) || is_granted && exchanges.contains(&feature);
    code.bodies().into_iter().flatten().find_map(|body| {
        let without_fp64 = if chip.has(Feature::Fp64) { HashSet::new() } else { scaled_integers(body) };
        body.instructions().find_map(|instruction| {
            let place = || format!(" at {}", place(body, instruction.location));
            if chip.warp_width > WORD_LANES && assumes_word_lanes(body, instruction, chip.warp_width) {
                let (name, lanes) = (&chip.name, chip.warp_width);
                return Some(format!("it assumes warps of {WORD_LANES} lanes{}, and {name}'s have {lanes}", place()));
            }
            let is_excused = instruction.results.first().is_some_and(|result| without_fp64.contains(result));
            let missing = features(instruction.op).into_iter().flatten().find(|&feature| !has(feature));
            missing.filter(|_| !is_excused).map(|feature| lack(chip, feature, &place()))
        })
    })
}

pub(crate) fn lack(chip: &Chip, feature: Feature, place: &str) -> String {
    let first = feature.first_preset().map(|name| format!("; the first chip with that feature is {name}"));
    format!("it needs {feature}{place}, which {} lacks{}", chip.name, first.unwrap_or_default())
}

fn features(op: Op) -> [Option<Feature>; 2] {
    let fp64 = |ty| (ty == Type::F64).then_some(Feature::Fp64);
    let only = match op {
        // Widening only moves bits, and `printf` does it to every float.
        Op::Alu(Alu::Convert(Conversion { from: Type::F32, to: Type::F64, .. })) => None,
        Op::Alu(Alu::Convert(Conversion { from, to, .. })) => fp64(from).or(fp64(to)),
        Op::Alu(Alu::Float(_, ty, _) | Alu::Compare { ty, .. } | Alu::Classify(_, ty)) => fp64(ty),
        Op::Memory(MemoryOp::Atomic(_, access) | MemoryOp::Atomic128(_, access)) => {
            return [fp64(access.ty), Some(atomics(access.space, access.ty))];
        }
        Op::Memory(MemoryOp::BulkCopy(BulkCopy { to, reduce: Some(_), form, .. })) => {
            let ty = if let BulkForm::Bytes(ty) = form { ty } else { Type::U32 };
            return [fp64(ty), Some(atomics(to, ty))];
        }
        Op::Matrix(MatrixOp::Meet) => None,
        Op::Matrix(_) => Some(Feature::Matrix),
        Op::MemoryBarrier(_) => Some(Feature::SharedAtomics),
        Op::Collective(Collective::Vote(_) | Collective::Ballot) => Some(Feature::Votes),
        Op::Collective(
            Collective::Shuffle(_) | Collective::MatchAny | Collective::MatchAll | Collective::Reduce(..),
        ) => Some(Feature::Shuffles),
        _ => None,
    };
    [only, None]
}

/// A generic address counts as a global one.
fn atomics(space: Space, ty: Type) -> Feature {
    match (matches!(space, Space::Shared | Space::Cluster), ty.class() == Class::Wide) {
        (true, true) => Feature::SharedAtomics64,
        (true, false) => Feature::SharedAtomics,
        (false, true) => Feature::GlobalAtomics64,
        (false, false) => Feature::GlobalAtomics,
    }
}

/// The steps by which a 64-bit integer times a constant becomes a float, where no double outlives them. Integer
/// arithmetic can do that, and single-precision sines and cosines do it to reduce a huge argument.
fn scaled_integers(body: &Function) -> HashSet<Value> {
    let uses = body.use_counts();
    let makers: HashMap<_, _> = body.instructions().filter_map(|it| Some((*it.results.first()?, it))).collect();
    let only_source = |instruction: &Instruction| {
        let mut variables = instruction.args.iter().filter(|&&arg| body.constant(arg).is_none());
        let source = variables.next().filter(|source| uses[source.index()] == 1 && variables.next().is_none())?;
        makers.get(source).copied()
    };
    let converts = |it: &Instruction, types| matches!(it.op, Op::Alu(Alu::Convert(c)) if (c.from, c.to) == types);
    let chains = body.instructions().filter(|it| converts(it, (Type::F64, Type::F32))).filter_map(|narrowing| {
        let product = only_source(narrowing).filter(|it| matches!(it.op, Op::Alu(Alu::Float(FloatOp::Mul, ..))))?;
        let integer = only_source(product).filter(|it| converts(it, (Type::S64, Type::F64)))?;
        Some([narrowing, product, integer].map(|step| step.results[0]))
    });
    chains.flatten().collect()
}

fn assumes_word_lanes(body: &Function, instruction: &Instruction, lanes: u32) -> bool {
    use Special::{ActiveLanes, LanesAbove, LanesAboveOrEqual, LanesBelow, LanesBelowOrEqual, LanesEqual};
    let is_word = |mask: Option<&Value>| mask.is_some_and(|&mask| body.class(mask) == Class::Word);
    match instruction.op {
        Op::Matrix(op) => !matches!(op, MatrixOp::MultiplyInSets(_)),
        Op::Collective(_) => is_word(instruction.args.first()),
        Op::Special(ActiveLanes | LanesEqual | LanesBelow | LanesBelowOrEqual | LanesAbove | LanesAboveOrEqual) => {
            is_word(instruction.results.first())
        }
        // A barrier counts whole warps.
        Op::Barrier(_) => {
            let threads = instruction.args.get(1).and_then(|&threads| body.constant(threads));
            threads.is_some_and(|threads| !threads.is_multiple_of(lanes.into()))
        }
        _ => false,
    }
}

/// The outermost source line is the user's own, where an inner one may be in a header.
fn place(body: &Function, location: Location) -> String {
    let position = |id: warploom_ir::PositionId| &body.positions[id.index()];
    let chain = std::iter::successors(location.source.map(position), |inner| inner.inlined_at.map(position));
    match chain.filter(|source| source.line > 0).last() {
        Some(source) => format!("{}:{}", source.file, source.line),
        None => body.language.line(location.input_line),
    }
}
