//! The texels of a quad, to and from their channels. The commonest formats go four at a time.

use std::sync::LazyLock;

use bytemuck::cast;
use warploom_engine::image::{ChannelKind, Format};
use wide::{f32x4, i32x4};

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
struct Field {
    shift: u32,
    /// 0 if the format lacks it.
    most: i32,
    is_srgb: bool,
}

/// A format of up to four bytes that has only such channels.
#[derive(Clone, Copy)]
pub(super) struct Fields([Field; 4]);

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
            Self([0, 1, 2, 3].map(|channel| {
                let bits = bits_of(format, channel) as u32;
                let shift = bits.trailing_zeros() % 32;
                Field { shift, most: (bits >> shift) as i32, is_srgb: is_srgb && channel < 3 && bits != 0 }
            }))
        })
    }

    #[inline(always)]
    pub fn decode(&self, words: i32x4) -> Channels {
        std::array::from_fn(|channel| {
            let Field { shift, most, is_srgb } = self.0[channel];
            let codes = (words >> shift) & i32x4::splat(most);
            match most {
                0 => f32x4::splat(f32::from(channel == 3)),
                _ if is_srgb => f32x4::new(codes.to_array().map(|code| SRGB.linear[usize::from(code as u8)])),
                _ => codes.round_float() / most as f32,
            }
        })
    }

    #[inline(always)]
    pub fn encode(&self, channels: &Channels) -> i32x4 {
        self.0.iter().zip(channels).fold(i32x4::ZERO, |words, (&Field { shift, most, is_srgb }, &values)| {
            // A NaN becomes 0.
            let values = (values & values.simd_gt(f32x4::ZERO)).fast_min(f32x4::ONE);
            words | if is_srgb { to_srgb(values) } else { (values * most as f32).fast_round_int() } << shift
        })
    }
}

#[inline(always)]
fn to_srgb(values: f32x4) -> i32x4 {
    let (parts, places) = (&SRGB.parts, (values * SRGB_PARTS as f32).fast_trunc_int().to_array());
    let found = places.map(|place| parts[place as usize]);
    let reaches_next: i32x4 = cast(values.simd_ge(f32x4::new(found.map(|it| it.1))));
    i32x4::new(found.map(|it| it.0)) - reaches_next
}

pub(super) fn decode(format: Format, texels: [u128; 4]) -> Channels {
    f32x4::transpose(texels.map(|bits| cast(format.decode(bits))))
}

pub(super) fn encode(format: Format, channels: Channels) -> [u128; 4] {
    f32x4::transpose(channels).map(|texel| format.encode(cast(texel)))
}
