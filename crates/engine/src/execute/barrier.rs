//! A warp's side of the block's and the cluster's barriers. The scheduler keeps the count across warps.

use warploom_ir::op::{BarrierOp, GroupProduct, Op};

use super::general::Then;
use super::interpreter::Faulted;
use super::{Core, Group, Trouble, Wait, Warp};
use crate::FaultKind;
use crate::code::Step;

pub(crate) const BARRIERS: u64 = 16;
/// With one for each group of warps that a block can have, which no program can name.
pub(crate) const ALL_BARRIERS: u64 = BARRIERS + 8;

/// How many threads took part in a barrier's reduction, and how many of them set their predicate.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Tally {
    pub voters: u16,
    pub ayes: u16,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub barrier: u8,
    /// How many warps complete the barrier; 0 for all that are alive.
    pub warps: u8,
    pub waits: bool,
    pub tally: Tally,
}

impl Arrival {
    pub(crate) fn whole_block(barrier: u8) -> Self {
        Self { barrier, warps: 0, waits: true, tally: Tally::default() }
    }
}

impl Core<'_> {
    pub(super) fn barrier(&mut self, warp: &mut Warp, op: BarrierOp, group: Group) -> Then {
        let wait = match op {
            BarrierOp::ClusterArrive => {
                warp.arrived_in_cluster |= group.lanes;
                return Then::GoOn;
            }
            BarrierOp::ClusterWait if warp.arrived_in_cluster & group.lanes == 0 => return Then::GoOn,
            BarrierOp::ClusterWait => Wait::Cluster,
            _ => Wait::Barrier,
        };
        warp.waiting.push((group, wait));
        Then::Reschedule
    }

    /// A warp arrives once all its lanes are at one barrier, by whichever steps. Unless it reduces, they are then
    /// ready to go on, and it is for the scheduler to hold the warp back.
    pub(super) fn arrival(&mut self, warp: &mut Warp) -> Result<Option<Arrival>, Faulted> {
        let mut whole: Option<Arrival> = None;
        for index in 0..warp.waiting.len() {
            let (group, Wait::Barrier) = warp.waiting[index] else { return Ok(None) };
            let part = self.arrival_of(warp, group)?;
            let whole = whole.get_or_insert(Arrival { tally: Tally::default(), ..part });
            if whole.barrier != part.barrier {
                return Ok(None);
            }
            whole.waits |= part.waits;
            whole.tally.voters += part.tally.voters;
            whole.tally.ayes += part.tally.ayes;
        }
        if whole.is_some_and(|whole| whole.tally.voters == 0) {
            warp.wake(Wait::Barrier);
        }
        Ok(whole)
    }

    /// What a group that is at a barrier brings to it.
    fn arrival_of(&mut self, warp: &mut Warp, group: Group) -> Result<Arrival, Faulted> {
        let step = match &self.steps[group.pc as usize] {
            Step::General(step) => step,
            Step::Sync { barrier } => return Ok(Arrival::whole_block(*barrier)),
            _ => unreachable!("a group that waits for a barrier is at one"),
        };
        if step.op == Op::Barrier(BarrierOp::WarpGroup) {
            let barrier = (BARRIERS as u32 + warp.index / GroupProduct::WARPS) as u8;
            return Ok(Arrival { warps: GroupProduct::WARPS as u8, ..Arrival::whole_block(barrier) });
        }
        self.enter_frame(warp, group.frame);
        let lane = group.lanes.trailing_zeros();
        let [barrier, threads] = self.args(step, lane);
        let (width, block_warps) = (u64::from(self.run.warp_width), u64::from(self.run.warps_per_block));
        let refuse = |cause| Err((group, Box::new(Trouble { kind: FaultKind::IllegalInstruction, lane, cause })));
        if barrier >= BARRIERS {
            return refuse(format!("barrier {barrier} does not exist; a block has {BARRIERS}, numbered from 0"));
        }
        // A count may leave out the missing lanes of a block's last warp.
        if !threads.is_multiple_of(width) && threads.div_ceil(width) != block_warps {
            return refuse(format!("a barrier for {threads} threads, which is not a multiple of the warp size"));
        }
        let tally = step.args.get(2).map_or(Tally::default(), |&vote| Tally {
            voters: group.lanes.count_ones() as u16,
            ayes: self.registers.predicate(vote, group.lanes).count_ones() as u16,
        });
        let warps = threads.div_ceil(width).min(u8::MAX.into()) as u8;
        Ok(Arrival { barrier: barrier as u8, warps, waits: step.op != Op::Barrier(BarrierOp::Arrive), tally })
    }

    /// Gives a completed barrier's result to a warp that reduced.
    pub fn deliver(&mut self, warp: &mut Warp, tally: Tally) {
        for index in 0..warp.waiting.len() {
            let group = warp.waiting[index].0;
            if let Step::General(step) = &self.steps[group.pc as usize]
                && let [result] = step.results[..]
            {
                let value = match step.op {
                    Op::Barrier(BarrierOp::All) => u16::from(tally.ayes == tally.voters),
                    Op::Barrier(BarrierOp::Any) => u16::from(tally.ayes > 0),
                    _ => tally.ayes,
                };
                self.enter_frame(warp, group.frame);
                self.registers.fill(result, group.lanes, value.into());
            }
        }
        warp.wake(Wait::Barrier);
    }
}
