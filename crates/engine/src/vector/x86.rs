//! The vector units of x86-64.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::unit::LANE_BITS;
use super::{LANES, Path, Unit};

/// Checks for the features that [`super::per_path`] enables.
pub fn available() -> impl Iterator<Item = Path> {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let avx2 = has!("avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt");
    let avx512 = avx2 && has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl");
    avx2.then_some(Path::Avx2).into_iter().chain(avx512.then_some(Path::Avx512))
}

pub(crate) struct Avx2;

impl Unit for Avx2 {
    #[inline(always)]
    unsafe fn pack(lanes: &[u32; LANES]) -> u32 {
        // SAFETY: the caller vouches for the unit, and any bits make a vector.
        unsafe {
            let [a, b, c, d] = transmute::<[u32; LANES], [__m256; 4]>(*lanes);
            let low = _mm256_movemask_ps(a) | _mm256_movemask_ps(b) << 8;
            (low | _mm256_movemask_ps(c) << 16 | _mm256_movemask_ps(d) << 24) as u32
        }
    }

    #[inline(always)]
    unsafe fn unpack(mask: u32) -> [u32; LANES] {
        // SAFETY: as above.
        unsafe {
            let mask = _mm256_set1_epi32(mask as i32);
            let mut vectors = transmute::<[u32; LANES], [__m256i; 4]>(LANE_BITS);
            for bits in &mut vectors {
                *bits = _mm256_cmpeq_epi32(_mm256_and_si256(mask, *bits), *bits);
            }
            transmute(vectors)
        }
    }
}

pub(crate) struct Avx512;

impl Unit for Avx512 {
    #[inline(always)]
    unsafe fn pack(lanes: &[u32; LANES]) -> u32 {
        // SAFETY: the caller vouches for the unit, and any bits make a vector.
        unsafe {
            let [low, high] = transmute::<[u32; LANES], [__m512i; 2]>(*lanes);
            u32::from(_mm512_movepi32_mask(low)) | u32::from(_mm512_movepi32_mask(high)) << 16
        }
    }

    #[inline(always)]
    unsafe fn unpack(mask: u32) -> [u32; LANES] {
        // SAFETY: as above.
        unsafe { transmute([_mm512_movm_epi32(mask as u16), _mm512_movm_epi32((mask >> 16) as u16)]) }
    }
}
