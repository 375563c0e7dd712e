//! Reductions and scans, from shuffles.

use rspirv::spirv::{GroupOperation, Op};
use warploom_ir::op::{Comparison, IntOp, ShuffleMode, Special};
use warploom_ir::{Type, Value};

use super::{HIGHEST, Team};
use crate::binary::Instruction;
use crate::emit::{Emitter, signed};
use crate::error::{Result, require, unsupported};
use crate::translate::Translator;
use crate::translate::values::{Kind, Numbers};

/// How values of one type are combined. Floats take the integers' names for it.
#[derive(Clone, Copy)]
pub struct Combiner<'e> {
    e: &'e Emitter,
    op: IntOp,
    ty: Type,
}

impl<'e> Combiner<'e> {
    pub fn of(e: &'e Emitter, instruction: Op, ty: Type) -> Result<Self> {
        use Op::*;
        let (op, kind) = match instruction {
            GroupNonUniformIAdd | GroupIAdd => (IntOp::Add, Kind::Integer),
            GroupNonUniformFAdd | GroupFAdd => (IntOp::Add, Kind::Float),
            GroupNonUniformIMul => (IntOp::MulLow, Kind::Integer),
            GroupNonUniformFMul => (IntOp::MulLow, Kind::Float),
            GroupNonUniformSMin | GroupNonUniformUMin | GroupSMin | GroupUMin => (IntOp::Min, Kind::Integer),
            GroupNonUniformFMin | GroupFMin => (IntOp::Min, Kind::Float),
            GroupNonUniformSMax | GroupNonUniformUMax | GroupSMax | GroupUMax => (IntOp::Max, Kind::Integer),
            GroupNonUniformFMax | GroupFMax => (IntOp::Max, Kind::Float),
            GroupNonUniformBitwiseAnd => (IntOp::And, Kind::Integer),
            GroupNonUniformBitwiseOr => (IntOp::Or, Kind::Integer),
            GroupNonUniformBitwiseXor => (IntOp::Xor, Kind::Integer),
            GroupNonUniformLogicalAnd => (IntOp::And, Kind::Boolean),
            GroupNonUniformLogicalOr => (IntOp::Or, Kind::Boolean),
            GroupNonUniformLogicalXor => (IntOp::Xor, Kind::Boolean),
            _ => return unsupported("this instruction"),
        };
        require(Kind::of(ty) == kind, "it is for another type")?;
        let is_signed = matches!(instruction, GroupNonUniformSMin | GroupNonUniformSMax | GroupSMin | GroupSMax);
        Ok(Self { e, op, ty: if is_signed { signed(ty) } else { ty } })
    }

    fn combine(self, a: Value, b: Value) -> Value {
        let (x, y) = (self.e.real(self.ty, a), self.e.real(self.ty, b));
        match self.op {
            _ if !self.ty.is_float() => self.e.integer(self.op, self.ty, &[a, b]),
            IntOp::Add => (x + y).value,
            IntOp::MulLow => (x * y).value,
            IntOp::Min => x.min(y).value,
            _ => x.max(y).value,
        }
    }

    fn identity(self) -> Value {
        let sign = u64::from(self.ty.is_signed_integer()) << (self.ty.bits() - 1);
        let (bits, real) = match self.op {
            IntOp::MulLow => (1, 1.0),
            IntOp::Min | IntOp::And => (!sign, f64::INFINITY),
            IntOp::Max => (sign, f64::NEG_INFINITY),
            _ => (0, 0.0),
        };
        if self.ty.is_float() { self.e.literal(self.ty, real).value } else { self.e.constant(self.ty.class(), bits) }
    }
}

/// What is asked for, within each cluster of so many lanes.
#[derive(Clone, Copy)]
struct Scan<'e> {
    team: Team<'e>,
    combiner: Combiner<'e>,
    kind: GroupOperation,
    cluster: u32,
}

impl Scan<'_> {
    fn distances(self) -> impl Iterator<Item = u32> {
        (0..self.cluster.ilog2()).map(|step| 1 << step)
    }

    fn with_all_lanes(self, value: Value) -> Value {
        let Self { team: team @ Team { e, .. }, combiner, .. } = self;
        let from = |mode, value, distance| team.shuffle(mode, value, e.word(distance));
        if self.kind == GroupOperation::Reduce {
            return self
                .distances()
                .fold(value, |sum, by| combiner.combine(sum, from(ShuffleMode::Butterfly, sum, by)));
        }
        let has_below =
            |distance: u32| e.compare_to(Comparison::Ge, Type::U32, e.special(Special::LaneId), distance.into());
        let step = |sum, by| e.select(has_below(by), combiner.combine(from(ShuffleMode::Up, sum, by), sum), sum);
        let sum = self.distances().fold(value, step);
        match self.kind {
            GroupOperation::InclusiveScan => sum,
            _ => e.select(has_below(1), from(ShuffleMode::Up, sum, 1), combiner.identity()),
        }
    }

    /// Each lane points to the member before it, and each step doubles how far that reaches.
    fn with_gaps(self, value: Value) -> Value {
        let Self { team: team @ Team { e, ty, .. }, combiner, .. } = self;
        let own = e.special(Special::LaneId);
        let start = e.int_by(IntOp::And, Type::U32, own, (!(self.cluster - 1)).into());
        let cluster = e.int(IntOp::ShiftLeft, ty, &[e.constant(ty.class(), u64::MAX >> (64 - self.cluster)), start]);
        let members = team.among(team.members, cluster);
        let before = e.int(HIGHEST, ty, &[team.among(members, team.mask(Special::LanesBelow))]);
        let exists = |lane| e.compare_to(Comparison::Ge, Type::S32, lane, 0);
        let from = |value, lane| team.shuffle(ShuffleMode::Index, value, e.select(exists(lane), lane, own));
        let step =
            |(sum, link), _| (e.select(exists(link), combiner.combine(from(sum, link), sum), sum), from(link, link));
        let (sum, _) = self.distances().fold((value, before), step);
        match self.kind {
            GroupOperation::Reduce => from(sum, e.int(HIGHEST, ty, &[members])),
            GroupOperation::InclusiveScan => sum,
            _ => e.select(exists(before), from(sum, before), combiner.identity()),
        }
    }
}

impl Translator<'_> {
    pub(super) fn scan(&mut self, team: Team, i: Instruction) -> Result {
        use GroupOperation::*;
        let (e, Numbers { ty, values }) = (self.e, self.any_numbers(i.operand(1)?)?);
        let (kind, cluster) = match GroupOperation::from_u32(i.operand(0)?) {
            Some(ClusteredReduce) => (Reduce, self.number(i.operand(2)?)?.min(team.lanes.into()) as u32),
            Some(kind @ (Reduce | InclusiveScan | ExclusiveScan)) => (kind, team.lanes),
            _ => return unsupported("this kind of group operation"),
        };
        require(cluster.is_power_of_two(), "a cluster's size must be a power of two")?;
        let scan = Scan { team, combiner: Combiner::of(e, i.op, ty)?, kind, cluster };
        let results = e.either(
            e.compare_to(Comparison::Eq, team.ty, team.members, u64::MAX),
            || values.iter().map(|&value| scan.with_all_lanes(value)).collect(),
            || values.iter().map(|&value| scan.with_gaps(value)).collect(),
        );
        self.define_numbers(i, ty, results)
    }
}
