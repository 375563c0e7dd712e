//! Global memory: everything that all threads of a device can address.

mod arena;
mod fill;
mod heap;
mod mapping;
mod ranges;
mod spacing;
mod window;

pub(crate) use heap::Heap;
pub(crate) use window::Window;

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::{MmapOptions, MmapRaw};
use parking_lot::{Mutex, RwLock};

use arena::{Arena, PAGE};
pub use mapping::Physical;
use ranges::Ranges;
pub use spacing::HOST_MARGIN;
use spacing::Spacing;

/// The arena starts with the constant variables of all modules, so that a constant address fits 32 bits.
pub(crate) const CONSTANT_BANK_BYTES: u64 = 1 << 30;
/// Every allocation is aligned to this.
pub const ALIGNMENT: u64 = 512;
const HOST_PAGE: u64 = 4096;
const REMEMBERED_FREES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum MemoryError {
    #[error("cannot allocate {size} bytes: {free} bytes of device memory are free")]
    OutOfMemory { size: u64, free: u64 },
    #[error("the host refused {size} bytes of address space ({source}); see `ulimit -v` and vm.overcommit_memory")]
    Host { size: u64, source: io::Error },
    #[error("{address:#x} is not the start of an allocation")]
    NotAllocated { address: u64 },
    #[error("{size} bytes at {address:#x} overlap memory that the device already has")]
    Overlap { address: u64, size: u64 },
    #[error("{size} bytes at {address:#x} are not all in memory that the device can reach")]
    Unmapped { address: u64, size: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The host cannot dereference it.
    Device,
    /// As `Device`, in the constant bank.
    Constant,
    /// As `Device`: addresses at which the program maps [`Physical`] memory.
    Reserved,
    /// Host memory with the same address on the device. It does not count against the device's capacity.
    Pinned,
    /// As `Pinned`.
    Managed,
    /// As `Pinned`, and owned by the program.
    Registered { writable: bool },
}

impl Kind {
    /// Whether the host can dereference it.
    pub fn is_on_host(self) -> bool {
        !matches!(self, Kind::Device | Kind::Constant | Kind::Reserved)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub address: u64,
    pub size: u64,
    pub kind: Kind,
}

impl Allocation {
    fn in_arena(&self) -> bool {
        !self.kind.is_on_host()
    }

    /// A program may give memory back to the system while it is registered. A card would keep the pages; we cannot.
    fn is_on_host_still(&self) -> bool {
        let Kind::Registered { .. } = self.kind else { return !self.in_arena() };
        // SAFETY: neither call changes anything; the second fails if a page is not mapped.
        unsafe {
            let start = self.address & !(libc::sysconf(libc::_SC_PAGESIZE) as u64 - 1);
            libc::msync(start as _, (self.reachable_end() - start) as usize, libc::MS_ASYNC) == 0
        }
    }

    /// The end of what the device can reach through it.
    pub(crate) fn reachable_end(&self) -> u64 {
        match self.kind {
            Kind::Registered { .. } | Kind::Reserved => self.address + self.size,
            Kind::Pinned | Kind::Managed => self.address + self.size.max(1).next_multiple_of(HOST_PAGE),
            Kind::Device | Kind::Constant => self.address + self.size.max(1).next_multiple_of(ALIGNMENT),
        }
    }
}

#[derive(Default)]
struct Backing {
    serial: u64,
    card: u32,
    /// What a host allocation owns.
    _pages: Option<MmapRaw>,
}

struct FreeSpace {
    device: Ranges,
    constant: Ranges,
    /// For each card.
    bytes: Vec<u64>,
    spacing: Option<Spacing>,
}

impl FreeSpace {
    fn take(&mut self, kind: Kind, size: u64, align: u64) -> Option<u64> {
        let ranges = if kind == Kind::Constant { &mut self.constant } else { &mut self.device };
        let apart = self.spacing.as_mut().and_then(|spacing| spacing.take(ranges, kind, size, align));
        apart.or_else(|| ranges.take(size, align))
    }

    fn ranges(&mut self, kind: Kind) -> &mut Ranges {
        if kind == Kind::Constant { &mut self.constant } else { &mut self.device }
    }
}

/// Untouched allocations cost the host nothing.
pub struct Memory {
    pub(crate) arena: Arena,
    free: Mutex<FreeSpace>,
    /// By address.
    allocations: RwLock<BTreeMap<u64, (Allocation, Backing)>>,
    /// The latest to be freed, oldest first, to explain faults with.
    freed: Mutex<VecDeque<Allocation>>,
    serials: AtomicU64,
}

impl Memory {
    pub fn new(capacity: u64, spaced: bool) -> Result<Self, MemoryError> {
        Self::of_cards(1, capacity, spaced)
    }

    /// Several cards have one range of addresses, and a capacity each.
    pub fn of_cards(cards: u32, each: u64, spaced: bool) -> Result<Self, MemoryError> {
        let capacity = each * u64::from(cards);
        // Half as much again, so that fragmentation seldom refuses what the capacity allows.
        let size = CONSTANT_BANK_BYTES + capacity + capacity / 2 + PAGE + if spaced { spacing::ROOM } else { 0 };
        let arena = Arena::new(size).map_err(|source| MemoryError::Host { size, source })?;
        if spaced {
            arena.avoid_huge_pages();
        }
        let bank_end = arena.base + CONSTANT_BANK_BYTES;
        // The bank's first page stays unmapped, so that a null constant address faults.
        let constant = Ranges::new(arena.base + PAGE..bank_end - PAGE);
        let free = FreeSpace {
            device: Ranges::new(bank_end..arena.base + arena.size),
            constant,
            bytes: vec![each; cards as usize],
            spacing: spaced.then(Spacing::default),
        };
        Ok(Self {
            arena,
            free: Mutex::new(free),
            allocations: RwLock::default(),
            freed: Mutex::default(),
            serials: AtomicU64::new(0),
        })
    }

    fn is_spaced(&self) -> bool {
        self.free.lock().spacing.is_some()
    }

    pub fn free_bytes(&self) -> u64 {
        self.free_bytes_of(0)
    }

    pub fn free_bytes_of(&self, card: u32) -> u64 {
        self.free.lock().bytes[card as usize]
    }

    /// The one that the allocation which starts there was made for. Modules' variables and the heap count as the first's.
    pub fn card_of(&self, start: u64) -> u32 {
        self.allocations.read().get(&start).map_or(0, |(_, backing)| backing.card)
    }

    /// Allocates any kind but `Registered` and `Reserved`. Device memory may hold what an earlier allocation left.
    pub fn allocate(&self, size: u64, kind: Kind) -> Result<u64, MemoryError> {
        self.allocate_on(0, size, kind)
    }

    pub fn allocate_on(&self, card: u32, size: u64, kind: Kind) -> Result<u64, MemoryError> {
        self.allocate_aligned(card, size, ALIGNMENT, kind)
    }

    /// For a module's variable.
    pub(crate) fn allocate_zeroed(&self, size: u64, align: u64, kind: Kind) -> Result<u64, MemoryError> {
        let address = self.allocate_aligned(0, size, align, kind)?;
        // Whole pages are fresh from the host, and stay untouched. Only the two ends can have been used before.
        let head = size.min(PAGE);
        let tail = (size - head).min(PAGE);
        for (start, length) in [(address, head), (address + size - tail, tail)] {
            if let Some(host) = self.arena.translate(start, length) {
                // SAFETY: the range is part of the new allocation.
                unsafe { host.write_bytes(0, length as usize) };
            }
        }
        Ok(address)
    }

    fn allocate_aligned(&self, card: u32, size: u64, align: u64, kind: Kind) -> Result<u64, MemoryError> {
        let mut allocation = Allocation { address: 0, size, kind };
        let mut mapping = None;
        if allocation.in_arena() {
            let mut free = self.free.lock();
            let refusal = MemoryError::OutOfMemory { size, free: free.bytes[card as usize] };
            let align = align.max(if size >= PAGE { PAGE } else { ALIGNMENT });
            let padded =
                size.max(1).checked_next_multiple_of(ALIGNMENT).filter(|&padded| padded <= free.bytes[card as usize]);
            let taken = padded.and_then(|padded| Some((padded, free.take(kind, padded, align)?)));
            let (padded, address) = taken.ok_or(refusal)?;
            free.bytes[card as usize] -= padded;
            allocation.address = address;
            self.arena.map(address..address + padded);
        } else {
            let margin = if self.is_spaced() { spacing::HOST_MARGIN } else { 0 };
            let pages =
                MmapOptions::new().len(size.max(1).saturating_add(2 * margin) as usize).no_reserve_swap().map_anon();
            let pages = pages.map_err(|source| MemoryError::Host { size, source })?;
            allocation.address = mapping.insert(MmapRaw::from(pages)).as_ptr() as u64 + margin;
        }
        self.allocations
            .write()
            .insert(allocation.address, (allocation, Backing { serial: self.next_serial(), card, _pages: mapping }));
        Ok(allocation.address)
    }

    fn next_serial(&self) -> u64 {
        self.serials.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Lets kernels reach the program's own memory, until [`Memory::free`].
    ///
    /// # Safety
    /// The range must stay readable, and writable if so declared, until it is freed.
    pub unsafe fn register(&self, address: u64, size: u64, writable: bool) -> Result<(), MemoryError> {
        let end = address.checked_add(size).ok_or(MemoryError::Unmapped { address, size })?;
        let mut allocations = self.allocations.write();
        let before = allocations.range(..end).next_back();
        let in_arena = address < self.arena.base + self.arena.size && self.arena.base < end;
        if in_arena || before.is_some_and(|(_, (other, _))| other.reachable_end() > address) {
            return Err(MemoryError::Overlap { address, size });
        }
        let allocation = Allocation { address, size, kind: Kind::Registered { writable } };
        allocations.insert(address, (allocation, Backing { serial: self.next_serial(), card: 0, _pages: None }));
        Ok(())
    }

    /// Frees the allocation that starts at `address`. Device memory may be freed at any time; host memory is unmapped,
    /// so the caller must first wait for the launches and copies that could reach it.
    pub fn free(&self, address: u64) -> Result<Allocation, MemoryError> {
        let (allocation, backing) =
            self.allocations.write().remove(&address).ok_or(MemoryError::NotAllocated { address })?;
        if allocation.in_arena() {
            let range = address..allocation.reachable_end();
            let mut free = self.free.lock();
            self.arena.unmap(range.clone());
            free.bytes[backing.card as usize] += range.end - range.start;
            free.spacing.iter_mut().for_each(Spacing::note_free);
            free.ranges(allocation.kind).give_back(range);
        }
        let mut freed = self.freed.lock();
        if freed.len() == REMEMBERED_FREES {
            freed.pop_front();
        }
        freed.push_back(allocation);
        Ok(allocation)
    }

    /// The allocation that holds `address`, its padding included.
    pub fn find(&self, address: u64) -> Option<Allocation> {
        Some(self.find_with_serial(address)?.0)
    }

    /// Also gives a number that counts allocations. Unlike a host address, it is the same in every run.
    pub fn find_with_serial(&self, address: u64) -> Option<(Allocation, u64)> {
        let allocations = self.allocations.read();
        let (_, (allocation, backing)) = allocations.range(..=address).next_back()?;
        (address < allocation.reachable_end()).then_some((*allocation, backing.serial))
    }

    /// Whether an address lies in the device's own range, allocated or not.
    pub fn is_device_address(&self, address: u64) -> bool {
        self.device_addresses().contains(&address)
    }

    /// The address that is 0 in constant space, which reaches 4 GiB from there.
    pub fn constant_base(&self) -> u64 {
        self.arena.base
    }

    pub fn device_addresses(&self) -> Range<u64> {
        self.arena.base..self.arena.base + self.arena.size
    }

    /// Of all that is allocated on the host.
    pub fn host_bytes(&self) -> u64 {
        self.allocations.read().values().filter(|(it, _)| it.kind.is_on_host()).map(|(it, _)| it.size).sum()
    }

    /// Whether the host and kernels have any memory in common.
    pub fn has_host_memory(&self) -> bool {
        self.allocations.read().values().any(|(allocation, _)| allocation.kind.is_on_host())
    }

    /// The host's pointer to a range that a kernel could access. Like a GPU, this checks pages and not allocations.
    #[inline]
    pub fn translate(&self, address: u64, size: u64, write: bool) -> Result<*mut u8, MemoryError> {
        let on_host = || {
            let allocation = self.find(address).filter(Allocation::is_on_host_still)?;
            let allowed = !write || allocation.kind != Kind::Registered { writable: false };
            (allowed && size <= allocation.reachable_end() - address).then_some(address as *mut u8)
        };
        self.arena.translate(address, size).or_else(on_host).ok_or(MemoryError::Unmapped { address, size })
    }

    pub fn read(&self, address: u64, into: &mut [u8]) -> Result<(), MemoryError> {
        let source = self.translate(address, into.len() as u64, false)?;
        // SAFETY: `translate` vouches for the source range.
        unsafe { std::ptr::copy(source, into.as_mut_ptr(), into.len()) };
        Ok(())
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        let target = self.translate(address, bytes.len() as u64, true)?;
        // SAFETY: `translate` vouches for the target range.
        unsafe { std::ptr::copy(bytes.as_ptr(), target, bytes.len()) };
        Ok(())
    }
}
