//! Two by two pixels of one primitive, and where their samples lie.

use wide::f32x4;

use crate::each::Each;
use crate::geometry::{PIXEL, Plane};
use crate::packet::LANES;

pub const QUADS_IN_A_PACKET: usize = LANES / 4;
/// Times a mask of pixels, it is the mask of all their samples.
pub(crate) const EVERY_SAMPLE: u16 = 0x1111;

/// In eighths of a pixel.
const FOUR_SAMPLES: [[i32; 2]; 4] = [[3, 1], [7, 3], [1, 5], [5, 7]];

/// From the pixel's upper left corner, in the units of positions on the screen.
#[inline(always)]
pub(crate) fn sample_position(samples: u32, sample: usize) -> [i32; 2] {
    if samples == 1 { [PIXEL / 2; 2] } else { FOUR_SAMPLES[sample % 4].each(|eighths| eighths * PIXEL / 8) }
}

/// The same, in pixels.
#[inline(always)]
pub(crate) fn sample_fraction(samples: u32, sample: usize) -> [f32; 2] {
    sample_position(samples, sample).each(|position| position as f32 / PIXEL as f32)
}

/// The pixels of a mask that have that sample.
#[inline(always)]
pub(crate) fn pixels_of(mask: u16, sample: usize) -> u16 {
    mask >> (4 * sample) & 0xF
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Quad {
    /// Both are even.
    pub corner: [u16; 2],
    /// Bit `4 * sample + pixel` for each sample that is covered, and has passed any early tests.
    pub samples: u16,
    pub(crate) is_front: bool,
    /// The one that is shaded, if each is by itself.
    pub(crate) shaded_sample: u8,
    /// Its primitive's.
    pub(crate) origin: [u16; 2],
    pub(crate) depth: Plane,
}

impl Quad {
    /// The pixels that have any sample, a bit for each. The other lanes are helpers.
    pub fn pixels(&self) -> u16 {
        (0..4).fold(0, |pixels, sample| pixels | pixels_of(self.samples, sample))
    }

    /// A mask of one pixel's samples.
    pub(crate) fn samples_of(&self, pixel: usize) -> u32 {
        (0..4).fold(0, |mask, sample| mask | u32::from(self.samples >> (4 * sample + pixel) & 1) << sample)
    }

    /// Its pixels' upper left corners, as its primitive's planes measure them.
    #[inline(always)]
    pub(crate) fn corners(&self) -> [f32x4; 2] {
        let [x, y] = [0, 1].each(|axis| (i32::from(self.corner[axis]) - i32::from(self.origin[axis])) as f32);
        [f32x4::new([0.0, 1.0, 0.0, 1.0]) + x, f32x4::new([0.0, 0.0, 1.0, 1.0]) + y]
    }

    #[inline(always)]
    pub(crate) fn depths(&self, samples: u32, sample: usize) -> f32x4 {
        let ([x, y], [right, down]) = (self.corners(), sample_fraction(samples, sample));
        self.depth.at([x + right, y + down])
    }
}
