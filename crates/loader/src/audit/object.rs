//! A loaded executable or library.

use core::ffi::{CStr, c_char};

use super::elf::Elf;
use crate::sys::MappedFile;

/// The start of the dynamic linker's `struct link_map`.
#[repr(C)]
pub struct LinkMap {
    /// What to add to an address in the file to get the one in memory.
    pub(super) bias: usize,
    name: *const c_char,
    dynamic_section: usize,
}

impl LinkMap {
    fn name(&self) -> &CStr {
        // SAFETY: only the dynamic linker makes a `LinkMap`, and it gives each a name.
        unsafe { CStr::from_ptr(self.name) }
    }

    pub(super) fn is_executable(&self) -> bool {
        self.name().is_empty()
    }

    pub(super) fn path(&self) -> &CStr {
        if self.is_executable() { c"/proc/self/exe" } else { self.name() }
    }

    /// The file that the object was loaded from, unless another now has its path.
    pub(super) fn file(&self) -> Option<MappedFile> {
        let file = MappedFile::open(self.path())?;
        (Elf(&file).dynamic_section_address()?.wrapping_add(self.bias) == self.dynamic_section).then_some(file)
    }
}
