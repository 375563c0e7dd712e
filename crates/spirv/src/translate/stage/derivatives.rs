//! Differences between the lanes of a quad.

use rspirv::spirv::Op;
use warploom_ir::op::{Comparison, IntOp, ShuffleMode, Special};
use warploom_ir::{Type, Value};

use crate::binary::Instruction;
use crate::emit::Real;
use crate::error::Result;
use crate::translate::Translator;
use crate::translate::instructions::Team;

const FIRST_OF_QUADS: u64 = 0x1111_1111_1111_1111;

/// The changes of some values along an axis of the screen: in the lane's own row or column if `is_fine`, or else in the
/// quad's first.
pub fn differences<'e>(team: Team<'e>, axis: usize, is_fine: bool, reals: &[Real<'e>]) -> Vec<Real<'e>> {
    let (e, along, across) = (team.e, 1 << axis, 2 >> axis);
    let own = e.special(Special::LaneId);
    let from = |mode, lane, real: Real<'e>| Real { value: team.shuffle(mode, real.value, lane), ..real };
    let between = |[first, second]: [Value; 2]| {
        let each = |&real: &Real<'e>| from(ShuffleMode::Index, second, real) - from(ShuffleMode::Index, first, real);
        Vec::from_iter(reals.iter().map(|real| each(real).value))
    };
    let wanted = e.int_by(IntOp::And, Type::U32, own, if is_fine { !along } else { !3 });
    let pair = |first| [first, e.int_by(IntOp::Or, Type::U32, first, along)];
    let in_whole_quads = || {
        if !is_fine {
            return between(pair(wanted));
        }
        let is_second = e.compare(Comparison::Ne, Type::U32, own, wanted);
        let each = |&real: &Real<'e>| {
            let change = from(ShuffleMode::Butterfly, e.word(along as u32), real) - real;
            // Adding zero keeps a change of none positive.
            change.fma(real.like(1.0).unless(is_second, -1.0), 0.0).value
        };
        reals.iter().map(each).collect()
    };
    // If a lane of the row or the column is gone, the other one serves, and failing that the lane is paired with itself.
    let in_broken_quads = || {
        let whole = team.among(team.members, e.int_by(IntOp::ShiftRight, team.ty, team.members, along));
        let first = e.select(team.has(whole, wanted), wanted, e.int_by(IntOp::Xor, Type::U32, wanted, across));
        let is_whole = team.has(whole, first);
        between(pair(first).map(|lane| e.select(is_whole, lane, own)))
    };
    let firsts = e.int_by(IntOp::And, team.ty, team.members, FIRST_OF_QUADS);
    let are_whole = e.compare(Comparison::Eq, team.ty, e.int_by(IntOp::MulLow, team.ty, firsts, 15), team.members);
    let values = e.either(are_whole, in_whole_quads, in_broken_quads);
    reals.iter().zip(values).map(|(&real, value)| Real { value, ..real }).collect()
}

impl Translator<'_> {
    pub(in crate::translate) fn derivative(&mut self, i: Instruction) -> Result {
        use Op::*;
        self.require_fragment()?;
        let (team, is_fine) = (self.team(), !matches!(i.op, DPdxCoarse | DPdyCoarse | FwidthCoarse));
        let reals = self.reals(i.operand(0)?)?;
        let along = |axis| differences(team, axis, is_fine, &reals);
        match i.op {
            DPdx | DPdxFine | DPdxCoarse => self.define_reals(i, along(0)),
            DPdy | DPdyFine | DPdyCoarse => self.define_reals(i, along(1)),
            _ => self.define_reals(i, along(0).into_iter().zip(along(1)).map(|(x, y)| x.abs() + y.abs())),
        }
    }
}
