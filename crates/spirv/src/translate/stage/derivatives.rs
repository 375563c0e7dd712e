//! Differences between the lanes of a quad.

use rspirv::spirv::Op;
use warploom_ir::op::{IntOp, ShuffleMode, Special};
use warploom_ir::{Type, Value};

use crate::binary::Instruction;
use crate::emit::Real;
use crate::error::Result;
use crate::translate::Translator;
use crate::translate::instructions::Team;

/// Two lanes of a quad that lie side by side, or one above the other.
#[derive(Clone, Copy)]
pub struct Pair<'e> {
    team: Team<'e>,
    lanes: [Value; 2],
}

impl<'e> Pair<'e> {
    /// The lane's own row or column if `is_fine`, or else the quad's first. If a lane of that is gone, the other one
    /// serves, and failing that the lane is paired with itself.
    pub fn new(team: Team<'e>, axis: usize, is_fine: bool) -> Self {
        let (e, along, across) = (team.e, 1 << axis, 2 >> axis);
        let own = e.special(Special::LaneId);
        let whole = team.among(team.members, e.int_by(IntOp::ShiftRight, team.ty, team.members, along));
        let wanted = e.int_by(IntOp::And, Type::U32, own, if is_fine { !along } else { !3 });
        let first = e.select(team.has(whole, wanted), wanted, e.int_by(IntOp::Xor, Type::U32, wanted, across));
        let is_whole = team.has(whole, first);
        let lanes = [first, e.int_by(IntOp::Or, Type::U32, first, along)].map(|lane| e.select(is_whole, lane, own));
        Self { team, lanes }
    }

    pub fn difference(self, real: Real<'e>) -> Real<'e> {
        let [first, second] =
            self.lanes.map(|lane| Real { value: self.team.shuffle(ShuffleMode::Index, real.value, lane), ..real });
        second - first
    }
}

impl Translator<'_> {
    pub(in crate::translate) fn derivative(&mut self, i: Instruction) -> Result {
        use Op::*;
        self.require_fragment()?;
        let (team, is_fine) = (self.team(), !matches!(i.op, DPdxCoarse | DPdyCoarse | FwidthCoarse));
        let pair = |axis| Pair::new(team, axis, is_fine);
        match i.op {
            Fwidth | FwidthFine | FwidthCoarse => {
                let [x, y] = [0, 1].map(pair);
                self.map_reals(i, |[real]| x.difference(real).abs() + y.difference(real).abs())
            }
            _ => {
                let pair = pair(matches!(i.op, DPdy | DPdyFine | DPdyCoarse).into());
                self.map_reals(i, |[real]| pair.difference(real))
            }
        }
    }
}
