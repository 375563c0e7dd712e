//! A fatbin: one program, compiled for several architectures.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use super::{MAX_BYTES, number};
use crate::Error;
use crate::architecture::{Architecture, Reach};

pub const MAGIC: &[u8] = &0xBA55_ED50_u32.to_le_bytes();
pub const HEADER: usize = 16;
const ENTRY_HEADER: usize = 64;

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const EXACT_ARCHITECTURE: u64 = 0x10_0000;
const FAMILY_ARCHITECTURE: u64 = 0x20_0000;

/// Each byte of an LZ4 block adds at most this much output.
const LZ4_MAX_RATIO: u64 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ptx,
    Cubin,
    /// Such as the input of link-time optimisation.
    Other,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub architecture: Architecture,
    payload: Range<usize>,
    flags: u64,
    raw_size: u64,
}

/// The total size that a header declares.
pub fn size(header: &[u8]) -> Option<u64> {
    Some(number(header, 6, 2)?.saturating_add(number(header, 8, 8)?))
}

/// The fatbin at the start of `bytes`, and its entries.
pub fn read(bytes: &[u8]) -> Result<(&[u8], Vec<Entry>), Error> {
    let declared = size(bytes).unwrap_or(HEADER as u64);
    let Some(bytes) = bytes.get(..declared as usize) else {
        let length = bytes.len();
        return Err(Error::image(format!("the fatbin is cut off at byte {length}; it should have {declared} bytes")));
    };
    let start = number(bytes, 6, 2).map(|size| size as usize).filter(|&size| size >= HEADER);
    let mut at = start.ok_or_else(|| Error::image("the fatbin is corrupt at byte 6: its header is too short"))?;
    let mut entries = Vec::new();
    while at < bytes.len() {
        let corrupt = || Error::image(format!("the fatbin is corrupt at byte {at}: an entry's sizes do not fit"));
        let (entry, end) = Entry::read(bytes, at).ok_or_else(corrupt)?;
        entries.push(entry);
        at = end;
    }
    Ok((bytes, entries))
}

impl Entry {
    /// The entry at an offset, and the offset of the next.
    fn read(bytes: &[u8], at: usize) -> Option<(Self, usize)> {
        let field = |offset, size| number(bytes, at + offset, size);
        let start = at + field(4, 4).map(|size| size as usize).filter(|&size| size >= ENTRY_HEADER)?;
        let padded = bytes.get(start..)?.get(..field(8, 8)? as usize)?;
        let flags = field(40, 8)?;
        let payload = if flags & (LZ4 | ZSTD) == 0 { padded } else { padded.get(..field(16, 4)? as usize)? };
        let kind = match field(0, 2)? {
            1 => Kind::Ptx,
            2 => Kind::Cubin,
            _ => Kind::Other,
        };
        let reach = match flags & (EXACT_ARCHITECTURE | FAMILY_ARCHITECTURE) {
            0 => Reach::AllLater,
            FAMILY_ARCHITECTURE => Reach::Family,
            _ => Reach::Exact,
        };
        let architecture = Architecture { number: field(28, 4)? as u32, reach };
        let entry = Self { kind, architecture, payload: start..start + payload.len(), flags, raw_size: field(56, 8)? };
        Some((entry, start + padded.len()))
    }

    /// Decompresses the entry, given the fatbin that it was read from.
    pub fn content<'a>(&self, fatbin: &'a [u8]) -> Result<Cow<'a, [u8]>, Error> {
        let payload = &fatbin[self.payload.clone()];
        if self.flags & (LZ4 | ZSTD) == 0 {
            return Ok(payload.into());
        }
        self.decompress(payload).map(Cow::Owned).map_err(|cause| {
            let at = self.payload.start;
            Error::image(format!("the fatbin is corrupt at byte {at}: an entry does not decompress: {cause}"))
        })
    }

    fn decompress(&self, payload: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let (size, zstd) = (self.raw_size, self.flags & ZSTD != 0);
        let limit = if zstd { MAX_BYTES } else { MAX_BYTES.min(payload.len() as u64 * LZ4_MAX_RATIO) };
        if size > limit {
            return Err(format!("it claims {size} bytes, and the limit is {limit}").into());
        }
        let mut content = Vec::new();
        if zstd {
            // The decoder words its errors for its own authors.
            const DAMAGED: &str = "its zstd stream is damaged";
            let decoder = ruzstd::decoding::StreamingDecoder::new(payload).or(Err(DAMAGED))?;
            decoder.take(size + 1).read_to_end(&mut content).or(Err(DAMAGED))?;
        } else {
            content = lz4_flex::block::decompress(payload, size as usize)?;
        }
        if content.len() as u64 != size {
            return Err(format!("it does not have the {size} bytes that it claims").into());
        }
        Ok(content)
    }
}
