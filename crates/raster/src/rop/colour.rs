//! Writes one colour target.

use bytemuck::cast;
use warploom_engine::Fault;
use warploom_engine::image::ChannelKind;
use warploom_engine::memory::Memory;
use warploom_ir::stage::{Layout, Slot};
use wide::{f32x4, i32x4};

use super::blend::Operands;
use super::codec::{self, Channels, Fields};
use super::of_quad;
use super::surface::{Surface, lanes_of};
use crate::each::Each;
use crate::fragment::{QUADS_IN_A_PACKET, pixels_of};
use crate::packet::{LANES, row};
use crate::{Attachment, Colour, Draw, Equation, Logic, Quad, TargetAccess};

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
    second_rows: Option<[Option<u32>; 4]>,
    constant: Channels,
    /// The operands of a normalised target are held between this and 1.
    least: Option<f32>,
}

#[inline(always)]
fn held(channels: Channels, least: Option<f32>) -> Channels {
    let Some(least) = least.map(f32x4::splat) else { return channels };
    channels.each(|values| values.simd_gt(least).bitselect(values, least).fast_min(f32x4::ONE))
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
        let mut rows = [0, 1, 2, 3].each(|component| layout.output_row(Slot::User { location, component }));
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
            second_rows: Some([0, 1, 2, 3].each(|it| layout.output_row(Slot::SecondColour(it))))
                .filter(|rows| *rows != [None; 4]),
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

    #[inline(always)]
    pub fn access(&self, corner: [u32; 2], samples: u16) -> TargetAccess {
        let (attachment, read) = (Attachment::Colour(self.location), if self.reads { samples } else { 0 });
        TargetAccess { attachment, corner, read, written: samples }
    }

    /// Writes those samples of each quad of a packet.
    #[inline(always)]
    pub fn write<const IS_PLAIN: bool>(&self, quads: &[Quad], samples: &[u16], packet: &[u32]) {
        let written = quads.iter().zip(samples).enumerate().filter(|(_, (_, samples))| **samples != 0);
        let written = written.map(|(place, (quad, &samples))| (place, quad.corner.each(u32::from), samples));
        let Some(fields) = self.fields.as_ref().filter(|_| !self.reads) else {
            for (place, corner, samples) in written {
                self.combine(corner, samples, &self.channels(&self.rows, packet, place), (packet, place));
            }
            return;
        };
        let words = self.encode_rows(fields, packet);
        for (place, corner, samples) in written {
            for sample in 0..if IS_PLAIN { 1 } else { self.surface.target.samples() as usize } {
                let (texels, new) = (self.surface.quad(corner, sample), words[place % QUADS_IN_A_PACKET]);
                texels.set_words(lanes_of(pixels_of(samples, sample)).bitselect(new, texels.words()));
            }
        }
    }

    /// A channel at a time, so that its format is looked at once for a whole packet.
    #[inline(never)]
    fn encode_rows(&self, fields: &Fields, packet: &[u32]) -> [i32x4; QUADS_IN_A_PACKET] {
        let mut words = [i32x4::ZERO; QUADS_IN_A_PACKET];
        for ((field, number), missing) in fields.0.into_iter().zip(self.rows).zip(self.missing) {
            let values = match number {
                Some(number) => row(packet, number),
                None => &[missing.to_bits(); LANES],
            };
            for (words, &values) in words.iter_mut().zip(values.as_chunks::<4>().0) {
                *words |= field.encode(cast(values));
            }
        }
        words
    }

    #[inline(always)]
    fn channels(&self, rows: &[Option<u32>; 4], packet: &[u32], place: usize) -> Channels {
        [0, 1, 2, 3].each(
            #[inline(always)]
            |channel| match rows[channel] {
                Some(row) => cast(of_quad(packet, row, place)),
                None => f32x4::splat(self.missing[channel]),
            },
        )
    }

    #[inline(always)]
    fn blend(&self, blending: &Blending, source: &Channels, destination: &Channels, second: &Channels) -> Channels {
        let Blending { equations, constant, least, .. } = blending;
        Operands { source: &held(*source, *least), second, destination, constant }.blend(equations)
    }

    /// For any format, with whatever its old values come to.
    #[inline(never)]
    fn combine(&self, corner: [u32; 2], samples: u16, source: &Channels, (packet, place): (&[u32], usize)) {
        let second = match &self.blending {
            Some(Blending { second_rows: Some(rows), least, .. }) => held(self.channels(rows, packet, place), *least),
            _ => Channels::default(),
        };
        for sample in 0..self.surface.target.samples() as usize {
            let (texels, pixels) = (self.surface.quad(corner, sample), pixels_of(samples, sample));
            if let Some(fields) = &self.fields {
                let old = texels.words();
                let new = fields.encode(&match &self.blending {
                    Some(blending) => self.blend(blending, source, &fields.decode(old), &second),
                    None => *source,
                });
                let new = self.logic.map_or(new, |logic| logic.apply(new, old));
                texels.set_words((lanes_of(pixels) & i32x4::splat(self.written_bits as i32)).bitselect(new, old));
            } else if pixels != 0 {
                let (format, old) = (self.surface.target.format, texels.bits());
                let new = codec::encode(
                    format,
                    match &self.blending {
                        Some(blending) => self.blend(blending, source, &codec::decode(format, old), &second),
                        None => *source,
                    },
                );
                for pixel in (0..4).rev() {
                    let new = self.logic.map_or(new[pixel], |logic| logic.apply(new[pixel], old[pixel]));
                    let written = self.written_bits * u128::from(pixels >> pixel & 1);
                    texels.set_bits(pixel, new & written | old[pixel] & !written);
                }
            }
        }
    }
}
