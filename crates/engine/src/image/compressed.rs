//! Formats that hold 4 by 4 texels in a block.

use std::cell::RefCell;

use super::{ChannelKind, Format, Swizzle};

pub const BLOCK_SIDE: u32 = 4;
const BLOCK_TEXELS: usize = 16;
const REMEMBERED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// Without alpha.
    Bc1,
    Bc1Alpha,
    Bc2,
    Bc3,
    Bc4 {
        signed: bool,
    },
    Bc5 {
        signed: bool,
    },
    Bc6 {
        signed: bool,
    },
    Bc7,
}

/// The bits of each texel, row by row.
type Decoded = [u64; BLOCK_TEXELS];

/// The blocks that were decoded last. They are known by their bits, so no write can outdate them.
pub struct Blocks(Vec<(Option<Compression>, u128, Decoded)>);

impl Blocks {
    pub fn with<T>(visit: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static OWN: RefCell<Blocks> = RefCell::new(Blocks(vec![Default::default(); REMEMBERED])));
        OWN.with_borrow_mut(visit)
    }

    /// The bits of the texel at that column and row of the image, in the fields that its [`Format`] describes.
    #[inline]
    pub fn texel(&mut self, compression: Compression, block: u128, [x, y]: [u32; 2]) -> u64 {
        let hash = (block as u64 ^ ((block >> 64) as u64).rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let entry = &mut self.0[(hash >> 56) as usize % REMEMBERED];
        if (entry.1, entry.0) != (block, Some(compression)) {
            *entry = (Some(compression), block, compression.decode(&block.to_le_bytes()));
        }
        entry.2[(y % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE) as usize]
    }
}

impl Compression {
    pub(super) const fn block_bytes(self) -> u8 {
        if matches!(self, Self::Bc1 | Self::Bc1Alpha | Self::Bc4 { .. }) { 8 } else { 16 }
    }

    /// That of its texels once they are decoded.
    pub(super) const fn decoded(self) -> Format {
        match self {
            Self::Bc1 => Format::plain(ChannelKind::UnsignedNormalized, 1, 4).ordered(Swizzle::RGB),
            Self::Bc1Alpha | Self::Bc2 | Self::Bc3 | Self::Bc7 => Format::plain(ChannelKind::UnsignedNormalized, 1, 4),
            Self::Bc4 { .. } => Format::plain(ChannelKind::Float, 4, 1),
            Self::Bc5 { .. } => Format::plain(ChannelKind::Float, 4, 2),
            Self::Bc6 { .. } => Format::plain(ChannelKind::Float, 2, 3),
        }
    }

    fn decode(self, block: &[u8; 16]) -> Decoded {
        /// `decode` is given room for the block, and the channels in a row.
        fn packed<T: Copy + Default, const CHANNELS: usize>(
            bits: impl Fn(T) -> u64,
            decode: impl FnOnce(&mut [T], usize),
        ) -> Decoded {
            let mut texels = [[T::default(); CHANNELS]; BLOCK_TEXELS];
            decode(texels.as_flattened_mut(), BLOCK_SIDE as usize * CHANNELS);
            texels.map(|channels| channels.into_iter().rfold(0, |all, one| all << (8 * size_of::<T>()) | bits(one)))
        }
        let colours =
            |decode: fn(&[u8], &mut [u8], usize)| packed::<u8, 4>(u64::from, |to, row| decode(block, to, row));
        let float = |channel: f32| channel.to_bits().into();
        match self {
            Self::Bc1 | Self::Bc1Alpha => colours(bcdec_rs::bc1),
            Self::Bc2 => colours(bcdec_rs::bc2),
            Self::Bc3 => colours(bcdec_rs::bc3),
            Self::Bc4 { signed } => packed::<_, 1>(float, |to, row| bcdec_rs::bc4_float(block, to, row, signed)),
            Self::Bc5 { signed } => packed::<_, 2>(float, |to, row| bcdec_rs::bc5_float(block, to, row, signed)),
            Self::Bc6 { signed } => packed::<_, 3>(u64::from, |to, row| bcdec_rs::bc6h_half(block, to, row, signed)),
            Self::Bc7 => colours(bcdec_rs::bc7),
        }
    }
}
