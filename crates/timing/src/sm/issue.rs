//! A scheduler's turn: it issues one warp's next instruction, or two, and the engine carries them out.

use super::paths::unawaited;
use super::port::Fill;
use super::warp::Ready;
use super::{Outcome, Turn, Way};
use crate::address::LINE_BYTES;
use crate::profile::{Count, State};
use crate::program::{Access, Action, Background};

/// A `printf` or a `malloc` is a routine of the driver's. It is taken to need so many trips to the L2.
const TRIPS_OF_A_SERVICE: u64 = 8;
/// The limit of `nanosleep`.
const LONGEST_SLEEP_NS: u64 = 1_000_000;

/// What an instruction makes its warp wait for, whatever comes next.
pub(super) type Hold = Option<(Fill, State)>;

impl Turn<'_> {
    #[inline]
    pub(super) fn take_turn(&mut self, number: usize) -> Outcome {
        let (now, issue, count) = (self.now, &self.chip.timing.issue, self.sm.schedulers.len());
        let (scheduler, warps, units) = (&mut self.sm.schedulers[number], &mut self.sm.warps, &self.sm.units);
        scheduler.wake_warps(now, |seat, unit| {
            warps[seat * count + number].closed_before = units.gate(number, unit as usize).closed_before(now);
        });
        if let Some(seat) = scheduler.choose(now, issue.policy, |unit| units.gate(number, unit).opens) {
            scheduler.free = now + u64::from(issue.interval_cycles);
            let slot = seat * count + number;
            self.account_for_turn(slot);
            let mut left = issue.width;
            while self.issue(slot, left > 1)? {
                left -= 1;
            }
        }
        let units = &self.sm.units;
        self.sm.schedulers[number].rest(now, |unit| units.gate(number, unit).opens);
        Ok(())
    }

    /// Gives states to the cycles in which a warp was ready, and to the one in which it issues.
    #[inline]
    fn account_for_turn(&mut self, slot: usize) {
        let (warp, now) = (&mut self.sm.warps[slot], self.now);
        let running = &mut self.launches[warp.launch.into()];
        let unit = running.program.instructions[warp.address as usize].cost.unit;
        let tally = &mut running.tallies[warp.address as usize];
        if warp.since < now {
            let closed = self.sm.units.gate(warp.scheduler.into(), unit as usize).closed_before(now);
            warp.spend(tally, unit.throttle(), now.min(warp.since + closed.saturating_sub(warp.closed_before)));
            warp.spend(
                tally,
                State::DispatchStall,
                now.min(warp.since + u64::from(self.chip.timing.issue.interval_cycles) - 1),
            );
            warp.spend(tally, State::NotSelected, now);
        }
        warp.spend(tally, State::Selected, now + 1);
        if self.sm.units.is_pooled(unit) {
            let next = usize::from(warp.scheduler) + 1;
            self.sm.first_scheduler = if next == self.sm.schedulers.len() { 0 } else { next };
        }
    }

    /// Says whether the warp's next instruction can go in the same turn, if `may_pair` leaves room for it.
    #[inline]
    fn issue(&mut self, slot: usize, may_pair: bool) -> Outcome<bool> {
        let (warp, now) = (&mut self.sm.warps[slot], self.now);
        let (running, address, lanes) = (&mut self.launches[warp.launch.into()], warp.address, warp.lanes);
        let instruction = &running.program.instructions[address as usize];
        let (cost, steps) = (instruction.cost, instruction.takes_step && lanes != 0);
        let action = if lanes == 0 { Action::Compute } else { instruction.action };
        if instruction.guarded_until == 0 {
            warp.path_lanes = lanes;
        }
        let counts = &mut running.tallies[address as usize].counts;
        counts[Count::Instructions] += 1;
        let count = |lanes: u64| if lanes == u64::from(u32::MAX) { 32 } else { u64::from(lanes.count_ones()) };
        counts[Count::ThreadInstructions] += count(warp.path_lanes | lanes);
        counts[Count::EnabledThreadInstructions] += count(lanes);
        if lanes != 0
            && let Some((cause, idle)) = warp.paths.follow(address, lanes, instruction.guarded_until != 0)
        {
            running.tallies[cause as usize].counts[Count::IdleLanes] += u64::from(idle);
        }
        (self.scratch.issued, running.issued) = (self.scratch.issued + 1, running.issued + 1);

        let mut stopped = None;
        if steps {
            if matches!(action, Action::Shared(_) | Action::Global(_) | Action::Constant | Action::Sleep) {
                running.grid.preview(warp.id, warp.step, &mut self.scratch.accesses);
                if let (Some(witness), Action::Global(access)) = (&mut self.witness, action) {
                    witness.note_access(&running.machine.memory, &self.scratch.accesses, access);
                }
            }
            stopped = warp.take_step(running, now)?;
        }
        let instruction = &running.program.instructions[address as usize];
        let hold = if matches!(action, Action::Compute | Action::Branch | Action::Barrier | Action::Attribute(_)) {
            self.sm.units.gate_mut(warp.scheduler.into(), cost.unit).occupy(now, cost.busy, 0);
            // An access that no lane makes has no result to wait for.
            let is_access = !matches!(instruction.action, Action::Compute) && lanes == 0;
            let latency = if is_access { 0 } else { cost.latency };
            let ready = Ready::new(now + u64::from(latency), cost.delay);
            running.program.operands(instruction).1.iter().for_each(|&name| warp.scoreboard[usize::from(name)] = ready);
            None
        } else {
            self.act(slot, action)
        };

        self.sm.warps[slot].address += 1;
        if let Some(stopped) = stopped {
            return self.stop(slot, stopped).map(|()| false);
        }
        if !self.find_instruction(slot, action != Action::Branch)? {
            return Ok(false);
        }
        let goes_straight = self.sm.warps[slot].address == address + 1;
        if action == Action::Branch || !goes_straight {
            self.resolve_branch(slot, lanes, goes_straight, action == Action::Branch);
        }
        if self.ideal.no_divergence && !self.ride(slot)? {
            return Ok(false);
        }
        if may_pair && action != Action::Branch && goes_straight && hold.is_none() && self.can_pair(slot) {
            return Ok(true);
        }
        if hold.is_none_or(|(fill, state)| self.wait_for(slot, Way::Data, fill, state)) {
            self.prepare(slot);
        }
        Ok(false)
    }

    /// A warp also leaves the straight path without a branch, when other lanes of it take over.
    #[inline]
    fn resolve_branch(&mut self, slot: usize, lanes: u64, goes_straight: bool, branched: bool) {
        let (control, going_on) = (&self.chip.timing.control, self.sm.warps[slot].lanes);
        let splits = branched && going_on != 0 && lanes & !going_on != 0;
        let cycles = if goes_straight { control.untaken_cycles } else { control.taken_cycles };
        self.spend(slot, State::Wait, self.now + u64::from(control.untaken_cycles.min(cycles)));
        self.spend(
            slot,
            State::BranchResolving,
            self.now + u64::from(cycles + if splits { control.divergence_cycles } else { 0 }),
        );
    }

    fn can_pair(&self, slot: usize) -> bool {
        let warp = &self.sm.warps[slot];
        let program = &self.launches[warp.launch.into()].program;
        let instruction = &program.instructions[warp.address as usize];
        let (reads, writes) = program.operands(instruction);
        !u64::from(warp.address * self.chip.instruction_set.instruction_bytes).is_multiple_of(LINE_BYTES)
            && (warp.has_parameters || !instruction.reads_constant)
            && self.sm.units.gate(warp.scheduler.into(), instruction.cost.unit as usize).opens <= self.now
            && reads.iter().chain(writes).all(|&name| warp.scoreboard[usize::from(name)].cycle() <= self.now)
    }

    #[inline(never)]
    fn act(&mut self, slot: usize, action: Action) -> Hold {
        if matches!(action, Action::Global(access) if access.read_only && self.reads_uniform(slot)) {
            self.load_uniform(slot);
            return None;
        }
        let (warp, now, timing) = (&mut self.sm.warps[slot], self.now, &self.chip.timing);
        match action {
            Action::Shuffle | Action::Signal => self.pass_through_banks(slot),
            Action::Shared(access) => return self.access_shared(slot, access),
            Action::Global(access) if warp.paths.rides => {
                return self.access_any(slot, Access { direction: unawaited(access.direction), ..access });
            }
            Action::Global(access) => return self.access_any(slot, access),
            Action::Spill(access, offset) => return self.spill(slot, access, offset),
            Action::Constant => self.load_constants(slot),
            Action::Texture(direction) => self.access_texels(slot, direction),
            Action::Fence(false) => {
                return Some((Fill::at(now + u64::from(timing.shared.latency_cycles)), State::Membar));
            }
            Action::Fence(true) => return Some((self.fence(slot), State::Membar)),
            Action::Product(work) => self.multiply(slot, work),
            Action::BulkCopy => self.start_bulk_copies(slot),
            Action::Commit(kind) => warp.background[kind as usize].commit(),
            Action::Wait(kind, pending) => {
                let state = if kind == Background::Products { State::MathPipeThrottle } else { State::LongScoreboard };
                return Some((warp.background[kind as usize].all_but(pending), state));
            }
            Action::Sleep => {
                let nanoseconds =
                    self.scratch.accesses.addresses[warp.lanes.trailing_zeros() as usize].min(LONGEST_SLEEP_NS);
                return Some((Fill::at(now + self.chip.cycles_in(nanoseconds as f64) as u64), State::Sleeping));
            }
            Action::Service => {
                return Some((Fill::at(now + TRIPS_OF_A_SERVICE * u64::from(timing.l2.latency_cycles)), State::Misc));
            }
            Action::Compute | Action::Branch | Action::Barrier | Action::Attribute(_) => {}
        }
        None
    }
}
