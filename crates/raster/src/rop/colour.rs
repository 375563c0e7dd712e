//! Writes one colour target.

use bytemuck::cast;
use warploom_engine::Fault;
use warploom_engine::image::ChannelKind;
use warploom_engine::memory::Memory;
use warploom_ir::stage::{Layout, Slot};
use wide::{f32x4, i32x4};

use super::blend::Operands;
use super::codec::{self, Channels, Fields};
use super::surface::{Surface, lanes_of};
use super::{of_quad, output_row};
use crate::fragment::pixels_of;
use crate::{Attachment, Colour, Draw, Equation, Logic, TargetAccess, Witness};

pub(super) struct ColourUnit {
    location: u32,
    surface: Surface,
    fields: Option<Fields>,
    /// The rows of the shader's channels, and what stands for one that is missing.
    rows: [Option<u32>; 4],
    missing: [f32; 4],
    blending: Option<Blending>,
    logic: Option<Logic>,
    /// Of a texel.
    written_bits: u128,
    /// Whether a texel's old value matters.
    reads: bool,
}

struct Blending {
    equations: [Equation; 2],
    second_rows: [Option<u32>; 4],
    constant: Channels,
    /// The operands of a normalised target are held between this and 1.
    least: Option<f32>,
}

#[inline(always)]
fn held(channels: Channels, least: Option<f32>) -> Channels {
    least.map_or(channels, |least| channels.map(|values| values.max(f32x4::splat(least)).fast_min(f32x4::ONE)))
}

impl ColourUnit {
    /// `None` if it would write nothing.
    pub fn new(
        memory: &Memory,
        draw: &Draw,
        (location, colour): (u8, &Colour),
        layout: &Layout,
    ) -> Result<Option<Self>, Fault> {
        let format = colour.target.format;
        let mut rows = [0, 1, 2, 3].map(|component| output_row(layout, Slot::User { location, component }));
        let bits_of =
            |writes: [bool; 4]| (0..4).filter(move |&it| writes[it]).map(|it| codec::bits_of(format, it)).sum();
        let (written_bits, all_bits): (u128, u128) = (bits_of(colour.writes), bits_of([true; 4]));
        if written_bits == 0 || rows == [None; 4] {
            return Ok(None);
        }
        let alpha_is_one = draw.sampling.alpha_to_one && format.is_float();
        rows[3].take_if(|_| alpha_is_one);
        let least = match format.kind {
            ChannelKind::UnsignedNormalized | ChannelKind::Srgb => Some(0.0),
            ChannelKind::SignedNormalized => Some(-1.0),
            _ => None,
        };
        let blending = colour.blend.filter(|_| format.is_float() && draw.logic.is_none()).map(|equations| Blending {
            equations,
            second_rows: [0, 1, 2, 3].map(|component| output_row(layout, Slot::SecondColour(component))),
            constant: held(draw.blend_constants.map(f32x4::splat), least),
            least,
        });
        let has_logic = !matches!(format.kind, ChannelKind::Float | ChannelKind::SharedExponent | ChannelKind::Srgb);
        let logic = draw.logic.filter(|_| has_logic);
        Ok(Some(Self {
            location: location.into(),
            surface: Surface::new(memory, colour.target)?,
            fields: Fields::of(format),
            rows,
            missing: [0.0, 0.0, 0.0, alpha_is_one.into()],
            reads: blending.is_some() || logic.is_some() || written_bits != all_bits,
            blending,
            logic,
            written_bits: if written_bits == all_bits { u128::MAX } else { written_bits },
        }))
    }

    /// Takes the shader's colours from that place in its packet.
    #[inline(always)]
    pub fn write(&self, corner: [u32; 2], samples: u16, (packet, place): (&[u32], usize), witness: &mut impl Witness) {
        let read = |rows: [Option<u32>; 4]| {
            [0, 1, 2, 3]
                .map(|it| rows[it].map_or(f32x4::splat(self.missing[it]), |row| cast(of_quad(packet, row, place))))
        };
        let source = read(self.rows);
        match &self.blending {
            Some(Blending { equations, second_rows, constant, least }) => {
                let (source, second) = (&held(source, *least), &held(read(*second_rows), *least));
                let blend =
                    |destination: &Channels| Operands { source, second, destination, constant }.blend(equations);
                self.write_samples(corner, samples, source, Some(blend));
            }
            None => self.write_samples(corner, samples, &source, None::<fn(&Channels) -> Channels>),
        }
        let (attachment, read) = (Attachment::Colour(self.location), if self.reads { samples } else { 0 });
        witness.access(TargetAccess { attachment, corner, read, written: samples });
    }

    #[inline(always)]
    fn write_samples(
        &self,
        corner: [u32; 2],
        samples: u16,
        source: &Channels,
        blend: Option<impl Fn(&Channels) -> Channels>,
    ) {
        let each = (0..self.surface.target.samples() as usize).map(|sample| (sample, pixels_of(samples, sample)));
        let each = each.filter(|it| it.1 != 0).map(|(sample, pixels)| (self.surface.quad(corner, sample), pixels));
        if let Some(fields) = &self.fields {
            let plain = if blend.is_none() { fields.encode(source) } else { i32x4::ZERO };
            for (texels, pixels) in each {
                let old = texels.words();
                let new = blend.as_ref().map_or(plain, |blend| fields.encode(&blend(&fields.decode(old))));
                let new = self.logic.map_or(new, |logic| logic.apply(new, old));
                texels.set_words((lanes_of(pixels) & i32x4::splat(self.written_bits as i32)).bitselect(new, old));
            }
            return;
        }
        let format = self.surface.target.format;
        let plain = if blend.is_none() { codec::encode(format, *source) } else { [0; 4] };
        for (texels, pixels) in each {
            let old = if self.reads { texels.bits() } else { [0; 4] };
            let new = blend.as_ref().map_or(plain, |blend| codec::encode(format, blend(&codec::decode(format, old))));
            for pixel in (0..4).filter(|pixel| pixels >> pixel & 1 != 0) {
                let new = self.logic.map_or(new[pixel], |logic| logic.apply(new[pixel], old[pixel]));
                texels.set_bits(pixel, new & self.written_bits | old[pixel] & !self.written_bits);
            }
        }
    }
}
