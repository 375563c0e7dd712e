//! The primitive distributor and the geometry engines: all that comes before the raster engines.

use std::collections::VecDeque;
use std::sync::Arc;

use slab::Slab;
use warploom_chip::Chip;
use warploom_engine::Fault;
use warploom_raster::stage::Stage;
use warploom_raster::{Assembler, Batch, Primitives, Tessellator, Witness};

use super::agenda::{Event, Unit};
use super::job::Job;
use super::{Pass, Site, rates};
use crate::address::{LINE_BYTES, SECTOR_BYTES, Translator};
use crate::memory::{Purpose, Request};
use crate::profile::{Item, Tally};
use crate::server::{Busy, Server};

/// A primitive has these planes beside its varyings': for its depth, and for perspective.
const OWN_PLANES: u32 = 2;

/// Of a geometry engine. They work side by side.
#[derive(Clone, Copy)]
pub(super) enum GeometryPart {
    Fetch,
    Tessellator,
    SetUp,
}

/// A batch in an SM's memory for attributes.
pub(super) struct Held {
    pub draw: usize,
    pub sm: u32,
    engine: usize,
    /// The last that it has reached, and its packet there.
    pub stage: Stage,
    pub slot: usize,
    pub batch: Arc<Batch>,
    /// Once its patches have been shaded.
    tessellator: Option<Tessellator>,
    /// Once it has been set up, with the cycle in which the raster engines have them.
    pub primitives: Option<(Primitives, u64)>,
}

/// What the raster engines come to, one after another.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Batch(usize),
    EndOf(usize),
}

pub(super) struct Geometry {
    distributor: Server,
    /// The draw in hand, with its assembler until that has given all its batches.
    current: Option<(usize, Option<Assembler>)>,
    pub batches: Slab<Held>,
    /// Those of patches, in order, until they are tessellated.
    patches: VecDeque<usize>,
    /// From the first that a raster engine has not passed. `passed` came before that.
    pub line: VecDeque<Next>,
    pub passed: u64,
    /// For vertices, and for what tessellation makes: each SM's room for batches, and the turn of the next.
    room: [(Vec<u32>, usize); 2],
    engines: Vec<[Server; 3]>,
    fetches: Fetches,
}

#[derive(Default)]
struct Fetches {
    /// The engine's addresses, over the size of a sector.
    sectors: Vec<u64>,
    count: u32,
    translator: Translator,
}

impl Witness for Fetches {
    fn fetch(&mut self, address: u64, bytes: u32) {
        self.count += 1;
        for sector in [address, address + u64::from(bytes.max(1) - 1)].map(|it| it / SECTOR_BYTES) {
            self.sectors.extend(Some(sector).filter(|sector| self.sectors.last() != Some(sector)));
        }
    }
}

impl Fetches {
    /// Asks for what has been noted, by an SM's way. Gives how many things that was, and when they are all there.
    fn send(&mut self, site: &mut Site, sm: u32, at: u64, tally: &mut Tally) -> (u32, u64) {
        const IN_A_LINE: u64 = LINE_BYTES / SECTOR_BYTES;
        let (Some(machine), mut done) = (&site.graphics.machine, at) else { return (0, at) };
        self.sectors.sort_unstable();
        for same in self.sectors.chunk_by(|one, other| one / IN_A_LINE == other / IN_A_LINE) {
            let line = self.translator.logical(&machine.memory, same[0] / IN_A_LINE * LINE_BYTES) / LINE_BYTES;
            let sectors = same.iter().fold(0, |all, sector| all | 1 << (sector % IN_A_LINE));
            let request = Request { line, sectors, purpose: Purpose::Load, launch: 0, address: 0 };
            let is_new = sectors & !site.memory.l2.peek(line).present() != 0;
            done = done.max(site.memory.answer(sm as usize, at, &request, site.memory.l2.place(line), tally));
            // Most are read once, and must not push the targets out.
            if is_new {
                site.memory.l2.demote(line);
            }
        }
        self.sectors.clear();
        (std::mem::take(&mut self.count), done)
    }
}

impl Geometry {
    pub fn new(chip: &Chip) -> Self {
        let (distributor, current, batches, patches, line, fetches) = Default::default();
        let room = [0; 2].map(|turn| (vec![rates(chip).geometry.batches; chip.sm_count as usize], turn));
        let engines = vec![Default::default(); chip.geometry_engines() as usize];
        Self { distributor, current, batches, patches, line, passed: 0, room, engines, fetches }
    }

    /// The next in turn that has room for a batch of that stage. TPCs take turns before their SMs do.
    fn sm_with_room(&self, chip: &Chip, stage: Stage) -> Option<(u32, usize)> {
        let ((room, turn), tpcs) = (&self.room[usize::from(stage == Stage::Evaluation)], chip.tpc_count());
        let sm = |turn: usize| (turn as u32 % tpcs) * chip.sms_per_tpc + turn as u32 / tpcs % chip.sms_per_tpc;
        let turns = *turn..turn + (tpcs * chip.sms_per_tpc) as usize;
        turns.map(|turn| (sm(turn), turn)).find(|&(sm, _)| room.get(sm as usize).is_some_and(|&room| room > 0))
    }

    fn hold(
        &mut self,
        chip: &Chip,
        (sm, turn): (u32, usize),
        (draw, stage, slot): (usize, Stage, usize),
        batch: Batch,
    ) -> usize {
        let (room, next_turn) = &mut self.room[usize::from(stage == Stage::Evaluation)];
        (room[sm as usize], *next_turn) = (room[sm as usize] - 1, turn + 1);
        let (tpcs, tpc) = (chip.tpc_count() as usize, (sm / chip.sms_per_tpc) as usize);
        let each = self.engines.len() / tpcs;
        let engine = tpc * each + turn / tpcs % each;
        let batch = Arc::new(batch);
        self.batches.insert(Held { draw, sm, engine, stage, slot, batch, tessellator: None, primitives: None })
    }

    pub fn release(&mut self, key: usize) {
        let Held { stage, sm, .. } = self.batches.remove(key);
        self.room[usize::from(stage == Stage::Evaluation)].0[sm as usize] += 1;
    }
}

impl Pass {
    /// Gives the last cycle of that.
    fn use_geometry_engine(&mut self, key: usize, part: GeometryPart, cycles: f64) -> u64 {
        let (Held { draw, engine, .. }, busy) = (&self.geometry.batches[key], Busy::of(cycles));
        self.jobs[*draw].account.geometry[*engine][part as usize] += busy;
        self.geometry.engines[*engine][part as usize].serve(self.agenda.now, busy)
    }

    fn use_distributor(&mut self, draw: usize, at: u64, cycles: f64) -> u64 {
        self.jobs[draw].account.distributor += Busy::of(cycles);
        self.geometry.distributor.serve(at, Busy::of(cycles))
    }

    pub(super) fn distribute(&mut self, site: &mut Site) -> Result<(), Fault> {
        self.tessellate(site);
        let (now, rates) = (self.agenda.now, &rates(site.chip).distributor);
        while self.geometry.distributor.free() <= now {
            let place = self.geometry.sm_with_room(site.chip, Stage::Vertex);
            let Geometry { current, fetches, patches, line, .. } = &mut self.geometry;
            match current {
                None if self.jobs.all.len() >= rates.max_draws as usize || self.waiting.is_empty() => return Ok(()),
                None => self.take_up_draw(site)?,
                Some((_, None)) if !patches.is_empty() => return Ok(()),
                Some((draw, None)) => {
                    line.push_back(Next::EndOf(*draw));
                    *current = None;
                    self.wake_raster_engines(now);
                }
                Some((draw, Some(assembler))) => {
                    let (Some(place), draw) = (place, *draw) else { return Ok(()) };
                    let job = &mut self.jobs[draw];
                    let batch = assembler.next(&job.pipeline, fetches);
                    let (indices, fetched) = fetches.send(site, place.0, now, &mut job.account.tally);
                    match batch {
                        Some(batch) => self.hand_out(site, (draw, place), batch, (indices, fetched)),
                        None => *current = Some((draw, None)),
                    }
                }
            }
        }
        self.agenda.wake(self.geometry.distributor.free(), Unit::Distributor);
        Ok(())
    }

    fn take_up_draw(&mut self, site: &mut Site) -> Result<(), Fault> {
        let (Some(draw), now, rates) = (self.waiting.pop_front(), self.agenda.now, rates(site.chip)) else {
            return Ok(());
        };
        let slots = [
            (site.chip.sm_count * rates.geometry.batches) as usize,
            self.engines.iter().map(|it| it.most_packets).sum(),
        ];
        let mut job = Job::new(draw, site, (self.id, self.number, now), slots)?;
        let assembler = Assembler::new(&job.pipeline, &mut self.geometry.fetches)?;
        let (_, counted) = self.geometry.fetches.send(site, 0, now, &mut job.account.tally);
        let number = self.jobs.first + self.jobs.all.len();
        self.geometry.current = Some((number, Some(assembler)));
        self.jobs.all.push_back(job);
        self.use_distributor(number, counted, rates.distributor.draw_cycles.into());
        Ok(())
    }

    /// The distributor reads indices ahead, so only the batch waits for them.
    fn hand_out(
        &mut self,
        site: &Site,
        (draw, place): (usize, (u32, usize)),
        batch: Batch,
        (indices, fetched): (u32, u64),
    ) {
        let count = if indices > 0 { indices } else { batch.lanes() as u32 };
        let cycles = f64::from(count) / rates(site.chip).distributor.indices_per_cycle;
        let (handed_out, job) = (self.use_distributor(draw, self.agenda.now, cycles), &mut self.jobs[draw]);
        job.account.counts[Item::Vertices] += batch.lanes() as u64;
        let key =
            self.geometry.hold(site.chip, place, (draw, Stage::Vertex, job.shaders[Stage::Vertex].take_slot()), batch);
        match job.pipeline.layout(Stage::Control) {
            Some(_) => self.geometry.patches.push_back(key),
            None => self.geometry.line.push_back(Next::Batch(key)),
        }
        self.agenda.add(handed_out.max(fetched) + self.latency, Event::Indexed(key));
    }

    pub(super) fn fetch_vertices(&mut self, site: &mut Site, key: usize) {
        let Geometry { batches, fetches, .. } = &mut self.geometry;
        let (held, job) = (&batches[key], &mut self.jobs[batches[key].draw]);
        job.pipeline.fetch(&held.batch, job.shaders[Stage::Vertex].packets.get(held.slot), fetches);
        let (attributes, fetched) = fetches.send(site, held.sm, self.agenda.now, &mut job.account.tally);
        let cycles = f64::from(attributes) / rates(site.chip).geometry.attributes_per_cycle;
        let done = self.use_geometry_engine(key, GeometryPart::Fetch, cycles);
        self.agenda.add(done.max(fetched), Event::Filled(key));
    }

    pub(super) fn take_shaded_batch(&mut self, site: &mut Site, key: usize) {
        let (held, now) = (&mut self.geometry.batches[key], self.agenda.now);
        let Job { pipeline, shaders, account, .. } = &mut self.jobs[held.draw];
        let (stage, slot) = (held.stage, held.slot);
        shaders[stage].give_back(slot);
        if let (Stage::Vertex, [Some(vertex), Some(control), ..]) = (stage, &mut shaders.0) {
            (held.stage, held.slot) = (Stage::Control, control.take_slot());
            pipeline.gather_patches(&held.batch, vertex.packets.get(slot), control.packets.get(held.slot));
            account.counts[Item::Patches] += held.batch.primitives() as u64;
            return self.agenda.add(now, Event::Filled(key));
        }
        let packet = shaders[stage].packets.get(slot);
        if stage == Stage::Control {
            held.tessellator = Some(Tessellator::new(pipeline, &held.batch, packet));
            return self.agenda.wake(now, Unit::Distributor);
        }
        let (mut made, rates) = (Primitives::default(), &rates(site.chip).geometry);
        pipeline.set_up(&held.batch, packet, &mut made);
        account.counts[Item::Primitives] += made.counts.entered;
        account.counts[Item::CulledPrimitives] += made.counts.culled;
        account.counts[Item::ClippedPrimitives] += made.counts.clipped;
        let cycles = made.counts.entered as f64 * rates.viewport_cycles
            + made.counts.clipped as f64 * rates.clip_cycles
            + made.len() as f64 * f64::from(OWN_PLANES + pipeline.varyings()) / rates.planes_per_cycle;
        let ready = self.use_geometry_engine(key, GeometryPart::SetUp, cycles) + self.latency;
        self.geometry.batches[key].primitives = Some((made, ready));
        self.wake_raster_engines(ready);
    }

    /// Deals the oldest patches out again, a packet at a time. The engine that gets one makes its points.
    fn tessellate(&mut self, site: &Site) {
        while let Some(&patches) = self.geometry.patches.front()
            && let Some(place) = self.geometry.sm_with_room(site.chip, Stage::Evaluation)
            && let Held { draw, tessellator: Some(tessellator), .. } = &mut self.geometry.batches[patches]
        {
            let (draw, job) = (*draw, &mut self.jobs[*draw]);
            let shader = &mut job.shaders[Stage::Evaluation];
            let slot = shader.take_slot();
            let Some(batch) = tessellator.fill(&job.pipeline, shader.packets.get(slot)) else {
                shader.give_back(slot);
                self.geometry.patches.pop_front();
                self.geometry.release(patches);
                continue;
            };
            job.account.counts[Item::TessellatedVertices] += batch.lanes() as u64;
            let cycles = batch.lanes() as f64 / rates(site.chip).geometry.points_per_cycle;
            let key = self.geometry.hold(site.chip, place, (draw, Stage::Evaluation, slot), batch);
            self.geometry.line.push_back(Next::Batch(key));
            let done = self.use_geometry_engine(key, GeometryPart::Tessellator, cycles);
            self.agenda.add(done + self.latency, Event::Filled(key));
        }
    }
}
