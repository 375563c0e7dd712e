//! How each format's texels lie. Depth and stencil are kept apart.

use smallvec::{SmallVec, smallvec};
use vk::{Format as F, ImageAspectFlags as Aspect};
use warploom_device::image::ChannelKind::{
    self, Float, SharedExponent, Signed, SignedNormalized, Srgb, Unsigned, UnsignedNormalized,
};
use warploom_device::image::{Compression, Format, Swizzle};

use crate::vulkan::prelude::*;

/// The API numbers its formats in families: a run for each layout, with the kinds in one of these orders. `None`
/// stands for the scaled kinds, which only vertices use.
const OF_8_BITS: &[Option<ChannelKind>] =
    &[Some(UnsignedNormalized), Some(SignedNormalized), None, None, Some(Unsigned), Some(Signed), Some(Srgb)];
const OF_10_BITS: &[Option<ChannelKind>] = OF_8_BITS.split_at(6).0;
const OF_16_BITS: &[Option<ChannelKind>] =
    &[Some(UnsignedNormalized), Some(SignedNormalized), None, None, Some(Unsigned), Some(Signed), Some(Float)];
const OF_32_BITS: &[Option<ChannelKind>] = &[Some(Unsigned), Some(Signed), Some(Float)];
const ONLY_NORMALIZED: &[Option<ChannelKind>] = &[Some(UnsignedNormalized)];

const fn plain(channel_bytes: u8, channels: u8) -> Format {
    Format::plain(Unsigned, channel_bytes, channels)
}

/// A packed format's name starts at its highest bits, and these fields at its lowest.
const fn packed(bits: [u8; 4], order: Swizzle) -> Format {
    Format::packed(Unsigned, bits, order)
}

/// Its first format, its kinds and its layout.
type Family = (F, &'static [Option<ChannelKind>], Format);

const COLOURS: &[Family] = &[
    (F::R4G4B4A4_UNORM_PACK16, ONLY_NORMALIZED, packed([4; 4], Swizzle::ABGR)),
    (F::B4G4R4A4_UNORM_PACK16, ONLY_NORMALIZED, packed([4; 4], Swizzle::ARGB)),
    (F::R5G6B5_UNORM_PACK16, ONLY_NORMALIZED, packed([5, 6, 5, 0], Swizzle::BGR)),
    (F::B5G6R5_UNORM_PACK16, ONLY_NORMALIZED, packed([5, 6, 5, 0], Swizzle::RGB)),
    (F::R5G5B5A1_UNORM_PACK16, ONLY_NORMALIZED, packed([1, 5, 5, 5], Swizzle::ABGR)),
    (F::B5G5R5A1_UNORM_PACK16, ONLY_NORMALIZED, packed([1, 5, 5, 5], Swizzle::ARGB)),
    (F::A1R5G5B5_UNORM_PACK16, ONLY_NORMALIZED, packed([5, 5, 5, 1], Swizzle::BGRA)),
    (F::R8_UNORM, OF_8_BITS, plain(1, 1)),
    (F::R8G8_UNORM, OF_8_BITS, plain(1, 2)),
    (F::R8G8B8A8_UNORM, OF_8_BITS, plain(1, 4)),
    (F::B8G8R8A8_UNORM, OF_8_BITS, plain(1, 4).ordered(Swizzle::BGRA)),
    (F::A8B8G8R8_UNORM_PACK32, OF_8_BITS, plain(1, 4)),
    (F::A2R10G10B10_UNORM_PACK32, OF_10_BITS, packed([10, 10, 10, 2], Swizzle::BGRA)),
    (F::A2B10G10R10_UNORM_PACK32, OF_10_BITS, packed([10, 10, 10, 2], Swizzle::RGBA)),
    (F::R16_UNORM, OF_16_BITS, plain(2, 1)),
    (F::R16G16_UNORM, OF_16_BITS, plain(2, 2)),
    (F::R16G16B16A16_UNORM, OF_16_BITS, plain(2, 4)),
    (F::R32_UINT, OF_32_BITS, plain(4, 1)),
    (F::R32G32_UINT, OF_32_BITS, plain(4, 2)),
    (F::R32G32B32_UINT, OF_32_BITS, plain(4, 3)),
    (F::R32G32B32A32_UINT, OF_32_BITS, plain(4, 4)),
    (F::B10G11R11_UFLOAT_PACK32, &[Some(Float)], packed([11, 11, 10, 0], Swizzle::RGB)),
    (F::E5B9G9R9_UFLOAT_PACK32, &[Some(SharedExponent)], packed([9, 9, 9, 5], Swizzle::RGB)),
];

/// No image has these.
const ONLY_OF_VERTICES: &[Family] = &[
    (F::R8G8B8_UNORM, OF_10_BITS, plain(1, 3)),
    (F::B8G8R8_UNORM, OF_10_BITS, plain(1, 3).ordered(Swizzle::BGR)),
    (F::R16G16B16_UNORM, OF_16_BITS, plain(2, 3)),
];

/// The format, and whether it is scaled.
fn find(families: &[Family], format: F) -> Option<(Format, bool)> {
    families.iter().find_map(|&(first, kinds, layout)| {
        let index = usize::try_from(format.as_raw().checked_sub(first.as_raw())?).ok()?;
        let scaled = if index == 2 { Unsigned } else { Signed };
        kinds.get(index).map(|kind| (layout.of_kind(kind.unwrap_or(scaled)), kind.is_none()))
    })
}

pub fn colour(format: F) -> Option<Format> {
    find(COLOURS, format).filter(|(_, is_scaled)| !is_scaled).map(|(format, _)| format)
}

/// The API numbers them in pairs.
fn compressed(format: F) -> Option<Format> {
    use Compression::{Bc1, Bc1Alpha, Bc2, Bc3, Bc4, Bc5, Bc6, Bc7};
    let index = usize::try_from(format.as_raw().checked_sub(F::BC1_RGB_UNORM_BLOCK.as_raw())?).ok()?;
    let signed = index % 2 == 1;
    let compression = *[Bc1, Bc1Alpha, Bc2, Bc3, Bc4 { signed }, Bc5 { signed }, Bc6 { signed }, Bc7].get(index / 2)?;
    let is_srgb = signed && matches!(compression, Bc1 | Bc1Alpha | Bc2 | Bc3 | Bc7);
    Some(if is_srgb { Format::compressed(compression).of_kind(Srgb) } else { Format::compressed(compression) })
}

/// Of an image's colours, which unlike a buffer's may be compressed.
pub fn of_images(format: F) -> Option<Format> {
    colour(format).or_else(|| compressed(format))
}

/// An attribute's format, and whether its integers become floats.
pub fn of_vertices(format: F) -> Option<(Format, bool)> {
    let found = find(COLOURS, format).or_else(|| find(ONLY_OF_VERTICES, format));
    found.filter(|(format, _)| !matches!(format.kind, Srgb | SharedExponent))
}

/// There are none for a format that is not supported.
pub fn aspects(format: F) -> SmallVec<[(Aspect, Format); 2]> {
    let [depth_16, depth_24, depth_32] = [(UnsignedNormalized, 16), (UnsignedNormalized, 24), (Float, 32)]
        .map(|(kind, bits)| (Aspect::DEPTH, Format::packed(kind, [bits, 0, 0, 0], Swizzle::R)));
    let stencil = (Aspect::STENCIL, plain(1, 1));
    match format {
        F::D16_UNORM => smallvec![depth_16],
        F::X8_D24_UNORM_PACK32 => smallvec![depth_24],
        F::D32_SFLOAT => smallvec![depth_32],
        F::S8_UINT => smallvec![stencil],
        F::D24_UNORM_S8_UINT => smallvec![depth_24, stencil],
        F::D32_SFLOAT_S8_UINT => smallvec![depth_32, stencil],
        _ => of_images(format).map(|texel| (Aspect::COLOR, texel)).into_iter().collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Spells a format as the API would.
    fn name(format: Format, is_packed: bool) -> String {
        let letter = |field| format.order.result_of(field).map_or('E', |channel| b"RGBA"[channel] as char);
        let mut fields: Vec<_> = (0..4)
            .filter(|&field| format.bits[field] > 0)
            .map(|field| format!("{}{}", letter(field), format.bits[field]))
            .collect();
        if is_packed {
            fields.reverse();
        }
        let kind = match format.kind {
            Float | SharedExponent if is_packed => "UFLOAT",
            Float | SharedExponent => "SFLOAT",
            Unsigned => "UINT",
            Signed => "SINT",
            UnsignedNormalized => "UNORM",
            SignedNormalized => "SNORM",
            Srgb => "SRGB",
        };
        let packing = if is_packed { format!("_PACK{}", 8 * format.texel_bytes()) } else { String::new() };
        format!("{}_{kind}{packing}", fields.concat())
    }

    #[test]
    fn each_colour_format_is_what_its_name_says() {
        let known: Vec<_> =
            (0..200).map(F::from_raw).filter_map(|format| Some((format!("{format:?}"), colour(format)?))).collect();
        for (expected, format) in &known {
            assert_eq!(name(*format, expected.contains("PACK")), *expected);
        }
        assert_eq!(known.len(), 69);
    }

    #[test]
    fn each_vertex_format_is_what_its_name_says() {
        let known = (0..200).map(F::from_raw).filter_map(|format| Some((format!("{format:?}"), of_vertices(format)?)));
        let checked = known.map(|(expected, (format, is_scaled))| {
            assert_eq!(name(format, expected.contains("PACK")), expected.replace("SCALED", "INT"));
            assert_eq!(is_scaled, expected.contains("SCALED"));
        });
        assert_eq!(checked.count(), 102);
    }
}
