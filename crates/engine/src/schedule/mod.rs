//! Spreads a grid's blocks over host threads, and gives each block's warps their turns.

mod barriers;
mod block;
mod cluster;
mod helpers;
pub(crate) mod report;
mod stall;
mod worker;

pub(crate) use cluster::Cluster;
pub(crate) use helpers::Helpers;
pub(crate) use worker::{observe_grid, run_grid, share_work};

/// How a block or cluster stands after each of its warps has had a turn. The most hopeful of its parts counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Progress {
    Done,
    /// Every warp that is left waits at a barrier or a collective.
    Blocked,
    /// The warps that can run only wait for memory to change.
    Spinning,
    Working,
}
