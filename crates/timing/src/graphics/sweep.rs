//! Clears, resolves and blits, which the ROPs do by themselves.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;
use warploom_engine::{Fault, Machine};
use warploom_raster::{Area, Attachment, Sweep, Target, TargetAccess};

use super::job::Account;
use super::rops::{Rops, Targets};
use super::summary::Unsummed;
use super::{Site, rates};
use crate::profile::{Count, DrawKind, Item, Timed};
use crate::server::Busy;
use crate::tiles::{TILE_BYTES, TILE_ROW_BYTES, TILE_ROWS};

struct Sweeper<'a, 'b> {
    site: &'a mut Site<'b>,
    rops: Rops,
    /// The one that is written, and the one that is read.
    targets: Targets,
    account: Account,
    now: u64,
    end: u64,
    /// The ends of the latest tiles, as many as may be under way.
    ends: VecDeque<u64>,
}

/// Carries it out. Also gives its end.
pub(crate) fn sweep(site: &mut Site, start: u64, machine: &Arc<Machine>, sweep: &Sweep) -> Result<(u64, Timed), Fault> {
    site.graphics.machine.get_or_insert_with(|| Arc::clone(machine));
    let (kind, target, area, source) = match *sweep {
        Sweep::Clear { target, area, .. } => (DrawKind::Clear, target, area, None),
        Sweep::Resolve { from, to, area, corner, .. } => {
            let Area { from: first, to: end } = area.within(from.area());
            let end = [0, 1].map(|axis| corner[axis].saturating_add(end[axis].saturating_sub(first[axis])));
            (DrawKind::Resolve, to, Area { from: corner, to: end }, Some(from))
        }
        Sweep::Blit(blit) => (DrawKind::Blit, blit.to, blit.area, Some(blit.source())),
    };
    let (area, chip) = (area.within(target.area()), site.chip);
    site.graphics.frames.note_overwritten(&target, area);
    sweep.perform(machine)?;

    let (mut account, setup) = (Account::new(chip), rates(chip).distributor.draw_cycles);
    account.distributor = Busy::whole(setup.into());
    let (targets, now) = (Targets::new(site, [None, None, Some(target), source].into_iter()), start + u64::from(setup));
    let under_way = (chip.rop_groups() * rates(chip).rop.cache_bytes / TILE_BYTES) as usize;
    let ends = vec![now; under_way].into();
    let mut sweeper = Sweeper { site, rops: Rops::new(chip), targets, account, now, end: now, ends };
    let size = [(TILE_ROW_BYTES / target.format.texel_bytes()).max(2), TILE_ROWS];
    let tiles =
        |axis: usize| (area.from[axis] / size[axis]..area.to[axis].div_ceil(size[axis])).map(move |it| it * size[axis]);
    for from in tiles(1).filter(|_| !area.is_empty()).flat_map(|y| tiles(0).map(move |x| [x, y])) {
        let tile = Area { from, to: [0, 1].map(|axis| from[axis] + size[axis]) }.within(target.area());
        if source.is_none() && chip.memory.compression && tile.within(area) == tile {
            sweeper.mark(&target, from);
        } else {
            sweeper.write(tile.within(area), sweep);
        }
    }

    let Sweeper { site, mut rops, mut account, end, .. } = sweeper;
    let end = rops.flush(site, end, &mut account);
    rops.stored_tiles().for_each(|(tile, _)| site.memory.pay_for(tile, &mut account.tally));
    Ok((end, Unsummed::of_sweep(sweep.name(), kind, &target, account, end).sum(site, start, None)))
}

/// The corner of the quad that a pixel comes from.
fn source_of(sweep: &Sweep, pixel: [u32; 2]) -> Option<[u32; 2]> {
    let source = match sweep {
        Sweep::Clear { .. } => return None,
        Sweep::Resolve { area, corner, .. } => [0, 1].map(|axis| pixel[axis] - corner[axis] + area.from[axis]),
        Sweep::Blit(blit) => blit.source_of(pixel),
    };
    Some(source.map(|it| it & !1))
}

impl Sweeper<'_, '_> {
    /// Its tag alone says that it has been cleared.
    fn mark(&mut self, target: &Target, [x, y]: [u32; 2]) {
        let busy = Busy::of(1.0 / rates(self.site.chip).rop.cleared_tiles_per_cycle);
        for sample in 0..target.samples() {
            let tile = self.site.surfaces.of(&target.plane, sample.into()).tile(x * target.format.texel_bytes(), y);
            self.site.memory.store_tile(self.now, tile, 0, 0, &mut self.account.tally);
            self.end = self.end.max(self.rops.occupy(self.now, tile, true, busy, &mut self.account));
            self.account.counts[Item::MarkedTiles] += 1;
            self.account.tally.counts[Count::DramSavedBytes] += u64::from(TILE_BYTES);
        }
    }

    /// Some or all of a tile.
    fn write(&mut self, Area { from, to }: Area, sweep: &Sweep) {
        self.now = self.now.max(self.ends.pop_front().unwrap_or(0));
        let (quads, mut done) = (|axis: usize| (from[axis] & !1..to[axis]).step_by(2), self.now);
        for corner in quads(1).flat_map(|y| quads(0).map(move |x| [x, y])) {
            let is_inside =
                |pixel: u32| (0..2).all(|it| (from[it]..to[it]).contains(&(corner[it] + (pixel >> it & 1))));
            let pixels: u16 = (0..4).filter(|&pixel| is_inside(pixel)).map(|pixel| 1 << pixel).sum();
            self.account.counts[Item::Pixels] += u64::from(pixels.count_ones());
            let inside = (0..4).filter(|&pixel| is_inside(pixel)).map(|it| [corner[0] + it % 2, corner[1] + it / 2]);
            let mut sources: SmallVec<[_; 4]> = inside.filter_map(|pixel| source_of(sweep, pixel)).collect();
            sources.sort_unstable();
            sources.dedup();
            let read = sources.into_iter().map(|corner| (1, corner, u16::MAX, 0));
            for (location, corner, read, written) in read.chain([(0, corner, 0, 0x1111 * pixels)]) {
                let access = TargetAccess { attachment: Attachment::Colour(location), corner, read, written };
                done = done.max(self.rops.access(self.site, self.now, (0, &self.targets, &mut self.account), access));
            }
        }
        self.ends.push_back(done);
        self.end = self.end.max(done);
    }
}
