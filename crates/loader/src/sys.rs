//! The few system calls that the loader makes.

use core::ffi::{CStr, c_char};
use core::ops::{Deref, Range};

use crate::arch::{call, syscall};

pub const READ: usize = 1;
pub const WRITE: usize = 2;
pub const EXECUTE: usize = 4;

const AT_FDCWD: usize = -100_isize as usize;
const O_CLOEXEC: usize = 0o2000000;
const SEEK_END: usize = 2;
const MAP_PRIVATE: usize = 2;
const MAP_ANONYMOUS: usize = 0x20;
const STDERR: usize = 2;
/// The status with which the dynamic linker itself ends a program that it cannot load.
const CANNOT_LOAD: usize = 127;

fn checked(result: isize) -> Option<usize> {
    (!(-4095..0).contains(&result)).then_some(result as usize)
}

/// Ends the process with a message made of `parts`.
pub fn die(parts: &[&[u8]]) -> ! {
    for part in [b"warploom: ".as_slice()].iter().chain(parts).chain(&[b"\n".as_slice()]) {
        // SAFETY: the kernel only reads the slice.
        unsafe { syscall(call::WRITE, [STDERR, part.as_ptr() as usize, part.len(), 0, 0, 0]) };
    }
    loop {
        // SAFETY: the call touches no memory.
        unsafe { syscall(call::EXIT_GROUP, [CANNOT_LOAD, 0, 0, 0, 0, 0]) };
    }
}

/// What the symbolic link at `path` points to, cut to the size of `buffer`.
pub fn read_link<'a>(path: &CStr, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let arguments = [AT_FDCWD, path.as_ptr() as usize, buffer.as_mut_ptr() as usize, buffer.len(), 0, 0];
    // SAFETY: the kernel reads a terminated string and writes within `buffer`.
    buffer.get(..checked(unsafe { syscall(call::READLINKAT, arguments) })?)
}

/// # Safety
/// Nothing may use `pages` in a way that `protection` forbids.
pub unsafe fn protect(pages: Range<usize>, protection: usize) -> Option<()> {
    // SAFETY: the caller's promise.
    checked(unsafe { syscall(call::MPROTECT, [pages.start, pages.len(), protection, 0, 0, 0]) }).map(drop)
}

/// New memory, which is never given back.
pub fn zeroed_words(count: usize) -> Option<&'static mut [usize]> {
    let arguments = [0, count * size_of::<usize>(), READ | WRITE, MAP_PRIVATE | MAP_ANONYMOUS, usize::MAX, 0];
    // SAFETY: the mapping is new, and has that many words.
    unsafe { Some(core::slice::from_raw_parts_mut(checked(syscall(call::MMAP, arguments))? as *mut usize, count)) }
}

/// # Safety
/// Each vector must hold strings and end with a null pointer.
pub unsafe fn execute(
    program: &CStr,
    arguments: *const *const c_char,
    environment: *const *const c_char,
) -> Option<()> {
    let arguments = [program.as_ptr() as usize, arguments as usize, environment as usize, 0, 0, 0];
    // SAFETY: the caller's promise.
    checked(unsafe { syscall(call::EXECVE, arguments) }).map(drop)
}

/// A whole file, of which only the pages that are looked at are read.
pub struct MappedFile {
    address: usize,
    length: usize,
}

impl MappedFile {
    pub fn open(path: &CStr) -> Option<Self> {
        // SAFETY: the kernel reads a terminated string; the other calls use a descriptor of our own and a new mapping.
        unsafe {
            let file = checked(syscall(call::OPENAT, [AT_FDCWD, path.as_ptr() as usize, O_CLOEXEC, 0, 0, 0]))?;
            let mapped = checked(syscall(call::LSEEK, [file, 0, SEEK_END, 0, 0, 0])).and_then(|length| {
                let address = checked(syscall(call::MMAP, [0, length, READ, MAP_PRIVATE, file, 0]))?;
                Some(Self { address, length })
            });
            syscall(call::CLOSE, [file, 0, 0, 0, 0, 0]);
            mapped
        }
    }
}

impl Deref for MappedFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the range is mapped and readable until `drop`.
        unsafe { core::slice::from_raw_parts(self.address as *const u8, self.length) }
    }
}

impl Drop for MappedFile {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no borrow of it is left.
        unsafe { syscall(call::MUNMAP, [self.address, self.length, 0, 0, 0, 0]) };
    }
}
