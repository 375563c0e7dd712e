//! Handles are numbers that are looked up, so a stale or made-up one gives an error and never a crash.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// What C sees as an opaque pointer to a `Kind`.
#[repr(transparent)]
pub struct Handle<Kind>(usize, PhantomData<fn() -> Kind>);

impl<Kind> Handle<Kind> {
    pub const NULL: Self = Self::from_bits(0);

    /// A handle that has never been used, for any kind.
    pub fn fresh() -> Self {
        // They look like aligned pointers, because programs keep flags in the low bits of those.
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000_0000_0000);
        Self::from_bits(NEXT.fetch_add(16, Ordering::Relaxed))
    }

    pub const fn from_bits(bits: usize) -> Self {
        Self(bits, PhantomData)
    }

    pub const fn bits(self) -> usize {
        self.0
    }

    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// The same number as another kind of handle, where the API lets one stand for the other.
    pub const fn cast<Other>(self) -> Handle<Other> {
        Handle::from_bits(self.0)
    }
}

impl<Kind> Clone for Handle<Kind> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Kind> Copy for Handle<Kind> {}

impl<Kind> Default for Handle<Kind> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<Kind> PartialEq for Handle<Kind> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<Kind> Eq for Handle<Kind> {}

/// Later handles are greater.
impl<Kind> Ord for Handle<Kind> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<Kind> PartialOrd for Handle<Kind> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<Kind> Hash for Handle<Kind> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<Kind> fmt::Debug for Handle<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// The live objects of one kind.
pub struct Table<Kind, T>(RwLock<FxHashMap<Handle<Kind>, T>>);

impl<Kind, T: Clone> Table<Kind, T> {
    pub const fn new() -> Self {
        Self(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn insert(&self, object: T) -> Handle<Kind> {
        let handle = Handle::fresh();
        self.insert_as(handle, object);
        handle
    }

    /// For an object that knows its own handle.
    pub fn insert_as(&self, handle: Handle<Kind>, object: T) {
        self.0.write().insert(handle, object);
    }

    pub fn get(&self, handle: Handle<Kind>) -> Option<T> {
        self.0.read().get(&handle).cloned()
    }

    pub fn is_empty(&self) -> bool {
        self.0.read().is_empty()
    }

    pub fn remove(&self, handle: Handle<Kind>) -> Option<T> {
        self.0.write().remove(&handle)
    }

    /// Returns the objects, so that they are dropped with the table unlocked.
    pub fn remove_where(&self, doomed: impl Fn(&T) -> bool) -> Vec<T> {
        self.0.write().extract_if(|_, object| doomed(object)).map(|(_, object)| object).collect()
    }
}

impl<Kind, T: Clone> Default for Table<Kind, T> {
    fn default() -> Self {
        Self::new()
    }
}
