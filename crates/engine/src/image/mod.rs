//! Textures and surfaces: views of device memory that kernels reach through handles.

mod compressed;
mod cube;
mod describe;
mod detail;
mod execute;
mod format;
mod reader;
mod rows;
mod sample;
mod sampler;
mod surface;
#[cfg(test)]
mod tests;
mod texel;

pub use compressed::Compression;
pub use describe::*;
pub use execute::{Arguments, arguments, execute, written};
pub use format::*;
pub use reader::Reader;
pub(crate) use rows::{Prepared, Request, Row, Workspace};
pub use sampler::*;
pub use texel::Texel;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::FaultKind;
use crate::memory::MemoryError;

/// Where an operation notes the address of each texel that it touches.
pub type Texels = std::cell::RefCell<Vec<u64>>;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ImageError {
    pub kind: FaultKind,
    pub message: String,
}

impl From<MemoryError> for ImageError {
    fn from(error: MemoryError) -> Self {
        Self { kind: FaultKind::IllegalAddress, message: format!("the image's memory is gone: {error}") }
    }
}

/// The views and samplers that have a number. A handle is a view's number, with a sampler's in its high half or 0.
#[derive(Default)]
pub struct Images {
    views: RwLock<Numbered<Arc<View>, 0>>,
    samplers: RwLock<Numbered<Sampler, { Sampler::FIXED }>>,
}

/// What a handle names.
pub struct Named {
    pub view: Arc<View>,
    pub sampler: Option<Sampler>,
}

impl Images {
    /// Returns a handle, which is never 0.
    pub fn insert(&self, view: View) -> u64 {
        self.views.write().insert(Arc::new(view)).into()
    }

    /// Returns what to add to a view's handle.
    pub fn insert_sampler(&self, sampler: Sampler) -> u64 {
        u64::from(self.samplers.write().insert(sampler)) << 32
    }

    pub fn get(&self, handle: u64) -> Option<Named> {
        let view = self.views.read().entries.get(&(handle as u32))?.clone();
        let sampler = match (handle >> 32) as u32 {
            0 => view.sampler,
            number => Some(Sampler::fixed(number).or_else(|| self.samplers.read().entries.get(&number).copied())?),
        };
        Some(Named { view, sampler })
    }

    /// The levels of all views, in no order.
    pub fn planes(&self) -> Vec<Plane> {
        self.views.read().entries.values().flat_map(|view| view.image.levels.iter().copied()).collect()
    }

    /// Takes what `insert` or `insert_sampler` returned.
    pub fn remove(&self, handle: u64) {
        self.views.write().entries.remove(&(handle as u32));
        self.samplers.write().entries.remove(&((handle >> 32) as u32));
    }
}

/// Numbers are above `RESERVED`, and come round again only when all have been given.
struct Numbered<T, const RESERVED: u32> {
    entries: FxHashMap<u32, T>,
    last: u32,
}

impl<T, const RESERVED: u32> Default for Numbered<T, RESERVED> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), last: RESERVED }
    }
}

impl<T, const RESERVED: u32> Numbered<T, RESERVED> {
    fn insert(&mut self, entry: T) -> u32 {
        loop {
            self.last = self.last.checked_add(1).unwrap_or(RESERVED + 1);
            if let Entry::Vacant(place) = self.entries.entry(self.last) {
                place.insert(entry);
                return self.last;
            }
        }
    }
}
