//! What a running kernel asks of global memory.

use super::{Allocation, Kind, Memory};

/// A window starts at a multiple of this, both as an address and on the host, so an offset tells the alignment.
const ALIGNMENT: u64 = 32;

/// A range of addresses, and the host memory behind it.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub start: u64,
    pub size: u64,
    pub host: *mut u8,
}

impl Window {
    pub const EMPTY: Self = Self { start: 0, size: 0, host: std::ptr::null_mut() };

    #[inline(always)]
    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.start) < self.size
    }

    #[inline(always)]
    pub fn translate(&self, address: u64, size: u64) -> Option<*mut u8> {
        let offset = address.wrapping_sub(self.start);
        (offset <= self.size.checked_sub(size)?).then(|| self.host.wrapping_add(offset as usize))
    }
}

impl Memory {
    /// A writable range around an address.
    pub(crate) fn window(&self, address: u64) -> Option<Window> {
        if let Some(range) = self.arena.mapped_around(address) {
            return Some(Window {
                start: range.start,
                size: range.end - range.start,
                host: self.arena.translate(range.start, 1)?,
            });
        }
        let allocation = self
            .find(address)
            .filter(|found| found.kind != Kind::Registered { writable: false } && found.is_on_host_still())?;
        let start = allocation.address.next_multiple_of(ALIGNMENT);
        Some(Window { start, size: allocation.reachable_end().checked_sub(start)?, host: start as *mut u8 })
    }

    /// Says what an address that a kernel cannot access probably is, as the end of a sentence.
    pub(crate) fn describe_unreachable(&self, address: u64) -> String {
        const NEAR: u64 = 1 << 36;
        let before = self.allocations.read().range(..=address).next_back().map(|(_, &(allocation, _))| allocation);
        let on_device = self.is_device_address(address);
        let holds = |found: &Allocation| (found.address..found.reachable_end()).contains(&address);
        if let Some(freed) =
            self.freed.lock().iter().copied().rfind(holds).filter(|_| !before.as_ref().is_some_and(holds))
        {
            return format!("which is in the {} bytes at {:#x} that were freed", freed.size, freed.address);
        }
        match before {
            _ if address < 1 << 16 => "which is a null pointer or close to one".into(),
            Some(found) if holds(&found) && !found.in_arena() && !found.is_on_host_still() => {
                "which the program freed while it was registered".into()
            }
            Some(found) if found.kind == (Kind::Registered { writable: false }) && holds(&found) => {
                "which was registered as read-only".into()
            }
            Some(found)
                if address - found.address < if on_device { NEAR } else { found.size + (1 << 20) }
                    && found.kind != Kind::Constant =>
            {
                let (offset, size) = (address - found.address, found.size);
                format!(
                    "which is not allocated: it is {offset} bytes from the start of the {size} bytes at {:#x}",
                    found.address
                )
            }
            _ if on_device => "which is not allocated, or was freed".into(),
            _ => "which is not device memory; it may be a host pointer".into(),
        }
    }
}
