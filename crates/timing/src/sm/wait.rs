//! What a warp waits for ahead of an instruction. Each cycle of that gets its state here.

use warploom_engine::stepping::Next;

use super::fetch::Cause;
use super::port::{Fill, Waiter};
use super::warp::{Absence, Ready};
use super::{Outcome, Turn, Way};
use crate::address::{LINE_BYTES, Region};
use crate::profile::State;
use crate::program::{Action, Delay};

impl Turn<'_> {
    /// Gives a state to a warp's cycles before `until`. They count for its next instruction, or at an exit its last.
    #[inline]
    pub(super) fn spend(&mut self, slot: usize, state: State, until: u64) {
        let warp = &mut self.sm.warps[slot];
        let tallies = &mut self.launches[warp.launch.into()].tallies;
        let address = (warp.address as usize).min(tallies.len() - 1);
        warp.spend(&mut tallies[address], state, until);
    }

    /// Finds a warp's next instruction once its expansion has ended, and says whether there is one. `may_fall` is
    /// false after a branch, which jumps over guarded code.
    #[inline]
    pub(super) fn find_instruction(&mut self, slot: usize, may_fall: bool) -> Outcome<bool> {
        let warp = &mut self.sm.warps[slot];
        if warp.address < warp.end {
            return Ok(true);
        }
        let running = &mut self.launches[warp.launch.into()];
        let next = match warp.next {
            Some(next) => next,
            None => running.grid.advance(warp.id, None, self.now).map_err(|fault| (warp.launch, fault))?,
        };
        let Next::At { step, lanes, done_until } = next else {
            self.stop(slot, next)?;
            return Ok(false);
        };
        let expansion = running.program.expansions[step as usize].clone();
        let steps_over = may_fall
            && warp.address < expansion.start
            && running.program.instructions[warp.address as usize].guarded_until >= expansion.start;
        if steps_over {
            (warp.end, warp.lanes, warp.next) = (expansion.start, 0, Some(next));
        } else {
            (warp.address, warp.end, warp.step, warp.lanes) = (expansion.start, expansion.end, step, lanes);
            warp.done_until = done_until;
        }
        Ok(true)
    }

    /// Hands a warp to its scheduler for the cycle in which it has its instruction and that one's operands. If that
    /// cycle is not known yet, this is done again when it may be.
    #[inline]
    pub(super) fn prepare(&mut self, slot: usize) {
        if !self.fetch(slot) {
            return;
        }
        let warp = &mut self.sm.warps[slot];
        let running = &mut self.launches[warp.launch.into()];
        let instruction = &running.program.instructions[warp.address as usize];
        let (reads, writes) = running.program.operands(instruction);
        let lag =
            if instruction.action == Action::Branch { self.chip.timing.control.predicate_cycles.into() } else { 0 };
        // By `Delay`; the last is for what is pending.
        let mut latest = [0; 4];
        for &name in reads {
            let ready = warp.scoreboard[usize::from(name)];
            latest[ready.delay()] = latest[ready.delay()].max(ready.cycle() + lag);
        }
        // A result of fixed latency cannot overtake an earlier one.
        for ready in writes.iter().map(|&name| warp.scoreboard[usize::from(name)]) {
            if ready.delay() != Delay::Fixed as usize {
                latest[ready.delay()] = latest[ready.delay()].max(ready.cycle());
            }
        }
        // Products that four warps share follow each other in their unit, which hands the sums on.
        if matches!(instruction.action, Action::Product(work) if work.is_shared) {
            latest[Delay::Fixed as usize] = 0;
        }
        let tally = &mut running.tallies[warp.address as usize];
        Delay::STATES.into_iter().zip(latest).for_each(|(state, until)| warp.spend(tally, state, until));
        if latest[Ready::PENDING.delay()] != 0 {
            warp.absence = Absence::Operand;
            return;
        }
        self.sm.schedulers[usize::from(warp.scheduler)].expect(warp.seat, instruction.cost.unit, warp.since, self.now);
    }

    /// Gets a warp's instruction, and the parameters if that is the first to use a constant. Says whether it is known
    /// when they are there.
    #[inline]
    fn fetch(&mut self, slot: usize) -> bool {
        let warp = &mut self.sm.warps[slot];
        let (launch, address, at) = (warp.launch, warp.address, warp.since);
        let (offset, cause) = (address * self.chip.instruction_set.instruction_bytes, Cause { launch, address, at });
        let line_end = (offset | (LINE_BYTES as u32 - 1)) + 1;
        if line_end != warp.fetched_until {
            let in_order = std::mem::replace(&mut warp.fetched_until, line_end) + LINE_BYTES as u32 == line_end;
            let fill = self.sm.fetch_code(&mut self.launches[launch.into()], offset.into(), in_order, cause);
            if !self.wait_for(slot, Way::Fetch, fill, State::NoInstruction) {
                return false;
            }
        }
        let (warp, running) = (&mut self.sm.warps[slot], &mut self.launches[launch.into()]);
        if warp.has_parameters || !running.program.instructions[address as usize].reads_constant {
            return true;
        }
        warp.has_parameters = true;
        let cause = Cause { at: warp.since, ..cause };
        let fill = self.sm.fetch_constant(running, Region::Parameters.piece(0), cause);
        self.wait_for(slot, Way::Fetch, fill, State::ImcMiss)
    }

    /// Stalls a warp until a fill, and says whether its cycle is known. If not, the warp is prepared when it is.
    #[inline]
    pub(super) fn wait_for(&mut self, slot: usize, way: Way, fill: Fill, state: State) -> bool {
        let port = &mut self.sm.ports[way as usize];
        match port.cycle_of(fill) {
            Some(cycle) => self.spend(slot, state, cycle),
            None => {
                port.waiters.push((fill, Waiter::Warp { slot, state }));
                return false;
            }
        }
        true
    }

    /// Lets the results of a warp's present instruction come with a fill.
    #[inline]
    pub(super) fn load_with(&mut self, slot: usize, way: Way, fill: Fill) {
        let (port, warp) = (&mut self.sm.ports[way as usize], &mut self.sm.warps[slot]);
        let (cycle, address) = (port.cycle_of(fill), warp.address);
        if cycle.is_none() {
            port.waiters.push((fill, Waiter::Load { slot, address }));
            warp.pending_loads += 1;
        }
        self.write_results(slot, address, cycle);
    }

    /// `None` if the cycle is not known yet.
    #[inline]
    pub(super) fn write_results(&mut self, slot: usize, address: u32, cycle: Option<u64>) {
        let warp = &mut self.sm.warps[slot];
        let program = &self.launches[warp.launch.into()].program;
        let instruction = &program.instructions[address as usize];
        let ready = cycle.map_or(Ready::PENDING, |cycle| Ready::new(cycle, instruction.cost.delay));
        program.operands(instruction).1.iter().for_each(|&name| warp.scoreboard[usize::from(name)] = ready);
        warp.accesses_end = warp.accesses_end.max(cycle.unwrap_or(0));
    }

    /// Tells those who wait on a way of the fills whose cycles have become known.
    pub(super) fn deliver(&mut self, way: Way) {
        let port = &mut self.sm.ports[way as usize];
        if !std::mem::take(&mut port.has_news) {
            return;
        }
        let mut waiters = std::mem::take(&mut port.waiters);
        let mut woken = std::mem::take(&mut self.scratch.slots);
        waiters.retain(|&(fill, waiter)| {
            // An answer never comes within the window of its request.
            let Some(cycle) = self.sm.ports[way as usize].cycle_of(fill).map(|cycle| cycle.max(self.now + 1)) else {
                return true;
            };
            match waiter {
                Waiter::Load { slot, address } => {
                    self.write_results(slot, address, Some(cycle));
                    let warp = &mut self.sm.warps[slot];
                    warp.pending_loads -= 1;
                    match warp.absence {
                        Absence::Operand => {
                            warp.absence = Absence::None;
                            woken.push(slot);
                        }
                        Absence::Draining if warp.pending_loads == 0 => self.retire(slot),
                        Absence::Draining | Absence::None => {}
                    }
                }
                Waiter::BulkCopy(copy) => self.sm.copies.expect(copy, cycle),
                Waiter::Warp { slot, state } => {
                    self.spend(slot, state, cycle);
                    woken.push(slot);
                }
            }
            false
        });
        self.sm.ports[way as usize].waiters = waiters;
        woken.drain(..).for_each(|slot| self.prepare(slot));
        self.scratch.slots = woken;
    }
}
