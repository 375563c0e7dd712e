//! What compiled Rust expects from `std` and the C library.
//!
//! The accesses are volatile so that the compiler cannot turn a loop into a call of the function that holds it.

use core::ffi::c_int;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    crate::sys::die(&[b"internal error in the loader"])
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, count: usize) -> *mut u8 {
    // SAFETY: the caller gives two ranges of `count` bytes.
    (0..count).for_each(|i| unsafe { to.add(i).write_volatile(*from.add(i)) });
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memset(to: *mut u8, byte: c_int, count: usize) -> *mut u8 {
    // SAFETY: the caller gives a range of `count` bytes.
    (0..count).for_each(|i| unsafe { to.add(i).write_volatile(byte as u8) });
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, count: usize) -> c_int {
    // SAFETY: the caller gives two ranges of `count` bytes.
    let difference = |i| unsafe { c_int::from(left.add(i).read_volatile()) - c_int::from(*right.add(i)) };
    (0..count).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, count: usize) -> c_int {
    // SAFETY: the two functions have the same contract.
    unsafe { memcmp(left, right, count) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn strlen(text: *const u8) -> usize {
    // SAFETY: the caller gives a terminated string, and reading stops at its end.
    (0..).take_while(|&i| unsafe { text.add(i).read_volatile() } != 0).count()
}
