//! Texel formats: the runtime gives each channel's bits and a kind, and the driver a format and a count of channels.

use std::ops::RangeInclusive;

use super::prelude::*;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cudaChannelFormatDesc {
    bits: [i32; 4],
    kind: u32,
}

#[derive(Clone, Copy)]
pub struct Texel {
    pub format: u32,
    pub channels: u32,
}

const SIGNED: u32 = 0;
const UNSIGNED: u32 = 1;
const FLOAT: u32 = 2;
const NONE: u32 = 3;

/// Kinds that also fix the bits and the channels. The driver's formats for them follow in the same order.
const NORMALIZED: RangeInclusive<u32> = 5..=16;
const FIRST_NORMALIZED_FORMAT: u32 = 0xc0;

/// Each kind and a channel's bits, with their format.
fn formats() -> impl Iterator<Item = (u32, i32, u32)> {
    let plain = [
        (UNSIGNED, 8, CU_AD_FORMAT_UNSIGNED_INT8),
        (UNSIGNED, 16, CU_AD_FORMAT_UNSIGNED_INT16),
        (UNSIGNED, 32, CU_AD_FORMAT_UNSIGNED_INT32),
        (SIGNED, 8, CU_AD_FORMAT_SIGNED_INT8),
        (SIGNED, 16, CU_AD_FORMAT_SIGNED_INT16),
        (SIGNED, 32, CU_AD_FORMAT_SIGNED_INT32),
        (FLOAT, 16, CU_AD_FORMAT_HALF),
        (FLOAT, 32, CU_AD_FORMAT_FLOAT),
    ];
    let bits = [8, 8, 8, 16, 16, 16].into_iter().cycle();
    let normalized = NORMALIZED.zip(bits).zip(FIRST_NORMALIZED_FORMAT..);
    plain.into_iter().chain(normalized.map(|((kind, bits), format)| (kind, bits, format)))
}

impl cudaChannelFormatDesc {
    pub fn texel(&self) -> Result<Texel> {
        if self.kind > NONE && !NORMALIZED.contains(&self.kind) {
            let problem = format!("cudaChannelFormatKind {} is not implemented", self.kind);
            return Err(CUresult::NOT_SUPPORTED.because(problem));
        }
        let channels = self.bits.iter().take_while(|&&bits| bits == self.bits[0]).count();
        let is_regular = channels != 3 && self.bits[channels..].iter().all(|&bits| bits == 0);
        let found = formats().find(|&(kind, bits, _)| is_regular && (kind, bits) == (self.kind, self.bits[0]));
        let (.., format) = found.ok_or(CUresult::INVALID_CHANNEL_DESCRIPTOR)?;
        Ok(Texel { format, channels: channels as u32 })
    }

    pub fn bytes(&self) -> usize {
        self.bits.iter().sum::<i32>() as usize / 8
    }

    /// A channel's bits, if it holds a plain integer.
    pub fn integer_bits(&self) -> Option<i32> {
        matches!(self.kind, SIGNED | UNSIGNED).then_some(self.bits[0])
    }
}

impl Texel {
    pub fn of_array(array: CUarray) -> Result<Self> {
        query!(cuArray3DGetDescriptor_v2(array)).map(|found| Self { format: found.format, channels: found.channels })
    }

    pub fn describe(self) -> Result<cudaChannelFormatDesc> {
        let found = formats().find(|&(.., format)| format == self.format);
        let (kind, bits, _) = found.ok_or(CUresult::INVALID_CHANNEL_DESCRIPTOR)?;
        Ok(cudaChannelFormatDesc { bits: [0, 1, 2, 3].map(|i| if i < self.channels { bits } else { 0 }), kind })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: u32) -> cudaChannelFormatDesc {
    cudaChannelFormatDesc { bits: [x, y, z, w], kind }
}
