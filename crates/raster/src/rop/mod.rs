//! The ROPs: tests, blending, and whatever else writes a target.

mod blend;
mod blit;
mod codec;
mod colour;
mod depth;
mod stencil;
mod surface;
mod sweep;

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::cast;
use warploom_engine::memory::Memory;
use warploom_engine::{Fault, FaultKind};
use warploom_ir::stage::{Layout, Slot};
use wide::f32x4;

use crate::each::Each;
use crate::fragment::{EVERY_SAMPLE, QUADS_IN_A_PACKET, pixels_of};
use crate::packet::row;
use crate::pipeline::invalid;
use crate::{Area, Attachment, Draw, LONGEST_SIDE, Pipeline, Quad, TargetAccess, Witness};
use colour::ColourUnit;
use depth::DepthUnit;
use stencil::StencilUnit;

pub(crate) struct Rops {
    pub samples: u32,
    /// Of a quad.
    pub sample_mask: u16,
    /// What every target has.
    pub area: Area,
    /// There is one sample and no stencil, which has code of its own.
    pub is_plain: bool,
    pub test_early: bool,
    /// Whether anything comes of running the fragment stage.
    pub need_shading: bool,
    depth: Option<DepthUnit>,
    stencil: Option<StencilUnit>,
    colours: Vec<ColourUnit>,
    /// The rows of those outputs, if they count. Alpha does if it becomes coverage.
    mask_row: Option<u32>,
    depth_row: Option<u32>,
    alpha_row: Option<u32>,
}

/// One quad's words in a row of a packet.
#[inline(always)]
fn of_quad(packet: &[u32], number: u32, place: usize) -> [u32; 4] {
    row(packet, number).as_chunks().0[place]
}

impl Rops {
    pub fn new(memory: &Memory, draw: &Draw, fragment: Option<&Layout>) -> Result<Self, Fault> {
        let targets = draw.targets().flatten();
        let samples = draw.sampling.samples;
        if !matches!(samples, 1 | 4) || targets.clone().any(|target| target.samples() != samples) {
            return Err(invalid("a draw and all its targets must have the same number of samples, 1 or 4"));
        }
        let mut colours = Vec::new();
        for (location, colour) in (0..).zip(&draw.colours) {
            if let Some((colour, layout)) = colour.as_ref().zip(fragment) {
                colours.extend(ColourUnit::new(memory, draw, (location, colour), layout)?);
            }
        }
        let row_of = |slot| fragment?.output_row(slot);
        let alpha = Slot::User { location: 0, component: 3 };
        let (mask_row, alpha_row) =
            (row_of(Slot::SampleMask), row_of(alpha).filter(|_| draw.sampling.alpha_to_coverage));
        let [is_asked, has_effects] =
            fragment.map_or([false; 2], |layout| [layout.asks_for_early_tests, layout.has_side_effects]);
        let depth_row = row_of(Slot::Depth).filter(|_| !is_asked && draw.depth.is_some());
        let changes_coverage = mask_row.or(alpha_row).is_some();
        let stencil = draw.stencil.map(|stencil| StencilUnit::new(memory, stencil)).transpose()?;
        // A test that writes nothing gives the same whenever it is made.
        let writes = draw.depth.is_some_and(|it| it.writes) || stencil.as_ref().is_some_and(StencilUnit::writes);
        let whole = Area { from: [0; 2], to: [LONGEST_SIDE; 2] };
        let sample_bits = (0..samples).filter(|sample| draw.sampling.mask >> sample & 1 != 0);
        Ok(Self {
            samples,
            sample_mask: sample_bits.map(|sample| 0xF << (4 * sample)).sum(),
            area: targets.fold(whole, |area, target| area.within(target.area())),
            is_plain: samples == 1 && stencil.is_none(),
            test_early: is_asked || !(has_effects || depth_row.is_some() || changes_coverage && writes),
            need_shading: has_effects || changes_coverage || depth_row.is_some() || !colours.is_empty(),
            depth: draw.depth.map(|depth| DepthUnit::new(memory, depth, &draw.setup)).transpose()?,
            stencil,
            colours,
            mask_row,
            depth_row,
            alpha_row,
        })
    }

    /// Tests a quad's samples and updates their depths and stencils. Gives those that pass.
    #[inline(always)]
    pub fn test<const IS_PLAIN: bool>(
        &self,
        quad: &Quad,
        shaded_depths: Option<f32x4>,
        witness: &mut impl Witness,
    ) -> u16 {
        let (corner, mut passed, mut stencilled) = (quad.corner.each(u32::from), 0, 0);
        let (samples, stencil_unit) = if IS_PLAIN { (1, None) } else { (self.samples, self.stencil.as_ref()) };
        for sample in 0..samples as usize {
            let pixels = pixels_of(quad.samples, sample);
            let mut stencil = |pixels, nearer| match stencil_unit {
                Some(unit) => {
                    let (kept, changed) = unit.test((corner, sample), quad.is_front, pixels, nearer);
                    stencilled |= changed << (4 * sample);
                    kept & nearer
                }
                None => pixels & nearer,
            };
            let kept = match &self.depth {
                Some(unit) => {
                    let depths = unit.compare(corner, sample, shaded_depths.unwrap_or(quad.depths(samples, sample)));
                    let kept = stencil(pixels & depths.within_bounds, depths.passed);
                    unit.keep(&depths, kept);
                    kept
                }
                None => stencil(pixels, 0xF),
            };
            passed |= kept << (4 * sample);
        }
        let read = quad.samples;
        if let Some(unit) = &self.depth {
            let (read, written) = (if unit.reads() { read } else { 0 }, if unit.writes() { passed } else { 0 });
            witness.access(TargetAccess { attachment: Attachment::Depth, corner, read, written });
        }
        if self.stencil.is_some() {
            witness.access(TargetAccess { attachment: Attachment::Stencil, corner, read, written: stencilled });
        }
        passed
    }

    /// The samples of a quad that its shader has kept.
    #[inline(always)]
    fn kept(&self, packet: &[u32], place: usize) -> u16 {
        let by_sample = |pixels: &dyn Fn(u32) -> u32| (0..self.samples).fold(0, |all, it| all | pixels(it) << (4 * it));
        let mut kept = u32::from(0xF * EVERY_SAMPLE);
        if let Some(number) = self.mask_row {
            let masks: wide::i32x4 = cast(of_quad(packet, number, place));
            kept &= by_sample(&|sample| (masks << (31 - sample)).to_bitmask());
        }
        if let Some(number) = self.alpha_row {
            let alphas: f32x4 = cast(of_quad(packet, number, place));
            let least = |sample| if self.samples == 1 { 0.5 } else { sample as f32 / self.samples as f32 };
            kept &= by_sample(&|sample| alphas.simd_gt(f32x4::splat(least(sample))).to_bitmask());
        }
        kept as u16
    }
}

impl Pipeline {
    /// Takes a packet that the fragment stage has shaded. Those of a region must come in the order in which they were
    /// filled. Gives how many samples have passed every test.
    pub fn retire(&self, quads: &[Quad], packet: &[u32], witness: &mut impl Witness) -> u64 {
        if self.rops.is_plain {
            self.retire_with::<true>(quads, packet, witness)
        } else {
            self.retire_with::<false>(quads, packet, witness)
        }
    }

    fn retire_with<const IS_PLAIN: bool>(&self, quads: &[Quad], packet: &[u32], witness: &mut impl Witness) -> u64 {
        let (rops, mut passed) = (&self.rops, [0; QUADS_IN_A_PACKET]);
        for (place, (quad, samples)) in quads.iter().zip(&mut passed).enumerate() {
            *samples = quad.samples & rops.kept(packet, place);
            if !rops.test_early && *samples != 0 {
                let depths = rops.depth_row.map(|number| cast(of_quad(packet, number, place)));
                *samples = rops.test::<IS_PLAIN>(&Quad { samples: *samples, ..*quad }, depths, witness);
            }
            if *samples != 0 {
                rops.colours.iter().for_each(|unit| witness.access(unit.access(quad.corner.each(u32::from), *samples)));
            }
        }
        for unit in &rops.colours {
            unit.write::<IS_PLAIN>(quads, &passed, packet);
        }
        cast::<_, [u64; QUADS_IN_A_PACKET / 4]>(passed).iter().map(|it| u64::from(it.count_ones())).sum()
    }

    /// Adds samples to the draw's count of those that passed, if it keeps one.
    pub fn count_passed(&self, samples: u64) -> Result<(), Fault> {
        let Some(address) = self.state.passed_samples else { return Ok(()) };
        let host = self.machine.memory.translate(address, 8, true).ok().filter(|_| address.is_multiple_of(8));
        let message = "the memory of an occlusion query is gone";
        let host = host.ok_or_else(|| Fault { kind: FaultKind::IllegalAddress, message: message.into() })?;
        // SAFETY: the word was just found to be writable, and is aligned.
        unsafe { AtomicU64::from_ptr(host.cast()) }.fetch_add(samples, Ordering::Relaxed);
        Ok(())
    }
}
