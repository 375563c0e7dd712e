//! Which stream a null handle stands for: the legacy one, or in a `_ptsz` or `_ptds` call the thread's own.

use std::cell::Cell;

thread_local! {
    static PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs an entry point as its per-thread variant. The entry points that it calls in turn are such variants too.
pub fn per_thread<T>(entry_point: impl FnOnce() -> T) -> T {
    let outer = PER_THREAD.replace(true);
    let result = entry_point();
    PER_THREAD.set(outer);
    result
}

pub fn is_per_thread() -> bool {
    PER_THREAD.get()
}
