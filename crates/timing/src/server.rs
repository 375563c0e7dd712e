//! Anything that serves requests one after another: a pipe, a port, a bus.

/// Rates are not whole cycles, so busy times have this many bits of fraction.
const FRACTION: u32 = 10;

/// For how long a request keeps a server busy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Busy(u64);

impl Busy {
    pub fn ticks(self) -> u64 {
        self.0
    }

    pub const fn whole(cycles: u64) -> Self {
        Self(cycles << FRACTION)
    }

    pub fn of(cycles: f64) -> Self {
        Self((cycles * f64::from(1 << FRACTION)).round() as u64)
    }

    /// Rounded down.
    pub fn cycles(self) -> u64 {
        self.0 >> FRACTION
    }

    pub fn exact_cycles(self) -> f64 {
        self.0 as f64 / f64::from(1 << FRACTION)
    }

    pub fn times(self, count: impl Into<u64>) -> Self {
        Self(self.0 * count.into())
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    pub fn less(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl std::ops::AddAssign for Busy {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// First come, first served. It keeps no queue, only the time at which the queue would be empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Server {
    free: u64,
}

impl Server {
    /// The first cycle in which another request could start.
    #[inline]
    pub fn free(&self) -> u64 {
        self.free >> FRACTION
    }

    /// Serves a request that comes in cycle `at`, and gives the last cycle of its service.
    #[inline]
    pub fn serve(&mut self, at: u64, busy: Busy) -> u64 {
        self.free = self.free.max(at << FRACTION) + busy.0;
        (self.free.saturating_sub(1) >> FRACTION).max(at)
    }

    /// As [`Server::serve`], but gives the first cycle.
    #[inline]
    pub fn start(&mut self, at: u64, busy: Busy) -> u64 {
        let start = self.free().max(at);
        self.serve(at, busy);
        start
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_of_a_cycle_add_up_and_idle_time_is_not_saved() {
        let mut server = Server::default();
        let ends: Vec<_> = (0..4).map(|_| server.serve(10, Busy::of(0.75))).collect();
        assert_eq!(ends, [10, 11, 12, 12]);
        assert_eq!(server.start(100, Busy::whole(5)), 100);
        assert_eq!(server.start(100, Busy::whole(5)), 105);
    }
}
