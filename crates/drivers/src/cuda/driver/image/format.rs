//! The formats of texels.

use std::ops::RangeInclusive;

use warploom_device::image::{ChannelKind, Format};

use crate::cuda::driver::prelude::*;

/// Unsigned and then signed; within each, 8 and then 16 bits; within each, 1, 2 and 4 channels.
pub(super) const NORMALIZED_FORMATS: RangeInclusive<u32> = 0xc0..=0xcb;
const CHANNEL_COUNTS: [u8; 3] = [1, 2, 4];

pub fn texel_format(format: u32, channels: u32) -> Result<Format> {
    let channels = CHANNEL_COUNTS.into_iter().find(|&count| u32::from(count) == channels);
    let (kind, channel_bytes) = match format {
        CU_AD_FORMAT_UNSIGNED_INT8 | 0xc0..=0xc2 => (ChannelKind::Unsigned, 1),
        CU_AD_FORMAT_UNSIGNED_INT16 | 0xc3..=0xc5 => (ChannelKind::Unsigned, 2),
        CU_AD_FORMAT_UNSIGNED_INT32 => (ChannelKind::Unsigned, 4),
        CU_AD_FORMAT_SIGNED_INT8 | 0xc6..=0xc8 => (ChannelKind::Signed, 1),
        CU_AD_FORMAT_SIGNED_INT16 | 0xc9..=0xcb => (ChannelKind::Signed, 2),
        CU_AD_FORMAT_SIGNED_INT32 => (ChannelKind::Signed, 4),
        CU_AD_FORMAT_HALF => (ChannelKind::Float, 2),
        CU_AD_FORMAT_FLOAT => (ChannelKind::Float, 4),
        0x50 | 0x91..=0xb5 => return Err(unsupported()),
        _ => return Err(CUresult::INVALID_VALUE.into()),
    };
    let implied = NORMALIZED_FORMATS.contains(&format).then(|| CHANNEL_COUNTS[format as usize % 3]);
    Ok(Format::plain(kind, channel_bytes, implied.or(channels).ok_or(CUresult::INVALID_VALUE)?))
}

/// A resource view's formats come in threes, for 1, 2 and 4 channels.
pub(super) fn view_format(format: u32) -> Result<Format> {
    use ChannelKind::{Float, Signed, Unsigned};
    let families =
        [(Unsigned, 1), (Signed, 1), (Unsigned, 2), (Signed, 2), (Unsigned, 4), (Signed, 4), (Float, 2), (Float, 4)];
    let index = format as usize - 1;
    let &(kind, channel_bytes) = families.get(index / 3).ok_or_else(unsupported)?;
    Ok(Format::plain(kind, channel_bytes, CHANNEL_COUNTS[index % 3]))
}

fn unsupported() -> Error {
    CUresult::NOT_SUPPORTED.because("block-compressed, packed and video texel formats are not implemented")
}
