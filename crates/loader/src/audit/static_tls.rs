//! Makes room for libraries with large thread-local storage, such as the thread and leak sanitizers and jemalloc.
//!
//! With an audit library, glibc sizes a thread's static TLS before it has seen the program's libraries, and then
//! refuses those that do not fit. Only a tunable adds room, and setting that for all would take it from the stack of
//! every thread of every process. So a process that needs it starts again with it, before any of its code has run.

use core::ffi::CStr;
use core::sync::atomic::{AtomicBool, Ordering};

use super::elf::Elf;
use super::process::Process;
use crate::sys;

/// What glibc surely has room for.
const SMALL: usize = 512;
/// For the libraries that are yet to be loaded.
const MARGIN: usize = 64 << 10;

/// The room goes in place of the zeros. glibc ignores the second setting, by which we know the variable as ours.
const TUNABLES: [u8; 76] = *b"GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0x00000000:warploom.restart=1\0";
const LAST_DIGIT: usize = "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0x0000000".len();

static RESTARTED: AtomicBool = AtomicBool::new(false);

/// Keeps the tunable of a restart from the program and its children.
pub fn hide_tunable(process: &Process) {
    if let Some(last) = process.environment().last()
        && last.get().to_bytes().ends_with(b":warploom.restart=1")
    {
        last.set(c"WARPLOOM_RESTARTED=1");
        RESTARTED.store(true, Ordering::Relaxed);
    }
}

/// Returns only if `library` fits, or if nothing can be done; the dynamic linker then has its own say.
pub fn make_room(process: &Process, library: Elf) -> Option<()> {
    let room = library.static_tls_bytes().filter(|&bytes| bytes > SMALL)? + MARGIN;
    if RESTARTED.load(Ordering::Relaxed) {
        return None;
    }
    let mut tunables = TUNABLES;
    for digit in 0..8 {
        tunables[LAST_DIGIT - digit] = b"0123456789abcdef"[room >> (4 * digit) & 0xf];
    }
    // By its real name, which the kernel makes the name of the process.
    let mut program = [0; 4097];
    sys::read_link(c"/proc/self/exe", &mut program[..4096])?;
    process.restart(CStr::from_bytes_until_nul(&program).ok()?, CStr::from_bytes_until_nul(&tunables).ok()?)
}
