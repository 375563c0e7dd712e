//! What a device that times its work is told, and whom it tells.

use warploom_timing::Wishes;
use warploom_timing::profile::{Moved, Picture, Progress, Timed};

pub struct Profiling {
    pub wishes: Wishes,
    pub observer: Box<dyn Observer>,
}

/// `launch` counts all of a device's launches from 0, in the order of their submission. Draws, clears and resolves are
/// launches too, with their names for symbols. `stream` is absent for a context's main stream.
pub trait Observer: Send + Sync {
    /// Whether to time a launch. One that is not timed runs at full speed and takes no simulated time.
    fn select(&self, launch: u64, symbol: &str) -> bool;

    /// Called often while a launch is simulated.
    fn progress(&self, launch: u64, symbol: &str, progress: Progress);

    /// Launches that run side by side may finish out of order.
    fn finished(&self, launch: u64, stream: Option<u64>, timed: Timed);

    /// A selected launch found its grid to be empty, and so does not finish.
    fn was_empty(&self, _launch: u64) {}

    /// There is a draw, and the chip lacks the figures to time one.
    fn cannot_draw(&self) {}

    fn pictured(&self, _picture: Picture) {}

    fn moved(&self, stream: Option<u64>, moved: Moved);
}
