//! A forked child has none of the device's threads, and may hold its locks for ever, so it must not use it.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static IN_CHILD: AtomicBool = AtomicBool::new(false);

/// From now on, children know that they are children.
pub fn watch() {
    extern "C" fn mark_child() {
        IN_CHILD.store(true, Ordering::Relaxed);
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the handler only stores to an atomic, which is allowed after a fork.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(mark_child)) });
}

/// Whether this process was forked after [`watch`].
pub fn in_child() -> bool {
    IN_CHILD.load(Ordering::Relaxed)
}
