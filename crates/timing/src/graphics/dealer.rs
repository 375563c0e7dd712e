//! Deals packets to SMs, where they wait in order until there is room for their warps.

use std::collections::VecDeque;

use warploom_engine::stepping::BlockId;
use warploom_raster::TILE_SIDE;
use warploom_raster::stage::{PACKET_LANES, Stage};

use super::agenda::{Cargo, Event, Unit};
use super::lanes::Contents;
use super::{Pass, Site};
use crate::front::Used;
use crate::sm::{Arrival, Departure};

const PACKETS_IN_A_TILE: u32 = TILE_SIDE * TILE_SIDE / PACKET_LANES;

/// A packet on its way to a shader.
#[derive(Clone, Copy)]
struct Ticket {
    draw: usize,
    stage: Stage,
    slot: usize,
    cargo: Cargo,
}

/// Of one SM.
#[derive(Clone, Default)]
pub(super) struct Seats {
    used: Used,
    /// Batches, which go first and are too few to starve the others, and fragments.
    waiting: [VecDeque<Ticket>; 2],
    /// The packets that wait or are being shaded.
    packets: usize,
}

impl Pass {
    /// It is shaded on the SM that has it.
    pub(super) fn deal_batch(&mut self, site: &mut Site, key: usize) {
        let batch = &self.geometry.batches[key];
        let ticket = Ticket { draw: batch.draw, stage: batch.stage, slot: batch.slot, cargo: Cargo::Batch(key) };
        self.jobs[batch.draw].shaders[batch.stage].roll.note(batch.slot, Contents::Batch(batch.batch.clone()));
        self.deal(site, batch.sm, ticket);
    }

    /// Those of one tile go to one SM, where they share texels. The next tile's go to the GPC's SM that has fewest.
    pub(super) fn deal_fragments(&mut self, site: &mut Site, number: usize) {
        while let engine = &mut self.engines[number]
            && let Some(packet) = engine.packets.get((engine.dealt - engine.retired) as usize)
        {
            if packet.ready > self.agenda.now {
                return self.agenda.wake(packet.ready, Unit::Dealer(number));
            }
            let (last_tile, last, run) = engine.last_dealt;
            let turns = (1..=engine.sms.len()).map(|turn| (last + turn) % engine.sms.len());
            engine.last_dealt = match turns.min_by_key(|&place| self.seats[engine.sms[place] as usize].packets) {
                Some(next) if packet.tile() != last_tile || run >= PACKETS_IN_A_TILE => (packet.tile(), next, 1),
                _ => (last_tile, last, run + 1),
            };
            let (sm, cargo) = (engine.sms[engine.last_dealt.1], Cargo::Fragments(number, engine.dealt));
            let ticket = Ticket { draw: packet.draw, stage: Stage::Fragment, slot: packet.slot, cargo };
            self.jobs[packet.draw].shaders[Stage::Fragment]
                .roll
                .note(packet.slot, Contents::Quads(packet.quads.clone()));
            engine.dealt += 1;
            self.deal(site, sm, ticket);
        }
    }

    fn deal(&mut self, site: &mut Site, sm: u32, ticket: Ticket) {
        let seats = &mut self.seats[sm as usize];
        seats.waiting[usize::from(ticket.stage == Stage::Fragment)].push_back(ticket);
        seats.packets += 1;
        self.fill_seats(site, sm);
    }

    fn fill_seats(&mut self, site: &mut Site, sm: u32) {
        let Seats { used, waiting, .. } = &mut self.seats[sm as usize];
        for queue in waiting {
            while let Some(&Ticket { draw, stage, slot, cargo }) = queue.front() {
                let shader = &mut self.jobs[draw].shaders[stage];
                let running = &mut site.launches[shader.key];
                let Some(with) = used.with(&running.needs, site.chip) else { return };
                *used = with;
                queue.pop_front();
                let (cluster, number) = running.claim_packet();
                shader.cargoes.resize(shader.cargoes.len().max(cluster as usize + 1), cargo);
                shader.cargoes[cluster as usize] = cargo;
                let (at, launch, id) =
                    (self.agenda.now + self.latency, shader.key as u16, BlockId { cluster, rank: 0 });
                site.arrivals.push((sm, Arrival { at, launch, id, number, unstarted: Some(slot as u64) }));
            }
        }
    }

    pub(super) fn free_seats(&mut self, site: &mut Site, departure: Departure) {
        let (Departure { sm, launch, cluster, .. }, seats) = (departure, &mut self.seats[departure.sm as usize]);
        seats.used.free(&mut site.launches[launch.into()], departure);
        let mut shaders = self.jobs.all.iter().flat_map(|job| job.shaders.0.iter().flatten());
        if let Some(cluster) = cluster
            && let Some(shader) = shaders.find(|shader| shader.key == launch.into())
        {
            self.agenda.add(self.agenda.now + self.latency, Event::Shaded(shader.cargoes[cluster as usize]));
            (seats.packets, self.shaded_packets) = (seats.packets - 1, self.shaded_packets + 1);
        }
        self.fill_seats(site, sm);
    }
}
