//! Textures and surfaces: views of device memory that kernels reach through handles.

mod describe;

pub use describe::*;

use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

/// The textures and surfaces that have a handle.
#[derive(Default)]
pub struct Images {
    table: RwLock<(FxHashMap<u64, Arc<View>>, u64)>,
}

impl Images {
    /// Returns a handle that is never 0 and never used again.
    pub fn insert(&self, view: View) -> u64 {
        let (views, last) = &mut *self.table.write();
        *last += 1;
        views.insert(*last, Arc::new(view));
        *last
    }

    pub fn get(&self, handle: u64) -> Option<Arc<View>> {
        self.table.read().0.get(&handle).cloned()
    }

    pub fn remove(&self, handle: u64) -> Option<Arc<View>> {
        self.table.write().0.remove(&handle)
    }
}
