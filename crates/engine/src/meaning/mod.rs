//! What each pure operation means for one thread.
