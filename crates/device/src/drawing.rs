//! Draws that are not timed: their stages' kernels are launched as the fixed-function stages ask for them.

use std::ops::Range;
use std::sync::Arc;

use warploom_check::{Checker, Issue};
use warploom_engine::memory::Memory;
use warploom_engine::{Fault, Host};
use warploom_raster::stage::{Invocation, Stage};
use warploom_raster::{self as raster, Job, Lanes, Packets, Shaders, Witness};

use crate::Draw;
use crate::execute::Execution;

/// The checker is told of so many fetches at a time.
const HELD_FETCHES: usize = 1 << 12;

/// They may overlap.
pub(crate) fn carry_out<'a>(execution: &Execution, draws: impl Iterator<Item = &'a Arc<Draw>>) -> Result<(), Fault> {
    let device = execution.context.device();
    let prepared = draws.map(|draw| Ok((draw.pipeline(device)?, Drawing { execution, draw })));
    let prepared = prepared.collect::<Result<Vec<_>, Fault>>()?;
    let jobs = prepared.iter().map(|(pipeline, shaders)| Job { pipeline, rooms: device.rooms(), shaders });
    raster::draw(&Vec::from_iter(jobs))
}

struct Drawing<'a> {
    execution: &'a Execution<'a>,
    draw: &'a Draw,
}

impl Shaders for Drawing<'_> {
    fn shade(&self, stage: Stage, packets: &Packets, lanes: Lanes) -> Result<(), Fault> {
        let (execution, shader, count) = (self.execution, self.draw.shader(stage), lanes.packets());
        let (kernel, request) = (shader.launch.kernel(), shader.request(packets, count));
        let (machine, host) = (execution.context.device().machine(), &StageHost { execution, lanes });
        match execution.checks() {
            Some((checks, issue)) => checks.launch(kernel, &request, host, issue),
            None => machine.launch_part(kernel.code(), &request, host, 0..count as u64, true),
        }
    }

    fn is_cancelled(&self) -> bool {
        self.execution.is_cancelled()
    }

    fn fetch_witness(&self) -> Option<Box<dyn Witness + '_>> {
        let ((checks, issue), memory) = (self.execution.checks()?, self.execution.context.device().memory());
        Some(Box::new(Fetches { checker: &checks.checker, issue, memory, draw: &self.draw.name, held: Vec::new() }))
    }
}

struct StageHost<'a> {
    execution: &'a Execution<'a>,
    lanes: Lanes<'a>,
}

impl Host for StageHost<'_> {
    fn print(&self, text: &[u8]) {
        self.execution.print(text);
    }

    fn is_cancelled(&self) -> bool {
        self.execution.is_cancelled()
    }

    fn others_may_write(&self) -> bool {
        self.execution.others_may_write()
    }

    fn invocation(&self, block: u32, thread: u32) -> Option<Invocation> {
        self.lanes.invocation(block as usize, thread as usize)
    }
}

struct Fetches<'a> {
    checker: &'a Checker,
    issue: &'a Issue,
    memory: &'a Memory,
    draw: &'a str,
    held: Vec<Range<u64>>,
}

impl Fetches<'_> {
    fn pass_on(&mut self) {
        if !self.held.is_empty() {
            self.checker.fetched(self.issue, self.memory, self.draw, &std::mem::take(&mut self.held));
        }
    }
}

impl Witness for Fetches<'_> {
    fn fetch(&mut self, address: u64, bytes: u32) {
        self.held.push(address..address + u64::from(bytes));
        if self.held.len() == HELD_FETCHES {
            self.pass_on();
        }
    }

    fn overrun(&mut self, location: Option<u32>, element: u64) {
        self.checker.fetch_overrun(self.issue, self.draw, location, element);
    }
}

impl Drop for Fetches<'_> {
    fn drop(&mut self) {
        self.pass_on();
    }
}
