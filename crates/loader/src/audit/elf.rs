//! Just enough of 64-bit little-endian ELF to find a file's symbols and thread-local storage. A malformed file has
//! neither.

use core::ffi::CStr;

const SECTION_HEADER_BYTES: usize = 64;
const SYMBOL_BYTES: usize = 24;
const SHT_DYNAMIC: usize = 6;
const PROGRAM_HEADER_BYTES: usize = 56;
const PT_TLS: usize = 7;
const DT_FLAGS: usize = 30;
const DF_STATIC_TLS: usize = 0x10;
const STT_FUNC: usize = 2;

#[derive(Clone, Copy)]
pub enum Table {
    /// `.symtab`, which `strip` removes.
    Full = 2,
    /// `.dynsym`: imports and exports.
    Dynamic = 11,
}

#[derive(Clone, Copy)]
pub struct Elf<'a>(pub &'a [u8]);

pub struct Symbol<'a> {
    record: &'a [u8],
    /// The string table, from the symbol's name on.
    name_onward: &'a [u8],
}

/// The unsigned field of `N` bytes at `offset`, or 0 past the end.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> usize {
    let mut word = [0; 8];
    if let Some(field) = bytes.get(offset..offset + N) {
        word[..N].copy_from_slice(field);
    }
    usize::from_le_bytes(word)
}

impl<'a> Elf<'a> {
    fn section_headers(self) -> impl Iterator<Item = &'a [u8]> + Clone {
        let (offset, count) = (field::<8>(self.0, 40), field::<2>(self.0, 60));
        self.0.get(offset..).unwrap_or_default().chunks_exact(SECTION_HEADER_BYTES).take(count)
    }

    fn header_of_type(self, kind: usize) -> Option<&'a [u8]> {
        self.section_headers().find(|header| field::<4>(header, 4) == kind)
    }

    fn contents(self, header: &[u8]) -> Option<&'a [u8]> {
        self.0.get(field::<8>(header, 24)..)?.get(..field::<8>(header, 32))
    }

    pub fn dynamic_section_address(self) -> Option<usize> {
        self.header_of_type(SHT_DYNAMIC).map(|header| field::<8>(header, 16))
    }

    /// The size of the file's thread-local storage, if that has to be at a fixed distance from the thread pointer.
    pub fn static_tls_bytes(self) -> Option<usize> {
        let mut dynamic = self.contents(self.header_of_type(SHT_DYNAMIC)?)?.chunks_exact(16);
        dynamic.find(|entry| field::<8>(entry, 0) == DT_FLAGS && field::<8>(entry, 8) & DF_STATIC_TLS != 0)?;
        let segments = self.0.get(field::<8>(self.0, 32)..)?.chunks_exact(PROGRAM_HEADER_BYTES);
        let tls = segments.take(field::<2>(self.0, 56)).find(|segment| field::<4>(segment, 0) == PT_TLS)?;
        Some(field::<8>(tls, 40))
    }

    pub fn symbols(self, table: Table) -> Option<impl Iterator<Item = Symbol<'a>> + Clone> {
        let header = self.header_of_type(table as usize)?;
        let names = self.contents(self.section_headers().nth(field::<4>(header, 40))?)?;
        let symbol =
            move |record| Symbol { record, name_onward: names.get(field::<4>(record, 0)..).unwrap_or_default() };
        Some(self.contents(header)?.chunks_exact(SYMBOL_BYTES).map(symbol))
    }
}

impl<'a> Symbol<'a> {
    pub fn name(&self) -> &'a CStr {
        CStr::from_bytes_until_nul(self.name_onward).unwrap_or_default()
    }

    pub fn name_starts_with(&self, prefix: &[u8]) -> bool {
        self.name_onward.starts_with(prefix)
    }

    /// As comparing [`Self::name`], but without reading a long name to its end.
    pub fn is_named(&self, name: &CStr) -> bool {
        self.name_starts_with(name.to_bytes_with_nul())
    }

    pub fn is_defined(&self) -> bool {
        field::<2>(self.record, 6) != 0
    }

    pub fn is_defined_function(&self) -> bool {
        self.is_defined() && field::<1>(self.record, 4) & 0xf == STT_FUNC
    }

    pub fn address(&self) -> usize {
        field::<8>(self.record, 8)
    }

    pub fn size(&self) -> usize {
        field::<8>(self.record, 16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_function_in_its_own_file_and_survives_every_cut() {
        let bytes = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        let has_main = |bytes| {
            let symbols = Elf(bytes).symbols(Table::Full);
            symbols.into_iter().flatten().any(|symbol| symbol.is_defined_function() && symbol.name() == c"main")
        };
        assert!(has_main(&bytes));
        for length in (0..200).chain((200..bytes.len() / 2).step_by(4099)) {
            assert!(!has_main(&bytes[..length]));
        }
    }
}
