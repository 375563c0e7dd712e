//! Handles, and the objects behind them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::vk;
use parking_lot::Mutex;

use super::error::{Error, Result, invalid};
use crate::ffi::{Handle, Out, Table};

/// What the loader expects in a new dispatchable object, and then replaces with its own table.
const LOADER_MAGIC: usize = 0x01CD_C0DE;
/// A dispatchable handle is given out again only when this many others have been destroyed since.
const QUARANTINE: usize = 4096;

/// The loader reads through a dispatchable handle even when it is stale, so their words are never freed.
static SPARE_WORDS: Mutex<VecDeque<&AtomicUsize>> = Mutex::new(VecDeque::new());

/// A type of handle.
pub trait Kind: vk::Handle + Copy + Default + 'static {
    type Object: Send + Sync;
    const NAME: &str;

    fn table() -> &'static Table<Self, Arc<Self::Object>>;

    fn create(object: impl Into<Arc<Self::Object>>) -> Self {
        let key = if is_dispatchable::<Self>() { Handle::from_bits(word_for_loader()) } else { Handle::fresh() };
        Self::table().insert_as(key, object.into());
        Self::from_raw(key.bits() as u64)
    }

    fn get(self) -> Result<Arc<Self::Object>> {
        Self::table().get(key(self)).ok_or_else(|| stale(self))
    }

    /// For a handle that may be null.
    fn get_if_any(self) -> Result<Option<Arc<Self::Object>>> {
        (!self.is_null()).then(|| self.get()).transpose()
    }

    /// A null handle is no mistake.
    fn destroy(self) -> Result {
        if self.is_null() {
            return Ok(());
        }
        Self::table().remove(key(self)).ok_or_else(|| stale(self))?;
        if is_dispatchable::<Self>() {
            // SAFETY: it was in the table, so `word_for_loader` made it.
            SPARE_WORDS.lock().push_back(unsafe { &*(self.as_raw() as *const AtomicUsize) });
        }
        Ok(())
    }
}

/// Says which object a type of handle stands for.
macro_rules! object {
    ($handle:ident => $object:ty) => {
        passed_by_value!(ash::vk::$handle);

        impl $crate::vulkan::boundary::object::Kind for ash::vk::$handle {
            type Object = $object;
            const NAME: &str = concat!("Vk", stringify!($handle));

            fn table() -> &'static $crate::ffi::Table<Self, std::sync::Arc<$object>> {
                static TABLE: $crate::ffi::Table<ash::vk::$handle, std::sync::Arc<$object>> = $crate::ffi::Table::new();
                &TABLE
            }
        }
    };
}

/// Where a command puts a new handle.
pub trait Create<K: Kind> {
    fn create(&self, object: K::Object) -> Result;
}

impl<K: Kind> Create<K> for Out<K> {
    fn create(&self, object: K::Object) -> Result {
        self.set(K::create(object));
        Ok(())
    }
}

fn key<K: Kind>(handle: K) -> Handle<K> {
    Handle::from_bits(handle.as_raw() as usize)
}

fn stale<K: Kind>(handle: K) -> Error {
    match handle.as_raw() {
        0 => invalid(format!("a {} is null", K::NAME)),
        bits => invalid(format!("{bits:#x} is not a {}, or was destroyed", K::NAME)),
    }
}

fn is_dispatchable<K: Kind>() -> bool {
    use vk::ObjectType as Type;
    matches!(K::TYPE, Type::INSTANCE | Type::PHYSICAL_DEVICE | Type::DEVICE | Type::QUEUE | Type::COMMAND_BUFFER)
}

fn word_for_loader() -> usize {
    let mut spare = SPARE_WORDS.lock();
    let reused = (spare.len() > QUARANTINE).then(|| spare.pop_front()).flatten();
    let word = reused.unwrap_or_else(|| Box::leak(Box::default()));
    word.store(LOADER_MAGIC, Ordering::Relaxed);
    word.as_ptr() as usize
}
