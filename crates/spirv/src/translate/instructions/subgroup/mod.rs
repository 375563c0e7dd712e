//! Operations among the lanes of a subgroup that run together.

mod scan;

use rspirv::spirv::{GroupOperation, Op as SpirvOp, Scope};
use warploom_ir::op::{Collective, Comparison, IntOp, Op, ShuffleMode, Special, VoteMode};
use warploom_ir::{Class, Type, Value};

use crate::binary::{Id, Instruction};
use crate::emit::Emitter;
use crate::error::{OrInvalid, Result, require, unsupported};
use crate::translate::Translator;
use crate::translate::values::{Kind, Numbers};

const HIGHEST: IntOp = IntOp::FindHighest { shift_amount: false };

/// The lanes that take part in an operation.
#[derive(Clone, Copy)]
pub struct Team<'e> {
    pub e: &'e Emitter,
    lanes: u32,
    /// That of masks.
    pub ty: Type,
    pub members: Value,
}

impl Team<'_> {
    fn mask(self, special: Special) -> Value {
        self.e.op(Op::Special(special), &[], &[self.ty.class()])[0]
    }

    fn meet(self, op: Collective, operands: &[Value], results: &[Class]) -> warploom_ir::Values {
        self.e.op(Op::Collective(op), &[&[self.members], operands].concat(), results)
    }

    fn vote(self, mode: VoteMode, holds: Value) -> Value {
        self.meet(Collective::Vote(mode), &[holds], &[Class::Pred])[0]
    }

    /// Of a value of any class.
    pub fn shuffle(self, mode: ShuffleMode, value: Value, lane: Value) -> Value {
        let (e, last) = (self.e, if mode == ShuffleMode::Up { 0 } else { self.lanes - 1 });
        let word =
            |word| self.meet(Collective::Shuffle(mode), &[word, lane, e.word(last)], &[Class::Word, Class::Pred])[0];
        match e.class(value) {
            Class::Word => word(value),
            Class::Pred => e.compare_to(Comparison::Ne, Type::U32, word(e.select(value, e.word(1), e.word(0))), 0),
            Class::Wide => e.regroup(&Vec::from_iter(e.regroup(&[value], 64, 32).into_iter().map(word)), 32, 64)[0],
        }
    }

    fn lowest(self, mask: Value) -> Value {
        self.e.int(IntOp::LeadingZeros, self.ty, &[self.e.int(IntOp::ReverseBits, self.ty, &[mask])])
    }

    pub fn among(self, mask: Value, others: Value) -> Value {
        self.e.int(IntOp::And, self.ty, &[mask, others])
    }

    pub fn has(self, mask: Value, lane: Value) -> Value {
        let shifted = self.e.int(IntOp::ShiftRight, self.ty, &[mask, lane]);
        self.e.compare_to(Comparison::Ne, self.ty, self.e.int_by(IntOp::And, self.ty, shifted, 1), 0)
    }
}

impl<'a> Translator<'a> {
    pub(super) fn active_lanes(&mut self) -> Value {
        self.kernel.meetings += 1;
        self.e.op(Op::Special(Special::ActiveLanes), &[], &[self.mask_type().class()])[0]
    }

    pub(in crate::translate) fn team(&mut self) -> Team<'a> {
        Team { e: self.e, lanes: self.settings.lanes, ty: self.mask_type(), members: self.active_lanes() }
    }

    pub(super) fn subgroup_operation(&mut self, i: Instruction) -> Result {
        use SpirvOp::*;
        if self.scope(i.operand(0)?)? != Scope::Subgroup {
            return unsupported("this operation in another scope than the subgroup");
        }
        let (e, team, i) = (self.e, self.team(), Instruction { operands: i.from(1), ..i });
        let own = e.special(Special::LaneId);
        let values = match i.op {
            GroupNonUniformElect => vec![e.compare(Comparison::Eq, Type::U32, own, team.lowest(team.members))],
            GroupNonUniformAll | GroupAll => {
                vec![team.vote(VoteMode::All, self.scalar(i.operand(0)?, Kind::Boolean)?.1)]
            }
            GroupNonUniformAny | GroupAny => {
                vec![team.vote(VoteMode::Any, self.scalar(i.operand(0)?, Kind::Boolean)?.1)]
            }
            GroupNonUniformAllEqual => {
                let (Numbers { ty, values }, first) = (self.any_numbers(i.operand(0)?)?, team.lowest(team.members));
                let agrees = |value| match (Kind::of(ty), team.shuffle(ShuffleMode::Index, value, first)) {
                    (Kind::Boolean, other) => e.not(e.int(IntOp::Xor, ty, &[value, other])),
                    (Kind::Integer, other) => e.compare_integers(Comparison::Eq, ty, value, other),
                    (Kind::Float, other) => e.compare(Comparison::Eq, ty, value, other),
                };
                Vec::from_iter(
                    values.into_iter().map(agrees).reduce(|a, b| e.both(a, b)).map(|all| team.vote(VoteMode::All, all)),
                )
            }
            GroupNonUniformBallot => {
                let (_, holds) = self.scalar(i.operand(0)?, Kind::Boolean)?;
                self.as_ballot(team.meet(Collective::Ballot, &[holds], &[team.ty.class()])[0])
            }
            GroupNonUniformInverseBallot => vec![team.has(self.ballot(i.operand(0)?)?, own)],
            GroupNonUniformBallotBitExtract => {
                vec![team.has(self.ballot(i.operand(0)?)?, self.integer_as(i.operand(1)?, Type::U32)?)]
            }
            GroupNonUniformBallotFindLSB => vec![team.lowest(self.ballot(i.operand(0)?)?)],
            GroupNonUniformBallotFindMSB => vec![e.int(HIGHEST, team.ty, &[self.ballot(i.operand(0)?)?])],
            GroupNonUniformBallotBitCount => {
                let mask = self.ballot(i.operand(1)?)?;
                let counted = match GroupOperation::from_u32(i.operand(0)?).or_invalid("its operation is unknown")? {
                    GroupOperation::InclusiveScan => team.among(mask, team.mask(Special::LanesBelowOrEqual)),
                    GroupOperation::ExclusiveScan => team.among(mask, team.mask(Special::LanesBelow)),
                    _ => mask,
                };
                vec![e.int(IntOp::CountOnes, team.ty, &[counted])]
            }
            _ => match self.source_lane(team, i)? {
                Some((mode, lane)) => {
                    self.data(i.operand(0)?)?.values.into_iter().map(|value| team.shuffle(mode, value, lane)).collect()
                }
                None => return self.scan(team, i),
            },
        };
        self.define(i, values)
    }

    /// If it only moves values.
    fn source_lane(&mut self, team: Team, i: Instruction) -> Result<Option<(ShuffleMode, Value)>> {
        use SpirvOp::*;
        let (e, own) = (self.e, self.e.special(Special::LaneId));
        let in_cluster = |lane, size: u64| {
            let parts =
                [e.int_by(IntOp::And, Type::U32, own, !(size - 1)), e.int_by(IntOp::And, Type::U32, lane, size - 1)];
            (ShuffleMode::Index, e.int(IntOp::Or, Type::U32, &parts))
        };
        let cluster =
            i.operand(2).ok().filter(|_| i.op == GroupNonUniformRotateKHR).map(|id| self.number(id)).transpose()?;
        let mut given = || self.integer_as(i.operand(1)?, Type::U32);
        Ok(Some(match i.op {
            GroupNonUniformBroadcastFirst => (ShuffleMode::Index, team.lowest(team.members)),
            GroupNonUniformBroadcast | GroupNonUniformShuffle | GroupBroadcast => (ShuffleMode::Index, given()?),
            GroupNonUniformShuffleXor => (ShuffleMode::Butterfly, given()?),
            GroupNonUniformShuffleUp => (ShuffleMode::Up, given()?),
            GroupNonUniformShuffleDown => (ShuffleMode::Down, given()?),
            GroupNonUniformQuadSwap => (ShuffleMode::Butterfly, e.int_by(IntOp::Add, Type::U32, given()?, 1)),
            GroupNonUniformQuadBroadcast => in_cluster(given()?, 4),
            GroupNonUniformRotateKHR => {
                in_cluster(e.int(IntOp::Add, Type::U32, &[own, given()?]), cluster.unwrap_or(team.lanes.into()).max(1))
            }
            _ => return Ok(None),
        }))
    }

    /// The bits of a ballot that stand for lanes.
    fn ballot(&mut self, id: Id) -> Result<Value> {
        let Numbers { ty, values } = self.numbers(id, Kind::Integer)?;
        require((ty, values.len()) == (Type::U32, 4), "a ballot is four 32-bit integers")?;
        Ok(self.e.regroup(&values, 32, self.settings.lanes)[0])
    }
}
