//! Which bits of a texel hold which channel.

use super::compressed::BLOCK_SIDE;
use super::{Compression, Plane, texel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub kind: ChannelKind,
    /// The widths of the fields, from the lowest bit of the first byte up. Each is at most 32; unused ones are 0.
    pub bits: [u8; 4],
    /// Where red, green, blue and alpha come from among the fields.
    pub order: Swizzle,
    /// With one, the fields are those of a texel that has been decoded.
    pub compression: Option<Compression>,
    bytes: u8,
}

impl Format {
    /// One to four fields of whole bytes, in the order red, green, blue, alpha.
    pub const fn plain(kind: ChannelKind, channel_bytes: u8, channels: u8) -> Self {
        let (mut bits, mut order, mut index) = ([0; 4], Swizzle::MISSING, 0);
        while index < channels as usize {
            (bits[index], order.0[index]) = (8 * channel_bytes, Swizzle::RGBA.0[index]);
            index += 1;
        }
        Self { kind, bits, order, compression: None, bytes: channel_bytes * channels }
    }

    /// Fields within one integer, which is padded to 1, 2 or 4 bytes.
    pub const fn packed(kind: ChannelKind, bits: [u8; 4], order: Swizzle) -> Self {
        Self {
            kind,
            bits,
            order,
            compression: None,
            bytes: (bits[0] + bits[1] + bits[2] + bits[3]).div_ceil(8).next_power_of_two(),
        }
    }

    /// Those with colours of 8 bits may be given the kind `Srgb`. They can only be read.
    pub const fn compressed(compression: Compression) -> Self {
        Self { compression: Some(compression), bytes: compression.block_bytes(), ..compression.decoded() }
    }

    pub const fn ordered(self, order: Swizzle) -> Self {
        Self { order, ..self }
    }

    pub const fn of_kind(self, kind: ChannelKind) -> Self {
        Self { kind, ..self }
    }

    /// Of a whole block, if it is compressed.
    pub const fn texel_bytes(self) -> u32 {
        self.bytes as u32
    }

    /// The texels along each side of a block: 1 unless it is compressed.
    pub const fn block_side(self) -> u32 {
        if self.compression.is_some() { BLOCK_SIDE } else { 1 }
    }

    /// That of a texel, or of the block that holds it.
    #[inline(always)]
    pub fn address(self, plane: &Plane, [x, y, z]: [u32; 3]) -> u64 {
        let [column, row] = if self.compression.is_some() { [x / BLOCK_SIDE, y / BLOCK_SIDE] } else { [x, y] };
        texel::address(plane, [u64::from(column) * u64::from(self.bytes), row.into(), z.into()])
    }

    /// Whether the channels come out as floats.
    pub const fn is_float(self) -> bool {
        !matches!(self.kind, ChannelKind::Unsigned | ChannelKind::Signed)
    }

    /// The bits of a channel that is 1.
    pub const fn one(self) -> u32 {
        if self.is_float() { 1f32.to_bits() } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelKind {
    Unsigned,
    Signed,
    /// Of 32 or 16 bits, or without a sign, of 11 or 10.
    Float,
    /// An unsigned integer that stands for a float in [0, 1].
    UnsignedNormalized,
    /// A signed integer that stands for a float in [-1, 1].
    SignedNormalized,
    /// As `UnsignedNormalized`, in 8 bits, with the colours on the sRGB curve.
    Srgb,
    /// Three fractions of 9 bits, and their exponent in a fourth field of 5.
    SharedExponent,
}

/// For each of four results, where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub [Component; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    First,
    Second,
    Third,
    Fourth,
    Zero,
    One,
}

use Component::{First, Fourth, One, Second, Third, Zero};

/// Each is named after what its sources hold, in their order.
impl Swizzle {
    pub const RGBA: Self = Self([First, Second, Third, Fourth]);
    pub const BGRA: Self = Self([Third, Second, First, Fourth]);
    pub const ARGB: Self = Self([Second, Third, Fourth, First]);
    pub const ABGR: Self = Self([Fourth, Third, Second, First]);
    pub const RGB: Self = Self([First, Second, Third, One]);
    pub const BGR: Self = Self([Third, Second, First, One]);
    pub const R: Self = Self([First, Zero, Zero, One]);
    pub const RA: Self = Self([First, Zero, Zero, Second]);
    pub const A: Self = Self([Zero, Zero, Zero, First]);
    pub const INTENSITY: Self = Self([First; 4]);
    pub const LUMINANCE: Self = Self([First, First, First, One]);
    const MISSING: Self = Self([Zero, Zero, Zero, One]);

    #[inline(always)]
    pub fn apply(self, [first, second, third, fourth]: [u32; 4], one: u32) -> [u32; 4] {
        let (choices, [r, g, b, a]) = ([first, second, third, fourth, 0, one], self.0);
        [choices[r as usize], choices[g as usize], choices[b as usize], choices[a as usize]]
    }

    /// The first result that comes from a source.
    #[inline(always)]
    pub fn result_of(self, source: usize) -> Option<usize> {
        self.0.iter().position(|&component| component as usize == source)
    }
}
