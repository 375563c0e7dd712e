//! Our own container for the linker's output: the pieces, one after another.
//!
//! A header of magic, `u64` format version and `u64` total size; then for each piece a `u64` size, a `u64` that is 1
//! if it only gives register counts, and its bytes.

use super::{Piece, number};
use crate::Error;

pub const MAGIC: &[u8] = b"\x7fWARPLNK";
pub const HEADER: usize = 24;
const VERSION: u64 = 1;
const PIECE_HEADER: usize = 16;

pub fn write(pieces: &[Piece]) -> Vec<u8> {
    let total = HEADER + pieces.iter().map(|piece| PIECE_HEADER + piece.bytes.len()).sum::<usize>();
    let mut bytes = [MAGIC, &VERSION.to_le_bytes(), &(total as u64).to_le_bytes()].concat();
    for piece in pieces {
        bytes.extend((piece.bytes.len() as u64).to_le_bytes());
        bytes.extend(u64::from(piece.registers_only).to_le_bytes());
        bytes.extend_from_slice(&piece.bytes);
    }
    bytes
}

/// The total size that a header declares.
pub fn size(header: &[u8]) -> Option<u64> {
    number(header, 16, 8)
}

pub fn read(bytes: &[u8]) -> Result<Vec<Piece>, Error> {
    let cut = |at: usize| Error::image(format!("the linked image is cut off at byte {at}"));
    let bytes = size(bytes).and_then(|total| bytes.get(..total as usize)).ok_or_else(|| cut(bytes.len()))?;
    let version = number(bytes, 8, 8).ok_or_else(|| cut(8))?;
    if version != VERSION {
        return Err(Error::image(format!("the linked image has format version {version}; only {VERSION} is known")));
    }
    let (mut pieces, mut at) = (Vec::new(), HEADER);
    while at < bytes.len() {
        let content = number(bytes, at, 8).and_then(|size| bytes.get(at + PIECE_HEADER..)?.get(..size as usize));
        let content = content.ok_or_else(|| cut(at))?;
        pieces.push(Piece { registers_only: number(bytes, at + 8, 8) == Some(1), ..Piece::parse(content)? });
        at += PIECE_HEADER + content.len();
    }
    Ok(pieces)
}
