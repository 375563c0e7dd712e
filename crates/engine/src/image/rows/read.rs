//! From memory to a row of texels' words, and from those to channels.

use warploom_ir::Type;

use super::{Prepared, Row, row};
use crate::image::compressed::{BLOCK_SIDE, Blocks};
use crate::image::{ChannelKind, Component, Compression, detail, texel};
use crate::meaning::narrow::Narrow;
use crate::vector::LANES;

/// A texel for each lane. Only as many words count as the format has.
pub type Words = [Row; 4];

/// Where a field lies in a texel.
#[derive(Clone, Copy)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    pub width: u32,
    pub kind: ChannelKind,
}

impl Field {
    #[inline(always)]
    pub fn code(self, word: u32) -> u32 {
        word >> (self.shift & 31) & u32::MAX >> (32u32.wrapping_sub(self.width) & 31)
    }

    /// As `Format::decode` gives it.
    #[inline(always)]
    pub fn decode(self, words: &Row) -> Row {
        let spare = (32 - self.width) & 31;
        let signed = |lane: usize| (self.code(words[lane]) << spare) as i32 >> spare;
        match self.kind {
            ChannelKind::Float if self.width < 32 => row(|lane| {
                Narrow::of(Type::F16).widen(self.code(words[lane]) << (15u32.saturating_sub(self.width) & 31)).to_bits()
            }),
            ChannelKind::Float | ChannelKind::Unsigned | ChannelKind::SharedExponent => {
                row(|lane| self.code(words[lane]))
            }
            ChannelKind::Signed => row(|lane| signed(lane) as u32),
            ChannelKind::SignedNormalized => {
                row(|lane| detail::at_least(signed(lane) as f32 / (i32::MAX >> spare) as f32, -1.0).to_bits())
            }
            ChannelKind::UnsignedNormalized => {
                row(|lane| (self.code(words[lane]) as i32 as f32 / (u32::MAX >> spare) as f32).to_bits())
            }
            ChannelKind::Srgb => {
                let table = &*texel::FROM_SRGB;
                row(|lane| {
                    // SAFETY: it is a reference. Volatile keeps the compiler from using gather instructions, which are slower.
                    unsafe { (&raw const table[self.code(words[lane]) as u8 as usize]).read_volatile() }.to_bits()
                })
            }
        }
    }
}

impl Prepared {
    /// `None` for a constant.
    #[inline(always)]
    pub(super) fn field(&self, source: Component) -> Option<Field> {
        self.fields.get(source as usize).copied().flatten()
    }

    /// The offset of a texel's column.
    #[inline(always)]
    pub(super) fn column(&self, x: u32) -> u32 {
        x >> (self.side_shift & 31) << (self.size_shift & 31)
    }

    /// The row of blocks that holds a row of texels.
    #[inline(always)]
    pub(super) fn row(&self, y: u32) -> u32 {
        y >> (self.side_shift & 31)
    }

    #[inline(always)]
    pub(super) fn constant(&self, source: Component) -> u32 {
        if source == Component::One { self.view.image.format.one() } else { 0 }
    }

    #[inline(always)]
    pub(super) fn channel(&self, words: &Words, source: Component) -> Row {
        match self.field(source) {
            Some(field) => field.decode(&words[field.word]),
            None => Row([self.constant(source); LANES]),
        }
    }

    /// # Safety
    /// Each offset must be that of a texel, or of its block, in one of the image's planes.
    #[inline(always)]
    pub(super) unsafe fn read(&self, offsets: &Row, [x, y]: [&Row; 2], words: &mut Words) {
        let format = &self.view.image.format;
        // SAFETY: the caller's promise, and all planes were translated.
        unsafe {
            match (format.compression, format.texel_bytes()) {
                (Some(compression), _) => self.decompress(compression, offsets, [x, y], words),
                (_, 4) => self.gather::<u32, 1>(offsets, words),
                (_, 8) => self.gather::<u32, 2>(offsets, words),
                (_, 16) => self.gather::<u32, 4>(offsets, words),
                (_, 2) => self.gather::<u16, 1>(offsets, words),
                _ => self.gather::<u8, 1>(offsets, words),
            }
        }
    }

    /// Texels of one word, each with the one that follows it.
    ///
    /// # Safety
    /// As for `read`, and none may be the last of its row.
    #[inline(never)]
    pub(super) unsafe fn read_pairs(&self, offsets: &Row, pairs: &mut Row<u64>) {
        let host = self.host;
        for (pair, &offset) in pairs.iter_mut().zip(offsets.iter()) {
            // SAFETY: the caller's promise.
            *pair = unsafe { host.add(offset as usize).cast::<u64>().read_unaligned() };
        }
    }

    /// On its own it stays plain loads, which are faster than gather instructions.
    #[inline(never)]
    unsafe fn gather<T: Copy + Into<u32>, const COUNT: usize>(&self, offsets: &Row, words: &mut Words) {
        let host = self.host;
        for (lane, &offset) in offsets.iter().enumerate() {
            // SAFETY: the caller's promise.
            let texel = unsafe { host.add(offset as usize).cast::<[T; COUNT]>().read_unaligned() };
            for word in 0..COUNT {
                words[word][lane] = texel[word].into();
            }
        }
    }

    #[inline(never)]
    unsafe fn decompress(&self, compression: Compression, offsets: &Row, [x, y]: [&Row; 2], words: &mut Words) {
        Blocks::with(|blocks| {
            for lane in 0..LANES {
                // SAFETY: the caller's promise.
                let block = unsafe {
                    let start = self.host.add(offsets[lane] as usize);
                    match compression.block_bytes() {
                        8 => start.cast::<u64>().read_unaligned().into(),
                        _ => start.cast::<u128>().read_unaligned(),
                    }
                };
                let bits = blocks.texel(compression, block, [x[lane] % BLOCK_SIDE, y[lane] % BLOCK_SIDE]);
                (words[0][lane], words[1][lane]) = (bits as u32, (bits >> 32) as u32);
            }
        });
    }
}
