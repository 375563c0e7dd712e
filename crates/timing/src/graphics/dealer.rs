//! Deals packets to SMs, where they wait in order until there is room for their warps.

use std::collections::VecDeque;

use warploom_chip::Chip;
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
#[derive(Clone)]
pub(super) struct Seats {
    used: Used,
    /// They go first, and are too few to starve the fragments.
    batches: VecDeque<Ticket>,
    /// For each part of its L1.
    bays: Vec<Bay>,
    most_in_a_bay: usize,
    /// The packets that wait or are being shaded.
    packets: usize,
}

/// The fragments of the schedulers that share a part of the L1.
#[derive(Clone, Default)]
struct Bay {
    waiting: VecDeque<Ticket>,
    shading: usize,
}

impl Seats {
    pub fn new(chip: &Chip) -> Self {
        let parts = chip.timing.l1.parts.max(1);
        Self {
            used: Used::default(),
            batches: VecDeque::new(),
            bays: vec![Bay::default(); parts as usize],
            most_in_a_bay: chip.blocks_by_warps(PACKET_LANES).max(1).div_ceil(parts) as usize,
            packets: 0,
        }
    }

    /// The one whose packet starts next.
    fn next_bay(&self) -> Option<usize> {
        let can_start = |(_, bay): &(usize, &Bay)| !bay.waiting.is_empty() && bay.shading < self.most_in_a_bay;
        self.bays.iter().enumerate().filter(can_start).min_by_key(|(_, bay)| bay.shading).map(|(part, _)| part)
    }

    fn emptiest_bay(&self) -> usize {
        (0..self.bays.len()).min_by_key(|&part| self.bays[part].waiting.len() + self.bays[part].shading).unwrap_or(0)
    }
}

impl Pass {
    /// It is shaded on the SM that has it.
    pub(super) fn deal_batch(&mut self, site: &mut Site, key: usize) {
        let batch = &self.geometry.batches[key];
        let ticket = Ticket { draw: batch.draw, stage: batch.stage, slot: batch.slot, cargo: Cargo::Batch(key) };
        self.jobs[batch.draw].shaders[batch.stage].roll.note(batch.slot, Contents::Batch(batch.batch.clone()));
        self.deal(site, batch.sm, None, ticket);
    }

    /// Those of one tile go to one bay of one SM, where they share texels. The next tile's go to the GPC's SM that has fewest.
    pub(super) fn deal_fragments(&mut self, site: &mut Site, number: usize) {
        while let engine = &mut self.engines[number]
            && let Some(packet) = engine.packets.get_mut((engine.dealt - engine.retired) as usize)
        {
            if packet.ready > self.agenda.now {
                return self.agenda.wake(packet.ready, Unit::Dealer(number));
            }
            let (last_tile, last, bay, run) = engine.last_dealt;
            let turns = (1..=engine.sms.len()).map(|turn| (last + turn) % engine.sms.len());
            engine.last_dealt = match turns.min_by_key(|&place| self.seats[engine.sms[place] as usize].packets) {
                Some(next) if packet.tile() != last_tile || run >= PACKETS_IN_A_TILE => {
                    (packet.tile(), next, self.seats[engine.sms[next] as usize].emptiest_bay(), 1)
                }
                _ => (last_tile, last, bay, run + 1),
            };
            packet.bay = engine.last_dealt.2;
            let (sm, cargo) = (engine.sms[engine.last_dealt.1], Cargo::Fragments(number, engine.dealt));
            let ticket = Ticket { draw: packet.draw, stage: Stage::Fragment, slot: packet.slot, cargo };
            self.jobs[packet.draw].shaders[Stage::Fragment]
                .roll
                .note(packet.slot, Contents::Quads(packet.quads.clone()));
            engine.dealt += 1;
            let bay = Some(packet.bay);
            self.deal(site, sm, bay, ticket);
        }
    }

    fn deal(&mut self, site: &mut Site, sm: u32, bay: Option<usize>, ticket: Ticket) {
        let seats = &mut self.seats[sm as usize];
        bay.map_or(&mut seats.batches, |bay| &mut seats.bays[bay].waiting).push_back(ticket);
        seats.packets += 1;
        self.fill_seats(site, sm);
    }

    fn fill_seats(&mut self, site: &mut Site, sm: u32) {
        let seats = &mut self.seats[sm as usize];
        while let bay = seats.next_bay().filter(|_| seats.batches.is_empty())
            && let queue = bay.map_or(&mut seats.batches, |bay| &mut seats.bays[bay].waiting)
            && let Some(&Ticket { draw, stage, slot, cargo }) = queue.front()
        {
            let shader = &mut self.jobs[draw].shaders[stage];
            let running = &mut site.launches[shader.key];
            let Some(with) = seats.used.with(&running.needs, site.chip) else { return };
            seats.used = with;
            queue.pop_front();
            bay.into_iter().for_each(|bay| seats.bays[bay].shading += 1);
            let (cluster, number) = running.claim_packet();
            shader.cargoes.resize(shader.cargoes.len().max(cluster as usize + 1), cargo);
            shader.cargoes[cluster as usize] = cargo;
            let (at, launch, id) = (self.agenda.now + self.latency, shader.key as u16, BlockId { cluster, rank: 0 });
            let (unstarted, part) = (Some(slot as u64), bay.map(|bay| bay as u32));
            site.arrivals.push((sm, Arrival { at, launch, id, number, unstarted, part }));
        }
    }

    pub(super) fn free_seats(&mut self, site: &mut Site, departure: Departure) {
        let (Departure { sm, launch, cluster, .. }, seats) = (departure, &mut self.seats[departure.sm as usize]);
        seats.used.free(&mut site.launches[launch.into()], departure);
        let mut shaders = self.jobs.all.iter().flat_map(|job| job.shaders.0.iter().flatten());
        if let Some(cluster) = cluster
            && let Some(shader) = shaders.find(|shader| shader.key == launch.into())
        {
            let cargo = shader.cargoes[cluster as usize];
            if let Cargo::Fragments(number, place) = cargo {
                let engine = &self.engines[number];
                seats.bays[engine.packets[(place - engine.retired) as usize].bay].shading -= 1;
            }
            self.agenda.add(self.agenda.now + self.latency, Event::Shaded(cargo));
            (seats.packets, self.shaded_packets) = (seats.packets - 1, self.shaded_packets + 1);
        }
        self.fill_seats(site, sm);
    }
}
