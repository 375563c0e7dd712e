//! Reports each bug once, and counts how often it is met.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::spots::Spot;
use crate::{Finding, Kind, Reporter, Words};

/// A kind, and the one or two places that make it one bug.
pub(crate) type Key = (Kind, Spot, Spot);

pub(crate) struct Ledger {
    pub reporter: Arc<dyn Reporter>,
    /// The reporter's number for each bug, and its count.
    known: FxHashMap<Key, (usize, u64)>,
    recounted: FxHashSet<Key>,
    /// Those that a debugger has yet to see, if there is one.
    pub fresh: Option<Vec<Finding>>,
    /// Some work was left undone because of a bug, so memory that nothing wrote is no news.
    pub has_lost_writes: bool,
}

impl Ledger {
    pub fn new(reporter: Arc<dyn Reporter>) -> Self {
        let (known, recounted) = Default::default();
        Self { reporter, known, recounted, fresh: None, has_lost_writes: false }
    }

    pub fn words(&self) -> &'static Words {
        self.reporter.words()
    }

    pub fn note(&mut self, key: Key, count: u64, describe: impl FnOnce() -> Finding) {
        if !self.count_again(key, count) {
            let mut finding = describe();
            self.reporter.resolve(&mut finding);
            self.fresh.iter_mut().for_each(|fresh| fresh.push(finding.clone()));
            self.known.insert(key, (self.reporter.found(finding, count), count));
        }
    }

    /// Says whether the bug is known.
    pub fn count_again(&mut self, key: Key, count: u64) -> bool {
        let Some((_, total)) = self.known.get_mut(&key) else { return false };
        *total += count;
        self.recounted.insert(key);
        true
    }

    /// Takes back one occurrence of a provisional finding.
    pub fn withdraw(&mut self, key: Key) {
        self.known.entry(key).and_modify(|(_, count)| *count = count.saturating_sub(1));
        self.recounted.insert(key);
    }

    pub fn pass_on_counts(&mut self) {
        for (number, count) in self.recounted.drain().filter_map(|key| self.known.get(&key)) {
            self.reporter.recounted(*number, *count);
        }
    }
}
