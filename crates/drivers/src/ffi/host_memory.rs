//! Whether the program's own memory can be used, found out without touching it.

use std::io;
use std::sync::LazyLock;

/// False if touching the range would crash the program. Where the host cannot tell, it is taken to be sound.
pub fn is_accessible(address: u64, bytes: u64, write: bool) -> bool {
    // Before Linux 5.14 this advice is unknown, which gives the same error as memory without the permission.
    static KNOWN: LazyLock<bool> = LazyLock::new(|| populate(&raw const KNOWN as u64, 1, false).is_ok());
    if address == 0 || address.checked_add(bytes).is_none_or(|end| end > isize::MAX as u64) {
        return false;
    }
    !*KNOWN || populate(address, bytes, write).is_ok()
}

/// Faults the pages in, which the copy that follows would do anyway, and more slowly.
fn populate(address: u64, bytes: u64, write: bool) -> io::Result<()> {
    // SAFETY: this only reads a constant of the system.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let within = address % page;
    let advice = if write { libc::MADV_POPULATE_WRITE } else { libc::MADV_POPULATE_READ };
    // SAFETY: this advice changes no byte, and fails on memory that is not there.
    let status = unsafe { libc::madvise((address - within) as _, (bytes + within) as usize, advice) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
