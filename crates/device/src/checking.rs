//! A device that tells a checker what it does.

use std::sync::Arc;

use warploom_check::{Checker, Interposer, Issue, Reporter, Rows};
use warploom_engine::memory::Allocation;
use warploom_engine::observe::Observer;
use warploom_engine::{self as engine, Fault, FaultKind, Host, Purpose};
use warploom_ir::stage::PACKET_LANES;

use crate::{Command, Device, Kernel};

pub struct Checking {
    pub reporter: Arc<dyn Reporter>,
    /// One other than 0 shuffles the order of blocks and the turns of warps.
    pub seed: u64,
    pub debugger: Option<Box<dyn Interposer>>,
}

pub(crate) struct Checks {
    pub checker: Checker,
    seed: u64,
    debugger: Option<Box<dyn Interposer>>,
}

impl Checks {
    pub fn new(Checking { reporter, seed, debugger }: Checking) -> Self {
        Self { checker: Checker::new(reporter), seed, debugger }
    }

    pub fn purpose(&self) -> Purpose {
        if self.debugger.is_some() { Purpose::Debugging } else { Purpose::Checking }
    }

    pub fn launch(
        &self,
        kernel: &Kernel,
        request: &engine::Launch,
        host: &dyn Host,
        issue: &Issue,
    ) -> Result<(), Fault> {
        let machine = kernel.module().device.machine();
        let subject = kernel
            .subject(self.purpose())
            .map_err(|error| Fault { kind: FaultKind::Internal, message: error.to_string() })?;
        let of_block = |block| (0..PACKET_LANES).map(move |thread| host.invocation(block, thread));
        let invocations = host.invocation(0, 0).map(|_| Arc::new((0..request.grid[0]).flat_map(of_block).collect()));
        let Some(watcher) = self.checker.watch(subject, request, machine, issue, invocations.as_ref()) else {
            return machine.launch(kernel.code(), request, host);
        };
        let observer: Box<dyn Observer> = match &self.debugger {
            Some(debugger) => debugger.wrap(watcher),
            None => Box::new(watcher),
        };
        machine.observe(&subject.code, request, host, observer, self.seed)
    }

    /// For a command that is about to be carried out. What a kernel does is seen as it runs.
    pub fn note(&self, device: &Device, command: &Command, issue: &Issue) {
        let (checker, memory) = (&self.checker, device.memory());
        match command {
            Command::Copy(transfer) if !transfer.is_incidental => {
                let (bytes, addresses) = transfer.rows();
                checker.copy(issue, memory, Rows { bytes, addresses });
            }
            Command::Fill(fill) => {
                let (bytes, addresses) = fill.rows();
                checker.copy(issue, memory, Rows { bytes, addresses: addresses.map(|target| [None, Some(target)]) });
            }
            Command::Launch(launch) => {
                launch.grid_at.inspect(|&(address, _)| checker.read_grid(issue, memory, address..address + 12));
            }
            Command::Store(word) => checker.store(issue, memory, word.range()),
            Command::Claim(address) => checker.claim(issue, *address),
            Command::GiveUp(address) => checker.give_up(issue, *address),
            _ => {}
        }
    }
}

/// A module's variables, for as long as it is loaded.
pub(crate) struct Declared {
    device: Device,
    addresses: Vec<u64>,
}

impl Declared {
    pub fn new<'a>(device: &Device, variables: impl Iterator<Item = (&'a warploom_ir::Variable, u64)>) -> Option<Self> {
        let checker = device.checker()?;
        let declare = |(variable, address): (&warploom_ir::Variable, u64)| {
            let allocation = Allocation { size: variable.size.max(1), ..device.memory().find(address)? };
            checker.declared(allocation, &variable.name);
            Some(address)
        };
        Some(Self { addresses: variables.filter_map(declare).collect(), device: device.clone() })
    }
}

impl Drop for Declared {
    fn drop(&mut self) {
        self.device.checker().inspect(|checker| self.addresses.iter().for_each(|&address| checker.freed(address)));
    }
}
