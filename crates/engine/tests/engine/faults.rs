//! How launches end early, and what they say.

use std::sync::Arc;

use warploom_engine::memory::Kind;
use warploom_engine::{Fault, FaultKind, Host, Launch, Machine, Module};
use warploom_ir::FunctionId;

use crate::support::*;

fn launch(machine: &Arc<Machine>, body: &str, data: u64, host: &dyn Host) -> Result<(), Fault> {
    let module = Module::load(machine.clone(), kernel_of(body)).unwrap();
    let launch = Launch { parameters: data.to_le_bytes().into(), ..grid(2, 32) };
    machine.launch(&module.kernel(FunctionId(0)).unwrap(), &launch, host)
}

fn complaint_about_a_store(machine: &Arc<Machine>, address: u64) -> String {
    let fault = launch(machine, "st.global.u32 [data+64], 1;", address, &Waiting).unwrap_err();
    assert_eq!(fault.kind, FaultKind::IllegalAddress);
    fault.message
}

#[test]
fn freed_memory_is_called_so() {
    let machine = Arc::new(machine(32, 1));
    for kind in [Kind::Device, Kind::Pinned, Kind::Managed] {
        let address = machine.memory.allocate(1 << 22, kind).unwrap();
        machine.memory.free(address).unwrap();
        let message = complaint_about_a_store(&machine, address);
        assert!(message.contains(&format!("in the 4194304 bytes at {address:#x} that were freed")), "{message}");
    }
}

#[test]
fn registered_memory_that_is_no_longer_mapped_faults() {
    // Nothing is ever mapped this low, so it stands for memory that was unmapped after its registration.
    let (machine, address) = (Arc::new(machine(32, 1)), 0x2_0000);
    // SAFETY: breaking the promise is the point; the launch must not touch the range.
    unsafe { machine.memory.register(address, 4096, true) }.unwrap();
    assert!(complaint_about_a_store(&machine, address).contains("freed while it was registered"));
}

#[test]
fn a_cancelled_launch_ends() {
    struct Cancelled;
    impl Host for Cancelled {
        fn print(&self, _: &[u8]) {}

        fn is_cancelled(&self) -> bool {
            true
        }

        fn others_may_write(&self) -> bool {
            true
        }
    }
    let machine = Arc::new(machine(32, 2));
    let counter = machine.memory.allocate(4, Kind::Device).unwrap();
    launch(&machine, "LOOP: red.global.add.u32 [data], 1; bra LOOP;", counter, &Cancelled).unwrap();
}

#[test]
fn a_trap_in_a_kernel_that_expects_a_cooperative_launch_says_so() {
    let body = "mov.u32 r0, %envreg1; setp.eq.u32 p0, r0, 0; @p0 trap;";
    let fault = launch(&Arc::new(machine(32, 1)), body, 0, &Waiting).unwrap_err();
    assert!(fault.message.contains("unless its launch is cooperative"), "{fault}");
}
