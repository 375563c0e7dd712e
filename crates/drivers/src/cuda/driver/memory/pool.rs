//! Pools of stream-ordered memory. A pool only keeps accounts: freed memory goes straight back to the device.

use std::sync::LazyLock;

use super::{check_location, check_plain_device_memory};
use crate::cuda::driver::prelude::*;

const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_NOW: u32 = 5;
const RESERVED_HIGH: u32 = 6;
const USED_NOW: u32 = 7;
const USED_HIGH: u32 = 8;

static POOLS: Table<kind::MemoryPool, Arc<Pool>> = Table::new();
static DEFAULT: LazyLock<Arc<Pool>> = LazyLock::new(|| Pool::create(0));
/// Null for the default one.
static CURRENT: Mutex<CUmemoryPool> = Mutex::new(CUmemoryPool::NULL);
/// What the allocation nodes of graphs draw on.
pub(super) static GRAPH_POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| Arc::new(Pool::new(CUmemoryPool::NULL, 0)));

pub(super) struct Pool {
    pub handle: CUmemoryPool,
    max_bytes: u64,
    accounts: Mutex<Accounts>,
}

#[derive(Default)]
struct Accounts {
    used: u64,
    used_high: u64,
    reserved: u64,
    reserved_high: u64,
    release_threshold: u64,
    /// The three ways in which a card may reuse memory early.
    reuse: [i32; 3],
}

impl Accounts {
    fn trim_to(&mut self, bytes: u64) {
        self.reserved = self.reserved.min(bytes).max(self.used);
    }
}

impl Pool {
    /// A maximum of zero is none.
    fn new(handle: CUmemoryPool, max_bytes: u64) -> Self {
        let max_bytes = if max_bytes == 0 { u64::MAX } else { max_bytes };
        Self { handle, max_bytes, accounts: Mutex::new(Accounts { reuse: [1; 3], ..Accounts::default() }) }
    }

    fn create(max_bytes: u64) -> Arc<Self> {
        let pool = Arc::new(Self::new(CUmemoryPool::fresh(), max_bytes));
        POOLS.insert_as(pool.handle, Arc::clone(&pool));
        pool
    }

    pub fn get(handle: CUmemoryPool) -> Result<Arc<Self>> {
        Ok(POOLS.get(handle).ok_or(CUresult::INVALID_VALUE)?)
    }

    pub fn current() -> Arc<Self> {
        POOLS.get(*CURRENT.lock()).unwrap_or_else(|| Arc::clone(&DEFAULT))
    }

    /// False if that would take it over its maximum.
    pub fn charge(&self, bytes: u64) -> bool {
        let accounts = &mut *self.accounts.lock();
        if bytes > self.max_bytes - accounts.used {
            return false;
        }
        accounts.used += bytes;
        for high in [&mut accounts.used_high, &mut accounts.reserved, &mut accounts.reserved_high] {
            *high = accounts.used.max(*high);
        }
        true
    }

    pub fn refund(&self, bytes: u64) {
        let accounts = &mut *self.accounts.lock();
        accounts.used -= bytes;
        accounts.trim_to(accounts.release_threshold);
    }

    fn read(&self, attribute: u32, value: &Untyped) -> Result {
        let accounts = self.accounts.lock();
        match attribute {
            1..=3 => value.typed().set(accounts.reuse[attribute as usize - 1]),
            RELEASE_THRESHOLD => value.typed().set(accounts.release_threshold),
            RESERVED_NOW => value.typed().set(accounts.reserved),
            RESERVED_HIGH => value.typed().set(accounts.reserved_high),
            USED_NOW => value.typed().set(accounts.used),
            USED_HIGH => value.typed().set(accounts.used_high),
            _ => return Err(CUresult::INVALID_VALUE.into()),
        }
        Ok(())
    }

    /// A high mark can only be set to zero, which starts it afresh.
    fn write(&self, attribute: u32, value: &Untyped) -> Result {
        let mut accounts = self.accounts.lock();
        match attribute {
            1..=3 => accounts.reuse[attribute as usize - 1] = value.typed().get(),
            RELEASE_THRESHOLD => accounts.release_threshold = value.typed().get(),
            RESERVED_HIGH if value.typed::<u64>().get() == 0 => accounts.reserved_high = accounts.reserved,
            USED_HIGH if value.typed::<u64>().get() == 0 => accounts.used_high = accounts.used,
            _ => return Err(CUresult::INVALID_VALUE.into()),
        }
        Ok(())
    }
}

fn make_current(pool: CUmemoryPool) -> Result {
    *CURRENT.lock() = Pool::get(pool)?.handle;
    Ok(())
}

/// The pool attribute that an attribute of graph memory stands for.
fn graph_attribute(device: CUdevice, attribute: u32) -> Result<u32> {
    check_device(device)?;
    Ok(*[USED_NOW, USED_HIGH, RESERVED_NOW, RESERVED_HIGH].get(attribute as usize).ok_or(CUresult::INVALID_VALUE)?)
}

fn access_from(location: CUmemLocation) -> Result<u32> {
    check_location(location)?;
    Ok(if location.kind == CU_MEM_LOCATION_TYPE_DEVICE { CU_MEM_ACCESS_READ_WRITE } else { 0 })
}

entry_points!(
    fn cuMemPoolCreate(pool: Out<CUmemoryPool>, properties: &CUmemPoolProps) {
        check_plain_device_memory(properties.allocation_type, properties.handle_types, properties.location)?;
        pool.set(Pool::create(properties.max_size as u64).handle);
        Ok(())
    }

    fn cuMemPoolDestroy(pool: CUmemoryPool) {
        CUresult::INVALID_VALUE.unless(pool != DEFAULT.handle && POOLS.remove(pool).is_some())
    }

    fn cuDeviceGetDefaultMemPool(pool: Out<CUmemoryPool>, device: CUdevice) {
        check_device(device).map(|()| pool.set(DEFAULT.handle))
    }

    fn cuDeviceGetMemPool(pool: Out<CUmemoryPool>, device: CUdevice) {
        check_device(device).map(|()| pool.set(Pool::current().handle))
    }

    fn cuDeviceSetMemPool(device: CUdevice, pool: CUmemoryPool) {
        check_device(device).and_then(|()| make_current(pool))
    }

    fn cuMemGetDefaultMemPool(pool: Out<CUmemoryPool>, location: &CUmemLocation, allocation_type: u32) {
        check_plain_device_memory(allocation_type, 0, *location).map(|()| pool.set(DEFAULT.handle))
    }

    fn cuMemGetMemPool(pool: Out<CUmemoryPool>, location: &CUmemLocation, allocation_type: u32) {
        check_plain_device_memory(allocation_type, 0, *location).map(|()| pool.set(Pool::current().handle))
    }

    fn cuMemSetMemPool(location: &CUmemLocation, allocation_type: u32, pool: CUmemoryPool) {
        check_plain_device_memory(allocation_type, 0, *location).and_then(|()| make_current(pool))
    }

    fn cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: u32, value: Untyped) {
        Pool::get(pool)?.read(attribute, &value)
    }

    fn cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: u32, value: Untyped) {
        Pool::get(pool)?.write(attribute, &value)
    }

    fn cuMemPoolTrimTo(pool: CUmemoryPool, bytes: usize) {
        Pool::get(pool).map(|pool| pool.accounts.lock().trim_to(bytes as u64))
    }

    fn cuMemPoolGetAccess(flags: Out<u32>, pool: CUmemoryPool, location: &CUmemLocation) {
        Pool::get(pool).and(access_from(*location)).map(|access| flags.set(access))
    }

    /// With no other device, nothing can be changed.
    fn cuMemPoolSetAccess(pool: CUmemoryPool, wishes: List<CUmemAccessDesc>, count: usize) {
        Pool::get(pool)?;
        let is_so = |wish: &CUmemAccessDesc| CUresult::INVALID_VALUE.unless(access_from(wish.location)? == wish.flags);
        wishes.items(count)?.iter().try_for_each(is_so)
    }

    fn cuDeviceGetGraphMemAttribute(device: CUdevice, attribute: u32, value: Untyped) {
        GRAPH_POOL.read(graph_attribute(device, attribute)?, &value)
    }

    fn cuDeviceSetGraphMemAttribute(device: CUdevice, attribute: u32, value: Untyped) {
        GRAPH_POOL.write(graph_attribute(device, attribute)?, &value)
    }

    fn cuDeviceGraphMemTrim(device: CUdevice) {
        check_device(device).map(|()| GRAPH_POOL.accounts.lock().trim_to(0))
    }
);
