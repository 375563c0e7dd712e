//! Host objects and archives from `nvcc -dc`, as the linker calls take them.

use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, elf};

use super::{Piece, fatbin};
use crate::{Error, ErrorKind};

pub fn object(bytes: &[u8]) -> Result<Vec<Piece>, Error> {
    at_least_one(relocatable_pieces(bytes)?)
}

pub fn archive(bytes: &[u8]) -> Result<Vec<Piece>, Error> {
    let corrupt = |cause| Error::image(format!("the archive is cut off or corrupt: {cause}"));
    let mut pieces = Vec::new();
    for member in ArchiveFile::parse(bytes).map_err(corrupt)?.members() {
        let content = member.and_then(|member| member.data(bytes)).map_err(corrupt)?;
        if content.starts_with(&elf::ELFMAG) {
            pieces.extend(relocatable_pieces(content)?);
        }
    }
    at_least_one(pieces)
}

fn relocatable_pieces(bytes: &[u8]) -> Result<Vec<Piece>, Error> {
    let corrupt = |cause| Error::image(format!("the ELF file of {} bytes is cut off or corrupt: {cause}", bytes.len()));
    let file = ElfFile64::<LittleEndian>::parse(bytes).map_err(corrupt)?;
    let mut rest = file.section_by_name("__nv_relfatbin").map_or(Ok(&[][..]), |found| found.data()).map_err(corrupt)?;
    let mut pieces = Vec::new();
    while let Some(start) = memchr::memmem::find(rest, fatbin::MAGIC) {
        let piece = Piece::parse(&rest[start..])?;
        rest = &rest[start + piece.bytes.len()..];
        pieces.push(piece);
    }
    Ok(pieces)
}

fn at_least_one(pieces: Vec<Piece>) -> Result<Vec<Piece>, Error> {
    if pieces.is_empty() {
        let message = "the host object holds no relocatable device code; compile it with `nvcc -rdc=true`";
        return Err(Error::new(ErrorKind::NoPtx, message));
    }
    Ok(pieces)
}
