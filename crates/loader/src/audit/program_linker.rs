//! Finds `dlmopen` and its kin in the program's C library, as the audit library links none of its own.

use core::ffi::CStr;
use core::mem::transmute_copy;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

use super::elf::{Elf, Table};
use super::file_name;
use super::object::LinkMap;
use crate::forward::{Dl, Linker};
use crate::sys::die;

/// The functions moved from the second of these to the first in glibc 2.34.
static PROVIDERS: [(&[u8], AtomicPtr<LinkMap>); 2] =
    [(b"libc.so.6", AtomicPtr::new(null_mut())), (b"libdl.so.2", AtomicPtr::new(null_mut()))];

pub fn notice(object: &LinkMap) {
    if let Some((_, provider)) = PROVIDERS.iter().find(|(name, _)| *name == file_name(object.path().to_bytes())) {
        provider.store((&raw const *object).cast_mut(), Ordering::Release);
    }
}

pub struct ProgramLinker;

impl Linker for ProgramLinker {
    fn functions() -> Dl {
        // SAFETY: each field has the type of the C library's function of its name.
        unsafe {
            Dl {
                dlmopen: transmute_copy(&address_of(c"dlmopen")),
                dlsym: transmute_copy(&address_of(c"dlsym")),
                dlerror: transmute_copy(&address_of(c"dlerror")),
            }
        }
    }
}

fn address_of(name: &CStr) -> usize {
    let found = PROVIDERS.iter().find_map(|(_, provider)| {
        // SAFETY: the static runtime that is calling depends on these libraries, so they are still loaded.
        let object = unsafe { provider.load(Ordering::Acquire).as_ref() }?;
        let file = object.file()?;
        let symbol = Elf(&file).symbols(Table::Dynamic)?.find(|it| it.is_defined_function() && it.is_named(name))?;
        Some(symbol.address() + object.bias)
    });
    found.unwrap_or_else(|| die(&[b"cannot find ", name.to_bytes(), b" in the program's C library"]))
}
