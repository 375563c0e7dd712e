//! The host's floating-point control register, which a program built with `-ffast-math` changes for its threads.

use std::arch::asm;

/// While it lives, the thread rounds to nearest, keeps subnormals and traps on nothing.
pub(crate) struct DefaultFloatEnv {
    saved: Control,
}

impl DefaultFloatEnv {
    pub fn enter() -> Self {
        Self { saved: exchange(DEFAULT) }
    }
}

impl Drop for DefaultFloatEnv {
    fn drop(&mut self) {
        exchange(self.saved);
    }
}

#[cfg(target_arch = "x86_64")]
type Control = u32;
#[cfg(target_arch = "x86_64")]
const DEFAULT: Control = 0x1F80;

#[cfg(target_arch = "x86_64")]
fn exchange(new: Control) -> Control {
    let mut old = 0;
    // SAFETY: both pointers are to live words. Rust code only ever runs under the default or the caller's own setting.
    unsafe { asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new, options(nostack)) };
    old
}

#[cfg(target_arch = "aarch64")]
type Control = u64;
#[cfg(target_arch = "aarch64")]
const DEFAULT: Control = 0;

#[cfg(target_arch = "aarch64")]
fn exchange(new: Control) -> Control {
    let old;
    // SAFETY: it touches no memory. Rust code only ever runs under the default or the caller's own setting.
    unsafe { asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new, options(nostack)) };
    old
}
