//! Counted objects and their handles. The loader follows a handle to the dispatch table, so each is the address of a
//! cell that outlives its object. We only look handles up, so a stale or wrong one gives an error.

use std::any::Any;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Weak;

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::prelude::*;
use super::{callbacks, dispatch};

/// A handle is used again only after so many others have been given up.
const QUARANTINE: usize = 1 << 16;

static LIVE: RwLock<FxHashMap<usize, Weak<dyn Any + Send + Sync>>> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
static SPARE_CELLS: Mutex<VecDeque<usize>> = Mutex::new(VecDeque::new());

pub trait Kind: Send + Sync + Sized + 'static {
    /// What a call returns for a handle that is not one of these.
    const INVALID: cl_int;

    /// Runs as the object goes, when its handle is no longer valid.
    fn end(&mut self, _handle: Handle<Self>) {}
}

pub type Ref<T> = Arc<Object<T>>;

pub struct Object<T: Kind> {
    handle: Handle<T>,
    /// The program's own. Other objects and commands keep it alive without counting.
    references: Mutex<(u32, Option<Ref<T>>)>,
    inner: T,
}

impl<T: Kind> Object<T> {
    /// The program has one reference to it.
    pub fn create(inner: T) -> Ref<T> {
        let object = Arc::new(Self { handle: Handle::from_bits(cell()), references: Mutex::default(), inner });
        LIVE.write().insert(object.handle.bits(), Arc::downgrade(&object) as _);
        object.retain();
        object
    }

    /// Those that the program has not released, oldest handle first.
    pub fn unreleased() -> Vec<Ref<T>> {
        let all: Vec<_> = LIVE.read().values().cloned().collect();
        let of_kind = all.iter().filter_map(|object| object.upgrade()?.downcast::<Self>().ok());
        let mut found: Vec<_> = of_kind.filter(|object| object.references() > 0).collect();
        found.sort_by_key(|object| object.handle);
        found
    }

    pub fn handle(&self) -> Handle<T> {
        self.handle
    }

    pub fn references(&self) -> u32 {
        self.references.lock().0
    }

    pub fn retain(self: &Arc<Self>) {
        let mut references = self.references.lock();
        *references = (references.0.saturating_add(1), Some(Arc::clone(self)));
    }

    pub fn release(self: Arc<Self>) -> Result {
        let mut references = self.references.lock();
        references.0 = references.0.checked_sub(1).ok_or(T::INVALID)?;
        if references.0 == 0 {
            references.1 = None;
        }
        drop(references);
        callbacks::run_here_after(|| drop(self));
        Ok(())
    }
}

fn cell() -> usize {
    let mut spare = SPARE_CELLS.lock();
    let used = if spare.len() > QUARANTINE { spare.pop_front() } else { None };
    used.unwrap_or_else(|| Box::into_raw(Box::new(dispatch::table())) as usize)
}

impl<T: Kind> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T: Kind> PartialEq for Object<T> {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

impl<T: Kind> Drop for Object<T> {
    fn drop(&mut self) {
        LIVE.write().remove(&self.handle.bits());
        SPARE_CELLS.lock().push_back(self.handle.bits());
        self.inner.end(self.handle);
    }
}

pub trait Resolve<T: Kind> {
    fn get(self) -> Result<Ref<T>>;
}

impl<T: Kind> Resolve<T> for Handle<T> {
    fn get(self) -> Result<Ref<T>> {
        let object = LIVE.read().get(&self.bits()).and_then(Weak::upgrade);
        object.and_then(|object| object.downcast().ok()).ok_or(T::INVALID.into())
    }
}
