//! Profiles as advice, tables, pages and traces. It knows nothing of how they were simulated.
//!
//! A [`Builder`] folds launches into a [`Saved`] profile. Everything that is shown is worked out from that.

mod analysis;
mod compare;
mod draw_columns;
mod line;
mod metrics;
mod page;
mod saved;
mod table;
mod terminal;
mod trace;
mod words;

use warploom_chip::Chip;
use warploom_timing::profile::Profile;

pub use compare::Comparison;
pub use draw_columns::draw_metric_names;
pub use line::progress_line;
pub use metrics::metric_names;
pub use saved::{Builder, Origin, ReadError, Saved};
pub use table::{Table, number as number_cell, text as text_cell};
pub use terminal::Layout;
pub use words::{counted, duration, printable};

/// A launch that was timed: of a kernel, or a draw, a clear or a resolve.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub process: &'a str,
    /// Among all launches of its process, from 0.
    pub number: u64,
    pub kernel: &'a str,
    pub profile: &'a Profile,
    pub chip: &'a Chip,
}
