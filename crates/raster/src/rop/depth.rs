//! The depth test. Depths are compared as the target holds them, and a float that is not negative orders as its bits do.

use bytemuck::cast;
use warploom_engine::Fault;
use warploom_engine::image::{ChannelKind, DepthTest};
use warploom_engine::memory::Memory;
use wide::{f32x4, i32x4};

use super::surface::{Surface, Texels, lanes_of};
use crate::each::Each;
use crate::{Depth, Setup};

pub(super) struct DepthUnit {
    surface: Surface,
    state: Depth,
    test: Comparison,
    /// What depths are held to.
    range: [f32x4; 2],
    /// The integer that stands for 1, unless the target holds floats.
    one: Option<f32x4>,
    /// The bits of a texel that are its depth's.
    used: i32x4,
}

/// One sample of a quad, compared.
pub(super) struct Depths<'a> {
    texels: Texels<'a>,
    old: i32x4,
    new: i32x4,
    pub within_bounds: u16,
    pub passed: u16,
}

/// All ones for each of less, equal and greater that passes.
#[derive(Clone, Copy)]
pub(super) struct Comparison([i32x4; 3]);

impl Comparison {
    pub fn new(DepthTest { less, equal, greater }: DepthTest) -> Self {
        Self([less, equal, greater].each(|passes| i32x4::splat(-i32::from(passes))))
    }

    /// The pixels where the first passes against the second.
    #[inline(always)]
    pub fn passing(&self, own: i32x4, stored: i32x4) -> u16 {
        let [less, equal, greater] = self.0;
        (less & own.simd_lt(stored) | equal & own.simd_eq(stored) | greater & own.simd_gt(stored)).to_bitmask() as u16
    }
}

impl DepthUnit {
    pub fn new(memory: &Memory, state: Depth, setup: &Setup) -> Result<Self, Fault> {
        let (format, [near, far]) = (state.target.format, setup.viewport.depths);
        let range = if setup.clamps_depth { [near.min(far).max(0.0), near.max(far).min(1.0)] } else { [0.0, 1.0] };
        let used = (u32::MAX >> (32 - format.bits[0])) as i32 & i32::MAX;
        Ok(Self {
            surface: Surface::new(memory, state.target)?,
            state,
            test: Comparison::new(state.test),
            range: range.each(f32x4::splat),
            one: (format.kind != ChannelKind::Float).then_some(f32x4::splat(used as f32)),
            used: i32x4::splat(used),
        })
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
            Some(one) => (depths * one).fast_round_int(),
            None => cast(depths.abs()),
        }
    }

    #[inline(always)]
    pub fn compare(&self, corner: [u32; 2], sample: usize, depths: f32x4) -> Depths<'_> {
        let (texels, [least, most]) = (self.surface.quad(corner, sample), self.range);
        let (old, new) = (texels.words(), self.encode(depths.simd_gt(least).bitselect(depths, least).fast_min(most)));
        let stored = old & self.used;
        let within_bounds = match self.state.bounds {
            Some(bounds) => self.within(bounds, stored),
            None => 0xF,
        };
        Depths { texels, old, new, within_bounds, passed: self.test.passing(new, stored) }
    }

    fn within(&self, bounds: [f32; 2], stored: i32x4) -> u16 {
        let [least, most] = bounds.each(|bound| self.encode(f32x4::splat(bound.clamp(0.0, 1.0))));
        !(stored.simd_lt(least) | stored.simd_gt(most)).to_bitmask() as u16 & 0xF
    }

    /// Writes the depths of those pixels, if it writes any.
    #[inline(always)]
    pub fn keep(&self, depths: &Depths, pixels: u16) {
        if self.state.writes {
            depths.texels.set_words(lanes_of(pixels).bitselect(depths.new, depths.old));
        }
    }
}
