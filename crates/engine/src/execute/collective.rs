//! Shuffles, votes, matches and reductions within a warp.
//!
//! Members may come by different paths and even different instructions. Those that are early wait, and the exchange
//! then reads and writes each group's own registers.

use smallvec::SmallVec;
use warploom_ir::Type;
use warploom_ir::op::{Collective, Op, Reduction, ShuffleMode, VoteMode};

use super::general::Then;
use super::registers::Registers;
use super::{Core, Group, Wait, Warp, each};
use crate::code::{General, Step};

/// Lanes that are at one step, with the registers that they see.
struct Party<'a> {
    lanes: u64,
    step: &'a General,
    registers: Registers,
}

impl<'a> Core<'a> {
    pub(super) fn collective(&mut self, warp: &mut Warp, op: Collective, step: &General, group: Group) -> Then {
        let width = self.run.warp_width;
        let mut left = group.lanes;
        while left != 0 {
            let (members, lanes) = self.registers.leading_value(step.args[0], left);
            if members & warp.live & !group.lanes != 0 {
                warp.waiting.push((Group { lanes: left, ..group }, Wait::Members));
                if left != group.lanes {
                    warp.make_ready(Group { lanes: group.lanes ^ left, ..group.next() });
                }
                self.complete_collectives(warp);
                return Then::Reschedule;
            }
            exchange(op, &mut [Party { lanes, step, registers: self.registers }], width);
            left ^= lanes;
        }
        Then::GoOn
    }

    /// Carries out each exchange whose members have now all come or exited.
    pub(super) fn complete_collectives(&mut self, warp: &mut Warp) {
        let mut undecided =
            warp.waiting.iter().filter(|waiter| waiter.1 == Wait::Members).fold(0, |all, waiter| all | waiter.0.lanes);
        while undecided != 0 {
            let (op, members, mut parties) = self.parties_with(warp, undecided.trailing_zeros());
            let present = parties.iter().fold(0, |all, party| all | party.lanes);
            undecided &= !present;
            if members & warp.live & !present == 0 {
                exchange(op, &mut parties, self.run.warp_width);
                for index in 0..warp.waiting.len() {
                    let group = warp.waiting[index].0;
                    warp.waiting[index].0.lanes &= !present;
                    if group.lanes & present != 0 {
                        warp.make_ready(Group { lanes: group.lanes & present, ..group.next() });
                    }
                }
                warp.waiting.retain(|waiter| waiter.0.lanes != 0);
            }
        }
    }

    /// The members that a waiting lane still lacks.
    pub fn missing_members(&mut self, warp: &mut Warp, lane: u32) -> u64 {
        self.enter_warp(warp.index);
        let (_, members, parties) = self.parties_with(warp, lane);
        parties.iter().fold(members & warp.live, |missing, party| missing & !party.lanes)
    }

    /// The operation and member mask that a lane waits with, and all lanes that wait with the same.
    fn parties_with(&mut self, warp: &mut Warp, lane: u32) -> (Collective, u64, SmallVec<[Party<'a>; 2]>) {
        let mut parties = SmallVec::<[Party; 2]>::new();
        for index in 0..warp.waiting.len() {
            if let (group, Wait::Members) = warp.waiting[index]
                && let Step::General(step) = &self.run.kernel.code.steps[group.pc as usize]
            {
                self.enter_frame(warp, group.frame);
                parties.push(Party { lanes: group.lanes, step, registers: self.registers });
            }
        }
        let own = parties.iter().find(|party| party.lanes >> lane & 1 != 0).expect("the lane waits for members");
        let Op::Collective(op) = own.step.op else { unreachable!("a group that waits for members is at a collective") };
        let members = own.registers.get(own.step.args[0], lane);
        parties.retain(|party| {
            let agrees = |&lane: &u32| party.registers.get(party.step.args[0], lane) == members;
            party.lanes = each(party.lanes).filter(agrees).fold(0, |lanes, lane| lanes | 1 << lane);
            party.step.op == Op::Collective(op) && party.lanes != 0
        });
        (op, members, parties)
    }
}

/// Carries out one exchange among all the parties' lanes.
fn exchange(op: Collective, parties: &mut [Party], width: u32) {
    let team = parties.iter().fold(0, |all, party| all | party.lanes);
    let votes =
        || parties.iter().fold(0, |all, party| all | party.registers.predicate(party.step.args[1], party.lanes));
    let (first, second) = match op {
        Collective::Sync => return,
        Collective::Shuffle(mode) => return shuffle(mode, parties, width),
        Collective::Vote(VoteMode::All) => (u64::from(votes() == team), 0),
        Collective::Vote(VoteMode::Any) => (u64::from(votes() != 0), 0),
        Collective::Vote(VoteMode::Uniform) => (u64::from([0, team].contains(&votes())), 0),
        Collective::Ballot => (votes(), 0),
        Collective::MatchAny => return match_any(parties, team),
        Collective::MatchAll => {
            let values = values(parties);
            if equal_to(&values, team, team.trailing_zeros()) == team { (team, team) } else { (0, 0) }
        }
        Collective::Reduce(reduction, ty) => {
            let values = values(parties);
            let total = each(team).map(|lane| values[lane as usize] as u32).reduce(|a, b| reduce(reduction, ty, a, b));
            (total.unwrap_or(0).into(), 0)
        }
        Collective::Elect => (team.trailing_zeros().into(), 1 << team.trailing_zeros()),
    };
    for Party { lanes, step, registers } in parties {
        registers.fill(step.results[0], *lanes, first);
        step.results.get(1).inspect(|&&result| registers.set_predicate(result, *lanes, second));
    }
}

fn values(parties: &[Party]) -> [u64; 64] {
    let mut values = [0; 64];
    for party in parties {
        each(party.lanes).for_each(|lane| values[lane as usize] = party.registers.get(party.step.args[1], lane));
    }
    values
}

fn equal_to(values: &[u64; 64], team: u64, lane: u32) -> u64 {
    each(team).fold(0, |same, other| same | u64::from(values[other as usize] == values[lane as usize]) << other)
}

fn match_any(parties: &mut [Party], team: u64) {
    let (values, mut left) = (values(parties), team);
    while left != 0 {
        let same = equal_to(&values, left, left.trailing_zeros());
        parties.iter_mut().for_each(|party| party.registers.fill(party.step.results[0], party.lanes & same, same));
        left ^= same;
    }
}

fn reduce(reduction: Reduction, ty: Type, a: u32, b: u32) -> u32 {
    let a_is_less = if ty.is_signed_integer() { (a as i32) < b as i32 } else { a < b };
    match reduction {
        Reduction::Add => a.wrapping_add(b),
        Reduction::Min | Reduction::Max if a_is_less == (reduction == Reduction::Min) => a,
        Reduction::Min | Reduction::Max => b,
        Reduction::And => a & b,
        Reduction::Or => a | b,
        Reduction::Xor => a ^ b,
    }
}

/// A lane that is not a member gives whatever its register holds, as on a GPU.
fn shuffle(mode: ShuffleMode, parties: &mut [Party], width: u32) {
    let mut offered = parties[0].registers.words(parties[0].step.args[1], width);
    for party in &parties[1..] {
        each(party.lanes)
            .for_each(|lane| offered[lane as usize] = party.registers.get(party.step.args[1], lane) as u32);
    }
    for Party { lanes, step, registers } in parties {
        let (wanted, control) = (registers.words(step.args[2], width), registers.words(step.args[3], width));
        let mut sources = [0; 64];
        for lane in 0..width.min(64) as usize {
            sources[lane] = source_lane(mode, lane as i32, wanted[lane] as i32, control[lane] as i32, width as i32);
        }
        let mut in_range = 0;
        for lane in each(*lanes) {
            let source = sources[lane as usize];
            in_range |= u64::from(source >= 0) << lane;
            registers.set(
                step.results[0],
                lane,
                offered[if source >= 0 { source as usize % 64 } else { lane as usize }].into(),
            );
        }
        registers.set_predicate(step.results[1], *lanes, in_range);
    }
}

/// Negative if it is out of range.
#[inline(always)]
fn source_lane(mode: ShuffleMode, lane: i32, wanted: i32, control: i32, width: i32) -> i32 {
    let [wanted, clamp, segment] = [wanted, control, control >> 8].map(|field| field & (width - 1));
    let bound = lane & segment | clamp & !segment;
    let source = match mode {
        ShuffleMode::Up => lane - wanted,
        ShuffleMode::Down => lane + wanted,
        ShuffleMode::Butterfly => lane ^ wanted,
        ShuffleMode::Index => lane & segment | wanted & !segment,
    };
    let in_range = if mode == ShuffleMode::Up { source >= bound } else { source <= bound };
    if in_range { source } else { -1 }
}
