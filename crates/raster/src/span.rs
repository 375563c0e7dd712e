//! A range of device memory that is looked up once, and then reached with a comparison.

use warploom_engine::memory::Memory;
use warploom_engine::{Fault, FaultKind};

/// Its holder keeps the machine alive. Device memory stays the host's when it is freed, and memory of the host is only
/// freed when the device is idle.
#[derive(Clone, Copy)]
pub struct Span {
    pub address: u64,
    host: *mut u8,
    bytes: usize,
}

// SAFETY: it points to the guest's memory, which any thread may use and to which no reference is made.
unsafe impl Send for Span {}
// SAFETY: as above.
unsafe impl Sync for Span {}

impl Span {
    /// `what` names it in a fault.
    pub fn new(memory: &Memory, address: u64, bytes: u64, is_written: bool, what: &str) -> Result<Self, Fault> {
        let host = if bytes == 0 { Ok(std::ptr::null_mut()) } else { memory.translate(address, bytes, is_written) };
        let host = host.map_err(|error| Fault {
            kind: FaultKind::IllegalAddress,
            message: format!("the memory of {what} is gone: {error}"),
        })?;
        Ok(Self { address, host, bytes: bytes as usize })
    }

    #[inline(always)]
    fn place(&self, offset: usize, bytes: usize) -> Option<*mut u8> {
        (offset.checked_add(bytes)? <= self.bytes).then(|| self.host.wrapping_add(offset))
    }

    #[inline(always)]
    pub fn get<T: bytemuck::Pod>(&self, offset: usize) -> Option<T> {
        // SAFETY: the place is within the span, and any bits are a `T`.
        self.place(offset, size_of::<T>()).map(|place| unsafe { place.cast::<T>().read_unaligned() })
    }

    /// Does nothing outside the span.
    #[inline(always)]
    pub fn set<T: bytemuck::Pod>(&self, offset: usize, value: T) {
        if let Some(place) = self.place(offset, size_of::<T>()) {
            // SAFETY: the place is within the span.
            unsafe { place.cast::<T>().write_unaligned(value) }
        }
    }

    /// A little-endian number of up to 16 bytes.
    #[inline(always)]
    pub fn get_bits(&self, offset: usize, bytes: usize) -> Option<u128> {
        match bytes {
            1 => self.get::<u8>(offset).map(u128::from),
            2 => self.get::<u16>(offset).map(u128::from),
            4 => self.get::<u32>(offset).map(u128::from),
            8 => self.get::<u64>(offset).map(u128::from),
            12 => self.get::<[u32; 3]>(offset).map(|[x, y, z]| bytemuck::cast([x, y, z, 0])),
            16 => self.get(offset),
            _ => {
                (0..bytes).rev().try_fold(0, |bits, byte| Some(bits << 8 | u128::from(self.get::<u8>(offset + byte)?)))
            }
        }
    }

    #[inline(always)]
    pub fn set_bits(&self, offset: usize, bytes: usize, bits: u128) {
        match bytes {
            1 => self.set(offset, bits as u8),
            2 => self.set(offset, bits as u16),
            4 => self.set(offset, bits as u32),
            8 => self.set(offset, bits as u64),
            16 => self.set(offset, bits),
            _ => (0..bytes).for_each(|byte| self.set(offset + byte, (bits >> (8 * byte)) as u8)),
        }
    }

    /// Does nothing unless all of them fit.
    pub fn set_bytes(&self, offset: usize, bytes: &[u8]) {
        if let Some(place) = self.place(offset, bytes.len()) {
            // SAFETY: the place is within the span.
            unsafe { place.copy_from(bytes.as_ptr(), bytes.len()) }
        }
    }
}
