//! The heap behind `malloc` in kernels.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::ranges::Ranges;
use super::{Kind, Memory};

const ALIGNMENT: u64 = 16;

/// Its memory is allocated on first use.
#[derive(Default)]
pub(crate) struct Heap(Mutex<Option<Blocks>>);

struct Blocks {
    start: u64,
    free: Ranges,
    sizes: FxHashMap<u64, u64>,
}

impl Heap {
    pub fn allocate(&self, memory: &Memory, capacity: u64, size: u64, align: u64) -> Option<u64> {
        if !align.is_power_of_two() || align > capacity {
            return None;
        }
        let mut blocks = self.0.lock();
        if blocks.is_none() {
            let start = memory.allocate(capacity, Kind::Device).ok()?;
            *blocks = Some(Blocks { start, free: Ranges::new(start..start + capacity), sizes: FxHashMap::default() });
        }
        let (blocks, size) = (blocks.as_mut()?, size.max(1).checked_next_multiple_of(ALIGNMENT)?);
        let address = blocks.free.take(size, align.max(ALIGNMENT))?;
        blocks.sizes.insert(address, size);
        Some(address)
    }

    pub fn exists(&self) -> bool {
        self.0.lock().is_some()
    }

    pub fn discard(&self, memory: &Memory) {
        if let Some(blocks) = self.0.lock().take() {
            memory.free(blocks.start).expect("the heap owns its memory");
        }
    }

    /// Says whether the address was allocated.
    pub fn free(&self, address: u64) -> bool {
        let mut blocks = self.0.lock();
        let Some(Blocks { free, sizes, .. }) = blocks.as_mut() else { return false };
        sizes.remove(&address).inspect(|size| free.give_back(address..address + size)).is_some()
    }
}
