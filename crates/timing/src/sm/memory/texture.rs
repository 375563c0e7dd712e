//! The texture units, which filter so many texels a cycle. Surfaces go through them too.

use warploom_engine::Machine;

use super::l1::Trip;
use crate::profile::Count;
use crate::program::{Direction, Unit};
use crate::sm::Turn;

/// What one unit blends in a cycle.
const TEXELS_IN_A_PASS: u32 = 4;

impl Turn<'_> {
    pub(in crate::sm) fn access_texels(&mut self, slot: usize, direction: Direction) {
        let cost = self.cost(slot);
        let (scratch, warp) = (&mut *self.scratch, &self.sm.warps[slot]);
        let running = &mut self.launches[warp.launch.into()];
        running.grid.take_texels(&mut scratch.texels);
        self.witness.iter_mut().for_each(|witness| witness.note_texels(&scratch.texels));
        scratch.lines.clear();
        let passes = (scratch.texels.len() as u32).div_ceil(TEXELS_IN_A_PASS * warp.lanes.count_ones());
        if running.pass.is_some() {
            let Machine { images, memory, .. } = &*running.machine;
            for &texel in &scratch.texels {
                let tiled = scratch.surfaces.logical(images, texel);
                scratch.lines.add(tiled.unwrap_or_else(|| scratch.translator.logical(memory, texel)));
            }
            running.tallies[warp.address as usize].counts[Count::FilteredTexels] +=
                u64::from(passes * warp.lanes.count_ones());
        } else {
            scratch.texels.iter().for_each(|&texel| scratch.lines.add(texel));
            self.translate_lines(slot);
        }
        let tags = self.sm.data.tag.times(self.scratch.lines.all.len() as u64);
        let at = self.enqueue(slot, Unit::Texture, cost.busy, cost.busy.times(passes).max(tags));
        let (cached, counts) = (direction == Direction::Load, [Count::TextureRequests, Count::TextureSectors]);
        let fill = self.look_up(slot, Trip { direction, cached, float: false, counts, at, latency: cost.latency });
        self.complete(slot, direction, fill);
    }
}
