//! The texels of a quad, to and from their channels. The commonest formats go four at a time.

use std::sync::LazyLock;

use bytemuck::{cast, cast_slice};
use half::f16;
use half::slice::HalfFloatSliceExt;
use warploom_engine::image::{ChannelKind, Component, Format};
use wide::{f32x4, i32x4};

use crate::each::Each;

/// Red, green, blue and alpha of four pixels. Integers are there as their bits.
pub(super) type Channels = [f32x4; 4];

/// Steps of sRGB lie further apart than so many equal parts of [0, 1].
const SRGB_PARTS: usize = 4096;

struct Srgb {
    linear: [f32; 256],
    /// For each part, the code at its start, and the least value that has the next code.
    parts: Vec<(i32, f32)>,
}

static SRGB: LazyLock<Srgb> = LazyLock::new(|| {
    let format = Format::plain(ChannelKind::Srgb, 1, 1);
    let code = |bits: u32| format.encode([bits; 4]) as i32;
    let threshold = |wanted: i32| {
        let below = |low: u32, bit: u32| if code(low | 1 << bit) < wanted { low | 1 << bit } else { low };
        f32::from_bits((0..30).rev().fold(0, below) + 1)
    };
    let thresholds: Vec<_> = (1..=256).map(threshold).collect();
    let part = |part: usize| {
        let first = thresholds.partition_point(|&threshold| threshold <= part as f32 / SRGB_PARTS as f32);
        (first as i32, thresholds[first])
    };
    let linear = std::array::from_fn(|code| f32::from_bits(format.decode(code as u128)[0]));
    Srgb { linear, parts: (0..=SRGB_PARTS).map(part).collect() }
});

/// A channel that stands for a number in [0, 1].
#[derive(Clone, Copy)]
pub(super) struct Field {
    shift: u32,
    /// 0 if the format lacks it.
    most: i32,
    is_srgb: bool,
}

/// A format of up to four bytes that has only such channels.
#[derive(Clone, Copy)]
pub(super) struct Fields(pub [Field; 4]);

/// The bits of a texel that hold a channel.
pub(super) fn bits_of(format: Format, channel: usize) -> u128 {
    let field = format.order.0[channel] as usize;
    format.bits.get(field).map_or(0, |&width| ((1 << width) - 1) << format.bits[..field].iter().sum::<u8>())
}

impl Fields {
    pub fn of(format: Format) -> Option<Self> {
        let is_srgb = format.kind == ChannelKind::Srgb;
        let fits = matches!(format.texel_bytes(), 1 | 2 | 4) && format.bits.iter().all(|&width| width <= 16);
        (fits && (is_srgb || format.kind == ChannelKind::UnsignedNormalized)).then(|| {
            Self([0, 1, 2, 3].each(|channel| {
                let bits = bits_of(format, channel) as u32;
                let shift = bits.trailing_zeros() % 32;
                Field { shift, most: (bits >> shift) as i32, is_srgb: is_srgb && channel < 3 && bits != 0 }
            }))
        })
    }

    #[inline(always)]
    pub fn decode(&self, words: i32x4) -> Channels {
        [0, 1, 2, 3].each(
            #[inline(always)]
            |channel| {
                let Field { shift, most, is_srgb } = self.0[channel];
                let codes = (words >> shift) & i32x4::splat(most);
                match most {
                    0 => f32x4::splat(f32::from(channel == 3)),
                    _ if is_srgb => f32x4::new(codes.to_array().each(|code| SRGB.linear[usize::from(code as u8)])),
                    _ => codes.round_float() / most as f32,
                }
            },
        )
    }

    #[inline(always)]
    pub fn encode(&self, channels: &Channels) -> i32x4 {
        let [red, green, blue, alpha] = [0, 1, 2, 3].each(
            #[inline(always)]
            |channel| self.0[channel].encode(channels[channel]),
        );
        red | green | blue | alpha
    }
}

impl Field {
    /// In its place within the texel.
    #[inline(always)]
    pub fn encode(self, values: f32x4) -> i32x4 {
        // A NaN becomes 0.
        let values = (values & values.simd_gt(f32x4::ZERO)).fast_min(f32x4::ONE);
        (if self.is_srgb { to_srgb(values) } else { (values * self.most as f32).fast_round_int() }) << self.shift
    }
}

fn to_srgb(values: f32x4) -> i32x4 {
    let (parts, places) = (&SRGB.parts, (values * SRGB_PARTS as f32).fast_trunc_int().to_array());
    let found = places.each(|place| parts[place as usize]);
    let reaches_next: i32x4 = cast(values.simd_ge(f32x4::new(found.each(|it| it.1))));
    i32x4::new(found.each(|it| it.0)) - reaches_next
}

#[inline(always)]
pub(super) fn decode(format: Format, texels: [u128; 4]) -> Channels {
    let fields = match (format.kind, format.bits[0]) {
        (_, 32) => cast(texels),
        (ChannelKind::Float, 16) => {
            let mut floats = [0f32; 16];
            cast::<_, [f16; 16]>(texels.each(|bits| bits as u64)).convert_to_f32_slice(&mut floats);
            cast(floats)
        }
        _ => return f32x4::transpose(texels.each(|bits| cast(format.decode(bits)))),
    };
    let (fields, one) = (f32x4::transpose(fields), f32x4::splat(f32::from_bits(format.one())));
    format.order.0.each(|source| match source {
        Component::Zero => f32x4::ZERO,
        Component::One => one,
        field => fields[field as usize],
    })
}

/// A texel may have bits beyond its own bytes.
#[inline(always)]
pub(super) fn encode(format: Format, channels: Channels) -> [u128; 4] {
    let (texels, is_in_order) = (f32x4::transpose(channels), format.order.0[0] == Component::First);
    match (format.kind, format.bits[0]) {
        (_, 32) if is_in_order => cast(texels),
        (ChannelKind::Float, 16) if is_in_order => {
            let mut halves = [f16::ZERO; 16];
            halves.convert_from_f32_slice(cast_slice(&texels));
            cast::<_, [u64; 4]>(halves).each(u128::from)
        }
        _ => texels.each(|texel| format.encode(cast(texel))),
    }
}
