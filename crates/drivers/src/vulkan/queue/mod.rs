//! Queues, and all that synchronises them.
//!
//! A stream of the device can wait only for what was submitted before, while a queue may wait for a signal that is
//! still to come. So each queue keeps a backlog, and hands its stream only work that will end without further help.

mod backlog;
mod host;
mod query;
mod signal;
mod submit;

use smallvec::SmallVec;
use warploom_device::Command;

pub use backlog::Queues;
pub use signal::Signal;

use super::boundary::entry::Commands;
use super::prelude::*;

pub const ALL: &[Commands] = &[host::COMMANDS, query::COMMANDS, query::RECORDED, submit::COMMANDS];

pub struct Queue {
    pub all: Arc<Queues>,
    pub index: usize,
}

object!(Queue => Queue);

#[derive(Clone)]
pub enum Operation {
    /// Commands that run one after another. The API orders them after other work only if something lies between.
    Work(SmallVec<[Command; 1]>),
    Barrier,
    Set(Arc<Signal>, u64),
    /// For at least that value.
    Wait(Arc<Signal>, u64),
    Query(query::Operation),
}
