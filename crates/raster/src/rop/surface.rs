//! A target's memory, a quad at a time.

use bytemuck::cast;
use warploom_engine::Fault;
use warploom_engine::memory::Memory;
use wide::{i32x4, u64x2};

use crate::Target;
use crate::each::Each;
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
    /// Of the upper and the lower left pixel, and from each to the one on its right.
    offsets: [usize; 2],
    right: usize,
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
        self.target.offset(pixel, sample as u32, self.texel_bytes as u32) as usize
    }

    #[inline(always)]
    pub fn quad(&self, corner: [u32; 2], sample: usize) -> Texels<'_> {
        let (plane, first) = (&self.target.plane, self.offset(corner, sample));
        let right = if corner[0] + 1 < plane.extent[0] { self.texel_bytes } else { 0 };
        let down = if corner[1] + 1 < plane.extent[1] { plane.row_pitch as usize } else { 0 };
        Texels { surface: self, offsets: [first, first + down], right }
    }
}

impl Texels<'_> {
    #[inline(always)]
    fn offsets(&self) -> [usize; 4] {
        let [upper, lower] = self.offsets;
        [upper, upper + self.right, lower, lower + self.right]
    }

    #[inline(always)]
    pub fn bits(&self) -> [u128; 4] {
        let Surface { span, texel_bytes, .. } = self.surface;
        self.offsets().each(
            #[inline(always)]
            |offset| span.get_bits(offset, *texel_bytes).unwrap_or(0),
        )
    }

    #[inline(always)]
    pub fn set_bits(&self, pixel: usize, bits: u128) {
        self.surface.span.set_bits(self.offsets()[pixel], self.surface.texel_bytes, bits);
    }

    /// For texels of up to 4 bytes.
    #[inline(always)]
    pub fn words(&self) -> i32x4 {
        let Self { surface, offsets, right } = *self;
        cast(u64x2::new(offsets.each(
            #[inline(always)]
            |offset| {
                if right == 4 { surface.span.get(offset).unwrap_or(0) } else { surface.narrow_pair(offset, right) }
            },
        )))
    }

    /// Writes all four, as choosing among them would cost more.
    #[inline(always)]
    pub fn set_words(&self, words: i32x4) {
        let (Self { surface, offsets, right }, pairs) = (*self, cast::<_, [u64; 2]>(words));
        for row in [1, 0] {
            if right == 4 {
                surface.span.set(offsets[row], pairs[row])
            } else {
                surface.set_narrow_pair(offsets[row], right, pairs[row])
            }
        }
    }
}

impl Surface {
    /// Two neighbours, each widened to a word.
    #[inline(never)]
    fn narrow_pair(&self, offset: usize, right: usize) -> u64 {
        let word = |offset| self.span.get_bits(offset, self.texel_bytes).unwrap_or(0) as u64;
        word(offset) | word(offset + right) << 32
    }

    #[inline(never)]
    fn set_narrow_pair(&self, offset: usize, right: usize, pair: u64) {
        self.span.set_bits(offset + right, self.texel_bytes, (pair >> 32).into());
        self.span.set_bits(offset, self.texel_bytes, pair.into());
    }
}
