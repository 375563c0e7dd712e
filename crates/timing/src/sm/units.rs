//! Whether each of an SM's units can take an instruction.

use warploom_chip::Chip;

use crate::program::{UNITS, Unit};
use crate::server::{Busy, Server};

#[derive(Clone, Copy, Default)]
pub(super) struct Gate {
    /// The first cycle in which the unit takes an instruction.
    pub opens: u64,
    /// For how many cycles it has been closed, counted up to then.
    closed: u64,
    pub server: Server,
}

impl Gate {
    #[inline]
    pub fn close_until(&mut self, now: u64, cycle: u64) {
        if cycle > self.opens {
            self.closed += cycle.saturating_sub(self.opens.max(now + 1));
            self.opens = cycle;
        }
    }

    /// For how many cycles before `now` it has been closed. The difference of two is what a ready warp lost to it.
    #[inline]
    pub fn closed_before(&self, now: u64) -> u64 {
        self.closed.saturating_sub(self.opens.saturating_sub(now))
    }

    /// Keeps the unit busy, and gives the last cycle of that. It closes while more than `queue` cycles of work wait.
    #[inline]
    pub fn occupy(&mut self, now: u64, busy: Busy, queue: u64) -> u64 {
        let last = self.server.serve(now, busy);
        self.close_until(now, self.server.free().saturating_sub(queue));
        last
    }
}

pub(super) struct Units {
    /// Those of one scheduler after another. The first scheduler's stand for the pooled ones.
    gates: Vec<Gate>,
    /// For each unit, the distance between two schedulers' gates.
    strides: [u8; UNITS.len()],
}

impl Units {
    pub fn new(chip: &Chip) -> Self {
        Self {
            gates: vec![Gate::default(); UNITS.len() * chip.timing.issue.schedulers as usize],
            strides: UNITS.map(|unit| if unit.is_pooled(chip) { 0 } else { UNITS.len() as u8 }),
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        warploom_engine::prefetch(self.gates.as_ptr().addr(), size_of_val(&self.gates[..]));
    }

    pub fn reset(&mut self) {
        self.gates.fill(Gate::default());
    }

    #[inline]
    pub fn is_pooled(&self, unit: Unit) -> bool {
        self.strides[unit as usize] == 0
    }

    #[inline]
    pub fn gate(&self, scheduler: usize, unit: usize) -> &Gate {
        &self.gates[scheduler * usize::from(self.strides[unit]) + unit]
    }

    #[inline]
    pub fn gate_mut(&mut self, scheduler: usize, unit: Unit) -> &mut Gate {
        &mut self.gates[scheduler * usize::from(self.strides[unit as usize]) + unit as usize]
    }

    #[inline]
    pub fn pooled(&mut self, unit: Unit) -> &mut Gate {
        self.gate_mut(0, unit)
    }
}
