//! Machine code for aarch64. An export's index travels in `w9`, which holds no argument and which a linker's veneer
//! leaves alone.

use core::arch::{asm, naked_asm};

use crate::forward::{Linker, target_of};

pub mod call {
    pub const OPENAT: usize = 56;
    pub const CLOSE: usize = 57;
    pub const LSEEK: usize = 62;
    pub const WRITE: usize = 64;
    pub const READLINKAT: usize = 78;
    pub const EXIT_GROUP: usize = 94;
    pub const MUNMAP: usize = 215;
    pub const EXECVE: usize = 221;
    pub const MMAP: usize = 222;
    pub const MPROTECT: usize = 226;
}

/// # Safety
/// The arguments must be what that system call needs.
pub unsafe fn syscall(number: usize, arguments: [usize; 6]) -> isize {
    let result;
    // SAFETY: the caller's promise; the kernel changes only `x0`.
    unsafe {
        asm!(
            "svc 0",
            in("x8") number,
            inlateout("x0") arguments[0] => result,
            in("x1") arguments[1], in("x2") arguments[2],
            in("x3") arguments[3], in("x4") arguments[4], in("x5") arguments[5],
            options(nostack),
        );
    }
    result
}

/// Goes on to the target of the export whose index it is given, with the caller's arguments and return address.
#[unsafe(naked)]
pub unsafe extern "C" fn dispatch<L: Linker>() {
    naked_asm!(
        "stp x29, x30, [sp, -224]!",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "str q\\n, [sp, 16 + 16 * \\n]", ".endr",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8", "str x\\n, [sp, 144 + 8 * \\n]", ".endr",
        "mov w0, w9",
        "bl {target_of}",
        "mov x16, x0",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "ldr q\\n, [sp, 16 + 16 * \\n]", ".endr",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8", "ldr x\\n, [sp, 144 + 8 * \\n]", ".endr",
        "ldp x29, x30, [sp], 224",
        "br x16",
        target_of = sym target_of::<L>,
    )
}

/// Where a thin library's exports jump to.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn warploom_thin_dispatch() {
    naked_asm!("b {}", sym dispatch::<crate::thin::Imported>)
}

pub const ENTRY_BYTES: usize = 8;
pub const FAR_JUMP_BYTES: usize = 16;

/// `movz w9, index; b distance`, the distance being counted from the first byte.
pub fn entry(index: u16, distance: i32) -> [u8; ENTRY_BYTES] {
    let load = 0x5280_0009 | u64::from(index) << 5;
    let branch = 0x1400_0000 | ((distance - 4) >> 2) as u64 & 0x03ff_ffff;
    (load | branch << 32).to_le_bytes()
}

/// `ldr x16, 8; br x16`, and the address.
pub fn far_jump(target: usize) -> [u8; FAR_JUMP_BYTES] {
    (0x5800_0050 | 0xd61f_0200 << 32 | (target as u128) << 64).to_le_bytes()
}
