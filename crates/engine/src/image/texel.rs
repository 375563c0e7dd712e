//! Between the bytes of a texel and four channels of 32 bits.

use std::sync::LazyLock;

use warploom_ir::Type;
use warploom_ir::op::Rounding;

use super::compressed::Blocks;
use super::{ChannelKind, Format, Plane, Texels};
use crate::meaning::narrow::Narrow;
use crate::memory::{Memory, MemoryError};

/// Red, green, blue and alpha: integers, or the bits of `f32`s.
pub type Texel = [u32; 4];

const HALF_MAGNITUDE_BITS: u32 = 15;
/// A shared exponent of this scales its fractions, read as integers, by 1.
const SHARED_BIAS: i32 = 24;
const LARGEST_SHARED: f32 = 65408.0;

pub static FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| linear_from_srgb(code as f64 / 255.0) as f32));

/// The address of byte `x` in a row of the plane.
pub fn address(plane: &Plane, [x, y, z]: [u64; 3]) -> u64 {
    plane.address + z * plane.slice_pitch + y * plane.row_pitch + x
}

#[inline(always)]
pub fn read(
    memory: &Memory,
    plane: &Plane,
    format: Format,
    place: [u32; 3],
    touched: Option<&Texels>,
) -> Result<Texel, MemoryError> {
    let (address, size) = (format.address(plane, place), format.texel_bytes());
    touched.inspect(|touched| touched.borrow_mut().push(address));
    let host = memory.translate(address, size.into(), false)?;
    // SAFETY: the whole texel was just checked, and none has over 16 bytes.
    let bits = unsafe {
        match size {
            1 => host.read().into(),
            4 => host.cast::<u32>().read_unaligned().into(),
            _ => {
                let mut bytes = [0; 16];
                host.copy_to_nonoverlapping(bytes.as_mut_ptr(), size as usize);
                u128::from_le_bytes(bytes)
            }
        }
    };
    let in_block = |compression| Blocks::with(|blocks| blocks.texel(compression, bits, [place[0], place[1]])).into();
    Ok(format.decode(format.compression.map_or(bits, in_block)))
}

pub fn write(memory: &Memory, address: u64, format: Format, texel: Texel) -> Result<(), MemoryError> {
    memory.write(address, &format.encode(texel).to_le_bytes()[..format.texel_bytes() as usize])
}

impl Format {
    /// `bits` holds the texel's bytes, little-endian. A channel that the format lacks is 0, or 1 if it is alpha.
    #[inline(always)]
    pub fn decode(self, mut bits: u128) -> Texel {
        if (self.kind, self.bits) == (ChannelKind::UnsignedNormalized, [8; 4]) {
            let byte = |place: u32| (f32::from((bits >> (8 * place)) as u8) / 255.0).to_bits();
            return self.order.apply([byte(0), byte(1), byte(2), byte(3)], self.one());
        }
        let mut fields = [0; 4];
        for (index, width) in self.bits.into_iter().enumerate().take_while(|&(_, width)| width > 0) {
            let field = bits as u32 & u32::MAX >> (32 - width);
            fields[index] = decode_field(self.kind_of(index), field, width.into());
            bits >>= width;
        }
        if self.kind == ChannelKind::SharedExponent {
            let exponent = fields[3] as i32 - SHARED_BIAS;
            fields = fields.map(|fraction| libm::ldexpf(fraction as f32, exponent).to_bits());
        }
        self.order.apply(fields, self.one())
    }

    /// The nearest texel, of which the first [`Self::texel_bytes`] count. What is out of range is clamped.
    pub fn encode(self, texel: Texel) -> u128 {
        let mut fields = [0, 1, 2, 3].map(|field| self.order.result_of(field).map_or(0, |channel| texel[channel]));
        if self.kind == ChannelKind::SharedExponent {
            fields = share_exponent([0, 1, 2].map(|field| f32::from_bits(fields[field])));
        }
        (0..4).rev().filter(|&index| self.bits[index] > 0).fold(0, |bits, index| {
            let width = u32::from(self.bits[index]);
            let field = encode_field(self.kind_of(index), fields[index], width) & u32::MAX >> (32 - width);
            bits << width | u128::from(field)
        })
    }

    #[inline(always)]
    pub(super) fn kind_of(self, field: usize) -> ChannelKind {
        let is_alpha = self.order.0[3] as usize == field;
        if self.kind == ChannelKind::Srgb && is_alpha { ChannelKind::UnsignedNormalized } else { self.kind }
    }
}

#[inline(always)]
fn decode_field(kind: ChannelKind, field: u32, width: u32) -> u32 {
    let spare = 32 - width;
    let signed = (field << spare) as i32 >> spare;
    match kind {
        ChannelKind::Float if width < 32 => {
            Narrow::of(Type::F16).widen(field << HALF_MAGNITUDE_BITS.saturating_sub(width)).to_bits()
        }
        ChannelKind::Float | ChannelKind::Unsigned | ChannelKind::SharedExponent => field,
        ChannelKind::Signed => signed as u32,
        ChannelKind::SignedNormalized => (signed as f32 / (i32::MAX >> spare) as f32).max(-1.0).to_bits(),
        ChannelKind::UnsignedNormalized => ((f64::from(field) / f64::from(u32::MAX >> spare)) as f32).to_bits(),
        ChannelKind::Srgb => FROM_SRGB[usize::from(field as u8)].to_bits(),
    }
}

fn encode_field(kind: ChannelKind, channel: u32, width: u32) -> u32 {
    let (value, half) = (f32::from_bits(channel), Narrow::of(Type::F16));
    let (most_unsigned, most_signed) = (u32::MAX >> (32 - width), i32::MAX >> (32 - width));
    // A NaN becomes 0 in the cast. The product is an `f32`, as in the ROPs, so that a clear gives what a draw would.
    let scaled = |value: f32, least: f32, most: u32| {
        (libm::rintf(value.clamp(least, 1.0) * most as f32) as i64).min(most.into()) as u32
    };
    match kind {
        ChannelKind::Float if width == 16 => half.round(value, Rounding::NearestEven, false),
        ChannelKind::Float if width < 16 && value < 0.0 => 0,
        ChannelKind::Float if width < 16 => {
            half.round(value.abs(), Rounding::TowardZero, false) >> (HALF_MAGNITUDE_BITS - width)
        }
        ChannelKind::Float | ChannelKind::SharedExponent => channel,
        ChannelKind::Unsigned => channel.min(most_unsigned),
        ChannelKind::Signed => (channel as i32).clamp(-most_signed - 1, most_signed) as u32,
        ChannelKind::SignedNormalized => scaled(value, -1.0, most_signed as u32),
        ChannelKind::UnsignedNormalized => scaled(value, 0.0, most_unsigned),
        ChannelKind::Srgb => scaled(srgb_from_linear(value.into()) as f32, 0.0, most_unsigned),
    }
}

/// Three fractions, and the least exponent under which the largest fits.
fn share_exponent(colours: [f32; 3]) -> [u32; 4] {
    let colours = colours.map(|colour| if colour > 0.0 { colour.min(LARGEST_SHARED) } else { 0.0 });
    let fractions =
        |exponent: i32| colours.map(|colour| (libm::ldexp(colour.into(), SHARED_BIAS - exponent) + 0.5) as u32);
    let exponent = (0..31).find(|&exponent| fractions(exponent).iter().all(|&fraction| fraction < 512)).unwrap_or(31);
    let [red, green, blue] = fractions(exponent);
    [red, green, blue, exponent as u32]
}

fn linear_from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

fn srgb_from_linear(value: f64) -> f64 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }
}
