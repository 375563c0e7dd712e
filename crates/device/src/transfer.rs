//! Copies of boxes of bytes, between any two kinds of memory.

use warploom_engine::memory::{Memory, MemoryError};

use crate::{Device, Error, Result};

/// Where the rows of a box lie.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub address: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Layout {
    /// For a single row.
    pub fn flat(address: u64) -> Self {
        Self { address, row_pitch: 0, slice_pitch: 0 }
    }

    /// From the first byte of a box to the end of its last; `u64::MAX` if that overflows.
    pub fn span(&self, [width, height, depth]: [u64; 3]) -> u64 {
        if [width, height, depth].contains(&0) {
            return 0;
        }
        let slices = (depth - 1).saturating_mul(self.slice_pitch);
        slices.saturating_add((height - 1).saturating_mul(self.row_pitch)).saturating_add(width)
    }

    /// Whether a box has no gaps.
    pub fn is_dense(&self, [width, height, depth]: [u64; 3]) -> bool {
        (height <= 1 || self.row_pitch == width) && (depth <= 1 || Some(self.slice_pitch) == width.checked_mul(height))
    }

    pub(crate) fn row_offsets(self, [_, height, depth]: [u64; 3]) -> impl Iterator<Item = u64> {
        (0..depth).flat_map(move |z| (0..height).map(move |y| z * self.slice_pitch + y * self.row_pitch))
    }
}

/// One side of a copy.
pub struct Region {
    layout: Layout,
    place: Place,
}

enum Place {
    Allocated,
    Pageable,
    Staged(Vec<u8>),
}

impl Region {
    /// In any of the device's allocations, also those on the host.
    pub fn allocated(layout: Layout) -> Self {
        Self { layout, place: Place::Allocated }
    }

    /// In the program's own memory, of which the device knows nothing.
    ///
    /// # Safety
    /// Whenever a copy with this region runs, its box must be readable, and writable if it is the target.
    pub unsafe fn pageable(layout: Layout) -> Self {
        Self { layout, place: Place::Pageable }
    }

    pub fn is_pageable(&self) -> bool {
        matches!(self.place, Place::Pageable)
    }

    pub(crate) fn address(&self) -> Option<u64> {
        matches!(self.place, Place::Allocated).then_some(self.layout.address)
    }

    /// Whether the program can read and write it directly.
    pub fn is_on_host(&self, device: &Device) -> bool {
        device.memory().find(self.layout.address).is_none_or(|allocation| allocation.kind.is_on_host())
    }

    fn pointer(&self, memory: &Memory, extent: [u64; 3], write: bool) -> Result<*mut u8, MemoryError> {
        match &self.place {
            Place::Allocated => memory.translate(self.layout.address, self.layout.span(extent), write),
            Place::Pageable => Ok(self.layout.address as *mut u8),
            Place::Staged(bytes) => Ok(bytes.as_ptr().cast_mut()),
        }
    }
}

pub struct Transfer {
    target: Region,
    source: Region,
    /// Bytes in a row, rows in a slice, and slices.
    extent: [u64; 3],
    pub(crate) is_incidental: bool,
}

impl Transfer {
    /// Refuses a box that leaves its allocation.
    pub fn new(device: &Device, target: Region, source: Region, extent: [u64; 3]) -> Result<Self> {
        for (region, write, role) in [(&target, true, "target"), (&source, false, "source")] {
            if matches!(region.place, Place::Allocated) && !extent.contains(&0) {
                let checked = device.check_range(region.layout.address, region.layout.span(extent), write);
                checked.map_err(|error| Error::Invalid(format!("the {role} of a copy is wrong: {error}")))?;
            }
        }
        Ok(Self { target, source, extent, is_incidental: false })
    }

    /// For a copy to the host of bytes that the program may never read, so that a checker passes over it.
    pub fn incidental(self) -> Self {
        Self { is_incidental: true, ..self }
    }

    /// A copy of bytes that it owns.
    pub fn of_bytes(device: &Device, target: u64, bytes: Vec<u8>) -> Result<Self> {
        let extent = [bytes.len() as u64, 1, 1];
        let source = Region { layout: Layout::flat(0), place: Place::Staged(bytes) };
        Self::new(device, Region::allocated(Layout::flat(target)), source, extent)
    }

    pub fn target(&self) -> &Region {
        &self.target
    }

    pub fn source(&self) -> &Region {
        &self.source
    }

    pub fn bytes(&self) -> u64 {
        self.extent.into_iter().fold(1, u64::saturating_mul)
    }

    /// The same copy, from a snapshot of its source.
    pub(crate) fn staged(self, device: &Device) -> Result<Self> {
        let Self { target, source, extent: extent @ [width, height, _], is_incidental } = self;
        let mut bytes = vec![0; extent.iter().product::<u64>() as usize];
        let layout = Layout { address: bytes.as_mut_ptr() as u64, row_pitch: width, slice_pitch: width * height };
        Self { target: Region { layout, place: Place::Pageable }, source, extent, is_incidental }
            .perform(device.memory())?;
        Ok(Self { target, source: Region { layout, place: Place::Staged(bytes) }, extent, is_incidental })
    }

    /// The bytes in a row, and each row's offset in the source and in the target. Rows without gaps are one.
    fn offsets(&self) -> (u64, impl Iterator<Item = (u64, u64)>) {
        let (to, from) = (self.target.layout, self.source.layout);
        let is_one = (to.is_dense(self.extent) && from.is_dense(self.extent)) || self.bytes() == 0;
        let extent = if is_one { [self.bytes(), self.bytes().min(1), 1] } else { self.extent };
        (extent[0], from.row_offsets(extent).zip(to.row_offsets(extent)))
    }

    /// The same with addresses, on the sides that the device has.
    pub(crate) fn rows(&self) -> (u64, impl Iterator<Item = [Option<u64>; 2]>) {
        let ((bytes, offsets), source, target) = (self.offsets(), self.source.address(), self.target.address());
        (bytes, offsets.map(move |(from, to)| [source.map(|start| start + from), target.map(|start| start + to)]))
    }

    pub(crate) fn perform(&self, memory: &Memory) -> Result<(), MemoryError> {
        if self.bytes() == 0 {
            return Ok(());
        }
        let target = self.target.pointer(memory, self.extent, true)?;
        let source = self.source.pointer(memory, self.extent, false)?;
        let (bytes, offsets) = self.offsets();
        for (from, to) in offsets {
            // SAFETY: each row lies in its box, for which `translate` or the maker of the region vouches.
            unsafe { std::ptr::copy(source.add(from as usize), target.add(to as usize), bytes as usize) };
        }
        Ok(())
    }
}
