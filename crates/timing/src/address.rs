//! The addresses by which caches and DRAM know things. Unlike the host's, they are the same in every run.

use std::ops::Range;

use warploom_engine::memory::{Kind, Memory};

pub(crate) const LINE_BYTES: u64 = 128;
pub const SECTOR_BYTES: u64 = 32;

/// A bit for each of a line's four sectors.
pub(crate) type Sectors = u8;
pub(crate) const ALL_SECTORS: Sectors = 15;

/// As `count_ones`, which is slow unless the host is known to have it.
#[inline]
pub(crate) fn sector_count(sectors: Sectors) -> u32 {
    (0x4332_3221_3221_2110u64 >> (sectors % 16 * 4)) as u32 % 16
}

/// Widens a set of sectors to whole pieces of 32, 64 or 128 bytes.
#[inline]
pub(crate) fn widen(sectors: Sectors, piece_bytes: u32) -> Sectors {
    match piece_bytes {
        ..=32 => sectors,
        33..=64 => sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1,
        _ if sectors == 0 => 0,
        _ => ALL_SECTORS,
    }
}

const REGION_SHIFT: u32 = 52;
/// Within a region, each allocation, kernel or warp has 2^36 bytes.
const PIECE_SHIFT: u32 = 36;
const HOST_PAGE: u64 = 4096;

#[derive(Clone, Copy)]
pub(crate) enum Region {
    Device,
    /// Taken to have moved to the device before it is used.
    Managed,
    /// Reached over PCIe.
    Host,
    Local,
    /// What calls and `alloca` add to the local memory that a kernel is known to need.
    Stack,
    Code,
    Parameters,
    Constants,
    /// Images, as draws use them. It is the last.
    Tiles,
}

impl Region {
    pub fn piece(self, number: u64) -> u64 {
        ((self as u64) << REGION_SHIFT) + (number << PIECE_SHIFT) % (1 << REGION_SHIFT)
    }

    pub fn holds_line(self, line: u64) -> bool {
        (line * LINE_BYTES) >> REGION_SHIFT == self as u64
    }
}

/// Translates global addresses, and remembers the last range in which it did.
#[derive(Default)]
pub(crate) struct Translator {
    range: Range<u64>,
    /// Of the range's start.
    logical: u64,
}

impl Translator {
    #[inline]
    pub fn logical(&mut self, memory: &Memory, address: u64) -> u64 {
        if !self.range.contains(&address) {
            *self = Self::around(memory, address);
        }
        self.logical + (address - self.range.start)
    }

    #[cold]
    fn around(memory: &Memory, address: u64) -> Self {
        let page = |address: u64| address - address % HOST_PAGE;
        if memory.is_device_address(address) {
            return Self { range: memory.device_addresses(), logical: Region::Device.piece(0) };
        }
        // An address that is passed here is the start of a line, which may lie just ahead of its allocation.
        match memory.find_with_serial(address).or_else(|| memory.find_with_serial(address | (LINE_BYTES - 1))) {
            Some((found, serial)) => {
                let region = if found.kind == Kind::Managed { Region::Managed } else { Region::Host };
                Self { range: page(found.address)..found.address + found.size, logical: region.piece(serial) }
            }
            None => Self { range: page(address)..page(address), logical: Region::Host.piece(0) },
        }
    }
}
