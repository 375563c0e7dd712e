//! The depth test. Depths are compared as the target holds them, and a float that is not negative orders as its bits do.

use bytemuck::cast;
use warploom_engine::Fault;
use warploom_engine::image::{ChannelKind, DepthTest};
use warploom_engine::memory::Memory;
use wide::{f32x4, i32x4};

use super::surface::{Surface, Texels, lanes_of};
use crate::{Depth, Setup};

pub(super) struct DepthUnit {
    surface: Surface,
    state: Depth,
    /// What depths are held to.
    range: [f32; 2],
    /// The integer that stands for 1, unless the target holds floats.
    one: Option<i32>,
}

/// One sample of a quad, compared.
pub(super) struct Depths<'a> {
    /// Absent if nothing is written.
    texels: Option<Texels<'a>>,
    old: i32x4,
    new: i32x4,
    pub within_bounds: u16,
    pub passed: u16,
}

/// The pixels where the first passes against the second.
#[inline(always)]
pub(super) fn passing(test: DepthTest, own: i32x4, stored: i32x4) -> u16 {
    let when = |holds: bool, lanes: i32x4| lanes & i32x4::splat(-i32::from(holds));
    let unequal = when(test.less, own.simd_lt(stored)) | when(test.greater, own.simd_gt(stored));
    (unequal | when(test.equal, own.simd_eq(stored))).to_bitmask() as u16
}

impl DepthUnit {
    pub fn new(memory: &Memory, state: Depth, setup: &Setup) -> Result<Self, Fault> {
        let (format, [near, far]) = (state.target.format, setup.viewport.depths);
        let range = if setup.clamps_depth { [near.min(far).max(0.0), near.max(far).min(1.0)] } else { [0.0, 1.0] };
        let one = (format.kind != ChannelKind::Float).then(|| (u32::MAX >> (32 - format.bits[0])) as i32);
        Ok(Self { surface: Surface::new(memory, state.target)?, state, range, one })
    }

    pub fn reads(&self) -> bool {
        let DepthTest { less, equal, greater } = self.state.test;
        less != equal || equal != greater || self.state.bounds.is_some()
    }

    pub fn writes(&self) -> bool {
        self.state.writes
    }

    #[inline(always)]
    fn encode(&self, depths: f32x4) -> i32x4 {
        match self.one {
            Some(one) => (depths * one as f32).fast_round_int(),
            None => cast(depths.abs()),
        }
    }

    #[inline(always)]
    pub fn compare(&self, corner: [u32; 2], sample: usize, depths: f32x4) -> Depths<'_> {
        let (texels, [least, most]) = (self.surface.quad(corner, sample), self.range.map(f32x4::splat));
        let (old, new) = (texels.words(), self.encode(depths.max(least).fast_min(most)));
        let stored = old & i32x4::splat(self.one.unwrap_or(i32::MAX));
        let within_bounds = self.state.bounds.map_or(0xF, |bounds| {
            let [least, most] = bounds.map(|bound| self.encode(f32x4::splat(bound.clamp(0.0, 1.0))));
            !(stored.simd_lt(least) | stored.simd_gt(most)).to_bitmask() as u16 & 0xF
        });
        let passed = passing(self.state.test, new, stored);
        Depths { texels: self.state.writes.then_some(texels), old, new, within_bounds, passed }
    }
}

impl Depths<'_> {
    #[inline(always)]
    pub fn keep(&self, pixels: u16) {
        self.texels.inspect(|texels| texels.set_words(lanes_of(pixels).bitselect(self.new, self.old)));
    }
}
