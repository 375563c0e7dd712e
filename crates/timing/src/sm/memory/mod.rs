//! An SM's accesses to memory, from a warp's addresses to its results or to requests that leave the SM.

mod banks;
mod bulk;
mod coalesce;
mod constant;
mod global;
mod l1;
mod shared;
mod texture;

use warploom_engine::stepping::Accesses;

pub(crate) use banks::bank_passes;
pub(super) use bulk::CopyUnit;
pub(super) use l1::DataPath;

use super::{Turn, Way};
use crate::address::Translator;
use crate::program::{Cost, Unit};
use crate::server::Busy;
use crate::tiles::Surfaces;
use coalesce::Lines;

/// Storage that all SMs use in turn.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Counts all instructions.
    pub issued: u64,
    pub translator: Translator,
    pub surfaces: Surfaces,
    pub(super) accesses: Accesses,
    pub(super) slots: Vec<usize>,
    lines: Lines,
    texels: Vec<u64>,
}

impl Turn<'_> {
    /// Of a warp's present instruction.
    #[inline]
    fn cost(&self, slot: usize) -> Cost {
        let warp = &self.sm.warps[slot];
        self.launches[warp.launch.into()].program.instructions[warp.address as usize].cost
    }

    /// Queues an access that takes `least` if its addresses are kind and `busy` as they are. Gives the cycle in which
    /// its service would have had to start, to end at the same time with kind addresses.
    #[inline]
    fn enqueue(&mut self, slot: usize, unit: Unit, least: Busy, busy: Busy) -> u64 {
        let (l1, now) = (&self.chip.timing.l1, self.now);
        self.launches[self.sm.warps[slot].launch.into()].load.note_access(unit, busy.max(least));
        let is_joined = l1.uses_shared_banks && matches!(unit, Unit::Shared | Unit::Global);
        let gate = self.sm.units.pooled(if is_joined { Unit::Shared } else { unit });
        let (last, opens) = (gate.occupy(now, busy.max(least), l1.queue_cycles.into()), gate.opens);
        if is_joined {
            self.sm.units.pooled(Unit::Global).close_until(now, opens);
        }
        last.saturating_sub(least.cycles().saturating_sub(1)).max(now)
    }

    /// Stops the issue of accesses while too many requests wait to leave.
    #[inline]
    pub(super) fn hold_back_accesses(&mut self) {
        let opens = self.sm.ports[Way::Data as usize].backlog().saturating_sub(self.chip.timing.l1.queue_cycles.into());
        for unit in [Unit::Global, Unit::Texture] {
            self.sm.units.pooled(unit).close_until(self.now, opens);
        }
    }
}
