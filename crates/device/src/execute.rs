//! Where every command is carried out.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use warploom_check::Issue;
use warploom_engine::memory::{Kind, MemoryError};
use warploom_engine::{self as engine, Fault, FaultKind, Host};

use crate::checking::Checks;
use crate::scheduler::Ticket;
use crate::{Buffer, Command, Comparison, Context, Device, Draw, Launch, Word, drawing};

const AWAIT_POLL: Duration = Duration::from_micros(100);
/// A cooperative grid finds its workspace through these environment registers, high half first.
const WORKSPACE_REGISTERS: [usize; 2] = [1, 2];
/// The workspace holds its own size, then the counter of the grid's barrier.
const WORKSPACE: [u8; 8] = [8, 0, 0, 0, 0, 0, 0, 0];

pub(crate) struct Execution<'a> {
    pub context: &'a Context,
    pub ticket: Ticket,
    /// On a checked device.
    pub issue: Option<&'a Issue>,
    /// The draws that follow a draw, and are carried out with it.
    pub overlapping: Vec<Arc<Draw>>,
}

impl Execution<'_> {
    /// `time` is what an event notes. A failure ends the context. Nothing unwinds from here, or those who wait would wait for ever.
    pub fn run(&self, command: Command, time: Instant) {
        let outcome = catch_unwind(AssertUnwindSafe(move || self.carry_out(&command, time))).unwrap_or_else(|_| {
            Err(Fault { kind: FaultKind::Internal, message: "a command failed through a fault in warploom".into() })
        });
        if let Err(fault) = outcome {
            self.context.fail(fault);
        }
    }

    fn carry_out(&self, command: &Command, time: Instant) -> Result<(), Fault> {
        let device = self.context.device();
        if let Some((checks, issue)) = self.checks().filter(|_| self.context.fault().is_none()) {
            checks.note(device, command, issue);
        }
        match command {
            Command::Record(event) => event.reached(self.ticket, time),
            Command::Call(call) => {
                device.flush_output();
                call(self.context.fault());
            }
            Command::Wait(_) | Command::Hold(_) | Command::Claim(_) | Command::GiveUp(_) | Command::Nothing => {}
            _ if self.context.fault().is_some() => {}
            Command::Launch(launch) => self.launch(launch)?,
            Command::Draw(draw) => drawing::carry_out(self, [draw].into_iter().chain(&self.overlapping))?,
            Command::Sweep(sweep) => sweep.perform(device.machine())?,
            Command::Copy(transfer) => transfer.perform(device.memory()).map_err(memory_gone)?,
            Command::Fill(fill) => fill.perform(device.memory()).map_err(memory_gone)?,
            Command::Store(word) => word.store(device.memory()).map_err(memory_gone)?,
            Command::Await(word, comparison) => self.await_word(word, *comparison).map_err(memory_gone)?,
        }
        Ok(())
    }

    fn launch(&self, launch: &Launch) -> Result<(), Fault> {
        let device = self.context.device();
        let Some((request, _workspace)) = start(device, launch)? else { return Ok(()) };
        match self.checks() {
            Some((checks, issue)) => checks.launch(launch.kernel(), &request, self, issue),
            None => device.machine().launch(launch.kernel().code(), &request, self),
        }
    }

    pub fn checks(&self) -> Option<(&Checks, &Issue)> {
        self.context.device().checks().zip(self.issue)
    }

    fn await_word(&self, word: &Word, comparison: Comparison) -> Result<(), MemoryError> {
        let device = self.context.device();
        while !word.holds(device.memory(), comparison)? && self.context.fault().is_none() {
            device.scheduler().note_spinning(self.ticket);
            std::thread::sleep(AWAIT_POLL);
        }
        self.checks().inspect(|(checks, issue)| checks.checker.awaited(issue));
        Ok(())
    }
}

impl Host for Execution<'_> {
    fn print(&self, text: &[u8]) {
        self.context.device().hold_output(text);
    }

    /// A fault ends every kernel of its context, as on a card.
    fn is_cancelled(&self) -> bool {
        self.context.fault().is_some()
    }

    fn others_may_write(&self) -> bool {
        let device = self.context.device();
        device.scheduler().note_spinning(self.ticket);
        device.scheduler().anything_may_move(|| device.memory().has_host_memory())
    }
}

/// A launch's request, and the memory that must live while it runs if it is cooperative.
type Started<'a> = (Cow<'a, engine::Launch>, Option<Buffer>);

/// `None` if its grid turns out to be empty.
pub(crate) fn start<'a>(device: &Device, launch: &'a Launch) -> Result<Option<Started<'a>>, Fault> {
    let Some((address, largest)) = launch.grid_at else { return with_workspace(device, launch).map(Some) };
    let fault =
        |kind, cause| Fault { kind, message: format!("the indirect launch of {} {cause}", launch.kernel().name()) };
    let mut words = [[0; 4]; 3];
    let read = device.memory().read(address, words.as_flattened_mut());
    read.map_err(|error| fault(FaultKind::IllegalAddress, format!("cannot read its grid: {error}")))?;
    let grid = words.map(u32::from_le_bytes);
    if grid.contains(&0) {
        return Ok(None);
    }
    if grid.iter().zip(largest).any(|(&blocks, most)| blocks > most) {
        return Err(fault(FaultKind::IllegalInstruction, format!("has a grid of {grid:?}; the limit is {largest:?}")));
    }
    Ok(Some((Cow::Owned(engine::Launch { grid, ..launch.request.clone() }), None)))
}

fn with_workspace<'a>(device: &Device, launch: &'a Launch) -> Result<Started<'a>, Fault> {
    if !launch.shape().cooperative {
        return Ok((Cow::Borrowed(&launch.request), None));
    }
    let workspace = Buffer::new(device, WORKSPACE.len() as u64, Kind::Device).map_err(|error| Fault {
        kind: FaultKind::Internal,
        message: format!("a cooperative launch has no workspace: {error}"),
    })?;
    workspace.count_as_written();
    device.memory().write(workspace.address(), &WORKSPACE).map_err(memory_gone)?;
    let mut request = launch.request.clone();
    let [high, low] = WORKSPACE_REGISTERS;
    request.environment[high] = (workspace.address() >> 32) as u32;
    request.environment[low] = workspace.address() as u32;
    Ok((Cow::Owned(request), Some(workspace)))
}

/// Commands are checked when they are made, so the memory has been freed since.
fn memory_gone(error: MemoryError) -> Fault {
    let message = format!("a queued copy or fill outlived its memory: {error}");
    Fault { kind: FaultKind::IllegalAddress, message }
}
