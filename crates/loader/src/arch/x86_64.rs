//! Machine code for x86-64. An export's index travels in `eax`, which only variadic calls use; CUDA has none.

use core::arch::{asm, naked_asm};

use crate::forward::{Linker, target_of};

pub mod call {
    pub const WRITE: usize = 1;
    pub const CLOSE: usize = 3;
    pub const LSEEK: usize = 8;
    pub const MMAP: usize = 9;
    pub const MPROTECT: usize = 10;
    pub const MUNMAP: usize = 11;
    pub const EXECVE: usize = 59;
    pub const EXIT_GROUP: usize = 231;
    pub const OPENAT: usize = 257;
    pub const READLINKAT: usize = 267;
}

/// # Safety
/// The arguments must be what that system call needs.
pub unsafe fn syscall(number: usize, arguments: [usize; 6]) -> isize {
    let result;
    // SAFETY: the caller's promise; the kernel changes only the registers that are named as outputs.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") arguments[0], in("rsi") arguments[1], in("rdx") arguments[2],
            in("r10") arguments[3], in("r8") arguments[4], in("r9") arguments[5],
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    result
}

/// Goes on to the target of the export whose index it is given, with the caller's arguments and return address.
#[unsafe(naked)]
pub unsafe extern "C" fn dispatch<L: Linker>() {
    naked_asm!(
        ".irp r, rdi, rsi, rdx, rcx, r8, r9", "push \\r", ".endr",
        "sub rsp, 136",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "movaps [rsp + 16 * \\n], xmm\\n", ".endr",
        "mov edi, eax",
        "call {target_of}",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "movaps xmm\\n, [rsp + 16 * \\n]", ".endr",
        "add rsp, 136",
        ".irp r, r9, r8, rcx, rdx, rsi, rdi", "pop \\r", ".endr",
        "jmp rax",
        target_of = sym target_of::<L>,
    )
}

/// Where a thin library's exports jump to.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn warploom_thin_dispatch() {
    naked_asm!("jmp {}", sym dispatch::<crate::thin::Imported>)
}

pub const ENTRY_BYTES: usize = 10;
pub const FAR_JUMP_BYTES: usize = 16;

/// `mov eax, index; jmp distance`, the distance being counted from the first byte.
pub fn entry(index: u16, distance: i32) -> [u8; ENTRY_BYTES] {
    let [i0, i1] = index.to_le_bytes();
    let [d0, d1, d2, d3] = (distance - ENTRY_BYTES as i32).to_le_bytes();
    [0xb8, i0, i1, 0, 0, 0xe9, d0, d1, d2, d3]
}

/// `jmp [rip + 2]`, padding, and the address.
pub fn far_jump(target: usize) -> [u8; FAR_JUMP_BYTES] {
    let mut code = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc, 0, 0, 0, 0, 0, 0, 0, 0];
    code[8..].copy_from_slice(&target.to_le_bytes());
    code
}
