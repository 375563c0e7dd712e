//! The ROPs. Each group has the tiles of one memory controller, and gathers their quads in a small cache. A tile is
//! compressed as it leaves that for the L2.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_chip::Chip;
use warploom_engine::image::Format;
use warploom_engine::memory::Memory;
use warploom_raster::{Attachment, Target, TargetAccess};

use super::compress::{self, Tile};
use super::job::Account;
use super::{Site, rates};
use crate::cache::Spread;
use crate::profile::Item;
use crate::server::{Busy, Server};
use crate::tiles::{RAW, Surface, TILE_BYTES, TILE_ROW_BYTES, TILE_ROWS, sector_in_tile};

struct Attached {
    target: Target,
    /// For each sample.
    surfaces: SmallVec<[Surface; 4]>,
    /// The ROP-cycles of a quad that is only written, and of one that is read too.
    cycles: [f64; 2],
}

/// Depth, stencil, and the colours by their locations.
pub(super) struct Targets(Vec<Option<Attached>>);

fn index_of(attachment: Attachment) -> usize {
    match attachment {
        Attachment::Depth => 0,
        Attachment::Stencil => 1,
        Attachment::Colour(location) => 2 + location as usize,
    }
}

impl Targets {
    pub fn new(site: &mut Site, targets: impl Iterator<Item = Option<Target>> + Clone) -> Self {
        let has_depth = targets.clone().next().flatten().is_some();
        let rop = &rates(site.chip).rop;
        let attach = |(index, target): (usize, Option<Target>)| {
            let (target, samples) = (target?, target?.samples());
            let colour = |bytes| target.format.texel_bytes().div_ceil(bytes) * samples.div_ceil(rop.colour_samples);
            let pixel = match index {
                // One pass tests both.
                1 if has_depth => [0.0; 2],
                0 | 1 => [f64::from(samples) / f64::from(rop.depth_samples); 2],
                _ => [rop.written_bytes, rop.blended_bytes].map(|bytes| colour(bytes).into()),
            };
            let surfaces = (0..samples).map(|sample| site.surfaces.of(&target.plane, sample.into())).collect();
            Some(Attached { target, surfaces, cycles: pixel.map(|cycles| 4.0 * cycles) })
        };
        Self(targets.enumerate().map(attach).collect())
    }

    /// What a quad carries to the ROPs for it. Samples share their pixel's value.
    pub fn quad_bytes(&self, attachment: Attachment) -> u64 {
        self.get(attachment).map_or(0, |it| 4 * u64::from(it.target.format.texel_bytes()))
    }

    fn get(&self, attachment: Attachment) -> Option<&Attached> {
        self.0.get(index_of(attachment))?.as_ref()
    }
}

/// A tile in a group's cache.
struct Cached {
    /// Where its first byte lies in the engine, and how many of its bytes of a row and of its rows the target has.
    address: u64,
    row_pitch: u64,
    size: [u32; 2],
    format: Format,
    /// For each row, the bytes that have been written.
    written: [u32; TILE_ROWS as usize],
    /// The sectors that have been asked for, and when they are there.
    loaded: u8,
    ready: u64,
    /// The last that wrote it.
    draw: usize,
}

struct Group {
    /// For depths, and for colours.
    servers: [Server; 2],
    /// The oldest first, and beside them their numbers.
    cached: VecDeque<Cached>,
    tiles: VecDeque<u64>,
}

pub(super) struct Rops {
    groups: Vec<Group>,
    group_of: Spread,
    rops_in_a_group: f64,
    cached_tiles: usize,
    /// The tiles that have gone to the L2, each with the last draw that wrote it.
    stored: FxHashMap<u64, usize>,
}

impl Rops {
    pub fn new(chip: &Chip) -> Self {
        let (groups, rops) = (chip.rop_groups(), chip.graphics.as_ref().map_or(0, |it| it.rops));
        let group = |_| Group { servers: Default::default(), cached: VecDeque::new(), tiles: VecDeque::new() };
        Self {
            groups: (0..groups).map(group).collect(),
            group_of: Spread::new(groups, chip.timing.interconnect.hashed),
            rops_in_a_group: f64::from(rops) / f64::from(groups),
            cached_tiles: (rates(chip).rop.cache_bytes / TILE_BYTES) as usize,
            stored: FxHashMap::default(),
        }
    }

    /// Keeps a tile's group busy with colours or with depths, and gives the last cycle of that.
    pub fn occupy(&mut self, at: u64, tile: u64, is_colour: bool, busy: Busy, account: &mut Account) -> u64 {
        let group = self.group_of.place(tile).0;
        account.rops[group][usize::from(is_colour)] += busy;
        self.groups[group].servers[usize::from(is_colour)].serve(at, busy)
    }

    /// Gives the cycle in which they are done with a quad. They ask for what it needs as it joins their queue.
    pub fn access(
        &mut self,
        site: &mut Site,
        at: u64,
        (draw, targets, account): (usize, &Targets, &mut Account),
        TargetAccess { attachment, corner: [x, y], read, written }: TargetAccess,
    ) -> u64 {
        let Some(Attached { target, surfaces, cycles }) = targets.get(attachment).filter(|_| read | written != 0)
        else {
            return at;
        };
        let (bytes, is_colour) = (target.format.texel_bytes(), matches!(attachment, Attachment::Colour(_)));
        let busy = Busy::of(cycles[usize::from(read != 0)] / self.rops_in_a_group);
        let mut done = self.occupy(at, surfaces[0].tile(x * bytes, y), is_colour, busy, account);
        for (sample, surface) in surfaces.iter().enumerate() {
            let [read, written] = [read, written].map(|mask| mask >> (4 * sample) & 0xF);
            if read | written == 0 {
                continue;
            }
            let tile = surface.tile(x * bytes, y);
            let (cached, has_room) = self.find(site, at, (tile, target, surface), [x * bytes, y], account);
            let wanted = [x, x + 1].into_iter().fold(0, |all, x| all | 1 << sector_in_tile(x * bytes, y));
            if read != 0 && wanted & !cached.loaded != 0 && !cached.is_overwritten() {
                let loaded = site.memory.load_tile(at, tile, wanted & !cached.loaded, &mut account.tally);
                cached.loaded |= if site.memory.tag(tile).sectors == RAW { wanted } else { u8::MAX };
                cached.ready = cached.ready.max(loaded);
            }
            for pixel in (0..4).filter(|pixel| written >> pixel & 1 != 0) {
                let span = ((1u64 << bytes) - 1) << ((x + pixel % 2) * bytes % TILE_ROW_BYTES);
                cached.written[((y + pixel / 2) % TILE_ROWS) as usize] |= span as u32;
                cached.draw = draw;
            }
            done = done.max(has_room).max(if read != 0 { cached.ready } else { 0 });
        }
        done
    }

    /// Also gives the cycle in which there is room for it.
    fn find(
        &mut self,
        site: &mut Site,
        at: u64,
        (tile, target, surface): (u64, &Target, &Surface),
        [byte, row]: [u32; 2],
        account: &mut Account,
    ) -> (&mut Cached, u64) {
        let (number, mut has_room) = (self.group_of.place(tile).0, at);
        if let Some(place) = self.groups[number].tiles.iter().rposition(|&known| known == tile) {
            return (&mut self.groups[number].cached[place], at);
        }
        if self.groups[number].tiles.len() >= self.cached_tiles {
            has_room = self.evict(site, at, number, account);
        }
        let (byte, row, group) = (byte - byte % TILE_ROW_BYTES, row - row % TILE_ROWS, &mut self.groups[number]);
        let [width, height, _] = target.plane.extent;
        group.tiles.push_back(tile);
        group.cached.push_back(Cached {
            address: surface.start + u64::from(row) * surface.row_pitch() + u64::from(byte),
            row_pitch: surface.row_pitch(),
            size: [(width * target.format.texel_bytes() - byte).min(TILE_ROW_BYTES), (height - row).min(TILE_ROWS)],
            format: target.format,
            written: Default::default(),
            loaded: 0,
            ready: at,
            draw: 0,
        });
        (&mut group.cached[group.tiles.len() - 1], has_room)
    }

    /// Takes a group's oldest tile out, and gives the cycle in which the L2 has it.
    fn evict(&mut self, site: &mut Site, at: u64, group: usize, account: &mut Account) -> u64 {
        let Group { cached, tiles, .. } = &mut self.groups[group];
        let (Some(cached), Some(tile)) = (cached.pop_front(), tiles.pop_front()) else { return at };
        let written = cached.written_sectors();
        if written == 0 {
            return at;
        }
        self.stored.insert(tile, cached.draw);
        let (memory, tally) = (&mut *site.memory, &mut account.tally);
        let (missing, was_raw) =
            (if cached.is_overwritten() { 0 } else { !cached.loaded }, memory.tag(tile).sectors == RAW);
        // Compressing takes the whole tile, which is not worth a trip to DRAM unless it was compressed before.
        let is_whole = site.chip.memory.compression && (!was_raw || memory.has_cached(tile, missing));
        let machine = site.graphics.machine.as_ref().filter(|_| is_whole);
        let contents = machine.and_then(|machine| cached.contents(&machine.memory));
        let sectors = contents.map_or(RAW, |contents| compress::sectors(&contents, cached.format));
        account.counts[Item::StoredTiles] += 1;
        account.counts[Item::CompressedTiles] += u64::from(sectors < RAW);
        if was_raw && sectors == RAW {
            return memory.store_tile(at, tile, RAW, written, tally);
        }
        let merged = if missing == 0 { at } else { memory.load_tile(at, tile, missing, tally) };
        merged.max(memory.store_tile(at, tile, sectors, u8::MAX, tally))
    }

    /// Empties the caches, and gives the last cycle of that.
    pub fn flush(&mut self, site: &mut Site, at: u64, account: &mut Account) -> u64 {
        let turns = self.groups.iter().map(|group| group.tiles.len()).max().unwrap_or(0) * self.groups.len();
        (0..turns).fold(at, |done, turn| done.max(self.evict(site, at, turn % self.groups.len(), account)))
    }

    pub fn stored_tiles(&self) -> impl Iterator<Item = (u64, usize)> {
        self.stored.iter().map(|(&tile, &draw)| (tile, draw))
    }
}

impl Cached {
    fn is_overwritten(&self) -> bool {
        let row = u32::MAX >> (TILE_ROW_BYTES - self.size[0]);
        self.written[..self.size[1] as usize].iter().all(|&written| written & row == row)
    }

    fn written_sectors(&self) -> u8 {
        let halves = |row: u32, bytes: u32| {
            let half = |first: u32| u8::from((bytes >> first) as u16 != 0) << sector_in_tile(first, row);
            half(0) | half(TILE_ROW_BYTES / 2)
        };
        (0..).zip(self.written).fold(0, |all, (row, bytes)| all | halves(row, bytes))
    }

    /// What lies past the target's edge repeats the texels before it.
    fn contents(&self, memory: &Memory) -> Option<Tile> {
        let (mut tile, [width, height]) = ([0; TILE_BYTES as usize], self.size.map(|it| it as usize));
        let texel = self.format.texel_bytes() as usize;
        for (row, bytes) in tile.chunks_exact_mut(TILE_ROW_BYTES as usize).enumerate() {
            memory.read(self.address + row.min(height - 1) as u64 * self.row_pitch, &mut bytes[..width]).ok()?;
            (width.max(texel)..bytes.len()).for_each(|byte| bytes[byte] = bytes[byte - texel]);
        }
        Some(tile)
    }
}
