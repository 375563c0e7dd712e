//! A warp scheduler: which of its warps can issue, and which one it takes. Sets of warps are masks of their seats.
//!
//! A warp is handed to it with the cycle at which its operands are there, so a warp that waits costs nothing.

use smallvec::{SmallVec, smallvec};
use warploom_chip::timing::Policy;

use super::NEVER;
use crate::program::{UNITS, Unit};

/// Warps that are ready within this many cycles are found without a search.
const SOON: u64 = 64;

/// A warp that has been passed over for so many turns goes first for as many. Otherwise older warps that wait for it in
/// a loop could keep it from ever running.
const PATIENCE: u32 = 1 << 14;

/// The bits that are set in a mask, lowest first.
#[inline(always)]
pub(crate) fn each(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = mask.trailing_zeros();
        mask &= mask.wrapping_sub(1);
        (bit < 64).then_some(bit as usize)
    })
}

#[derive(Clone, Copy, Default)]
struct Seat {
    birth: u64,
    ready_at: u64,
}

pub(super) struct Scheduler {
    /// The first cycle in which it may have something to do.
    pub wake: u64,
    /// The first in which it may issue again.
    pub free: u64,
    /// The units for which a warp is ready, and for each unit those warps.
    wanted: u64,
    ready: [u64; UNITS.len()],
    /// The cycles, modulo `SOON`, in which warps get ready; and for each cycle those warps.
    due: u64,
    soon: [u64; SOON as usize],
    later: u64,
    first_later: u64,
    last: usize,
    /// The turns since it last looked for starved warps, and the warps that it has taken in them.
    turns: u32,
    taken: u64,
    starved: u64,
    /// The unit that each warp needs next.
    needs: [Unit; 64],
    seats: SmallVec<[Seat; 16]>,
    vacant: u64,
}

impl Scheduler {
    pub fn new(seats: u32) -> Self {
        Self {
            wake: NEVER,
            free: 0,
            wanted: 0,
            ready: [0; UNITS.len()],
            due: 0,
            soon: [0; SOON as usize],
            later: 0,
            first_later: NEVER,
            last: 0,
            turns: 0,
            taken: 0,
            starved: 0,
            needs: [Unit::default(); 64],
            seats: smallvec![Seat::default(); seats as usize],
            vacant: u64::MAX >> (64 - seats),
        }
    }

    pub fn reset(&mut self) {
        (self.free, self.last, self.turns, self.taken, self.starved) = (0, 0, 0, 0, 0);
    }

    pub fn vacancies(&self) -> u32 {
        self.vacant.count_ones()
    }

    /// The warps that are ready before that cycle, and perhaps a few more.
    #[inline]
    pub fn expected_before(&self, end: u64) -> u64 {
        let ready = each(self.wanted).map(|unit| self.ready[unit]).chain(each(self.due).map(|cycle| self.soon[cycle]));
        let later = each(self.later).map(|seat| u64::from(self.seats[seat].ready_at < end) << seat);
        ready.chain(later).fold(0, |all, warps| all | warps)
    }

    /// Gives a new warp a seat.
    pub fn seat(&mut self, birth: u64) -> usize {
        let seat = self.vacant.trailing_zeros() as usize;
        self.vacant &= !(1 << seat);
        self.seats[seat].birth = birth;
        seat
    }

    pub fn vacate(&mut self, seat: u8) {
        self.vacant |= 1 << seat;
        self.starved &= !(1 << seat);
    }

    /// Takes a warp that will be ready for a unit in cycle `at`, which is after `now`.
    #[inline]
    pub fn expect(&mut self, seat: u8, unit: Unit, at: u64, now: u64) {
        debug_assert!(at > now);
        self.needs[usize::from(seat) % 64] = unit;
        self.wake = self.wake.min(at);
        if at - now < SOON {
            self.soon[(at % SOON) as usize] |= 1 << seat;
            self.due |= 1 << (at % SOON);
        } else {
            self.seats[usize::from(seat)].ready_at = at;
            self.later |= 1 << seat;
            self.first_later = self.first_later.min(at);
        }
    }

    /// Marks the warps that get ready in this cycle, and tells `note` of each with its unit.
    #[inline]
    pub fn wake_warps(&mut self, now: u64, mut note: impl FnMut(usize, Unit)) {
        let mut woken = std::mem::take(&mut self.soon[(now % SOON) as usize]);
        self.due &= !(1 << (now % SOON));
        if self.first_later <= now {
            woken |=
                each(self.later).filter(|&seat| self.seats[seat].ready_at <= now).fold(0, |all, seat| all | 1 << seat);
            self.later &= !woken;
            self.first_later = each(self.later).map(|seat| self.seats[seat].ready_at).min().unwrap_or(NEVER);
        }
        for seat in each(woken) {
            let unit = self.needs[seat];
            self.ready[unit as usize] |= 1 << seat;
            self.wanted |= 1 << unit as usize;
            note(seat, unit);
        }
    }

    /// Takes one of the ready warps whose unit is open. `opens` gives the cycle from which a unit is.
    #[inline]
    pub fn choose(&mut self, now: u64, policy: Policy, opens: impl Fn(usize) -> u64) -> Option<usize> {
        let able = each(self.wanted).filter(|&unit| opens(unit) <= now).fold(0, |all, unit| all | self.ready[unit]);
        if able == 0 || self.free > now {
            return None;
        }
        let (able, policy) =
            if able & self.starved == 0 { (able, policy) } else { (able & self.starved, Policy::RoundRobin) };
        let seat = match policy {
            Policy::GreedyThenOldest if able >> self.last & 1 != 0 => self.last,
            Policy::GreedyThenOldest | Policy::Oldest => each(able).min_by_key(|&seat| self.seats[seat].birth)?,
            Policy::RoundRobin => {
                (self.last + 1 + able.rotate_right(self.last as u32 + 1).trailing_zeros() as usize) % 64
            }
        };
        let unit = self.needs[seat] as usize;
        self.ready[unit] &= !(1 << seat);
        self.wanted &= !(u64::from(self.ready[unit] == 0) << unit);
        (self.last, self.turns, self.taken) = (seat, self.turns + 1, self.taken | 1 << seat);
        if self.turns == PATIENCE {
            self.starved = self.ready.iter().fold(0, |all, warps| all | warps) & !self.taken;
            (self.turns, self.taken) = (0, 0);
        }
        Some(seat)
    }

    /// Ends its turn in cycle `now`.
    #[inline]
    pub fn rest(&mut self, now: u64, opens: impl Fn(usize) -> u64) {
        let next = now + 1;
        let issue = each(self.wanted).map(opens).min().map_or(NEVER, |open| open.max(self.free).max(next));
        let due = match self.due.rotate_right((next % SOON) as u32) {
            0 => NEVER,
            ahead => next + u64::from(ahead.trailing_zeros()),
        };
        self.wake = issue.min(due).min(self.first_later);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three warps, of which the last seat's is the oldest. Each is ready again right after it has issued.
    fn choices(policy: Policy, turns: u32) -> Vec<usize> {
        let mut scheduler = Scheduler::new(3);
        for (birth, at) in [(2, 1), (1, 3), (0, 3)] {
            let seat = scheduler.seat(birth);
            scheduler.expect(seat as u8, Unit::Fp32, at, 0);
        }
        let turn = |now| {
            scheduler.wake_warps(now, |_, _| ());
            let seat = scheduler.choose(now, policy, |_| 0).unwrap();
            scheduler.expect(seat as u8, Unit::Fp32, now + 1, now);
            seat
        };
        (1..=turns.into()).map(turn).collect()
    }

    #[test]
    fn each_policy_takes_its_own_warp() {
        assert_eq!(choices(Policy::GreedyThenOldest, 5), [0, 0, 0, 0, 0]);
        assert_eq!(choices(Policy::Oldest, 5), [0, 0, 2, 2, 2]);
        assert_eq!(choices(Policy::RoundRobin, 5), [0, 0, 1, 2, 0]);
    }

    #[test]
    fn no_warp_starves() {
        for policy in [Policy::GreedyThenOldest, Policy::Oldest] {
            let choices = choices(policy, 3 * PATIENCE);
            assert!((0..3).all(|seat| choices[5..].contains(&seat)), "{policy:?}");
        }
    }

    #[test]
    fn it_sleeps_until_a_warp_is_ready_and_its_unit_is_open() {
        let mut scheduler = Scheduler::new(2);
        scheduler.expect(0, Unit::Fp64, 1000, 0);
        scheduler.expect(1, Unit::Fp32, 63, 0);
        assert_eq!(scheduler.wake, 63);
        scheduler.wake_warps(63, |_, _| ());
        assert_eq!(scheduler.choose(63, Policy::Oldest, |_| 70), None);
        scheduler.rest(63, |_| 70);
        assert_eq!((scheduler.wake, scheduler.choose(70, Policy::Oldest, |_| 70)), (70, Some(1)));
        scheduler.rest(70, |_| 70);
        assert_eq!(scheduler.wake, 1000);
    }
}
