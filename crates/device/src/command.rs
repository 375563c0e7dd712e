//! The work that streams take.

use std::any::Any;
use std::sync::Arc;

use smallvec::SmallVec;
use warploom_engine::Fault;
use warploom_raster::Sweep;

use crate::{Comparison, Draw, Event, Fill, Launch, Transfer, Word};

/// It is told of its context's fault, if there has been one.
pub type HostCall = Arc<dyn Fn(Option<&Fault>) + Send + Sync>;

/// A command is cheap to clone and may be submitted any number of times.
#[derive(Clone)]
pub enum Command {
    Launch(Arc<Launch>),
    Draw(Arc<Draw>),
    Sweep(Arc<Sweep>),
    Copy(Arc<Transfer>),
    Fill(Fill),
    Store(Word),
    /// Holds its stream up until memory compares so with the word.
    Await(Word, Comparison),
    /// Runs on one of the device's threads. It must not wait for the device.
    Call(HostCall),
    Record(Event),
    /// Waits for the event as it stands at submission.
    Wait(Event),
    /// Keeps something alive until its stream gets here.
    Hold(Arc<dyn Any + Send + Sync>),
    /// For a checker: the allocation at this address may be used from here on in its stream.
    Claim(u64),
    /// For a checker: it may no longer.
    GiveUp(u64),
    Nothing,
}

impl Command {
    /// Such a command ends without anyone's help.
    pub(crate) fn only_moves_bytes(&self) -> bool {
        matches!(self, Self::Copy(_) | Self::Fill(_))
    }
}

/// A command's place in its batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step(pub(crate) usize);

/// Commands that wait only for the ones they name, so that branches can run side by side.
#[derive(Default)]
pub struct Batch {
    pub(crate) steps: Vec<(Command, SmallVec<[Step; 2]>)>,
}

impl Batch {
    pub fn push(&mut self, command: Command, after: impl IntoIterator<Item = Step>) -> Step {
        self.steps.push((command, after.into_iter().collect()));
        Step(self.steps.len() - 1)
    }
}
