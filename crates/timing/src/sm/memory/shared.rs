//! Shared memory.

use super::banks::bank_passes;
use super::coalesce::repeated;
use crate::profile::{Count, State};
use crate::program::{Access, Direction, Unit};
use crate::server::Busy;
use crate::sm::Turn;
use crate::sm::issue::Hold;
use crate::sm::port::Fill;

/// A round of the loop that stands in for an atomic: a load, a conditional store, and a branch on its outcome.
const ACCESSES_IN_A_ROUND: u32 = 2;
const INSTRUCTIONS_IN_A_ROUND: u64 = 5;

impl Turn<'_> {
    /// For shuffles and barrier objects, which have no conflicts.
    pub(in crate::sm) fn pass_through_banks(&mut self, slot: usize) {
        let cost = self.cost(slot);
        let start = self.enqueue(slot, Unit::Shared, cost.busy, cost.busy);
        self.write_results(slot, self.sm.warps[slot].address, Some(start + u64::from(cost.latency)));
    }

    /// For a product's operands, which have no conflicts. Gives the last cycle of that.
    pub(in crate::sm) fn stream_through_banks(&mut self, slot: usize, bytes: u64) -> u64 {
        let (shared, warp) = (&self.chip.timing.shared, &self.sm.warps[slot]);
        let passes = bytes.div_ceil((shared.banks * shared.bank_bytes).into());
        self.launches[warp.launch.into()].tallies[warp.address as usize].counts[Count::SharedLoadWavefronts] += passes;
        self.enqueue(slot, Unit::Shared, Busy::default(), Busy::whole(passes * u64::from(shared.pass_cycles)))
    }

    /// Also gives what the warp itself has to wait for.
    pub(in crate::sm) fn access_shared(&mut self, slot: usize, access: Access) -> Hold {
        let (done, hold) = self.use_banks(slot, access);
        self.write_results(slot, self.sm.warps[slot].address, Some(done));
        hold
    }

    /// For the lanes that go to shared memory. Gives the cycle of the result, and what the warp has to wait for.
    pub(super) fn use_banks(&mut self, slot: usize, access: Access) -> (u64, Hold) {
        use Count::*;
        let (timing, accesses, warp) = (&self.chip.timing, &self.scratch.accesses, &self.sm.warps[slot]);
        let shared = &timing.shared;
        let (pass_cycles, [requests, wavefronts, conflicts]) = match access.direction {
            Direction::Load | Direction::Copy => {
                (shared.pass_cycles, [SharedLoadRequests, SharedLoadWavefronts, SharedLoadConflicts])
            }
            Direction::Store => {
                (shared.pass_cycles, [SharedStoreRequests, SharedStoreWavefronts, SharedStoreConflicts])
            }
            _ => (shared.atomic_cycles, [SharedAtomicRequests, SharedAtomicWavefronts, SharedAtomicConflicts]),
        };
        let mut needed = bank_passes(accesses, access, shared);
        if if requests == SharedAtomicRequests { self.ideal.no_collisions } else { self.ideal.no_conflicts } {
            needed.all = needed.fewest;
        }
        let counts = &mut self.launches[warp.launch.into()].tallies[warp.address as usize].counts;
        counts[requests] += 1;
        counts[wavefronts] += u64::from(needed.all);
        counts[conflicts] += u64::from(needed.all - needed.fewest);
        let (mut busy, mut latency) = (Busy::whole((needed.all * pass_cycles).into()), shared.latency_cycles);
        if access.loops {
            let colliding = if self.ideal.no_collisions { 0 } else { accesses.shared };
            let rounds = repeated(&accesses.addresses, colliding).iter().fold(1, |most, &(_, lanes)| lanes.max(most));
            counts[Instructions] += INSTRUCTIONS_IN_A_ROUND * u64::from(rounds - 1);
            busy = busy.times(ACCESSES_IN_A_ROUND);
            let branch = timing.control.predicate_cycles + timing.control.taken_cycles;
            latency = u32::from(rounds) * (ACCESSES_IN_A_ROUND * latency + branch);
        }
        let least = self.cost(slot).busy.max(Busy::whole((needed.fewest * shared.pass_cycles).into()));
        // The time in the banks is part of a conflict's cost.
        let conflicts = needed.all - needed.fewest;
        let passed = self.enqueue(slot, Unit::Shared, least, busy)
            + u64::from(conflicts * shared.conflict_cycles.saturating_sub(pass_cycles));
        let done = passed + u64::from(latency);
        let held =
            if access.loops { Some(done) } else { (shared.replays_conflicts && conflicts > 0).then_some(passed) };
        (done, held.map(|until| (Fill::at(until), State::ShortScoreboard)))
    }
}
