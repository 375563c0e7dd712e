//! Hints to the host's caches.

use crate::rows::LINE;

/// Asks for memory that will be used soon. It may be at any address.
#[inline(always)]
pub fn prefetch(address: usize, bytes: usize) {
    for offset in (0..bytes).step_by(LINE) {
        let line = std::ptr::without_provenance::<i8>(address.wrapping_add(offset));
        // SAFETY: a prefetch neither faults nor changes anything.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line);
        }
        _ = line;
    }
}
