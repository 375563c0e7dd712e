//! How texels are chosen and blended.

use super::Texel;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// Without normalized coordinates, `Wrap` and `Mirror` act as `Clamp`.
    pub addressing: [Addressing; 3],
    /// For where the level of detail is at most 0.
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub normalized_coordinates: bool,
    pub border: Texel,
    /// The border keeps even the channels that the format lacks.
    pub whole_border: bool,
    /// Only the low four bits of a texel offset count.
    pub short_offsets: bool,
    /// A filter reaches over a cube's edges to the next face, whatever the addressing.
    pub seamless_cubes: bool,
    pub level_filter: Filter,
    pub level_bias: f32,
    pub min_level: f32,
    pub max_level: f32,
    /// The most probes along a slanted footprint. Up to 1, filtering is isotropic, and more than 16 are 16.
    pub anisotropy: f32,
    /// For lookups with a depth reference.
    pub depth_test: DepthTest,
}

impl Sampler {
    /// Samplers 1 to this are the same on every device, so that a kernel can name one.
    pub const FIXED: u32 = 16;

    /// The number of a fixed sampler, whose border is transparent black. None has `MirrorOnce`.
    pub const fn fixed_number(normalized_coordinates: bool, filter: Filter, addressing: Addressing) -> u32 {
        1 + (normalized_coordinates as u32 | (filter as u32) << 1 | (addressing as u32 & 3) << 2)
    }

    pub fn fixed(number: u32) -> Option<Self> {
        let bits = number.checked_sub(1).filter(|&bits| bits < Self::FIXED)? as usize;
        let filter = [Filter::Nearest, Filter::Linear][bits >> 1 & 1];
        let addressing = [Addressing::Wrap, Addressing::Clamp, Addressing::Mirror, Addressing::Border][bits >> 2];
        Some(Self {
            addressing: [addressing; 3],
            mag_filter: filter,
            min_filter: filter,
            normalized_coordinates: bits & 1 != 0,
            ..Self::default()
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Addressing {
    Wrap,
    #[default]
    Clamp,
    Mirror,
    Border,
    /// Mirrored about 0, then clamped.
    MirrorOnce,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

/// In which relations of a reference to a stored depth the test passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DepthTest {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
}

impl DepthTest {
    /// A NaN passes only a test for being unequal, or one that always passes.
    #[inline(always)]
    pub fn passes(self, reference: f32, depth: f32) -> bool {
        let is_unordered = reference.is_nan() | depth.is_nan();
        self.less & (reference < depth)
            | self.equal & (reference == depth)
            | self.greater & (reference > depth)
            | self.less & self.greater & is_unordered
    }
}
