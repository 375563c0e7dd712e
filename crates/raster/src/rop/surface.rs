//! A target's memory, a quad at a time.

use bytemuck::cast;
use warploom_engine::Fault;
use warploom_engine::memory::Memory;
use wide::i32x4;

use crate::Target;
use crate::span::Span;

pub(super) struct Surface {
    pub target: Target,
    pub span: Span,
    pub texel_bytes: usize,
}

/// One sample of a quad's four pixels. A pixel past the target's edge stands on its neighbour, and is written first.
#[derive(Clone, Copy)]
pub(super) struct Texels<'a> {
    surface: &'a Surface,
    offsets: [usize; 4],
}

/// All ones in the lanes of those pixels.
#[inline(always)]
pub(super) fn lanes_of(pixels: u16) -> i32x4 {
    let bits = i32x4::new([1, 2, 4, 8]);
    (bits & i32x4::splat(pixels.into())).simd_eq(bits)
}

impl Surface {
    pub fn new(memory: &Memory, target: Target) -> Result<Self, Fault> {
        let ([width, height, samples], start) = (target.plane.extent, target.plane.address);
        let bytes = target.address([width, height - 1], samples - 1) - start;
        let span = Span::new(memory, start, bytes, true, "a render target")?;
        Ok(Self { target, span, texel_bytes: target.format.texel_bytes() as usize })
    }

    #[inline(always)]
    pub fn offset(&self, pixel: [u32; 2], sample: usize) -> usize {
        (self.target.address(pixel, sample as u32) - self.span.address) as usize
    }

    #[inline(always)]
    pub fn quad(&self, corner: [u32; 2], sample: usize) -> Texels<'_> {
        let (plane, first) = (&self.target.plane, self.offset(corner, sample));
        let right = if corner[0] + 1 < plane.extent[0] { self.texel_bytes } else { 0 };
        let down = if corner[1] + 1 < plane.extent[1] { plane.row_pitch as usize } else { 0 };
        Texels { surface: self, offsets: [first, first + right, first + down, first + down + right] }
    }
}

impl Texels<'_> {
    #[inline(always)]
    pub fn bits(&self) -> [u128; 4] {
        self.offsets.map(|offset| self.surface.span.get_bits(offset, self.surface.texel_bytes).unwrap_or(0))
    }

    #[inline(always)]
    pub fn set_bits(&self, pixel: usize, bits: u128) {
        self.surface.span.set_bits(self.offsets[pixel], self.surface.texel_bytes, bits);
    }

    /// For texels of 1, 2 or 4 bytes.
    #[inline(always)]
    pub fn words(&self) -> i32x4 {
        let span = &self.surface.span;
        cast(match self.surface.texel_bytes {
            4 => self.offsets.map(|offset| span.get::<u32>(offset).unwrap_or(0)),
            2 => self.offsets.map(|offset| span.get::<u16>(offset).unwrap_or(0).into()),
            _ => self.offsets.map(|offset| span.get::<u8>(offset).unwrap_or(0).into()),
        })
    }

    /// Writes all four, as choosing among them would cost more.
    #[inline(always)]
    pub fn set_words(&self, words: i32x4) {
        let (span, places) = (&self.surface.span, self.offsets.into_iter().zip(words.to_array()).rev());
        match self.surface.texel_bytes {
            4 => places.for_each(|(offset, word)| span.set(offset, word)),
            2 => places.for_each(|(offset, word)| span.set(offset, word as u16)),
            _ => places.for_each(|(offset, word)| span.set(offset, word as u8)),
        }
    }
}
