//! Points the entries of a statically linked CUDA runtime at ours, by overwriting their first instructions.
//!
//! Whatever is not redirected here (a stripped copy, an unknown version or entry) asks our driver for NVIDIA's private
//! interface as soon as it is used, and the driver reports that.

use core::ffi::CStr;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::elf::{Elf, Symbol, Table};
use super::object::LinkMap;
use super::process::{AT_PAGESZ, Process};
use super::program_linker::ProgramLinker;
use crate::arch::{self, ENTRY_BYTES, FAR_JUMP_BYTES};
use crate::forward::exports;
use crate::sys;

/// The runtime imports this, and few other programs do, which spares them a search of their symbols.
const TELLTALE_IMPORT: &CStr = c"shm_open";
/// How the names of the runtime's internal functions start, in later and in earlier releases.
const INTERNAL_PREFIXES: [&[u8]; 2] = [b"libcudart_static_", b"__cudart"];
/// For each major version, an entry that it alone has.
const VERSION_MARKS: [(u32, &CStr); 2] = [(12, c"cudaGetDeviceProperties_v2"), (13, c"cudaMemGetMemPool")];

static PAGE_SIZE: AtomicUsize = AtomicUsize::new(4096);

pub fn remember_page_size(process: &Process) {
    if let Some(size) = process.auxiliary(AT_PAGESZ) {
        PAGE_SIZE.store(size, Ordering::Relaxed);
    }
}

/// A function of the runtime that we replace.
struct Entry {
    code: Range<usize>,
    export: u16,
}

/// # Safety
/// None of the object's code may be running.
pub unsafe fn redirect(object: &LinkMap, file: Elf) -> Option<()> {
    let functions = file.symbols(Table::Full)?.filter(Symbol::is_defined_function);
    file.symbols(Table::Dynamic)?.find(|symbol| symbol.is_named(TELLTALE_IMPORT))?;

    let span = span_of_entries(functions.clone())?;
    let functions = functions.filter(|function| span.contains(&function.address()));
    let (version, _) = VERSION_MARKS.into_iter().find(|(_, mark)| functions.clone().any(|it| it.is_named(mark)))?;
    let entries = functions.filter(|function| function.size() >= ENTRY_BYTES).filter_map(|function| {
        let export = exports().binary_search_by_key(&(version, function.name()), |it| (it.runtime, it.name())).ok()?;
        let start = function.address() + object.bias;
        Some(Entry { code: start..start + function.size(), export: export as u16 })
    });
    // SAFETY: the entries lie within the span, which is code of the object; that is not running.
    let written = unsafe { overwrite(span.start + object.bias..span.end + object.bias, entries) };
    written.or_else(|| sys::die(&[b"cannot redirect the CUDA runtime in ", object.path().to_bytes(), ADVICE]))
}

const ADVICE: &[u8] = b"; link it with `-cudart shared`";

/// The addresses that hold the runtime's entries and none of the program's own functions, whatever their names.
///
/// The runtime is one block of code, in which internal functions surround the entries, the registration calls first.
/// Its start-up code may be placed far ahead of that block, so the lowest internal function is no bound.
fn span_of_entries<'a>(functions: impl Iterator<Item = Symbol<'a>> + Clone) -> Option<Range<usize>> {
    let registration = functions.clone().filter(|it| it.is_named(c"__cudaRegisterFatBinary")).last()?.address();
    let internal = functions
        .filter(|function| INTERNAL_PREFIXES.iter().any(|prefix| function.name_starts_with(prefix)))
        .map(|function| function.address());
    Some(internal.clone().filter(|&address| address < registration).max()?..internal.max()?)
}

/// An entry has no room for a jump of any distance, so all jump to one such jump, in the dead body of a long entry.
///
/// # Safety
/// `span` must be code that is not running, and must hold the entries.
unsafe fn overwrite(span: Range<usize>, entries: impl Iterator<Item = Entry> + Clone) -> Option<()> {
    let far_jump = entries.clone().find(|it| it.code.len() >= ENTRY_BYTES + FAR_JUMP_BYTES)?.code.start + ENTRY_BYTES;
    let pages = span.start & !(PAGE_SIZE.load(Ordering::Relaxed) - 1)..span.end;
    let dispatch = arch::dispatch::<ProgramLinker> as *const () as usize;
    // SAFETY: the caller's promise; each write stays within an entry, while its page is writable. The kernel brings
    // the instruction cache up to date when the pages become executable again.
    unsafe {
        sys::protect(pages.clone(), sys::READ | sys::WRITE)?;
        (far_jump as *mut [u8; FAR_JUMP_BYTES]).write(arch::far_jump(dispatch));
        for Entry { code, export } in entries {
            let distance = far_jump.wrapping_sub(code.start) as i32;
            (code.start as *mut [u8; ENTRY_BYTES]).write(arch::entry(export, distance));
        }
        sys::protect(pages, sys::READ | sys::EXECUTE)
    }
}
