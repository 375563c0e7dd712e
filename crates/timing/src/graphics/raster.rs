//! The raster engines. Each sees every batch in order, and keeps its packets in order until the ROPs have them.

use std::collections::VecDeque;

use warploom_chip::Chip;
use warploom_raster::stage::{PACKET_LANES, Stage};
use warploom_raster::{QUADS_IN_A_PACKET, Quad, Rasteriser, Region, TILE_SIDE, TargetAccess, Witness};

use super::agenda::{Event, Unit};
use super::geometry::Next;
use super::job::Job;
use super::{Pass, Site, rates};
use crate::profile::Item;
use crate::server::{Busy, Server};

/// Z-cull keeps the bounds of depths in squares of so many pixels.
const CULLED_SIDE: u32 = 8;

pub(super) struct Packet {
    pub draw: usize,
    pub slot: usize,
    pub quads: Vec<Quad>,
    /// When its last quad has been found and tested.
    pub ready: u64,
    /// The one that it has been dealt to, in its SM.
    pub bay: usize,
    is_shaded: bool,
    tests_late: bool,
}

impl Packet {
    /// That of the screen, of its first quad.
    pub fn tile(&self) -> [u16; 2] {
        self.quads[0].corner.map(|pixel| pixel / TILE_SIDE as u16)
    }
}

pub(super) struct Engine {
    gpc: u32,
    pub sms: Vec<u32>,
    rasteriser: Rasteriser,
    server: Server,
    /// How much of the line of batches it has passed.
    position: u64,
    /// The one that it is filling.
    open: Option<Packet>,
    /// Those that have not been retired, and how many have been dealt and retired in all.
    pub packets: VecDeque<Packet>,
    pub dealt: u64,
    pub retired: u64,
    /// The tile of the last that was dealt, its SM's place in `sms`, its bay, and how many have gone there in a row.
    pub last_dealt: ([u16; 2], usize, usize, u32),
    /// From their first quads until the ROPs are done with them.
    pub most_packets: usize,
    live_packets: usize,
    /// Those of `packets` that have yet to test depths.
    late_packets: usize,
    /// The ends of the early tests that may be under way, each with its quads; and the sum of those.
    tests: VecDeque<(u64, usize)>,
    tested_quads: usize,
    walk: Walk,
}

/// What it has done in one tile.
#[derive(Default)]
struct Walk {
    primitives: u32,
    tiles: u32,
    /// Each with its samples that are covered, and those that passed.
    quads: Vec<([u32; 2], u16, u16)>,
    accesses: Vec<TargetAccess>,
}

impl Witness for Walk {
    fn primitive(&mut self) {
        self.primitives += 1;
    }

    fn tile(&mut self, _: [u32; 2]) {
        self.tiles += 1;
    }

    fn quad(&mut self, corner: [u32; 2], covered: u16, passed: u16) {
        self.quads.push((corner, covered, passed));
    }

    fn access(&mut self, access: TargetAccess) {
        self.accesses.push(access);
    }

    fn paces(&self) -> bool {
        true
    }
}

/// Those that have any sample in a quad's mask.
fn pixels(samples: u16) -> u16 {
    (samples | samples >> 4 | samples >> 8 | samples >> 12) & 0xF
}

impl Engine {
    pub fn new(chip: &Chip, number: u32) -> Self {
        let (count, gpcs) = (chip.raster_engines(), chip.gpc_count.min(chip.tpc_count()));
        let sms = Vec::from_iter((0..chip.sm_count).filter(|&sm| chip.gpc_of(sm) == number % gpcs));
        let on_an_sm = chip.blocks_by_warps(PACKET_LANES).min(chip.sm.max_blocks).max(1);
        // Each row of tiles is turned against the last, so that columns meet every engine too.
        let is_coprime = |step: &u32| (2..=*step).all(|it| !(step.is_multiple_of(it) && count.is_multiple_of(it)));
        let step = (count.isqrt()..).find(is_coprime).unwrap_or(1);
        Self {
            gpc: number % gpcs,
            most_packets: ((sms.len() as u32 * on_an_sm).div_ceil(count / gpcs) + rates(chip).raster.queued_packets)
                as usize,
            sms,
            rasteriser: Rasteriser::new(Region { number, count, steps: [1, step] }),
            server: Server::default(),
            position: 0,
            open: None,
            packets: VecDeque::new(),
            dealt: 0,
            retired: 0,
            last_dealt: Default::default(),
            live_packets: 0,
            late_packets: 0,
            tests: VecDeque::new(),
            tested_quads: 0,
            walk: Walk::default(),
        }
    }

    /// The first cycle in which it can walk another tile, with so many quads' tests under way.
    fn free(&mut self, now: u64, most_quads: usize) -> u64 {
        while let Some(&(_, quads)) = self.tests.front().filter(|&&(done, _)| done <= now) {
            self.tested_quads -= quads;
            self.tests.pop_front();
        }
        let oldest = self.tests.front().filter(|_| self.tested_quads > most_quads);
        self.server.free().max(oldest.map_or(0, |&(done, _)| done))
    }
}

impl Pass {
    pub(super) fn wake_raster_engines(&mut self, at: u64) {
        (0..self.engines.len()).for_each(|number| self.agenda.wake(at, Unit::Raster(number)));
    }

    pub(super) fn rasterise(&mut self, site: &mut Site, number: usize) {
        let (now, most_quads) = (self.agenda.now, rates(site.chip).raster.queued_packets as usize * QUADS_IN_A_PACKET);
        while let engine = &mut self.engines[number]
            && let Some(&next) = self.geometry.line.get((engine.position - self.geometry.passed) as usize)
        {
            let key = match next {
                Next::Batch(key) => key,
                Next::EndOf(draw) => {
                    self.close_packet(number);
                    let job = &mut self.jobs[draw];
                    (job.unfinished, job.end) = (job.unfinished - 1, job.end.max(now));
                    self.pass_on(number);
                    continue;
                }
            };
            let held = &self.geometry.batches[key];
            let (Some((primitives, ready)), draw, job) = (&held.primitives, held.draw, &mut self.jobs[held.draw])
            else {
                return;
            };
            if let free = engine.free(now, most_quads).max(*ready)
                && free > now
            {
                return self.agenda.wake(free, Unit::Raster(number));
            }
            // Early tests must not overtake an earlier draw's late ones.
            if engine.late_packets > 0 && job.pipeline.tests_early() {
                return;
            }
            let (tests_late, shader) = (job.tests_late(), job.shaders.0[Stage::Fragment as usize].as_mut());
            let room = match (shader, &mut engine.open) {
                (None, _) => (&mut [][..], &mut Vec::new()),
                (Some(_), None) if engine.live_packets >= engine.most_packets => return,
                (Some(shader), open) => {
                    let Packet { slot, quads, .. } = open.get_or_insert_with(|| {
                        engine.live_packets += 1;
                        let (slot, quads) = (shader.take_slot(), Vec::with_capacity(QUADS_IN_A_PACKET));
                        Packet { draw, slot, quads, ready: 0, bay: 0, is_shaded: false, tests_late }
                    });
                    (shader.packets.get(*slot), quads)
                }
            };
            let has_more = engine.rasteriser.fill(&job.pipeline, primitives, room, &mut engine.walk);
            if let Some(open) = &mut engine.open {
                open.ready = open.ready.max(engine.tests.back().map_or(now, |&(done, _)| done));
                if open.quads.len() == QUADS_IN_A_PACKET {
                    self.close_packet(number);
                }
            }
            self.time_walk(site, number, draw);
            if !has_more {
                self.pass_on(number);
            }
        }
    }

    /// A batch's room is free once every engine has passed it.
    fn pass_on(&mut self, number: usize) {
        self.engines[number].position += 1;
        if self.engines.iter().all(|engine| engine.position > self.geometry.passed) {
            self.geometry.passed += 1;
            if let Some(Next::Batch(key)) = self.geometry.line.pop_front() {
                self.geometry.release(key);
                self.agenda.wake(self.agenda.now, Unit::Distributor);
            }
        }
    }

    fn time_walk(&mut self, site: &mut Site, number: usize, draw: usize) {
        let (engine, now, rates) = (&mut self.engines[number], self.agenda.now, &rates(site.chip).raster);
        let (walk, job) = (&mut engine.walk, &mut self.jobs[draw]);
        if std::mem::take(&mut walk.tiles) == 0 {
            return;
        }
        // Z-cull is taken to know of every square in which nothing passes and nothing is written.
        let square = |[x, y]: [u32; 2]| 1u8 << (y / CULLED_SIDE % 2 * 2 + x / CULLED_SIDE % 2);
        let passing = walk.quads.iter().filter(|quad| quad.2 != 0).map(|quad| quad.0);
        let written = walk.accesses.iter().filter(|access| access.written != 0).map(|access| access.corner);
        let seen = passing.chain(written).fold(0, |seen, corner| seen | square(corner));
        let (counts, is_shaded) = (&mut job.account.counts, job.pipeline.layout(Stage::Fragment).is_some());
        let (mut quads, mut culled) = (0, 0);
        for (corner, covered, passed) in walk.quads.drain(..) {
            let killed = u64::from((pixels(covered) & !pixels(passed)).count_ones());
            counts[Item::EarlyKills] += killed;
            if seen & square(corner) == 0 {
                (counts[Item::ZCullKills], culled) = (counts[Item::ZCullKills] + killed, culled + 1);
                continue;
            }
            quads += 1;
            job.passed_samples += if is_shaded { 0 } else { passed.count_ones().into() };
            self.frame.iter_mut().for_each(|frame| frame.note(corner, pixels(passed)));
        }
        let edges = f64::from(std::mem::take(&mut walk.primitives)) / rates.primitives_per_cycle;
        let filling = f64::from(4 * quads) / f64::from(rates.pixels_per_cycle);
        let culling = f64::from(4 * culled) / rates.culled_pixels_per_cycle;
        // A tile takes whole cycles. In a primitive's first, what that adds is the price of one primitive at a time.
        let whole = filling.ceil().max(culling).max(1.0);
        let spent = [edges, if edges > 0.0 { filling.max(culling) } else { whole }, whole.max(edges)].map(Busy::of);
        job.account.raster[number].iter_mut().zip(spent).for_each(|(sum, spent)| *sum += spent);
        let mut done = engine.server.serve(now, spent[2]);
        for access in walk.accesses.drain(..).filter(|access| seen & square(access.corner) != 0) {
            done = done.max(self.rops.access(site, now, (draw, &job.targets, &mut job.account), access));
        }
        let done = done.max(engine.tests.back().map_or(0, |&(earlier, _)| earlier));
        engine.tests.push_back((done, quads as usize));
        (engine.tested_quads, job.end) = (engine.tested_quads + quads as usize, job.end.max(done));
    }

    fn close_packet(&mut self, number: usize) {
        let engine = &mut self.engines[number];
        let Some(packet) = engine.open.take() else { return };
        let Job { shaders, account, unfinished, .. } = &mut self.jobs[packet.draw];
        if packet.quads.is_empty() {
            engine.live_packets -= 1;
            return shaders[Stage::Fragment].give_back(packet.slot);
        }
        let fragments: u32 = packet.quads.iter().map(|quad| quad.pixels().count_ones()).sum();
        account.counts[Item::Quads] += packet.quads.len() as u64;
        account.counts[Item::Fragments] += u64::from(fragments);
        account.counts[Item::HelperLanes] += 4 * packet.quads.len() as u64 - u64::from(fragments);
        *unfinished += 1;
        engine.late_packets += usize::from(packet.tests_late);
        self.agenda.wake(packet.ready, Unit::Dealer(number));
        engine.packets.push_back(packet);
    }

    /// For a packet that has been shaded. The ROPs get it once they have had the engine's earlier ones.
    pub(super) fn retire(&mut self, site: &mut Site, number: usize, place: u64) {
        let (engine, now) = (&mut self.engines[number], self.agenda.now);
        engine.packets[(place - engine.retired) as usize].is_shaded = true;
        while engine.packets.front().is_some_and(|packet| packet.is_shaded)
            && let Some(Packet { draw, slot, quads, tests_late, .. }) = engine.packets.pop_front()
        {
            (engine.retired, engine.late_packets) = (engine.retired + 1, engine.late_packets - usize::from(tests_late));
            let Job { pipeline, shaders, targets, account, passed_samples, .. } = &mut self.jobs[draw];
            *passed_samples += pipeline.retire(&quads, shaders[Stage::Fragment].packets.get(slot), &mut engine.walk);
            shaders[Stage::Fragment].give_back(slot);
            let bytes = engine.walk.accesses.iter().map(|access| targets.quad_bytes(access.attachment)).sum();
            let mut done = site.memory.export(engine.gpc, now, bytes, &mut account.tally);
            for access in engine.walk.accesses.drain(..) {
                done = done.max(self.rops.access(site, now, (draw, targets, account), access));
            }
            self.agenda.add(done, Event::Written(number, draw));
        }
    }

    pub(super) fn note_written(&mut self, number: usize, draw: usize) {
        let (engine, job, now) = (&mut self.engines[number], &mut self.jobs[draw], self.agenda.now);
        (job.unfinished, job.end) = (job.unfinished - 1, job.end.max(now));
        engine.live_packets -= 1;
        self.agenda.wake(engine.server.free(), Unit::Raster(number));
    }
}
