//! The level of detail, and the probes of an anisotropic filter, by Vulkan's formulas.
//!
//! Nothing here branches on a lane's values, so a loop over a row's lanes becomes vector code.

use super::Sampler;

const MOST_BIAS: f32 = 15.0;
const MOST_PROBES: f32 = 16.0;
/// Rounding errors in the gradients of a square footprint must not cost a second probe.
const PROBE_SLACK: f32 = 1.0 / 64.0;

/// The second is given for a NaN, as a vector unit's own instruction does.
#[inline(always)]
pub fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
pub fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

/// The value is cut to 2 to the 30th either way.
#[inline(always)]
pub fn floor(value: f32) -> i32 {
    const MOST: f32 = (1 << 30) as f32;
    let value = at_most(at_least(value, -MOST), MOST);
    // SAFETY: it is in range, and no NaN.
    let whole = unsafe { value.to_int_unchecked::<i32>() };
    whole - i32::from(whole as f32 > value)
}

/// Good to 0.0002, exact at powers of two, and -127 at 0.
#[inline(always)]
fn log2(value: f32) -> f32 {
    let bits = at_least(value, 0.0).to_bits();
    let rest = f32::from_bits(bits & 0x7f_ffff | 1f32.to_bits()) - 1.0;
    let bend = 0.438_073 + rest * (-0.236_693 + rest * 0.080_307);
    ((bits >> 23) as i32 - 127) as f32 + (rest + rest * (1.0 - rest) * bend)
}

/// Of a step on the screen, in texels.
#[inline(always)]
pub fn squared_length([x, y, z]: [f32; 3]) -> f32 {
    x * x + y * y + z * z
}

/// From the squared lengths of the steps along the screen's axes.
#[inline(always)]
pub fn isotropic(along_x: f32, along_y: f32) -> f32 {
    log2(at_least(along_x, along_y)) * 0.5
}

/// The level of detail, and how many probes lie along the longer step. They are never closer than a texel.
#[inline(always)]
pub fn anisotropic(along_x: f32, along_y: f32, sampler: &Sampler) -> (f32, i32) {
    let (longer, shorter) = (at_least(along_x, along_y), at_least(at_most(along_x, along_y), 1.0));
    let most = at_most(sampler.anisotropy, MOST_PROBES);
    let squared_ratio = at_most(at_least(longer / shorter, 1.0), most * most);
    (log2(longer / squared_ratio) * 0.5, -floor(PROBE_SLACK - squared_ratio.sqrt()))
}

/// Where a probe lies, in lengths of the longer step from the centre.
#[inline(always)]
pub fn probe_place(probe: i32, probes: i32) -> f32 {
    (probe + 1) as f32 / (probes + 1) as f32 - 0.5
}

#[inline(always)]
pub fn biased(detail: f32, bias: f32, sampler: &Sampler) -> f32 {
    detail + at_most(at_least(sampler.level_bias + bias, -MOST_BIAS), MOST_BIAS)
}

#[inline(always)]
pub fn bounded(detail: f32, least: f32, sampler: &Sampler) -> f32 {
    at_most(at_least(at_least(detail, sampler.min_level), least), sampler.max_level)
}

/// The level to read, and the weight of the one after it.
#[inline(always)]
pub fn level(detail: f32, levels: usize, is_blended: bool) -> (i32, f32) {
    let steps = floor(at_most(at_least(detail, 0.0), (levels - 1) as f32) * 512.0);
    if is_blended { split(steps, 0) } else { ((steps + 256) >> 9, 0.0) }
}

/// Rounds a count of 512ths to 256ths, as a filter's weights are. Gives the whole part and the fraction of that, less
/// `behind` 256ths.
#[inline(always)]
pub fn split(steps: i32, behind: i32) -> (i32, f32) {
    let steps = ((steps + 1) >> 1) - behind;
    (steps >> 8, (steps & 255) as f32 / 256.0)
}
