//! Blocks on an SM: their start, their barriers and their end.

use smallvec::SmallVec;
use warploom_engine::stepping::{BlockId, Next, WarpId};

use super::paths::Paths;
use super::scheduler::each;
use super::warp::{Absence, Ready, Warp};
use super::{Arrival, Departure, Outcome, Turn};
use crate::profile::{BlockStay, State, WarpTrace};

pub(super) struct Block {
    id: BlockId,
    launch: u16,
    /// In the order of dealing.
    number: u64,
    start: u64,
    /// Of each of its warps.
    slots: SmallVec<[u16; 32]>,
    /// The warps that wait for a barrier.
    held: u64,
    unretired: u32,
    end: u64,
}

/// A launch's stay on an SM. It is kept after its last block there, for when the next one comes.
pub(super) struct Presence {
    launch: u64,
    blocks: u32,
    /// The SM's cycles before this one have been counted as active or idle.
    counted: u64,
}

impl Turn<'_> {
    /// Starts the first of the blocks that are on their way.
    pub(super) fn start_block(&mut self) -> Outcome {
        let Some(Arrival { launch, id, number: dealt, unstarted, part, .. }) = self.sm.arrivals.pop_front() else {
            return Ok(());
        };
        if let Some(index) = unstarted {
            let started = self.launches[launch.into()].grid.start_claimed(id.cluster, index, &[self.sm.number]);
            started.map_err(|fault| (launch, fault))?;
        }
        self.note_arrival(launch);
        let (running, sm, width) = (&mut self.launches[launch.into()], &mut *self.sm, self.chip.warp_width);
        let (block, count, parts) = (sm.blocks.vacant_key(), sm.schedulers.len(), self.chip.timing.l1.parts as usize);
        let slots: SmallVec<_> = (0..running.needs.warps as u16)
            .map(|index| {
                // Schedulers take warps in turn, unless one has more room than the others.
                let turns = (0..count).map(|turn| (sm.births as usize + turn) % count);
                let fitness = |&number: &usize| {
                    let (room, own) = (sm.schedulers[number].vacancies(), number * parts / count);
                    (room > 0 && part == Some(own as u32), room)
                };
                let number = turns.rev().max_by_key(fitness).unwrap_or(0);
                let slot = sm.schedulers[number].seat(sm.births) * count + number;
                sm.births += 1;
                let since = sm.next_start.max(self.now + 1);
                sm.next_start = since + u64::from(self.chip.timing.launch.warp_interval_cycles);
                let warp = &mut sm.warps[slot];
                let mut scoreboard = std::mem::take(&mut warp.scoreboard);
                scoreboard.clear();
                scoreboard.resize(running.program.names, Ready::default());
                let (id, block, vacant) =
                    (WarpId { block: id, index }, block as u16, Warp::new(number as u32, warp.seat.into()));
                let paths = Paths::new(width.min(running.needs.threads - u32::from(index) * width), sm.births);
                let (scheduler, seat, spans) = (vacant.scheduler, vacant.seat, Vec::new());
                let trace = WarpTrace { scheduler, seat, block: dealt, warp: index, start: since, spans };
                let tracer = running.watch.as_mut().and_then(|watch| watch.begin(sm.number, trace));
                *warp = Warp {
                    id,
                    launch,
                    block,
                    since,
                    scoreboard,
                    paths,
                    tracer,
                    // A shader's come down the pipeline with its draw.
                    has_parameters: running.pass.is_some(),
                    footing: running.grid.footing(id),
                    ..vacant
                };
                slot as u16
            })
            .collect();
        let (start, unretired) = (self.now, running.needs.warps);
        sm.blocks.insert(Block { id, launch, number: dealt, start, slots: slots.clone(), held: 0, unretired, end: 0 });
        slots.into_iter().try_for_each(|slot| self.resume(slot.into()))
    }

    /// An SM's caches do not see stores from elsewhere, so it starts each launch, or pass of draws, with them empty.
    fn note_arrival(&mut self, launch: u16) {
        let (running, presences) = (&self.launches[launch.into()], &mut self.sm.presences);
        let place = presences.iter().position(|presence| presence.launch == running.serial).unwrap_or_else(|| {
            presences.retain(|presence| presence.blocks > 0);
            if running.pass.is_none() || running.pass != self.sm.pass {
                self.sm.pass = running.pass;
                self.sm.fetcher.reset();
                self.sm.data.start_launch(self.chip, presences.is_empty().then_some(running.needs.carveout));
            }
            presences.push(Presence { launch: running.serial, blocks: 0, counted: 0 });
            presences.len() - 1
        });
        let presence = &mut presences[place];
        if presence.blocks == 0 {
            presence.counted = presence.counted.max(self.now);
        }
        presence.blocks += 1;
    }

    fn resume(&mut self, slot: usize) -> Outcome {
        if self.find_instruction(slot, true)? && (!self.ideal.no_divergence || self.ride(slot)?) {
            self.prepare(slot);
        }
        Ok(())
    }

    /// Takes a warp that has exited or met a barrier out of its scheduler's hands.
    #[inline(never)]
    pub(super) fn stop(&mut self, slot: usize, next: Next) -> Outcome {
        let warp = &mut self.sm.warps[slot];
        let block = usize::from(warp.block);
        warp.next = None;
        if next == Next::Held {
            self.sm.blocks[block].held |= 1 << warp.id.index;
            return self.release(block);
        }
        warp.absence = Absence::Draining;
        let drained = warp.pending_loads == 0;
        self.release(block)?;
        if drained {
            self.retire(slot);
        }
        Ok(())
    }

    /// Lets go a block's warps whose barrier is complete.
    fn release(&mut self, number: usize) -> Outcome {
        let block = &mut self.sm.blocks[number];
        if block.held == 0 {
            return Ok(());
        }
        let released = block.held & self.launches[block.launch.into()].grid.runnable(block.id);
        block.held &= !released;
        let slots: SmallVec<[usize; 32]> = each(released).map(|index| block.slots[index].into()).collect();
        for slot in slots {
            self.spend(slot, State::Barrier, self.now + u64::from(self.chip.timing.control.barrier_cycles));
            self.resume(slot)?;
        }
        Ok(())
    }

    /// Lets go the warps that waited here for a cluster's barrier.
    pub fn release_cluster(&mut self, launch: u16, cluster: u32) -> Outcome {
        let members = self.sm.blocks.iter().filter(|(_, block)| (block.launch, block.id.cluster) == (launch, cluster));
        let members: Vec<_> = members.map(|(number, _)| number).collect();
        members.into_iter().try_for_each(|number| self.release(number))
    }

    /// Frees the slot of a warp that has exited and knows when its last load ends.
    pub(super) fn retire(&mut self, slot: usize) {
        self.spend(slot, State::Drain, self.sm.warps[slot].accesses_end);
        let (sm, frees_warps) = (&mut *self.sm, self.chip.timing.launch.frees_warps);
        let warp = &mut sm.warps[slot];
        sm.schedulers[usize::from(warp.scheduler)].vacate(warp.seat);
        let (block, running) = (&mut sm.blocks[warp.block.into()], &mut self.launches[warp.launch.into()]);
        if let (Some(tracer), Some(watch)) = (warp.tracer.take(), &mut running.watch) {
            watch.end(*tracer);
        }
        running.note_thread(warp.paths.longest());
        block.unretired -= 1;
        block.end = block.end.max(warp.since);
        let departure = Departure { at: warp.since, sm: sm.number, launch: warp.launch, warps: 1, cluster: None };
        if block.unretired > 0 {
            return self.outbox.departures.extend(frees_warps.then_some(departure));
        }
        let Block { id, number, start, end, .. } = sm.blocks.remove(warp.block.into());
        self.outbox.stays.push((warp.launch, BlockStay(number, sm.number, start, end)));
        let warps = if frees_warps { 1 } else { running.needs.warps };
        self.outbox.departures.push(Departure { at: end, warps, cluster: Some(id.cluster), ..departure });
        if let Some(presence) = sm.presences.iter_mut().find(|presence| presence.launch == running.serial) {
            presence.blocks -= 1;
            running.active_cycles[sm.number as usize] += end.saturating_sub(presence.counted);
            presence.counted = presence.counted.max(end);
        }
    }
}
