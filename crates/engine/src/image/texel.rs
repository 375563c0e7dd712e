//! Turns the bytes of a texel into four channels of 32 bits.

use warploom_ir::Type;

use super::{ChannelKind, Format, Plane, Sampler};
use crate::meaning::narrow::Narrow;
use crate::memory::{Memory, MemoryError};

/// Integers, or the bits of `f32`s.
pub type Texel = [u32; 4];

/// The address of byte `x` in a row of the plane.
pub fn address(plane: &Plane, [x, y, z]: [u64; 3]) -> u64 {
    plane.address + z * plane.slice_pitch + y * plane.row_pitch + x
}

/// Whether the channels come out as floats.
pub fn is_float(format: Format, sampler: &Sampler) -> bool {
    format.kind == ChannelKind::Float || sampler.normalized_values && format.channel_bytes < 4
}

/// A channel that the format lacks is 0, or 1 if it is the fourth.
#[inline(always)]
pub fn read(memory: &Memory, address: u64, format: Format, sampler: &Sampler) -> Result<Texel, MemoryError> {
    let host = memory.translate(address, format.texel_bytes().into(), false)?;
    let mut texel = [0, 0, 0, if is_float(format, sampler) { 1f32.to_bits() } else { 1 }];
    for (index, channel) in texel.iter_mut().enumerate().take(format.channels.into()) {
        // SAFETY: the whole texel was just checked.
        let bits = unsafe {
            match format.channel_bytes {
                1 => host.add(index).read().into(),
                2 => host.cast::<u16>().add(index).read_unaligned().into(),
                _ => host.cast::<u32>().add(index).read_unaligned(),
            }
        };
        *channel = decode(bits, format, sampler, index < 3);
    }
    Ok(texel)
}

#[inline(always)]
fn decode(bits: u32, format: Format, sampler: &Sampler, is_colour: bool) -> u32 {
    let spare = 32 - 8 * u32::from(format.channel_bytes);
    let signed = (bits << spare) as i32 >> spare;
    match (format.kind, is_float(format, sampler)) {
        (ChannelKind::Float, _) if format.channel_bytes == 2 => Narrow::of(Type::F16).widen(bits).to_bits(),
        (ChannelKind::Float, _) | (ChannelKind::Unsigned, false) => bits,
        (ChannelKind::Signed, false) => signed as u32,
        (ChannelKind::Signed, true) => (signed as f32 / (i32::MAX >> spare) as f32).max(-1.0).to_bits(),
        (ChannelKind::Unsigned, true) => {
            let value = f64::from(bits) / f64::from(u32::MAX >> spare);
            let encoded = sampler.srgb && is_colour && format.channel_bytes == 1;
            (if encoded { linear_from_srgb(value) } else { value } as f32).to_bits()
        }
    }
}

fn linear_from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}
